//! A workspace's member reloads the shaders that its macros embedded.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::process::Command;

use super::workspace;

#[test]
fn a_program_reloads_its_own_source() {
    let scratch = workspace("reloading");
    let dependencies = "clsl.path = 'CHECKOUT'\n\
        clsl-runtime = { path = 'CHECKOUT/clsl-runtime', default-features = false, features = ['reload', 'validate'] }";
    scratch.member("editor", 2024, dependencies);
    scratch.write("crates/editor/src/main.rs", include_str!("live/main.rs"));
    scratch.write("crates/editor/src/shaders.rs", include_str!("live/shaders.txt"));
    scratch.write(
        "crates/editor/shaders/filed.clsl",
        "(import \"level.clsl\")\n(define-shader glow :fragment () (vec4 +level+))",
    );
    scratch.write("crates/editor/shaders/level.clsl", "(defconstant +level+ 5.25)");
    scratch.write("../elsewhere/empty", "");
    let manifest = scratch.path("crates/editor/Cargo.toml");
    let run =
        ["run", "--manifest-path", manifest.to_str().unwrap(), "--", manifest.to_str().unwrap()];
    assert_eq!(scratch.cargo("../elsewhere", &run).succeeded().output.trim_end(), "reloaded");

    // The validator is run on each module, so with none to be found nothing compiles.
    let binary = scratch.path(&format!("../scratch-target/debug/editor{EXE_SUFFIX}"));
    let messages = Command::new(binary).arg(manifest).env("PATH", "").output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&messages).contains("needs `spirv-val`"));
}

#[test]
fn paths_are_in_a_release_only_on_request() {
    let scratch = workspace("secret-folder");
    scratch.member("released", 2024, "clsl.path = 'CHECKOUT'");
    for (option, flag, embeds) in
        [("", "on", true), ("", "off", false), ("#![reload]", "off", true)]
    {
        let main = format!(
            "clsl::clsl! {{ {option} (define-shader grey :fragment () (vec4 0.5)) }}
             fn main() {{ std::hint::black_box(&grey::PROGRAM); }}"
        );
        scratch.write("crates/released/src/main.rs", main);
        scratch
            .cargo("", &["rustc", "-p", "released", "--", &format!("-Cdebug-assertions={flag}")])
            .succeeded();
        let binary =
            fs::read(scratch.path(&format!("../scratch-target/debug/released{EXE_SUFFIX}")))
                .unwrap();
        assert_eq!(
            binary.windows(13).any(|bytes| bytes == b"secret-folder"),
            embeds,
            "{option} {flag}"
        );
    }
}
