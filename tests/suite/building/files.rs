//! How `include_clsl!` finds its files, reads them, and has cargo watch them.

use clsl_tests::{Printed, Scratch};

use super::workspace;

const QUARTER: &str = "3e800000";
const THREE_QUARTERS: &str = "3f400000";

fn grey(level: &str) -> String {
    format!("(define-shader flat-grey :fragment () (vec4 {level}))")
}

/// A workspace whose crate `name` prints the words of `flat-grey`, from the files `paths`.
fn printer(folder: &str, name: &str, paths: &str) -> Scratch {
    let scratch = workspace(folder);
    let main = format!(
        "clsl::include_clsl!({paths});\nfn main() {{ println!(\"{{:x?}}\", flat_grey::FRAGMENT); }}"
    );
    scratch.member(name, 2024, "clsl.path = 'CHECKOUT'");
    scratch.write(&format!("crates/{name}/src/main.rs"), main);
    scratch
}

/// Which of the two greys the words hold.
#[track_caller]
fn greys(printed: Printed) -> Vec<&'static str> {
    let words = printed.succeeded().output;
    [QUARTER, THREE_QUARTERS].into_iter().filter(|grey| words.contains(grey)).collect()
}

#[test]
fn an_edit_rebuilds_and_nothing_else_does() {
    let scratch = printer("edits", "edited", r#""shaders/x.clsl""#);
    let (shader, level) = ("crates/edited/shaders/x.clsl", "crates/edited/shaders/level.clsl");
    let run = || scratch.cargo("", &["run"]);
    scratch.write(shader, grey("0.25")).write(level, "(defconstant +level+ 0.25)");
    assert_eq!(greys(run()), [QUARTER]);
    scratch.write(shader, grey("0.75"));
    assert_eq!(greys(run()), [THREE_QUARTERS]);

    let importing = |level| format!("(import \"level.clsl\") {}", grey(level));
    scratch.write(shader, importing("+levle+"));
    assert!(!run().success);
    scratch.write(shader, importing("+level+"));
    assert_eq!(greys(run()), [QUARTER]);
    scratch.write(level, "(defconstant +level+ 0.75)");
    assert_eq!(greys(run()), [THREE_QUARTERS]);

    let messages = run().succeeded().messages;
    assert!(!messages.contains("Compiling"), "{messages}");
}

#[test]
fn paths_start_at_the_crate_wherever_cargo_runs() {
    let scratch = printer("my work", "a", r#""shaders/x.clsl""#);
    scratch
        .write("shaders/x.clsl", grey("0.75"))
        .write("../elsewhere/shaders/x.clsl", grey("0.75"));
    let manifest = scratch.path("crates/a/Cargo.toml");
    let elsewhere = ["run", "--manifest-path", manifest.to_str().unwrap()];
    for (folder, arguments) in
        [("", &["run"][..]), ("crates/a", &["run"]), ("../elsewhere", &elsewhere)]
    {
        // Writing it again makes the macro run again.
        scratch.write("crates/a/shaders/x.clsl", grey("0.25"));
        let printed = scratch.cargo(folder, arguments);
        assert!(printed.messages.contains("Compiling a "), "{}", printed.messages);
        assert_eq!(greys(printed), [QUARTER], "from `{folder}`");
    }
}

#[test]
fn a_mark_and_carriage_returns_change_nothing() {
    let scratch = workspace("windows");
    let main = r#"
        mod windows { clsl::include_clsl!("windows.clsl"); }
        mod unix { clsl::include_clsl!("unix.clsl"); }
        fn main() {
            assert_eq!(windows::halved::PROGRAM, unix::halved::PROGRAM);
            print!("{:?}", windows::halved::PROGRAM.documentation());
        }"#;
    scratch.member("saved", 2024, "clsl.path = 'CHECKOUT'").write("crates/saved/src/main.rs", main);
    let source = |body: &str| {
        format!(
            "; é\n(define-function half ((n :int))\n  {body})\n\
             (define-shader halved :fragment ((n :int))\n  \"One,\ntwo.\"\n  (ivec4 (half n)))\n"
        )
    };
    let from_windows = |body| format!("\u{feff}{}", source(body).replace('\n', "\r\n"));
    scratch.write("crates/saved/unix.clsl", source("(truncate n 2)"));

    scratch.write("crates/saved/windows.clsl", from_windows("(/ n 2)"));
    let messages = scratch.cargo("", &["run"]).messages;
    for wanted in ["`/` of integers", "windows.clsl:3:3", "due to 1 previous error"] {
        assert!(messages.contains(wanted), "no {wanted} in\n{messages}");
    }

    scratch.write("crates/saved/windows.clsl", from_windows("(truncate n 2)"));
    assert_eq!(scratch.cargo("", &["run"]).succeeded().output, r#"Some("One,\ntwo.")"#);
}
