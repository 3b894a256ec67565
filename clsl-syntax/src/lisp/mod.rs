//! The interpreter that runs macro bodies: a pure subset of Common Lisp, with fuel.
//!
//! Code is compiled, when first called, for a machine whose stacks are vectors, and objects live
//! in arenas. So neither deep recursion nor a long or circular list can overflow Rust's stack.
//! Functions that call functions are Lisp, in `prelude.lisp`, each read when it is first needed.

mod backquote;
mod collect;
mod compile;
mod convert;
mod derived;
mod format;
mod global;
mod iteration;
mod machine;
mod pattern;
mod place;
mod primitives;
mod print;
mod special;
mod standard;
#[cfg(test)]
mod tests;
mod trouble;
mod value;

use clsl_base::{FastMap, Fault, Interner, Span, Symbol};
pub use global::operator_names;
use machine::Code;
use trouble::Run;
use value::{Heap, Origin, Value};

use crate::syntax::{Form, Forms, List, Node};

/// The budget of steps that macro code has for each top-level form.
const STEPS: i64 = 10_000_000;
/// Garbage is collected between two top-level forms, once this many steps have run since the last collection.
const STEPS_KEPT: i64 = 4_000_000;

/// A shader macro.
#[derive(Clone, Copy, Debug)]
pub struct Macro {
    pub name: Symbol,
    pub lambda_list: Form,
    /// The macro's body, which may start with a documentation string and declarations.
    pub body: List,
}

/// The definitions that macro code can see.
pub trait Globals {
    /// A top-level `defun`'s lambda list and body.
    fn function(&self, name: Symbol) -> Option<(Form, List)>;
    /// The value form of a `defparameter` or a `defconstant`.
    fn variable(&self, name: Symbol) -> Option<Form>;
    /// Whether a `defconstant` defines this name.
    fn is_constant(&self, name: Symbol) -> bool;
    /// A shader macro in scope.
    fn macro_of(&self, name: Symbol) -> Option<Macro>;
    /// Whether `name` means the user's definition in the file where it is written, and no built-in.
    fn sees(&self, _kind: GlobalKind, _name: Node) -> bool {
        true
    }
    /// The symbol `name` of the package that is called `package`, or else of the package that is
    /// current at `call`. It is `None` if there is no such package.
    fn intern(
        &self,
        names: &mut Interner,
        name: &str,
        package: Option<&str>,
        _call: Span,
    ) -> Option<Symbol> {
        matches!(package, None | Some("cl-user")).then(|| names.intern(name))
    }
    /// What text at `call` must write before a symbol's name, such as `noise::`.
    fn prefix(&self, _names: &Interner, _symbol: Symbol, _call: Span) -> String {
        String::new()
    }
    /// What to write for `name`, if it is undefined and another package defines one like it.
    fn elsewhere(&self, _names: &Interner, _kind: GlobalKind, _name: Node) -> Option<String> {
        None
    }
}

/// The names that mean something to macro code, which every package therefore shares.
pub fn standard_names() -> impl Iterator<Item = &'static str> {
    operator_names().chain(standard::names())
}

/// Which method of [`Globals`] finds a definition.
#[derive(Clone, Copy)]
pub enum GlobalKind {
    Function,
    Variable,
    Macro,
}

/// The state that lasts from one expansion to the next. It must always be used with the same
/// [`Forms`] and [`Interner`].
#[derive(Default)]
pub struct Interpreter {
    heap: Heap,
    code: Code,
    /// The user's functions and macros, by their lambda lists.
    compiled: FastMap<Form, Value>,
    /// The functions of the prelude that have been needed.
    provided: FastMap<Symbol, Value>,
    /// The values of global variables, by their value forms.
    variables: FastMap<Form, Value>,
    /// The templates that have been needed, by the address and length of their text.
    templates: FastMap<(usize, usize), Form>,
    template_forms: Forms,
    gensyms: u32,
    /// How many blocks and tagbodies have been entered, which gives each a number of its own.
    exits: u32,
    /// The steps of earlier top-level forms whose objects are still in the heap.
    earlier_steps: i64,
}

/// An interpreter at work on one expansion.
struct Lisp<'a> {
    state: &'a mut Interpreter,
    forms: &'a mut Forms,
    names: &'a mut Interner,
    globals: &'a dyn Globals,
    /// The span of the macro's call, which determines the current package.
    call: Span,
    /// The values of the last form, unless it gave exactly one.
    several: Option<Vec<Value>>,
    /// How many machines are running, since compiling a use of a local macro starts another.
    machines: u32,
}

impl Interpreter {
    /// Resets the count of steps for a new top-level form, and returns the number that the previous form used.
    pub fn refuel(&mut self) -> i64 {
        let taken = std::mem::take(&mut self.heap.steps);
        self.earlier_steps += taken;
        if self.earlier_steps > STEPS_KEPT {
            self.collect_garbage();
            self.earlier_steps = 0;
        }
        taken
    }

    /// Resumes a top-level form that had used `taken` steps.
    pub fn resume(&mut self, taken: i64) {
        self.refuel();
        (self.heap.steps, self.earlier_steps) = (taken, self.earlier_steps - taken);
    }

    /// Whether this top-level form has run out of steps.
    pub fn is_spent(&self) -> bool {
        self.heap.steps > STEPS
    }

    /// The form that `call` stands for.
    pub fn expand(
        &mut self,
        forms: &mut Forms,
        names: &mut Interner,
        globals: &dyn Globals,
        definition: Macro,
        call: Form,
    ) -> Result<Form, Fault> {
        let span = forms.span(call);
        let mut lisp =
            Lisp { state: self, forms, names, globals, call: span, several: None, machines: 0 };
        let expansion = lisp.expand(definition, call, span);
        expansion.map_err(|trouble| trouble.into_fault(span, names.name(definition.name)))
    }

    /// Refuses to define one of the standard's special variables, which would have no effect.
    pub fn check_global_name(name: &str, span: Span) -> Result<(), Fault> {
        match standard::is_setting(name) {
            true => Err(standard::fixed_setting(name).into_fault(span, name)),
            false => Ok(()),
        }
    }

    /// Checks the lambda list of a macro or a function, which may never be called.
    pub fn check_lambda_list(
        forms: &Forms,
        names: &Interner,
        lambda_list: Form,
    ) -> Result<(), Fault> {
        let mut heap = Heap::default();
        let list = heap.import(forms, lambda_list, Origin::Code);
        pattern::check(&heap, names, list)
            .map_err(|trouble| trouble.into_own_fault(forms, forms.span(lambda_list)))
    }
}

impl Lisp<'_> {
    /// Like [`Globals::sees`], for a symbol that may have been computed, and so has no position in a file.
    fn sees(&self, kind: GlobalKind, name: Value) -> bool {
        match name.origin {
            Origin::Code(form) | Origin::Call(form) => {
                self.globals.sees(kind, self.forms.node(form))
            }
            Origin::None => true,
        }
    }

    /// Like [`Globals::elsewhere`], for a symbol that may have been computed.
    fn elsewhere(&self, kind: GlobalKind, name: Value) -> Option<String> {
        let (Origin::Code(form) | Origin::Call(form)) = name.origin else { return None };
        self.globals.elsewhere(self.names, kind, self.forms.node(form))
    }

    fn expand(&mut self, definition: Macro, call: Form, span: Span) -> Run<Form> {
        let expander = self.expander(definition)?;
        let call = self.state.heap.import(self.forms, call, Origin::Call);
        let expansion = self.run(expander, &[call])?;
        let node = self.export(expansion, span, 0)?;
        Ok(self.forms.add_one(node))
    }
}
