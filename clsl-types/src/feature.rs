//! What a program may need of a device beyond what every device does by default.

use core::ffi::CStr;

use crate::VulkanVersion;

keywords! {
    /// A feature to enable, or a property to look for, on the device that runs a program.
    #[non_exhaustive]
    pub enum Feature {
        /// `geometryShader`: a geometry shader, or a fragment shader that reads `primitive-id`.
        GeometryShaders = "geometry-shaders",
        /// `tessellationShader`.
        TessellationShaders = "tessellation-shaders",
        /// `shaderFloat64`: doubles.
        Float64 = "float64",
        /// `shaderStorageImageMultisample`: a multisampled storage image.
        MultisampleStorageTextures = "multisample-storage-textures",
        /// `vertexPipelineStoresAndAtomics`: storage that a stage before the fragment shader
        /// may write.
        VertexStores = "vertex-stores",
        /// `fragmentStoresAndAtomics`: storage that a fragment shader may write.
        FragmentStores = "fragment-stores",
        /// `sampleRateShading`: shading or interpolating at a sample.
        SampleRateShading = "sample-rate-shading",
        /// `imageCubeArray`: an array of cubes.
        CubeArrays = "cube-arrays",
        /// `shaderStorageImageExtendedFormats`: see
        /// [`ImageFormat::is_extended`](crate::ImageFormat::is_extended).
        ExtendedStorageFormats = "extended-storage-formats",
        /// `shaderImageGatherExtended`: a texel offset that is not a constant.
        ImageGatherExtended = "image-gather-extended",
        /// `maintenance4`: a workgroup whose size is a specialization constant.
        SpecializedWorkgroups = "specialized-workgroups",
        /// The property `shaderRoundingModeRTEFloat32`: float pairs.
        RoundingModeRteFloat32 = "rounding-mode-rte-float32",
        /// The property `shaderSignedZeroInfNanPreserveFloat32`: defined results for the NaNs and infinities of floats.
        SignedZeroInfNanPreserveFloat32 = "signed-zero-inf-nan-preserve-float32",
        /// The property `shaderSignedZeroInfNanPreserveFloat64`: defined results for the NaNs and
        /// infinities of doubles.
        SignedZeroInfNanPreserveFloat64 = "signed-zero-inf-nan-preserve-float64",
        /// `shaderClipDistance`: `clip-distance`.
        ClipDistances = "clip-distances",
        /// `shaderOutputLayer`: `layer` in a vertex or a tessellation evaluation shader.
        OutputLayer = "output-layer",
        /// `shaderTessellationAndGeometryPointSize`: `point-size` in a tessellation or a geometry shader.
        TessellationAndGeometryPointSize = "tessellation-and-geometry-point-size",
        /// The property `VK_SUBGROUP_FEATURE_VOTE_BIT`: `subgroup-every` and `subgroup-some`.
        SubgroupVote = "subgroup-vote",
        /// The property `VK_SUBGROUP_FEATURE_ARITHMETIC_BIT`: `subgroup-reduce` and `subgroup-scan`.
        SubgroupArithmetic = "subgroup-arithmetic",
        /// The property `VK_SUBGROUP_FEATURE_BALLOT_BIT`: `subgroup-ballot` and `subgroup-broadcast`.
        SubgroupBallot = "subgroup-ballot",
        /// The property `VK_SUBGROUP_FEATURE_SHUFFLE_BIT`: `subgroup-shuffle`.
        SubgroupShuffle = "subgroup-shuffle",
        /// The property `VK_SUBGROUP_FEATURE_CLUSTERED_BIT`: `subgroup-reduce` with `:cluster`.
        SubgroupClustered = "subgroup-clustered",
        /// The property `VK_SUBGROUP_FEATURE_QUAD_BIT`: `quad-swap` and `quad-broadcast`.
        SubgroupQuad = "subgroup-quad",
        /// `subgroupSizeControl`: `:subgroup-size`.
        SubgroupSizeControl = "subgroup-size-control",
        /// `computeFullSubgroups`: `:subgroup-size`, and cooperative matrices before Vulkan 1.3. The
        /// pipeline's stage must require full subgroups.
        FullSubgroups = "full-subgroups",
        /// `cooperativeMatrix`. The device must also offer the program's
        /// [shapes](crate::Program::fits_products).
        CooperativeMatrices = "cooperative-matrices",
        /// The fragment stage among the property `subgroupSupportedStages`.
        FragmentSubgroups = "fragment-subgroups",
        /// `shaderSampledImageArrayDynamicIndexing`: a non-constant index into an array of textures.
        TextureIndexing = "texture-indexing",
        /// `shaderStorageImageArrayDynamicIndexing`: a non-constant index into an array of storage images.
        ImageIndexing = "image-indexing",
        /// `shaderSampledImageArrayNonUniformIndexing`: an index into an array of textures that may differ between invocations.
        NonUniformTextureIndexing = "non-uniform-texture-indexing",
        /// `shaderStorageImageArrayNonUniformIndexing`: an index into an array of storage images that may differ
        /// between invocations.
        NonUniformImageIndexing = "non-uniform-image-indexing",
        /// `runtimeDescriptorArray`: an array of descriptors with no constant length.
        RuntimeDescriptorArrays = "runtime-descriptor-arrays",
        /// `scalarBlockLayout`: a buffer or a block whose layout is changed by `:layout :scalar`.
        ScalarBlockLayout = "scalar-block-layout",
        /// `bufferDeviceAddress`: reading or writing through a pointer or a slice. The host also needs it to
        /// build an acceleration structure or a shader binding table.
        BufferDeviceAddress = "buffer-device-address",
        /// Any use of subgroups. Only a program for WebGPU reports this feature.
        Subgroups = "subgroups",
        /// `primitive-id` in a fragment shader. Only a program for WebGPU reports this feature.
        PrimitiveIndex = "primitive-index",
        /// An atomic operation on a texel. Only a program for WebGPU reports this feature.
        TextureAtomics = "texture-atomics",
        /// `:early-tests`. Only a program for WebGPU reports this feature.
        EarlyTests = "early-tests",
        /// A storage buffer that is `:coherent`. Only a program for WebGPU reports this feature.
        CoherentBuffers = "coherent-buffers",
        /// `vulkanMemoryModel`: code that is compiled under Vulkan's memory model. Enable
        /// `vulkanMemoryModelDeviceScope` with it, which the device's other programs then need.
        VulkanMemoryModel = "vulkan-memory-model",
        /// `VK_EXT_shader_viewport_index_layer`: what a program for Vulkan 1.1 needs in place of
        /// [`OutputLayer`](Self::OutputLayer) and [`OutputViewportIndex`](Self::OutputViewportIndex).
        ViewportIndexLayer = "viewport-index-layer",
        /// `VK_KHR_shader_non_semantic_info`: `debug-format`, in a program for Vulkan 1.1 or 1.2.
        NonSemanticInfo = "non-semantic-info",

        /// `shaderFloat16`: computing with halves, or sharing them in a workgroup.
        Float16 = "float16",
        /// `shaderInt8`: computing with 8-bit integers, or sharing them in a workgroup.
        Int8 = "int8",
        /// `shaderInt16`: computing with 16-bit integers, or sharing them in a workgroup.
        Int16 = "int16",
        /// `shaderInt64`: 64-bit integers.
        Int64 = "int64",
        /// `storageBuffer8BitAccess`: 8-bit integers in a storage buffer.
        StorageBuffer8Bit = "storage-buffer-8-bit",
        /// `uniformAndStorageBuffer8BitAccess`: 8-bit integers in a uniform block.
        UniformBuffer8Bit = "uniform-buffer-8-bit",
        /// `storagePushConstant8`: 8-bit integers among the push constants.
        PushConstant8Bit = "push-constant-8-bit",
        /// `storageBuffer16BitAccess`: halves or 16-bit integers in a storage buffer.
        StorageBuffer16Bit = "storage-buffer-16-bit",
        /// `uniformAndStorageBuffer16BitAccess`: halves or 16-bit integers in a uniform block.
        UniformBuffer16Bit = "uniform-buffer-16-bit",
        /// `storagePushConstant16`: halves or 16-bit integers among the push constants.
        PushConstant16Bit = "push-constant-16-bit",
        /// The property `shaderRoundingModeRTEFloat16`: rounding a float to a half, in a program that
        /// computes with halves.
        RoundingModeRteFloat16 = "rounding-mode-rte-float16",
        /// `shaderSubgroupExtendedTypes`: a subgroup operation on halves, or on integers of 8, 16 or
        /// 64 bits.
        SubgroupExtendedTypes = "subgroup-extended-types",
        /// `shaderIntegerDotProduct`: `dot-4x8`.
        IntegerDotProduct = "integer-dot-product",
        /// `shaderBufferInt64Atomics`: an atomic on a 64-bit integer in a storage buffer.
        BufferInt64Atomics = "buffer-int64-atomics",
        /// `shaderSharedInt64Atomics`: an atomic on a 64-bit integer in a shared variable.
        SharedInt64Atomics = "shared-int64-atomics",
        /// `shaderImageInt64Atomics`: a storage image of 64-bit integers.
        ImageInt64Atomics = "image-int64-atomics",
        /// `shaderBufferFloat32Atomics`: `atomic-exchange` of a float in a storage buffer.
        BufferFloat32Atomics = "buffer-float32-atomics",
        /// `shaderBufferFloat32AtomicAdd`: `atomic-incf` of a float in a storage buffer.
        BufferFloat32AtomicAdd = "buffer-float32-atomic-add",
        /// `shaderSharedFloat32Atomics`: `atomic-exchange` of a float in a shared variable.
        SharedFloat32Atomics = "shared-float32-atomics",
        /// `shaderSharedFloat32AtomicAdd`: `atomic-incf` of a float in a shared variable.
        SharedFloat32AtomicAdd = "shared-float32-atomic-add",
        /// `shaderImageFloat32Atomics`: `atomic-exchange` of a texel that is a float.
        ImageFloat32Atomics = "image-float32-atomics",
        /// `shaderImageFloat32AtomicAdd`: `atomic-incf` of a texel that is a float.
        ImageFloat32AtomicAdd = "image-float32-atomic-add",

        /// `meshShader`: a mesh shader, or a fragment shader with a `:per-primitive` input.
        MeshShaders = "mesh-shaders",
        /// `taskShader`.
        TaskShaders = "task-shaders",
        /// The task stage among the property `subgroupSupportedStages`.
        TaskSubgroups = "task-subgroups",
        /// The mesh stage among the property `subgroupSupportedStages`.
        MeshSubgroups = "mesh-subgroups",

        /// `shaderStorageBufferArrayDynamicIndexing`: a non-constant index into an array of storage buffers.
        StorageBufferIndexing = "storage-buffer-indexing",
        /// `shaderUniformBufferArrayDynamicIndexing`: a non-constant index into an array of uniform buffers.
        UniformBufferIndexing = "uniform-buffer-indexing",
        /// `shaderStorageBufferArrayNonUniformIndexing`: an index into an array of storage buffers that may
        /// differ between invocations.
        NonUniformStorageBufferIndexing = "non-uniform-storage-buffer-indexing",
        /// `shaderUniformBufferArrayNonUniformIndexing`: an index into an array of uniform buffers that may differ
        /// between invocations.
        NonUniformUniformBufferIndexing = "non-uniform-uniform-buffer-indexing",
        /// `shaderStorageImageReadWithoutFormat`: reading an image of `:format :any`.
        UnformattedImageReads = "unformatted-image-reads",
        /// `shaderStorageImageWriteWithoutFormat`: writing an image of `:format :any`.
        UnformattedImageWrites = "unformatted-image-writes",
        /// `dualSrcBlend`: a fragment shader with `:dual-source t`.
        DualSourceBlending = "dual-source-blending",
        /// `multiview`: `view-index`.
        Multiview = "multiview",
        /// `multiviewGeometryShader`: `view-index` in a geometry shader.
        GeometryMultiview = "geometry-multiview",
        /// `multiviewTessellationShader`: `view-index` in a tessellation shader.
        TessellationMultiview = "tessellation-multiview",
        /// `shaderDrawParameters`: `draw-index`, `base-vertex` or `base-instance` in a vertex shader.
        DrawParameters = "draw-parameters",
        /// `fragmentShaderBarycentric`: `barycentric-coord`.
        Barycentrics = "barycentrics",
        /// `pipelineFragmentShadingRate`: `shading-rate` or `primitive-shading-rate`.
        ShadingRates = "shading-rates",
        /// `primitiveFragmentShadingRate`: `primitive-shading-rate`.
        PrimitiveShadingRates = "primitive-shading-rates",
        /// `primitiveFragmentShadingRateMeshShader`: `primitive-shading-rate` in a mesh shader.
        MeshShadingRates = "mesh-shading-rates",
        /// `multiViewport`: `viewport-index`.
        MultipleViewports = "multiple-viewports",
        /// `shaderOutputViewportIndex`: `viewport-index` outside a geometry shader.
        OutputViewportIndex = "output-viewport-index",
        /// `shaderCullDistance`: `cull-distance`.
        CullDistances = "cull-distances",
        /// `accelerationStructure`: an acceleration structure, or a ray pipeline.
        AccelerationStructures = "acceleration-structures",
        /// `rayQuery`: `ray-closest` and `ray-blocked-p`.
        RayQueries = "ray-queries",
        /// `rayTracingPipeline`: a program of `define-ray-program`.
        RayPipelines = "ray-pipelines",
    }
}

impl Feature {
    /// The extension that provides this feature on a device created for `version`, unless the feature is core there.
    pub fn vulkan_extension(self, version: VulkanVersion) -> Option<&'static CStr> {
        let (extension, is_core_in) = match self {
            Self::RoundingModeRteFloat16
            | Self::RoundingModeRteFloat32
            | Self::SignedZeroInfNanPreserveFloat32
            | Self::SignedZeroInfNanPreserveFloat64 => {
                (c"VK_KHR_shader_float_controls", VulkanVersion::V1_2)
            }
            Self::NonUniformTextureIndexing
            | Self::NonUniformImageIndexing
            | Self::NonUniformStorageBufferIndexing
            | Self::NonUniformUniformBufferIndexing
            | Self::RuntimeDescriptorArrays => (c"VK_EXT_descriptor_indexing", VulkanVersion::V1_2),
            Self::BufferDeviceAddress => (c"VK_KHR_buffer_device_address", VulkanVersion::V1_2),
            Self::ScalarBlockLayout => (c"VK_EXT_scalar_block_layout", VulkanVersion::V1_2),
            Self::SubgroupSizeControl | Self::FullSubgroups => {
                (c"VK_EXT_subgroup_size_control", VulkanVersion::V1_3)
            }
            Self::CooperativeMatrices => return Some(c"VK_KHR_cooperative_matrix"),
            Self::VulkanMemoryModel => (c"VK_KHR_vulkan_memory_model", VulkanVersion::V1_2),
            Self::NonSemanticInfo => (c"VK_KHR_shader_non_semantic_info", VulkanVersion::V1_3),
            Self::Float16 | Self::Int8 => (c"VK_KHR_shader_float16_int8", VulkanVersion::V1_2),
            Self::StorageBuffer8Bit | Self::UniformBuffer8Bit | Self::PushConstant8Bit => {
                (c"VK_KHR_8bit_storage", VulkanVersion::V1_2)
            }
            Self::SubgroupExtendedTypes => {
                (c"VK_KHR_shader_subgroup_extended_types", VulkanVersion::V1_2)
            }
            Self::IntegerDotProduct => (c"VK_KHR_shader_integer_dot_product", VulkanVersion::V1_3),
            Self::BufferInt64Atomics | Self::SharedInt64Atomics => {
                (c"VK_KHR_shader_atomic_int64", VulkanVersion::V1_2)
            }
            Self::ImageInt64Atomics => return Some(c"VK_EXT_shader_image_atomic_int64"),
            Self::BufferFloat32Atomics
            | Self::BufferFloat32AtomicAdd
            | Self::SharedFloat32Atomics
            | Self::SharedFloat32AtomicAdd
            | Self::ImageFloat32Atomics
            | Self::ImageFloat32AtomicAdd => return Some(c"VK_EXT_shader_atomic_float"),
            Self::MeshShaders | Self::TaskShaders | Self::MeshShadingRates => {
                return Some(c"VK_EXT_mesh_shader");
            }
            Self::Barycentrics => return Some(c"VK_KHR_fragment_shader_barycentric"),
            Self::ShadingRates | Self::PrimitiveShadingRates => {
                return Some(c"VK_KHR_fragment_shading_rate");
            }
            Self::AccelerationStructures => return Some(c"VK_KHR_acceleration_structure"),
            Self::RayQueries => return Some(c"VK_KHR_ray_query"),
            Self::RayPipelines => return Some(c"VK_KHR_ray_tracing_pipeline"),
            // Vulkan 1.2 absorbed this extension's function, but under a different SPIR-V capability.
            Self::ViewportIndexLayer => return Some(c"VK_EXT_shader_viewport_index_layer"),
            _ => return None,
        };
        (version < is_core_in).then_some(extension)
    }

    /// The extensions that this feature's [own extension](Self::vulkan_extension) depends on, for Vulkan `version`.
    pub(crate) fn vulkan_dependencies(self, version: VulkanVersion) -> &'static [&'static CStr] {
        const OF_RAYS: &[&CStr] = &[
            c"VK_KHR_acceleration_structure",
            c"VK_KHR_deferred_host_operations",
            // The remaining extensions are core in Vulkan 1.2.
            c"VK_EXT_descriptor_indexing",
            c"VK_KHR_buffer_device_address",
            c"VK_KHR_shader_float_controls",
            c"VK_KHR_spirv_1_4",
        ];
        let is_1_2 = version >= VulkanVersion::V1_2;
        match self {
            Self::AccelerationStructures | Self::RayQueries | Self::RayPipelines => {
                if is_1_2 {
                    &OF_RAYS[..2]
                } else {
                    OF_RAYS
                }
            }
            _ if is_1_2 => &[],
            Self::ShadingRates | Self::PrimitiveShadingRates => &[c"VK_KHR_create_renderpass2"],
            Self::MeshShaders | Self::TaskShaders | Self::MeshShadingRates => {
                &[c"VK_KHR_spirv_1_4", c"VK_KHR_shader_float_controls"]
            }
            _ => &[],
        }
    }

    /// Whether this is a device property, which a device either has or lacks, and which cannot be enabled.
    pub const fn is_property(self) -> bool {
        matches!(
            self,
            Self::RoundingModeRteFloat16
                | Self::RoundingModeRteFloat32
                | Self::SignedZeroInfNanPreserveFloat32
                | Self::SignedZeroInfNanPreserveFloat64
                | Self::SubgroupVote
                | Self::SubgroupArithmetic
                | Self::SubgroupBallot
                | Self::SubgroupShuffle
                | Self::SubgroupClustered
                | Self::SubgroupQuad
                | Self::FragmentSubgroups
                | Self::TaskSubgroups
                | Self::MeshSubgroups
        )
    }
}
