//! Clears shared variables in code, for a target that does not promise to.
//!
//! The invocations of a workgroup share the work, and then wait at one barrier.

use crate::ir::rewrite::{Rewriter, rewrite};
use crate::ir::{BuiltIn, Module, Op, Role, Value};
use crate::types::{Layout, Type, Types};

/// A struct of more bytes than this is cleared member by member, so that the invocations share the work on its arrays.
const LARGEST_WHOLE: u64 = 256;

#[derive(Clone, Copy)]
enum Step {
    /// A step into every element of an array of this length.
    Elements(u32),
    /// A step into every element of this array, whose length is specialized.
    Specialized(Type),
    Member(u32),
}

/// The places that one loop clears: all those that `path` leads to from a variable.
struct Part {
    variable: Value,
    path: Vec<Step>,
    ty: Type,
}

/// The invocation's number in its workgroup, and how many the workgroup has.
#[derive(Clone, Copy)]
struct Workers {
    index: Value,
    count: Value,
}

pub(super) fn clear_shared(module: &mut Module) {
    const ZEROED: Role = Role::Workgroup { zeroed: true };
    let Some(entry) = module.entry else { return };
    let mut parts = Vec::new();
    for id in module.globals.ids() {
        if module.globals[id].role == ZEROED {
            let whole =
                Part { variable: Value::global(id), path: vec![], ty: module.globals[id].ty };
            split(&module.types, whole, &mut parts);
            module.globals[id].role = Role::Workgroup { zeroed: false };
        }
    }
    if parts.is_empty() {
        return;
    }
    let index = module.built_in_input(BuiltIn::LocalInvocationIndex, Type::UINT);
    rewrite(module, entry.function, &mut |rewriter, old| {
        if old.index == 0 {
            let index = rewriter.load(Value::global(index));
            let workers = Workers { index, count: rewriter.invocation_count() };
            parts.iter().for_each(|part| clear(rewriter, part, workers));
            rewriter.push(Op::SharedBarrier, Type::VOID, &[]);
        }
        rewriter.keep(old)
    });
}

/// Splits `part` into the parts that one loop each clears. It enters every array but only the outermost struct, so that
/// the code grows no faster than the source.
fn split(types: &Types, mut part: Part, parts: &mut Vec<Part>) {
    while let Some(array) = types.as_array(part.ty) {
        part.path
            .push(types.part_count(part.ty).map_or(Step::Specialized(part.ty), Step::Elements));
        part.ty = array.element;
    }
    let is_in_struct = part.path.iter().any(|step| matches!(step, Step::Member(_)));
    if is_in_struct || types.size(part.ty, Layout::Std430) <= LARGEST_WHOLE {
        return parts.push(part);
    }
    for (member, position) in types.members(part.ty).iter().zip(0..) {
        let path = [&part.path[..], &[Step::Member(position)]].concat();
        split(types, Part { variable: part.variable, path, ty: member.ty }, parts);
    }
}

/// Clears `part`. Each invocation clears the element with its own number, and then advances by the workgroup's size.
fn clear(rewriter: &mut Rewriter, part: &Part, workers: Workers) {
    if part.path.iter().any(|step| matches!(step, Step::Specialized(_))) {
        return clear_specialized(rewriter, part, workers);
    }
    let mut total = 1u32;
    for step in &part.path {
        if let Step::Elements(length) = step {
            total = total.saturating_mul(*length);
        }
    }
    let end = rewriter.uint(total);
    let known = workers.count.as_constant().and_then(|id| rewriter.module.constants.bits(id));
    if u64::from(total) <= known.unwrap_or(1) {
        let is_inside = rewriter.push(Op::Less, Type::BOOL, &[workers.index, end]);
        return rewriter.only_if(is_inside, true, &mut |rewriter| {
            store_zero(rewriter, part, workers.index, total);
        });
    }
    rewriter.count([workers.index, end, workers.count], &mut |rewriter, number| {
        store_zero(rewriter, part, number, total);
    });
}

/// Clears the place that has this `number` among the `total` places of `part`.
fn store_zero(rewriter: &mut Rewriter, part: &Part, mut number: Value, mut total: u32) {
    let mut indexes = Vec::new();
    for step in &part.path {
        indexes.push(match *step {
            Step::Member(position) => rewriter.uint(position),
            Step::Elements(1) | Step::Specialized(_) => rewriter.uint(0),
            Step::Elements(length) if length >= total => number,
            Step::Elements(length) => {
                total /= length.max(1);
                let division = [number, rewriter.uint(total)];
                number = rewriter.push(Op::Rem, Type::UINT, &division);
                rewriter.push(Op::Divide, Type::UINT, &division)
            }
        });
    }
    store_at(rewriter, part, &indexes);
}

/// As [`clear`], where only the pipeline knows how many places there are.
fn clear_specialized(rewriter: &mut Rewriter, part: &Part, workers: Workers) {
    let (mut total, mut lengths) = (rewriter.uint(1), Vec::new());
    for step in &part.path {
        let length = match *step {
            Step::Member(_) => rewriter.uint(1),
            Step::Elements(length) => rewriter.uint(length),
            Step::Specialized(array) => rewriter.length(array),
        };
        lengths.push(length);
        total = rewriter.push(Op::Multiply, Type::UINT, &[total, length]);
    }
    rewriter.count([workers.index, total, workers.count], &mut |rewriter, mut number| {
        let mut indexes = vec![number; lengths.len()];
        for at in (1..lengths.len()).rev() {
            if let Step::Member(position) = part.path[at] {
                indexes[at] = rewriter.uint(position);
            } else {
                indexes[at] = rewriter.push(Op::Rem, Type::UINT, &[number, lengths[at]]);
                number = rewriter.push(Op::Divide, Type::UINT, &[number, lengths[at]]);
            }
        }
        indexes[0] = number;
        store_at(rewriter, part, &indexes);
    });
}

fn store_at(rewriter: &mut Rewriter, part: &Part, indexes: &[Value]) {
    let pointer = rewriter.access(part.variable, part.ty, indexes);
    let zero = rewriter.module.constants.zero(part.ty);
    rewriter.store(pointer, Value::constant(zero));
}
