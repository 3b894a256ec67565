//! SBCL reads the same text, and says which symbol each name is, and what is refused.

use std::fmt::Write;

use clsl_core::Library;
use clsl_tests::{Random, sbcl};

/// A source, and a form that macro code evaluates in the package in which the source ends.
struct Case {
    source: String,
    form: String,
}

/// The form's value as `prin1` prints it, or `ERROR`.
fn ours(Case { source, form }: &Case) -> String {
    let mut library = Library::new();
    let loaded = library
        .load("case", &format!("{source}\n(define-macro probe () (prin1-to-string {form}))"));
    let expansion = loaded.and_then(|()| library.expand("(probe)"));
    expansion.map_or("ERROR".into(), |text| text[1..text.len() - 1].replace("\\\"", "\""))
}

/// What SBCL gives for each case, each in a world without the packages of the one before.
fn theirs(cases: &[Case]) -> Vec<String> {
    let mut script = r#"
        (push :clsl *features*)
        (defun try (text)
          (let* ((before (list-all-packages)) (*print-pretty* nil)
                 (*package* (make-package "CLSL-USER" :use '("CL"))))
            (write-line
              (handler-case (with-input-from-string (in text)
                              (loop with value for form = (read in nil in) until (eq form in)
                                    do (setf value (eval form))
                                    finally (return (prin1-to-string value))))
                (error () "ERROR")))
            (let ((new (set-difference (list-all-packages) before)) (*package* (find-package "CL-USER")))
              (dolist (package new) (unuse-package (package-use-list package) package))
              (mapc #'delete-package new))))"#
        .to_owned();
    for Case { source, form } in cases {
        writeln!(script, "(try {:?})", format!("{source} {form}").replace('\n', " ")).unwrap();
    }
    sbcl(&script).lines().map(str::to_owned).collect()
}

/// Gives how many of the cases both refuse.
#[track_caller]
fn assert_agree(cases: &[Case]) -> usize {
    let expected = theirs(cases);
    assert_eq!(expected.len(), cases.len());
    for (case, expected) in cases.iter().zip(&expected) {
        assert_eq!(ours(case), *expected, "{}\n{}", case.source, case.form);
    }
    expected.iter().filter(|value| *value == "ERROR").count()
}

const TWO: &str = "
    (defpackage :a (:use :cl) (:export #:fbm #:shared) (:nicknames :alpha))
    (defpackage \"B\" (:use :cl) (:export :shared \"OTHER\"))
    (in-package :a)
    (defun hash (n) (+ n 1))
    (defun fbm (n) (hash (hash n)))
    (defparameter *table* '(hash fbm car :key))
    (in-package #:b)
    (defun hash (n) (* n 10))
    (in-package :clsl-user)";

#[test]
fn names_are_the_symbols_that_they_are_in_lisp() {
    let cases = [
        ("", "(list (a::hash 1) (b::hash 1) (a:fbm 1) (alpha:fbm 1))"),
        ("", "(list a::*table* 'a:shared 'b:shared 'b::fbm 'hash 'a::car 'keyword:x 'cl:car)"),
        (
            "",
            "(list (eq 'a::hash 'b::hash) (eq 'a::list 'b::list) (string= 'a::hash 'b::hash) (symbol-name 'a:fbm))",
        ),
        ("", "(flet ((hash (n) (- n))) (list (hash 1) (a:fbm 1)))"),
        (
            "",
            "(list (intern \"FBM\" :a) (intern \"NEW\" \"B\") (intern \"FBM\") (intern \"CAR\" 'a))",
        ),
        (
            "",
            "(list (format nil \"~a ~s\" 'a:fbm 'a::hash) (eq '|a:fbm| 'a:fbm) 'A:|FBM| (symbol-name 'a\\:b))",
        ),
        ("", "'a:hash"),
        ("", "'c:hash"),
        ("", "'a:::hash"),
        ("", "(hash 1)"),
        ("", "(intern \"X\" :c)"),
        ("(in-package :c)", "1"),
        ("(in-package :a)", "(list *table* 'b:other 'clsl-user::mine (intern \"HASH\") (hash 1))"),
        (
            "(in-package :a)",
            "(loop for item in *table* when (symbolp item) count item into total finally (return total))",
        ),
        (
            "(in-package :a) (defun scaled (n &key (by 2)) (* n by))",
            "(list (scaled 1 :by 3) (typep 1 'fixnum) (coerce '(1) 'vector))",
        ),
        ("(progn (in-package :a) (defparameter *v* 'here))", "(list clsl-user::*v* 'here)"),
        (
            "(defpackage :c (:use :cl :a)) (in-package :c)",
            "(list (fbm 1) 'fbm 'hash 'a::hash (eq 'shared 'a:shared))",
        ),
        ("(defpackage :c (:use :cl :a :b))", "1"),
        (
            "(defpackage :c (:use :cl :a :b) (:shadow #:shared)) (in-package :c)",
            "'(shared a:shared b:shared)",
        ),
        (
            "(defpackage :c (:use :cl :a :b) (:shadowing-import-from :b #:shared)) (in-package :c)",
            "'(a:shared b:shared)",
        ),
        (
            "(defpackage :c (:use :cl) (:import-from :b #:hash)) (in-package :c)",
            "(list (hash 1) 'b::hash 'a::hash)",
        ),
        ("(defpackage :c (:use :cl :a) (:import-from :b #:shared))", "1"),
        ("(defpackage :c (:use :cl) (:import-from :b #:absent))", "1"),
        ("(defpackage :c (:use :cl) (:shadow #:hash) (:import-from :b #:hash))", "1"),
        ("(defpackage :c (:use :cl :a) (:export #:fbm))", "(list (c:fbm 1) 'c:fbm)"),
        (
            "(defpackage :c (:use :cl) (:shadow #:first)) (in-package :c) (defun first (n) (- n))",
            "(list (first 1) (cl:first '(2)) (eq 'first 'cl:first))",
        ),
        (
            "(defpackage :c (:use :cl) (:local-nicknames (:n :a) (:a :b))) (in-package :c)",
            "(list (n::hash 1) (a::hash 1))",
        ),
        ("(defpackage :c (:use :cl) (:local-nicknames (:n :a)))", "'n:fbm"),
        ("(defpackage :c (:use :cl :nowhere))", "1"),
        ("(defpackage :c (:nicknames :alpha))", "1"),
        ("(defpackage :c (:exports #:x))", "1"),
    ];
    let cases =
        cases.map(|(more, form)| Case { source: format!("{TWO} {more}"), form: form.into() });
    assert_eq!(assert_agree(&cases), 14);
}

#[test]
fn forms_are_left_out_as_in_lisp() {
    let forms = [
        "'(1 #+nil 2 3 #+(or) (4 (5)) #-(and) 6 #+clsl 7 #-clsl 8 #-nil 9)",
        "'(#+(and clsl (not nil)) 1 #+(or nil :clsl) 2 #-(or clsl) 3 #+CLSL 4 #+() 5)",
        "'(#+nil #+nil 1 2 3)",
        "'(#+nil #+clsl 1 2 #+clsl #-clsl 3 4)",
        "'('#+nil 1 2 . #+nil 3 (4))",
        "'(#+nil (nowhere:name #.(error \"no\") 1/0 #p\"x\" #2a((1)) #c(1) #\\nothing a . b . c) 1)",
        "'(#+nil #.(error \"no\") #+nil #*101 #+nil \")\" #+nil #1=(a #1#) 1)",
        "'(1 #+nil)",
        "'(#+(not) 1)",
    ];
    assert_eq!(
        assert_agree(&forms.map(|form| Case { source: String::new(), form: form.into() })),
        2
    );
}

const NAMES: [&str; 4] = ["w1", "w2", "w3", "w4"];

/// A package that names only the `earlier` ones, and then mentions each of [`NAMES`].
fn random_package(random: &mut Random, earlier: u32) -> String {
    let mut text = format!("(defpackage :p{earlier} (:use :cl");
    for used in (0..earlier).filter(|_| random.uint(0..3) == 0) {
        write!(text, " :p{used}").unwrap();
    }
    text.push(')');
    for name in NAMES {
        match random.uint(0..8) {
            0 | 1 => write!(text, " (:shadow #:{name})").unwrap(),
            choice @ (2 | 3) if earlier > 0 => {
                let option = if choice == 2 { "import-from" } else { "shadowing-import-from" };
                write!(text, " (:{option} :p{} #:{name})", random.uint(0..earlier)).unwrap();
            }
            _ => {}
        }
        if random.uint(0..3) == 0 {
            write!(text, " (:export #:{name})").unwrap();
        }
    }
    format!("{text}) (in-package :p{earlier}) (defparameter *all* '({})) ", NAMES.join(" "))
}

#[test]
fn random_packages_agree_with_lisp() {
    let mut random = Random::new(16);
    let case = |_| Case {
        source: (0..5).map(|earlier| random_package(&mut random, earlier)).collect(),
        form: "(list p0::*all* p1::*all* p2::*all* p3::*all* p4::*all*)".into(),
    };
    let refused = assert_agree(&(0..300).map(case).collect::<Vec<_>>());
    assert!((30..270).contains(&refused), "{refused} of 300 are refused");
}
