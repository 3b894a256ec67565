//! Which files see a definition that takes a built-in's name.
//!
//! The built-in `(step 0.5 2.0)` is 1.0, and the one that the tests define gives 2.5.

use std::io;

use clsl_core::__private::listing::built_ins;
use clsl_runtime::{DefinitionKind, Import, Library};

const STEP: &str = "(define-function step ((position :float) (dt :float)) (+ position dt))";

/// A function of this name that calls whichever `step` its file sees.
fn caller(name: &str) -> String {
    format!("(define-function {name} () (step 0.5 2.0))")
}

/// A library that can import these files by their names.
fn importing(files: &[(&'static str, &str)]) -> Library {
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.to_string())).collect();
    let mut library = Library::new();
    library.set_resolver(move |_: &str, path: &str| {
        let found = files.iter().find(|(name, _)| *name == path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Import::new(path, found.1.as_str()))
    });
    library
}

#[track_caller]
fn eval(library: &mut Library, forms: &str) -> String {
    library.eval(&format!("(values {forms})")).unwrap()
}

#[test]
fn an_imported_file_keeps_the_built_in() {
    let mut library = importing(&[("library", "(define-function mask ((a :float)) (step 0.5 a))")]);
    library.load("main", &format!("(import \"library\") {STEP}")).unwrap();
    assert_eq!(eval(&mut library, "(mask 2.0) (step 0.5 2.0) (clsl:step 0.5 2.0)"), "1.0 2.5 1.0");
}

#[test]
fn importers_see_it_and_their_other_imports_do_not() {
    let mut library = importing(&[
        ("motion", &format!("{STEP} {}", caller("own"))),
        ("direct", &format!("(import \"motion\") {}", caller("direct"))),
        ("again", &format!("(import \"motion\") {}", caller("again"))),
        ("sibling", &caller("sibling")),
    ]);
    let main = format!(
        "(import \"direct\") (import \"again\") (import \"sibling\") {}",
        caller("indirect")
    );
    library.load_all(&[("main", &main), ("beside", &caller("beside"))]).unwrap();
    let calls = "(own) (direct) (again) (indirect) (sibling) (beside)";
    assert_eq!(eval(&mut library, calls), "2.5 2.5 2.5 2.5 1.0 1.0");
}

#[test]
fn files_given_with_it_see_it_unless_it_imports_them() {
    let (before, after, imported) = (caller("before"), caller("after"), caller("imported"));
    let mut library = importing(&[("imported", &imported)]);
    let main = format!("(import \"imported\") {STEP}");
    let files = [("before", &*before), ("imported", &imported), ("main", &main), ("after", &after)];
    library.load_all(&files).unwrap();
    assert_eq!(eval(&mut library, "(before) (after) (imported)"), "2.5 2.5 1.0");
}

#[test]
fn a_later_load_sees_it_and_an_earlier_one_does_not_even_when_loaded_again() {
    let mut library = Library::new();
    library.load("earlier", &caller("earlier")).unwrap();
    library.load("main", STEP).unwrap();
    library.load("later", &caller("later")).unwrap();
    assert_eq!(eval(&mut library, "(earlier) (later)"), "1.0 2.5");
    library.load("earlier", &caller("earlier")).unwrap();
    library.define("later", &caller("later")).unwrap();
    assert_eq!(eval(&mut library, "(earlier) (later)"), "1.0 2.5");
}

#[test]
fn a_redefinition_reaches_the_callers_of_the_old_one_and_no_others() {
    let mut library = importing(&[
        ("library", &caller("kept")),
        ("motion", &format!("{STEP} {}", caller("own"))),
    ]);
    let main =
        "(import \"library\") (import \"motion\") (define-shader still :fragment () (vec4 (kept)))";
    library.load("main", main).unwrap();
    let before = library.dependencies("still");
    library.define("<repl>", "(define-function step ((a :float) (b :float)) (* a b 7))").unwrap();
    assert_eq!(eval(&mut library, "(own) (kept)"), "7.0 1.0");
    assert_eq!(library.dependencies("still"), before);

    library.define("library", &caller("kept")).unwrap();
    assert_eq!(eval(&mut library, "(kept)"), "1.0");
    library.remove(DefinitionKind::Function, "step").unwrap();
    assert_eq!(eval(&mut library, "(own) (step 0.5 2.0)"), "1.0 1.0");
}

#[test]
fn typed_text_sees_every_file() {
    let mut library = Library::new();
    library.define("<repl>", &caller("first")).unwrap();
    library.define("motion", STEP).unwrap();
    library.define("<repl>", &caller("second")).unwrap();
    assert_eq!(eval(&mut library, "(first) (second)"), "2.5 2.5");
}

#[test]
fn a_new_import_in_a_file_reaches_its_importers() {
    let mut library = importing(&[("middle", ""), ("motion", STEP)]);
    library.load("main", &format!("(import \"middle\") {}", caller("main"))).unwrap();
    library.load("other", "(import \"motion\")").unwrap();
    assert_eq!(eval(&mut library, "(main)"), "1.0");
    library.load("middle", "(import \"motion\")").unwrap();
    assert_eq!(eval(&mut library, "(main)"), "2.5");
}

#[test]
fn a_name_in_a_template_is_that_of_the_macros_file() {
    let macros = "(define-macro edge (a) `(step 0.5 ,a))
                  (define-macro call (function a) `(,function 0.5 ,a))
                  (define-macro relay (form) `(identity ,form))
                  (define-macro define-edge (name) `(define-macro ,name (a) `(step 0.5 ,a)))
                  (define-modify-macro stepf (a) step)
                  (define-function apply-to (function a) (funcall function 0.5 a))
                  (define-function calls-back () (advance 2.0))";
    let mut library = importing(&[("macros", macros)]);
    let main = format!(
        "(import \"macros\") {STEP}
         (define-edge made)
         (define-macro advance (a) `(step 0.5 ,a))
         (define-macro qualified (a) `(relay (clsl:step 0.5 ,a)))
         (define-function built-in ()
           (values (edge 2.0) (made 2.0) (qualified 2.0) (call clsl:step 2.0) (apply-to #'clsl:step 2.0)
                   (let ((a 0.5)) (stepf a 2.0))
                   (flet ((step ((a :float) (b :float)) 9.0)) (edge 2.0))))
         (define-function own ()
           (values (call step 2.0) (relay (relay (step 0.5 2.0))) (apply-to #'step 2.0) (calls-back)))"
    );
    library.load("main", &main).unwrap();
    assert_eq!(library.eval("(built-in)").unwrap(), "1.0 1.0 1.0 1.0 1.0 1.0 1.0");
    assert_eq!(library.eval("(own)").unwrap(), "2.5 2.5 2.5 2.5");
    assert_eq!(library.expand("(qualified 2.0)").unwrap(), "(identity (clsl:step 0.5 2.0))");
}

#[test]
fn macros_constants_accessors_and_lisp_helpers_are_scoped_alike() {
    let uses = |name| {
        format!(
            "(define-macro {name}-in-lisp () `(+ ,(second '(10 20)) ,(floor pi) ,(if (nth-value 1 (macroexpand '(abs 1))) 100 0)))
             (define-function {name} () (values (abs -2) (floor pi) (cross (vec3 1) (vec3 1)) ({name}-in-lisp)))"
        )
    };
    let mut library = importing(&[("library", &uses("theirs"))]);
    let main = format!(
        "(import \"library\")
         (define-macro abs (form) `(* 10 (clsl:abs ,form)))
         (defconstant pi (* 2 (float clsl:pi 1.0)))
         (defun second (list) (1+ (cl:second list)))
         (define-function cross (a b) 0)
         (define-struct texture (size :int))
         {}",
        uses("ours")
    );
    library.load("main", &main).unwrap();
    assert_eq!(library.eval("(theirs)").unwrap(), "2 3 #(0.0 0.0 0.0) 23");
    assert_eq!(library.eval("(ours)").unwrap(), "20 6 0 127");
    assert_eq!(eval(&mut library, "(texture-size (make-texture :size 4))"), "4");
}

#[test]
fn the_preludes_and_the_compilers_own_forms_keep_the_built_ins() {
    let names = ["x", "sqrt", "min", "max", "vec2", "dot", "truncate", "values", "vector", "ivec2"];
    let taken = names.map(|name| format!("(define-macro {name} (&rest forms) 7)")).concat();
    let mut library = Library::new();
    library.load("main", &format!("(import :glam) {taken} (defconstant pi 7)")).unwrap();
    let forms = "(let ((n 17) (z #c(3.0 4.0)))
                   (clsl:values (isqrt n) (realpart (* z z)) (loop for i below 3 maximize i) (values 1)
                                (glam:vec2-length-squared (clsl:vec2 3 4)) (/ 14 (vec2 0))))";
    assert_eq!(library.eval(forms).unwrap(), "4 -7.0 2 7 25.0 2");
    assert_eq!(library.eval_cells("<value>", "#(1 2)", ":ivec2").unwrap(), [1, 2]);
}

#[test]
fn the_manual_lists_the_names_that_cannot_be_taken() {
    let page = include_str!("../../../docs/shader-code.md");
    let list =
        page.split("These names cannot be taken:").nth(1).unwrap().split("\n\n").nth(1).unwrap();
    for listed in built_ins() {
        let is_refused =
            Library::new().load("main", &format!("(define-macro {} () 1)", listed.name)).is_err();
        assert_eq!(is_refused, list.contains(&format!("`{}`", listed.name)), "{}", listed.name);
    }
}

#[test]
fn an_error_tells_of_the_definition_that_a_file_does_not_see() {
    let mut library = importing(&[("library", "(define-function f () (step 1.0))")]);
    let error = library
        .load("main", "(import \"library\") (define-function step ((a :float)) a)")
        .unwrap_err();
    let [note] = error.diagnostics()[0].notes() else { panic!("{error}") };
    assert!(note.message().contains("only files that import this definition see it"), "{error}");
    assert_eq!(note.location().unwrap().file(), "main");
}

clsl::clsl! {
    #![source = EMBEDDED]
    (import "suite/live/shaders/mask.clsl")
    (define-function step ((position :float) (dt :float)) (+ position dt))
    (define-function all () (values (mask 2.0) (step 0.5 2.0) (clsl:step 0.5 2.0)))
}

#[test]
fn inline_code_is_scoped_as_a_file_is() {
    assert_eq!(Library::from_source(EMBEDDED).unwrap().eval("(all)").unwrap(), "1.0 2.5 1.0");
}
