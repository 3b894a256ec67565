//! Lists the names that fit at the cursor, and shows the parameters of the call around it.

use std::collections::HashSet;
use std::ops::Range;

use clsl_core::__private::{Part, PieceKind, manual};
use clsl_core::DefinitionKind;

use crate::analysis::{Analysis, Document, Kind, Meaning, built_in_kind, is_list_of_slots};
use crate::locals::Role;
use crate::tree::{Id, Tree};

#[derive(Clone, Debug)]
pub struct Completion {
    pub label: String,
    pub kind: Kind,
    /// The name's type or usage, if that is cheap to find.
    pub detail: Option<String>,
}

/// How a function or a form is used.
#[derive(Clone, Debug)]
pub struct Signature {
    pub label: String,
    /// The byte range of each parameter in `label`.
    pub parameters: Vec<Range<usize>>,
    /// The index of the parameter that the cursor is at.
    pub active: Option<usize>,
    /// The documentation, in Markdown.
    pub documentation: String,
}

const MARKERS: [&str; 7] =
    ["&uniform", "&optional", "&key", "&shared", "&payload", "&rest", "&body"];

/// Whether the word at `start` in `list` is the name of a new definition or a new variable.
fn is_new_name(document: &Document, list: Id, start: usize) -> bool {
    let Document { tree, locals, .. } = document;
    match tree.items(list).partition_point(|item| tree.range(*item).start < start) {
        0 => {
            locals.data.contains(&list)
                && tree.nodes[list].parent.is_some_and(|outer| locals.data.contains(&outer))
        }
        position => {
            position == 1 && tree.nodes[list].parent.is_none() && tree.head(list).starts_with("def")
        }
    }
}

fn ends_word(letter: char) -> bool {
    letter.is_whitespace() || "()'\"`,;~".contains(letter)
}

fn keywords_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter| ends_word(letter) || "[]|.".contains(letter));
    words.filter(|word| word.len() > 1 && word.starts_with(':'))
}

impl Analysis {
    /// Returns the range of the word that is being typed at `offset`, and its completions, with the likeliest first.
    pub fn completions(
        &self,
        file: &str,
        offset: usize,
    ) -> Option<(Range<usize>, Vec<Completion>)> {
        let document = self.document(file)?;
        let (tree, before) = (&document.tree, document.tree.text.get(..offset)?);
        let is_around = |prose: &Range<usize>| {
            let is_open = !tree.text[prose.clone()].ends_with(['"', '#', '/']) || prose.len() == 1;
            prose.start < offset && (offset < prose.end || is_open && offset == prose.end)
        };
        if tree.prose.iter().any(is_around) {
            return None;
        }
        let start = before.trim_end_matches(|letter| !ends_word(letter)).len();
        let (word, lead) = (&before[start..], &before[..start]);
        let list = tree.lists_at(start).next();
        let is_first = lead.trim_end().ends_with('(');
        let is_call = lead.ends_with("#'")
            || is_first && list.is_none_or(|list| !document.locals.data.contains(&list));
        let mut found = Vec::new();
        let mut offer = |label: &str, kind, detail: Option<String>| {
            found.push(Completion { label: label.into(), kind, detail })
        };
        if word.starts_with('&') {
            MARKERS.iter().for_each(|marker| offer(marker, Kind::Keyword, None));
        } else if word.starts_with(':') {
            self.keywords(document, list, start)
                .iter()
                .for_each(|(keyword, kind)| offer(keyword, *kind, None));
        } else if lead.ends_with('\'') && !is_call
            || list.is_some_and(|list| is_list_of_slots(tree, list))
        {
            self.slots(None).for_each(|slot| {
                offer(slot.location.form(), Kind::Slot, Some(slot.owner.form().into()))
            });
        } else if !list.is_some_and(|list| is_new_name(document, list, start)) {
            let is_top_level =
                is_first && list.is_none_or(|list| tree.nodes[list].parent.is_none());
            let in_scope = document
                .locals
                .all
                .iter()
                .rev()
                .filter(|local| (local.scope.start..=local.scope.end).contains(&start));
            for local in in_scope.filter(|local| (local.role == Role::Function) == is_call) {
                offer(&local.name, Meaning::Local(local).kind()?, self.type_of(document, local));
            }
            let fits = |kind| {
                is_call == matches!(kind, Kind::Function | Kind::Macro | Kind::Slot | Kind::Form)
            };
            for global in self.survey.globals() {
                let kind = Meaning::Global(global)
                    .kind()
                    .filter(|kind| fits(*kind) && (!is_top_level || *kind == Kind::Macro));
                if let (Some(kind), Some(label)) =
                    (kind, self.survey.spelling(global, document.source, start))
                {
                    offer(&label, kind, Some(global.kind.definer().into()));
                }
            }
            for name in manual::names().filter(|name| {
                !name.starts_with(':') && (word.starts_with("glam") || !name.starts_with("glam:"))
            }) {
                let is_definer = name.starts_with("def")
                    || ["import", "in-package", "eval-when"].contains(&name.as_str());
                let belongs = is_definer == is_top_level && !name.starts_with('&');
                if let Some(kind) = built_in_kind(&name).filter(|kind| belongs && fits(*kind)) {
                    offer(&name, kind, manual::usage(&name).map(str::to_owned));
                }
            }
        }
        let mut seen = HashSet::new();
        found.retain(|one| seen.insert(one.label.clone()));
        let typed = word.to_lowercase();
        found.sort_by_key(|one| !one.label.starts_with(&typed));
        Some((start..offset, found))
    }

    /// Completes a keyword: first the keywords that the list accepts, and then enum members and types.
    fn keywords(&self, document: &Document, list: Option<Id>, start: usize) -> Vec<(String, Kind)> {
        let tree = &document.tree;
        let items = list.map_or(&[][..], |list| tree.items(list));
        let position = items.partition_point(|item| tree.range(*item).start < start);
        let head = items.first().filter(|_| position > 0).map(|head| self.meaning(document, *head));
        let is_data = list.is_some_and(|list| document.locals.data.contains(&list));
        let about = match head {
            Some(Meaning::Global(maker)) if maker.part == Part::Maker && position % 2 == 1 => {
                return self
                    .slots(Some(&maker.owner))
                    .map(|slot| (format!(":{}", slot.location.form()), Kind::Slot))
                    .collect();
            }
            // In a parameter, the keywords after the type are options that the enclosing definition accepts.
            _ if is_data && position > 1 => {
                let definition =
                    tree.lists_at(start).last().map(|root| tree.head(root)).unwrap_or_default();
                [definition.as_str(), "&uniform", "define-uniform"]
                    .iter()
                    .filter_map(|name| manual::describe(name).ok())
                    .collect()
            }
            _ if is_data => String::new(),
            Some(Meaning::BuiltIn(Kind::Keyword)) => {
                manual::describe("define-shader").unwrap_or_default()
            }
            Some(Meaning::BuiltIn(_)) => manual::describe(&tree.word(items[0])).unwrap_or_default(),
            _ => list
                .and_then(|list| self.signature_of(document, list))
                .map(|own| keys_of(&own))
                .unwrap_or_default(),
        };
        let own = keywords_in(&about).filter(|word| built_in_kind(word).is_none());
        let mut found: Vec<_> = own.map(|word| (word.to_owned(), Kind::Keyword)).collect();
        for global in self.survey.globals() {
            match global.kind {
                DefinitionKind::Enum | DefinitionKind::Flags => {
                    let about = self.survey.documentation(global);
                    found.extend(
                        keywords_in(about.lines().next().unwrap_or_default())
                            .map(|word| (word.to_owned(), Kind::Constant)),
                    );
                }
                DefinitionKind::Group if global.part == Part::Itself => {
                    found.push((global.name.clone(), Kind::Keyword))
                }
                _ => {}
            }
        }
        found.extend(
            manual::names().filter(|name| name.starts_with(':')).map(|name| (name, Kind::Type)),
        );
        found
    }

    /// The usage of the innermost call around `offset`.
    pub fn signature(&self, file: &str, offset: usize) -> Option<Signature> {
        let document = self.document(file)?;
        let tree = &document.tree;
        let mut calls = tree.lists_at(offset).filter(|list| !document.locals.data.contains(list));
        let (list, mut signature) =
            calls.find_map(|list| Some((list, self.signature_of(document, list)?)))?;
        let given = &tree.items(list)[1..];
        let position = given.partition_point(|item| tree.range(*item).end < offset);
        let spelled: Vec<_> =
            signature.parameters.iter().map(|range| &signature.label[range.clone()]).collect();
        // A keyword argument and its value both select the parameter with that name.
        let mut keys = given
            .iter()
            .take(position + 1)
            .skip(position.saturating_sub(1))
            .map(|item| tree.word(*item));
        let key = keys.rfind(|word| word.starts_with(':'));
        let names = |text: &&str, key: &str| {
            keywords_in(text).any(|own| own == key)
                || text.trim_start_matches('(').split([' ', ')']).next() == Some(&key[1..])
        };
        let repeats =
            spelled.last().is_some_and(|last| last.ends_with("...")).then(|| spelled.len() - 1);
        signature.active = (key.and_then(|key| spelled.iter().position(|text| names(text, &key))))
            .or((position < spelled.len()).then_some(position))
            .or(repeats);
        Some(signature)
    }

    fn signature_of(&self, document: &Document, list: Id) -> Option<Signature> {
        let (tree, head) = (&document.tree, *document.tree.items(list).first()?);
        let from_list = |parameters: &str| {
            format!("({} {}", tree.written(head), parameters.strip_prefix('(').unwrap_or(")"))
                .replace(" )", ")")
        };
        let (label, documentation) = match self.meaning(document, head) {
            Meaning::Local(local) if local.role == Role::Function => (
                from_list(tree.written(*tree.items(tree.nodes[local.node].parent?).get(1)?)),
                String::new(),
            ),
            Meaning::Global(global) => {
                let text = self.survey.documentation(global);
                let (usage, about) = text.strip_prefix('`')?.split_once("`\n")?;
                let parsed = Tree::new(usage);
                let parameters = parsed.roots.first().and_then(|root| parsed.items(*root).get(2));
                match global.part {
                    Part::Itself => {
                        (from_list(parsed.written(*parameters?)), about.trim().to_owned())
                    }
                    Part::Maker | Part::Slot => (usage.to_owned(), about.trim().to_owned()),
                }
            }
            Meaning::BuiltIn(Kind::Function | Kind::Form) => {
                let name = tree.head(list);
                (
                    manual::usage(&name)?.to_owned(),
                    manual::describe(&name).ok()?.split("\n\n").nth(1)?.to_owned(),
                )
            }
            _ => return None,
        };
        Some(Signature { parameters: parameters(&label), label, active: None, documentation })
    }
}

/// The keywords of the `&key` parameters of a user's function, separated by spaces.
fn keys_of(signature: &Signature) -> String {
    let Some(start) = signature.label.find("&key") else { return String::new() };
    let tree = Tree::new(signature.label[start..].strip_suffix(')').unwrap_or_default());
    let first = |node: Id| tree.items(node).first().copied().unwrap_or(node);
    let name = |root: &Id| first(first(*root));
    let names = tree
        .roots
        .iter()
        .skip(1)
        .map(name)
        .filter(|name| tree.nodes[*name].kind == PieceKind::Symbol);
    names.map(|name| format!(":{} ", tree.word(name))).collect()
}

/// Finds the parameters in a usage such as `(f a [:key b] c ...)`. A keyword and its value count as one parameter, and
/// `...` is part of the parameter that it repeats.
fn parameters(usage: &str) -> Vec<Range<usize>> {
    let (mut words, mut depth, mut start) = (Vec::new(), 0, 1);
    for (at, letter) in usage.char_indices().skip(1) {
        if depth == 0 && matches!(letter, ' ' | ')') {
            words.extend((start < at).then_some(start..at));
            start = at + 1;
        }
        depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
    }
    let mut found: Vec<Range<usize>> = Vec::new();
    for word in words.into_iter().skip(1).filter(|word| !usage[word.clone()].starts_with('&')) {
        let is_key = |last: &Range<usize>| {
            usage[last.clone()].starts_with(':') && !usage[last.clone()].contains(' ')
        };
        match found.last_mut() {
            Some(last) if usage[word.clone()] == *"..." || is_key(last) => last.end = word.end,
            _ => found.push(word),
        }
    }
    found
}
