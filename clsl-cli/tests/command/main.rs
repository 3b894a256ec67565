//! The `clsl` command, run as a user runs it.

mod devices;
mod dis;
mod formatting;
mod limits;
mod lsp;
mod options;
mod outputs;
mod packages;
mod pictures;
mod repl;
mod running;
mod variants;
mod workloads;

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use clsl_runtime::{Library, Options, Safety};
use clsl_types::{Reflection, Stage, Target};
use serde_json::{Value, json};
use tempfile::TempDir;

const SPRITE: &str = r#"
(define-shader place :vertex ((corner :vec2)) (values (vec4 corner 0 1) corner))
(define-shader paint :fragment ((uv :vec2) &uniform (glow :vec3) (steps :int) (atlas :sampler2d))
  (* (sample atlas uv) (vec4 glow (float (truncate 7 steps)))))
(define-program sprite "A glowing sprite." :vertex place :fragment paint)
(define-shader clear (:compute :workgroup-size (8)) (&uniform (total :uint :storage :read-write))
  (setf total 0))
"#;

const HALF: &[u8] = b"\xEF\xBB\xBF; \xC3\xA9\r\n(define-function half ((n :int))\r\n  (/ n 2))\r\n";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        Self(folder)
    }

    /// The exit code and stderr.
    fn run(&self, arguments: &str) -> (i32, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clsl"));
        command.args(arguments.split_whitespace()).env("NO_COLOR", "1").current_dir(self.0.path());
        let output = command.output().unwrap();
        assert_eq!(output.stdout, b"");
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    /// The files in `out`.
    fn output(&self) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.0.path().join("out")).unwrap().map(Result::unwrap);
        let file = |entry: fs::DirEntry| {
            (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())
        };
        entries.map(file).collect()
    }
}

fn fragment_bytes(options: Options) -> Vec<u8> {
    let mut library = Library::new();
    library.load("a.clsl", SPRITE).unwrap();
    let program = library.compile("sprite", options).unwrap();
    program.spirv(Stage::Fragment).unwrap().iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn check_is_silent_on_good_files_that_use_each_other() {
    let folder = Folder::with(&[
        ("a.clsl", b"(define-shader grey :fragment () (vec4 (level)))"),
        ("b.clsl", b"(define-function level () 0.5)"),
    ]);
    assert_eq!(folder.run("check a.clsl b.clsl a.clsl"), (0, String::new()));
    assert_eq!(folder.run("check a.clsl").0, 1);
}

#[test]
fn an_error_has_its_place_for_people_and_in_json() {
    let folder = Folder::with(&[("half.clsl", HALF)]);
    let (code, text) = folder.run("check half.clsl");
    assert_eq!(code, 1);
    assert!(text.starts_with("error: in `half`: ") && text.contains("half.clsl:3:3"), "{text}");
    assert!(!text.contains('\x1b'));

    let (code, lines) = folder.run("check half.clsl --message-format json");
    let message: Value = serde_json::from_str(&lines).unwrap();
    assert_eq!((code, lines.lines().count()), (1, 1));
    assert_eq!(
        [&message["level"], &message["kind"], &message["definition"]],
        ["error", "shader", "half"]
    );
    let place = json!({ "file": "half.clsl", "line": 3, "column": 3, "form": "(/ n 2)" });
    assert_eq!(message["location"], place);
}

#[test]
fn faults_in_the_input_exit_with_1_and_wrong_usage_with_2() {
    let folder =
        Folder::with(&[("a.clsl", SPRITE.as_bytes()), ("binary", b"\x80\0"), ("empty.clsl", b"")]);
    for (arguments, expected, text) in [
        ("check absent.clsl", 1, "cannot read `absent.clsl`"),
        ("check binary", 1, "binary:1:1"),
        ("build a.clsl --out out --program sprit", 1, "`sprit`"),
        ("build a.clsl --out a.clsl", 1, "cannot make the folder `a.clsl`"),
        ("build empty.clsl --out out", 1, "no program"),
        ("", 2, "Usage"),
        ("check", 2, "FILE"),
        ("build a.clsl", 2, "--out"),
        ("build a.clsl --out out --target metal", 2, "vulkan"),
        ("build a.clsl --out out --safety 4", 2, "--safety"),
    ] {
        let (code, message) = folder.run(arguments);
        assert!(code == expected && message.contains(text), "{arguments}: {code}: {message}");
    }
}

#[test]
fn build_writes_the_librarys_words_and_the_reflection() {
    let folder = Folder::with(&[("a.clsl", SPRITE.as_bytes())]);
    assert_eq!(folder.run("build a.clsl --out out"), (0, String::new()));
    let files = folder.output();
    let names =
        ["clear.comp.spv", "clear.json", "sprite.frag.spv", "sprite.json", "sprite.vert.spv"];
    assert_eq!(files.keys().collect::<Vec<_>>(), names);
    assert_eq!(files["sprite.frag.spv"], fragment_bytes(Options::new(Target::Vulkan)));

    let reflection: Value = serde_json::from_slice(&files["sprite.json"]).unwrap();
    for (path, expected) in [
        ("/format_version", json!(1)),
        ("/documentation", json!("A glowing sprite.")),
        ("/shaders/1/file", json!("sprite.frag.spv")),
        (
            "/vertex_buffers/0/attributes",
            json!([{ "location": 0, "format": "float32x2", "offset": 0 }]),
        ),
        ("/blocks/0/size", json!(16)),
        ("/blocks/0/uniforms/1/type", json!(":int")),
        ("/blocks/0/uniforms/1/offset", json!(12)),
        ("/resources/0/name", json!("atlas")),
        ("/resources/0/binding", json!(1)),
        ("/layouts/0", json!([])),
        ("/layouts/1/1/stages", json!(["fragment"])),
    ] {
        assert_eq!(reflection.pointer(path), Some(&expected), "{path}");
    }
}

#[test]
fn build_takes_one_program_and_options() {
    let folder = Folder::with(&[("a.clsl", SPRITE.as_bytes())]);
    let arguments = "build a.clsl --out out --program SPRITE --target vulkan --safety 0 --strip";
    assert_eq!(folder.run(arguments), (0, String::new()));
    let (files, options) = (folder.output(), Options::new(Target::Vulkan));
    assert_eq!(files.len(), 3);
    assert_eq!(
        files["sprite.frag.spv"],
        fragment_bytes(options.safety(Safety::Unguarded).strip(true))
    );
}

#[test]
fn build_writes_the_librarys_text_for_the_other_targets() {
    let mut library = Library::new();
    library.load("a.clsl", SPRITE).unwrap();
    for (target, names) in [
        (Target::OpenGl, &["sprite.frag.glsl", "sprite.json", "sprite.vert.glsl"][..]),
        (Target::WebGpu, &["sprite.json", "sprite.wgsl"]),
    ] {
        let folder = Folder::with(&[("a.clsl", SPRITE.as_bytes())]);
        let arguments = format!("build a.clsl --out out --program sprite --target {target}");
        assert_eq!(folder.run(&arguments), (0, String::new()));
        let files = folder.output();
        assert_eq!(files.keys().collect::<Vec<_>>(), names);
        let reflection: Reflection = serde_json::from_slice(&files["sprite.json"]).unwrap();
        let program = reflection.load(|name| files.get(name).cloned().ok_or(())).unwrap();
        assert_eq!(program, library.compile("sprite", target).unwrap());
    }
}

#[test]
fn a_failed_build_leaves_earlier_output() {
    let folder = Folder::with(&[("a.clsl", SPRITE.as_bytes()), ("half.clsl", HALF)]);
    assert_eq!(folder.run("build a.clsl --out out --program sprite").0, 0);
    let before = folder.output();
    assert_eq!(folder.run("build a.clsl half.clsl --out out --strip").0, 1);
    assert_eq!(folder.output(), before);

    // Make the last output file impossible to write.
    let obstacle = folder.0.path().join("out").join("clear.json");
    fs::create_dir(&obstacle).unwrap();
    assert_eq!(folder.run("build a.clsl --out out --strip").0, 1);
    fs::remove_dir(obstacle).unwrap();
    assert_eq!(folder.output(), before);
}

/// The exit code, and stdout with stderr after it.
fn answer(folder: &Folder, arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_clsl"));
    let output = command.args(arguments).current_dir(folder.0.path()).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

#[test]
fn eval_prints_values_and_reports_what_is_undefined() {
    let source = b"(define-function risky ((n :int)) (declare (optimize (safety 0))) (mod 7 n))";
    let folder = Folder::with(&[("risky.clsl", source)]);
    assert_eq!(answer(&folder, &["eval", "(floor -7 2.0)"]), (0, "-4 1.0\n".to_owned()));
    let risky = |form| answer(&folder, &["eval", "--load", "risky.clsl", form]);
    assert_eq!(risky("(risky 4)"), (0, "3\n".to_owned()));
    let (code, text) = risky("(risky 0)");
    assert!(code == 1 && text.contains("risky.clsl:1:67"), "{text}");
}

#[test]
fn doc_describes_a_name_or_suggests_one() {
    let folder = Folder::with(&[]);
    for (arguments, code, part) in [
        (&["doc", "DOT"][..], 0, "`(dot a b)`"),
        (&["doc", ":mat2x3"], 0, "2 columns of 3"),
        (&["doc", "-"], 0, "negation"),
        (&["doc"], 0, " smoothstep "),
        (&["doc", "normalze"], 1, "did you mean `normalize`?"),
        (&["doc", "normalise"], 1, "write `normalize`"),
    ] {
        let answer = answer(&folder, arguments);
        assert!(answer.0 == code && answer.1.contains(part), "{answer:?}");
    }
}

#[test]
fn ir_prints_modules_that_give_the_programs_words() {
    let folder = Folder::with(&[("a.clsl", SPRITE.as_bytes())]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_clsl"));
    let output = command.args(["ir", "a.clsl"]).current_dir(folder.0.path()).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let modules: Vec<_> =
        text.split(";; ").skip(1).map(|one| one.split_once('\n').unwrap()).collect();
    let titles: Vec<_> = modules.iter().map(|(title, _)| *title).collect();
    assert_eq!(titles, ["sprite: vertex", "sprite: fragment", "clear: compute"]);
    let module = clsl_runtime::ir::Module::read("printed", modules[1].1).unwrap();
    let code = module.translate(Target::Vulkan).unwrap();
    let bytes: Vec<_> = code.spirv().unwrap().iter().flat_map(|word| word.to_le_bytes()).collect();
    assert_eq!(bytes, fragment_bytes(Target::Vulkan.into()));
}
