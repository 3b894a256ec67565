//! Turns linked, verified modules into a target's code. Back ends never see source.

mod barriers;
#[cfg(any(feature = "opengl", feature = "webgpu"))]
mod bindings;
#[cfg(feature = "opengl")]
mod glsl;
pub(crate) mod spirv;
#[cfg(any(feature = "opengl", feature = "webgpu"))]
mod text;
#[cfg(feature = "webgpu")]
mod wgsl;

use std::borrow::Cow;

use clsl_types::{Feature, Program, Target};

use crate::base::{DiagnosticKind, Fault, Sources, Span};
use crate::ir::{self, Module, Op};
use crate::transform;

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
    /// What it takes of two of WebGPU's limits.
    pub shared_size: Option<u32>,
    pub varying_count: Option<u32>,
}

/// Translates the stages of one program, which are given in order.
pub(crate) enum Translator<'a> {
    Spirv(Options<'a>),
    #[cfg(feature = "opengl")]
    Glsl(Box<glsl::Stages>),
    #[cfg(feature = "webgpu")]
    Wgsl(Box<wgsl::Stages>),
}

impl<'a> Translator<'a> {
    pub fn new(target: Target, options: Options<'a>) -> Result<Self, Fault> {
        match target {
            Target::Vulkan => Ok(Self::Spirv(options)),
            #[cfg(feature = "opengl")]
            Target::OpenGl => Ok(Self::Glsl(Box::new(glsl::Stages::new(options)))),
            #[cfg(feature = "webgpu")]
            Target::WebGpu => Ok(Self::Wgsl(Box::new(wgsl::Stages::new(options)))),
            _ => Err(Fault::new(
                Span::default(),
                format!("this build has no back end for the target `{target}`"),
            )
            .kind(DiagnosticKind::Unsupported)
            .help(format!("enable the cargo feature `{target}`"))),
        }
    }

    /// The sampler that the target binds together with a texture that has none of its own.
    #[cfg_attr(not(feature = "opengl"), allow(unused_variables))]
    pub fn sampler_of(&self, texture: ir::Binding) -> Option<ir::Binding> {
        match self {
            #[cfg(feature = "opengl")]
            Self::Glsl(stages) => stages.pairings.get(&texture).copied(),
            _ => None,
        }
    }

    /// `layout` is the program's reflection, which says where the targets that have no groups bind.
    #[cfg_attr(not(any(feature = "opengl", feature = "webgpu")), allow(unused_variables))]
    pub fn translate(&mut self, module: &Module, layout: &Program) -> Result<Code, Error> {
        match self {
            Self::Spirv(options) => {
                let spirv::Output { words, features } =
                    spirv::translate(&*prepared(module, Target::Vulkan)?, *options)?;
                #[cfg(feature = "validate")]
                spirv::validate::validate(&words)?;
                Ok(Code { words, features, ..Code::default() })
            }
            #[cfg(feature = "opengl")]
            Self::Glsl(stages) => {
                let text = stages.translate(&*prepared(module, Target::OpenGl)?, layout)?;
                Ok(Code { text, ..Code::default() })
            }
            #[cfg(feature = "webgpu")]
            Self::Wgsl(stages) => {
                wgsl::check(module)?;
                stages.translate(&*prepared(module, Target::WebGpu)?, layout, module.has_barrier())
            }
        }
    }

    /// Gives the first stage the text of all, for a target that has one.
    #[cfg_attr(not(feature = "webgpu"), allow(unused_variables))]
    pub fn finish(self, codes: &mut [Code]) {
        #[cfg(feature = "webgpu")]
        if let (Self::Wgsl(stages), Some(first)) = (self, codes.first_mut()) {
            first.text = stages.finish();
        }
    }
}

/// The module after `target`'s transforms, verified again if they changed it.
fn prepared(module: &Module, target: Target) -> Result<Cow<'_, Module>, Error> {
    let module = transform::for_target(module, target);
    if let Cow::Owned(changed) = &module {
        ir::verify::verify(changed).map_err(|error| Error::Internal(error.to_string()))?;
    }
    Ok(module)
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
    #[cfg(any(feature = "opengl", feature = "webgpu"))]
    pub fn at(mut self, place: Span) -> Self {
        if let Self::Unsupported { span, .. } = &mut self {
            *span = span.or(Some(place).filter(|place| *place != Span::default()));
        }
        self
    }

    /// Moves the blame out of the code for which `is_ours` holds, to a call that leads there.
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
