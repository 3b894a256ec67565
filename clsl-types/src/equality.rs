//! Compares programs by their code and reflection, ignoring the order of their internal tables.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use crate::Program;
use crate::parts::{ProgramParts, TargetParts, TypeRef, TypeTable};

// These are `#[inline]` so that a build compiles them only if it compares programs.
impl PartialEq for Program {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let (one, two) = (&self.parts, &other.parts);
        one == two || (one.shaders == two.shaders && canonical(self) == canonical(other))
    }
}

/// The program in canonical form: unused groups are dropped, and array types and pointer targets are in order of use.
#[inline]
fn canonical(program: &Program) -> ProgramParts {
    let (old, mut parts) = (&program.parts, program.parts.clone());
    let mut used: Vec<_> = old.uniforms.iter().map(|uniform| uniform.group).collect();
    used.extend(old.resources.iter().map(|resource| resource.group));
    used.sort_unstable();
    used.dedup();
    let renumber = |group: u32| used.partition_point(|index| *index < group) as u32;
    parts.groups = used.iter().map(|index| old.groups[*index as usize].clone()).collect();

    let mut types =
        TypeTable { arrays: Cow::default(), targets: Cow::default(), ..old.types.clone() };
    let mut adopt = |ty: &mut TypeRef| *ty = copy(*ty, &old.types, &mut types);
    for definition in parts.types.structs.to_mut() {
        definition.slots.to_mut().iter_mut().for_each(|slot| adopt(&mut slot.ty));
    }
    parts.inputs.to_mut().sort_by_key(|input| input.location);
    parts.inputs.to_mut().iter_mut().for_each(|input| adopt(&mut input.ty));
    parts.uniforms.to_mut().sort_by_key(|uniform| uniform.group);
    for uniform in parts.uniforms.to_mut() {
        uniform.group = renumber(uniform.group);
        adopt(&mut uniform.ty);
    }
    parts.resources.to_mut().sort_by_key(|resource| resource.group);
    for resource in parts.resources.to_mut() {
        resource.group = renumber(resource.group);
        adopt(&mut resource.ty);
        resource.aliases.to_mut().iter_mut().for_each(|alias| adopt(&mut alias.ty));
    }
    parts.types.arrays = types.arrays;
    parts.types.targets = types.targets;
    parts
}

/// Copies `ty` from the table `from` to the table `to`, which must have the same structs.
fn copy(ty: TypeRef, from: &TypeTable, to: &mut TypeTable) -> TypeRef {
    let mut target = |index: u32| {
        let target = from.targets[index as usize];
        let ty = copy(target.ty, from, to);
        to.add_target(TargetParts { ty, ..target })
    };
    match ty {
        TypeRef::Pointer(index) => TypeRef::Pointer(target(index)),
        TypeRef::Slice(index) => TypeRef::Slice(target(index)),
        TypeRef::Array(index) => {
            let array = &from.arrays[index as usize];
            let element = copy(array.element, from, to);
            to.add_array(element, array.length)
        }
        _ => ty,
    }
}
