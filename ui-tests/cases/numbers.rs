// Written numbers, and arithmetic.
clsl::clsl! {
    (define-function half ((count :int)) (/ count 2))
    (define-function third-of ((gain :float)) (* gain 1/3))
    (define-function below ((count :uint)) (+ count -1))
    (define-function infinite () (/ 1.0 0))
    (define-function nearer ((a :vec3) (b :vec3)) (if (< a b) a b))
    (define-function clamped ((gain :float)) (clamp gain 0))
    (define-function planar ((a :vec2)) (cross a a))
}

fn main() {}
