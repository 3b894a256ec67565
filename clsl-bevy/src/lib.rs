//! Materials and compute passes for [Bevy](bevy) 0.19, written in [clsl].
//!
//! A type that implements [`Bind`] names a program, and fills the `Resources` that clsl has generated for it.
//! Every layout comes from the program's reflection. With the feature `reload`, an edit to a shader shows
//! while the app runs.
//!
//! | To | Implement | Add |
//! |---|---|---|
//! | draw meshes | [`ClslMaterial`] | [`ClslMaterialPlugin`], and assets of [`Clsl`] |
//! | run a compute shader in each frame | [`ClslCompute`] | [`ClslComputePlugin`], and your type as a resource |
//!
//! A shader reads Bevy's camera, lights, time and transforms through `(import "scene.clsl" :crate clsl_bevy)`.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use clsl_bevy::{Bind, Bindings, Clsl, ClslMaterial, ClslMaterialPlugin, Gpu};
//!
//! clsl::clsl! {
//!     #![target(webgpu)]
//!     (define-shader glow :fragment ((world :vec4) (normal :vec3) &uniform (tint :vec3))
//!       (vec4 (* tint (max 0 (y normal))) 1))
//! }
//!
//! #[derive(Clone, TypePath)]
//! struct Glow(Vec3);
//!
//! impl Bind for Glow {
//!     fn program() -> &'static clsl::Program {
//!         &glow::webgpu::PROGRAM
//!     }
//!
//!     fn bind(&self, gpu: &Gpu) -> Option<Bindings> {
//!         let block = gpu.uniform(&glow::MaterialFields { tint: self.0.into() }.padded());
//!         Some(glow::wgpu_29::material::Resources { block }.into())
//!     }
//! }
//!
//! impl ClslMaterial for Glow {}
//!
//! fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
//!     let (ball, material) = (Mesh::from(Sphere::default()), Clsl(Glow(Vec3::X)));
//!     commands.spawn((Mesh3d(assets.add(ball)), MeshMaterial3d(assets.add(material))));
//!     commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 0.0, 3.0)));
//! }
//!
//! fn main() {
//!     let plugins = (DefaultPlugins, ClslMaterialPlugin::<Glow>::default());
//!     App::new().add_plugins(plugins).add_systems(Startup, spawn).run();
//! }
//! ```

mod bind;
mod compute;
mod material;
#[cfg(all(feature = "reload", not(target_family = "wasm")))]
mod reload;
mod shader;

use bevy::pbr::{GpuDirectionalLight, MeshUniform};
use bevy::render::render_resource::ShaderSize;

pub use bind::{Bind, Bindings, Gpu};
pub use compute::{ClslCompute, ClslComputePlugin};
pub use material::{Clsl, ClslMaterial, ClslMaterialPlugin};

clsl::export_clsl!(#![target(webgpu)] scene);

// The shaders index Bevy's arrays of these types, so the build must fail if a release of Bevy changes their size.
const _: () = assert!(size_of::<scene::Placement>() as u64 == MeshUniform::SHADER_SIZE.get());
const _: () = assert!(size_of::<scene::Sun>() as u64 == GpuDirectionalLight::SHADER_SIZE.get());
