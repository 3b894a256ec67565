//! A compute pass makes waves, and a material draws them.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat, TextureUsages};
use clsl::Convert;
use clsl_bevy::{
    Bind, Bindings, Clsl, ClslCompute, ClslComputePlugin, ClslMaterial, ClslMaterialPlugin, Gpu,
};

clsl::include_clsl!(#![target(webgpu)] #![clip_space(y_up)] "shaders/pond.clsl");

const SIZE: u32 = 256;

pub fn plugin(app: &mut App) {
    app.add_plugins(ClslComputePlugin::<Ripples>::default())
        .add_plugins(ClslMaterialPlugin::<Water>::default())
        .add_plugins(ClslMaterialPlugin::<Buoy>::default())
        .add_systems(Startup, spawn)
        .add_systems(Update, advance);
}

#[derive(Resource, Clone)]
struct Ripples {
    time: f32,
    waves: Handle<Image>,
}

impl Bind for Ripples {
    fn program() -> &'static clsl::Program {
        &ripples::webgpu::PROGRAM
    }

    fn bind(&self, gpu: &Gpu) -> Option<Bindings> {
        let block = gpu.uniform(&ripples::MaterialFields { time: self.time }.padded());
        Some(ripples::wgpu_29::material::Resources { block, waves: gpu.view(&self.waves)? }.into())
    }
}

impl ClslCompute for Ripples {
    fn workgroups(&self) -> [u32; 3] {
        ripples::workgroups([SIZE, SIZE, 1])
    }
}

#[derive(Clone, TypePath)]
struct Water {
    tint: Vec3,
    waves: Handle<Image>,
}

impl Bind for Water {
    fn program() -> &'static clsl::Program {
        &pond::webgpu::PROGRAM
    }

    fn bind(&self, gpu: &Gpu) -> Option<Bindings> {
        let block = gpu.uniform(&pond::MaterialFields { tint: self.tint.to_field() }.padded());
        Some(pond::wgpu_29::material::Resources { block, waves: gpu.sampled(&self.waves)? }.into())
    }
}

impl ClslMaterial for Water {
    const PREPASS: bool = false;
}

#[derive(Clone, TypePath)]
struct Buoy;

impl Bind for Buoy {
    fn program() -> &'static clsl::Program {
        &buoy::webgpu::PROGRAM
    }

    fn bind(&self, _: &Gpu) -> Option<Bindings> {
        Some(Bindings::default())
    }
}

impl ClslMaterial for Buoy {}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    let mut waves = Image::new_uninit(
        Extent3d { width: SIZE, height: SIZE, depth_or_array_layers: 1 },
        TextureDimension::D2,
        TextureFormat::Rgba16Float,
        RenderAssetUsages::RENDER_WORLD,
    );
    waves.texture_descriptor.usage |= TextureUsages::STORAGE_BINDING;
    let waves = assets.add(waves);
    commands.insert_resource(Ripples { time: 0.0, waves: waves.clone() });

    let surface = Plane3d::default().mesh().size(4.0, 4.0).subdivisions(128).build();
    let water = Clsl(Water { tint: Vec3::new(0.03, 0.25, 0.45), waves });
    commands.spawn((Mesh3d(assets.add(surface)), MeshMaterial3d(assets.add(water))));

    let (ball, buoy) = (assets.add(Mesh::from(Sphere::new(0.3))), assets.add(Clsl(Buoy)));
    for (x, lean) in [(-1.2, 0.5), (1.2, -0.5)] {
        let place = Transform::from_xyz(x, 0.15, 0.0).with_rotation(Quat::from_rotation_z(lean));
        commands.spawn((Mesh3d(ball.clone()), MeshMaterial3d(buoy.clone()), place));
    }
    // One of Bevy's own materials, under the same light.
    let white = assets
        .add(StandardMaterial { reflectance: 0.0, ..Color::linear_rgb(0.9, 0.9, 0.9).into() });
    commands.spawn((Mesh3d(ball), MeshMaterial3d(white), Transform::from_xyz(0.0, 0.6, 0.0)));

    let sun = DirectionalLight { illuminance: 3000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(2.0, 3.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y)));
}

fn advance(time: Res<Time>, mut ripples: ResMut<Ripples>) {
    ripples.time = time.elapsed_secs();
}
