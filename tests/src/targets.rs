//! Compiles a test's program for the targets that take text, and has other projects check that.

use clsl::{Program, Stage, Target};
use clsl_runtime::{DiagnosticKind, Error, Library, Options, ir};

use crate::glslang;

/// What a target may refuse, by a word of its message. The manual has the same list.
fn may_refuse(target: Target) -> &'static [&'static str] {
    match target {
        Target::OpenGl => {
            &["subgroups", "cannot print", "array of textures", "pairing", "array of cubes"]
        }
        Target::WebGpu => &[
            "no doubles",
            "float pairs",
            "no tessellation",
            "no geometry",
            "no texture of the shape",
            "no built-in",
            "no coherent access",
            "no array of textures in a group",
            "no nesting",
            "no constructor",
            "no `debug-format`",
        ],
        _ => &[],
    }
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

/// Has glslang and naga check the program `name`, unless a target refuses it for a reason that it may.
#[track_caller]
pub fn validate_texts(library: &Library, name: &str, options: impl Into<Options>) {
    let options = options.into();
    for target in [Target::OpenGl, Target::WebGpu] {
        compile(library, name, options, target);
    }
}

/// As [`validate_texts`], of a module of the IR.
pub fn text_verdict(module: &ir::Module) -> Result<(), String> {
    [Target::OpenGl, Target::WebGpu].into_iter().try_for_each(|target| {
        match module.translate(target) {
            Ok(code) => source_verdict(target, module.stage(), code.source().unwrap_or_default()),
            Err(error) if is_listed(target, &error) => Ok(()),
            Err(error) => Err(error.to_string()),
        }
    })
}

fn is_listed(target: Target, error: &Error) -> bool {
    let first = &error.diagnostics()[0];
    first.kind() == DiagnosticKind::Unsupported
        && may_refuse(target).iter().any(|word| first.message().contains(word))
}

/// The complaint of glslang, or for WebGPU of naga.
pub fn source_verdict(target: Target, stage: Stage, source: &str) -> Result<(), String> {
    let verdict =
        if target == Target::WebGpu { naga(source) } else { glslang::check(stage, source) };
    verdict.map_err(|complaint| {
        format!("{source}\nthis {stage} shader is invalid for {target}: {complaint}")
    })
}

/// The checked program, or `None` if its target refuses it for a reason that it may.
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
            assert!(is_listed(target, &error), "{error}");
            eprintln!("{target} refuses `{name}`: {}", error.diagnostics()[0].message());
            return None;
        }
    };
    if target == Target::Vulkan {
        crate::validate(&program);
        return Some(program);
    }
    // All of WebGPU's stages have one source.
    for stage in program.stages().iter().take(if target == Target::WebGpu { 1 } else { usize::MAX })
    {
        let source = program.source(stage).expect("each stage should have a source");
        if let Err(complaint) = source_verdict(target, stage, source) {
            panic!("in `{name}`:\n{complaint}");
        }
    }
    eprintln!("{target} takes `{name}`");
    Some(program)
}
