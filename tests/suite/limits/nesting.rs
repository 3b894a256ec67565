//! The sources that take the most stack. Each defines a function `f` of an integer.

/// A shader `s` that calls `f`.
pub const SHADER: &str = "(define-shader s (:compute :workgroup-size (1)) (&uniform (n :int :storage :read-write)) (setf n (f n)))";

pub fn nested(opener: &str, closer: &str, depth: usize) -> String {
    format!("(define-function f ((n :int)) {}n{})", opener.repeat(depth), closer.repeat(depth))
}

/// Each kind of form, nested as deeply as it may be, with an argument and the value that `f` gives for it.
pub fn to_the_limit() -> Vec<(String, i32, i32)> {
    vec![
        (nested("(1+ ", ")", 254), 0, 254),
        (nested("(if (< n 0) 0 ", ")", 250), 7, 7),
        (nested("(let ((n (1+ n))) ", ")", 250), 0, 250),
        (nested("(setf n ", ")", 250), 7, 7),
        (nested("(aref (vector 0 1) ", ")", 250), 1, 1),
        (nested("(case n (0 0) (t ", "))", 125), 7, 7),
        (nested("(funcall (lambda (n) ", ") n)", 120), 7, 7),
        (nested("(flet ((g () ", ")) (g))", 80), 7, 7),
        (nested("(x (map :ivec2 #'+ (ivec2 ", ")))", 80), 7, 7),
        (nested("(dotimes (i 1 0) (return ", "))", 40), 7, 7),
        (nested("(block b ", ")", 250), 7, 7),
        (nested("(do () (t ", "))", 120), 7, 7),
        (nested("(loop repeat 1 sum ", ")", 60), 7, 7),
    ]
}

/// Macros that nest each kind of form until the limit stops them.
pub fn without_end() -> Vec<String> {
    let endless = |expansion: &str| {
        format!("(define-macro again (form) `{expansion}) (define-function f ((n :int)) (again n))")
    };
    [
        "(again (1+ ,form))",
        "(again ,form)",
        "(flet ((g () (again ,form))) (g))",
        "(block b (again ,form))",
        "(dotimes (i (again ,form)))",
        "(do ((i 0 (again ,form))) (t))",
        "(loop for i below 2 for j = 0 then (again ,form))",
        "(loop when t minimize (again ,form))",
        "(make-array (again 1) :initial-element 0)",
        "(the (:array :int (again 1)) 0)",
    ]
    .map(endless)
    .into()
}
