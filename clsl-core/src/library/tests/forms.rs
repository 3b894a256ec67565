//! Forms, and their values as Lisp prints them.

use crate::{DiagnosticKind, Library};

const DEFINITIONS: &str = "
(define-struct spot (at :vec2) (lit :bool) (weights (:array :int 2)))
(define-function collatz ((n :int))
  (let ((steps 0))
    (loop (when (= n 1) (return steps))
          (setf n (case (mod n 2) (0 (truncate n 2)) (t (1+ (* 3 n)))))
          (incf steps))))
(define-function rash ((a :int) (b :int))
  (declare (optimize (safety 0)))
  (mod a b))";

fn library() -> Library {
    let mut library = Library::new();
    library.load_all(&[("definitions.clsl", DEFINITIONS)]).unwrap();
    library
}

#[test]
fn values_print_as_in_lisp() {
    let mut library = library();
    for (form, printed) in [
        ("(values t nil -3 (uint 7) 1.5 1d0)", "T NIL -3 7 1.5 1.0d0"),
        ("(values)", ""),
        ("(floor (collatz 27) 10)", "11 1"),
        ("(complex 1.0 2.0)", "#C(1.0 2.0)"),
        ("(dfloat 1.0000000009313226d0)", "1.0000000009313226d0"),
        ("(dfvec2 (dfloat 1.0000000009313226d0) (dfloat 2.0))", "#(1.0000000009313226d0 2.0d0)"),
        ("(mat2 1 2 3 4)", "#(#(1.0 2.0) #(3.0 4.0))"),
        (
            "(make-spot :at (vec2 1 2) :lit t :weights (vector 3 4))",
            "#S(SPOT :AT #(1.0 2.0) :LIT T :WEIGHTS #(3 4))",
        ),
        ("(let ((zero 0.0)) (/ -1.0 zero))", "#<SINGLE-FLOAT NEGATIVE-INFINITY>"),
    ] {
        assert_eq!(library.eval(form).unwrap(), printed, "{form}");
    }
}

#[test]
fn an_undefined_operation_is_an_error_at_its_form() {
    let error = library().eval("(1+ (rash 1 0))").unwrap_err();
    let fault = &error.diagnostics()[0];
    assert_eq!(fault.kind(), DiagnosticKind::Shader);
    assert_eq!(fault.definition(), Some("rash"));
    assert_eq!(&DEFINITIONS[fault.location().unwrap().range()], "(mod a b)");
}
