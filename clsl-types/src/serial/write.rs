//! Describes a program in the stored format.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::document::{self as stored, ByLayout, Document, Kind};
use super::scalars::{Number, Version};
use crate::targets::BindingNumbers;
use crate::{
    Alias, Binding, BindingKind, Block, Enum, Layout, Program, Resource, Shader, Specialization,
    Stage, Struct, Target, VertexInput, VertexLayout,
};

/// The binding numbers that are specific to one target.
struct Numbers {
    /// OpenGL's binding points.
    points: Option<BindingNumbers>,
    /// The bindings of WebGPU's samplers.
    samplers: Option<BindingNumbers>,
}

pub fn document(program: &Program, files: &[Option<String>]) -> Document {
    let shader = |(position, shader): (usize, Shader<'_>)| stored::Shader {
        stage: shader.stage(),
        name: shader.name().into(),
        file: files.get(position).cloned().flatten(),
        entry_point: program.entry_point(shader.stage()).into(),
        source: program.source(shader.stage()).map(String::from),
        spirv: shader.spirv().map(Vec::from),
    };
    let stored::Tables { vertex_inputs, blocks, resources, layouts, fixed_groups } =
        tables(program);
    let has_scalar = has_scalar_layout(program);
    Document {
        format_version: Version,
        name: program.name().into(),
        documentation: program.documentation().map(String::from),
        target: program.target(),
        vulkan: program.vulkan_version(),
        clip_space: program.clip_space(),
        shaders: program.shaders().enumerate().map(shader).collect(),
        workgroup_size: program.workgroup_size(),
        subgroup_size: program.subgroup_size(),
        cooperative_matrices: program.cooperative_matrices().into(),
        cooperative_products: program.cooperative_products().into(),
        patch_size: program.patch_size(),
        rays: program.stages().contains(Stage::RayGeneration).then(|| program.parts.rays.clone()),
        mesh: program.mesh_shape(),
        shared_size: program.shared_size(),
        shared_formula: program.parts.shared_formula.to_vec(),
        excess_formulas: program.parts.excess_formulas.iter().map(|terms| terms.to_vec()).collect(),
        varying_count: program.varying_count(),
        features: program.features().into(),
        extensions: program
            .vulkan_extensions()
            .iter()
            .map(|name| name.to_string_lossy().into())
            .collect(),
        vertex_inputs,
        vertex_buffers: program.vertex_layouts().zip(0..).map(vertex_buffer).collect(),
        blocks,
        resources,
        layouts,
        structs: program.structs().map(|one| structure(one, has_scalar)).collect(),
        fixed_groups,
        specializations: program.specializations().map(specialization).collect(),
        enums: program.enums().map(enumeration).collect(),
        options: settings(program),
        absent: absent(program),
        variants: Vec::new(),
    }
}

fn tables(program: &Program) -> stored::Tables {
    let numbers = &Numbers {
        points: (program.target() == Target::OpenGl)
            .then(|| BindingNumbers::new(program.binding_points())),
        samplers: (program.target() == Target::WebGpu)
            .then(|| BindingNumbers::new(program.sampler_bindings())),
    };
    let layout =
        |entries: Vec<Binding>| entries.into_iter().map(|one| binding(numbers, one)).collect();
    stored::Tables {
        vertex_inputs: program.vertex_inputs().map(input).collect(),
        blocks: program.blocks().map(|one| block(program, numbers, one)).collect(),
        resources: program.resources().map(|one| resource(program, numbers, one)).collect(),
        layouts: program.layout_entries().into_iter().map(layout).collect(),
        fixed_groups: (program.groups().filter(|group| group.is_fixed()))
            .map(|group| stored::FixedGroup {
                name: group.name().into(),
                documentation: group.documentation().map(String::from),
            })
            .collect(),
    }
}

pub fn settings(program: &Program) -> Vec<stored::Setting> {
    let setting =
        |(name, value): (&str, &str)| stored::Setting { name: name.into(), value: value.into() };
    program.variant().map(setting).collect()
}

fn absent(program: &Program) -> Option<stored::Absent> {
    let variant = &program.parts.variant;
    let [vertex_inputs, uniforms] = [&variant.absent_inputs, &variant.absent_uniforms]
        .map(|names| names.iter().map(ToString::to_string).collect::<Vec<_>>());
    (!vertex_inputs.is_empty() || !uniforms.is_empty()).then(|| stored::Absent {
        vertex_inputs,
        uniforms,
        all_variants: tables(&crate::variant::whole(program)),
    })
}

fn enumeration(definition: Enum<'_>) -> stored::Enum {
    stored::Enum {
        name: definition.name().into(),
        documentation: definition.documentation().map(String::from),
        flags: definition.is_flags(),
        members: definition.members().map(|(name, _)| name.into()).collect(),
    }
}

fn specialization(one: Specialization<'_>) -> stored::Specialization {
    stored::Specialization {
        name: one.name().into(),
        r#type: one.scalar(),
        id: one.id(),
        offset: one.offset(),
        default: Number(one.default_value()),
        default_rest: Some(one.parts.default_rest).filter(|rest| *rest != 0),
        workgroup_axes: one.workgroup_axes(),
        documentation: one.documentation().map(String::from),
    }
}

fn input(input: VertexInput<'_>) -> stored::Input {
    stored::Input {
        name: input.name().into(),
        r#type: input.ty().to_string(),
        location: input.location(),
        step: input.step(),
        formats: input.formats(),
        format: input.format(),
        buffer: input.parts.buffer,
    }
}

fn vertex_buffer((layout, position): (VertexLayout, u32)) -> stored::VertexBuffer {
    let VertexLayout { buffer, stride, step, attributes } = layout;
    let buffer = (buffer != position).then_some(buffer);
    stored::VertexBuffer { buffer, stride, step, attributes: attributes.into_owned() }
}

fn block(program: &Program, numbers: &Numbers, block: Block<'_>) -> stored::Block {
    let uniforms = block.uniforms().map(|uniform| stored::Uniform {
        name: uniform.name().into(),
        r#type: uniform.ty().to_string(),
        offset: uniform.offset(),
        size: uniform.ty().size(block.layout()),
        stride: uniform.ty().stride(block.layout()),
        stages: uniform.stages().iter().collect(),
        default: uniform.default_value().map(|all| all.iter().copied().map(Number).collect()),
        documentation: uniform.documentation().map(String::from),
        metadata: uniform.metadata().map(String::from),
    });
    stored::Block {
        group: block.group().name().into(),
        set: block.group().set(),
        binding: block.binding().map(Binding::number),
        point: numbers.points.as_ref().and_then(|points| match block.binding() {
            Some(binding) => points.of(binding),
            None => program.push_binding_point(),
        }),
        layout: unusual(block.layout()),
        size: block.size(),
        uniforms: uniforms.collect(),
    }
}

fn resource(program: &Program, numbers: &Numbers, resource: Resource<'_>) -> stored::Resource {
    let contents = resource.kind().is_buffer().then(|| resource.ty());
    let position =
        |sampler: Resource<'_>| program.resources().position(|one| one.name() == sampler.name());
    stored::Resource {
        name: resource.name().into(),
        r#type: resource.ty().to_string(),
        group: resource.group().name().into(),
        binding: binding(numbers, resource.binding()),
        array: resource.is_array(),
        sampler: resource.sampler().and_then(position).map(|position| position as u32),
        layout: unusual(resource.layout()),
        aliases: resource.aliases().map(alias).collect(),
        size: contents.map(|ty| ty.size(resource.layout())),
        stride: contents.and_then(|ty| ty.stride(resource.layout())),
        documentation: resource.documentation().map(String::from),
    }
}

fn binding(numbers: &Numbers, binding: Binding) -> stored::Binding {
    stored::Binding {
        set: binding.group(),
        binding: binding.number(),
        point: numbers.points.as_ref().and_then(|points| points.of(binding)),
        sampler_binding: numbers.samplers.as_ref().and_then(|samplers| samplers.of(binding)),
        stages: binding.stages().iter().collect(),
        dynamic: binding.is_dynamic(),
        count: binding.count(),
        filterable: binding.is_filterable(),
        kind: match binding.kind() {
            BindingKind::UniformBlock => Kind::UniformBlock,
            BindingKind::StorageBuffer(access) => Kind::StorageBuffer { access },
            BindingKind::SeparateTexture(shape) => Kind::SeparateTexture { shape },
            BindingKind::AccelerationStructure => Kind::AccelerationStructure,
            BindingKind::Sampler { compares } => Kind::Sampler { compares },
            BindingKind::Texture(shape) => Kind::Texture { shape },
            BindingKind::Image(shape, format, access) => Kind::Image { shape, format, access },
            BindingKind::UnformattedImage(shape, access) => {
                Kind::UnformattedImage { shape, access }
            }
            BindingKind::SubpassInput { shape, attachment } => {
                Kind::SubpassInput { shape, attachment }
            }
        },
    }
}

fn alias(alias: Alias<'_>) -> stored::Alias {
    let (ty, layout) = (alias.ty(), alias.layout());
    stored::Alias {
        name: alias.name().into(),
        r#type: ty.to_string(),
        layout,
        size: ty.size(layout),
        stride: ty.stride(layout),
    }
}

/// Returns `layout` if it is not a default one, that is, if only `:layout` can select it.
fn unusual(layout: Layout) -> Option<Layout> {
    (layout == Layout::Scalar).then_some(layout)
}

/// Whether any variant of `program` uses the scalar layout.
fn has_scalar_layout(program: &Program) -> bool {
    let parts = &program.parts;
    let mut aliases = parts.resources.iter().flat_map(|resource| &*resource.aliases);
    parts.groups.iter().any(|group| group.is_scalar)
        || parts.resources.iter().any(|resource| resource.is_scalar)
        || parts.types.targets.iter().any(|target| target.is_scalar)
        || aliases.any(|alias| alias.is_scalar)
}

fn by_layout<T: Into<Option<u32>>>(has_scalar: bool, measure: impl Fn(Layout) -> T) -> ByLayout<T> {
    let scalar = measure(Layout::Scalar).into().filter(|_| has_scalar);
    ByLayout { std140: measure(Layout::Std140), std430: measure(Layout::Std430), scalar }
}

fn structure(definition: Struct<'_>, has_scalar: bool) -> stored::Struct {
    let slots = definition.slots().map(|slot| stored::Slot {
        name: slot.name().into(),
        r#type: slot.ty().to_string(),
        offset: by_layout(has_scalar, |layout| slot.offset(layout)),
        stride: by_layout(has_scalar, |layout| slot.ty().stride(layout)),
        format: slot.format(),
    });
    stored::Struct {
        name: definition.name().into(),
        documentation: definition.documentation().map(String::from),
        size: by_layout(has_scalar, |layout| definition.size(layout)),
        slots: slots.collect(),
    }
}
