//! Keeps a program's WGSL among Bevy's shader assets.

use std::marker::PhantomData;

use bevy::asset::uuid::Uuid;
use bevy::pbr::MATERIAL_BIND_GROUP_INDEX;
use bevy::prelude::*;
use clsl::{Program, Stage};

/// The set of clsl's default group, `:material`.
pub const MATERIAL_GROUP: u32 = 1;

/// The handle of an embedded program's shader asset. Bevy asks a material for this handle without access to the world,
/// so the handle is derived from the program's address.
pub fn handle(program: &'static Program) -> Handle<Shader> {
    let address = std::ptr::from_ref(program).addr() as u64;
    Handle::Uuid(Uuid::from_u64_pair(u64::from_be_bytes(*b"clslbevy"), address), PhantomData)
}

/// Sets the shader asset of `embedded` to the WGSL of `code`. Bevy then rebuilds the pipelines that use the asset.
pub fn set(shaders: &mut Assets<Shader>, embedded: &'static Program, code: &Program) -> Result {
    let mut text = clsl::wgpu_29::wgsl(code).into_owned();
    if !code.stages().contains(Stage::Compute) {
        // Bevy uses clsl's material set for something else, and binds materials at another index.
        let [ours, bevys] = [MATERIAL_GROUP as usize, MATERIAL_BIND_GROUP_INDEX]
            .map(|set| format!("@group({set})"));
        text = text.replace(&ours, &bevys);
    }
    let shader = Shader::from_wgsl(text, format!("clsl/{}.wgsl", code.name()));
    Ok(shaders.insert(&handle(embedded), shader)?)
}

/// Adds the shader of `program`, and watches its sources.
///
/// # Panics
///
/// If the program has push constants or a dynamic buffer, which this crate cannot supply to a Bevy pipeline.
pub fn add(app: &mut App, program: &'static Program) {
    let name = program.name();
    assert!(
        program.blocks().all(|block| block.binding().is_some()),
        "`{name}` has push constants, which nothing sets here: give its `:group :push` uniforms another group"
    );
    assert!(
        !program.bindings().any(|binding| binding.is_dynamic()),
        "`{name}` has a `:dynamic` buffer, which nothing gives an offset here: remove that option"
    );
    app.add_systems(PreStartup, move |mut shaders: ResMut<Assets<Shader>>| {
        set(&mut shaders, program, program)
    });
    #[cfg(all(feature = "reload", not(target_family = "wasm")))]
    crate::reload::watch(app, program);
}
