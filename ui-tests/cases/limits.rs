// Input past a limit.
clsl::clsl! {
    (define-macro again (form) ~(again ,form))
    (define-function endless () (again 1))
    (define-macro spin () (loop))
    (define-function stuck () (spin))
    (define-type-alias vast (:array :vec4 200000000))
}

fn main() {}
