//! What an editor needs to know of sources that may have any number of mistakes.
#![allow(missing_docs, reason = "only clsl's own crates read it")]

use std::sync::Arc;

use clsl_base::{Diagnostic, FastMap, Faults, Id, Location, Resolver, Symbol, known};
use clsl_types::{Program, Target};

use super::Library;
use crate::definitions::{Definition, DefinitionKind, Facet, Namespace};
use crate::link;
use crate::syntax::Form;
use crate::types::Type;

/// Sources that have been loaded and checked as far as they can be. A place is a source's index and a byte offset in it.
pub struct Survey {
    library: Library,
    diagnostics: Vec<Diagnostic>,
    globals: Vec<Global>,
    /// The index in `globals` of each name.
    positions: FastMap<(Namespace, Symbol), usize>,
    /// The form that is written at each position of the sources.
    written: FastMap<u32, Form>,
    /// By the start of a form that binds variables, their names and types, in the order in which they were bound.
    bound: FastMap<u32, Vec<(Symbol, Type)>>,
}

/// A name that a definition gives.
pub struct Global {
    pub name: String,
    pub kind: DefinitionKind,
    pub part: Part,
    /// Where the name is written. For a struct's function, that is the name of the struct or of the slot.
    pub location: Location,
    /// Where the name of its definition is written.
    pub owner: Location,
    definition: (Id<Definition>, Facet),
    symbol: Symbol,
}

/// Which part of its definition a [`Global`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Itself,
    /// A struct's constructor or its copier.
    Maker,
    /// The accessor of a struct's slot, or a group's member.
    Slot,
}

/// How a name is used, which says what it may mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Call,
    Value,
    Type,
    Shader,
}

impl Usage {
    fn namespaces(self) -> &'static [Namespace] {
        use Namespace::{Function, Group, LispFunction, Shader, Type, Variable};
        match self {
            Self::Call => &[Function, LispFunction],
            Self::Value => &[Variable, Type, Shader, Function, Group, LispFunction],
            Self::Type => &[Type],
            Self::Shader => &[Shader, Variable],
        }
    }
}

impl Survey {
    pub fn new(sources: &[(&str, &str)], resolver: Option<Arc<dyn Resolver>>) -> Self {
        let (mut library, mut faults) = (Library { resolver, ..Library::new() }, Faults::default());
        library.database.catalog.bound = Some(Vec::new());
        if library.add_sources(sources, &mut faults).is_some() {
            library.checker(&mut faults).check_definitions();
            library.plan_programs(0, &mut faults);
            library.warn_of_programs(&mut faults);
        }
        library.has_faults = faults.has_errors();
        let diagnostics = faults
            .finish(&library.database.sources)
            .unwrap_or_else(|error| error.diagnostics().to_vec());
        let mut bound = FastMap::<_, Vec<_>>::default();
        for (span, name, ty) in library.database.catalog.bound.take().unwrap_or_default() {
            bound.get_or_default(span.start).push((name, ty));
        }
        let (forms, mut written) = (&library.database.forms, FastMap::default());
        for form in forms.since(0).iter().filter(|form| !forms.node(*form).is_made()) {
            written.get_or_insert(forms.span(form).start, form);
        }
        let mut survey = Self {
            library,
            diagnostics,
            globals: Vec::new(),
            positions: FastMap::default(),
            written,
            bound,
        };
        for namespace in Namespace::OF_USERS {
            for symbol in survey.library.database.definitions.names(namespace) {
                if let Some(global) = survey.global(namespace, symbol) {
                    survey.positions.insert((namespace, symbol), survey.globals.len());
                    survey.globals.push(global);
                }
            }
        }
        survey
    }

    fn global(&self, namespace: Namespace, symbol: Symbol) -> Option<Global> {
        let database = &self.library.database;
        let (id, facet) = database.definitions.find_facet(namespace, symbol)?;
        let Definition { kind, name_form, rest, prelude: None, .. } = database.definitions.all[id]
        else {
            return None;
        };
        let slots = match kind {
            DefinitionKind::Group => database.written().group_parts(rest).2,
            _ => database.written().documentation(rest).1,
        };
        let (part, form) = match facet {
            Facet::Itself => (Part::Itself, name_form),
            Facet::Constructor | Facet::Copier => (Part::Maker, name_form),
            Facet::Slot(index) => {
                let slot = slots.get(index as usize)?;
                (Part::Slot, database.forms.list(slot).and_then(|slot| slot.get(0)).unwrap_or(slot))
            }
        };
        let [location, owner] =
            [form, name_form].map(|form| database.sources.locate(database.forms.span(form)));
        let name = database.module.names.name(symbol).to_owned();
        Some(Global {
            name,
            kind,
            part,
            location: location?,
            owner: owner?,
            definition: (id, facet),
            symbol,
        })
    }

    /// The errors, or the warnings if there is no error.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The name and the text of each source, imports included. The names of the compiler's own start with `<`.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        let sources = &self.library.database.sources;
        (0..sources.count()).map(|index| (sources.name(index), sources.text(index)))
    }

    pub fn globals(&self) -> &[Global] {
        &self.globals
    }

    fn position(&self, source: usize, offset: usize) -> u32 {
        self.library.database.sources.positions(source).start + offset as u32
    }

    /// The index in [`Self::globals`] of the definition that the symbol at a place refers to.
    pub fn global_at(&self, source: usize, offset: usize, usage: Usage) -> Option<usize> {
        let database = &self.library.database;
        let form = *self.written.get(&self.position(source, offset))?;
        let (node, symbol) = (database.forms.node(form), database.forms.symbol(form)?);
        let mut seen = usage
            .namespaces()
            .iter()
            .filter(|space| database.definitions.find_seen(**space, node).is_some());
        self.positions.get(&(*seen.next()?, symbol)).copied()
    }

    /// How code at a place must write the name of `global`. It is `None` if the name is private to another package.
    pub fn spelling(&self, global: &Global, source: usize, offset: usize) -> Option<String> {
        let database = &self.library.database;
        if database.definitions.packages.is_empty() {
            return Some(global.name.clone());
        }
        let last = database.sources.text(source).len().saturating_sub(1);
        let package =
            database.definitions.regions.package_at(self.position(source, offset.min(last)));
        let prefix =
            database.definitions.packages.prefix(&database.module.names, package, global.symbol);
        (!prefix.ends_with("::")).then(|| prefix + &global.name)
    }

    /// How to use `global`, and its documentation, in Markdown.
    pub fn documentation(&self, global: &Global) -> String {
        self.library.entry(global.definition.0, global.definition.1)
    }

    /// The type of each variable called `name` that the form at a place binds. A generic function has these for each of its copies.
    pub fn types_bound(&self, source: usize, offset: usize, name: &str) -> Vec<String> {
        let database = &self.library.database;
        let all = self.bound.get(&self.position(source, offset)).into_iter().flatten();
        let named = all.filter(|(symbol, _)| database.module.names.name(*symbol) == name);
        named.map(|(_, ty)| database.types().spell(*ty)).collect()
    }

    /// What the macro call that starts at a place expands to.
    pub fn expansion(&self, source: usize, offset: usize) -> Option<String> {
        let (position, mut library) = (self.position(source, offset), self.library.clone());
        let call = *self.written.get(&position)?;
        let form = library
            .checker(&mut Faults::default())
            .expand_lone(call)
            .filter(|form| *form != call)?;
        let (names, definitions) = (&library.database.module.names, &library.database.definitions);
        let package = match definitions.packages.is_empty() {
            true => known::CLSL_USER,
            false => definitions.regions.package_at(self.library.database.forms.span(call).start),
        };
        let prefix = |symbol| definitions.packages.prefix(names, package, symbol);
        Some(library.database.forms.print_expansion(form, names, 1 << 16, &prefix))
    }

    /// The reflection of each program that has no mistake, with no code.
    pub fn reflections(&self) -> impl Iterator<Item = Program> {
        let (library, database) = (&self.library, &self.library.database);
        library.programs().into_iter().filter_map(move |name| {
            let plan = library.plan(&library.request(&name).ok()?).ok()?;
            Some(link::describe_variant(
                database,
                &plan,
                link::reflect(database, &plan, (&name, None), Target::Vulkan),
            ))
        })
    }
}
