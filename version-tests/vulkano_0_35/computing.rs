//! Dispatches that read every kind of descriptor, push constants and specializations.

use std::sync::Arc;

use clsl::bytemuck::bytes_of;
use clsl::vulkano_0_35::*;
use clsl::{F16, Program};
use vulkano::buffer::BufferUsage;
use vulkano::buffer::view::{BufferView, BufferViewCreateInfo};
use vulkano::descriptor_set::layout::DescriptorSetLayout;
use vulkano::descriptor_set::{DescriptorBufferInfo, DescriptorSet, DescriptorSetWithOffsets};
use vulkano::format::Format;
use vulkano::image::ImageUsage;
use vulkano::image::sampler::Sampler;
use vulkano::pipeline::compute::ComputePipelineCreateInfo;
use vulkano::pipeline::*;

use super::gpu::{Commands, Gpu};

const STORAGE: BufferUsage = BufferUsage::STORAGE_BUFFER;

clsl::clsl! {
    (define-group :frame (time :float) (sum :float :storage :read-write))
    (define-struct queue (head :float) (items (:array :float)))
    (define-specialization +scale+ :float 1)
    (define-specialization +negated+ :bool nil)
    (define-specialization +wide+ :int64 0)
    (define-specialization +small+ :half 0)
    (define-shader every (:compute :workgroup-size (1))
        (&uniform (face :sampler2d) (pair (:array :texture2d 2)) (filter :sampler)
                  (marks :image2d :format :rgba8-unorm :access :read) (texels :sampler-buffer)
                  (waiting queue :storage :read) (moved :float :storage :read :dynamic t)
                  (extra :float :group :push))
      (setf sum (* (if +negated+ -1.0 1.0) +scale+
                   (+ time extra (float +wide+) (float +small+) moved (aref (queue-items waiting) 1)
                      (x (sample face (vec2 0) :level 0))
                      (* 2 (x (sample (aref pair 1) (vec2 0) :level 0 :sampler filter)))
                      (* 4 (x (image-load marks (ivec2 0))))
                      (x (fetch texels 0))))))
}

/// Runs one workgroup, after `bind` has bound what it needs.
fn dispatch(
    gpu: &Gpu,
    (mut stages, layout): (Vec<PipelineShaderStageCreateInfo>, &Arc<PipelineLayout>),
    sets: impl IntoIterator<Item = (u32, DescriptorSetWithOffsets)>,
    bind: impl FnOnce(&mut Commands),
) {
    let info = ComputePipelineCreateInfo::stage_layout(stages.remove(0), layout.clone());
    let pipeline = ComputePipeline::new(gpu.device.clone(), None, info).unwrap();
    gpu.run(|commands| {
        commands.bind_pipeline_compute(pipeline).unwrap();
        for (index, set) in sets {
            commands
                .bind_descriptor_sets(PipelineBindPoint::Compute, layout.clone(), index, set)
                .unwrap();
        }
        bind(commands);
        // SAFETY: the guards keep the shader within its resources.
        unsafe { commands.dispatch([1; 3]) }.unwrap();
    });
}

fn stages(gpu: &Gpu, program: &Program) -> Vec<PipelineShaderStageCreateInfo> {
    Shaders::new(&gpu.device, program).unwrap().stages().unwrap()
}

#[test]
fn a_dispatch_sees_every_kind_of_resource() {
    use every::vulkano_0_35::material;
    let gpu = Gpu::new(&every::PROGRAM);
    let layout = pipeline_layout(&gpu.device, &every::PROGRAM).unwrap();
    let [black, white] =
        [0, 255].map(|value| gpu.column(ImageUsage::SAMPLED | ImageUsage::STORAGE, [[value; 4]]));
    let sampler = Sampler::new(gpu.device.clone(), Default::default()).unwrap();
    let texels = gpu.buffer(BufferUsage::UNIFORM_TEXEL_BUFFER, 8f32);
    let floats = BufferViewCreateInfo { format: Format::R32_SFLOAT, ..Default::default() };
    let moved = gpu.array(STORAGE, [[0f32; 64], [32.0; 64]]);
    let material = material::Resources {
        face: CombinedImageSampler { view: white.clone(), sampler: sampler.clone() },
        pair: [black, white],
        filter: sampler,
        marks: gpu.column(ImageUsage::STORAGE, [[255; 4]]),
        texels: BufferView::new(texels, floats).unwrap(),
        waiting: gpu.array(STORAGE, [0f32, 0.0, 16.0]).into_bytes(),
        moved: DescriptorBufferInfo { buffer: moved.into_bytes(), range: 0..4 },
    };
    let material = material.descriptor_set(gpu.sets.clone(), &layout).unwrap();

    // The group's own layout serves the program.
    let sum = gpu.buffer(STORAGE, 0f32);
    let block = gpu.buffer(BufferUsage::UNIFORM_BUFFER, FrameFields { time: 64.0 }.into());
    let writes = frame::vulkano_0_35::Resources { block, sum: sum.clone() }.writes();
    let own =
        DescriptorSetLayout::new(gpu.device.clone(), frame::vulkano_0_35::layout(&gpu.device))
            .unwrap();
    let frame = DescriptorSet::new(gpu.sets.clone(), own, writes, []).unwrap();

    let values =
        every::SpecializationFields { scale: 3.0, negated: 1, wide: 256, small: F16::from(512f32) };
    let shaders = Shaders::new(&gpu.device, &every::PROGRAM).unwrap();
    let stages = shaders.specialized_stages(bytes_of(&values.padded())).unwrap();
    let sets =
        [(frame::GROUP, frame.into()), (material::Resources::GROUP, material.offsets([256]))];
    dispatch(&gpu, (stages, &layout), sets, |commands| {
        commands.push_constants(layout.clone(), 0, every::Push { extra: 128.0 }).unwrap();
    });
    // Each source gives its own power of two.
    assert_eq!(*sum.read().unwrap(), -3.0 * 1023.0);
    let error = shaders.specialized_stages(&[0; 3]).unwrap_err();
    assert!(format!("{error:?}").contains("not the bytes of the `Specialization`"), "{error:?}");
}

clsl::clsl! {
    (define-option +weighted+ nil)
    (define-shader add (:compute :workgroup-size (1))
        (&uniform (weights :float :storage :read :count 2) (out (:array :float) :storage :read-write))
      (setf (aref out 0) (if +weighted+ (aref weights 1) 1.0)))
    (define-program weigh :compute add :variants (+weighted+))
}

#[test]
fn one_resources_serves_every_variant() {
    use weigh::vulkano_0_35::material::Resources;
    for (weighted, expected) in [(false, 1.0), (true, 5.0)] {
        let program = weigh::program(weigh::Variant { weighted });
        let gpu = Gpu::new(program);
        let (layout, out) =
            (pipeline_layout(&gpu.device, program).unwrap(), gpu.array(STORAGE, [0f32]));
        let set = |weights| {
            Resources { weights, out: out.clone() }.descriptor_set(gpu.sets.clone(), &layout)
        };
        let refusal = set(None).err().map(|error| format!("{error:?}").contains("has `weights`"));
        assert_eq!(refusal, weighted.then_some(true));
        let set = set(Some([4f32, 5.0].map(|weight| gpu.buffer(STORAGE, weight)))).unwrap();
        dispatch(&gpu, (stages(&gpu, program), &layout), [(Resources::GROUP, set.into())], |_| {});
        assert_eq!(out.read().unwrap()[0], expected);
    }
}

clsl::clsl! {
    (define-shader gather (:compute :workgroup-size (3))
        (&uniform (faces (:array :texture2d)) (reds (:array :float 3) :storage :read-write))
      (declare (optimize (safety 0)))
      (let ((i (local-invocation-index)))
        (setf (aref reds i) (x (fetch (aref faces i) (ivec2 0))))))
}

#[test]
fn the_host_chooses_the_length_of_an_array() {
    use gather::vulkano_0_35::material::Resources;
    let gpu = Gpu::new(&gather::PROGRAM);
    let mut info = pipeline_layout_info(&gpu.device, &gather::PROGRAM);
    let bindings = &mut info.set_layouts[Resources::GROUP as usize].bindings;
    bindings.get_mut(&gather::bindings::FACES.number()).unwrap().descriptor_count = 3;
    let info = info.into_pipeline_layout_create_info(gpu.device.clone()).unwrap();
    let layout = PipelineLayout::new(gpu.device.clone(), info).unwrap();
    let faces = [255, 0, 255].map(|red| gpu.column(ImageUsage::SAMPLED, [[red; 4]])).into();
    let reds = gpu.buffer(STORAGE, [7f32; 3]);
    let set =
        Resources { faces, reds: reds.clone() }.descriptor_set(gpu.sets.clone(), &layout).unwrap();
    dispatch(
        &gpu,
        (stages(&gpu, &gather::PROGRAM), &layout),
        [(Resources::GROUP, set.into())],
        |_| {},
    );
    assert_eq!(*reds.read().unwrap(), [1.0, 0.0, 1.0]);
}
