// Stages that do not fit together.
clsl::clsl! {
    (define-shader place :vertex (&uniform (gain :float)) (values (vec4 gain) (vec2 0)))
    (define-shader paint :fragment ((color :vec3)) (vec4 color 1))
    (define-shader plain :fragment () (vec4 1))
    (define-shader counted :fragment ((uv :vec2) &uniform (gain :int)) (vec4 1))
    (define-program misspelled :vertex plase :fragment paint)
    (define-program swapped :vertex paint)
    (define-program unlike :vertex place :fragment paint)
    (define-program fitting :vertex place :fragment plain)
    (define-program two-gains :vertex place :fragment counted)
}

fn main() {}
