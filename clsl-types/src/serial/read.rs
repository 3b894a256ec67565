//! Builds a program from a stored document, and checks that the program's reflection matches the document.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::document::{self as stored, Document, Kind};
use super::type_names::{LARGEST, Types};
use super::{Reflection, write};
use crate::parts::{
    AliasParts, GroupParts, InputParts, ProgramParts, ResourceParts, ShaderParts,
    SpecializationParts, Text, TypeRef, UniformParts,
};
use crate::rays::RayParts;
use crate::variant::VariantParts;
use crate::{Access, Layout, Stage, Target, VulkanVersion};

/// An upper bound on the bytes that one location of a vertex input takes, including any padding that it causes.
const LOCATION_SIZE: usize = 64;

pub fn text(text: &str) -> Text {
    Cow::Owned(text.into())
}

pub fn reflection(document: &Document) -> Result<Reflection, String> {
    let program = crate::parts::program(parts(document)?);
    let files: Vec<_> = document.shaders.iter().map(|shader| shader.file.clone()).collect();
    check_shaders(document)?;
    // Much of a document is derived from the rest. Check that the two agree, so that a host never sees two answers.
    let again = write::document(&program, &files);
    macro_rules! agree {
        ($($key:ident),*) => {$(
            if again.$key != document.$key {
                let key = stringify!($key);
                return Err(format!("the reflection's `{key}` do not agree with the rest of it"));
            }
        )*};
    }
    agree!(
        shaders,
        rays,
        features,
        extensions,
        structs,
        vertex_inputs,
        vertex_buffers,
        blocks,
        resources,
        layouts,
        fixed_groups,
        absent
    );
    Ok(Reflection { program, files, variants: document.variants.clone() })
}

/// Checks that the shaders are ordered by stage, and that each hit group names shaders of the right stages.
fn check_shaders(document: &Document) -> Result<(), String> {
    let follows = |one: &stored::Shader, next: &stored::Shader| {
        one.stage < next.stage || one.stage == next.stage && one.stage > Stage::RayGeneration
    };
    if !document.shaders.is_sorted_by(follows) {
        return Err("the reflection's `shaders` do not agree with the rest of it".into());
    }
    let is_of = |stage, position: Option<u32>| {
        position.is_none_or(|at| {
            document.shaders.get(at as usize).is_some_and(|one| one.stage == stage)
        })
    };
    let mut groups = document.rays.iter().flat_map(|rays| &*rays.hit_groups);
    let fits = groups.all(|group| {
        is_of(Stage::ClosestHit, group.closest)
            && is_of(Stage::AnyHit, group.any)
            && is_of(Stage::Intersection, group.intersection)
    });
    if fits { Ok(()) } else { Err("a hit group names no shader of the right stage".into()) }
}

fn parts(document: &Document) -> Result<ProgramParts, String> {
    let own = || stored::Tables {
        vertex_inputs: document.vertex_inputs.clone(),
        blocks: document.blocks.clone(),
        resources: document.resources.clone(),
        layouts: document.layouts.clone(),
        fixed_groups: document.fixed_groups.clone(),
    };
    let tables = document.absent.as_ref().map_or_else(own, |absent| absent.all_variants.clone());
    let mut reader = Reader { types: Types::new(), groups: groups(&tables)? };
    document.enums.iter().try_for_each(|definition| reader.types.add_enum(definition))?;
    reader.types.add_structs(&document.structs)?;
    let inputs = tables.vertex_inputs.iter().map(|input| reader.input(input));
    let inputs = inputs.collect::<Result<_, _>>()?;
    let uniforms = (tables.blocks.iter())
        .flat_map(|block| block.uniforms.iter().map(move |uniform| (block, uniform)))
        .map(|(block, uniform)| reader.uniform(block, uniform))
        .collect::<Result<_, _>>()?;
    let resources = tables.resources.iter().map(|resource| reader.resource(resource));
    let resources = resources.collect::<Result<_, _>>()?;
    let shaders = document.shaders.iter().enumerate().map(|(index, shader)| ShaderParts {
        source: (shader
            .source
            .as_deref()
            .filter(|_| index == 0 || document.target != Target::WebGpu))
        .map(text)
        .unwrap_or_default(),
        stage: shader.stage,
        name: text(&shader.name),
        spirv: Cow::Owned(shader.spirv.clone().unwrap_or_default()),
    });
    let mut features = document.features.clone();
    features.sort_unstable();
    features.dedup();
    Ok(ProgramParts {
        name: text(&document.name),
        documentation: document.documentation.as_deref().map(text),
        target: document.target,
        // Before this key was added, every Vulkan program was for version 1.3.
        vulkan: (document.target == Target::Vulkan)
            .then(|| document.vulkan.unwrap_or(VulkanVersion::V1_3)),
        clip_space: document.clip_space,
        shaders: shaders.collect(),
        workgroup_size: document.workgroup_size,
        subgroups: crate::subgroups::SubgroupParts {
            size: document.subgroup_size,
            matrices: document.cooperative_matrices.clone().into(),
            products: document.cooperative_products.clone().into(),
        },
        patch_size: document.patch_size,
        rays: document.rays.clone().unwrap_or(RayParts::NONE),
        mesh: document.mesh,
        shared_size: document.shared_size,
        shared_formula: document.shared_formula.clone().into(),
        excess_formulas: document
            .excess_formulas
            .iter()
            .map(|terms| terms.clone().into())
            .collect(),
        varying_count: document.varying_count,
        features: Cow::Owned(features),
        inputs,
        groups: Cow::Owned(reader.groups),
        uniforms,
        resources,
        specializations: specializations(document)?.into(),
        types: reader.types.table,
        variant: variant(document),
    })
}

fn variant(document: &Document) -> VariantParts {
    let sorted = |names: &[String]| {
        let mut names: Vec<_> = names.iter().map(|name| text(name)).collect();
        names.sort_unstable();
        Cow::Owned(names)
    };
    let absent = document.absent.as_ref();
    VariantParts {
        options: document.options.iter().map(|one| (text(&one.name), text(&one.value))).collect(),
        absent_inputs: absent.map(|absent| sorted(&absent.vertex_inputs)).unwrap_or_default(),
        absent_uniforms: absent.map(|absent| sorted(&absent.uniforms)).unwrap_or_default(),
    }
}

fn specializations(document: &Document) -> Result<Vec<SpecializationParts>, String> {
    let mut last = None;
    let part = |one: &stored::Specialization| {
        let stored::Specialization { name, id, offset, .. } = one;
        if last.replace(*id) >= Some(*id) || *offset > LARGEST {
            return Err(format!("the specialization `{name}` is out of its place"));
        }
        Ok(SpecializationParts {
            name: text(name),
            scalar: one.r#type,
            id: *id,
            offset: *offset,
            default: one.default.0,
            default_rest: one.default_rest.unwrap_or(0),
            axes: one.workgroup_axes,
            documentation: one.documentation.as_deref().map(text),
        })
    };
    document.specializations.iter().map(part).collect()
}

/// The document's groups, ordered by set, with the push constants last.
fn groups(tables: &stored::Tables) -> Result<Vec<GroupParts>, String> {
    let of_blocks = tables.blocks.iter().map(|block| (block.set, &block.group));
    let of_resources = tables.resources.iter().map(|one| (Some(one.binding.set), &one.group));
    let mut groups: Vec<_> = of_blocks.chain(of_resources).collect();
    groups.sort_by_key(|(set, _)| (set.is_none(), *set));
    groups.dedup_by_key(|(set, _)| *set);
    let group = |(set, name): (Option<u32>, &String)| match set {
        Some(set) if set as usize >= tables.layouts.len() => {
            Err(format!("the group `{name}` is set {set}, which `layouts` does not have"))
        }
        _ => {
            let fixed = tables.fixed_groups.iter().find(|group| group.name == *name);
            let block = tables.blocks.iter().find(|block| block.set == set);
            let mut bindings = set.iter().flat_map(|set| &tables.layouts[*set as usize]);
            Ok(GroupParts {
                name: text(name),
                set,
                fixed: fixed.is_some(),
                is_scalar: block.is_some_and(|block| block.layout == Some(Layout::Scalar)),
                dynamic: block.is_some() && bindings.any(|one| one.binding == 0 && one.dynamic),
                documentation: fixed.and_then(|group| group.documentation.as_deref()).map(text),
            })
        }
    };
    groups.into_iter().map(group).collect()
}

struct Reader {
    types: Types,
    groups: Vec<GroupParts>,
}

impl Reader {
    fn group(&self, set: Option<u32>) -> u32 {
        self.groups.iter().take_while(|group| group.set != set).count() as u32
    }

    fn input(&mut self, input: &stored::Input) -> Result<InputParts, String> {
        let stored::Input { name, location, step, formats, .. } = input;
        let ty = self.types.sized(&input.r#type)?.ty;
        if self.types.size(ty, Layout::Std430) as usize > formats.len() * LOCATION_SIZE
            || *location > LARGEST
        {
            return Err(format!("the input `{name}` does not fit its locations"));
        }
        Ok(InputParts {
            name: text(name),
            ty,
            location: *location,
            step: *step,
            format: input.format,
            buffer: input.buffer,
        })
    }

    fn uniform(
        &mut self,
        block: &stored::Block,
        uniform: &stored::Uniform,
    ) -> Result<UniformParts, String> {
        let stored::Uniform { name, offset, .. } = uniform;
        let ty = self.types.sized(&uniform.r#type)?.ty;
        if offset.saturating_add(self.types.size(ty, Layout::Std140)) > LARGEST {
            return Err(format!("the uniform `{name}` ends past 2 GiB"));
        }
        Ok(UniformParts {
            name: text(name),
            ty,
            group: self.group(block.set),
            offset: *offset,
            stages: uniform.stages.iter().copied().collect(),
            default: uniform.default.as_ref().map(|all| all.iter().map(|one| one.0).collect()),
            documentation: uniform.documentation.as_deref().map(text),
            metadata: uniform.metadata.as_deref().map(text),
        })
    }

    fn resource(&mut self, resource: &stored::Resource) -> Result<ResourceParts, String> {
        let stored::Resource { name, binding, .. } = resource;
        let (ty, access) = match binding.kind {
            Kind::UniformBlock => (self.types.sized(&resource.r#type)?.ty, Access::Read),
            Kind::StorageBuffer { access } => (self.types.any(&resource.r#type)?.ty, access),
            Kind::SeparateTexture { shape } => (TypeRef::SeparateTexture(shape), Access::Read),
            Kind::AccelerationStructure => (TypeRef::AccelerationStructure, Access::Read),
            Kind::Sampler { compares } => (TypeRef::Sampler(compares), Access::Read),
            Kind::Texture { shape } => (TypeRef::Texture(shape), Access::Read),
            Kind::Image { shape, format, access } => (TypeRef::Image(shape, format), access),
            Kind::UnformattedImage { shape, access } => (TypeRef::UnformattedImage(shape), access),
            Kind::SubpassInput { shape, .. } => (TypeRef::SubpassInput(shape), Access::Read),
        };
        let (ty, buffers) = match binding.kind {
            _ if !resource.array => (ty, None),
            kind if binding.count == Some(0) || matches!(kind, Kind::SubpassInput { .. }) => {
                return Err(format!("the resource `{name}` cannot be such an array"));
            }
            Kind::UniformBlock | Kind::StorageBuffer { .. } => (ty, Some(binding.count)),
            _ => (self.types.table.add_array(ty, binding.count), None),
        };
        let mut aliases = Vec::new();
        for alias in &resource.aliases {
            let (ty, is_scalar) =
                (self.types.any(&alias.r#type)?.ty, alias.layout == Layout::Scalar);
            aliases.push(AliasParts { name: text(&alias.name), ty, is_scalar });
        }
        Ok(ResourceParts {
            is_scalar: resource.layout == Some(Layout::Scalar),
            aliases: aliases.into(),
            buffers,
            attachment: if let Kind::SubpassInput { attachment, .. } = binding.kind {
                attachment
            } else {
                0
            },
            name: text(name),
            ty,
            group: self.group(Some(binding.set)),
            binding: binding.binding,
            dynamic: binding.dynamic,
            access,
            is_uniform: binding.kind == Kind::UniformBlock,
            is_filterable: binding.filterable,
            sampler: resource.sampler,
            stages: binding.stages.iter().copied().collect(),
            documentation: resource.documentation.as_deref().map(text),
        })
    }
}
