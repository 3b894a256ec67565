//! A clsl program as a material of Bevy's meshes.

use std::marker::PhantomData;

use bevy::ecs::system::SystemParamItem;
use bevy::mesh::{MeshVertexAttribute, MeshVertexBufferLayoutRef};
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, AsBindGroupError, BindGroupLayout, BindGroupLayoutEntry, RenderPipelineDescriptor,
    SpecializedMeshPipelineError, UnpreparedBindGroup,
};
use bevy::render::renderer::RenderDevice;
use bevy::shader::ShaderRef;
use clsl::wgpu_29::LayoutEntries;
use clsl::{ClipSpace, Stage, VertexInput};

use crate::bind::GpuAssets;
use crate::shader::{self, MATERIAL_GROUP};
use crate::{Bind, Gpu};

/// The mesh attribute that each vertex input reads, by the input's name.
const ATTRIBUTES: [(&str, MeshVertexAttribute); 6] = [
    ("position", Mesh::ATTRIBUTE_POSITION),
    ("normal", Mesh::ATTRIBUTE_NORMAL),
    ("uv", Mesh::ATTRIBUTE_UV_0),
    ("uv-b", Mesh::ATTRIBUTE_UV_1),
    ("tangent", Mesh::ATTRIBUTE_TANGENT),
    ("color", Mesh::ATTRIBUTE_COLOR),
];

/// The groups that a material may have: its own, and those of `scene.clsl`.
const GROUPS: [&str; 3] = ["material", "scene-view", "scene-meshes"];

/// A material that draws meshes with a clsl program. Its uniforms are those of the default group, `:material`.
///
/// Bevy's own shaders are used for any stage that the program lacks, and in the shadow and depth passes.
pub trait ClslMaterial: Bind + TypePath {
    /// Whether meshes with this material cast shadows.
    const SHADOWS: bool = true;
    /// Whether meshes with this material are drawn in a camera's prepass. Turn this off if the vertex shader moves the
    /// vertices.
    const PREPASS: bool = true;
    /// The mesh attributes for additional vertex inputs, by the input's name. The inputs `position`, `normal`, `uv`,
    /// `uv-b`, `tangent` and `color` need no entry.
    const ATTRIBUTES: &[(&str, MeshVertexAttribute)] = &[];

    /// How the material blends with what is behind it.
    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Opaque
    }

    /// Adjusts each of the material's pipelines, for example to turn off face culling.
    fn specialize(_descriptor: &mut RenderPipelineDescriptor) {}
}

/// The asset type for a material. Attach it to a mesh as `MeshMaterial3d<Clsl<M>>`.
#[derive(Asset, TypePath, Clone, Debug, Default, Deref, DerefMut)]
pub struct Clsl<M: ClslMaterial>(pub M);

/// Draws the meshes that have a [`Clsl<M>`].
///
/// Adding the plugin panics, with an explanation, if the program cannot be used with Bevy's meshes.
pub struct ClslMaterialPlugin<M>(PhantomData<M>);

impl<M> Default for ClslMaterialPlugin<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: ClslMaterial> Plugin for ClslMaterialPlugin<M> {
    fn build(&self, app: &mut App) {
        let (program, name) = (M::program(), M::program().name());
        let mut stages = program.stages().iter();
        assert!(
            stages.all(|stage| matches!(stage, Stage::Vertex | Stage::Fragment)),
            "`{name}` is no material, which has only a vertex and a fragment shader"
        );
        assert!(
            !program.stages().contains(Stage::Vertex) || program.clip_space() == ClipSpace::YUp,
            "`{name}` would draw upside down: give its macro `#![clip_space(y_up)]`"
        );
        if let Some(group) = program.groups().find(|group| !GROUPS.contains(&group.name())) {
            let group = group.name();
            panic!(
                "`{name}` has the group :{group}, which Bevy does not bind: leave those uniforms in :material"
            );
        }
        program.vertex_inputs().for_each(|input| _ = attribute::<M>(input));
        shader::add(app, program);
        app.add_plugins(MaterialPlugin::<Clsl<M>>::default());
    }
}

fn attribute<M: ClslMaterial>(input: VertexInput<'_>) -> MeshVertexAttribute {
    let all = || M::ATTRIBUTES.iter().chain(&ATTRIBUTES);
    let Some((_, attribute)) = all().find(|(name, _)| *name == input.name()) else {
        let names: Vec<_> = all().map(|(name, _)| *name).collect();
        panic!(
            "`{}` has the vertex input `{}`, which is no attribute of a mesh: \
             call it one of {}, or add it to the material's `ATTRIBUTES`",
            M::program().name(),
            input.name(),
            names.join(", ")
        );
    };
    *attribute
}

fn shader_of<M: Bind>(stage: Stage) -> ShaderRef {
    match M::program().stages().contains(stage) {
        true => shader::handle(M::program()).into(),
        false => ShaderRef::Default,
    }
}

impl<M: ClslMaterial> AsBindGroup for Clsl<M> {
    type Data = ();
    type Param = GpuAssets;

    fn label() -> &'static str {
        M::program().name()
    }

    fn bind_group_data(&self) {}

    fn unprepared_bind_group(
        &self,
        _: &BindGroupLayout,
        device: &RenderDevice,
        (images, buffers): &mut SystemParamItem<'_, '_, GpuAssets>,
        _: bool,
    ) -> Result<UnpreparedBindGroup, AsBindGroupError> {
        let all = self.0.bind(&Gpu::new(device, images, buffers));
        let all = all.ok_or(AsBindGroupError::RetryNextUpdate)?;
        let layout = Self::bind_group_layout_entries(device, false);
        Ok(UnpreparedBindGroup { bindings: all.of_group(M::program(), MATERIAL_GROUP, &layout) })
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        let entries = LayoutEntries::new(M::program());
        entries.groups().get(MATERIAL_GROUP as usize).cloned().unwrap_or_default()
    }
}

impl<M: ClslMaterial> Material for Clsl<M> {
    fn vertex_shader() -> ShaderRef {
        shader_of::<M>(Stage::Vertex)
    }

    fn fragment_shader() -> ShaderRef {
        shader_of::<M>(Stage::Fragment)
    }

    fn alpha_mode(&self) -> AlphaMode {
        self.0.alpha_mode()
    }

    fn enable_shadows() -> bool {
        M::SHADOWS
    }

    fn enable_prepass() -> bool {
        M::PREPASS
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        mesh: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        // Bevy's own vertex shaders keep the attributes that Bevy has chosen for them.
        if descriptor.vertex.shader == shader::handle(M::program()) {
            let inputs = M::program().vertex_inputs();
            let wanted: Vec<_> =
                inputs.map(|one| attribute::<M>(one).at_shader_location(one.location())).collect();
            descriptor.vertex.buffers = vec![mesh.0.get_layout(&wanted)?];
        }
        M::specialize(descriptor);
        Ok(())
    }
}
