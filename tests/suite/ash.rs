//! The ash helpers and the generated `Resources` say what Vulkan's specification asks.
//!
//! The runner is built on the helpers, so every test that draws or dispatches tries them on a device.
#![allow(unsafe_code)]

use clsl::ash_0_38::ash::vk::{self, DescriptorType as Type, Handle, ShaderStageFlags as Flags};
use clsl::ash_0_38::*;
use clsl::{Feature, Step};

clsl::clsl! {
    (define-struct spark (place :vec3) (heat :float))
    (define-struct queue (count :uint) (sparks (:array spark)))

    (define-shader place :vertex ((corner :vec3) (id :uint) (turn :mat2) &uniform (scale :float))
      (vec4 (* scale corner) 1))
    (define-shader paint :fragment (&uniform (tint :vec3) (block :sampler2d) (type :sampler-cube)
                                             (normals (:array :vec3) :storage :read :group :draw)
                                             (waiting queue :storage :read :group :draw)
                                             (first spark :storage :read :group :draw)
                                             (canvas :image2d :format :rgba8-unorm :group :draw)
                                             (ramp :sampler-buffer :group :draw)
                                             (counts :uimage-buffer :format :r32-uint :group :draw))
      (vec4 tint 1))
    (define-program every :vertex place :fragment paint)
    (define-shader plain :fragment () (vec4 1))
}

#[test]
fn the_layout_has_every_set_up_to_the_last() {
    let layout = PipelineLayout::new(&every::PROGRAM);
    let entries = |set: &SetLayout| -> Vec<_> {
        assert_eq!(set.create_info().binding_count as usize, set.bindings().len());
        set.bindings()
            .iter()
            .map(|one| (one.binding, one.descriptor_type, one.stage_flags))
            .collect()
    };
    let fragment = |binding, ty| (binding, ty, Flags::FRAGMENT);
    let material = vec![
        (0, Type::UNIFORM_BUFFER, Flags::VERTEX | Flags::FRAGMENT),
        fragment(1, Type::COMBINED_IMAGE_SAMPLER),
        fragment(2, Type::COMBINED_IMAGE_SAMPLER),
    ];
    let draw = vec![
        fragment(1, Type::STORAGE_BUFFER),
        fragment(2, Type::STORAGE_BUFFER),
        fragment(3, Type::STORAGE_BUFFER),
        fragment(4, Type::STORAGE_IMAGE),
        fragment(5, Type::UNIFORM_TEXEL_BUFFER),
        fragment(6, Type::STORAGE_TEXEL_BUFFER),
    ];
    assert_eq!(layout.sets().iter().map(entries).collect::<Vec<_>>(), [vec![], material, draw]);
    let info = layout.create_info(&const { [vk::DescriptorSetLayout::null(); 3] });
    assert_eq!((info.set_layout_count, info.push_constant_range_count), (3, 0));
    assert!(PipelineLayout::new(&plain::PROGRAM).sets().is_empty());
}

#[test]
fn pool_sizes_count_each_type_once() {
    let layout = PipelineLayout::new(&every::PROGRAM);
    let counts = |sizes: Vec<vk::DescriptorPoolSize>| -> Vec<_> {
        sizes.iter().map(|size| (size.ty, size.descriptor_count)).collect()
    };
    assert_eq!(
        counts(layout.sets()[1].pool_sizes(10)),
        [(Type::UNIFORM_BUFFER, 10), (Type::COMBINED_IMAGE_SAMPLER, 20)]
    );
    let all = counts(layout.pool_sizes(2));
    assert_eq!(all.iter().map(|(_, count)| *count).collect::<Vec<_>>(), [2, 4, 6, 2, 2, 2]);
    assert!(layout.pool_sizes(0).is_empty());
}

#[test]
fn vertex_buffers_are_bound_in_order() {
    let attributes = |state: &VertexInputState| -> Vec<_> {
        state
            .attributes()
            .iter()
            .map(|one| (one.binding, one.location, one.format, one.offset))
            .collect()
    };
    let state = VertexInputState::new(&every::PROGRAM);
    let expected = [
        (0, 0, vk::Format::R32G32B32_SFLOAT, 0),
        (0, 1, vk::Format::R32_UINT, 12),
        (0, 2, vk::Format::R32G32_SFLOAT, 16),
        (0, 3, vk::Format::R32G32_SFLOAT, 24),
    ];
    assert_eq!(attributes(&state), expected);
    let layout = every::Vertex::LAYOUT;
    let two = VertexInputState::from_layouts([layout.clone(), layout.with_step(Step::Instance)]);
    let second = two.bindings()[1];
    assert_eq!((second.binding, second.stride), (1, 32));
    assert_eq!(second.input_rate, vk::VertexInputRate::INSTANCE);
    assert_eq!(attributes(&two)[5], (1, 1, vk::Format::R32_UINT, 12));
    assert_eq!(
        VertexInputState::new(&plain::PROGRAM).create_info().vertex_binding_description_count,
        0
    );
}

#[test]
fn features_are_chained_once_however_often_they_are_enabled() {
    let mut features = DeviceFeatures::new(&[Feature::Float64, Feature::RoundingModeRteFloat32]);
    let (optional, always) = (features.vulkan_1_0, features.vulkan_1_3);
    assert_eq!((optional.shader_float64, optional.geometry_shader), (vk::TRUE, vk::FALSE));
    assert_eq!(always.shader_demote_to_helper_invocation, vk::TRUE);
    assert_eq!(always.shader_zero_initialize_workgroup_memory, vk::TRUE);
    for _ in 0..2 {
        let info = features.enable(Default::default());
        let link = |next: *const vk::BaseInStructure<'static>| unsafe { next.as_ref() };
        let chain = std::iter::successors(link(info.p_next.cast()), |one| link(one.p_next));
        assert_eq!(chain.take(9).count(), 3);
    }
}

#[test]
fn each_resource_is_written_to_its_own_binding() {
    use every::ash_0_38::{draw, material};
    let (set, buffer) = (vk::DescriptorSet::from_raw(99), vk::Buffer::from_raw);
    let (view, sampler) = (vk::ImageView::from_raw, vk::Sampler::from_raw(7));
    // The user's `block` keeps its name.
    let material = material::Resources {
        block_: UniformBuffer::<every::Material>::new(buffer(10), 256),
        block: CombinedImageSampler::new(view(11), sampler),
        r#type: CombinedImageSampler::new(view(12), sampler).layout(vk::ImageLayout::GENERAL),
    };
    let part = vk::DescriptorBufferInfo { buffer: buffer(23), offset: 64, range: 16 };
    let draw = draw::Resources {
        normals: StorageBuffer::<[every::buffers::NormalsElement]>::new(buffer(21)),
        waiting: StorageBuffer::<Queue>::new(buffer(22)),
        first: StorageBuffer::<Spark>::from(part),
        canvas: StorageImage::new(view(24)),
        ramp: UniformTexelBuffer::new(vk::BufferView::from_raw(25)),
        counts: StorageTexelBuffer::new(vk::BufferView::from_raw(26)),
    };
    assert_eq!([material::Resources::GROUP, draw::Resources::GROUP], [1, 2]);

    let describe = |write: &vk::WriteDescriptorSet<'_>| {
        assert_eq!((write.dst_set, write.descriptor_count), (set, 1));
        let what = unsafe {
            match (write.p_buffer_info.as_ref(), write.p_image_info.as_ref()) {
                (Some(one), _) => format!("{:?} {}+{}", one.buffer, one.offset, one.range as i64),
                (_, Some(one)) => {
                    format!("{:?} {:?} {:?}", one.image_view, one.sampler, one.image_layout)
                }
                _ => format!("{:?}", *write.p_texel_buffer_view),
            }
        };
        format!("{} {:?} {what}", write.dst_binding, write.descriptor_type)
    };
    assert_eq!(
        material.writes(set).each_ref().map(describe),
        [
            "0 UNIFORM_BUFFER 0xa 256+32",
            "1 COMBINED_IMAGE_SAMPLER 0xb 0x7 SHADER_READ_ONLY_OPTIMAL",
            "2 COMBINED_IMAGE_SAMPLER 0xc 0x7 GENERAL",
        ]
    );
    assert_eq!(
        draw.writes(set).each_ref().map(describe),
        [
            "1 STORAGE_BUFFER 0x15 0+-1",
            "2 STORAGE_BUFFER 0x16 0+-1",
            "3 STORAGE_BUFFER 0x17 64+16",
            "4 STORAGE_IMAGE 0x18 0x0 GENERAL",
            "5 UNIFORM_TEXEL_BUFFER 0x19",
            "6 STORAGE_TEXEL_BUFFER 0x1a",
        ]
    );
}

/// `derive` makes a program's module import the user's names, and one of those is `ash_0_38`.
mod beside_the_users_names {
    use clsl::ash_0_38;

    clsl::clsl! {
        #![derive(Eq)]
        (define-struct resources (count :uint))
        (define-shader material :fragment (&uniform (set resources :storage :read)) (vec4 1))
    }

    #[test]
    fn generated_names_shadow_nothing() {
        use material::ash_0_38::material;
        let set = ash_0_38::StorageBuffer::<Resources>::new(Default::default());
        assert_eq!(material::Resources { set }.writes(Default::default())[0].dst_binding, 1);
    }
}
