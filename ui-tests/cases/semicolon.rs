// The words of the comment are not taken for code, and the code is still checked.
clsl::clsl! {
    ;; A Lisp comment (with an aside); and more
    (define-shader grey :fragment () (vec4 half))
}

fn main() {}
