//! Checks definitions and lowers them to the IR, in one walk.
//!
//! [`definition`] checks top-level forms, and [`code`] checks the forms in a body. An error stops only the form that
//! contains it. Whatever depends on that form fails without a message, and everything else is still checked.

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

use clsl_base::{FastMap, FastSet, Fault, Faults, Id, Sources, Span, Symbol, limits};
use clsl_ir::analysis::uniformity::Severity;
use clsl_ir::ir::Module;

use crate::builtins::Prelude;
use crate::definitions::{Definition, Definitions, Written};
use crate::expand::Expander;
use crate::load::Loader;
use crate::lower::Lower;
use crate::syntax::{Form, Forms, List};
use crate::types::{Records, Types};

/// The whole state of a library, which checking reads and adds to.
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

    /// The name by which the host knows a definition. It has a package prefix only if it would be ambiguous without.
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

/// Why checking a form gave no result.
enum Stop {
    Fault(Fault),
    /// There is nothing to report: the form depends on one whose error was already reported, or it never returns.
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
    /// Whether code has guards when no declaration sets its safety.
    guarded_by_default: bool,
    /// Whether to repeat the errors of a dependency that failed in an earlier run.
    reports_causes: bool,
    schedule: schedule::Schedule,
    context: Context,
    code: code::State,
    /// How many forms and definitions are being checked, one inside another.
    depth: u32,
    /// While a program's variants are being checked, the program's options and the span that lists them.
    variant: Option<(Vec<Id<BuildOption>>, Span)>,
    /// The keywords that can be values. This is filled when the first keyword is checked.
    keywords: FastMap<Symbol, ()>,
}

/// The state of the one definition that is being checked.
#[derive(Default)]
struct Context {
    instance: Option<Id<schedule::Instance>>,
    name: Option<Symbol>,
    /// The prelude that the definition is in, if any. A prelude's code cannot see the user's definitions.
    prelude: Option<Prelude>,
    /// The checker's depth when it began this definition.
    base_depth: u32,
    forms_checked: u32,
    /// How many errors have been found, including duplicates.
    errors_found: usize,
    /// How many calls are waiting for their local function to be checked.
    early_calls: u32,
    severity: Severity,
    specialized_size: [Option<Id<Uniform>>; 3],
    /// The first form that ends the shader on some path, and does nothing but give a value.
    first_output: Option<Form>,
    uses: uses::Uses,
    /// The options that the definition has read, directly or through its dependencies.
    options: FastSet<Id<BuildOption>>,
    read_counts: code::ReadCounts,
    /// The forms that options have ruled out.
    skipped: Vec<List>,
    faults: Faults,
    /// Whether the definition has an error, or depends on one that does.
    failed: bool,
    /// Whether the definition depends on one that was deferred, and so will be checked again.
    waiting: bool,
    /// Whether this is an *outline*: a generic function checked without types, for the errors that
    /// any types would give.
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
        // Stop at the limit on errors, since wording one can take as long as scanning every name.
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
