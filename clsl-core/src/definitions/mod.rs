//! The definitions that sources hold, by name, as they are written.

mod files;
mod naming;
mod packages;
mod written;

use clsl_base::{Arena, FastMap, Id, Symbol, known, sort_by_rank};
pub(crate) use files::is_typed;
use files::{File, Files};
use packages::Regions;
pub(crate) use packages::{Package, Packages};
pub(crate) use written::Written;

use crate::builtins::Prelude;
use crate::syntax::{Datum, Form, List, Node};

/// What a definition defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DefinitionKind {
    /// A `define-function`.
    Function,
    /// A `define-shader`.
    Shader,
    /// A `define-program` or a `define-ray-program`.
    Program,
    /// A `define-struct`.
    Struct,
    /// A `define-type-alias`.
    TypeAlias,
    /// A `define-uniform`.
    Uniform,
    /// A `define-group`. Its name is a keyword, and includes the colon.
    Group,
    /// A `define-specialization`.
    Specialization,
    /// A `define-variable`.
    Variable,
    /// A `define-shared`.
    Shared,
    /// A `define-symbol-macro`.
    SymbolMacro,
    /// A `defconstant`.
    Constant,
    /// A `define-macro`.
    Macro,
    /// A `defun`, which is a function for macro bodies.
    LispFunction,
    /// A `defparameter`, which is a variable for macro bodies.
    LispVariable,
    /// A `define-option`.
    Option,
    /// A `define-enum`.
    Enum,
    /// A `define-flags`.
    Flags,
}

pub(crate) const DEFINERS: [(Symbol, DefinitionKind); 19] = [
    (known::DEFINE_FUNCTION, DefinitionKind::Function),
    (known::DEFINE_SHADER, DefinitionKind::Shader),
    (known::DEFINE_PROGRAM, DefinitionKind::Program),
    (known::DEFINE_RAY_PROGRAM, DefinitionKind::Program),
    (known::DEFINE_STRUCT, DefinitionKind::Struct),
    (known::DEFINE_TYPE_ALIAS, DefinitionKind::TypeAlias),
    (known::DEFINE_UNIFORM, DefinitionKind::Uniform),
    (known::DEFINE_GROUP, DefinitionKind::Group),
    (known::DEFINE_SPECIALIZATION, DefinitionKind::Specialization),
    (known::DEFCONSTANT, DefinitionKind::Constant),
    (known::DEFINE_VARIABLE, DefinitionKind::Variable),
    (known::DEFINE_SHARED, DefinitionKind::Shared),
    (known::DEFINE_SYMBOL_MACRO, DefinitionKind::SymbolMacro),
    (known::DEFINE_MACRO, DefinitionKind::Macro),
    (known::DEFUN, DefinitionKind::LispFunction),
    (known::DEFPARAMETER, DefinitionKind::LispVariable),
    (known::DEFINE_OPTION, DefinitionKind::Option),
    (known::DEFINE_ENUM, DefinitionKind::Enum),
    (known::DEFINE_FLAGS, DefinitionKind::Flags),
];

/// What a form that starts with this symbol defines, if it is a definition.
pub(crate) fn defined_by(head: Symbol) -> Option<DefinitionKind> {
    DEFINERS.iter().find(|(definer, _)| *definer == head).map(|(_, kind)| *kind)
}

/// Whether a form that starts with this symbol is a definition.
pub(crate) fn is_definer(head: Symbol) -> bool {
    defined_by(head).is_some()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    /// Functions, macros, and the functions of structs.
    Function,
    /// Uniforms, constants and the variables of macro bodies.
    Variable,
    Type,
    Shader,
    Program,
    Group,
    /// The functions of `defun`. They are separate from `Function`, so a shader function may have the same name.
    LispFunction,
    Prelude(Prelude),
}

impl Namespace {
    /// The namespaces that hold the user's definitions.
    pub const OF_USERS: [Self; 7] = [
        Self::Group,
        Self::Function,
        Self::Type,
        Self::Variable,
        Self::Shader,
        Self::Program,
        Self::LispFunction,
    ];
}

impl DefinitionKind {
    /// The word that starts such a definition.
    pub fn definer(self) -> &'static str {
        DEFINERS
            .iter()
            .find(|(_, kind)| *kind == self)
            .map_or("", |(definer, _)| known::name(*definer))
    }

    /// Whether a macro is forbidden to have the name of this kind's definer. New definers are never
    /// reserved, so that they break no program.
    pub(crate) fn is_reserved(self) -> bool {
        self as usize <= Self::LispVariable as usize
    }

    pub(crate) fn namespace(self) -> Namespace {
        match self {
            Self::Function | Self::Macro => Namespace::Function,
            Self::Uniform
            | Self::Specialization
            | Self::Constant
            | Self::LispVariable
            | Self::Option => Namespace::Variable,
            Self::Variable | Self::Shared | Self::SymbolMacro => Namespace::Variable,
            Self::Struct | Self::TypeAlias | Self::Enum | Self::Flags => Namespace::Type,
            Self::Group => Namespace::Group,
            Self::Shader => Namespace::Shader,
            Self::Program => Namespace::Program,
            Self::LispFunction => Namespace::LispFunction,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Definition {
    pub kind: DefinitionKind,
    pub name: Symbol,
    pub form: Form,
    pub name_form: Form,
    /// What follows the name.
    pub rest: List,
    pub prelude: Option<Prelude>,
    /// Whether a later source has defined its name again.
    pub replaced: bool,
}

/// Which part of a definition a name refers to. A struct defines the names of several functions. A group defines the
/// names of its members, which count as its slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Facet {
    Itself,
    Constructor,
    Copier,
    Slot(u32),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Definitions {
    pub all: Arena<Definition>,
    /// Whether any definition is a uniform or a constant. If none is, a binding need not look for one.
    pub has_variables: bool,
    /// Whether a source has said `(import :glam)`.
    pub has_glam: bool,
    /// The position and the forms of the last source of each name, if there is a resolver.
    pub loaded: FastMap<String, (usize, List)>,
    pub files: Files,
    pub packages: Packages,
    pub regions: Regions,
    /// The value that the build gives each option that it sets.
    pub settings: FastMap<Id<Definition>, Form>,
    /// The value of each option in the variant being checked, for macro code to read.
    pub option_forms: FastMap<Id<Definition>, Form>,
    names: FastMap<(Namespace, Symbol), (Id<Definition>, Facet)>,
    /// The defined names that may also be a built-in's, each with the files that have defined it. A redefinition adds
    /// its file, so that the callers of the old definition get the new one.
    shadows: FastMap<(Namespace, Symbol), Vec<Option<Id<File>>>>,
    /// Whether a package's own symbol has a definition. Every file sees such a definition, even if
    /// it shadows a built-in.
    has_packaged_shadows: bool,
    /// What redefinitions have overwritten since the last [`Checkpoint`].
    overwritten: Vec<Overwritten>,
}

#[derive(Clone, Copy, Debug)]
enum Overwritten {
    Definition(Id<Definition>),
    Name((Namespace, Symbol), (Id<Definition>, Facet)),
}

/// A state of the [`Definitions`] to go back to. Making one copies no definition.
pub(crate) struct Checkpoint {
    /// How many definitions there were.
    pub count: usize,
    pub had_glam: bool,
    packages: Packages,
    loaded: FastMap<String, (usize, List)>,
    shadows: FastMap<(Namespace, Symbol), Vec<Option<Id<File>>>>,
}

impl Definitions {
    pub fn find_facet(
        &self,
        namespace: Namespace,
        name: Symbol,
    ) -> Option<(Id<Definition>, Facet)> {
        self.names.get(&(namespace, name)).copied().filter(|(id, _)| !self.all[*id].replaced)
    }

    pub fn find(&self, namespace: Namespace, name: Symbol) -> Option<Id<Definition>> {
        self.find_facet(namespace, name).map(|(id, _)| id)
    }

    pub fn reserve(&mut self, definitions: usize) {
        self.names.reserve(definitions);
    }

    pub fn bind(&mut self, namespace: Namespace, name: Symbol, id: Id<Definition>, facet: Facet) {
        self.has_variables |= namespace == Namespace::Variable;
        if let Some(earlier) = self.names.insert((namespace, name), (id, facet)) {
            self.overwritten.push(Overwritten::Name((namespace, name), earlier));
        }
    }

    /// Marks a definition as replaced by a later one of the same name.
    pub fn replace(&mut self, earlier: Id<Definition>) {
        self.all[earlier].replaced = true;
        self.overwritten.push(Overwritten::Definition(earlier));
    }

    /// Saves the current state. Only the latest checkpoint can be rolled back to.
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.overwritten.clear();
        Checkpoint {
            count: self.all.len(),
            had_glam: self.has_glam,
            packages: self.packages.clone(),
            loaded: self.loaded.clone(),
            shadows: self.shadows.clone(),
        }
    }

    /// Forgets the definitions that were added after a checkpoint, and restores those they replaced.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        while let Some(overwritten) = self.overwritten.pop() {
            match overwritten {
                Overwritten::Definition(id) => self.all[id].replaced = false,
                Overwritten::Name(name, meaning) => _ = self.names.insert(name, meaning),
            }
        }
        self.names.retain(|_, (id, _)| id.index() < checkpoint.count);
        self.all.truncate(checkpoint.count);
        (self.has_glam, self.loaded) = (checkpoint.had_glam, checkpoint.loaded);
        self.shadows = checkpoint.shadows;
        self.packages = checkpoint.packages;
    }

    /// Makes the definition of `name`, which is written at `node`, visible only to the files that see that position.
    pub fn shadow(&mut self, namespace: Namespace, name: Symbol, node: Node) {
        let definers = self.shadows.get_or_default((namespace, name));
        // For a name that a macro generated, these are two positions: the macro's body and its call.
        for position in node.home().into_iter().chain([node.span.start]) {
            let file = self.files.at(position);
            if !definers.contains(&file) {
                definers.push(file);
            }
        }
    }

    /// Notes that a package's own symbol, whose name a built-in may have too, has a definition.
    pub fn shadow_in_package(&mut self) {
        self.has_packaged_shadows = true;
    }

    #[inline]
    pub fn has_shadows(&self) -> bool {
        self.has_packaged_shadows || !self.shadows.is_empty()
    }

    /// Whether the symbol `node` means a built-in where it is written, though a definition has its name.
    pub fn is_hidden(&self, namespace: Namespace, node: Node) -> bool {
        let Datum::Symbol(name) = node.datum else { return false };
        let sees = |definer: &_| node.home().is_some_and(|home| self.files.sees(home, *definer));
        self.shadows.get(&(namespace, name)).is_some_and(|definers| !definers.iter().any(sees))
    }

    /// What the symbol `node` means where it is written, if that is a definition.
    pub fn find_seen(&self, namespace: Namespace, node: Node) -> Option<(Id<Definition>, Facet)> {
        let Datum::Symbol(name) = node.datum else { return None };
        self.find_facet(namespace, name).filter(|_| !self.is_hidden(namespace, node))
    }

    /// Removes a definition without replacing it.
    pub fn remove(&mut self, id: Id<Definition>) {
        self.all[id].replaced = true;
        self.shadows.retain(|key, _| self.names.get(key).is_some_and(|(owner, _)| *owner != id));
    }

    /// The user's definitions that have not been replaced or removed, oldest first.
    pub fn current(&self) -> impl Iterator<Item = (Id<Definition>, &Definition)> {
        self.since(0)
    }

    /// As [`Self::current`], without the first `count` definitions that were ever added.
    pub fn since(&self, count: usize) -> impl Iterator<Item = (Id<Definition>, &Definition)> {
        (count..self.all.len())
            .map(|index| (Id::new(index), &self.all[Id::new(index)]))
            .filter(|(_, definition)| !definition.replaced && definition.prelude.is_none())
    }

    /// The names of a namespace, oldest first.
    pub fn names(&self, namespace: Namespace) -> Vec<Symbol> {
        let is_in = |&(space, name): &(Namespace, Symbol)| {
            space == namespace && self.find(space, name).is_some()
        };
        let mut names: Vec<Symbol> =
            self.names.keys().copied().filter(is_in).map(|(_, name)| name).collect();
        sort_by_rank(&mut names, |name| name.index());
        names
    }
}
