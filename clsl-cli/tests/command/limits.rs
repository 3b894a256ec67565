//! Tests the command on sources at and past the limits, and in the encodings that people save them in.

#[path = "../../../tests/suite/limits/inputs.rs"]
mod inputs;
#[path = "../../../tests/suite/limits/nesting.rs"]
mod nesting;

use std::fs;

use clsl_runtime::{Files, Library};
use clsl_types::{Stage, Target};

use self::inputs::{Input, past_limits, saved_badly, saved_well, within_limits};
use super::{Folder, answer};

const MAIN: &str = "my shaders/main.clsl";

/// The folder, the exit code, and what is printed.
fn build(input: &Input) -> (Folder, i32, String) {
    let folder = Folder::with(&[]);
    for (name, bytes) in &input.files {
        let path = folder.0.path().join("my shaders").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let (code, text) = answer(&folder, &["build", MAIN, "--out", "out"]);
    (folder, code, text)
}

#[test]
fn what_is_past_a_limit_or_saved_badly_is_refused_at_its_place() {
    for (input, message, place) in past_limits().into_iter().chain(saved_badly()) {
        let (_, code, text) = build(&input);
        let first = text.split("\nerror").next().unwrap();
        let says_why = first.contains(message) && first.contains(place);
        assert!(code == 1 && says_why, "{}: {code}: {first}", input.name);
    }
}

#[test]
fn what_is_within_the_limits_gives_the_librarys_words() {
    for input in within_limits() {
        let (folder, code, text) = build(&input);
        assert_eq!((code, &*text), (0, ""), "{}", input.name);
        let (mut library, files) = (Library::new(), Files::in_folder(folder.0.path()));
        let main = files.read(MAIN).unwrap();
        library.set_resolver(files);
        library.load(main.name(), &main.text().unwrap()).unwrap();
        let program = library.compile("main", Target::Vulkan).unwrap();
        let words = program.spirv(Stage::Compute).unwrap().iter();
        let bytes: Vec<_> = words.flat_map(|word| word.to_le_bytes()).collect();
        assert!(folder.output()["main.comp.spv"] == bytes, "{}", input.name);
    }
}

#[test]
fn however_a_source_is_saved_it_gives_the_same_files() {
    let output = |input: &Input| {
        let (folder, code, text) = build(input);
        assert_eq!((code, &*text), (0, ""), "{}", input.name);
        folder.output()
    };
    let inputs = saved_well();
    let plain = output(&inputs[0]);
    assert_eq!(plain.keys().collect::<Vec<_>>(), ["main.comp.spv", "main.json"]);
    inputs.iter().for_each(|input| assert!(output(input) == plain, "{}", input.name));
}

/// Windows gives a program's main thread an eighth of the stack that Linux does.
#[test]
fn the_deepest_sources_fit_the_commands_stack() {
    for (source, argument, expected) in nesting::to_the_limit() {
        let folder = Folder::with(&[("a.clsl", (source + nesting::SHADER).as_bytes())]);
        assert_eq!(folder.run("build a.clsl --out out"), (0, String::new()));
        let value = answer(&folder, &["eval", "--load", "a.clsl", &format!("(f {argument})")]);
        assert_eq!(value, (0, format!("{expected}\n")));
    }
    for source in nesting::without_end() {
        let (code, text) = Folder::with(&[("a.clsl", source.as_bytes())]).run("check a.clsl");
        assert!(code == 1 && text.contains("256"), "{source}: {code}: {text}");
    }
}
