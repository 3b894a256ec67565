// Parameters, calls and functions as arguments.
clsl::clsl! {
    (define-function untyped () (flet ((own (gain) gain)) 1))
    (define-function blend ((from :vec3) (to :vec3)) (mix from to 0.5))
    (define-function too-few () (blend (vec3 0)))
    (define-function wrong ((uv :vec2)) (blend uv (vec3 0)))
    (define-function factorial ((n :int)) (if (zerop n) 1 (* n (factorial (1- n)))))
    (define-function closure () (let ((twice (lambda (x) (* 2 x)))) 1))
}

fn main() {}
