//! Gives the outputs that code may assign a value on every path through a linked stage.

use super::{
    BuiltIn, Depth, Function, Global, Interface, Module, Op, Role, Slot, Value, ValueKind,
};
use crate::base::{Id, Span};
use crate::types::{Keywords, Space, Type};

/// The clip distances that every device with any has.
pub(crate) const CLIP_DISTANCES: u32 = 8;

/// The outputs start at their defaults, keep their values when a vertex is emitted, and end
/// where the stage's `:depth` has promised.
pub(crate) fn define(module: &mut Module) {
    let Some(entry) = module.entry.map(|entry| entry.function) else { return };
    let (mut outputs, mut depth, mut staged) = (Vec::new(), None, None);
    for id in (0..module.globals.len()).map(Id::<Global>::new) {
        let bits = match module.globals[id].built_in() {
            Some(BuiltIn::FragmentDepth) => {
                depth = Some([id, fragment_coord(module)].map(Value::global));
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
        outputs.push((Value::global(id), ty, Value::constant(first)));
    }
    if outputs.is_empty() && depth.is_none() && staged.is_none() {
        return;
    }
    for id in (0..module.functions.len()).map(Id::new) {
        let ends = (id == entry).then_some(Ends { depth, promise: module.modes.depth });
        rebuild(&mut module.functions[id], &outputs, staged, ends);
    }
}

fn fragment_coord(module: &mut Module) -> Id<Global> {
    let built_in = BuiltIn::FragmentCoord;
    let found = module.globals.iter().find(|(_, global)| global.built_in() == Some(built_in));
    found.map(|(id, _)| id).unwrap_or_else(|| {
        let role = Role::Input(Interface::at(Slot::BuiltIn(built_in)));
        let name = module.names.unique(built_in.name());
        module.globals.push(Global::new(name, Type::VEC4, role))
    })
}

/// A private variable that the code assigns, and the output that it is copied to, whole.
#[derive(Clone, Copy)]
struct Staged {
    private: Value,
    output: Value,
    ty: Type,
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
    let (private, ty) = (Value::global(id), output.ty);
    Staged { private, output: Value::global(module.globals.push(output)), ty }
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

fn given_depth(function: &mut Function, coordinates: Value, span: Span) -> Value {
    let all = function.push(Op::Load, Type::VEC4, &[coordinates], span);
    function.push(Op::Extract, Type::FLOAT, &[all, Value::literal(2)], span)
}

/// Each of `outputs` is a pointer, what it points to, and its first value.
fn rebuild(
    function: &mut Function,
    outputs: &[(Value, Type, Value)],
    staged: Option<Staged>,
    ends: Option<Ends>,
) {
    let (old, pool) =
        (std::mem::take(&mut function.instructions), std::mem::take(&mut function.pool));
    let store = |function: &mut Function, pointer, value, span| {
        function.push(Op::Store, Type::VOID, &[pointer, value], span);
    };
    let mut bound = None;
    if let Some(Ends { depth, promise }) = ends {
        let span = old.first().map(|first| first.span).unwrap_or_default();
        outputs.iter().for_each(|&(pointer, _, first)| store(function, pointer, first, span));
        if let Some([output, coordinates]) = depth {
            let given = given_depth(function, coordinates, span);
            store(function, output, given, span);
            bound = match promise {
                Depth::Any => None,
                Depth::Greater => Some((Op::Max, output, given)),
                Depth::Less => Some((Op::Min, output, given)),
            };
        }
    }
    let mut values: Vec<Value> = Vec::with_capacity(old.len());
    for instruction in old {
        let (span, mut kept) = (instruction.span, Vec::new());
        if let Some(Staged { private, output, ty }) = staged
            && (instruction.op == Op::EmitVertex || instruction.op == Op::Return && ends.is_some())
        {
            let all = function.push(Op::Load, ty, &[private], span);
            store(function, output, all, span);
        }
        match (instruction.op, bound) {
            (Op::EmitVertex, _) => {
                kept.extend(outputs.iter().map(|&(pointer, ty, _)| {
                    (pointer, function.push(Op::Load, ty, &[pointer], span))
                }))
            }
            (Op::Return, Some((op, output, given))) => {
                let written = function.push(Op::Load, Type::FLOAT, &[output], span);
                let bounded = function.push(op, Type::FLOAT, &[written, given], span);
                store(function, output, bounded, span);
            }
            _ => {}
        }
        let first = function.pool.len();
        let renumbered = |operand: &Value| match operand.kind() {
            ValueKind::Instruction(index) => values[index],
            _ => *operand,
        };
        function.pool.extend(pool[instruction.operand_range()].iter().map(renumbered));
        let value = function.push_pooled(instruction.op, instruction.ty, first, span);
        let copy = &mut function.instructions[value.index()];
        (copy.name, copy.precise) = (instruction.name, instruction.precise);
        values.push(value);
        kept.into_iter().for_each(|(pointer, value)| store(function, pointer, value, span));
    }
}
