//! Finds the local names that a text's forms bind, and the scope of each.
//!
//! This uses only the shape of the forms, so it works on code that does not compile. It does not find the names that a
//! user's macro binds.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::tree::{Id, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A variable whose type comes from its value.
    Variable,
    /// The variable of a `dotimes` or of a `loop`'s `for`, which need not be used.
    Counter,
    Parameter,
    /// A shader's input, or one of its shared variables or payloads.
    Input,
    Uniform,
    /// A variable that `with-slots` binds under the slot's own name.
    Slot,
    Function,
}

pub struct Local {
    pub name: String,
    pub role: Role,
    /// The symbol that binds the name.
    pub node: Id,
    /// The form that binds the name.
    pub form: Id,
    pub scope: Range<usize>,
}

#[derive(Default)]
pub struct Locals {
    pub all: Vec<Local>,
    /// For each name, the indexes in `all` of its bindings, sorted by where their scopes start.
    by_name: HashMap<String, Vec<usize>>,
    /// For each binding symbol, the index in `all` of the local that it binds.
    pub by_node: HashMap<Id, usize>,
    /// The nodes in positions where a type is expected.
    pub types: HashSet<Id>,
    /// The lists that are not calls, whatever their first item is.
    pub data: HashSet<Id>,
}

struct Finder<'a> {
    tree: &'a Tree,
    found: Locals,
    form: Id,
}

impl Locals {
    pub fn new(tree: &Tree) -> Self {
        let mut finder = Finder { tree, found: Self::default(), form: 0 };
        for form in (0..tree.nodes.len()).filter(|id| tree.items(*id).len() > 1) {
            if !finder.found.data.contains(&form) {
                finder.form = form;
                finder.find(tree.items(form));
            }
        }
        let mut found = finder.found;
        for (position, local) in found.all.iter().enumerate() {
            found.by_node.insert(local.node, position);
            found.by_name.entry(local.name.clone()).or_default().push(position);
        }
        found
            .by_name
            .values_mut()
            .for_each(|named| named.sort_by_key(|at| found.all[*at].scope.start));
        found
    }

    /// The index in [`Self::all`] of the local function or variable that the symbol `node` refers to.
    pub fn meaning(&self, tree: &Tree, node: Id, is_function: bool) -> Option<usize> {
        let (named, start) = (self.by_name.get(&tree.word(node))?, tree.nodes[node].range.start);
        let root = tree.roots[tree.roots.partition_point(|root| *root <= node) - 1];
        let before =
            named[..named.partition_point(|at| self.all[*at].scope.start <= start)].iter().rev();
        before.copied().take_while(|at| self.all[*at].node > root).find(|at| {
            let local = &self.all[*at];
            start < local.scope.end
                && (local.role == Role::Function) == is_function
                && tree.nodes[local.node].quoting == tree.nodes[node].quoting
        })
    }
}

impl Finder<'_> {
    fn end_of(&self, node: Id) -> usize {
        self.tree.nodes[node].range.end
    }

    /// Binds the name in `binding`, which is either `name` or `(name ...)`. Its scope runs from `start` to the end of
    /// the form `within`.
    fn bind(&mut self, binding: Id, role: Role, start: usize, within: Id) {
        self.found.data.insert(binding);
        let node = self.tree.items(binding).first().copied().unwrap_or(binding);
        let (name, form) = (self.tree.word(node), self.form);
        if !name.is_empty() && !name.starts_with([':', '&']) && name != "nil" && name != "t" {
            self.found.all.push(Local {
                name,
                role,
                node,
                form,
                scope: start..self.end_of(within),
            });
        }
    }

    /// Binds each name in a list of bindings. If `sequential` is set, each scope starts after its own binding.
    /// Otherwise all the scopes start at `start`.
    fn bind_each(&mut self, list: Id, role: Role, sequential: bool, start: usize) {
        self.found.data.insert(list);
        for &binding in self.tree.items(list) {
            self.bind(
                binding,
                role,
                if sequential { self.end_of(binding) } else { start },
                self.form,
            );
        }
    }

    /// Binds the parameters in a lambda list of shader code, where parameters have types.
    fn parameters(&mut self, list: Id, mut role: Role, within: Id) {
        self.found.data.insert(list);
        for &parameter in self.tree.items(list) {
            // A parameter with a default is written `((name type) default)`.
            let first = self.tree.items(parameter).first().copied();
            let typed = first.filter(|first| self.tree.is_list(*first)).unwrap_or(parameter);
            match self.tree.word(parameter).as_str() {
                "&uniform" => role = Role::Uniform,
                "&shared" | "&payload" => role = Role::Input,
                _ => self.bind(typed, role, self.end_of(parameter), within),
            }
            self.found.data.insert(parameter);
            self.found.types.extend(self.tree.items(typed).get(1));
        }
    }

    /// Binds the parameters in a lambda list of macro code, where a required parameter may itself be a lambda list.
    fn pattern(&mut self, list: Id, within: Id) {
        let mut pending = vec![list];
        while let Some(list) = pending.pop() {
            self.found.data.insert(list);
            let mut is_required = true;
            for &parameter in self.tree.items(list) {
                is_required &=
                    !matches!(self.tree.word(parameter).as_str(), "&optional" | "&key" | "&aux");
                match self.tree.is_list(parameter) && is_required {
                    true => pending.push(parameter),
                    false => self.bind(parameter, Role::Parameter, self.end_of(parameter), within),
                }
            }
        }
    }

    fn find(&mut self, items: &[Id]) {
        let (tree, form, first) = (self.tree, self.form, items[1]);
        let (head, after_first) = (tree.head(form), self.end_of(first));
        let after_second = items.get(2).map_or(after_first, |second| self.end_of(*second));
        match (head.as_str(), &items[1..]) {
            ("let" | "let*", _) => {
                self.bind_each(first, Role::Variable, head == "let*", after_first)
            }
            ("symbol-macrolet", _) => self.bind_each(first, Role::Variable, false, after_first),
            ("do" | "do*", _) => {
                self.found.data.extend(items.get(2));
                self.bind_each(first, Role::Variable, head == "do*", tree.nodes[first].range.start);
            }
            ("dotimes" | "dolist", _) => {
                let count =
                    tree.items(first).get(1).map_or(after_first, |count| self.end_of(*count));
                self.bind(first, Role::Counter, count, form);
            }
            ("multiple-value-bind" | "with-accessors", _) => {
                self.bind_each(first, Role::Variable, false, after_second)
            }
            ("with-slots", _) => {
                self.found.data.insert(first);
                for &slot in tree.items(first) {
                    self.bind(
                        slot,
                        if tree.is_list(slot) { Role::Variable } else { Role::Slot },
                        after_second,
                        form,
                    );
                }
            }
            ("flet" | "labels" | "macrolet", _) => {
                let start =
                    if head == "flet" { after_first } else { tree.nodes[first].range.start };
                self.bind_each(first, Role::Function, false, start);
                for &function in tree.items(first) {
                    match tree.items(function).get(1) {
                        Some(&list) if head == "macrolet" => self.pattern(list, function),
                        Some(&list) => self.parameters(list, Role::Parameter, function),
                        None => {}
                    }
                }
            }
            ("lambda", _) => self.parameters(first, Role::Parameter, form),
            ("destructuring-bind", _) => self.pattern(first, form),
            ("define-function", [_, list, ..]) => self.parameters(*list, Role::Parameter, form),
            ("define-shader", [_, _, list, ..]) => self.parameters(*list, Role::Input, form),
            ("define-macro" | "defun", [_, list, ..]) => self.pattern(*list, form),
            ("define-struct" | "define-group", [_, slots @ ..]) => {
                self.found.data.extend(slots);
                self.found.types.extend(slots.iter().filter_map(|slot| tree.items(*slot).get(1)));
            }
            ("define-ray-program", [_, options @ ..])
            | ("case" | "ecase" | "typecase" | "etypecase", [_, options @ ..])
            | ("cond", options) => {
                self.found.data.extend(options);
            }
            (
                "define-uniform"
                | "define-variable"
                | "define-shared"
                | "define-specialization"
                | "define-type-alias",
                [_, ty, ..],
            )
            | ("the" | "zero" | "type" | ":array" | ":pointer" | ":slice", [ty, ..]) => {
                _ = self.found.types.insert(*ty)
            }
            ("loop", clauses) => {
                for pair in clauses.windows(2) {
                    let role = match tree.word(pair[0]).as_str() {
                        "for" | "as" => Role::Counter,
                        "with" | "into" => Role::Variable,
                        _ => continue,
                    };
                    // Several clauses may accumulate into the same variable.
                    let mut earlier =
                        self.found.all.iter().rev().take_while(|local| local.form == form);
                    if !earlier.any(|local| local.name == tree.word(pair[1])) {
                        self.bind(pair[1], role, self.end_of(pair[1]), form);
                    }
                }
            }
            _ => {}
        }
    }
}
