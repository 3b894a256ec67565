//! Turns text into definitions: reads sources and their imports, and collects what they define.
//!
//! Nothing is checked here. Only the macro calls that stand at top level are expanded.

mod collect;
mod import;
mod preludes;

use clsl_base::{Faults, Interner, Sources};

use crate::definitions::{Definitions, Written};
use crate::syntax::{self, Forms, List};

/// The parts of a library that loading adds to.
pub(crate) struct Loader<'a> {
    pub sources: &'a mut Sources,
    pub forms: &'a mut Forms,
    pub names: &'a mut Interner,
    pub definitions: &'a mut Definitions,
    pub faults: &'a mut Faults,
}

impl Loader<'_> {
    fn written(&self) -> Written<'_> {
        Written { forms: self.forms, names: self.names }
    }

    /// The forms of a text, unless it has a fault.
    pub fn read(&mut self, name: &str, text: &str) -> Option<List> {
        let mut faults = Faults::default();
        let forms = match self.sources.add(name, text) {
            Ok(base) => syntax::read(text, base, self.forms, self.names, &mut faults),
            Err(fault) => {
                faults.push(fault);
                List::default()
            }
        };
        let whole = !faults.has_errors();
        self.faults.append(faults);
        whole.then_some(forms)
    }
}
