//! Damaged text gives a module or a located error.

use clsl::Target;
use clsl_runtime::ir::Module;
use clsl_tests::{Random, read_back};

use super::texts::cases;

/// Says whether the text is a valid module.
fn survives(text: &str) -> bool {
    let module = match Module::read("mangled", text) {
        Ok(module) => module,
        Err(error) => {
            assert!(
                error.diagnostics().iter().all(|one| one.location().is_some()),
                "{error}\n{text}"
            );
            return false;
        }
    };
    let is_valid = module.translate(Target::Vulkan).is_ok();
    assert_eq!(module.uniformity_failures().is_ok(), module.verify().is_ok(), "{text}");
    if is_valid {
        read_back(&module);
    }
    is_valid
}

/// The valid modules that are stored, without their comments.
fn samples() -> Vec<String> {
    let stored = cases().into_iter().filter(|(name, _)| name.contains("version-1"));
    stored
        .map(|(_, text)| {
            text.lines()
                .filter(|line| !line.starts_with(';'))
                .map(str::trim)
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect()
}

#[test]
fn every_truncation_and_every_flipped_bit() {
    let (samples, mut valid) = (samples(), 0);
    assert!(samples.len() >= 4);
    for text in samples.iter().filter(|text| text.len() < 900) {
        for end in 0..text.len() {
            assert!(!survives(&text[..end]));
            for bit in 0..8 {
                let mut bytes = text.clone().into_bytes();
                bytes[end] ^= 1 << bit;
                valid += usize::from(survives(&String::from_utf8_lossy(&bytes)));
            }
        }
    }
    assert!(valid > 0);
}

#[test]
fn words_out_of_place() {
    let (mut random, samples) = (Random::new(7), samples());
    let spaced: Vec<_> =
        samples.iter().map(|text| text.replace('(', "( ").replace(')', " )")).collect();
    let large = ["536870911", "4294967295", "-1", "0", "nil", "1e38", "\"\""];
    let all: Vec<_> = spaced
        .iter()
        .flat_map(|text| text.split(' '))
        .filter(|word| !"()".contains(word))
        .chain(large.repeat(10))
        .collect();
    for text in spaced.iter().cycle().take(2000) {
        let mut words: Vec<_> = text.split(' ').collect();
        let at = random.uint(0..words.len() as u32) as usize;
        if !"()".contains(words[at]) {
            words[at] = if random.uint(0..8) == 0 {
                ""
            } else {
                all[random.uint(0..all.len() as u32) as usize]
            };
            survives(&words.join(" "));
        }
    }
}

#[test]
fn numbers_in_the_text_size_nothing() {
    let huge = "(:array (:array (:array :dmat4 536870911) 536870911) 536870911)";
    for (body, is_valid) in [
        (format!("(v (:var {huge} (:zero {huge})))"), false),
        ("(v (:var (:array :float 500000000) (:zero (:array :float 500000000))))".into(), true),
        ("(v (:extract (:zero (:array :float 500000000)) 499999999))".into(), true),
        (format!("(v (:var {}:int{}))", "(:array ".repeat(3000), " 1)".repeat(3000)), false),
        ("(:if (:bool t) (:then ".repeat(100_000), false),
        (
            "(:if (:bool t) (:then ".repeat(1000)
                + &" (:exit-if)) (:else (:exit-if)))".repeat(1000),
            true,
        ),
    ] {
        let text = format!(
            "(:module :vertex (:function main () :void {body} (:return)) (:entry-point main))"
        );
        assert_eq!(survives(&text), is_valid, "{:.100}", body);
    }
}
