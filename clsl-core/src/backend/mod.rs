//! Turns a linked, verified module into a target's code. Back ends never see source.

pub(crate) mod spirv;

use crate::base::{DiagnosticKind, Fault, Sources, Span};
use crate::ir::{Module, text};

pub(crate) fn translate(module: &Module, options: Options) -> Result<spirv::Output, Error> {
    let output = spirv::translate(module, options)?;
    #[cfg(feature = "validate")]
    spirv::validate::validate(&output.words)?;
    Ok(output)
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options<'a> {
    /// Leaves out the names of variables, functions and structs.
    pub strip: bool,
    /// With these, what prints is kept, and instructions are marked with their lines.
    pub debug: Option<&'a Sources>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Error {
    /// The target cannot express the module. `span` is the form that needs it, if one does.
    Unsupported { message: String, span: Option<Span> },
    /// A fault of ours.
    Internal(String),
}

impl Error {
    /// `whole` is the place to blame where no form is.
    #[cold]
    pub fn into_fault(self, whole: Span, module: &Module) -> Fault {
        match self {
            Self::Unsupported { message, span } => Fault::new(span.unwrap_or(whole), message)
                .kind(DiagnosticKind::Unsupported)
                .maybe_help(span.map(|_| "split it into smaller functions or structs".to_owned())),
            Self::Internal(message) => Fault::new(
                whole,
                format!("clsl made invalid code of this: {message}"),
            )
            .kind(DiagnosticKind::Internal)
            .help("this is a fault in clsl, not in the shader: please report it, with the source")
            .with_ir(text::print(module)),
        }
    }
}
