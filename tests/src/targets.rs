//! Compiles a test's program for the targets that take text, and has other projects check that.

use clsl::{Program, Stage, Target};
use clsl_runtime::{DiagnosticKind, Library, Options};

use crate::tools;

/// What a target may refuse, by a word of its message. The manual has the same list.
fn may_refuse(target: Target) -> &'static [&'static str] {
    match target {
        Target::OpenGl => {
            &["subgroups", "cannot print", "array of textures", "pairing", "array of cubes"]
        }
        _ => &[],
    }
}

/// What glslang says is wrong with a stage's GLSL for OpenGL, if anything.
fn glslang(stage: Stage, source: &str) -> Result<(), String> {
    let extension = match stage {
        Stage::TessellationControl => "tesc",
        Stage::TessellationEvaluation => "tese",
        other => &other.name()[..4],
    };
    tools::run("glslang", &["--stdin", "-S", extension], source.as_bytes()).map(drop)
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
            let first = &error.diagnostics()[0];
            let is_listed = may_refuse(target).iter().any(|word| first.message().contains(word));
            assert!(first.kind() == DiagnosticKind::Unsupported && is_listed, "{error}");
            eprintln!("{target} refuses `{name}`: {}", first.message());
            return None;
        }
    };
    if target == Target::Vulkan {
        crate::validate(&program);
        return Some(program);
    }
    for stage in program.stages().iter() {
        let source = program.source(stage).expect("each stage should have a source");
        if let Err(complaint) = glslang(stage, source) {
            panic!("{source}\nthe {stage} shader of `{name}` is invalid for {target}: {complaint}");
        }
    }
    eprintln!("{target} takes `{name}`");
    Some(program)
}
