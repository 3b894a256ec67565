//! Gives the outputs that code may assign a value on every path through a linked stage.

use clsl_base::{Each, Id};

use super::rewrite::{Rewriter, rewrite};
use super::{BuiltIn, Depth, Function, Global, Module, Op, Role, Value, ValueKind};
use crate::types::{Space, Type};

/// The clip distances that every device with any has.
pub const CLIP_DISTANCES: u32 = 8;

/// The outputs start at their defaults, keep their values when a vertex is emitted, and end
/// where the stage's `:depth` has promised. A depth ends from 0 to 1, and a point's size above 0, since
/// Vulkan leaves any other undefined.
pub fn define(module: &mut Module) {
    let Some(entry) = module.entry.map(|entry| entry.function) else { return };
    let (mut outputs, mut depth, mut staged) = (Vec::new(), None, None);
    for id in (0..module.globals.len()).map(Id::<Global>::new) {
        let bits = match module.globals[id].built_in() {
            Some(BuiltIn::FragmentDepth) => {
                depth = Some(
                    [id, module.built_in_input(BuiltIn::FragmentCoord, Type::VEC4)]
                        .map(Value::global),
                );
                continue;
            }
            Some(BuiltIn::ClipDistance) => {
                let Some(count) = clip_distances(module, id) else {
                    staged = Some(stage_privately(module, id));
                    continue;
                };
                module.globals[id].ty = module.types.array(Type::FLOAT, Some(count));
                0
            }
            Some(BuiltIn::PointSize) => 1f32.to_bits(),
            Some(BuiltIn::SampleMask) => u32::MAX,
            Some(BuiltIn::Layer) => 0,
            _ => continue,
        };
        let ty = module.globals[id].ty;
        let first = match module.types.as_array(ty) {
            _ if bits == 0 => module.constants.zero(ty),
            Some(array) => {
                let element = module.constants.scalar(array.element, bits.into());
                module.constants.composite(ty, &[element])
            }
            None => module.constants.scalar(ty, bits.into()),
        };
        outputs.push((Value::global(id), Value::constant(first)));
    }
    if outputs.is_empty() && depth.is_none() && staged.is_none() {
        return;
    }
    for id in (0..module.functions.len()).map(Id::new) {
        let ends = (id == entry).then_some(Ends { depth, promise: module.modes.depth });
        rebuild(module, id, &outputs, staged, ends);
    }
}

/// A private variable that the code assigns, and the output that it is copied to, whole.
#[derive(Clone, Copy)]
struct Staged {
    private: Value,
    output: Value,
}

/// NVIDIA's drivers do not clip by a distance that is stored at a computed index.
fn stage_privately(module: &mut Module, id: Id<Global>) -> Staged {
    let output = module.globals[id];
    module.globals[id].role = Role::Private(module.constants.zero(output.ty));
    for function in (0..module.functions.len()).map(Id::<Function>::new) {
        let Function { instructions, pool, .. } = &mut module.functions[function];
        for access in instructions.iter_mut().filter(|one| one.op == Op::Access) {
            if pool[access.operand_range()][0] == Value::global(id) {
                access.ty = Type::FLOAT.pointer(Space::Private);
            }
        }
    }
    Staged { private: Value::global(id), output: Value::global(module.globals.push(output)) }
}

/// How many the code reaches, unless it computes an index. Each costs the rasterizer time.
fn clip_distances(module: &Module, distances: Id<Global>) -> Option<u32> {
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
    Some(count.min(CLIP_DISTANCES.into()) as u32)
}

/// What the entry point does of the depth.
#[derive(Clone, Copy)]
struct Ends {
    /// The output, and the fragment's coordinates.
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

fn keep_in_range(rewriter: &mut Rewriter, output: Value) {
    let ValueKind::Global(id) = output.kind() else { return };
    let bounds = match rewriter.module.globals[id].built_in() {
        Some(BuiltIn::FragmentDepth) => [0.0, 1.0],
        Some(BuiltIn::PointSize) => [f32::MIN_POSITIVE, f32::MAX],
        _ => return,
    };
    let constants = &mut rewriter.module.constants;
    let [low, high] =
        bounds.each(|one| Value::constant(constants.scalar(Type::FLOAT, one.to_bits().into())));
    // No form of the user's is to blame for this, should a target lack the output.
    let span = std::mem::take(&mut rewriter.span);
    let written = rewriter.load(output);
    let clamped = rewriter.push(Op::Clamp, Type::FLOAT, &[written, low, high]);
    rewriter.store(output, clamped);
    rewriter.span = span;
}

/// Each of `outputs` is a pointer and its first value.
fn rebuild(
    module: &mut Module,
    id: Id<Function>,
    outputs: &[(Value, Value)],
    staged: Option<Staged>,
    ends: Option<Ends>,
) {
    let mut bound = None;
    rewrite(module, id, &mut |rewriter, old| {
        let op = old.instruction.op;
        if let (0, Some(ends)) = (old.index, ends) {
            outputs.iter().for_each(|&(pointer, first)| rewriter.store(pointer, first));
            bound = ends.start(rewriter);
        }
        if let Some(Staged { private, output }) = staged
            && (op == Op::EmitVertex || op == Op::Return && ends.is_some())
        {
            let all = rewriter.load(private);
            rewriter.store(output, all);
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
