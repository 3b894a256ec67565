//! `clsl dis`.

use std::process::Command;

use clsl_runtime::Options;
use clsl_types::Target;

use crate::{Folder, answer, fragment_bytes};

#[test]
fn it_prints_what_spirv_dis_prints_in_either_byte_order() {
    let little = fragment_bytes(Options::new(Target::Vulkan));
    let big: Vec<u8> = little.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    let folder = Folder::with(&[("little.spv", &little), ("big.spv", &big)]);
    for (ours, theirs) in [(&[][..], &[][..]), (&["--raw-ids"], &["--raw-id"])] {
        let mut tool = Command::new("spirv-dis");
        let output = tool.args(theirs).arg(folder.0.path().join("little.spv")).output();
        let output = output.expect("spirv-dis is missing: use `cargo xtask test`");
        let expected = String::from_utf8(output.stdout).unwrap().replace("\r\n", "\n");
        for file in ["little.spv", "big.spv"] {
            assert_eq!(answer(&folder, &[&["dis", file], ours].concat()), (0, expected.clone()));
        }
    }
}

#[test]
fn it_says_where_a_file_stops_being_spirv() {
    let bytes = fragment_bytes(Options::new(Target::Vulkan));
    let folder = Folder::with(&[("cut.spv", &bytes[..24]), ("text.spv", b"#version 460\n")]);
    for (file, expected) in [
        ("cut.spv", "`cut.spv`: word 5: the instruction has 2 words, and only 1 is left"),
        ("text.spv", "`text.spv`: word 0: SPIR-V starts with 0x07230203"),
        ("absent.spv", "cannot read `absent.spv`"),
    ] {
        let (code, message) = folder.run(&format!("dis {file}"));
        assert!(code == 1 && message.contains(expected), "{code}: {message}");
    }
}
