//! Prints linked, verified modules as a target's code. Back ends never see source.
//!
//! [`translate`] first runs the transforms that the target's profile needs, so a back end only prints.

mod distances;
#[cfg(feature = "opengl")]
mod glsl;
pub mod spirv;
#[cfg(any(feature = "opengl", feature = "webgpu"))]
mod text;
#[cfg(feature = "webgpu")]
mod wgsl;

use clsl_base::{FastMap, Sources};
use clsl_types::{ClipSpace, Feature, Program, Stage};

use crate::ir::{Binding, Module, Op};
use crate::profile::{Language, MemoryModel, Profile};
pub use crate::refusal::Error;
use crate::transform::{self, Findings};
use crate::types::Cooperative;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub profile: Profile,
    /// Which way y points in the positions that the source gives.
    pub clip_space: ClipSpace,
    /// Leaves out the names of variables, functions and structs.
    pub strip: bool,
    /// The sources, in a debug build. `debug-format` is then kept, and instructions are marked with their lines.
    pub debug: Option<&'a Sources>,
}

/// The code of one stage: words for Vulkan, and text for the others.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    pub words: Vec<u32>,
    /// The source text. For WGSL, the first stage holds the text of all the stages.
    pub text: String,
    pub features: Vec<Feature>,
    /// The bytes of shared variables, as WebGPU counts them against its limit.
    pub shared_size: Option<u32>,
    /// The bytes of shared variables, if they depend on specializations.
    pub shared_formula: Vec<crate::types::Term>,
    /// A formula for each array whose length is specialized. It gives the length if that is too long, and otherwise 0.
    pub excess_formulas: Vec<Vec<crate::types::Term>>,
    /// The variables between stages, as WebGPU counts them against its limit.
    pub varying_count: Option<u32>,
}

/// The code of one program.
#[derive(Clone, Default)]
pub struct Translation {
    pub stages: Vec<Code>,
    /// The sampler that OpenGL binds together with each texture that has none of its own.
    pub samplers: FastMap<Binding, Binding>,
    /// The cooperative matrix types, without duplicates.
    pub matrices: Vec<Cooperative>,
    /// The operand types of each cooperative matrix product, without duplicates.
    pub products: Vec<[Cooperative; 3]>,
}

/// An error, and the position of the stage that has it.
pub type StageError = (usize, Error);

/// Whether this build has the back end that prints `language`.
pub fn prints(language: Language) -> bool {
    match language {
        Language::Spirv(_) => true,
        Language::Glsl => cfg!(feature = "opengl"),
        Language::Wgsl => cfg!(feature = "webgpu"),
    }
}

/// Runs the transforms of the stage at `position` among a program's `modules`.
pub fn prepare(
    modules: &mut [Module],
    position: usize,
    options: &Options,
) -> Result<Findings, Error> {
    distances::check(&modules[position])?;
    let next = modules.get(position + 1).and_then(|next| next.entry);
    let is_last = next.is_none_or(|next| next.execution.stage() == Stage::Fragment);
    let module = &mut modules[position];
    if options.debug.is_none() && !module.formats.is_empty() {
        transform::printing::remove(module);
    }
    #[cfg(any(feature = "opengl", feature = "webgpu"))]
    if matches!(options.profile.language, Language::Glsl | Language::Wgsl) {
        text::check_buffers(module, options.profile.language)?;
    }
    #[cfg(feature = "webgpu")]
    if options.profile.language == Language::Wgsl {
        wgsl::check(module)?;
    }
    let findings =
        transform::apply(module, &options.profile, is_last.then_some(options.clip_space))?;
    #[cfg(feature = "verify")]
    crate::ir::verify::verify(module).map_err(|error| Error::Internal(error.to_string()))?;
    Ok(findings)
}

/// Translates the stages of one program, and leaves `modules` transformed. The stages must be in the order that they
/// run. `layout` is the program's reflection, which says where OpenGL and WebGPU bind resources.
#[cfg_attr(not(any(feature = "opengl", feature = "webgpu")), allow(unused_variables))]
pub fn translate(
    modules: &mut [Module],
    layout: &Program,
    options: &Options,
) -> Result<Translation, StageError> {
    let mut options = *options;
    if matches!(options.profile.language, Language::Spirv(_))
        && modules.iter().any(|module| !module.types.cooperatives.is_empty())
    {
        options.profile.memory_model = MemoryModel::Vulkan;
    }
    let options = &options;
    if modules
        .first()
        .and_then(|first| first.entry)
        .is_some_and(|entry| entry.execution.stage().facts().is_of_rays)
    {
        transform::shader_calls::order(modules, &options.profile);
    }
    let mut findings = Vec::with_capacity(modules.len());
    for position in 0..modules.len() {
        findings.push(prepare(modules, position, options).map_err(|error| (position, error))?);
    }
    let mut translation = Translation::default();
    for module in modules.iter().filter(|module| !module.types.cooperatives.is_empty()) {
        translation.matrices.extend(&module.types.cooperatives);
        note_products(module, &mut translation.products);
    }
    match options.profile.language {
        Language::Spirv(version) => {
            translation.stages =
                each_stage(modules, &mut |_, module| spirv::translate(module, version, options))?;
        }
        #[cfg(feature = "opengl")]
        Language::Glsl => {
            let mut stages = glsl::Stages::new(options);
            translation.stages = each_stage(modules, &mut |_, module| {
                Ok(Code { text: stages.translate(module, layout)?, ..Code::default() })
            })?;
            translation.samplers = stages.pairings;
        }
        #[cfg(feature = "webgpu")]
        Language::Wgsl => {
            let mut stages = wgsl::Stages::new(modules, layout, options);
            translation.stages = each_stage(modules, &mut |position, module| {
                stages.translate(module, layout, findings[position])
            })?;
            if let Some(first) = translation.stages.first_mut() {
                first.text = stages.finish();
            }
        }
        #[cfg(not(all(feature = "opengl", feature = "webgpu")))]
        _ => return Err((0, Error::Internal("this build lacks the back end".into()))),
    }
    for (code, module) in translation.stages.iter_mut().zip(modules) {
        code.excess_formulas = module.types.excess_formulas();
        code.shared_formula = match options.profile.language {
            // The reflection has room for only one formula, so only a compute program gets one.
            _ if module.entry.is_some_and(|entry| !entry.execution.stage().facts().is_solitary) => {
                Vec::new()
            }
            Language::Wgsl => module.shared_formula(crate::types::Layout::Std430, 16),
            Language::Spirv(_) | Language::Glsl => {
                module.shared_formula(crate::types::Layout::Scalar, 1)
            }
        };
    }
    Ok(translation)
}

fn note_products(module: &Module, products: &mut Vec<[Cooperative; 3]>) {
    for (_, function) in module.functions.iter() {
        for one in function.instructions.iter().filter(|one| one.op == Op::CooperativeMultiplyAdd) {
            let matrix =
                |at: usize| module.type_of(function, function.operands(one)[at]).as_cooperative();
            if let (Some(a), Some(b), Some(c)) = (matrix(0), matrix(1), matrix(2))
                && !products.contains(&[a, b, c])
            {
                products.push([a, b, c]);
            }
        }
    }
}

fn each_stage(
    modules: &[Module],
    print: &mut dyn FnMut(usize, &Module) -> Result<Code, Error>,
) -> Result<Vec<Code>, StageError> {
    let mut codes = Vec::with_capacity(modules.len());
    for (position, module) in modules.iter().enumerate() {
        codes.push(print(position, module).map_err(|error| (position, error))?);
    }
    Ok(codes)
}
