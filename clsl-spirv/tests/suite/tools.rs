//! Runs Khronos's tools, and compares their results with ours.

use std::fs;
use std::process::Command;

use clsl_spirv::Version;
use clsl_spirv::read::{Ids, Module, words_from_bytes};

/// The file that `tool` makes of a file with this name and these contents.
#[track_caller]
pub fn run(tool: &str, arguments: &[&str], name: &str, input: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), input).unwrap();
    let mut command = Command::new(tool);
    command.current_dir(&folder).args(arguments).args([name, "-o", "out"]);
    let output = command.output().expect("a tool is missing: use `cargo xtask test`");
    let complaint = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{tool}: {}", String::from_utf8_lossy(&complaint));
    fs::read(folder.path().join("out")).unwrap()
}

/// The words that `spirv-as` gives, with no generator.
#[track_caller]
pub fn assemble(version: Version, text: impl AsRef<[u8]>) -> Vec<u32> {
    let arguments = ["--preserve-numeric-ids", "--target-env", &format!("spv{version}")];
    let mut words = words_from_bytes(&run("spirv-as", &arguments, "in", text.as_ref())).unwrap();
    words[2] = 0;
    words
}

pub fn little_endian(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn assembly(module: &Module, ids: Ids) -> Vec<u8> {
    let mut text = Vec::new();
    module.write_assembly(ids, &mut text).unwrap();
    text
}

#[track_caller]
pub fn assert_prints_as_spirv_dis(words: &[u32]) {
    let module = Module::from_words(words).unwrap();
    for (ids, arguments) in [(Ids::Named, &[][..]), (Ids::Raw, &["--raw-id"])] {
        let ours = assembly(&module, ids);
        let theirs = run("spirv-dis", arguments, "in", &little_endian(words));
        let lines = ours.split(|&byte| byte == b'\n').zip(theirs.split(|&byte| byte == b'\n'));
        let differences = lines.filter(|(ours, theirs)| ours != theirs).take(8);
        let report: String = differences
            .map(|(a, b)| format!("ours   {}\ntheirs {}\n", a.escape_ascii(), b.escape_ascii()))
            .collect();
        assert!(ours == theirs, "{report}");
    }
}
