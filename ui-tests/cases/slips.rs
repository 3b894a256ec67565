// Habits from Rust and GLSL.
clsl::clsl! {
    (define-function commas ((gain :float)) (vec2 gain, 1))
    (define-function suffix () 1.0f32)
    (define-function hexadecimal () 0xFF)
    (define-function negated ((gain :float)) -gain)
    (define-function indexed ((row (:array :float 4))) row[0])
    (define-function called ((gain :float)) sqrt(gain))
    (define-function colon ((gain: f32)) 1)
    (define-function braces ((gain :float)) { gain })
}

fn main() {}
