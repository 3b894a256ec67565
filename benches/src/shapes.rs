//! The ways in which a source can grow, for the benchmark of scaling.

/// The name of a way for a source to grow, and a function that generates the source with a given number of items.
pub type Shape = (&'static str, fn(usize) -> String);

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| item(index) + "\n").collect()
}

/// Generates a compute shader. Its barrier is in a loop, so that its uniformity is analysed.
fn shader(name: &str, uniforms: &str, body: &str) -> String {
    format!(
        "(define-shader {name} (:compute :workgroup-size (64))
             (&uniform (n :int) (data (:array :int) :storage :read-write) {uniforms})
           (let ((sum 0)) {body} (dotimes (i n) (barrier)) (setf (aref data 0) sum)))"
    )
}

fn main(body: &str) -> String {
    shader("main", "", body)
}

pub const SHAPES: &[Shape] = &[
    ("functions", |count| {
        each(count, |i| format!("(define-function f{i} ((n :int)) (if (< n {i}) (* n n) (- n))) "))
            + &main(&each(count, |i| format!("(incf sum (f{i} n))")))
    }),
    ("a chain of calls", |count| {
        each(count, |i| format!("(define-function f{i} ((n :int)) (barrier) (1+ (f{} n)))", i + 1))
            + &format!("(define-function f{count} ((n :int)) n)")
            + &main("(setf sum (f0 n))")
    }),
    ("statements", |count| main(&each(count, |i| format!("(incf sum (aref data (+ n {i})))")))),
    ("variables and branches", |count| {
        main(&each(count, |i| format!("(let ((v n)) (when (< v {i}) (incf v)) (incf sum v))")))
    }),
    ("variables in one scope", |count| {
        let steps = each(count, |i| format!("(when (< n {i}) (incf v{i})) (incf sum v{i})"));
        main(&format!("(let ({}) {steps})", each(count, |i| format!("(v{i} n)"))))
    }),
    ("loops", |count| main(&each(count, |i| format!("(dotimes (i n) (incf sum (* i {i})))")))),
    ("exits from a loop", |count| {
        let exit = |i| format!("(let ((v n)) (incf v) (when (= v {i}) (return)) (incf sum v))");
        main(&format!("(dotimes (i n) {})", each(count, exit)))
    }),
    ("keys of a case", |count| {
        let clause = |i| format!("({i} (let ((v n)) (incf v) (incf sum v)))");
        main(&format!("(case n {})", each(count, clause)))
    }),
    ("clauses of a cond", |count| {
        // Use a quarter of the count, since more clauses would exceed SPIR-V's limits.
        let (count, clause) = (count / 4, |i| format!("((= n {i}) (incf v{i}))"));
        let sums = each(count, |i| format!("(incf sum v{i})"));
        let bindings = each(count, |i| format!("(v{i} n)"));
        main(&format!("(let ({bindings}) (cond {}) {sums})", each(count, clause)))
    }),
    ("local functions", |count| {
        let functions = each(count, |i| format!("(g{i} () (incf sum {i}))"));
        main(&format!("(flet ({functions}) {})", each(count, |i| format!("(g{i})"))))
    }),
    ("programs", |count| {
        each(count, |i| {
            shader(&format!("s{i}"), "", "(incf sum n)")
                + &format!("(define-program p{i} :compute s{i})")
        })
    }),
    ("structs", |count| {
        each(count, |i| format!("(define-struct s{i} (a :int) (b :vec4))"))
            + &main(&each(count, |i| format!("(incf sum (s{i}-a (make-s{i} :a n :b (vec4 0))))")))
    }),
    ("structs in a buffer", |count| {
        let uniforms = each(count, |i| format!("(u{i} s{i})"));
        each(count, |i| format!("(define-struct s{i} (a :int) (b :vec4))"))
            + &shader("main", &uniforms, &each(count, |i| format!("(incf sum (s{i}-a u{i}))")))
    }),
    ("uniforms", |count| {
        let uniforms = each(count, |i| format!("(u{i} :int)"));
        shader("main", &uniforms, &each(count, |i| format!("(incf sum u{i})")))
    }),
    ("atomic slots", |count| {
        let body = each(count, |i| format!("(atomic-incf (counts-c{i} counts))"));
        format!("(define-struct counts {})", each(count, |i| format!("(c{i} :int)")))
            + &shader("main", "(counts counts :storage :read-write)", &body)
    }),
    ("textures", |count| {
        let body = each(count, |i| format!("(incf sum (x (texture-size t{i})))"));
        shader("main", &each(count, |i| format!("(t{i} :sampler2d)")), &body)
    }),
    ("buffers", |count| {
        let uniforms = each(count, |i| format!("(b{i} (:array :int) :storage :read)"));
        shader("main", &uniforms, &each(count, |i| format!("(incf sum (aref b{i} n))")))
    }),
    ("macros", |count| {
        each(count, |i| format!("(define-macro m{i} (form) `(+ ,form {i}))"))
            + &main(&each(count, |i| format!("(incf sum (m{i} n))")))
    }),
    ("enums", |count| {
        let body = each(count, |i| format!("(incf sum (ecase u{i} (:one 1) (:two 2)))"));
        each(count, |i| format!("(define-enum e{i} :one :two)"))
            + &shader("main", &each(count, |i| format!("(u{i} e{i})")), &body)
    }),
    ("keys of an enum", |count| {
        let body = format!("(incf sum (ecase u {}))", each(count, |i| format!("(:k{i} {i})")));
        format!("(define-enum e {})", each(count, |i| format!(":k{i}")))
            + &shader("main", "(u e)", &body)
    }),
    ("options", |count| {
        each(count, |i| format!("(define-option +o{i}+ t)"))
            + &main(&each(count, |i| format!("(when +o{i}+ (incf sum {i}))")))
    }),
    ("members of a group", |count| {
        format!("(define-group :frame {})", each(count, |i| format!("(u{i} :int)")))
            + &main(&each(count, |i| format!("(incf sum u{i})")))
    }),
    ("global variables", |count| {
        each(count, |i| format!("(define-variable *v{i}* :int 0)"))
            + &main(&each(count, |i| format!("(incf *v{i}* n) (incf sum *v{i}*)")))
    }),
    ("shared variables", |count| {
        each(count, |i| format!("(define-shared v{i} :int)"))
            + &main(&each(count, |i| format!("(incf sum (atomic-incf v{i}))")))
    }),
    ("type aliases", |count| {
        each(count, |i| format!("(define-type-alias a{i} :int)"))
            + &main(&each(count, |i| format!("(incf sum (the a{i} n))")))
    }),
    ("generic functions", |count| {
        each(count, |i| format!("(define-function f{i} (x) (+ x {i}))"))
            + &main(&each(count, |i| format!("(incf sum (+ (f{i} n) (round (f{i} (float n)))))")))
    }),
    ("inout parameters", |count| {
        each(count, |i| format!("(define-function f{i} ((x :int :inout t)) (incf x {i}))"))
            + &main(&each(count, |i| format!("(f{i} sum)")))
    }),
    ("packages", |count| {
        // A library has at most 256.
        let count = count / 20;
        let package = |i| {
            format!(
                "(defpackage :p{i} (:use :clsl) (:export #:f)) (in-package :p{i})
                 (define-function f ((n :int)) (+ n {i}))"
            )
        };
        each(count, package)
            + "(in-package :clsl-user)"
            + &main(&each(count, |i| format!("(incf sum (p{i}:f n))")))
    }),
    ("hit groups", |count| {
        let hit = |i| format!("(define-shader h{i} :closest-hit (&payload (n :int)) (incf n {i}))");
        each(count, hit)
            + &format!(
                "(define-shader camera :ray-generation ())
                 (define-ray-program main :generate camera :hit ({}))",
                each(count, |i| format!("(:closest h{i})"))
            )
    }),
];

/// Ways for the input of a REPL to grow.
pub const SESSIONS: &[Shape] = &[
    ("definitions", |count| {
        "(define-function f0 ((n :int)) n)\n".to_owned()
            + &each(count, |i| format!("(define-function f{} ((n :int)) (+ (f{i} n) {i}))", i + 1))
    }),
    ("definitions of all kinds", |count| {
        each(count / 5, |i| {
            format!(
                "(defconstant +c{i}+ {i})\n(define-struct s{i} (a :int))\n\
                 (define-macro m{i} (form) `(+ ,form +c{i}+))\n{}\n(define-program p{i} :compute s{i})",
                shader(
                    &format!("s{i}"),
                    "",
                    &format!("(incf sum (m{i} (s{i}-a (make-s{i} :a n))))")
                )
            )
        })
    }),
    ("definitions and calls", |count| {
        each(count, |i| format!("(define-function f{i} ((n :int)) (* n {i}))\n(f{i} 2)"))
    }),
];
