//! Packages in the command's arguments, and imports from the crates that cargo knows.

use std::fs;

use super::Folder;

const GAINS: &[u8] = b"
    (defpackage :a (:export #:gain #:cell #:cell-value #:bias))
    (defpackage :b)
    (in-package :a)
    (define-struct cell (value :int))
    (define-uniform gain :int)
    (define-uniform bias cell)
    (in-package :b)
    (define-uniform gain :int)
    (define-function hash () 7)
    (define-shader main (:compute :workgroup-size (1)) (&uniform (out :int :storage :read-write))
      (setf out (+ (* 100 a:gain) (* 10 gain) (a:cell-value a:bias))))";

#[test]
fn a_name_needs_its_package_only_where_two_share_it() {
    let folder = Folder::with(&[("gains.clsl", GAINS)]);
    let run = |more: &str| {
        folder.feed(&format!("run gains.clsl --device cpu --zero out=1 --print b:out {more}"), "")
    };
    for bias in ["bias", "a:bias"] {
        let (_, printed, messages) = run(&format!(
            "--set a:gain=1 --set b::gain=2 --set {bias}=(a::make-cell|:value|(hash))"
        ));
        assert_eq!(printed, "127\n", "{messages}");
    }
    assert!(run("--set gain=1").2.contains("write `a:gain` or `b:gain`"));
    assert!(run("--set a:gain=1 --set a::gain=2").2.contains("is given a value twice"));
}

#[test]
fn a_form_is_read_in_the_package_of_the_last_file() {
    let folder =
        Folder::with(&[("gains.clsl", GAINS), ("plain.clsl", b"(define-function hash () 1)")]);
    assert_eq!(folder.feed("eval --load plain.clsl --load gains.clsl (hash)", "").1, "7\n");
    assert_eq!(folder.feed("eval --load gains.clsl --load plain.clsl (hash)", "").1, "1\n");
    let typed =
        "(hash) (defpackage :c) (in-package :c)\n(define-function hash () 3)\n(hash) (b::hash)";
    assert_eq!(folder.feed("repl gains.clsl", typed), (0, "7\n3\n7\n".into(), String::new()));
}

#[test]
fn cargo_finds_the_crate_of_an_import() {
    let folder = Folder::with(&[]);
    for (name, dependencies, text) in [
        ("base", "", "(define-function level () 5)"),
        (
            "tone-lib",
            "base.path = '../base'",
            "(import \"own.clsl\" :crate base) (define-function tone () (* 2 (level)))",
        ),
        (
            "game",
            "tones = { package = 'tone-lib', path = '../tone-lib' }\nbase = { path = '../base', optional = true }",
            "(import \"own.clsl\" :crate tones) (import \"own.clsl\" :crate base)",
        ),
    ] {
        for inner in ["src", "shaders"] {
            fs::create_dir_all(folder.0.path().join(name).join(inner)).unwrap();
        }
        let manifest = format!(
            "[package]\nname = '{name}'\nversion = '1.2.3'\nedition = '2024'\n[dependencies]\n{dependencies}"
        );
        folder.write(&format!("{name}/Cargo.toml"), manifest.as_bytes());
        folder.write(&format!("{name}/src/lib.rs"), b"");
        folder.write(&format!("{name}/shaders/own.clsl"), text.as_bytes());
    }
    let eval = |file: &str| folder.feed(&format!("eval --load {file} (tone)"), "");
    assert_eq!(eval("game/shaders/own.clsl"), (0, "10\n".into(), String::new()));

    folder.write("base/shaders/own.clsl", b"\n(define-function level () (oops))");
    assert!(eval("game/shaders/own.clsl").2.contains("base@1.2.3/shaders/own.clsl:2:28"));
    folder.write("game/shaders/own.clsl", b"(import \"own.clsl\" :crate tone)");
    let messages = eval("game/shaders/own.clsl").2;
    assert!(
        messages.contains("`game` has no dependency of that name") && messages.contains("`tones`"),
        "{messages}"
    );
    folder.write("loose.clsl", b"(import \"own.clsl\" :crate base)");
    assert!(eval("loose.clsl").2.contains("is in no cargo package"));
}
