//! Compiles a test's program to GLSL and WGSL, and checks the results with other projects' compilers.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Mutex, PoisonError};

use clsl::{Feature, Program, Resource, Stage, Target};
use clsl_runtime::{Error, Library, Options, ir};

use crate::refusals::expect_refusal;
use crate::versions::{modules_of_ir, modules_of_program, validate_versions, versions_verdict};
use crate::{glslang, tint};

/// The features that need wgpu's own extensions of WGSL, which no browser has.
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

/// The directive for another of wgpu's extensions: arrays of textures and images.
const WGPU_ARRAYS: &str = "enable wgpu_binding_array;";

/// Checks WGSL with naga and Tint. Tint is skipped if the code uses one of wgpu's own extensions.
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
    // An unoptimised build of naga uses a lot of stack for each level of nesting.
    let thread = std::thread::Builder::new().stack_size(256 << 20);
    std::thread::scope(|scope| {
        thread
            .spawn_scoped(scope, check)
            .expect("a thread should start")
            .join()
            .expect("naga should not panic")
    })
}

/// Checks the program `name` with glslang, naga and Tint, and validates it for each version of Vulkan. A target may
/// refuse the program, but only with a listed refusal whose cause the program contains.
#[track_caller]
pub fn validate_texts(library: &Library, name: &str, options: impl Into<Options>) {
    let options = options.into();
    validate_versions(library, name, options);
    for target in [Target::OpenGl, Target::WebGpu] {
        compile(library, name, options, target);
    }
}

/// Like [`validate_texts`], for an IR module.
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

/// Describes the program's declarations, for the search for a refusal's cause. There is a line with the type and layout
/// of each uniform and resource, even an unused one. Another line is added if the program asks for a subgroup size.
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

/// Fails unless `error` is a listed refusal of `target`, and the program `name` contains its cause.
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

/// Checks one stage's source with glslang, or with naga and Tint for WebGPU.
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

/// Like [`source_verdict`], for each source text of an OpenGL or WebGPU program.
pub fn program_verdict(program: &Program) -> Result<(), String> {
    let target = program.target();
    // All of WebGPU's stages have one source.
    let count = if target == Target::WebGpu { 1 } else { usize::MAX };
    program.stages().iter().take(count).try_for_each(|stage| {
        let source = program.source(stage).expect("each stage should have a source");
        source_verdict(target, stage, source, program.features())
    })
}

/// Compiles and checks a program. Returns `None` if the target gives a listed refusal whose cause the program contains.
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
