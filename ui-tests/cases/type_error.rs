clsl::clsl! {
    (define-function half ((n :int))
      (/ n 2))

    (define-shader tinted :fragment ((uv :vec2) &uniform (tint :vec3))
      (vec4 (+ uv tint) 1))
}

// What the broken shader would have defined causes no more errors.
fn main() {
    let _ = tinted::FRAGMENT;
}
