//! Modules that glslang and naga make: each is printed, assembled and emitted again.

use clsl_spirv::read::{self, Ids, Module, words_from_bytes};
use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::tools::{assemble, assembly, assert_prints_as_spirv_dis, little_endian, run};

macro_rules! shaders {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("shaders/", $name)))),*] };
}

const GLSL: [(&str, &str); 7] = shaders! {
    "numbers.comp" "lit.frag" "small.vert" "trace.rgen" "hit.rchit" "fan.mesh" "spread.task"
};

/// What glslang makes of one of our shaders.
pub fn glslang(name: &str, options: &[&str]) -> Vec<u32> {
    let source = GLSL.iter().find(|shader| shader.0 == name).unwrap().1;
    glslang_of(name, source.as_bytes(), options)
}

fn glslang_of(name: &str, source: &[u8], options: &[&str]) -> Vec<u32> {
    let arguments = [&["-V", "--target-env", "vulkan1.3"], options].concat();
    words_from_bytes(&run("glslang", &arguments, name, source)).unwrap()
}

#[track_caller]
fn check(words: &[u32]) {
    assert_prints_as_spirv_dis(words);
    let module = Module::from_words(words).unwrap();
    assert_eq!(module.to_builder().unwrap().finish().unwrap(), words);

    let mut assembled = assemble(module.header().version, assembly(&module, Ids::Raw));
    assembled[2] = words[2];
    // Assembly does not keep a bound that is higher than the ids need.
    let highest = module.instructions().filter_map(|one| one.result()).max().unwrap();
    assert_eq!(assembled[3], highest + 1);
    assembled[3] = words[3];
    assert_eq!(assembled, words);

    let swapped: Vec<_> = words.iter().map(|word| word.swap_bytes()).collect();
    assert_eq!(Module::from_words(&swapped).unwrap().words(), words);
    assert_eq!(Module::from_bytes(&little_endian(&swapped)).unwrap().words(), words);
    let declared: Vec<_> = module.to_builder().unwrap().capabilities().collect();
    assert_eq!(read::capabilities(&swapped).unwrap(), declared);
}

#[test]
fn glslang_with_no_debug_information_and_with_each_kind() {
    for (name, _) in GLSL {
        for options in [&["-g0"][..], &["-g"], &["-gVS"]] {
            println!("{name} {options:?}");
            check(&glslang(name, options));
        }
    }
}

#[test]
fn source_text_that_is_continued_or_is_not_utf_8() {
    let long = "é\"\\ ".repeat(60_000);
    let source = [b"#version 460\nvoid main() {}\n// \xe9 ", long.as_bytes(), b".\n"].concat();
    check(&glslang_of("long.vert", &source, &["-g"]));
}

#[test]
fn naga_in_old_and_new_versions() {
    let source = include_str!("shaders/stages.wgsl");
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    let info = info.unwrap();
    for (lang_version, is_debug) in [((1, 0), false), ((1, 3), true), ((1, 6), true)] {
        let mut options = spv::Options { lang_version, ..Default::default() };
        options.flags.set(spv::WriterFlags::DEBUG, is_debug);
        options.debug_info = is_debug.then_some(spv::DebugInfo {
            source_code: source,
            file_name: "stages.wgsl",
            language: spv::SourceLanguage::WGSL,
        });
        check(&spv::write_vec(&module, &info, &options, None).unwrap());
    }
}

#[test]
fn rspirv_takes_a_module_and_gives_it_back() {
    for name in ["numbers.comp", "lit.frag", "fan.mesh"] {
        let module = Module::from_words(&glslang(name, &[])).unwrap();
        let theirs = rspirv::dr::Module::try_from(&module).unwrap();
        assert_eq!(theirs.all_inst_iter().count(), module.instructions().len());
        assert_eq!(Module::try_from(&theirs).unwrap().words(), module.words());
    }
    assert_eq!(Module::try_from(&rspirv::dr::Module::new()).unwrap_err().offset(), 0);
}
