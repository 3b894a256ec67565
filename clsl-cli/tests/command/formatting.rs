//! `clsl fmt`.

use std::fs;
use std::path::Path;

use clsl_edit::{Bodies, format};
use clsl_runtime::__private::{PieceKind, pieces};
use clsl_runtime::Library;
use clsl_types::Target;

use crate::Folder;

/// Lisp's usual indentation, written out by its rules: two columns for a body, four before it, and arguments under the first.
const TIDY: &str = r#";;; A heading.

(define-macro with-gain ((name value) &body body)
  `(let ((,name ,value))
     ,@body))

(define-struct light
  "A lamp."
  (color :vec3)   ; linear
                  ; and not clamped
  (reach :float))

(define-shader paint :fragment
    ((uv :vec2)
     &uniform (tint :vec3)
              (face :sampler2d))
  "Two
   lines."
  ;; A comment.
  (flet ((twice ((a :float))
           (* 2 a)))
    (let* ((a 1.0)
           (b
            (twice a)))
      (with-gain (gain 2.0)
        (loop for i below 3
              when (oddp i)
                do (incf b)
                   (incf a))
        (multiple-value-bind (whole part)
            (ffloor b)
          (cond ((< a b)
                 (vec4 whole))
                (t
                 (if (< part 0)
                     (vec4 0)
                     (vec4 (* tint gain)
                           (aref #(1.0 2.0
                                   3.0)
                                 1))))))))))
"#;

fn tidied(text: &str) -> String {
    format("test", text, &Bodies::default()).unwrap()
}

#[test]
fn a_final_backslash_gets_no_line_break_to_escape() {
    assert_eq!(tidied("a\\"), "a\\");
    assert_eq!(tidied("a\\\\"), "a\\\\\n");
    assert_eq!(tidied("; a\\"), "; a\\\n");
}

#[test]
fn mixed_line_ends_are_formatted_once_and_for_all() {
    let once = tidied("\r \n()");
    assert_eq!(tidied(&once), once);
}

#[test]
fn lines_get_lisps_usual_indentation() {
    let flat: String = TIDY.lines().map(|line| format!("{}  \n", line.trim_start())).collect();
    // A string keeps its own spaces.
    let flat = flat.replace("Two  \nlines", "Two\n   lines").replace("(a :float)", "( a :float )");
    assert_eq!(tidied(&flat), TIDY);
    assert_eq!(tidied(&(flat.replace('\n', "\r\n") + "\r\n\r\n")), TIDY.replace('\n', "\r\n"));
}

fn comments(text: &str) -> Vec<&str> {
    let found = pieces(text).into_iter().filter(|piece| piece.kind.is_comment());
    found.map(|piece| text[piece.range].trim_end()).collect()
}

fn words(text: &str) -> Vec<Vec<u32>> {
    let mut library = Library::new();
    library.load("test", text).unwrap();
    let programs =
        library.programs().into_iter().map(|name| library.compile(&name, Target::Vulkan).unwrap());
    programs
        .flat_map(|program| {
            Vec::from_iter(program.shaders().map(|one| one.spirv().unwrap().to_vec()))
        })
        .collect()
}

#[test]
fn formatting_is_idempotent_and_keeps_the_comments_the_lines_and_the_words() {
    const GAPS: [&str; 12] = [
        " ",
        " ",
        " ",
        "  ",
        "\n",
        "\n\n",
        "\t",
        "\r\n   ",
        " ; é )\n",
        "\n;; (\n  ; more\n",
        " #| a\n b |# ",
        " // \"\n\t",
    ];
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/workloads");
    let mut random = fastrand::Rng::with_seed(20);
    let sources = ["blur", "matmul", "pbr"]
        .map(|name| fs::read_to_string(folder.join(name).with_extension("clsl")).unwrap());
    for source in sources.iter().map(String::as_str).chain([TIDY]) {
        let expected = words(source);
        for _ in 0..6 {
            let mut messy = String::new();
            for piece in pieces(source).into_iter().filter(|piece| !piece.kind.is_comment()) {
                messy += &source[piece.range];
                let may_touch =
                    matches!(piece.kind, PieceKind::Open | PieceKind::Close | PieceKind::Prefix);
                messy +=
                    if may_touch && random.bool() { "" } else { GAPS[random.usize(..GAPS.len())] };
            }
            let once = tidied(&messy);
            assert_eq!(tidied(&once), once);
            assert_eq!(comments(&once), comments(&messy));
            assert_eq!(once.trim_end().lines().count(), messy.trim_end().lines().count());
            assert_eq!(words(&once), expected);
        }
    }
}

#[test]
fn the_command_checks_writes_and_leaves_what_it_cannot_read() {
    let (messy, tidy) = (
        "(import \"macros.clsl\")\n(around (a)\n(b))",
        "(import \"macros.clsl\")\n(around (a)\n  (b))\n",
    );
    let wide = |text: &str| {
        [0xFEFF]
            .into_iter()
            .chain(text.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let rust = "mod é {\n    clsl::clsl! {\n        #![strip]\n(when a // it's so\n(b))\n    }\n}\nclsl! { \"(a\n(b))\" }\n";
    let folder = Folder::with(&[
        ("a.clsl", messy.as_bytes()),
        ("macros.clsl", b"(define-macro around (x &body all) x)\n"),
        ("wide.clsl", &wide(messy)),
        ("main.rs", rust.as_bytes()),
    ]);
    let (code, difference, _) = folder.feed("fmt --check a.clsl", "");
    assert!(
        code == 1 && difference.contains("-(b))") && difference.contains("+  (b))"),
        "{difference}"
    );
    assert_eq!(folder.read("a.clsl"), messy.as_bytes());

    fs::write(folder.0.path().join("broken.clsl"), "(a\n(b").unwrap();
    let (code, messages) = folder.run("fmt");
    assert!(
        code == 1
            && messages.contains("broken.clsl:")
            && messages.contains("1 file is left untouched"),
        "{messages}"
    );
    assert_eq!(folder.read("broken.clsl"), b"(a\n(b");
    assert_eq!([folder.read("a.clsl"), folder.read("wide.clsl")], [tidy.into(), wide(tidy)]);
    let indented =
        rust.replace("(when a // it's so\n(b))", "        (when a // it's so\n          (b))");
    assert_eq!(String::from_utf8(folder.read("main.rs")).unwrap(), indented);
    assert_eq!(folder.run("fmt --check a.clsl main.rs wide.clsl").0, 0);
    assert_eq!(folder.feed("fmt -", "(let ((a 1))\na)").1, "(let ((a 1))\n  a)\n");
}

#[test]
fn the_repositorys_shaders_are_formatted() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_clsl"));
    let output = command
        .args(["fmt", "--check"])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
    );
}
