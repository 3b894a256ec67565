//! Keeps a program's WGSL among Bevy's shader assets.

use std::marker::PhantomData;

use bevy::asset::uuid::Uuid;
use bevy::pbr::MATERIAL_BIND_GROUP_INDEX;
use bevy::prelude::*;
use clsl::{Program, Stage};

/// The set of clsl's default group, `:material`.
pub const MATERIAL_GROUP: u32 = 1;

/// The asset of an embedded program. Bevy asks a material for it with no world at hand, so it is known by the program's address.
pub fn handle(program: &'static Program) -> Handle<Shader> {
    let address = std::ptr::from_ref(program).addr() as u64;
    Handle::Uuid(Uuid::from_u64_pair(u64::from_be_bytes(*b"clslbevy"), address), PhantomData)
}

/// Makes `code` the shader of `embedded`. Bevy then builds that one's pipelines again.
pub fn set(shaders: &mut Assets<Shader>, embedded: &'static Program, code: &Program) -> Result {
    let mut text = clsl::wgpu_29::wgsl(code).into_owned();
    if !code.stages().contains(Stage::Compute) {
        // Bevy has its own use for that set, and binds a material at another.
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
/// If the program has what no pipeline of Bevy's can be given.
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
