//! What the macros make of the [inputs](super::inputs), in crates that cargo builds.

use clsl::Stage;
use clsl_tests::Scratch;
use serde_json::Value;

use super::in_library::compile;
use super::inputs::{Input, lines, past_limits, saved_badly, saved_well, within_limits};

fn scratch(name: &str) -> Scratch {
    let scratch = Scratch::new(env!("CARGO_TARGET_TMPDIR"), name);
    scratch.workspace().member(name, 2024, "clsl.path = 'CHECKOUT'");
    scratch
}

/// Writes an input's files, and gives a line of Rust: a module that includes them.
fn included(scratch: &Scratch, member: &str, input: &Input) -> String {
    let name = input.name;
    for (path, bytes) in &input.files {
        scratch.write(&format!("crates/{member}/my shaders/{name}/{path}"), bytes);
    }
    format!("mod {name} {{ clsl::include_clsl!(\"my shaders/{name}/main.clsl\"); }}\n")
}

#[test]
fn what_is_past_a_limit_or_saved_badly_is_refused_at_its_place() {
    let scratch = scratch("refused");
    let (mut main, mut expected) = (String::new(), Vec::new());
    for (input, message, place) in past_limits().into_iter().chain(saved_badly()) {
        main += &included(&scratch, "refused", &input);
        expected.push([message, place]);
    }
    let deep = format!("(define-function f () {}0{})", "(1+ ".repeat(1000), ")".repeat(1000));
    main += &format!("mod tokens {{ clsl::clsl! {{ {deep} }} }}\n");
    main += &format!("mod literal {{ clsl::clsl! {{ \"{}\" }} }}\n", "(".repeat(100_000));
    expected.extend([["limit of 256 levels", ""], ["limit of 256 levels", "main.rs:"]]);
    scratch.write("crates/refused/src/main.rs", main + "fn main() {}");

    let printed = scratch.cargo("", &["check", "--message-format", "json"]);
    let all = printed.output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let errors: Vec<_> = all.filter(|one| one["message"]["level"] == "error").collect();
    for (parts, line) in expected.iter().zip(1..) {
        let first = errors.iter().find(|one| one["message"]["spans"][0]["line_start"] == line);
        let text = first.and_then(|one| one["message"]["message"].as_str());
        let text = text.unwrap_or_else(|| panic!("no error for {parts:?}:\n{}", printed.messages));
        assert!(parts.iter().all(|part| text.contains(part)), "no {parts:?} in {text}");
    }
}

#[test]
fn the_rest_gives_the_librarys_programs() {
    let (scratch, saved) = (scratch("accepted"), saved_well());
    let (mut modules, mut prints, mut expected) = (String::new(), String::new(), String::new());
    let mut expect = |module: &str, input: &Input| {
        prints += &format!("show(&{module}::main::PROGRAM);\n");
        let program = compile(input).unwrap();
        let words = program.spirv(Stage::Compute).unwrap();
        expected += &format!("{:?} {words:?}\n", program.documentation());
    };
    for input in within_limits().iter().chain(&saved) {
        modules += &included(&scratch, "accepted", input);
        expect(input.name, input);
    }

    // Inline, in a Rust file that is saved as Windows saves it.
    let code = format!(
        "(DEFINE-SHADER MAIN (:compute :workgroup-size (1))\n\t(&uniform (Été :int :storage :read-write))
         \"Two\nlines.\"\t(setf été (+\n{})))",
        lines(0..5000, |_| "ÉTÉ".to_owned())
    );
    let input = Input { name: "inline", files: vec![("main.clsl".into(), code.clone().into())] };
    for (name, code) in [("tokens", code.clone()), ("literal", format!("r#\"{code}\"#"))] {
        let text = format!("\u{feff}clsl::clsl! {{\n{code}\n}}").replace('\n', "\r\n");
        scratch.write(&format!("crates/accepted/src/{name}.rs"), text);
        modules += &format!("mod {name};\n");
        expect(name, &input);
    }

    let show = "fn show(program: &clsl::Program) {
        let words = program.spirv(clsl::Stage::Compute).unwrap();
        println!(\"{:?} {words:?}\", program.documentation());
    }";
    scratch
        .write("crates/accepted/src/main.rs", format!("{modules}{show} fn main() {{ {prints} }}"));
    let output = scratch.cargo("", &["run"]).succeeded().output;
    assert_eq!(output.lines().count(), expected.lines().count());
    for ((actual, expected), print) in output.lines().zip(expected.lines()).zip(prints.lines()) {
        assert!(actual == expected, "{print}");
    }
}
