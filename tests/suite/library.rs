//! Loading sources into a library, as people save them and one after another.

use clsl::Stage;
use clsl_core::{DiagnosticKind, Library, Options, Safety, Target, decode};
use clsl_tests::{compile, compile_with, disassemble, refusal};

fn words(source: &str) -> Vec<u32> {
    compile(source).spirv(Stage::Fragment).unwrap().to_vec()
}

const PLAIN: &str =
    "; é\n(define-shader half :fragment ((n :int))\n  \"Two\n   lines.\"\n  (truncate n 2))";

#[test]
fn a_source_means_the_same_however_it_is_saved() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{PLAIN}").encode_utf16().flat_map(unit).collect::<Vec<u8>>()
    };
    let saved = [
        format!("\u{feff}{}\r\n", PLAIN.replace('\n', "\r\n")).into_bytes(),
        PLAIN.replace('\n', "\r").into_bytes(),
        PLAIN.replace("(truncate n", "(CL:TRUNCATE\u{a0}|N|\t").into_bytes(),
        format!("(defpackage #:a (:use #:cl)) (in-package #:a) #| a #| b |# |# /* c */ // d\n(progn {PLAIN})").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in saved {
        let text = decode("saved.clsl", &bytes).unwrap();
        assert_eq!(words(&text), words(PLAIN));
        assert_eq!(compile(&text).documentation(), Some("Two\nlines."));
    }
}

#[test]
fn places_count_lines_and_characters() {
    for end in ["\n", "\r\n", "\r"] {
        let error = refusal(&format!(
            "\u{feff}; é{end}(define-function half ((n :int)){end}  (/ n 2)){end}"
        ));
        let [only] = error.diagnostics() else { panic!("{error}") };
        let at = only.location().unwrap();
        assert_eq!(
            (at.line(), at.column(), at.form(), only.definition()),
            (3, 3, "(/ n 2)", Some("half"))
        );
        assert!(error.to_string().contains("test.clsl:3:3"), "{error}");
    }
    let error = decode("latin.clsl", b"; ok\n; caf\xE9").unwrap_err();
    assert_eq!(error.diagnostics()[0].location().unwrap().to_string(), "latin.clsl:2:6");
}

#[test]
fn a_later_load_redefines_and_a_failed_one_changes_nothing() {
    let mut library = Library::new();
    library
        .load("a", "(define-function base () 1) (define-function twice () (* 2 (base)))")
        .unwrap();
    library.load("b", "(define-function base () 21)").unwrap();
    assert_eq!(library.eval("(twice)").unwrap(), "42");
    // The first breaks a caller, and the second is half good.
    for broken in [
        "(define-function base () t)",
        "(define-function extra () 1) (define-function base () (nope))",
    ] {
        library.load("c", broken).unwrap_err();
        assert_eq!(library.eval("(twice)").unwrap(), "42");
    }
    assert_eq!(
        library.eval("(extra)").unwrap_err().diagnostics()[0].kind(),
        DiagnosticKind::UndefinedFunction
    );
}

#[test]
fn no_value_of_a_values_form_is_lost_to_the_caller() {
    let mut library = Library::new();
    library.load("a", "(define-function split ((n :int)) (if (> n 0) (values n n) n))").unwrap();
    for form in [
        "(split 1)",
        "(if t (values 1 2) 3)",
        "(when t (values 1 2))",
        "(if t (values 1 2) (vec2 0))",
    ] {
        let error = library.eval(form).unwrap_err();
        assert!(error.diagnostics()[0].message().contains("would lose a value"), "{error}");
    }
    assert!(library.cpu_function("split").is_err());
    assert_eq!(library.eval("(values (split 1) (if t (floor 7 2) 0))").unwrap(), "1 3");
    assert_eq!(library.eval("(if t (floor 7 2) 0)").unwrap(), "3");
}

/// The values are SBCL's.
#[test]
fn remainders_and_small_complex_parts_are_lisps() {
    let mut library = Library::new();
    let remainders =
        "(let ((a 1.0) (b 0.1)) (values (nth-value 1 (floor a b)) (mod a b) (rem a b)))";
    assert_eq!(library.eval(remainders).unwrap(), "0.0 0.0 0.0");
    assert_eq!(library.eval("(let ((z #c(1e-8 1e-8))) (atan z))").unwrap(), "#C(1.0e-8 1.0e-8)");
}

/// The refusals that no file of cases can hold.
#[test]
fn a_form_by_itself_is_refused_at_its_place() {
    let mut library = Library::new();
    library.load("a", "(define-uniform *gain* :float)").unwrap();
    for (form, message, at) in [
        ("(* 2 *gain*)", "reads the uniform `*gain*`", Some("(* 2 *gain*)")),
        ("(+ 1 (dfdx 1.0))", "belongs to fragment shaders", Some("(dfdx 1.0)")),
        ("#\\", "a character must follow", Some("#\\")),
        ("; nothing", "no form to evaluate", None),
    ] {
        let error = library.eval(form).unwrap_err();
        let [only] = error.diagnostics() else { panic!("{error}") };
        assert!(only.message().contains(message), "{error}");
        assert_eq!(only.location().map(|at| at.form()), at);
    }
}

#[test]
fn a_program_may_be_given_by_its_stages() {
    let mut library = Library::new();
    let source = "(define-shader v :vertex ((at :vec2)) (values (vec4 at 0 1) at))
                  (define-shader f :fragment ((at :vec2)) (vec4 at 0 1))
                  (define-shader g :fragment ((at :vec3)) (vec4 at 1))
                  (define-program p :vertex v :fragment f)";
    library.load("stages", source).unwrap();
    assert_eq!(library.programs(), ["p", "g"]);
    let listed = library
        .compile_stages(&[(Stage::Fragment, "f"), (Stage::Vertex, "v")], Target::Vulkan)
        .unwrap();
    let named = library.compile("P", Target::Vulkan).unwrap();
    assert!(
        [Stage::Vertex, Stage::Fragment]
            .into_iter()
            .all(|stage| listed.spirv(stage) == named.spirv(stage))
    );
    let kind = |stages: &[(Stage, &str)]| {
        library.compile_stages(stages, Target::Vulkan).unwrap_err().diagnostics()[0].kind()
    };
    assert_eq!(kind(&[(Stage::Vertex, "v"), (Stage::Fragment, "g")]), DiagnosticKind::Shader);
    assert_eq!(kind(&[(Stage::Vertex, "f")]), DiagnosticKind::UndefinedProgram);
}

#[test]
fn safety_is_lexical() {
    let divisions_guarded = |body: &str, safety| {
        let source = format!("(define-shader s :fragment ((a :uint) (b :uint)) {body})");
        let program = compile_with(&source, "s", Options::new(Target::Vulkan).safety(safety));
        disassemble(program.spirv(Stage::Fragment).unwrap()).matches("UMax").count()
    };
    let at = |level| {
        format!(
            "(+ (locally (declare (optimize (safety {level}))) (mod a b)) (mod b a) (mod a (1+ a)))"
        )
    };
    assert_eq!(divisions_guarded(&at(1), Safety::Guarded), 3);
    assert_eq!(divisions_guarded(&at(0), Safety::Guarded), 2);
    assert_eq!(divisions_guarded(&at(1), Safety::Unguarded), 1);
    assert_eq!(divisions_guarded(&at(0), Safety::Unguarded), 0);
}

#[test]
fn a_variable_of_the_printer_cannot_be_defined() {
    let error = Library::new().load("a", "(defparameter *print-base* 16)").unwrap_err();
    let fault = &error.diagnostics()[0];
    assert_eq!(fault.message(), "macro code has no way to change `*print-base*`");
    assert_eq!(fault.location().unwrap().form(), "*print-base*");
}

/// Each of the standard library's hash tables has a seed of its own, so an order that leaked would show.
#[test]
fn the_same_source_gives_the_same_code_each_time() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../benches/workloads");
    for name in ["blur", "matmul", "nbody", "pbr", "scan", "sdf"] {
        let text = std::fs::read_to_string(format!("{folder}/{name}.clsl")).unwrap();
        let compile = || {
            let mut library = Library::new();
            library.load(name, &text).unwrap();
            Target::ALL
                .iter()
                .map(|target| library.compile(name, *target).unwrap())
                .collect::<Vec<_>>()
        };
        let first = compile();
        assert!((0..3).all(|_| compile() == first), "{name}");
    }
}
