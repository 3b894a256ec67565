use clsl::ash_0_38::{StorageBuffer, StorageImage, UniformBuffer};

clsl::clsl! {
    (define-shader card :fragment ((uv :vec2) &uniform (time :float :group :frame) (tint :vec4)
                                   (face :sampler2d) (weights (:array :float) :storage :read))
      (* time tint (sample face uv) (aref weights 0)))
}

fn bind(frame: UniformBuffer<card::Frame>, image: StorageImage, counts: StorageBuffer<[u32]>) {
    let _ = card::ash_0_38::material::Resources {
        block: frame,
        face: image,
        weights: counts,
    };
}

fn main() {
    let _ = bind;
}
