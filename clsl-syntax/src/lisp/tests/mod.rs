//! Runs macro code on a source of definitions, as the checker does.

mod faults;
mod oracle;

use clsl_base::{Diagnostic, Faults, Interner, Sources, Symbol, known};

use super::{Globals, Interpreter, Macro};
use crate::syntax::{Form, Forms, List, read};

#[derive(Default)]
struct Definitions {
    /// The definer, the name, the form after the name, and the rest.
    all: Vec<(Symbol, Symbol, Form, List)>,
}

impl Definitions {
    fn find(&self, definers: &[Symbol], name: Symbol) -> Option<(Form, List)> {
        let found = self.all.iter().find(|row| row.1 == name && definers.contains(&row.0));
        found.map(|row| (row.2, row.3))
    }
}

impl Globals for Definitions {
    fn function(&self, name: Symbol) -> Option<(Form, List)> {
        self.find(&[known::DEFUN], name)
    }

    fn variable(&self, name: Symbol) -> Option<Form> {
        self.find(&[known::DEFPARAMETER, known::DEFCONSTANT], name).map(|(value, _)| value)
    }

    fn is_constant(&self, name: Symbol) -> bool {
        self.find(&[known::DEFCONSTANT], name).is_some()
    }

    fn macro_of(&self, name: Symbol) -> Option<Macro> {
        let (lambda_list, body) = self.find(&[known::DEFINE_MACRO], name)?;
        Some(Macro { name, lambda_list, body })
    }
}

#[derive(Default)]
struct Loaded {
    sources: Sources,
    forms: Forms,
    names: Interner,
    definitions: Definitions,
    interpreter: Interpreter,
}

#[allow(clippy::result_large_err)]
impl Loaded {
    /// Keeps the definitions of a text, and returns its other forms.
    fn load(&mut self, text: &str) -> Vec<Form> {
        let (base, mut faults) = (self.sources.add("test", text).unwrap(), Faults::default());
        let all = read(text, base, &mut self.forms, &mut self.names, &mut faults);
        faults.finish(&self.sources).unwrap();
        let definers = [known::DEFUN, known::DEFPARAMETER, known::DEFCONSTANT, known::DEFINE_MACRO];
        let is_other = |form: &Form| match self.forms.call(*form) {
            Some((definer, rest)) if definers.contains(&definer) => {
                let ([name, first], rest) = rest.split().unwrap();
                self.definitions.all.push((definer, self.forms.symbol(name).unwrap(), first, rest));
                false
            }
            _ => true,
        };
        all.iter().filter(is_other).collect()
    }

    /// Expands a form until it is not a call of a macro.
    fn expand(&mut self, mut form: Form) -> Result<Form, Diagnostic> {
        let Self { sources, forms, names, definitions, interpreter } = self;
        interpreter.refuel();
        while let Some(found) = forms.call(form).and_then(|(name, _)| definitions.macro_of(name)) {
            let expansion = interpreter.expand(forms, names, definitions, found, form);
            form = expansion.map_err(|fault| fault.locate(sources))?;
        }
        Ok(form)
    }

    /// The values of a form of macro code, as `prin1` prints the list of them.
    fn evaluate(&mut self, form: &str) -> Result<String, Diagnostic> {
        let name = format!("case-{}", self.definitions.all.len());
        let body = format!("(prin1-to-string (multiple-value-list {form}))");
        let call = self.load(&format!("(define-macro {name} () {body}) ({name})"))[0];
        self.expand(call).map(|text| self.forms.string(text).unwrap().to_owned())
    }
}
