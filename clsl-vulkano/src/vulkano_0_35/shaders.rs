//! A program's shader modules, and the stages of a pipeline that are made of them.

use std::sync::Arc;

use clsl_types::{Feature, Program, Scalar, Specialization, Stage, VulkanVersion};
use vulkano::device::Device;
use vulkano::half::f16;
use vulkano::pipeline::PipelineShaderStageCreateInfo;
use vulkano::pipeline::ray_tracing::RayTracingShaderGroupCreateInfo;
use vulkano::shader::{ShaderModule, ShaderModuleCreateInfo, SpecializationConstant};
use vulkano::{Validated, VulkanError};

use super::refusal;

/// A module for each shader of a program.
#[derive(Clone, Debug)]
pub struct Shaders<'a> {
    program: &'a Program,
    modules: Vec<Arc<ShaderModule>>,
}

impl<'a> Shaders<'a> {
    /// Loads the SPIR-V of `program`. Its words are trusted, as vulkano-shaders trusts a `.spv` file.
    ///
    /// # Errors
    ///
    /// If `program` has no SPIR-V, or `device` lacks a feature that it needs. Also if `program` needs
    /// full subgroups and is compiled for Vulkan 1.1 or 1.2, since vulkano cannot request them. From
    /// Vulkan 1.3 on, no request is needed.
    #[allow(unsafe_code)]
    pub fn new(device: &Arc<Device>, program: &'a Program) -> Result<Self, Validated<VulkanError>> {
        let name = program.name();
        let words: Option<Vec<_>> = program.shaders().map(|shader| shader.spirv()).collect();
        let Some(words) = words.filter(|words| !words.is_empty()) else {
            return Err(refusal(format!(
                "this `{name}` has no SPIR-V: use its `PROGRAM` for Vulkan"
            )));
        };
        if program.features().contains(&Feature::FullSubgroups)
            && program.vulkan_version() < Some(VulkanVersion::V1_3)
        {
            return Err(refusal(format!(
                "`{name}` needs full subgroups, which vulkano cannot ask for: compile it for Vulkan 1.3"
            )));
        }
        // SAFETY: the compiler gives only valid SPIR-V.
        let load = |words| unsafe {
            ShaderModule::new(device.clone(), ShaderModuleCreateInfo::new(words))
        };
        Ok(Self { program, modules: words.into_iter().map(load).collect::<Result<_, _>>()? })
    }

    /// The modules, in the order of [`Program::shaders`]. The entry point of each is `main`.
    pub fn modules(&self) -> &[Arc<ShaderModule>] {
        &self.modules
    }

    /// The `stages` of a pipeline, with the default of each specialization. A compute program has one.
    ///
    /// # Errors
    ///
    /// If a module has no entry point, which happens only if the program is damaged.
    pub fn stages(&self) -> Result<Vec<PipelineShaderStageCreateInfo>, Validated<VulkanError>> {
        self.stages_with(&[])
    }

    /// As [`Self::stages`], given the bytes of the program's generated `Specialization`.
    ///
    /// # Errors
    ///
    /// If `values` does not have the size of that struct.
    pub fn specialized_stages(
        &self,
        values: &[u8],
    ) -> Result<Vec<PipelineShaderStageCreateInfo>, Validated<VulkanError>> {
        if values.len() != self.program.specialization_size() as usize {
            let name = self.program.name();
            return Err(refusal(format!(
                "these are not the bytes of the `Specialization` of `{name}`"
            )));
        }
        let constants = self
            .program
            .specializations()
            .filter_map(|one| Some((one.id(), constant(one, one.bits_in(values)?)?)));
        self.stages_with(&constants.collect::<Vec<_>>())
    }

    fn stages_with(
        &self,
        constants: &[(u32, SpecializationConstant)],
    ) -> Result<Vec<PipelineShaderStageCreateInfo>, Validated<VulkanError>> {
        let stage = |module: &Arc<ShaderModule>| {
            let entry_point =
                module.specialize(constants.iter().copied().collect())?.entry_point("main");
            let entry_point =
                entry_point.ok_or_else(|| refusal("a module has no `main`".into()))?;
            Ok(PipelineShaderStageCreateInfo {
                required_subgroup_size: self.program.subgroup_size(),
                ..PipelineShaderStageCreateInfo::new(entry_point)
            })
        };
        self.modules.iter().map(stage).collect()
    }
}

/// The value of a specialization constant that has these bits. A float pair gives `None`, but no
/// constant has that type.
fn constant(specialization: Specialization<'_>, bits: u64) -> Option<SpecializationConstant> {
    use SpecializationConstant as Constant;
    Some(match specialization.scalar() {
        Scalar::Bool => Constant::Bool(bits != 0),
        Scalar::Int8 => Constant::I8(bits as i8),
        Scalar::Uint8 => Constant::U8(bits as u8),
        Scalar::Int16 => Constant::I16(bits as i16),
        Scalar::Uint16 => Constant::U16(bits as u16),
        Scalar::Int => Constant::I32(bits as i32),
        Scalar::Uint => Constant::U32(bits as u32),
        Scalar::Int64 => Constant::I64(bits as i64),
        Scalar::Uint64 => Constant::U64(bits),
        Scalar::Half => Constant::F16(f16::from_bits(bits as u16)),
        Scalar::Float => Constant::F32(f32::from_bits(bits as u32)),
        Scalar::Double => Constant::F64(f64::from_bits(bits)),
        _ => return None,
    })
}

/// The `groups` of a ray pipeline whose `stages` are [`Shaders::stages`]: the ray generation shader, the
/// miss shaders, the hit groups and the callable shaders. vulkano's `ShaderBindingTable` keeps that order.
pub fn ray_groups(program: &Program) -> Vec<RayTracingShaderGroupCreateInfo> {
    use RayTracingShaderGroupCreateInfo::{General, ProceduralHit, TrianglesHit};
    let alone = |stage| {
        let own = (0..).zip(program.shaders()).filter(move |(_, shader)| shader.stage() == stage);
        own.map(|(general_shader, _)| General { general_shader })
    };
    let hits = program.hit_groups().iter().map(|hit| {
        let (closest_hit_shader, any_hit_shader) = (hit.closest, hit.any);
        match hit.intersection {
            Some(intersection_shader) => {
                ProceduralHit { closest_hit_shader, any_hit_shader, intersection_shader }
            }
            None => TrianglesHit { closest_hit_shader, any_hit_shader },
        }
    });
    alone(Stage::RayGeneration)
        .chain(alone(Stage::Miss))
        .chain(hits)
        .chain(alone(Stage::Callable))
        .collect()
}
