// Branches, loops and several values.
clsl::clsl! {
    (define-function no-else ((lit :bool)) (+ 1 (if lit 1)))
    (define-function unlike ((lit :bool)) (norm (if lit (vec2 0) (vec3 0))))
    (define-function by-float ((gain :float)) (case gain (0 1) (otherwise 2)))
    (define-function extended () (loop for i below 4 collect i))
    (define-function early ((gain :float)) (return gain))
    (define-function one-value ((gain :float)) (multiple-value-bind (a b) (sqrt gain) (+ a b)))
}

fn main() {}
