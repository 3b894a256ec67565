clsl::clsl! {
    (define-struct clash (max-depth :float) (max_depth :float))
    (define-uniform *sun* :vec3)
    (define-shader two-suns :fragment (&uniform (sun :vec3) (limits clash))
      (vec4 (+ sun *sun*) (clash-max-depth limits)))
}

fn main() {}
