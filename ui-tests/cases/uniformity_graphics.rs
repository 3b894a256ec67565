// Derivatives that some fragments miss.
clsl::clsl! {
    (define-shader masked :fragment ((uv :vec2) &uniform (atlas :sampler2d))
      (if (plusp (x uv)) (sample atlas uv) (vec4 0)))
    (define-shader edged :fragment ((height :float))
      (vec4 (if (plusp height) (dfdx height) 0)))
}

fn main() {}
