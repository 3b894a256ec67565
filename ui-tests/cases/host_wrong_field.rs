use clsl::Convert;

clsl::clsl! {
    (define-shader card :fragment (&uniform (tint :vec4) (offset :vec2) (steps :int) (fade :float))
      (* tint fade (x offset) (float steps)))
}

fn main() {
    let _ = card::Material {
        tint: [1.0, 0.5, 0.25],
        offset: mint::Vector3::<f32>::from([0.0; 3]).to_field(),
        steps: 4u32,
        fade: 1.0,
    };
}
