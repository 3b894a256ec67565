//! Resolves each symbol in a set of sources to what it refers to.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use clsl_core::__private::{Global, Part, PieceKind, Survey, Usage, manual};
use clsl_core::{DefinitionKind, Diagnostic, Location, Resolver};

use crate::locals::{Local, Locals, Role};
use crate::tree::{Id, Tree};

/// A byte range in a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: String,
    pub range: Range<usize>,
}

impl From<&Location> for Place {
    fn from(location: &Location) -> Self {
        Self { file: location.file().into(), range: location.range() }
    }
}

/// The kind of thing that a name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Variable,
    Parameter,
    Uniform,
    Constant,
    Function,
    Macro,
    Slot,
    Type,
    Program,
    /// A special form, or the word that starts a definition.
    Form,
    Keyword,
}

/// The analysis of a set of sources that see each other's definitions, and of everything that they import.
pub struct Analysis {
    pub(crate) survey: Survey,
    pub(crate) resolver: Option<Arc<dyn Resolver>>,
    /// The names of the sources that the analysis was given, as opposed to their imports.
    pub(crate) given: Vec<String>,
    documents: Vec<OnceCell<Document>>,
    /// Maps the place of each global's definition to the global's index in the survey.
    defined: HashMap<Place, usize>,
}

pub(crate) struct Document {
    pub name: String,
    /// The document's index among the survey's sources.
    pub source: usize,
    pub tree: Tree,
    pub locals: Locals,
}

impl Document {
    pub fn place(&self, node: Id) -> Place {
        Place { file: self.name.clone(), range: self.tree.range(node) }
    }

    pub fn symbols(&self) -> impl Iterator<Item = Id> {
        (0..self.tree.nodes.len()).filter(|id| self.tree.nodes[*id].kind == PieceKind::Symbol)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Meaning<'a> {
    Local(&'a Local),
    Global(&'a Global),
    /// A built-in form, function, constant or type.
    BuiltIn(Kind),
    Unknown,
}

impl Meaning<'_> {
    pub fn kind(self) -> Option<Kind> {
        Some(match self {
            Self::Local(local) => match local.role {
                Role::Variable | Role::Counter | Role::Slot => Kind::Variable,
                Role::Parameter | Role::Input => Kind::Parameter,
                Role::Uniform => Kind::Uniform,
                Role::Function => Kind::Function,
            },
            Self::Global(global) => match (global.kind, global.part) {
                (DefinitionKind::Group | DefinitionKind::Uniform, _) => Kind::Uniform,
                (_, Part::Slot) => Kind::Slot,
                (DefinitionKind::Function | DefinitionKind::LispFunction, _) | (_, Part::Maker) => {
                    Kind::Function
                }
                (DefinitionKind::Macro, _) => Kind::Macro,
                (DefinitionKind::Shader | DefinitionKind::Program, _) => Kind::Program,
                (
                    DefinitionKind::Struct
                    | DefinitionKind::TypeAlias
                    | DefinitionKind::Enum
                    | DefinitionKind::Flags,
                    _,
                ) => Kind::Type,
                (
                    DefinitionKind::Constant
                    | DefinitionKind::Option
                    | DefinitionKind::Specialization,
                    _,
                ) => Kind::Constant,
                _ => Kind::Variable,
            },
            Self::BuiltIn(kind) => kind,
            Self::Unknown => return None,
        })
    }
}

/// Whether `list` is the first argument of a `with-slots`.
pub(crate) fn is_list_of_slots(tree: &Tree, list: Id) -> bool {
    tree.place(list)
        .is_some_and(|(form, position)| position == 1 && tree.head(form) == "with-slots")
}

/// The kind of the built-in `name`, or `None` if there is no such built-in.
pub(crate) fn built_in_kind(name: &str) -> Option<Kind> {
    Some(match manual::sort(name)? {
        manual::Sort::Form => Kind::Form,
        manual::Sort::Function => Kind::Function,
        manual::Sort::Constant => Kind::Constant,
        manual::Sort::Type => Kind::Type,
    })
}

impl Analysis {
    /// Analyses `sources`, each of which is a name and a text.
    pub fn new(sources: &[(&str, &str)], resolver: Option<Arc<dyn Resolver>>) -> Self {
        let survey = Survey::new(sources, resolver.clone());
        let named =
            survey.globals().iter().enumerate().filter(|(_, global)| global.part != Part::Maker);
        let defined =
            named.map(|(position, global)| (Place::from(&global.location), position)).collect();
        let documents = survey.sources().map(|_| OnceCell::new()).collect();
        Self {
            survey,
            resolver,
            given: sources.iter().map(|(name, _)| (*name).into()).collect(),
            documents,
            defined,
        }
    }

    /// The errors in all the files, or the warnings if there are no errors.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.survey.diagnostics()
    }

    /// The name and the text of each file, including imported files.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.survey.sources().filter(|(name, _)| !name.starts_with('<'))
    }

    pub(crate) fn document(&self, file: &str) -> Option<&Document> {
        let (source, (_, text)) =
            self.survey.sources().enumerate().find(|(_, (name, _))| *name == file)?;
        Some(self.documents[source].get_or_init(|| {
            let tree = Tree::new(text);
            Document { name: file.into(), source, locals: Locals::new(&tree), tree }
        }))
    }

    pub(crate) fn defined_at(&self, place: &Place) -> Option<&Global> {
        Some(&self.survey.globals()[*self.defined.get(place)?])
    }

    pub(crate) fn global_at(&self, document: &Document, node: Id, usage: Usage) -> Option<&Global> {
        let position =
            self.survey.global_at(document.source, document.tree.range(node).start, usage)?;
        Some(&self.survey.globals()[position])
    }

    /// The slots of the struct `owner`, or of every struct if `owner` is `None`.
    pub(crate) fn slots<'a>(
        &'a self,
        owner: Option<&'a Location>,
    ) -> impl Iterator<Item = &'a Global> {
        let all = self
            .survey
            .globals()
            .iter()
            .filter(|one| one.part == Part::Slot && one.kind == DefinitionKind::Struct);
        all.filter(move |slot| owner.is_none_or(|owner| slot.owner == *owner))
    }

    /// The slot with this name, if exactly one struct has such a slot.
    pub(crate) fn only_slot(&self, name: &str) -> Option<&Global> {
        let mut named =
            self.slots(None).filter(|slot| slot.location.form().eq_ignore_ascii_case(name));
        named.next().filter(|_| named.next().is_none())
    }

    /// What the symbol `node` means.
    pub(crate) fn meaning<'a>(&'a self, document: &'a Document, node: Id) -> Meaning<'a> {
        let Document { tree, locals, .. } = document;
        if let Some(position) = locals.by_node.get(&node) {
            return Meaning::Local(&locals.all[*position]);
        }
        if let Some(global) =
            self.defined_at(&document.place(node)).or_else(|| self.named_by_data(document, node))
        {
            return Meaning::Global(global);
        }
        let parent = tree.nodes[node].parent;
        let usage = match (tree.place(node), parent.and_then(|parent| tree.prefix(parent))) {
            (_, Some('\'')) => return Meaning::Unknown,
            (_, Some('#')) => Usage::Call,
            _ if locals.types.contains(&node) => Usage::Type,
            (Some((list, 0)), _) if !locals.data.contains(&list) => Usage::Call,
            (Some((list, _)), _) if tree.head(list) == "define-program" => Usage::Shader,
            _ => Usage::Value,
        };
        // A function's bare name can be an argument, as it is to `reduce` and similar functions.
        let local = match usage {
            Usage::Call => locals.meaning(tree, node, true),
            Usage::Value => {
                locals.meaning(tree, node, false).or_else(|| locals.meaning(tree, node, true))
            }
            Usage::Type | Usage::Shader => None,
        };
        let word = tree.word(node);
        let built_in = || {
            built_in_kind(word.strip_prefix("clsl:").unwrap_or(&word))
                .or(word.starts_with(':').then_some(Kind::Keyword))
        };
        (local.map(|position| Meaning::Local(&locals.all[position])))
            .or_else(|| self.global_at(document, node, usage).map(Meaning::Global))
            .or_else(|| built_in().map(Meaning::BuiltIn))
            // A list of options, such as a workgroup's size, may start with a value.
            .or_else(|| self.global_at(document, node, Usage::Value).map(Meaning::Global))
            .unwrap_or(Meaning::Unknown)
    }

    /// Resolves a symbol that is written as data: a slot that a constructor's keyword or a `slot-value` names, or a
    /// name that a `defpackage` lists.
    fn named_by_data<'a>(&'a self, document: &Document, node: Id) -> Option<&'a Global> {
        let tree = &document.tree;
        let is_quoted = |parent: &Id| tree.prefix(*parent) == Some('\'');
        let quote = tree.nodes[node].parent.filter(is_quoted);
        let ((list, position), word) = (tree.place(quote.unwrap_or(node))?, tree.word(node));
        let name = word.trim_start_matches(['#', ':']);
        let is_it = |slot: &&Global| slot.location.form().eq_ignore_ascii_case(name);
        match tree.head(list).as_str() {
            "slot-value" if quote.is_some() => self.only_slot(name),
            _ if position == 1
                && tree.nodes[list].parent.is_some_and(|slots| is_list_of_slots(tree, slots)) =>
            {
                self.only_slot(name)
            }
            ":export" | ":import-from" | ":shadowing-import-from" | ":shadow" if position > 0 => {
                let named = self.survey.globals().iter().filter(|global| global.name == name);
                named.min_by_key(|global| global.location.file() != document.name)
            }
            head if head.contains("make-") && word.starts_with(':') && position % 2 == 1 => {
                let maker = self.global_at(document, tree.items(list)[0], Usage::Call)?;
                self.slots(Some(&maker.owner)).find(is_it)
            }
            _ => None,
        }
    }

    /// The type that the compiler inferred for a local variable. In a generic function, this may list several types.
    pub(crate) fn type_of(&self, document: &Document, local: &Local) -> Option<String> {
        // The compiler records the variable of a `dotimes` at the list `(variable count)`, not at the whole form.
        let bound_at = |node| {
            self.survey.types_bound(document.source, document.tree.range(node).start, &local.name)
        };
        let types = Some(bound_at(local.form)).filter(|types| !types.is_empty());
        let types = types.or_else(|| document.tree.nodes[local.node].parent.map(bound_at))?;
        // A form's bindings are adjacent in the list, and a `let*` may bind the same name twice.
        let own = *document.locals.by_node.get(&local.node)?;
        let is_beside = |other: &&Local| other.form == local.form;
        let is_namesake = |other: &&Local| other.name == local.name;
        let earlier = document.locals.all[..own]
            .iter()
            .rev()
            .take_while(is_beside)
            .filter(is_namesake)
            .count();
        let rest =
            document.locals.all[own..].iter().take_while(is_beside).filter(is_namesake).count();
        let mut distinct = Vec::new();
        for ty in types.into_iter().skip(earlier).step_by(earlier + rest) {
            distinct.extend((!distinct.contains(&ty)).then_some(ty));
        }
        (!distinct.is_empty()).then(|| distinct.join(" or "))
    }
}
