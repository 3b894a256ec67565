// Nothing converts silently.
clsl::clsl! {
    (define-function scaled ((count :int) (gain :float)) (* count gain))
    (define-function tinted ((uv :vec2) (tint :vec3)) (+ uv tint))
    (define-function whole ((gain :float)) (int gain))
    (define-function truthy ((count :int)) (if count 1 0))
    (define-function total ((gain :float)) (let ((sum 0)) (setf sum gain)))
}

fn main() {}
