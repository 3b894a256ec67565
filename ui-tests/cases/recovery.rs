// Each independent mistake is reported, and nothing that follows from one.
clsl::clsl! {
    (define-macro checked (size) (if (evenp size) size (error "~a is odd" size)))
    (define-macro halved (form) ~(/ ,form 2))
    (define-function broken ((count :int))
      (let ((half (halved count)))
        (vec3 (* half 2) red (checked 3))))
    (define-shader caller :fragment () (vec4 (broken 1) 1))
    (define-program whole :fragment caller)
}

fn main() {}
