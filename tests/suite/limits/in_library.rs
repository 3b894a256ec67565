//! What the library makes of the [inputs](super::inputs).

use std::io;

use clsl::Program;
use clsl_core::{Error, Import, Library, Target, decode};
use clsl_tests::{validate, validate_versions};

use super::inputs::{Input, past_limits, saved_badly, saved_well, within_limits};
use super::on_small_stack;

fn load(input: &Input) -> Result<Library, Error> {
    let (mut library, files) = (Library::new(), input.files.clone());
    library.set_resolver(move |_: &str, path: &str| {
        let found = files.iter().find(|(name, _)| name == path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Import::new(path, found.1.clone()))
    });
    let (name, bytes) = &input.files[0];
    library.load(name, &decode(name, bytes)?)?;
    Ok(library)
}

pub fn compile(input: &Input) -> Result<Program, Error> {
    load(input)?.compile("main", Target::Vulkan)
}

#[test]
fn what_is_past_a_limit_or_saved_badly_is_refused_at_its_place() {
    on_small_stack(|| {
        for (input, message, place) in past_limits().into_iter().chain(saved_badly()) {
            let error = compile(&input).expect_err(input.name);
            let text = error.diagnostics()[0].to_string();
            assert!(text.contains(message) && text.contains(place), "{}: {text}", input.name);
            assert!(text.len() < 4000, "{}: the message has {} bytes", input.name, text.len());
        }
    });
}

#[test]
fn what_is_within_the_limits_compiles() {
    on_small_stack(|| {
        for input in within_limits() {
            let compiled = load(&input)
                .and_then(|library| Ok((library.compile("main", Target::Vulkan)?, library)));
            let (program, library) =
                compiled.unwrap_or_else(|error| panic!("{}: {error}", input.name));
            // The validator walks each path through a struct, and each chain from each of its links.
            if !["doubling_structs", "chain"].contains(&input.name) {
                validate(&program);
                validate_versions(&library, "main", Target::Vulkan);
            }
        }
    });
}

#[test]
fn however_a_source_is_saved_it_is_one_program() {
    let inputs = saved_well();
    let plain = compile(&inputs[0]).unwrap();
    validate(&plain);
    validate_versions(&load(&inputs[0]).unwrap(), "main", Target::Vulkan);
    assert_eq!(plain.documentation(), Some("Two\nlines."));
    assert!(plain.resource("größe").is_some());
    for input in &inputs {
        assert_eq!(compile(input).unwrap(), plain, "{}", input.name);
    }
}

#[test]
fn a_file_is_read_only_as_far_as_the_limit() {
    let bytes = clsl_core::__private::read_source(io::repeat(b' ')).unwrap();
    assert!(decode("endless", &bytes).unwrap_err().to_string().contains("limit of 16 MiB"));
}
