//! How much of WebGPU's limits a stage uses, counted as the specification counts it.

use crate::ir::{BuiltIn, EntryPoint, Execution, Module, Role, Slot};
use crate::types::{Layout, Type, Types};

pub fn shared_size(module: &Module, entry: EntryPoint) -> Option<u32> {
    entry.execution.workgroup_size()?;
    let shared = (module.globals.iter()).filter(|(_, one)| {
        matches!(one.role, Role::Workgroup { .. }) && one.task_payload.is_none()
    });
    let sizes = shared.map(|(_, one)| module.types.size(one.ty, Layout::Std430).div_ceil(16));
    Some(sizes.fold(0, u64::saturating_add).saturating_mul(16).try_into().unwrap_or(u32::MAX))
}

fn locations(types: &Types, ty: Type) -> u32 {
    match types.as_array(ty) {
        Some(array) => array.length.unwrap_or(0).saturating_mul(locations(types, array.element)),
        None => ty.columns(),
    }
}

pub fn varying_count(module: &Module, entry: EntryPoint) -> Option<u32> {
    // wgpu does not count the outputs of a mesh stage.
    if entry.execution.stage().facts().has_workgroup {
        return None;
    }
    let is_vertex = entry.execution == Execution::VERTEX;
    // The location after the last one used, the number of locations used, and the built-ins' share of the limit.
    let (mut end, mut taken, mut built_ins) = (0u32, 0u32, 0);
    for (_, global) in module.globals.iter() {
        let slot = match global.role {
            Role::Output(interface) if is_vertex => interface.slot,
            Role::Input(interface) if !is_vertex => interface.slot,
            Role::Input(_)
            | Role::Output(_)
            | Role::Uniform(_)
            | Role::Storage(..)
            | Role::Handle(..)
            | Role::Push
            | Role::Specialization { .. }
            | Role::Workgroup { .. }
            | Role::Private(_) => continue,
        };
        let count = locations(&module.types, global.ty);
        match slot {
            Slot::Location(first) => {
                (end, taken) = (end.max(first.saturating_add(count)), taken.saturating_add(count));
            }
            Slot::BuiltIn(BuiltIn::Position | BuiltIn::FragmentCoord) => {}
            Slot::BuiltIn(_) => built_ins += count.div_ceil(4),
        }
    }
    // Clip distances take the last locations, and a fragment's built-ins any that are free.
    Some(end.max(if is_vertex { end } else { taken }.saturating_add(built_ins)))
}
