//! Shader libraries as path dependencies. `cargo xtask package` builds the same crates from a git
//! URL and from packages.

use std::path::Path;

use super::workspace;
use crate::manual::fenced;

const CLSL: &str = "clsl.path = 'CHECKOUT'";

/// The features are those of the test of reloading, so that the compiler is built once for both.
const RUNTIME: &str = "clsl-runtime = { path = 'CHECKOUT/clsl-runtime', default-features = false, features = ['reload', 'validate'] }";

#[test]
fn an_application_builds_reloads_and_rebuilds_with_its_libraries() {
    let (scratch, crates) =
        (workspace("libraries"), Path::new(env!("CARGO_MANIFEST_DIR")).join("libraries"));
    let to_libraries =
        "noise-lib.path = '../noise-lib'\nshading = { package = 'brdf', path = '../brdf' }";
    for (name, folder, edition, dependencies) in [
        ("random", "random", 2024, String::new()),
        ("noise-lib", "noise", 2021, "random.path = '../random'".to_owned()),
        ("brdf", "brdf", 2024, "rng = { package = 'random', path = '../random' }".to_owned()),
        ("app", "app", 2024, format!("{RUNTIME}\n{to_libraries}")),
    ] {
        scratch.member(name, edition, &format!("{CLSL}\n{dependencies}"));
        scratch.copy(&crates.join(folder), &format!("crates/{name}"));
    }
    let file = scratch.path("crates/random/shaders/random.clsl");
    let printed = scratch.cargo("", &["run", "--", "5.25", file.to_str().unwrap()]).succeeded();
    assert_eq!(printed.output.trim_end(), "reloaded");
    // The application has edited the file of a crate that it does not depend on itself.
    scratch.cargo("", &["run", "--", "7.75"]).succeeded();

    let complaints = |main: &str| {
        scratch.write("crates/app/src/main.rs", format!("{main}\nfn main() {{}}"));
        scratch.cargo("", &["build"]).messages
    };
    let messages = complaints(
        "clsl::clsl! { (import \"noize.clsl\" :crate noise_lib) }
clsl::clsl! { (import \"noise.clsl\" :crate noise_lib) (define-function f () (noise:mixed 1)) }
clsl::clsl! { (import \"noise.clsl\" :crate noise_lib) (define-function noise:hash () 1) (define-function noise::octave-gain () 1) }
mod broken { clsl::clsl! { (import \"noise.clsl\" :crate noise_lib) (define-function f () (noise:hash 0.5)) } }
fn follows(_: broken::noise::Octave) {}
clsl::export_clsl!(\"noise.clsl\");",
    );
    for expected in [
        "cannot import `noize.clsl` from the crate `noise_lib`: it exports no such file",
        "did you mean `noise.clsl`?",
        "the package `noise` does not export `mixed`",
        "at noise-lib@0.1.0/shaders/noise.clsl:11:18",
        "main.rs:4:101",
        "write `export_clsl!(noise)`",
    ] {
        assert!(messages.contains(expected), "{expected}: {messages}");
    }
    assert!(!messages.contains("error[E"), "{messages}");

    let messages = complaints("clsl::clsl! { (import \"random.clsl\" :crate random) }");
    assert!(messages.contains("`random`") && messages.contains("main.rs:1:44"), "{messages}");
    let messages = complaints("mod inner { clsl::export_clsl!(scene); }");
    assert!(messages.contains("`export_clsl!` must stand in the crate's root"), "{messages}");
}

/// A block of the page is a file, whose path is the comment that opens it.
#[test]
fn the_page_on_publishing_a_library_builds_and_runs() {
    let (scratch, page) = (workspace("publishing"), include_str!("../../../docs/libraries.md"));
    scratch.member("shaderlib", 2024, CLSL);
    scratch.member("game", 2024, &format!("{CLSL}\n{RUNTIME}\nshaderlib.path = '../shaderlib'"));
    for block in [fenced(page, "lisp"), fenced(page, "rust")].concat() {
        let (_, path) = block.lines().next().unwrap().split_once(' ').unwrap();
        scratch.write(&format!("crates/{path}"), block);
    }
    for binary in ["game", "editor"] {
        let printed = scratch.cargo("", &["run", "--bin", binary]).succeeded();
        assert!(!printed.messages.contains("--> crates/"), "{}", printed.messages);
    }
}
