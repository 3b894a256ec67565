//! Replaces a write to a dynamically indexed component with branches on the index, where OpenGL drivers get it wrong.
//!
//! NVIDIA's driver writes to the wrong place through an index that is not a constant, in two cases: a
//! component of a vector in a buffer or a shared variable, and a component of a column of any matrix.
//! It fails to compile such a write to any vector of 64-bit numbers.

use crate::ir::rewrite::{Old, Rewriter, rewrite};
use crate::ir::{Function, Module, Op, Value};
use crate::types::{Space, Type};

pub(super) fn branch_on_indexes(module: &mut Module) {
    let writes = |op: Op| op == Op::Store || op.is_atomic();
    for id in module.functions.ids() {
        let function = &module.functions[id];
        let is_doubtful = |pointer| doubtful(module, function, &path(function, pointer)).is_some();
        let mut all = function.instructions.iter().filter(|one| writes(one.op));
        if !all.any(|one| is_doubtful(function.operands(one)[0])) {
            continue;
        }
        rewrite(module, id, &mut |rewriter, old| {
            if writes(old.instruction.op) {
                let mut path = path(&rewriter.function, old.operands[0]);
                if doubtful(rewriter.module, &rewriter.function, &path).is_some() {
                    return write(rewriter, old, &mut path);
                }
            }
            rewriter.keep(old)
        });
    }
}

/// A pointer's variable, and then its indexes.
pub(super) fn path(function: &Function, mut pointer: Value) -> Vec<Value> {
    let mut reversed = Vec::new();
    while let Some(index) = pointer.as_instruction() {
        let instruction = &function.instructions[index];
        let (Op::Access, [base, indexes @ ..]) = (instruction.op, function.operands(instruction))
        else {
            break;
        };
        reversed.extend(indexes.iter().rev());
        pointer = *base;
    }
    reversed.push(pointer);
    reversed.reverse();
    reversed
}

/// The position in `path` of the first index that must become a constant, and how many values it can have.
fn doubtful(module: &Module, function: &Function, path: &[Value]) -> Option<(usize, u32)> {
    let root = module.type_of(function, path[0]);
    let mut whole = root.pointee();
    for (at, index) in path.iter().enumerate().skip(1) {
        let known = index.as_constant().and_then(|id| module.constants.bits(id));
        let is_wide = whole.scalar().is_some_and(|scalar| scalar.width() == 64);
        let is_in_memory = matches!(root.space(), Some(Space::Workgroup | Space::Storage));
        let is_doubtful = whole.is_vector() && (is_in_memory || is_wide)
            || whole.is_matrix() && at + 1 < path.len();
        if is_doubtful && known.is_none() {
            return Some((at, module.types.part_count(whole)?));
        }
        whole = module.types.part(whole, known.unwrap_or(0) as u32)?;
    }
    None
}

/// Emits the write `old` to the location `path`. It recurses at most twice: for a column, and for a component.
fn write(rewriter: &mut Rewriter, old: Old, path: &mut [Value]) -> Value {
    if let Some((at, count)) = doubtful(rewriter.module, &rewriter.function, path) {
        let index = path[at];
        let result = choose(rewriter, old, path, at, index, count - 1);
        path[at] = index;
        return result;
    }
    let ty = rewriter.type_of(old.operands[0]).pointee();
    let pointer = rewriter.access(path[0], ty, &path[1..]);
    rewriter.keep(Old { operands: &[&[pointer], &old.operands[1..]].concat(), ..old })
}

/// Tests `index` for each value from `last` down to 1, and takes it to be 0 otherwise.
fn choose(
    rewriter: &mut Rewriter,
    old: Old,
    path: &mut [Value],
    at: usize,
    index: Value,
    last: u32,
) -> Value {
    let ty = rewriter.type_of(index);
    let constant = Value::constant(rewriter.module.constants.scalar(ty, last.into()));
    path[at] = constant;
    if last == 0 {
        return write(rewriter, old, path);
    }
    let is_last = rewriter.push(Op::Equal, Type::BOOL, &[index, constant]);
    rewriter.branch(is_last, old.instruction.ty, &mut |rewriter, outcome| match outcome {
        true => write(rewriter, old, path),
        false => choose(rewriter, old, path, at, index, last - 1),
    })
}
