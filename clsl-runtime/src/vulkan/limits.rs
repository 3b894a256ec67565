//! Checks a program against a device's limits, past which Vulkan's behaviour is undefined.

use std::collections::HashMap;

use ash::vk;
use clsl_ash::ash_0_38::{SubgroupSupport, descriptor_type};
use clsl_spirv::spirv::{Op, StorageClass};
use clsl_types::{Binding, Program, Stage, VulkanVersion};

use super::descriptors::Bound;
use super::error::{Error, Result, require};

/// The words of a SPIR-V module that come before its instructions.
const HEADER: usize = 5;

/// Checks a dispatch of `workgroups` workgroups, each of `size` invocations.
pub(super) fn check_dispatch(
    limits: &vk::PhysicalDeviceLimits,
    program: &Program,
    specialization: &[u8],
    size: [u32; 3],
    workgroups: [u32; 3],
) -> Result<()> {
    let within = |counts: [u32; 3], most: [u32; 3]| (0..3).all(|i| counts[i] <= most[i]);
    let (name, most) = (program.name(), limits.max_compute_work_group_count);
    require!(within(workgroups, most), "the device dispatches at most {most:?} workgroups");
    require!(
        within(size, limits.max_compute_work_group_size)
            && size.into_iter().fold(1, u32::saturating_mul)
                <= limits.max_compute_work_group_invocations,
        "the workgroup of `{name}`, {size:?}, is too large for the device"
    );
    let shared = match program.specialized_shared_size(specialization) {
        Some(bytes) => bytes.into(),
        None => shared_size(program.spirv(Stage::Compute).unwrap_or_default()),
    };
    let most = limits.max_compute_shared_memory_size;
    require!(
        shared <= most.into(),
        "the shared variables of `{name}` take {shared} bytes, and the device has {most}"
    );
    Ok(())
}

/// Checks a program's requirements on subgroups, for a workgroup of `size` invocations.
pub(super) fn check_subgroups(
    device: &SubgroupSupport,
    program: &Program,
    size: [u32; 3],
) -> Result<()> {
    let name = program.name();
    let [least, most] = [*device.sizes.start(), *device.sizes.end()];
    if !program.fits_products(&device.products) {
        let list = |all: Vec<String>| if all.is_empty() { "none".into() } else { all.join(", ") };
        let mut needed: Vec<_> =
            program.cooperative_products().iter().map(ToString::to_string).collect();
        needed.extend(program.cooperative_matrices().iter().map(ToString::to_string));
        let (needed, offered) =
            (list(needed), list(device.products.iter().map(ToString::to_string).collect()));
        return Err(Error::Input(format!(
            "`{name}` needs the cooperative matrices {needed}, and the device multiplies {offered}"
        )));
    }
    let subgroup = match program.subgroup_size() {
        Some(chosen) => {
            let room = device.most_of_chosen_size.filter(|_| device.sizes.contains(&chosen));
            require!(
                room.is_some(),
                "`{name}` asks for subgroups of {chosen}, and the device's have from {least} to {most}"
            );
            let count = size.into_iter().fold(1, u32::saturating_mul).div_ceil(chosen);
            require!(
                Some(count) <= room,
                "`{name}` has {count} subgroups in a workgroup, which is too many for the device"
            );
            chosen
        }
        None if program.cooperative_matrices().is_empty() => return Ok(()),
        // From Vulkan 1.3 on, the driver may choose any subgroup size that it supports.
        None if program.vulkan_version() >= Some(VulkanVersion::V1_3) => most,
        None => device.usual_size,
    };
    require!(
        size[0].is_multiple_of(subgroup),
        "`{name}` needs full subgroups of {subgroup}, and its workgroup's x is {}",
        size[0]
    );
    Ok(())
}

/// The size in bytes of a module's shared variables without padding, which is a lower bound on their real size.
pub(super) fn shared_size(module: &[u32]) -> u64 {
    // Maps each type to its size, and each integer constant to its value. A pointer type has its target's size.
    let mut numbers = HashMap::<u32, u64>::new();
    let (mut rest, mut total) = (module.get(HEADER..).unwrap_or_default(), 0u64);
    while let Some(first) = rest.first()
        && let Some(([_, operands @ ..], after)) = rest.split_at_checked((first >> 16) as usize)
    {
        let number = |id: &u32| numbers.get(id).copied().unwrap_or(0);
        let (id, value) = match (Op::from_u32(first & 0xFFFF), operands) {
            (Some(Op::TypeBool), [id]) => (id, 4),
            (Some(Op::TypeInt | Op::TypeFloat), [id, bits, ..]) => (id, u64::from(bits / 8)),
            (Some(Op::TypeVector | Op::TypeMatrix), [id, part, count]) => {
                (id, number(part).saturating_mul((*count).into()))
            }
            (Some(Op::TypeArray), [id, element, length]) => {
                (id, number(element).saturating_mul(number(length)))
            }
            (Some(Op::TypeStruct), [id, members @ ..]) => {
                (id, members.iter().map(number).fold(0, u64::saturating_add))
            }
            (Some(Op::TypePointer), [id, _, target]) => (id, number(target)),
            (Some(Op::Constant), [_, id, value]) => (id, (*value).into()),
            (Some(Op::Variable), [pointer, id, class, ..]) => {
                if StorageClass::from_u32(*class) == Some(StorageClass::Workgroup) {
                    total = total.saturating_add(number(pointer));
                }
                (id, 0)
            }
            (Some(Op::Function), _) => break,
            _ => (&0, 0),
        };
        numbers.insert(*id, value);
        rest = after;
    }
    total
}

/// Checks how many descriptors of each kind each stage sees.
pub(super) fn check_descriptors(
    limits: &vk::PhysicalDeviceLimits,
    program: &Program,
    descriptors: &[(Binding, Bound)],
) -> Result<()> {
    use vk::DescriptorType as Type;
    let kinds: [(&str, u32, &[Type]); 6] = [
        (
            "subpass inputs",
            limits.max_per_stage_descriptor_input_attachments,
            &[Type::INPUT_ATTACHMENT],
        ),
        (
            "uniform blocks",
            limits.max_per_stage_descriptor_uniform_buffers,
            &[Type::UNIFORM_BUFFER, Type::UNIFORM_BUFFER_DYNAMIC],
        ),
        (
            "buffers",
            limits.max_per_stage_descriptor_storage_buffers,
            &[Type::STORAGE_BUFFER, Type::STORAGE_BUFFER_DYNAMIC],
        ),
        (
            "samplers",
            limits.max_per_stage_descriptor_samplers,
            &[Type::SAMPLER, Type::COMBINED_IMAGE_SAMPLER],
        ),
        (
            "textures",
            limits.max_per_stage_descriptor_sampled_images,
            &[Type::SAMPLED_IMAGE, Type::COMBINED_IMAGE_SAMPLER, Type::UNIFORM_TEXEL_BUFFER],
        ),
        (
            "images",
            limits.max_per_stage_descriptor_storage_images,
            &[Type::STORAGE_IMAGE, Type::STORAGE_TEXEL_BUFFER],
        ),
    ];
    for stage in program.stages().iter() {
        for (noun, most, types) in kinds {
            let counts = |(binding, _): &&(Binding, Bound)| {
                binding.stages().contains(stage) && types.contains(&descriptor_type(*binding))
            };
            let count = descriptors.iter().filter(counts).count();
            require!(
                count <= most as usize,
                "the {stage} shader of `{}` has {count} {noun}, and the device takes {most}",
                program.name()
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use ash::vk;
    use clsl_ash::ash_0_38::StorageBuffer;
    use clsl_core::{Library, Target};

    use super::{Bound, check_descriptors};

    #[test]
    fn a_stage_has_no_more_buffers_than_the_device_takes() {
        let mut library = Library::new();
        let source = "(define-shader copy (:compute :workgroup-size (1))
            (&uniform (a :int :storage :read) (b :int :storage :read-write)) (setf b a))";
        library.load("copy.clsl", source).unwrap();
        let program = library.compile("copy", Target::Vulkan).unwrap();
        let bound = || -> Bound { Box::new(<StorageBuffer>::new(vk::Buffer::null())) };
        let descriptors: Vec<_> = program.bindings().map(|binding| (binding, bound())).collect();
        let check = |most| {
            let limits =
                vk::PhysicalDeviceLimits::default().max_per_stage_descriptor_storage_buffers(most);
            check_descriptors(&limits, &program, &descriptors).map_err(|error| error.to_string())
        };
        assert_eq!(check(2), Ok(()));
        let refusal = "the compute shader of `copy` has 2 buffers, and the device takes 1";
        assert_eq!(check(1), Err(refusal.to_owned()));
    }
}
