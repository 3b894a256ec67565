//! The features and the limits that a program needs of a device.

use clsl_types::{Access, BindingKind, Feature, ImageFormat, MeshOutput, Program, Stage};
use wgpu::{BindGroupLayoutEntry, BindingType, BufferBindingType, Features, Limits, ShaderStages};

use super::layout::visibility;
use super::{LayoutEntries, since_30, since_31, wgpu};

/// The features that a device needs to run `program`. Combine the features of several programs with `|`.
pub fn required_features(program: &Program) -> Features {
    let named = program.features().iter().map(|feature| match feature {
        Feature::VertexStores => Features::VERTEX_WRITABLE_STORAGE,
        Feature::ClipDistances => Features::CLIP_DISTANCES,
        Feature::Subgroups => Features::SUBGROUP,
        Feature::CooperativeMatrices => Features::EXPERIMENTAL_COOPERATIVE_MATRIX,
        Feature::MeshShaders => Features::EXPERIMENTAL_MESH_SHADER,
        Feature::RayQueries => Features::EXPERIMENTAL_RAY_QUERY,
        Feature::PrimitiveIndex => Features::PRIMITIVE_INDEX,
        Feature::TextureAtomics => Features::TEXTURE_ATOMIC,
        Feature::EarlyTests => Features::SHADER_EARLY_DEPTH_TEST,
        Feature::CoherentBuffers => Features::MEMORY_DECORATION_COHERENT,
        Feature::Float16 => Features::SHADER_F16,
        Feature::Int16 => Features::SHADER_I16,
        Feature::Int64 => Features::SHADER_INT64,
        Feature::BufferInt64Atomics | Feature::SharedInt64Atomics => {
            Features::SHADER_INT64_ATOMIC_ALL_OPS
        }
        Feature::ImageInt64Atomics => Features::TEXTURE_INT64_ATOMIC,
        Feature::BufferFloat32Atomics | Feature::BufferFloat32AtomicAdd => {
            Features::SHADER_FLOAT32_ATOMIC
        }
        Feature::DualSourceBlending => Features::DUAL_SOURCE_BLENDING,
        Feature::Multiview => Features::MULTIVIEW,
        Feature::DrawParameters => Features::SHADER_DRAW_INDEX,
        Feature::Barycentrics => Features::SHADER_BARYCENTRICS,
        Feature::NonUniformTextureIndexing | Feature::NonUniformStorageBufferIndexing => {
            Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING
        }
        Feature::NonUniformImageIndexing => Features::STORAGE_TEXTURE_ARRAY_NON_UNIFORM_INDEXING,
        _ => Features::empty(),
    });
    let mut all = named.fold(Features::empty(), |all, one| all | one);
    all.set(Features::IMMEDIATES, program.blocks().any(|block| block.binding().is_none()));
    if program.mesh_shape().is_some_and(|mesh| mesh.output == MeshOutput::Points) {
        all |= Features::EXPERIMENTAL_MESH_SHADER_POINTS;
    }
    let meshing = ShaderStages::TASK | ShaderStages::MESH;
    if program.bindings().any(|binding| visibility(program, binding).intersects(meshing)) {
        all |= Features::EXPERIMENTAL_MESH_SHADER;
    }
    let has_rays = program.stages().contains(Stage::RayGeneration);
    since_31! {{
        let tracing = ShaderStages::RAY_GENERATION | ShaderStages::MISS;
        let tracing = tracing | ShaderStages::CLOSEST_HIT | ShaderStages::ANY_HIT;
        let is_needed =
            has_rays || program.bindings().any(|one| visibility(program, one).intersects(tracing));
        all.set(Features::EXPERIMENTAL_RAY_TRACING_PIPELINES, is_needed);
        let is_volatile = has_rays && program.features().contains(&Feature::CoherentBuffers);
        all.set(Features::MEMORY_DECORATION_VOLATILE, is_volatile);
    }}
    for resource in program.resources() {
        if resource.access().writes()
            && visibility(program, resource.binding()).contains(ShaderStages::VERTEX)
        {
            all |= Features::VERTEX_WRITABLE_STORAGE;
        }
        if resource.kind() == BindingKind::AccelerationStructure && !has_rays {
            all |= Features::EXPERIMENTAL_RAY_QUERY;
        }
        if resource.is_array() {
            all |= match resource.kind().is_buffer() {
                true => Features::BUFFER_BINDING_ARRAY | Features::STORAGE_RESOURCE_BINDING_ARRAY,
                false => Features::TEXTURE_BINDING_ARRAY,
            };
        }
        if let BindingKind::Image(_, format, access) = resource.kind() {
            all |= image_features(format, access);
            if resource.is_array() {
                all |= Features::STORAGE_RESOURCE_BINDING_ARRAY;
            }
        }
    }
    all
}

fn image_features(format: ImageFormat, access: Access) -> Features {
    use wgpu::TextureFormatFeatureFlags as Flags;
    let format = super::texture_format(format);
    let wanted = match access {
        Access::Read => Flags::STORAGE_READ_ONLY,
        Access::Write => Flags::STORAGE_WRITE_ONLY,
        Access::ReadWrite => Flags::STORAGE_READ_WRITE,
    };
    let mut features = format.required_features();
    let is_guaranteed = format.guaranteed_format_features(features).flags.contains(wanted);
    features.set(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES, !is_guaranteed);
    features
}

/// wgpu's default limits, raised to what `program` needs with its default specializations. Combine the limits of
/// several programs with `Limits::or_better_values_from`.
pub fn required_limits(program: &Program) -> Limits {
    LayoutEntries::new(program).required_limits()
}

fn raise<T: Ord + Copy>(limit: &mut T, needed: impl Into<T>) {
    *limit = needed.into().max(*limit);
}

/// Raises `limits` for a mesh program. wgpu's defaults allow no meshes, so this starts from its recommended minimums.
fn for_meshes(program: &Program, limits: Limits) -> Limits {
    let mut limits = limits.using_recommended_minimum_mesh_shader_values();
    let extent = |[x, y, z]: [u32; 3]| (x.max(y).max(z), x.saturating_mul(y).saturating_mul(z));
    if let Some(mesh) = program.mesh_shape() {
        let (longest, count) = extent(mesh.workgroup_size);
        raise(&mut limits.max_mesh_invocations_per_dimension, longest);
        raise(&mut limits.max_mesh_invocations_per_workgroup, count);
        raise(&mut limits.max_task_payload_size, mesh.payload_size);
    }
    if let Some(size) = program.workgroup_size().filter(|_| program.stages().contains(Stage::Task))
    {
        let (longest, count) = extent(size);
        raise(&mut limits.max_task_invocations_per_dimension, longest);
        raise(&mut limits.max_task_invocations_per_workgroup, count);
    }
    limits
}

fn is_uniform(ty: BindingType) -> bool {
    matches!(ty, BindingType::Buffer { ty: BufferBindingType::Uniform, .. })
}

fn is_storage(ty: BindingType) -> bool {
    matches!(ty, BindingType::Buffer { ty: BufferBindingType::Storage { .. }, .. })
}

fn is_scene(ty: BindingType) -> bool {
    matches!(ty, BindingType::AccelerationStructure { .. })
}

impl LayoutEntries<'_> {
    /// As [`required_limits`], with the lengths that have been set here.
    pub fn required_limits(&self) -> Limits {
        let (program, mut limits) = (self.program, Limits::default());
        // wgpu's default limits allow no acceleration structure to be built.
        if self.groups().iter().flatten().any(|entry| is_scene(entry.ty)) {
            limits = limits.using_minimum_supported_acceleration_structure_values();
        }
        self.raise_for_bindings(&mut limits);
        raise(&mut limits.max_immediate_size, self.immediate_size());
        for block in program.blocks().filter(|block| block.binding().is_some()) {
            raise(&mut limits.max_uniform_buffer_binding_size, block.size());
        }
        for buffer in program.resources().filter(|one| one.kind() == BindingKind::UniformBlock) {
            raise(&mut limits.max_uniform_buffer_binding_size, buffer.least_size());
        }
        for buffer in
            program.resources().filter(|one| matches!(one.kind(), BindingKind::StorageBuffer(_)))
        {
            raise(&mut limits.max_storage_buffer_binding_size, buffer.least_size());
            raise(&mut limits.max_buffer_size, limits.max_storage_buffer_binding_size);
        }
        for layout in program.vertex_layouts() {
            let locations = layout.attributes().iter().map(|attribute| attribute.location + 1);
            raise(&mut limits.max_vertex_attributes, locations.max().unwrap_or(0));
            raise(&mut limits.max_vertex_buffers, layout.buffer() + 1);
            raise(&mut limits.max_vertex_buffer_array_stride, layout.stride());
        }
        raise(&mut limits.max_inter_stage_shader_variables, program.varying_count().unwrap_or(0));
        raise(&mut limits.max_compute_workgroup_storage_size, program.shared_size().unwrap_or(0));
        if program.features().contains(&Feature::Multiview) {
            raise(&mut limits.max_multiview_view_count, 2u32);
        }
        since_31! {{
            if program.stages().contains(Stage::RayGeneration) {
                limits = limits.using_minimum_supported_ray_tracing_pipeline_values();
                // A program whose traces can recurse asks for the greatest depth that any driver offers.
                raise(&mut limits.max_ray_recursion_depth, program.ray_depth().unwrap_or(31));
            }
        }}
        if program.mesh_shape().is_some() {
            return for_meshes(program, limits);
        }
        if let Some([x, y, z]) = program.workgroup_size() {
            raise(&mut limits.max_compute_workgroup_size_x, x);
            raise(&mut limits.max_compute_workgroup_size_y, y);
            raise(&mut limits.max_compute_workgroup_size_z, z);
            raise(
                &mut limits.max_compute_invocations_per_workgroup,
                x.saturating_mul(y).saturating_mul(z),
            );
        }
        limits
    }

    fn raise_for_bindings(&self, limits: &mut Limits) {
        let all = || self.groups().iter().flatten();
        let total = |test: &dyn Fn(&BindGroupLayoutEntry) -> bool| {
            let counts =
                all().filter(|entry| test(entry)).map(|entry| entry.count.map_or(1, u32::from));
            counts.fold(0, u32::saturating_add)
        };
        raise(&mut limits.max_bind_groups, self.groups().len() as u32);
        raise(
            &mut limits.max_bindings_per_bind_group,
            all().map(|entry| entry.binding + 1).max().unwrap_or(0),
        );
        let is_dynamic = |ty| matches!(ty, BindingType::Buffer { has_dynamic_offset: true, .. });
        raise(
            &mut limits.max_dynamic_uniform_buffers_per_pipeline_layout,
            total(&|one| is_uniform(one.ty) && is_dynamic(one.ty)),
        );
        raise(
            &mut limits.max_dynamic_storage_buffers_per_pipeline_layout,
            total(&|one| is_storage(one.ty) && is_dynamic(one.ty)),
        );
        for stage in ShaderStages::all().iter() {
            let seen = |in_array: bool, test: fn(BindingType) -> bool| {
                total(&|one| {
                    one.visibility.contains(stage)
                        && one.count.is_some() == in_array
                        && test(one.ty)
                })
            };
            let is_sampler = |ty| matches!(ty, BindingType::Sampler(_));
            let (buffers, images) = (
                seen(false, is_storage),
                seen(false, |ty| matches!(ty, BindingType::StorageTexture { .. })),
            );
            raise(
                &mut limits.max_sampled_textures_per_shader_stage,
                seen(false, |ty| matches!(ty, BindingType::Texture { .. })),
            );
            raise(&mut limits.max_samplers_per_shader_stage, seen(false, is_sampler));
            raise(&mut limits.max_uniform_buffers_per_shader_stage, seen(false, is_uniform));
            raise(&mut limits.max_storage_buffers_per_shader_stage, buffers);
            raise(&mut limits.max_storage_textures_per_shader_stage, images);
            raise(&mut limits.max_acceleration_structures_per_shader_stage, seen(false, is_scene));
            raise(&mut limits.max_binding_array_elements_per_shader_stage, seen(true, |_| true));
            raise(
                &mut limits.max_binding_array_sampler_elements_per_shader_stage,
                seen(true, is_sampler),
            );
            since_30! {{
                let last = self.program.vertex_layouts().last();
                let last = last.filter(|_| stage == ShaderStages::VERTEX);
                let vertex_buffers = last.map_or(0, |last| last.buffer() + 1);
                raise(
                    &mut limits.max_buffers_and_acceleration_structures_per_shader_stage,
                    buffers + seen(false, is_uniform) + seen(false, is_scene) + vertex_buffers,
                );
            }}
            since_31! {{
                if stage == ShaderStages::VERTEX {
                    raise(&mut limits.max_storage_buffers_in_vertex_stage, buffers);
                    raise(&mut limits.max_storage_textures_in_vertex_stage, images);
                } else if stage == ShaderStages::FRAGMENT {
                    raise(&mut limits.max_storage_buffers_in_fragment_stage, buffers);
                    raise(&mut limits.max_storage_textures_in_fragment_stage, images);
                }
            }}
        }
    }
}
