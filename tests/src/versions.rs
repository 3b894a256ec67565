//! Compiles a test's program for the older versions of Vulkan and under Vulkan's memory model, and
//! validates each module for its own version.

use clsl::{Program, Source, Target, VulkanVersion};
use clsl_runtime::{Error, Library, Options, ir};
use rspirv::spirv::{Decoration, Op, StorageClass};

use crate::refusals::expect_refusal;
use crate::tools;
use crate::validator::{self, Spirv};

/// A function that compiles a program, or one stage's IR, to SPIR-V modules.
pub(crate) type Translate<'a> = &'a dyn Fn(Options) -> Result<Vec<Spirv>, Error>;

pub(crate) fn modules_of_program(
    library: &Library,
    name: &str,
    options: Options,
) -> Result<Vec<Spirv>, Error> {
    let program = library.compile(name, options)?;
    Ok(program
        .shaders()
        .filter_map(clsl::Shader::spirv)
        .map(|words| Spirv::new(words, program.features()))
        .collect())
}

pub(crate) fn modules_of_ir(module: &ir::Module, options: Options) -> Result<Vec<Spirv>, Error> {
    let code = module.translate(options)?;
    Ok(code.spirv().into_iter().map(|words| Spirv::new(words, code.features())).collect())
}

/// Validates the program `name` for each version of Vulkan, and under both memory models if they differ for it.
#[track_caller]
pub fn validate_versions(library: &Library, name: &str, options: impl Into<Options>) {
    if let Err(complaint) =
        verdict(options.into(), &|options| modules_of_program(library, name, options))
    {
        panic!("in `{name}`:\n{complaint}");
    }
}

/// Validates a program that a macro embedded, and then validates its `source` as [`validate_versions`] does.
#[track_caller]
pub fn validate_embedded(program: &Program, source: Source) {
    crate::validate(program);
    let library = Library::from_source(source).expect("the macro took this source");
    validate_versions(&library, program.name(), Target::Vulkan);
}

/// Like [`validate_versions`], for an IR module.
pub fn versions_verdict(module: &ir::Module) -> Result<(), String> {
    verdict(Target::Vulkan.into(), &|options| modules_of_ir(module, options))
}

fn verdict(options: Options, translate: Translate<'_>) -> Result<(), String> {
    for version in VulkanVersion::ALL {
        let options = options.target(Target::Vulkan).vulkan(*version);
        let modules = match translate(options) {
            Ok(modules) => modules,
            Err(error) => {
                expect_refusal(Target::Vulkan, &error, options, translate, "")?;
                continue;
            }
        };
        modules.iter().try_for_each(|module| check(module, *version))?;
        if modules.iter().any(|module| depends_on_memory_model(&module.words)) {
            let modules =
                translate(options.vulkan_memory_model(true)).map_err(|error| error.to_string())?;
            modules.iter().try_for_each(|module| check(module, *version))?;
        }
    }
    Ok(())
}

/// The name of the validator's target environment for a program that was compiled for `version`.
pub(crate) fn environment(module: &Spirv, version: VulkanVersion) -> String {
    match version {
        VulkanVersion::V1_1 if module.has_spirv_1_4 => "vulkan1.1spv1.4".into(),
        // Vulkan 1.4 accepts the same version of SPIR-V as 1.3, and has more rules.
        VulkanVersion::V1_3 => "vulkan1.4".into(),
        older => format!("vulkan{older}"),
    }
}

fn check(module: &Spirv, version: VulkanVersion) -> Result<(), String> {
    validator::validate(module, &environment(module, version))
        .map_err(|complaint| format!("{}\n{complaint}", tools::disassemble(&module.words)))
}

/// Whether a module has a barrier, an atomic, a shared variable, or something coherent or volatile.
fn depends_on_memory_model(words: &[u32]) -> bool {
    let atomics = Op::AtomicLoad as u32..=Op::AtomicXor as u32;
    let mut rest = &words[5..];
    while let Some(first) = rest.first() {
        let (instruction, after) = rest.split_at((first >> 16) as usize);
        let depends = match (Op::from_u32(first & 0xFFFF), &instruction[1..]) {
            (Some(Op::ControlBarrier | Op::MemoryBarrier), _) => true,
            (Some(Op::Variable), [_, _, class, ..]) => *class == StorageClass::Workgroup as u32,
            (Some(Op::Decorate), [_, decoration]) => {
                matches!(
                    Decoration::from_u32(*decoration),
                    Some(Decoration::Coherent | Decoration::Volatile)
                )
            }
            _ => atomics.contains(&(first & 0xFFFF)),
        };
        if depends {
            return true;
        }
        rest = after;
    }
    false
}
