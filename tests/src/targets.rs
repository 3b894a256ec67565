//! Compiles a test's program for the targets that take text, and has other projects check that.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Mutex, PoisonError};

use clsl::{Feature, Program, Resource, Stage, Target};
use clsl_runtime::{Error, Library, Options, ir};

use crate::refusals::expect_refusal;
use crate::versions::{modules_of_ir, modules_of_program, validate_versions, versions_verdict};
use crate::{glslang, tint};

/// wgpu's own extensions of WGSL, which no browser has, by the feature that a program reports.
const WGPU_EXTENSIONS: &[Feature] = &[
    Feature::MeshShaders,
    Feature::Multiview,
    Feature::DrawParameters,
    Feature::Barycentrics,
    Feature::RayQueries,
    Feature::RayPipelines,
    Feature::CooperativeMatrices,
    Feature::VertexStores,
    Feature::EarlyTests,
    Feature::CoherentBuffers,
    Feature::TextureAtomics,
    Feature::Int16,
    Feature::Int64,
    Feature::BufferFloat32AtomicAdd,
    Feature::BufferFloat32Atomics,
];

/// The directive of one more: arrays of textures and images.
const WGPU_ARRAYS: &str = "enable wgpu_binding_array;";

/// What naga or Tint says is wrong with WGSL. Tint is asked unless it uses an extension of wgpu's.
fn wgsl_verdict(source: &str, features: &[Feature]) -> Result<(), String> {
    static PASSED: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());
    let passed = || PASSED.lock().unwrap_or_else(PoisonError::into_inner);
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((source, features));
    if passed().contains(&hash) {
        return Ok(());
    }
    naga(source)?;
    if !source.contains(WGPU_ARRAYS) && !WGPU_EXTENSIONS.iter().any(|one| features.contains(one)) {
        tint(&clsl::__private::for_browsers(source, features))?;
    }
    passed().insert(hash);
    Ok(())
}

/// What naga says is wrong with WGSL, if anything.
fn naga(source: &str) -> Result<(), String> {
    use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
    let check = || {
        let module = wgpu::naga::front::wgsl::parse_str(source)
            .map_err(|error| error.emit_to_string(source))?;
        let verdict = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
        verdict.map(drop).map_err(|error| format!("{error:?}"))
    };
    // Unoptimised, naga takes much stack for each level of nesting.
    let thread = std::thread::Builder::new().stack_size(256 << 20);
    std::thread::scope(|scope| {
        thread
            .spawn_scoped(scope, check)
            .expect("a thread should start")
            .join()
            .expect("naga should not panic")
    })
}

/// Has glslang, naga and Tint check the program `name`, and the validator check it for each version of
/// Vulkan, unless a target gives it a named refusal that it deserves.
#[track_caller]
pub fn validate_texts(library: &Library, name: &str, options: impl Into<Options>) {
    let options = options.into();
    validate_versions(library, name, options);
    for target in [Target::OpenGl, Target::WebGpu] {
        compile(library, name, options, target);
    }
}

/// As [`validate_texts`], of a module of the IR.
pub fn text_verdict(module: &ir::Module) -> Result<(), String> {
    versions_verdict(module)?;
    [Target::OpenGl, Target::WebGpu].into_iter().try_for_each(|target| {
        match module.translate(target) {
            Ok(code) => source_verdict(
                target,
                module.stage(),
                code.source().unwrap_or_default(),
                code.features(),
            ),
            Err(error) => expect_refusal(
                target,
                &error,
                target.into(),
                &|options| modules_of_ir(module, options),
                &module.to_string(),
            ),
        }
    })
}

/// A line for the type and the layout of each of the program's uniforms and resources, even those that its code does not use.
/// One more says that it asks for a size of subgroups.
fn declared(library: &Library, name: &str) -> String {
    let program = library.compile(name, Target::Vulkan);
    let resources: Vec<_> = program.iter().flat_map(Program::resources).collect();
    let resources = resources.into_iter();
    let views =
        resources.clone().flat_map(Resource::aliases).map(|view| (view.ty(), view.layout()));
    let members = program
        .iter()
        .flat_map(Program::blocks)
        .flat_map(|block| block.uniforms().map(move |one| (one.ty(), block.layout())));
    let all =
        resources.map(|resource| (resource.ty(), resource.layout())).chain(views).chain(members);
    let size =
        program.iter().filter_map(Program::subgroup_size).map(|_| "asks subgroup-size\n".into());
    let slots = program.iter().flat_map(Program::structs).flat_map(|definition| definition.slots());
    let slots = slots.map(|slot| format!("holds {}\n", slot.ty()));
    all.map(|(ty, layout)| format!("declares {ty} :layout :{layout}\n"))
        .chain(slots)
        .chain(size)
        .collect()
}

/// Fails unless `error` is a named refusal of `target` that the program `name` deserves.
pub fn refusal_verdict(
    target: Target,
    error: &Error,
    library: &Library,
    name: &str,
) -> Result<(), String> {
    expect_refusal(
        target,
        error,
        target.into(),
        &|options| modules_of_program(library, name, options),
        &declared(library, name),
    )
}

/// The complaint of glslang, or for WebGPU of naga or Tint.
pub fn source_verdict(
    target: Target,
    stage: Stage,
    source: &str,
    features: &[Feature],
) -> Result<(), String> {
    let verdict = if target == Target::WebGpu {
        wgsl_verdict(source, features)
    } else {
        glslang::check(stage, source)
    };
    verdict.map_err(|complaint| {
        format!("{source}\nthis {stage} shader is invalid for {target}: {complaint}")
    })
}

/// As [`source_verdict`], of each text of a program for OpenGL or WebGPU.
pub fn program_verdict(program: &Program) -> Result<(), String> {
    let target = program.target();
    // All of WebGPU's stages have one source.
    let count = if target == Target::WebGpu { 1 } else { usize::MAX };
    program.stages().iter().take(count).try_for_each(|stage| {
        let source = program.source(stage).expect("each stage should have a source");
        source_verdict(target, stage, source, program.features())
    })
}

/// The checked program, or `None` if its target gives it a named refusal that it deserves.
#[track_caller]
pub(crate) fn compile(
    library: &Library,
    name: &str,
    options: Options,
    target: Target,
) -> Option<Program> {
    let program = match library.compile(name, options.target(target)) {
        Ok(program) => program,
        Err(error) => {
            let translate = |options| modules_of_program(library, name, options);
            if let Err(complaint) =
                expect_refusal(target, &error, options, &translate, &declared(library, name))
            {
                panic!("{complaint}");
            }
            eprintln!("{target} refuses `{name}`: {}", error.diagnostics()[0].message());
            return None;
        }
    };
    if target == Target::Vulkan {
        crate::validate(&program);
        validate_versions(library, name, options);
        return Some(program);
    }
    if let Err(complaint) = program_verdict(&program) {
        panic!("in `{name}`:\n{complaint}");
    }
    eprintln!("{target} takes `{name}`");
    Some(program)
}
