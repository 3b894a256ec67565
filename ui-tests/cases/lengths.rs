// `length` of a float vector, used as GLSL's is.
clsl::clsl! {
    (define-function ring ((uv :vec2)) (- (length (- uv 0.5)) 0.25))
    (define-function disc ((uv :vec2)) (let ((d (length uv))) (smoothstep 0.3 0.4 d)))
    (define-function inside-p ((uv :vec2)) (< (length uv) 1))
}

fn main() {}
