//! `--define`, the files of variants, and enums in `--set`.

use clsl_runtime::{Library, Target};
use clsl_types::Reflection;
use serde_json::{Value, json};

use super::Folder;

const GLOW: &str = "
(define-option +red+ nil)
(define-option +quality+ :low (:low :high))
(define-option +blue+ 0.0)
(define-shader paint :fragment () (vec4 (if +red+ 1 0) (if (eql +quality+ :high) 1 0) +blue+ 1))
(define-program glow :fragment paint :variants (+red+ +quality+) :only (or +red+ (eql +quality+ :low)))";

fn glow() -> Folder {
    Folder::with(&[("a.clsl", GLOW.as_bytes())])
}

#[test]
fn each_variant_has_its_files_and_one_file_lists_them() {
    let folder = glow();
    assert_eq!(folder.run("build a.clsl --out out"), (0, String::new()));
    let files = folder.output();
    assert_eq!(files.len(), 3 * 2 + 1);
    let index: Value = serde_json::from_slice(&files["glow.json"]).unwrap();
    let options = json!([{"name": "+red+", "value": "t"}, {"name": "+quality+", "value": ":high"}]);
    let last = json!({"number": 2, "options": options, "reflection": "glow.2.json"});
    assert_eq!(index["variants"][2], last);
    let mut library = Library::new();
    library.load("a.clsl", GLOW).unwrap();
    for (number, variant) in
        library.compile_variants("glow", Target::Vulkan).unwrap().iter().enumerate()
    {
        assert!(files.contains_key(&format!("glow.{number}.frag.spv")));
        let reflection: Reflection =
            serde_json::from_slice(&files[&format!("glow.{number}.json")]).unwrap();
        let loaded = reflection.load(|file| std::fs::read(folder.0.path().join("out").join(file)));
        assert_eq!(loaded.unwrap(), *variant);
    }
}

#[test]
fn defining_an_option_fixes_it() {
    for (defines, names) in [
        ("--define +red+=t --define +quality+=:high", &["glow.frag.spv", "glow.json"][..]),
        (
            "--define +red+=t --target webgpu",
            &["glow.0.json", "glow.0.wgsl", "glow.1.json", "glow.1.wgsl", "glow.json"],
        ),
    ] {
        let folder = glow();
        assert_eq!(folder.run(&format!("build a.clsl --out out {defines}")), (0, String::new()));
        assert_eq!(folder.output().keys().collect::<Vec<_>>(), names);
    }
}

#[test]
fn a_bad_definition_says_what_to_write() {
    let folder = glow();
    for (defines, wanted) in [
        ("+rde+=t", "`+red+`"),
        ("+quality+=:best", "`:low` or `:high`"),
        ("+blue+=t", "write a float"),
        ("+red+=nil --define +quality+=:high", "a.clsl:6:"),
        ("+red+=t --define +red+=nil", "`+red+`"),
    ] {
        let (code, text) = folder.run(&format!("check a.clsl --define {defines}"));
        assert!(code == 1 && text.contains(wanted), "{text}");
    }
}

#[test]
fn render_draws_the_variant_that_is_defined() {
    let folder = glow();
    for (defines, pixel) in
        [("", [0, 0, 0, 255]), ("--define +red+=t --define +blue+=0.2", [255, 0, 51, 255])]
    {
        assert_eq!(
            folder.run(&format!("render a.clsl --out a.png --size 1x1 --device cpu {defines}")).0,
            0
        );
        assert_eq!(folder.pixels("a.png"), pixel);
    }
}

#[test]
fn run_takes_options_and_sets_and_prints_enums_and_flags() {
    let source = "
        (define-option +kept+ nil)
        (define-enum tonemap :none :aces) (define-flags traits :lit :skinned)
        (define-shader main (:compute :workgroup-size (1))
            (&uniform (mode tonemap) (traits traits) (modes (:array tonemap) :storage :read-write))
          (setf (aref modes 0) (if (and +kept+ (flag-p traits :skinned)) mode :none)))";
    let folder = Folder::with(&[("a.clsl", source.as_bytes())]);
    let command =
        "run a.clsl --device cpu --set traits=(flags|traits|:skinned) --zero modes=1 --print modes";
    assert_eq!(folder.feed(&format!("{command} --set mode=:aces"), "").1, ":NONE\n");
    assert_eq!(
        folder.feed(&format!("{command} --set mode=:aces --define +kept+=t"), "").1,
        ":ACES\n"
    );
    let (code, _, text) = folder.feed(&format!("{command} --set mode=:acse"), "");
    assert!(code == 1 && text.contains("`:aces`"), "{text}");
}
