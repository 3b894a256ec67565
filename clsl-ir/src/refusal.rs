//! Why a transform or a back end gives no code for a module.

use clsl_base::{DiagnosticKind, Fault, Span};

use crate::ir::{Module, Op};

#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// The target cannot express the module. `span` is the form that needs it, if one does.
    Unsupported { message: String, span: Option<Span>, help: Option<String> },
    /// A bug in the compiler.
    Internal(String),
}

impl Error {
    /// Points the error at the form at `place`, unless it already points at a form.
    #[cfg(any(feature = "opengl", feature = "webgpu"))]
    pub fn at(mut self, place: Span) -> Self {
        if let Self::Unsupported { span, .. } = &mut self {
            *span = span.or(Some(place).filter(|place| *place != Span::default()));
        }
        self
    }

    /// Moves the error's location out of the code for which `is_ours` is true, to a call that leads to that code.
    #[cold]
    pub fn blaming_callers(mut self, module: &Module, is_ours: impl Fn(Span) -> bool) -> Self {
        let Self::Unsupported { span, .. } = &mut self else { return self };
        // Callees come before their callers, so one pass follows the calls outwards.
        let mut inside = None;
        for (id, function) in module.functions.iter() {
            let Some(place) = span.filter(|place| is_ours(*place)) else { break };
            let found = function.instructions.iter().find(|one| match inside {
                None => one.span == place,
                Some(callee) => one.op == Op::Call && function.operands(one)[0].index() == callee,
            });
            if let Some(found) = found {
                (inside, *span) = (Some(id.index()), Some(found.span));
            }
        }
        *span = span.filter(|place| !is_ours(*place));
        self
    }

    /// Converts the error to a diagnostic. `whole` is the location to use if the error has none. In a build that can
    /// print the IR, an internal error includes the IR of `module`.
    #[cold]
    #[cfg_attr(not(feature = "text"), allow(unused_variables))]
    pub fn into_fault(self, whole: Span, module: &Module) -> Fault {
        match self {
            Self::Unsupported { message, span, help } => Fault::new(span.unwrap_or(whole), message)
                .kind(DiagnosticKind::Unsupported)
                .maybe_help(
                    help.or(span.map(|_| "split it into smaller functions or structs".to_owned())),
                ),
            Self::Internal(message) => {
                let fault = Fault::new(whole, format!("clsl made invalid code of this: {message}"))
                    .kind(DiagnosticKind::Internal)
                    .help("this is a fault in clsl, not in the shader: please report it, with the source");
                #[cfg(feature = "text")]
                let fault = fault.with_ir(crate::ir::text::print(module));
                fault
            }
        }
    }
}
