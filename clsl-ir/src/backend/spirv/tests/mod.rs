//! Checks the back end with Khronos's validator, on IR that source code may never produce.

mod control;
mod operations;
mod stages;

use std::io::Write;
use std::process::{Command, Stdio};

use clsl_spirv::read;

use crate::backend::{self, Code, Error};
use crate::ir::Module;
use crate::ir::verify::verify;

fn tool(name: &str, arguments: &[&str], words: &[u32]) -> String {
    let mut child = Command::new(name)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("SPIRV-Tools are missing: run the tests with `cargo xtask test`");
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    child.stdin.take().unwrap().write_all(&bytes).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn translate(module: &Module) -> Result<Code, Error> {
    let options = backend::Options {
        profile: crate::profile::Profile::vulkan(Default::default()),
        clip_space: Default::default(),
        strip: false,
        debug: None,
    };
    let layout = clsl_types::__private::empty_program();
    let translated = backend::translate(&mut [module.clone()], &layout, &options);
    translated.map(|mut all| all.stages.remove(0)).map_err(|(_, error)| error)
}

/// Verifies, translates and validates a module, which our reader and disassembler then take.
#[track_caller]
fn validated(module: &Module) -> Code {
    verify(module).unwrap();
    let output = translate(module).unwrap();
    let arguments = ["--scalar-block-layout", "--target-env", "vulkan1.4", "-"];
    let is_scalar = output.features.contains(&clsl_types::Feature::ScalarBlockLayout);
    tool("spirv-val", &arguments[usize::from(!is_scalar)..], &output.words);
    let read = read::Module::from_words(&output.words).unwrap();
    assert_eq!(read.to_builder().unwrap().finish().unwrap(), output.words);
    let printed = tool("spirv-dis", &["-"], &output.words);
    assert!(read.disassemble(read::Ids::Named).lines().eq(printed.lines()));
    output
}

fn disassembled(output: &Code) -> String {
    tool("spirv-dis", &["--no-indent", "-"], &output.words)
}
