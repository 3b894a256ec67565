//! Makes sure that each assignable output of a linked stage has a defined value on every path.

use clsl_base::{Each, Id};

use super::rewrite::{Rewriter, rewrite};
use super::{BuiltIn, Constant, Depth, Function, Global, Module, Op, Role, Slot};
use super::{Value, ValueKind};
use crate::types::{Space, Type};

/// The total number of clip and cull distances that a device supports, if it supports any.
pub const CLIP_DISTANCES: u32 = 8;

/// Defines the outputs. They start at their defaults, keep their values when a vertex is emitted, and end within the
/// bound that the stage's `:depth` promises. A depth is clamped to between 0 and 1, and a point size to above 0, since
/// Vulkan leaves other values undefined.
pub fn define(module: &mut Module) {
    // A mesh stage has one value of each output per vertex, so the module `meshes` handles it instead.
    let own = module.entry.filter(|entry| !entry.execution.stage().facts().sets_outputs_by_index);
    let Some(entry) = own.map(|entry| entry.function) else { return };
    let (mut outputs, mut depth, mut staged) = (Vec::new(), None, Vec::new());
    for id in (0..module.globals.len()).map(Id::<Global>::new) {
        let built_in = match module.globals[id].built_in() {
            Some(BuiltIn::FragmentDepth) => {
                depth = Some(
                    [id, module.built_in_input(BuiltIn::FragmentCoord, Type::VEC4)]
                        .map(Value::global),
                );
                continue;
            }
            Some(built_in @ (BuiltIn::ClipDistance | BuiltIn::CullDistance)) => {
                let Some(ty) = trimmed_distances(module, id) else {
                    staged.push(stage_privately(module, id));
                    continue;
                };
                module.globals[id].ty = ty;
                built_in
            }
            Some(
                built_in @ (BuiltIn::PointSize
                | BuiltIn::SampleMask
                | BuiltIn::Layer
                | BuiltIn::ViewportIndex
                | BuiltIn::PrimitiveShadingRate),
            ) => built_in,
            _ => continue,
        };
        let first = first_value(module, Slot::BuiltIn(built_in), module.globals[id].ty);
        outputs.push((Value::global(id), Value::constant(first)));
    }
    if outputs.is_empty() && depth.is_none() && staged.is_empty() {
        return;
    }
    for id in (0..module.functions.len()).map(Id::new) {
        let ends = (id == entry).then_some(Ends { depth, promise: module.modes.depth });
        rebuild(module, id, &outputs, &staged, ends);
    }
}

/// What an output of the type `ty` holds until the code assigns it.
pub(super) fn first_value(module: &mut Module, slot: Slot, ty: Type) -> Id<Constant> {
    let bits = match slot {
        Slot::BuiltIn(BuiltIn::PointSize) => 1f32.to_bits(),
        Slot::BuiltIn(BuiltIn::SampleMask) => u32::MAX,
        Slot::BuiltIn(BuiltIn::CullPrimitive) => 1,
        Slot::BuiltIn(_) | Slot::Location(_) => return module.constants.zero(ty),
    };
    let number = module.constants.scalar(module.types.element(ty), bits.into());
    if ty.is_array() { module.constants.composite(ty, &[number]) } else { number }
}

/// A private variable that the code assigns, and the output that the whole variable is copied to.
#[derive(Clone, Copy)]
struct Staged {
    private: Value,
    output: Value,
}

/// Routes an output through a private variable. NVIDIA's drivers ignore a clip distance that is stored
/// at a computed index.
fn stage_privately(module: &mut Module, id: Id<Global>) -> Staged {
    let output = module.globals[id];
    make_private(module, id);
    Staged { private: Value::global(id), output: Value::global(module.globals.push(output)) }
}

/// Turns an output into a private variable, whose initial value is the output's default.
pub(super) fn make_private(module: &mut Module, id: Id<Global>) {
    let Global { role: Role::Output(interface), ty, .. } = module.globals[id] else { return };
    module.globals[id].role = Role::Private(first_value(module, interface.slot, ty));
    for function in (0..module.functions.len()).map(Id::<Function>::new) {
        let Function { instructions, pool, .. } = &mut module.functions[function];
        for access in instructions.iter_mut().filter(|one| one.op == Op::Access) {
            if pool[access.operand_range()][0] == Value::global(id) {
                access.ty = access.ty.pointer(Space::Private);
            }
        }
    }
}

/// The type of the array of distances, trimmed after the last element that the code uses, since each distance costs
/// time in the rasterizer. It is `None` if the code computes an index, or if the output is not an array.
pub(super) fn trimmed_distances(module: &mut Module, distances: Id<Global>) -> Option<Type> {
    module.types.as_array(module.globals[distances].ty)?;
    let mut count = 1;
    for (_, function) in module.functions.iter() {
        for access in function.instructions.iter().filter(|one| one.op == Op::Access) {
            if let [base, index] = *function.operands(access)
                && base == Value::global(distances)
            {
                count = count.max(module.constants.bits(index.as_constant()?)? + 1);
            }
        }
    }
    Some(module.types.array(Type::FLOAT, Some(count.min(CLIP_DISTANCES.into()) as u32)))
}

/// How the entry point initializes and bounds the fragment's depth.
#[derive(Clone, Copy)]
struct Ends {
    /// The depth output, and the input with the fragment's coordinates.
    depth: Option<[Value; 2]>,
    promise: Depth,
}

impl Ends {
    /// Stores the depth that the fragment was given. If the stage has promised a bound, gives the
    /// operation that enforces it, the output, and the given depth.
    fn start(self, rewriter: &mut Rewriter) -> Option<(Op, Value, Value)> {
        let [output, coordinates] = self.depth?;
        let all = rewriter.load(coordinates);
        let given = rewriter.push(Op::Extract, Type::FLOAT, &[all, Value::literal(2)]);
        rewriter.store(output, given);
        match self.promise {
            Depth::Any => None,
            Depth::Greater => Some((Op::Max, output, given)),
            Depth::Less => Some((Op::Min, output, given)),
        }
    }
}

/// The nearest value to `written` that Vulkan defines for the output.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few built-ins")]
pub(super) fn in_range(rewriter: &mut Rewriter, built_in: BuiltIn, written: Value) -> Value {
    let bounds = match built_in {
        BuiltIn::FragmentDepth => [0.0, 1.0],
        BuiltIn::PointSize => [f32::MIN_POSITIVE, f32::MAX],
        BuiltIn::PrimitiveShadingRate => return valid_rate(rewriter, written),
        _ => return written,
    };
    let [low, high] = bounds.each(|one| rewriter.splat(Type::FLOAT, one.to_bits().into()));
    rewriter.push(Op::Clamp, Type::FLOAT, &[written, low, high])
}

/// Clamps a shading rate. A rate has two bits for each axis, which must not both be set.
fn valid_rate(rewriter: &mut Rewriter, written: Value) -> Value {
    let axes = [(0b0011, 0b0010), (0b1100, 0b1000)].each(|(bits, most)| {
        let axis = rewriter.against(Op::LogAnd, written, bits);
        let most = rewriter.uint(most);
        rewriter.push(Op::Min, Type::UINT, &[axis, most])
    });
    rewriter.push(Op::Add, Type::UINT, &axes)
}

fn keep_in_range(rewriter: &mut Rewriter, output: Value) {
    let ValueKind::Global(id) = output.kind() else { return };
    let Some(
        built_in @ (BuiltIn::FragmentDepth | BuiltIn::PointSize | BuiltIn::PrimitiveShadingRate),
    ) = rewriter.module.globals[id].built_in()
    else {
        return;
    };
    // If a target lacks the output, the error must not point at the user's code for this clamp.
    let span = std::mem::take(&mut rewriter.span);
    let written = rewriter.load(output);
    let clamped = in_range(rewriter, built_in, written);
    rewriter.store(output, clamped);
    rewriter.span = span;
}

/// Rebuilds one function to define the outputs. Each of `outputs` is a pointer and its default value.
fn rebuild(
    module: &mut Module,
    id: Id<Function>,
    outputs: &[(Value, Value)],
    staged: &[Staged],
    ends: Option<Ends>,
) {
    let mut bound = None;
    rewrite(module, id, &mut |rewriter, old| {
        let op = old.instruction.op;
        if let (0, Some(ends)) = (old.index, ends) {
            outputs.iter().for_each(|&(pointer, first)| rewriter.store(pointer, first));
            bound = ends.start(rewriter);
        }
        if op == Op::EmitVertex || op == Op::Return && ends.is_some() {
            for &Staged { private, output } in staged {
                let all = rewriter.load(private);
                rewriter.store(output, all);
            }
        }
        let mut kept = Vec::new();
        if op == Op::EmitVertex {
            kept.extend(outputs.iter().map(|&(pointer, _)| (pointer, rewriter.load(pointer))));
        }
        if let (Op::Return, Some((limit, output, given))) = (op, bound) {
            let written = rewriter.load(output);
            let bounded = rewriter.push(limit, Type::FLOAT, &[written, given]);
            rewriter.store(output, bounded);
        }
        if op == Op::EmitVertex || op == Op::Return && ends.is_some() {
            let depth = ends.and_then(|ends| ends.depth).map(|[output, _]| output);
            for output in outputs.iter().map(|(pointer, _)| *pointer).chain(depth) {
                keep_in_range(rewriter, output);
            }
        }
        let value = rewriter.keep(old);
        kept.into_iter().for_each(|(pointer, value)| rewriter.store(pointer, value));
        value
    });
}
