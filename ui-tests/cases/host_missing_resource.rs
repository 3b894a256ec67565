use clsl::ash_0_38::{CombinedImageSampler, UniformBuffer};

clsl::clsl! {
    (define-shader card :fragment ((uv :vec2) &uniform (tint :vec4) (face :sampler2d) (wear :sampler2d))
      (* tint (sample face uv) (sample wear uv)))
}

fn bind(block: UniformBuffer<card::Material>, face: CombinedImageSampler) {
    let _ = card::ash_0_38::material::Resources { block, face };
}

fn main() {
    let _ = bind;
}
