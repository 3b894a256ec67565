//! The pipeline of a ray program.

use alloc::string::String;
use alloc::vec::Vec;

use clsl_types::__private::{NO_CLOSEST_HIT, ray_entry_point};
use clsl_types::{Program, Stage};

use super::{PipelineLayout, compilation_options, shader_module, wgpu};

/// The pipeline of a [`define-ray-program`](Program::hit_groups), with the [`constants`](super::Overrides::constants) given.
///
/// An instance's `intersection_index` is the position of its hit group in the program's `:hit`. If
/// [`Program::ray_depth`] is `None`, the traces may go as deep as the device's `max_ray_recursion_depth`.
///
/// # Panics
///
/// If `program` is not a ray program for WebGPU.
#[track_caller]
pub fn ray_pipeline(
    device: &wgpu::Device,
    program: &Program,
    layout: &PipelineLayout,
    constants: &[(&str, f64)],
) -> wgpu::RayTracingPipeline {
    let is_of_rays = program.stages().contains(Stage::RayGeneration);
    assert!(is_of_rays, "`{}` is not a ray program", program.name());
    let module = device.create_shader_module(shader_module(program));
    let stages: Vec<Stage> = program.shaders().map(|shader| shader.stage()).collect();
    let names: Vec<String> = (stages.iter().enumerate())
        .map(|(at, stage)| ray_entry_point(*stage, at - stages.partition_point(|one| one < stage)))
        .collect();
    let name = |position: u32| names[position as usize].as_str();
    let stage = |name| wgpu::RayTracingStage {
        module: &module,
        entry_point: Some(name),
        compilation_options: compilation_options(constants),
    };
    let groups =
        program.hit_groups().iter().map(|group| wgpu::RayTracingIntersectionDescriptor::Triangle {
            closest_hit: stage(group.closest.map_or(NO_CLOSEST_HIT, name)),
            any_hit: group.any.map(name).map(stage),
        });
    device.create_ray_tracing_pipeline(&wgpu::RayTracingPipelineDescriptor {
        label: Some(program.name()),
        layout: Some(layout.handle()),
        ray_generation: stage(program.entry_point(Stage::RayGeneration)),
        miss: stage(program.entry_point(Stage::Miss)),
        intersections: &groups.collect::<Vec<_>>(),
        max_recursion_depth: program.ray_depth().unwrap_or(device.limits().max_ray_recursion_depth),
        cache: None,
    })
}
