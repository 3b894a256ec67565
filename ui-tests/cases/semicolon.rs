clsl::clsl! {
    ;; A Lisp comment
    (define-shader grey :fragment () (vec4 0.5))
}

fn main() {}
