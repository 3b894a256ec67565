//! Makes each barrier order no more than it must, and says which resources must be coherent.
//!
//! A `Barrier` orders shared variables and storage buffers. Where no buffer needs that, it becomes a
//! `SharedBarrier`, which does not wait for the device's memory and can be a fifth faster. A subgroup's
//! barrier is narrowed likewise.
//!
//! In SPIR-V and GLSL, a barrier or a fence makes one invocation's writes visible to another only in coherent memory.
//! An atomic is always coherent.

use clsl_base::CollectVec;

use crate::ir::rewrite::rewrite;
use crate::ir::{
    Coherence, Effect, Function, Module, Op, OpSet, Role, Structure, Value, ValueKind,
};
use crate::profile::{MemoryModel, Profile};
use crate::types::{Space, Type, TypeKind};

/// How a module uses one storage buffer or storage image.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub is_written: bool,
    /// Whether any operation other than an atomic reads or writes the resource.
    pub is_plainly_used: bool,
    /// How many barriers come before the resource's first use.
    first_use: Option<u32>,
    /// Whether a barrier may run between two uses of the resource, if the module has a barrier.
    is_crossed: bool,
}

/// Narrows the barriers, and marks the coherent resources. A `WorkgroupUniformLoad` becomes a load between two
/// barriers. It is kept only for a target that checks uniformity, where it needs to order only shared variables.
pub(super) fn order(module: &mut Module, operations: &OpSet, profile: &Profile) {
    let fence_scope =
        |own: Op| match operations.contains(own) || operations.contains(Op::MemoryBarrier) {
            true => Coherence::Device,
            false if operations.contains(Op::GroupMemoryBarrier) => Coherence::Workgroup,
            false => Coherence::None,
        };
    let buffer_fence = fence_scope(Op::MemoryBarrierBuffer);
    let image_fence = fence_scope(Op::MemoryBarrierImage);
    let waits = operations.has_barrier() || operations.contains(Op::SubgroupBarrier);
    if !waits && buffer_fence.max(image_fence) == Coherence::None {
        return;
    }
    let mut orders_buffers = buffer_fence != Coherence::None;
    let mut cohere = |coherence: &mut Coherence, usage: Usage, is_buffer: bool| {
        let mut needed = if is_buffer { buffer_fence } else { image_fence };
        if is_buffer && usage.is_written && usage.is_crossed && waits {
            needed = needed.max(Coherence::Workgroup);
            orders_buffers = true;
        }
        orders_buffers |= *coherence != Coherence::None;
        if usage.is_written && usage.is_plainly_used && profile.memory_model != MemoryModel::Wgsl {
            *coherence = needed.max(*coherence);
        }
    };
    let usages = usages(module, operations);
    for id in module.globals.ids() {
        let global = &mut module.globals[id];
        cohere(&mut global.coherence, usages[id.index()], matches!(global.role, Role::Storage(..)));
    }
    cohere(&mut module.address_coherence, usages[module.globals.len()], true);
    let barrier = if orders_buffers { Op::Barrier } else { Op::SharedBarrier };
    for id in module.functions.ids() {
        for one in &mut module.functions[id].instructions {
            if one.op == Op::Barrier {
                one.op = barrier;
            } else if one.op == Op::SubgroupBarrier && !orders_buffers {
                one.op = Op::SubgroupSharedBarrier;
            }
        }
        if !operations.contains(Op::WorkgroupUniformLoad) {
            continue;
        }
        rewrite(module, id, &mut |rewriter, old| {
            if old.instruction.op != Op::WorkgroupUniformLoad {
                return rewriter.keep(old);
            }
            // WGSL's `workgroupUniformLoad` cannot read a task payload.
            let stays = profile.checks_uniformity
                && !rewriter.module.is_in_task_payload(&rewriter.function, old.operands[0]);
            if orders_buffers || !stays {
                rewriter.push(barrier, Type::VOID, &[]);
            }
            if stays {
                return rewriter.keep(old);
            }
            let value = rewriter.load(old.operands[0]);
            rewriter.push(barrier, Type::VOID, &[]);
            rewriter.name_like(value, old)
        });
    }
}

/// The usage of each global, followed by that of the memory that addresses point into.
pub(super) fn usages(module: &Module, operations: &OpSet) -> Vec<Usage> {
    let mut usages = vec![Usage::default(); module.globals.len() + 1];
    // The views of one buffer are all counted as the first view.
    let mut owners: Vec<usize> = (0..usages.len()).collect_vec();
    for (alias, first) in module.aliases() {
        owners[alias.index()] = first.index();
    }
    // An address may point into any writable buffer.
    for (id, global) in module.globals.iter().filter(|_| operations.reaches_addresses()) {
        if matches!(global.role, Role::Storage(_, access) if access.writes()) {
            owners[id.index()] = module.globals.len();
        }
    }
    let mut waits = Vec::with_capacity(module.functions.len());
    for (id, function) in module.functions.iter() {
        let barriers = barriers_before(function, &waits);
        waits.push(barriers.last() != Some(&0));
        let is_entry = module.entry.is_some_and(|entry| entry.function == id);
        let repeats = is_entry.then(|| repeats_with_barrier(function, &barriers));
        for (index, instruction) in function.instructions.iter().enumerate() {
            let (op, operands) = (instruction.op, function.operands(instruction));
            let used = match op.effect() {
                // Loading a handle reads no texel.
                Effect::Reads if instruction.ty.is_handle() => continue,
                Effect::Reads | Effect::Writes if op == Op::Call => &operands[1..],
                Effect::Reads | Effect::Writes => &operands[..operands.len().min(1)],
                Effect::Pure | Effect::Construct | Effect::Terminator => continue,
            };
            for &operand in used {
                if matches!(operand.kind(), ValueKind::Local(_) | ValueKind::Constant(_)) {
                    continue;
                }
                let is_value =
                    op == Op::Call && !module.type_of(function, operand).pointee().is_handle();
                let Some((at, is_writable)) =
                    resource(module, function, operand).filter(|_| !is_value)
                else {
                    continue;
                };
                let usage = &mut usages[owners[at]];
                // A callee may use an image in every way that the image's access allows.
                usage.is_written |= is_writable && op.effect() == Effect::Writes;
                usage.is_plainly_used |= !op.is_atomic();
                // Any function but the entry point may be called on both sides of a barrier.
                usage.is_crossed |= repeats.as_ref().is_none_or(|repeats| repeats[index])
                    || *usage.first_use.get_or_insert(barriers[index]) != barriers[index];
            }
        }
    }
    owners.iter().map(|owner| usages[*owner]).collect_vec()
}

/// For each instruction, how many barriers come before it. `waits` says which earlier functions contain a barrier.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
fn barriers_before(function: &Function, waits: &[bool]) -> Vec<u32> {
    let mut counts = Vec::with_capacity(function.instructions.len());
    let mut count = 0;
    for instruction in &function.instructions {
        counts.push(count);
        count += u32::from(match instruction.op {
            Op::Call => waits[function.operands(instruction)[0].index()],
            op => matches!(op, Op::Barrier | Op::SubgroupBarrier | Op::WorkgroupUniformLoad),
        });
    }
    counts
}

/// For each instruction, whether it is in a loop that has a barrier.
fn repeats_with_barrier(function: &Function, barriers_before: &[u32]) -> Vec<bool> {
    let structure = Structure::new(function);
    let mut repeats = Vec::with_capacity(function.instructions.len());
    for index in 0..function.instructions.len() {
        repeats.push(structure.innermost_loop(index).is_some_and(|around| {
            repeats[around] || barriers_before[structure.end(around)] > barriers_before[around]
        }));
    }
    repeats
}

/// The resource that a pointer or an image leads to, and whether it is writable.
fn resource(module: &Module, function: &Function, value: Value) -> Option<(usize, bool)> {
    let ty = module.type_of(function, value);
    if ty.space() == Some(Space::Device) {
        return Some((module.globals.len(), true));
    }
    let is_image = matches!(ty.kind(), TypeKind::Image(_));
    let pointer = if is_image { function.handle_root(value) } else { value };
    let ValueKind::Global(id) = function.pointer_root(pointer).kind() else { return None };
    let (Role::Storage(_, access) | Role::Handle(_, access)) = module.globals[id].role else {
        return None;
    };
    Some((id.index(), access.writes()))
}
