// Shaders whose stage, parameters or results are wrong.
clsl::clsl! {
    (define-shader pixel :pixel () (vec4 1))
    (define-shader unsized :compute ())
    (define-shader flat :vertex ((corner :vec3)) corner)
    (define-shader fed (:compute :workgroup-size (64)) ((count :int)))
    (define-shader crowded :vertex ((a :vec4 :location 0) (b :vec4 :location 0)) a)
    (define-shader lost :fragment () (vec4 (float (vertex-index))))
    (define-shader vague :vertex (&uniform (heights :sampler2d)) (sample heights (vec2 0)))
}

fn main() {}
