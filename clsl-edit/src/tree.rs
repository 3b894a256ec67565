//! A syntax tree of a text as it is written. Unbalanced parentheses are repaired in the same way as in the reader.

use std::ops::Range;

use clsl_core::__private::{PieceKind, mended_pieces};

/// The position of a node in its [`Tree`]. Nodes are in the order of the text.
pub type Id = usize;

pub struct Node {
    /// The kind of the node: `Open` for a list, and `Prefix` for a quote or a similar prefix together with its form.
    pub kind: PieceKind,
    pub range: Range<usize>,
    pub parent: Option<Id>,
    pub children: Vec<Id>,
    /// The number of backquotes around the node, minus the number of commas.
    pub quoting: u32,
    /// Whether the node is a list whose `)` is missing.
    pub is_unclosed: bool,
}

pub struct Tree {
    pub text: String,
    pub nodes: Vec<Node>,
    pub roots: Vec<Id>,
    /// The ranges of the comments and strings, where no completions are offered.
    pub prose: Vec<Range<usize>>,
}

impl Tree {
    pub fn new(text: &str) -> Self {
        let mut tree =
            Self { text: text.into(), nodes: Vec::new(), roots: Vec::new(), prose: Vec::new() };
        let (pieces, mut open) = (mended_pieces(text), Vec::<Id>::new());
        for (at, piece) in pieces.iter().enumerate() {
            let (kind, mut end) = (piece.kind, piece.range.end);
            if kind.is_comment() || matches!(kind, PieceKind::String | PieceKind::Unclosed) {
                tree.prose.push(piece.range.clone());
            }
            if kind.is_comment() {
                continue;
            }
            if kind == PieceKind::Close {
                // An unclosed list extends to the start of the next token.
                let next = || {
                    pieces[at..]
                        .iter()
                        .find(|next| !next.range.is_empty() && !next.kind.is_comment())
                };
                if piece.range.is_empty() {
                    end = next().map_or(text.len(), |next| next.range.start);
                }
                while let Some(id) = open.pop() {
                    (tree.nodes[id].range.end, tree.nodes[id].is_unclosed) =
                        (end, piece.range.is_empty());
                    if tree.is_list(id) {
                        break;
                    }
                }
            } else {
                let id = tree.add(kind, piece.range.clone(), open.last().copied());
                if matches!(kind, PieceKind::Open | PieceKind::Prefix) {
                    open.push(id);
                    continue;
                }
            }
            while let Some(prefix) = open.pop_if(|id| !tree.is_list(*id)) {
                tree.nodes[prefix].range.end = end;
            }
        }
        for id in open {
            (tree.nodes[id].range.end, tree.nodes[id].is_unclosed) = (text.len(), true);
        }
        tree
    }

    fn add(&mut self, kind: PieceKind, range: Range<usize>, parent: Option<Id>) -> Id {
        let quoting =
            parent.map_or(0, |parent| match (self.prefix(parent), self.nodes[parent].quoting) {
                (Some('`' | '~'), outer) => outer + 1,
                (Some(','), outer) => outer.saturating_sub(1),
                (_, outer) => outer,
            });
        let id = self.nodes.len();
        self.nodes.push(Node {
            kind,
            range,
            parent,
            children: Vec::new(),
            quoting,
            is_unclosed: false,
        });
        match parent {
            Some(parent) => self.nodes[parent].children.push(id),
            None => self.roots.push(id),
        }
        id
    }

    pub fn range(&self, id: Id) -> Range<usize> {
        self.nodes[id].range.clone()
    }

    pub fn written(&self, id: Id) -> &str {
        &self.text[self.range(id)]
    }

    pub fn is_list(&self, id: Id) -> bool {
        self.nodes[id].kind == PieceKind::Open
    }

    /// The first character of the node, if it is a prefix.
    pub fn prefix(&self, id: Id) -> Option<char> {
        self.written(id).chars().next().filter(|_| self.nodes[id].kind == PieceKind::Prefix)
    }

    /// The name of a symbol in lower case, or an empty string for any other node.
    pub fn word(&self, id: Id) -> String {
        if self.nodes[id].kind == PieceKind::Symbol {
            self.written(id).to_lowercase()
        } else {
            String::new()
        }
    }

    /// The items of a list. Any other node has none.
    pub fn items(&self, id: Id) -> &[Id] {
        if self.is_list(id) { &self.nodes[id].children } else { &[] }
    }

    /// The first word of a list, without any `clsl:` package prefix.
    pub fn head(&self, id: Id) -> String {
        let word = self.items(id).first().map(|first| self.word(*first)).unwrap_or_default();
        word.strip_prefix("clsl:").map(str::to_owned).unwrap_or(word)
    }

    /// The list that contains a node, and the node's index in that list.
    pub fn place(&self, id: Id) -> Option<(Id, usize)> {
        let parent = self.nodes[id].parent?;
        Some((parent, self.items(parent).binary_search(&id).ok()?))
    }

    /// The symbol that `offset` is in or touches.
    pub fn symbol_at(&self, offset: usize) -> Option<Id> {
        let after = self.nodes.partition_point(|node| node.range.start <= offset);
        (after.saturating_sub(2)..after).rfind(|id| {
            self.nodes[*id].kind == PieceKind::Symbol && offset <= self.nodes[*id].range.end
        })
    }

    /// The lists that `offset` is inside, innermost first.
    pub fn lists_at(&self, offset: usize) -> impl Iterator<Item = Id> {
        let last = self.nodes.partition_point(|node| node.range.start < offset).checked_sub(1);
        let holds = move |node: &Node| {
            offset < node.range.end || node.is_unclosed && offset == node.range.end
        };
        std::iter::successors(last, |id| self.nodes[*id].parent)
            .filter(move |id| self.is_list(*id) && holds(&self.nodes[*id]))
    }
}
