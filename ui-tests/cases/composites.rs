// Vectors, arrays and structs.
clsl::clsl! {
    (define-struct lamp (color :vec3) (reach :float))
    (define-function short ((uv :vec2)) (vec4 uv 1))
    (define-function mixed ((cell :ivec2)) (vec2 cell))
    (define-function depth ((uv :vec2)) (z uv))
    (define-function past ((row (:array :float 4))) (aref row 4))
    (define-function between ((row (:array :float 4)) (at :float)) (aref row at))
    (define-function half-made () (make-lamp :color (vec3 1)))
    (define-function misspelled ((one lamp)) (slot-value one 'raech))
    (define-function no-lamp ((color :vec3)) (lamp-reach color))
}

fn main() {}
