//! The information that an editor shows for a whole file: its outline, the kind of each name, inferred types, and
//! unused variables.

use std::collections::HashSet;
use std::ops::Range;

use clsl_core::__private::PieceKind;
use clsl_core::DefinitionKind;

use crate::analysis::{Analysis, Document, Kind, Meaning};
use crate::locals::{Local, Role};
use crate::tree::Id;

/// An entry of a file's outline.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// The first word of the definition, or the type if this is a slot.
    pub detail: String,
    pub whole: Range<usize>,
    pub name_range: Range<usize>,
    pub children: Vec<Symbol>,
}

impl Analysis {
    /// The definitions of a file.
    pub fn symbols(&self, file: &str) -> Vec<Symbol> {
        let Some(document) = self.document(file) else { return Vec::new() };
        let (tree, mut found) = (&document.tree, Vec::new());
        let mut pending: Vec<Id> = tree.roots.iter().rev().copied().collect();
        while let Some(form) = pending.pop() {
            let (head, items) = (tree.head(form), tree.items(form));
            match items {
                _ if head == "progn" || head == "eval-when" => pending.extend(items.iter().rev()),
                [_, name, rest @ ..] if tree.nodes[*name].kind == PieceKind::Symbol => {
                    let Some(mut symbol) = self.symbol(document, form, *name, &head) else {
                        continue;
                    };
                    let slots = rest.iter().filter_map(|slot| match tree.items(*slot) {
                        [name, ty, ..] => self.symbol(document, *slot, *name, tree.written(*ty)),
                        _ => None,
                    });
                    symbol.children = slots
                        .filter(|_| head == "define-struct" || head == "define-group")
                        .collect();
                    found.push(symbol);
                }
                _ => {}
            }
        }
        found
    }

    fn symbol(&self, document: &Document, form: Id, name: Id, detail: &str) -> Option<Symbol> {
        let (tree, global) = (&document.tree, self.defined_at(&document.place(name)));
        // A definition that could not be loaded still belongs in the outline.
        let kind = global
            .and_then(|global| Meaning::Global(global).kind())
            .or(detail.starts_with("def").then_some(Kind::Function))?;
        let (whole, name_range) = (tree.range(form), tree.range(name));
        Some(Symbol {
            name: tree.written(name).into(),
            kind,
            detail: detail.into(),
            whole,
            name_range,
            children: Vec::new(),
        })
    }

    /// Returns the range and the kind of each name in a file that could be resolved, and whether the name is built in.
    pub fn tokens(&self, file: &str) -> Vec<(Range<usize>, Kind, bool)> {
        let Some(document) = self.document(file) else { return Vec::new() };
        let token = |node| {
            let meaning = self.meaning(document, node);
            Some((
                document.tree.range(node),
                meaning.kind()?,
                matches!(meaning, Meaning::BuiltIn(_)),
            ))
        };
        document.symbols().filter_map(token).collect()
    }

    /// For each variable in `range` whose type is inferred, returns the offset of the end of its name, and the type.
    pub fn inferred_types(&self, file: &str, range: &Range<usize>) -> Vec<(usize, String)> {
        let Some(document) = self.document(file) else { return Vec::new() };
        let hint = |local: &Local| {
            let end =
                Some(document.tree.range(local.node).end).filter(|end| range.contains(end))?;
            Some((end, self.type_of(document, local)?))
        };
        let inferred = document
            .locals
            .all
            .iter()
            .filter(|local| matches!(local.role, Role::Variable | Role::Counter | Role::Slot));
        inferred.filter_map(hint).collect()
    }

    /// The variables, parameters and local functions that nothing uses. A name that starts with `_` is left out.
    pub(crate) fn unused(&self, file: &str) -> Vec<Range<usize>> {
        let Some(document) = self.document(file) else { return Vec::new() };
        let (tree, locals) = (&document.tree, &document.locals);
        // A macro's code may use any variable that is in scope at its call.
        let is_macro = |kind| matches!(kind, DefinitionKind::Macro | DefinitionKind::SymbolMacro);
        let macros: HashSet<_> = self
            .survey
            .globals()
            .iter()
            .filter(|one| is_macro(one.kind))
            .map(|one| one.name.as_str())
            .collect();
        let (mut is_used, mut calls) = (vec![false; locals.all.len()], Vec::new());
        for node in document.symbols().filter(|node| !locals.by_node.contains_key(node)) {
            for position in [false, true]
                .into_iter()
                .filter_map(|is_function| locals.meaning(tree, node, is_function))
            {
                let is_head = tree
                    .place(node)
                    .is_some_and(|(list, at)| at == 0 && !locals.data.contains(&list));
                is_used[position] |= !is_head || locals.all[position].role == Role::Function;
            }
            if !macros.is_empty()
                && tree.word(node).rsplit(':').next().is_some_and(|name| macros.contains(name))
            {
                calls.push(tree.range(node).start);
            }
        }
        let is_idle = |(local, is_used): &(&Local, bool)| {
            let next_call = calls.get(calls.partition_point(|call| *call < local.scope.start));
            !is_used
                && !matches!(local.role, Role::Counter | Role::Input | Role::Uniform)
                && !local.name.starts_with('_')
                && tree.nodes[local.node].quoting == 0
                && next_call.is_none_or(|call| *call >= local.scope.end)
        };
        locals
            .all
            .iter()
            .zip(is_used)
            .filter(is_idle)
            .map(|(local, _)| tree.range(local.node))
            .collect()
    }
}
