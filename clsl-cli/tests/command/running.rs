//! `run`, `render` and `expand`, and imports.

use std::fs;
use std::io::{BufRead, BufReader, Cursor, Write};
use std::process::{Command, Stdio};

use clsl_runtime::{Files, Library, Registry, Target};
use clsl_types::Stage;

use super::{Folder, answer};

clsl::include_clsl!("tests/command/shaders/scene.clsl");

const SCENE: [(&str, &str); 2] = [
    ("scene.clsl", include_str!("shaders/scene.clsl")),
    ("parts/haze.clsl", include_str!("shaders/parts/haze.clsl")),
];

impl Folder {
    pub(super) fn of_scene() -> Self {
        let folder = Self::with(&[]);
        fs::create_dir(folder.0.path().join("parts")).unwrap();
        SCENE.iter().for_each(|(name, text)| folder.write(name, text.as_bytes()));
        folder
    }

    pub(super) fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    pub(super) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub(super) fn pixels(&self, name: &str) -> Vec<u8> {
        let mut reader = png::Decoder::new(Cursor::new(self.read(name))).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut bytes).unwrap();
        bytes
    }

    /// Builds the command. In `arguments`, `|` stands for a space inside one argument.
    pub(super) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clsl"));
        command.args(arguments.split_whitespace().map(|argument| argument.replace('|', " ")));
        command.env("NO_COLOR", "1").current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// The exit code, stdout and stderr.
    pub(super) fn feed(&self, arguments: &str, input: &str) -> (i32, String, String) {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }
}

#[test]
fn the_macro_the_registry_and_the_command_give_the_same_words() {
    let folder = Folder::of_scene();
    assert_eq!(folder.run("build scene.clsl --out out"), (0, String::new()));
    let (mut library, files) = (Library::new(), Files::in_folder(folder.0.path()));
    library.set_resolver(files.clone());
    let (registry, file) = (Registry::from(library), files.read("scene.clsl").unwrap());
    registry.define(file.name(), &file.text().unwrap()).unwrap();
    let registered = registry.compile("scene", Target::Vulkan).unwrap();
    let embedded =
        Library::from_source(scene::SOURCE).unwrap().compile("scene", Target::Vulkan).unwrap();
    for (stage, name, words) in
        [(Stage::Vertex, "vert", scene::VERTEX), (Stage::Fragment, "frag", scene::FRAGMENT)]
    {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        assert_eq!(folder.read(&format!("out/scene.{name}.spv")), bytes);
        assert_eq!([registered.spirv(stage), embedded.spirv(stage)], [Some(words); 2]);
    }
}

#[test]
fn the_users_names_are_expanded_evaluated_and_described() {
    let folder = Folder::of_scene();
    for (arguments, code, part) in [
        (&["expand", "scene.clsl", "(share (+ a 1))"][..], 0, "(/ (float (+ a 1)) 5)\n"),
        (&["expand", "scene.clsl", "(share)"], 1, "<form>:1:1"),
        (&["eval", "--load", "scene.clsl", "(haze 4)"], 0, "0.6\n"),
        (&["doc", "--load", "scene.clsl", "haze"], 0, "How thick the air is."),
        (&["completions", "bash"], 0, "--texture"),
        (&["render", "scene.clsl", "--out", "a.png", "--size", "3"], 2, "640x480"),
        (&["run", "scene.clsl"], 1, "no compute shader"),
    ] {
        let answer = answer(&folder, arguments);
        assert!(answer.0 == code && answer.1.contains(part), "{arguments:?}: {answer:?}");
    }
}

#[test]
fn an_expansion_marks_the_symbols_of_gensym() {
    let source = b"(define-macro keep (form) (let ((name (gensym))) `(let ((,name ,form)) ,name)))";
    let expansion =
        answer(&Folder::with(&[("a.clsl", source)]), &["expand", "a.clsl", "(keep g1)"]);
    assert_eq!(expansion, (0, "(let ((#:g1 g1)) #:g1)\n".to_owned()));
}

const COUNTING: &[u8] = b"(define-specialization +width+ :uint 64)
  (define-shader count-up (:compute :workgroup-size (+width+))
      (&uniform (a (:array :uint) :storage :read-write))
    (incf (aref a (x (global-invocation-id)))))";

#[test]
fn a_name_is_given_once() {
    let folder = Folder::with(&[("a.clsl", COUNTING)]);
    for arguments in [
        "run a.clsl --zero a=2 --set a=#(5|6|7)",
        "run a.clsl --zero a=2 --buffer A=a.clsl",
        "render a.clsl --out a.png --set a=1 --set a=2",
    ] {
        let (code, _, messages) = folder.feed(arguments, "");
        assert!(code == 1 && messages.contains("`a` is given a value twice"), "{messages}");
    }
}

#[test]
fn threads_round_up_and_one_workgroup_that_falls_short_is_named() {
    let blank = b"(define-shader blank (:compute :workgroup-size (8 8))
        (&uniform (out :image2d :format :rgba8-unorm))
      (image-store out (ivec2 0) (vec4 0)))";
    let folder = Folder::with(&[("a.clsl", COUNTING), ("blank.clsl", blank)]);
    for (options, changed, warning) in [
        (
            "--zero a=100",
            64,
            Some("`a` has 100 elements, and one workgroup of 64 runs: write `--groups 2`"),
        ),
        ("--zero a=100 --set +width+=16", 16, Some("write `--groups 7`")),
        ("--zero a=64", 64, None),
        ("--zero a=100 --groups 1", 64, None),
        ("--zero a=200 --threads 100", 128, None),
        ("--zero a=200 --threads 100 --set +width+=16", 112, None),
    ] {
        let (code, lines, messages) =
            folder.feed(&format!("run a.clsl --device cpu --print a {options}"), "");
        assert_eq!((code, lines.matches('1').count()), (0, changed), "{options}: {messages}");
        assert!(
            warning.map_or(!messages.contains("warning"), |text| messages.contains(text)),
            "{messages}"
        );
    }
    let (_, messages) = folder.run("run blank.clsl --device cpu --image out=20x8");
    assert!(
        messages.contains("`out` has 20x8 texels") && messages.contains("`--groups 3,1`"),
        "{messages}"
    );
    assert_eq!(folder.run("run a.clsl --zero a=1 --groups 1 --threads 1").0, 2);
}

#[test]
fn run_sets_prints_and_saves_on_either_device() {
    let source = b"(define-struct log (total :uint) (points (:array :vec3)))
      (define-shader fill (:compute :workgroup-size (2))
          (&uniform (base :vec3) (scale :uint) (weights (:array :float) :storage :read) (out log :storage :read-write))
        (let ((i (x (global-invocation-id))))
          (atomic-incf (log-total out) scale)
          (setf (aref (log-points out) i) (* base (aref weights i)))))";
    let folder = Folder::with(&[("a.clsl", source)]);
    let given = "run a.clsl --set base=#(1|2|3) --set weights=#(1|0.5) --zero out=2";
    for device in ["cpu", "vulkan"] {
        let (code, lines, messages) = folder
            .feed(&format!("{given} --set scale=4 --print out --save out=o --device {device}"), "");
        assert_eq!((code, &*lines), (0, "8\n#(1.0 2.0 3.0)\n#(0.5 1.0 1.5)\n"), "{messages}");
        assert!(messages.to_lowercase().contains(device));
        assert_eq!(folder.read("o").len(), 48);
    }
    for (more, part) in [
        ("", "needs the uniform `scale`"),
        ("--set scal=1", "did you mean `scale`?"),
        ("--set scale=0.5", "<--set scale>:1:1"),
        ("--set scale=1 --print outs", "no buffer `outs`"),
        ("--set scale=1 --fuel 3 --message-format json", "\"kind\":\"limit\""),
    ] {
        let (code, _, messages) = folder.feed(&format!("{given} --device cpu {more}"), "");
        assert!(code == 1 && messages.contains(part), "{messages}");
    }
}

#[test]
fn with_no_driver_the_default_device_is_the_cpu() {
    let folder = Folder::of_scene();
    let mut command = folder.command("render scene.clsl --out a.png --size 1x1 --set steps=4");
    let output = command
        .env("VK_DRIVER_FILES", "none.json")
        .env("VK_ICD_FILENAMES", "none.json")
        .output()
        .unwrap();
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stderr).contains("on the CPU")
    );
}

#[test]
fn render_draws_the_same_on_either_device_and_samples_a_picture() {
    let folder = Folder::of_scene();
    folder.write("copy.clsl", b"(define-shader copy :fragment ((uv :vec2) &uniform (map :sampler2d)) (swizzle (sample map uv) :xyz))");
    let expected =
        [[64, 64, 153, 255], [191, 64, 153, 255], [64, 191, 153, 255], [191, 191, 153, 255]];
    for device in ["cpu", "vulkan"] {
        for arguments in
            ["scene.clsl --out a.png --set steps=4", "copy.clsl --out b.png --texture map=a.png"]
        {
            let (code, messages) =
                folder.run(&format!("render {arguments} --size 2x2 --device {device}"));
            assert_eq!(code, 0, "{messages}");
        }
        assert_eq!([folder.pixels("a.png"), folder.pixels("b.png")], [expected.as_flattened(); 2]);
    }
}

#[test]
fn watch_follows_imports_and_outlives_a_mistake() {
    struct Running(std::process::Child);
    impl Drop for Running {
        fn drop(&mut self) {
            _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }

    let folder = Folder::of_scene();
    let arguments = "render scene.clsl --out a.png --size 1x1 --set steps=4 --device cpu --watch";
    let mut child = Running(folder.command(arguments).spawn().unwrap());
    let mut lines = BufReader::new(child.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("drew")));
    folder.write("parts/haze.clsl", b"(define-function haze ((steps :int)) (oops))");
    assert!(lines.any(|line| line.contains("`oops`")));
    assert_eq!(folder.pixels("a.png")[2], 153);
    folder.write("parts/haze.clsl", b"(define-function haze ((steps :int)) 1.0)");
    assert!(lines.any(|line| line.contains("drew")));
    assert_eq!(folder.pixels("a.png")[2], 255);
}

#[test]
fn what_a_uniform_slice_reaches_is_filled_and_printed() {
    let source = b"(define-shader scale (:compute :workgroup-size (2))
        (&uniform (points (:slice :vec3 :layout :scalar)) (factor (:pointer :float)) (unset (:pointer :float)))
      (setf (aref points (local-invocation-index))
            (* (aref points (local-invocation-index)) (+ (deref factor) (deref unset)))))";
    let folder = Folder::with(&[("scale.clsl", source)]);
    for device in ["cpu", "vulkan"] {
        let given = "--set points=#(#(1|2|3)|#(4|5|6)) --set factor=2 --set unset=nil --groups 1";
        let (code, printed, errors) =
            folder.feed(&format!("run scale.clsl --device {device} {given} --print points"), "");
        assert_eq!((code, &*printed), (0, "#(2.0 4.0 6.0)\n#(8.0 10.0 12.0)\n"), "{errors}");
    }
}
