//! The examples of `docs/vulkan.md`. The mesh example runs the same calls on a device.
#![allow(unsafe_code)]

use clsl::VulkanVersion;
use clsl::ash_0_38::ash::vk;
use clsl::ash_0_38::*;

use super::Outcome;

clsl::clsl! {
    (define-shader place :vertex
        ((corner :vec3) (uv :vec2) &uniform (camera :mat4 :group :frame))
      (values (* camera (vec4 corner 1)) uv))

    (define-shader paint :fragment ((uv :vec2) &uniform (tint :vec4) (face :sampler2d))
      (* tint (sample face uv)))

    (define-program card :vertex place :fragment paint)
}

type Queues = [vk::DeviceQueueCreateInfo<'static>; 1];

fn device(instance: ash::Instance, physical: vk::PhysicalDevice, queues: Queues) -> Outcome {
    let needed = card::PROGRAM.features();
    assert_eq!(unsafe { missing_features(&instance, physical, needed) }, []);

    let mut features = DeviceFeatures::new(needed);
    // Set your own features in the same structs.
    features.vulkan_1_3.dynamic_rendering = vk::TRUE;
    let info = features.enable(vk::DeviceCreateInfo::default().queue_create_infos(&queues));
    let device = unsafe { instance.create_device(physical, &info, None) }?;
    Ok(())
}

fn older_device(instance: ash::Instance, physical: vk::PhysicalDevice, queues: Queues) {
    let (version, needed) = (VulkanVersion::V1_1, card::PROGRAM.features());
    assert_eq!(unsafe { missing_features_for_vulkan(&instance, physical, version, needed) }, []);

    let mut features = DeviceFeatures::for_vulkan(version, needed);
    features.extensions.push(ash::khr::swapchain::NAME);
    let info = features.enable(vk::DeviceCreateInfo::default().queue_create_infos(&queues));
}

fn pipeline(device: ash::Device) -> Outcome {
    let plan = PipelineLayout::new(&card::PROGRAM);
    let mut set_layouts = Vec::new();
    for set in plan.sets() {
        set_layouts.push(unsafe { device.create_descriptor_set_layout(&set.create_info(), None) }?);
    }
    let layout = unsafe { device.create_pipeline_layout(&plan.create_info(&set_layouts), None) }?;

    let mut stages = Vec::new();
    for stage in shader_stages(&card::PROGRAM) {
        let module = unsafe { device.create_shader_module(&stage.module_info(), None) }?;
        stages.push(stage.create_info(module));
    }
    let buffers = VertexInputState::new(&card::PROGRAM);
    let vertex_input = buffers.create_info();
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&vertex_input)
        .layout(layout);
    Ok(())
}

fn descriptors(
    device: ash::Device,
    set: vk::DescriptorSet,
    buffer: vk::Buffer,
    view: vk::ImageView,
    sampler: vk::Sampler,
) {
    use card::ash_0_38::material::Resources;

    let resources = Resources {
        block: UniformBuffer::new(buffer, 0),
        face: CombinedImageSampler::new(view, sampler),
    };
    unsafe { device.update_descriptor_sets(&resources.writes(set), &[]) };

    let face = CombinedImageSampler::new(view, sampler);
    unsafe { device.update_descriptor_sets(&[face.write(set, card::bindings::FACE)], &[]) };
}
