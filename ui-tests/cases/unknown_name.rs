clsl::clsl! {
    (define-shader lit :fragment ((normal :vec3) &uniform (base-color :vec3))
      (vec4 (* base-colour (normalise normal)) 1))
}

fn main() {}
