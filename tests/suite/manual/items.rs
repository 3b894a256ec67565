//! The examples of `docs/rust.md` and `docs/targets.md`.

use std::fs;
use std::path::Path;

use super::Outcome;

mod macros {
    clsl::clsl! {
        (define-shader fill :fragment (&uniform (color :vec4)) color)
    }

    mod shaders {
        clsl::include_clsl!(#![strip] "shaders/sky.clsl");
    }
}

clsl::clsl! {
    (define-shader place :vertex
        ((corner :vec3) (uv :vec2) &uniform (camera :mat4 :group :frame))
      (values (* camera (vec4 corner 1)) uv))

    (define-shader paint :fragment
        ((uv :vec2) &uniform (fade :float) (tint :vec3) (face :sampler2d))
      (* (sample face uv) (vec4 tint fade)))

    (define-program card "A textured card." :vertex place :fragment paint)
}

fn generated_items() {
    // The SPIR-V of each stage.
    let stages: [&[u32]; 2] = [card::VERTEX, card::FRAGMENT];
    // The code together with its reflection.
    let program: &clsl::Program = &card::PROGRAM;
    // The source text, which a `Library` can load at run time.
    let source: clsl::Source = card::SOURCE;

    // One element of the vertex buffer, and the layout of that buffer.
    let vertex = card::Vertex { corner: [0.0; 3], uv: [0.0; 2] };
    let layout: clsl::VertexLayout = card::Vertex::LAYOUT;

    // The uniform block of each group, and where to bind one.
    let frame = card::Frame { camera: [[0.0; 4]; 4] };
    let material = card::Material { fade: 1.0, tint: [1.0; 3], ..Default::default() };
    let (group, binding) = (card::Material::GROUP, card::Material::BINDING);

    // Where to bind the texture.
    let face: clsl::Binding = card::bindings::FACE;
}

fn structs_without_padding() {
    let block: card::Material = card::MaterialFields { fade: 1.0, tint: [1.0, 0.8, 0.6] }.into();
    const PLAIN: card::Material = card::MaterialFields { fade: 0.0, tint: [1.0; 3] }.padded();
}

pub mod common {
    clsl::include_clsl!("shaders/common.clsl");
}

mod scene {
    clsl::include_clsl!(#![shared("shaders/common.clsl" = super::common)] "shaders/sky.clsl");
}

fn conversions() {
    use clsl::Convert;

    let frame = card::Frame { camera: glam::Mat4::IDENTITY.to_field() };
    let camera = glam::Mat4::from_field(frame.camera);
}

fn stored_reflection(folder: &Path) -> Outcome {
    let text = fs::read_to_string(folder.join("blur.json"))?;
    let reflection: clsl::Reflection = serde_json::from_str(&text)?;
    // `program` has everything but the code. `load` reads the code too.
    let size = reflection.program().workgroup_size();
    let program = reflection.load(|file| fs::read(folder.join(file)))?;
    Ok(())
}

fn targets() {
    clsl::include_clsl!(#![target(vulkan, opengl, webgpu)] "shaders/sky.clsl");

    let spirv: &[u32] = sky::FRAGMENT;
    let glsl: &str = sky::opengl::FRAGMENT;
    let wgsl: &str = sky::webgpu::SOURCE;
    let program: &clsl::Program = &sky::opengl::PROGRAM;
}
