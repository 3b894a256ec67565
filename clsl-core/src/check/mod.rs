//! Checks definitions and lowers them to the IR, in one walk.
//!
//! [`definition`] has what stands at top level, and [`code`] what stands in a body. An error stops
//! only the form that it is in: what depends on that form fails in silence, and the rest goes on.

mod catalog;
mod code;
mod definition;

mod habits;
mod keywords;
mod macros;
mod mesh_uses;
mod needs;
mod options;
mod placement;
mod schedule;
mod shadowing;

mod uses;

pub(crate) use catalog::{
    BufferCount, Catalog, Group, Origin, Program, Resolved, Routine, Shader, Singleton,
};
pub(crate) use catalog::{
    Feed, FixedGroup, MeshInterface, PayloadSlot, Uniform, UniformKind, Varying,
};
#[cfg(feature = "eval")]
pub(crate) use code::lost_values;
pub(crate) use needs::Needs;
pub(crate) use options::{BuildOption, Choice, Variant, variant_note};
pub(crate) use placement::place_uniforms;
pub(crate) use uses::{Handover, Hits};

use clsl_base::{FastMap, Fault, Faults, Id, Sources, Span, Symbol, limits};
use clsl_ir::analysis::uniformity::Severity;
use clsl_ir::ir::Module;

use crate::builtins::Prelude;
use crate::definitions::{Definition, Definitions, Written};
use crate::expand::Expander;
use crate::load::Loader;
use crate::lower::Lower;
use crate::syntax::{Form, Forms, List};
use crate::types::{Records, Types};

/// All that a library knows, and all that checking reads and adds to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Database {
    pub sources: Sources,
    pub forms: Forms,
    pub definitions: Definitions,
    /// Every function of every definition.
    pub module: Module,
    /// The slots of the module's structs, in the language's types.
    pub records: Records,
    pub catalog: Catalog,
}

impl Database {
    pub fn loader<'a>(&'a mut self, faults: &'a mut Faults) -> Loader<'a> {
        let Self { sources, forms, definitions, module, .. } = self;
        Loader { sources, forms, names: &mut module.names, definitions, faults }
    }

    /// Forgets what checking found, and keeps the definitions.
    pub fn uncheck(&mut self) {
        self.module = Module { names: std::mem::take(&mut self.module.names), ..Module::default() };
        self.records = Records::default();
        self.catalog = Catalog::default();
    }

    /// The name by which the host knows a definition. It has its package only if it needs that.
    pub fn public_name(&self, id: Id<Definition>) -> &str {
        let Definition { kind, name, .. } = self.definitions.all[id];
        self.definitions.public_name(&self.module.names, kind.namespace(), name)
    }

    pub fn types(&self) -> Types<'_> {
        Types::new(&self.module, &self.records)
    }

    pub fn written(&self) -> Written<'_> {
        Written { forms: &self.forms, names: &self.module.names }
    }

    /// The name and the value of each of `options`, as source writes them.
    pub fn settings(&self, options: &[Id<BuildOption>], values: &[u32]) -> Vec<(String, String)> {
        self.catalog.settings(&self.definitions, self.written(), options, values)
    }
}

/// Why a form gives nothing to go on with.
enum Stop {
    Fault(Fault),
    /// It depends on a form whose fault was reported, or control never comes back from it.
    Silent,
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

type Checked<T> = Result<T, Stop>;

pub(crate) struct Checker<'a> {
    lower: Lower<'a>,
    sources: &'a mut Sources,
    definitions: &'a mut Definitions,
    catalog: &'a mut Catalog,
    faults: &'a mut Faults,
    expander: Expander,
    /// Whether code has guards where no declaration says.
    guarded_by_default: bool,
    /// Whether to report again the errors of what failed in an earlier run, when it is needed.
    reports_causes: bool,
    schedule: schedule::Schedule,
    context: Context,
    code: code::State,
    /// How many forms and definitions are being checked, one inside another.
    depth: u32,
    /// While the variants of a program are checked, its options and the place that lists them.
    variant: Option<(Vec<Id<BuildOption>>, Span)>,
    /// The keywords that are values, once one has been met.
    keywords: FastMap<Symbol, ()>,
}

/// What belongs to the one definition being checked.
#[derive(Default)]
struct Context {
    instance: Option<Id<schedule::Instance>>,
    name: Option<Symbol>,
    /// The file of built-ins that it is in. Such code sees no definition of the user's.
    prelude: Option<Prelude>,
    /// The checker's depth at which it began.
    base_depth: u32,
    forms_checked: u32,
    /// How many errors have been found, with those that repeat others.
    errors_found: usize,
    /// How many calls of local functions are waiting for those to be checked.
    early_calls: u32,
    severity: Severity,
    specialized_size: [Option<Id<Uniform>>; 3],
    /// The first form that ends the shader on some path, and does nothing but give a value.
    first_output: Option<Form>,
    uses: uses::Uses,
    /// The options that it has read, itself or through what it needs.
    options: Vec<Id<BuildOption>>,
    read_counts: code::ReadCounts,
    /// The forms that options have ruled out.
    skipped: Vec<List>,
    faults: Faults,
    /// Whether it has a fault, or needs a definition that has one.
    failed: bool,
    /// Whether it needs a definition that was put off, and so will be checked again.
    waiting: bool,
    /// Whether it is a generic function, checked with no types for what is wrong with any.
    is_outline: bool,
}

impl<'a> Checker<'a> {
    pub fn new(database: &'a mut Database, faults: &'a mut Faults, guarded: bool) -> Self {
        let Database { sources, forms, definitions, module, records, catalog } = database;
        Self {
            lower: Lower::new(module, records, forms),
            sources,
            definitions,
            catalog,
            faults,
            expander: Expander::default(),
            guarded_by_default: guarded,
            reports_causes: false,
            schedule: schedule::Schedule::default(),
            context: Context::default(),
            code: code::State::default(),
            depth: 0,
            variant: None,
            keywords: FastMap::default(),
        }
    }

    #[inline(always)]
    fn types(&self) -> Types<'_> {
        self.lower.types()
    }

    #[inline]
    fn written(&self) -> Written<'_> {
        Written { forms: self.lower.forms, names: &self.lower.module.names }
    }

    /// Loads more text in the midst of checking, such as a prelude or a form to evaluate.
    pub fn loader(&mut self) -> Loader<'_> {
        Loader {
            sources: self.sources,
            forms: self.lower.forms,
            names: &mut self.lower.module.names,
            definitions: self.definitions,
            faults: self.faults,
        }
    }

    fn forms(&self) -> &Forms {
        self.lower.forms
    }

    #[inline]
    fn name(&self, symbol: Symbol) -> &str {
        self.lower.name(symbol)
    }

    #[inline]
    fn span(&self, form: Form) -> Span {
        self.lower.span(form)
    }

    #[cold]
    fn fault(&self, form: Form, message: impl Into<String>) -> Fault {
        self.lower.fault(form, message)
    }

    /// The fault of a form that is not written as `usage` shows.
    #[cold]
    fn malformed(&self, form: Form, what: &str, usage: &str) -> Fault {
        self.written().malformed(form, what, usage)
    }

    #[cold]
    fn report(&mut self, fault: Fault) {
        self.context.failed |= !fault.is_warning();
        self.context.errors_found += usize::from(!fault.is_warning());
        // Wording an error can take as long as reading every name, so no more are looked for.
        if self.context.errors_found >= limits::ERRORS {
            self.context.forms_checked = u32::MAX;
        }
        let fault = self.explained(fault);
        let fault = match self.context.name {
            Some(name) => fault.within(self.lower.module.names.full_name(name)),
            None => fault,
        };
        let fault = self.with_variant(self.with_calls(fault));
        self.context.faults.push(fault);
    }

    /// Reports a fault, so that checking can go on after it.
    fn recover<T>(&mut self, result: Result<T, impl Into<Stop>>) -> Option<T> {
        match result.map_err(Into::into) {
            Ok(value) => return Some(value),
            Err(Stop::Fault(fault)) => self.report(fault),
            Err(Stop::Silent) => {}
        }
        None
    }
}
