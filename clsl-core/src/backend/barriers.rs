//! Works out which buffers and images a module's barriers must make visible.
//!
//! A `Barrier` orders shared variables and storage buffers in the workgroup. One that has no buffer to
//! order does not wait for the device's memory, and can be a fifth faster.
//!
//! In GLSL, and in SPIR-V with GLSL's memory model, a barrier or a fence shows one invocation's writes
//! to another only in memory that is declared coherent. An atomic is coherent by itself.

use crate::ir::{Effect, Function, Module, Op, Role, Value, ValueKind};
use crate::types::TypeKind;

/// What a module's barriers and fences ask of its resources.
pub(super) struct Visibility {
    /// Whether a `Barrier` must order storage buffers.
    pub orders_buffers: bool,
    /// By global, whether it must be declared coherent.
    pub is_coherent: Vec<bool>,
}

/// How a module uses one storage buffer or storage image.
#[derive(Clone, Copy, Default)]
struct Usage {
    is_written: bool,
    /// Whether anything but an atomic reads or writes it.
    is_plainly_used: bool,
    /// How many barriers stand before its first use.
    first_use: Option<usize>,
    /// Whether two uses of it may have a barrier between them, if the module has one.
    is_crossed: bool,
}

pub(super) fn visibility(module: &Module) -> Visibility {
    let mut usages = vec![Usage::default(); module.globals.len()];
    let mut waits = Vec::with_capacity(module.functions.len());
    for (id, function) in module.functions.iter() {
        let is_entry = module.entry.is_some_and(|entry| entry.function == id);
        waits.push(survey(module, function, is_entry, &waits, &mut usages));
    }
    let has_barrier = waits.contains(&true);
    let has_fence = |own: Op| {
        module.has_operation(&|op| {
            op == own || matches!(op, Op::MemoryBarrier | Op::GroupMemoryBarrier)
        })
    };
    let fences_buffers = has_fence(Op::MemoryBarrierBuffer);
    let fences_images = has_fence(Op::MemoryBarrierImage);
    let mut visibility = Visibility { orders_buffers: fences_buffers, is_coherent: Vec::new() };
    for ((_, global), usage) in module.globals.iter().zip(usages) {
        let is_buffer = matches!(global.role, Role::Storage(..));
        let is_crossed = is_buffer && has_barrier && usage.is_written && usage.is_crossed;
        let is_fenced = usage.is_written && if is_buffer { fences_buffers } else { fences_images };
        visibility.orders_buffers |= is_crossed || global.coherent;
        let is_shown = usage.is_plainly_used && (is_crossed || is_fenced);
        visibility.is_coherent.push(global.coherent || is_shown);
    }
    visibility
}

/// The storage buffer or storage image that a pointer or a handle leads to, and whether it is writable.
fn resource(module: &Module, function: &Function, value: Value) -> Option<(usize, bool)> {
    let is_image = matches!(module.type_of(function, value).kind(), TypeKind::Image(_));
    let pointer = if is_image { function.handle_root(value) } else { value };
    let ValueKind::Global(id) = function.pointer_root(pointer).kind() else { return None };
    match module.globals[id].role {
        Role::Storage(_, access) | Role::Handle(_, access) => Some((id.index(), access.writes())),
        _ => None,
    }
}

/// Notes the uses of resources in `function`, and says whether it holds a barrier. `waits` says that
/// of the functions before it.
fn survey(
    module: &Module,
    function: &Function,
    is_entry: bool,
    waits: &[bool],
    usages: &mut [Usage],
) -> bool {
    let (mut barriers, mut used) = (0, Vec::new());
    // For each open construct, its blocks that have not ended, and for a loop what stood before it.
    let mut open: Vec<(usize, Option<(usize, usize)>)> = Vec::new();
    for instruction in &function.instructions {
        let (op, operands) = (instruction.op, function.operands(instruction));
        match (op, op.effect()) {
            (Op::Barrier | Op::WorkgroupUniformLoad, _) => barriers += 1,
            (Op::Call, _) => {
                barriers += usize::from(waits[operands[0].index()]);
                // The callee may do to an image all that its access allows.
                for &argument in &operands[1..] {
                    if module.type_of(function, argument).pointee().is_handle()
                        && let Some((at, is_writable)) = resource(module, function, argument)
                    {
                        usages[at].is_written |= is_writable;
                        usages[at].is_plainly_used = true;
                    }
                }
            }
            // Loading a handle reads no texel.
            (Op::Load, _) if instruction.ty.is_handle() => {}
            (_, Effect::Pure) => {}
            (_, Effect::Construct) => {
                let before = (op == Op::Loop).then_some((barriers, used.len()));
                open.push((function.block_count(instruction), before));
            }
            (_, Effect::Terminator) => match open.pop() {
                Some((1, Some((before, first)))) if barriers > before => {
                    used.drain(first..).for_each(|at: usize| usages[at].is_crossed = true);
                }
                Some((blocks @ 2.., before)) => open.push((blocks - 1, before)),
                _ => {}
            },
            (_, effect) => {
                let first = operands.first().and_then(|first| resource(module, function, *first));
                let Some((at, _)) = first else { continue };
                let usage = &mut usages[at];
                usage.is_written |= effect == Effect::Writes;
                usage.is_plainly_used |= !op.is_atomic();
                // Any other function may be called on both sides of a barrier.
                usage.is_crossed |=
                    !is_entry || *usage.first_use.get_or_insert(barriers) != barriers;
                used.push(at);
            }
        }
    }
    barriers > 0
}
