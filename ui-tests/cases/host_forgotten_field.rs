clsl::clsl! {
    (define-shader card :fragment (&uniform (fade :float) (tint :vec3))
      (vec4 tint fade))
}

fn main() {
    let _: card::Material = card::MaterialFields { tint: [1.0; 3] }.into();
}
