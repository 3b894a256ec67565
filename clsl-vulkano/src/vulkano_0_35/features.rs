//! vulkano's name for each feature that a program reports.

use clsl_types::Feature;
use vulkano::device::DeviceFeatures;

/// The field of `features` that enables `feature`. It is `None` for a property, or an extension with no flag.
pub(super) fn switch(features: &mut DeviceFeatures, feature: Feature) -> Option<&mut bool> {
    macro_rules! fields {
        ($($feature:ident: $field:ident,)*) => {
            match feature {
                $(Feature::$feature => Some(&mut features.$field),)*
                _ => None,
            }
        };
    }
    fields! {
        GeometryShaders: geometry_shader,
        TessellationShaders: tessellation_shader,
        Float64: shader_float64,
        MultisampleStorageTextures: shader_storage_image_multisample,
        VertexStores: vertex_pipeline_stores_and_atomics,
        FragmentStores: fragment_stores_and_atomics,
        SampleRateShading: sample_rate_shading,
        CubeArrays: image_cube_array,
        ExtendedStorageFormats: shader_storage_image_extended_formats,
        ImageGatherExtended: shader_image_gather_extended,
        SpecializedWorkgroups: maintenance4,
        ClipDistances: shader_clip_distance,
        OutputLayer: shader_output_layer,
        TessellationAndGeometryPointSize: shader_tessellation_and_geometry_point_size,
        SubgroupSizeControl: subgroup_size_control,
        FullSubgroups: compute_full_subgroups,
        CooperativeMatrices: cooperative_matrix,
        TextureIndexing: shader_sampled_image_array_dynamic_indexing,
        ImageIndexing: shader_storage_image_array_dynamic_indexing,
        NonUniformTextureIndexing: shader_sampled_image_array_non_uniform_indexing,
        NonUniformImageIndexing: shader_storage_image_array_non_uniform_indexing,
        RuntimeDescriptorArrays: runtime_descriptor_array,
        ScalarBlockLayout: scalar_block_layout,
        BufferDeviceAddress: buffer_device_address,
        VulkanMemoryModel: vulkan_memory_model,
        Float16: shader_float16,
        Int8: shader_int8,
        Int16: shader_int16,
        Int64: shader_int64,
        StorageBuffer8Bit: storage_buffer8_bit_access,
        UniformBuffer8Bit: uniform_and_storage_buffer8_bit_access,
        PushConstant8Bit: storage_push_constant8,
        StorageBuffer16Bit: storage_buffer16_bit_access,
        UniformBuffer16Bit: uniform_and_storage_buffer16_bit_access,
        PushConstant16Bit: storage_push_constant16,
        SubgroupExtendedTypes: shader_subgroup_extended_types,
        IntegerDotProduct: shader_integer_dot_product,
        BufferInt64Atomics: shader_buffer_int64_atomics,
        SharedInt64Atomics: shader_shared_int64_atomics,
        ImageInt64Atomics: shader_image_int64_atomics,
        BufferFloat32Atomics: shader_buffer_float32_atomics,
        BufferFloat32AtomicAdd: shader_buffer_float32_atomic_add,
        SharedFloat32Atomics: shader_shared_float32_atomics,
        SharedFloat32AtomicAdd: shader_shared_float32_atomic_add,
        ImageFloat32Atomics: shader_image_float32_atomics,
        ImageFloat32AtomicAdd: shader_image_float32_atomic_add,
        MeshShaders: mesh_shader,
        TaskShaders: task_shader,
        StorageBufferIndexing: shader_storage_buffer_array_dynamic_indexing,
        UniformBufferIndexing: shader_uniform_buffer_array_dynamic_indexing,
        NonUniformStorageBufferIndexing: shader_storage_buffer_array_non_uniform_indexing,
        NonUniformUniformBufferIndexing: shader_uniform_buffer_array_non_uniform_indexing,
        UnformattedImageReads: shader_storage_image_read_without_format,
        UnformattedImageWrites: shader_storage_image_write_without_format,
        DualSourceBlending: dual_src_blend,
        Multiview: multiview,
        GeometryMultiview: multiview_geometry_shader,
        TessellationMultiview: multiview_tessellation_shader,
        DrawParameters: shader_draw_parameters,
        Barycentrics: fragment_shader_barycentric,
        ShadingRates: pipeline_fragment_shading_rate,
        PrimitiveShadingRates: primitive_fragment_shading_rate,
        MeshShadingRates: primitive_fragment_shading_rate_mesh_shader,
        MultipleViewports: multi_viewport,
        OutputViewportIndex: shader_output_viewport_index,
        CullDistances: shader_cull_distance,
        AccelerationStructures: acceleration_structure,
        RayQueries: ray_query,
        RayPipelines: ray_tracing_pipeline,
    }
}

#[cfg(test)]
mod tests {
    use clsl_ash::ash_0_38;

    use super::*;

    /// Both ash and vulkano take their names from Vulkan's registry, and print them.
    #[test]
    fn each_feature_has_the_switch_that_it_has_in_ash() {
        let count = |text: &str, name: &str| text.matches(&format!("{name}: 1")).count();
        let bare = format!("{:?}", ash_0_38::DeviceFeatures::new([]));
        for feature in Feature::ALL.iter().filter(|one| **one != Feature::ViewportIndexLayer) {
            let in_ash = format!("{:?}", ash_0_38::DeviceFeatures::new([feature]));
            let mut own = DeviceFeatures::empty();
            switch(&mut own, *feature).into_iter().for_each(|switch| *switch = true);
            let is_added = |name: &str| count(&in_ash, name) > count(&bare, name);
            match own.into_iter().find(|(_, is_on)| *is_on) {
                Some((name, _)) => {
                    let squeezed = in_ash.replace('_', "");
                    let name = format!(" {}", name.to_lowercase());
                    assert!(is_added("") && count(&squeezed, &name) > 0, "{feature}");
                }
                None => assert!(!is_added(""), "{feature}"),
            }
        }
    }
}
