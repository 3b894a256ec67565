//! vulkano reads and checks each module itself, so it must take all that the compiler writes.

use clsl::vulkano_0_35::*;
use clsl::{Feature, Program, Stage};
use vulkano::Version;
use vulkano::pipeline::ComputePipeline;
use vulkano::pipeline::compute::ComputePipelineCreateInfo;
use vulkano::pipeline::ray_tracing::*;

use super::drawing;
use super::gpu::{Gpu, physical};

mod extensions {
    clsl::include_clsl!(#![programs = ALL] "extensions.clsl");
}

#[test]
fn a_pipeline_is_made_with_each_extension_that_the_driver_has() {
    let physical = physical(Version::V1_3);
    let is_offered = |program: &&&Program| can_run(&physical, program);
    for program in extensions::ALL.iter().filter(|program| !is_offered(program)) {
        assert_eq!(missing_features(&physical, program), [Feature::Barycentrics]);
        assert!(!physical.supported_features().fragment_shader_barycentric);
    }
    for program in extensions::ALL.iter().filter(is_offered) {
        let gpu = Gpu::new(program);
        if !program.stages().contains(Stage::Compute) {
            drawing::pipeline(&gpu, program, &drawing::pass(&gpu));
            continue;
        }
        let stage = Shaders::new(&gpu.device, program).unwrap().stages().unwrap().remove(0);
        let info = ComputePipelineCreateInfo::stage_layout(
            stage,
            pipeline_layout(&gpu.device, program).unwrap(),
        );
        ComputePipeline::new(gpu.device.clone(), None, info).unwrap();
    }
}

clsl::clsl! {
    (define-group :frame (scene :acceleration-structure) (seen :float :storage :read-write))
    (define-shader camera :ray-generation ()
      (let ((depth 0.0))
        (trace-ray scene (vec3 0) (vec3 0 0 1) depth :miss sky)
        (setf seen depth)))
    (define-shader sky :miss (&payload (depth :float))
      (setf depth -1.0))
    (define-shader surface :closest-hit (&payload (depth :float))
      (setf depth (ray-hit-distance (current-hit))))
    (define-shader cutout :any-hit ()
      (ignore-hit))
    (define-ray-program tracer :generate camera :miss (sky) :hit ((:closest surface) (:closest surface :any cutout)))
}

#[test]
fn a_ray_pipeline_has_its_groups() {
    use RayTracingShaderGroupCreateInfo::{General, TrianglesHit};
    let (program, gpu) = (&tracer::PROGRAM, Gpu::new(&tracer::PROGRAM));
    let info = RayTracingPipelineCreateInfo {
        stages: Shaders::new(&gpu.device, program).unwrap().stages().unwrap().into(),
        groups: ray_groups(program).into(),
        ..RayTracingPipelineCreateInfo::layout(pipeline_layout(&gpu.device, program).unwrap())
    };
    let pipeline = RayTracingPipeline::new(gpu.device.clone(), None, info).unwrap();
    let name = |index: u32| program.shaders().nth(index as usize).unwrap().name();
    let names = pipeline.groups().iter().map(|group| match *group {
        General { general_shader } => vec![name(general_shader)],
        TrianglesHit { closest_hit_shader, any_hit_shader } => {
            closest_hit_shader.into_iter().chain(any_hit_shader).map(name).collect()
        }
        _ => panic!("the program has no boxes"),
    });
    assert_eq!(
        names.collect::<Vec<_>>(),
        [&["camera"][..], &["sky"], &["surface"], &["surface", "cutout"]]
    );
    ShaderBindingTable::new(gpu.memory.clone(), &pipeline).unwrap();
}

mod sized {
    clsl::clsl! {
        #![target(vulkan, webgpu)]
        #![vulkan = "1.1"]
        (define-shader plain :fragment () (vec4 1))
    }
    clsl::clsl! {
        #![vulkan = "1.1"]
        (define-shader old (:compute :workgroup-size (32) :subgroup-size 8) () (values))
    }
    clsl::clsl! {
        (define-shader new (:compute :workgroup-size (32) :subgroup-size 8) () (values))
    }
}

#[test]
fn a_size_of_subgroups_needs_a_program_for_vulkan_1_3() {
    let gpu = Gpu::new(&sized::new::PROGRAM);
    let stages = Shaders::new(&gpu.device, &sized::new::PROGRAM).unwrap().stages().unwrap();
    assert_eq!(stages[0].required_subgroup_size, Some(8));
    let error = Shaders::new(&gpu.device, &sized::old::PROGRAM).unwrap_err();
    assert!(format!("{error:?}").contains("compile it for Vulkan 1.3"), "{error:?}");
}

#[test]
fn a_program_for_another_version_or_target_cannot_run() {
    let (old, web) = (physical(Version::V1_1), &sized::plain::webgpu::PROGRAM);
    assert!(
        can_run(&old, &sized::plain::PROGRAM)
            && !can_run(&old, &sized::new::PROGRAM)
            && !can_run(&old, web)
    );
    let error = Shaders::new(&Gpu::new(&sized::plain::PROGRAM).device, web).unwrap_err();
    assert!(format!("{error:?}").contains("has no SPIR-V"), "{error:?}");
}
