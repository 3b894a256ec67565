//! Turns linked, verified modules into a target's code. Back ends never see source.

mod barriers;
#[cfg(feature = "opengl")]
mod glsl;
pub(crate) mod spirv;
#[cfg(feature = "opengl")]
mod text;

use clsl_types::{Feature, Program, Target};

use crate::base::{DiagnosticKind, Fault, Sources, Span};
use crate::ir::{self, Module};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options<'a> {
    /// Leaves out the names of variables, functions and structs.
    pub strip: bool,
    /// With these, what prints is kept, and instructions are marked with their lines.
    pub debug: Option<&'a Sources>,
}

/// The code of one stage: words for Vulkan, and text for the others.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Code {
    pub words: Vec<u32>,
    pub text: String,
    pub features: Vec<Feature>,
}

/// Translates the stages of one program, which are given in order.
pub(crate) enum Translator<'a> {
    Spirv(Options<'a>),
    #[cfg(feature = "opengl")]
    Glsl(Box<glsl::Stages>),
}

impl<'a> Translator<'a> {
    pub fn new(target: Target, options: Options<'a>) -> Result<Self, Fault> {
        match target {
            Target::Vulkan => Ok(Self::Spirv(options)),
            #[cfg(feature = "opengl")]
            Target::OpenGl => Ok(Self::Glsl(Box::new(glsl::Stages::new(options)))),
            _ => Err(Fault::new(
                Span::default(),
                format!("this build has no back end for the target `{target}`"),
            )
            .kind(DiagnosticKind::Unsupported)
            .help(format!("enable the cargo feature `{target}`"))),
        }
    }

    /// Each texture that the target binds together with a sampler that is apart, and that sampler.
    pub fn pairings(&self) -> &[[ir::Binding; 2]] {
        match self {
            #[cfg(feature = "opengl")]
            Self::Glsl(stages) => &stages.pairings,
            _ => &[],
        }
    }

    /// `layout` is the program's reflection, which says where the targets that have no groups bind.
    #[cfg_attr(not(feature = "opengl"), allow(unused_variables))]
    pub fn translate(&mut self, module: &Module, layout: &Program) -> Result<Code, Error> {
        match self {
            Self::Spirv(options) => {
                let spirv::Output { words, features } = spirv::translate(module, *options)?;
                #[cfg(feature = "validate")]
                spirv::validate::validate(&words)?;
                Ok(Code { words, features, ..Code::default() })
            }
            #[cfg(feature = "opengl")]
            Self::Glsl(stages) => {
                Ok(Code { text: stages.translate(module, layout)?, ..Code::default() })
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Error {
    /// The target cannot express the module. `span` is the form that needs it, if one does.
    Unsupported { message: String, span: Option<Span>, help: Option<String> },
    /// A fault of ours.
    Internal(String),
}

impl Error {
    /// Blames the form at `place`, unless one is blamed already.
    #[cfg(feature = "opengl")]
    pub fn at(mut self, place: Span) -> Self {
        if let Self::Unsupported { span, .. } = &mut self {
            *span = span.or(Some(place).filter(|place| *place != Span::default()));
        }
        self
    }

    /// `whole` is the place to blame where no form is.
    #[cold]
    pub fn into_fault(self, whole: Span, module: &Module) -> Fault {
        match self {
            Self::Unsupported { message, span, help } => Fault::new(span.unwrap_or(whole), message)
                .kind(DiagnosticKind::Unsupported)
                .maybe_help(
                    help.or(span.map(|_| "split it into smaller functions or structs".to_owned())),
                ),
            Self::Internal(message) => Fault::new(
                whole,
                format!("clsl made invalid code of this: {message}"),
            )
            .kind(DiagnosticKind::Internal)
            .help("this is a fault in clsl, not in the shader: please report it, with the source")
            .with_ir(ir::text::print(module)),
        }
    }
}
