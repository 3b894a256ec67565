clsl::clsl! {
    (import "light.clsl")

    (define-shader ball :fragment ((normal :vec3) &uniform (sun :vec3))
    (let ((lit /* ☀ 🌍 */ (brightness (normalise normal) sun)))
    (vec4 (vec3 lit) 1)))
}

fn brightness( ) {}
