//! A clsl program as a compute pass, which runs before the cameras draw.

use std::marker::PhantomData;

use bevy::core_pipeline::schedule::camera_driver;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{
    BindGroupEntry, BindGroupLayoutDescriptor, CachedComputePipelineId, ComputePassDescriptor,
    ComputePipelineDescriptor, PipelineCache,
};
use bevy::render::renderer::{RenderContext, RenderDevice, RenderGraph};
use bevy::render::storage::GpuShaderBuffer;
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, RenderApp, RenderStartup};
use clsl::Stage;
use clsl::wgpu_29::LayoutEntries;

use crate::{Bind, Gpu, shader};

/// A Bevy resource whose program is dispatched once per frame, for as long as the resource is in the app.
pub trait ClslCompute: Bind + Resource {
    /// The number of workgroups to dispatch. The program's generated function `workgroups` computes this from a number
    /// of invocations.
    fn workgroups(&self) -> [u32; 3];
}

/// Dispatches the program of `C`. Several passes run in the order in which their plugins are added.
pub struct ClslComputePlugin<C>(PhantomData<C>);

impl<C> Default for ClslComputePlugin<C> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// A pass's position in the order of passes. As a resource, this is the position that the next pass will get.
#[derive(SystemSet, Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Turn(u32);

impl<C: ClslCompute> Plugin for ClslComputePlugin<C> {
    fn build(&self, app: &mut App) {
        let program = C::program();
        assert!(
            program.stages().contains(Stage::Compute),
            "`{}` has no compute shader",
            program.name()
        );
        shader::add(app, program);
        if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
            let turn = renderer.world().get_resource::<Turn>().copied().unwrap_or_default();
            let next = Turn(turn.0 + 1);
            renderer
                .insert_resource(next)
                .add_systems(RenderStartup, queue_pipeline::<C>)
                .add_systems(ExtractSchedule, extract::<C>)
                .add_systems(
                    RenderGraph,
                    dispatch::<C>.in_set(turn).before(next).before(camera_driver),
                );
        }
    }
}

/// The render world's state for one pass.
#[derive(Resource)]
struct Pass<C: ClslCompute> {
    pipeline: CachedComputePipelineId,
    layouts: Vec<BindGroupLayoutDescriptor>,
    value: Option<C>,
}

fn queue_pipeline<C: ClslCompute>(mut commands: Commands, cache: Res<PipelineCache>) {
    let (program, entries) = (C::program(), LayoutEntries::new(C::program()));
    let layout = |group: &Vec<_>| BindGroupLayoutDescriptor::new(program.name(), group);
    let layouts: Vec<_> = entries.groups().iter().map(layout).collect();
    let pipeline = cache.queue_compute_pipeline(ComputePipelineDescriptor {
        label: Some(program.name().into()),
        layout: layouts.clone(),
        shader: shader::handle(program),
        // clsl's WGSL clears its shared variables itself.
        zero_initialize_workgroup_memory: false,
        ..default()
    });
    commands.insert_resource(Pass::<C> { pipeline, layouts, value: None });
}

fn extract<C: ClslCompute>(pass: Option<ResMut<Pass<C>>>, value: Extract<Option<Res<C>>>) {
    if let Some(mut pass) = pass {
        pass.value = value.as_deref().cloned();
    }
}

fn dispatch<C: ClslCompute>(
    mut context: RenderContext,
    pass: Res<Pass<C>>,
    (device, cache): (Res<RenderDevice>, Res<PipelineCache>),
    (images, buffers): (Res<RenderAssets<GpuImage>>, Res<RenderAssets<GpuShaderBuffer>>),
) {
    let (Some(value), Some(pipeline)) = (&pass.value, cache.get_compute_pipeline(pass.pipeline))
    else {
        return;
    };
    let Some(bindings) = value.bind(&Gpu::new(&device, &images, &buffers)) else { return };
    let label = Some(C::program().name());
    let mut recording =
        context.command_encoder().begin_compute_pass(&ComputePassDescriptor { label, ..default() });
    recording.set_pipeline(pipeline);
    for (index, layout) in (0..).zip(&pass.layouts) {
        let resources = bindings.of_group(C::program(), index, &layout.entries);
        let entries: Vec<_> = (resources.iter())
            .map(|(binding, one)| BindGroupEntry { binding: *binding, resource: one.get_binding() })
            .collect();
        let group = device.create_bind_group(label, &cache.get_bind_group_layout(layout), &entries);
        recording.set_bind_group(index, &group, &[]);
    }
    let [x, y, z] = value.workgroups();
    recording.dispatch_workgroups(x, y, z);
}
