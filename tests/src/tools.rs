//! Runs SPIRV-Tools and glslc.

use std::io::Write;
use std::process::{Command, Stdio};
use std::thread;

use clsl::bytemuck::{cast_slice, pod_collect_to_vec};
use clsl::{__private, Program, Stage};

/// Runs `tool` with `input` on its standard input. Returns its output, or its error message.
pub(crate) fn pipe(tool: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    run(tool, &[arguments, &["-"]].concat(), input)
}

/// Like [`pipe`], for a tool that needs no `-` to read its standard input.
pub(crate) fn run(tool: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let mut child = Command::new(tool)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("cannot run `{tool}` ({error}): use `cargo xtask test`"));
    let mut stdin = child.stdin.take().expect("stdin is piped");
    // Write from another thread, since a full pipe could otherwise deadlock this thread and the tool.
    let output = thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().expect("the tool should end")
    });
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(format!("{tool}: {}", String::from_utf8_lossy(&[output.stderr, output.stdout].concat())))
}

/// A module as `spirv-dis` prints it, or that tool's complaint.
pub fn disassemble(words: &[u32]) -> String {
    pipe("spirv-dis", &[], cast_slice(words))
        .map_or_else(|complaint| complaint, |text| String::from_utf8_lossy(&text).into_owned())
}

/// Compiles GLSL for Vulkan 1.4 with glslc.
#[track_caller]
pub fn compile_glsl(stage: Stage, source: &str) -> Vec<u32> {
    let stage = match stage {
        Stage::TessellationControl => "tesscontrol",
        Stage::TessellationEvaluation => "tesseval",
        other => other.name(),
    };
    let arguments = ["--target-env=vulkan1.4", &format!("-fshader-stage={stage}"), "-o", "-"];
    match pipe("glslc", &arguments, source.as_bytes()) {
        Ok(bytes) => pod_collect_to_vec(&bytes),
        Err(complaint) => panic!("{complaint}"),
    }
}

/// `program` with the code of some stages replaced by GLSL that has the same layout.
#[track_caller]
pub fn glsl_twin(program: &Program, sources: &[(Stage, &str)]) -> Program {
    let replace =
        |program, &(stage, source)| with_words(&program, stage, &compile_glsl(stage, source));
    sources.iter().fold(program.clone(), replace)
}

/// `program` with the code of one stage replaced by a module that has the same layout.
#[track_caller]
pub fn with_words(program: &Program, stage: Stage, words: &[u32]) -> Program {
    let mut parts = __private::parts_of(program).clone();
    let shader = parts.shaders.to_mut().iter_mut().find(|shader| shader.stage == stage);
    shader.expect("the program should have the stage").spirv = words.to_vec().into();
    __private::program(parts)
}

/// A compute program with its code replaced by a translation that has the same layout.
#[track_caller]
pub fn with_code(program: &Program, code: &clsl_runtime::ir::Translation) -> Program {
    let mut parts = __private::parts_of(program).clone();
    let shader = &mut parts.shaders.to_mut()[0];
    shader.spirv = code.spirv().unwrap_or_default().to_vec().into();
    shader.source = code.source().unwrap_or_default().to_owned().into();
    parts.features = code.features().to_vec().into();
    __private::program(parts)
}
