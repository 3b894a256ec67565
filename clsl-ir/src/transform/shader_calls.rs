//! Lets each shader of a ray see what the shaders before it have written to buffers and images.
//!
//! Vulkan counts a shader that a trace or a call runs as another invocation. So a value that one writes and the
//! next reads is a data race, unless the memory is coherent and both have a fence between the two uses.

use clsl_base::{CollectVec, FastMap};
use clsl_types::{Access, Stage};

use super::barriers::{Usage, usages};
use crate::ir::rewrite::rewrite;
use crate::ir::{Binding, Coherence, Module, Op, Role};
use crate::profile::{MemoryModel, Profile};
use crate::types::Type;

/// Memory that a shader may both read and write.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Memory {
    Buffer(Binding),
    Image(Binding),
    /// All the memory that addresses point into.
    Addressed,
}

#[derive(Clone, Copy, Default)]
struct Sharing {
    is_written: bool,
    is_plainly_used: bool,
    /// Whether the memory is used by a shader that can run more than once for one point of the launch.
    is_used_by_callee: bool,
}

fn memory_used(module: &Module) -> Vec<(Memory, Usage)> {
    let usages = usages(module, &module.operations());
    let mut used = vec![(Memory::Addressed, usages[module.globals.len()])];
    for (id, global) in module.globals.iter() {
        if let Role::Storage(at, Access::ReadWrite) = global.role {
            used.push((Memory::Buffer(at), usages[id.index()]));
        } else if let Role::Handle(at, Access::ReadWrite) = global.role {
            used.push((Memory::Image(at), usages[id.index()]));
        }
    }
    used.retain(|(_, usage)| usage.is_written || usage.is_plainly_used);
    used
}

fn is_callee(module: &Module) -> bool {
    module.entry.is_some_and(|entry| entry.execution.stage() != Stage::RayGeneration)
}

/// Makes shared memory coherent, and adds the fences. `modules` are all the shaders of a ray program.
pub fn order(modules: &mut [Module], profile: &Profile) {
    let used = modules.iter().map(memory_used).collect_vec();
    let mut sharing = FastMap::<Memory, Sharing>::default();
    for (module, used) in modules.iter().zip(&used) {
        for (memory, usage) in used {
            let all = sharing.get_or_default(*memory);
            all.is_written |= usage.is_written;
            all.is_plainly_used |= usage.is_plainly_used;
            all.is_used_by_callee |= is_callee(module);
        }
    }
    for (module, mut used) in modules.iter_mut().zip(used) {
        used.retain(|(memory, _)| {
            let all = sharing[memory];
            all.is_written && all.is_plainly_used && all.is_used_by_callee
        });
        let has = |memory: Memory| used.iter().any(|(own, _)| *own == memory);
        let has_fences = profile.memory_model != MemoryModel::Wgsl;
        for id in module.globals.ids() {
            let global = &mut module.globals[id];
            if matches!(global.role, Role::Storage(at, _) if has(Memory::Buffer(at)))
                || matches!(global.role, Role::Handle(at, _) if has_fences && has(Memory::Image(at)))
            {
                global.coherence = Coherence::Device;
            }
        }
        if has(Memory::Addressed) {
            module.address_coherence = Coherence::Device;
        }
        if has_fences && !used.is_empty() {
            let has_image = used.iter().any(|(memory, _)| matches!(memory, Memory::Image(_)));
            add_fences(module, if has_image { Op::MemoryBarrier } else { Op::MemoryBarrierBuffer });
        }
    }
}

/// Puts `fence` on both sides of each operation that runs other shaders, and at both ends of a shader
/// that such an operation runs.
fn add_fences(module: &mut Module, fence: Op) {
    let callee = module.entry.filter(|_| is_callee(module)).map(|entry| entry.function);
    for id in module.functions.ids() {
        let mut is_start = callee == Some(id);
        rewrite(module, id, &mut |rewriter, old| {
            let op = old.instruction.op;
            let runs_others = matches!(op, Op::TraceRay | Op::CallShader | Op::ReportHit);
            let is_end = op == Op::IgnoreHit || op == Op::Return && callee == Some(id);
            if std::mem::take(&mut is_start) || runs_others || is_end {
                rewriter.push(fence, Type::VOID, &[]);
            }
            let kept = rewriter.keep(old);
            if runs_others {
                rewriter.push(fence, Type::VOID, &[]);
            }
            kept
        });
    }
}
