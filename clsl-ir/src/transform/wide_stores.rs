//! Stores a vector of four 64-bit numbers in a buffer or a shared variable one component at a time.
//!
//! NVIDIA's OpenGL driver merges a negation or an absolute value into the store of such a vector, and then
//! writes the wrong bytes.

use clsl_base::FastMap;

use super::copies::{Copier, Order, too_many_slots};
use crate::ir::rewrite::rewrite;
use crate::ir::{Module, Op};
use crate::refusal::Error;
use crate::types::{ScalarSet, Space, Type, Types};

pub(super) fn split(module: &mut Module) -> Result<(), Error> {
    let mut copier = Copier::new(Order::Rising).by_components(is_long);
    let mut holders = FastMap::default();
    for id in module.functions.ids() {
        rewrite(module, id, &mut |rewriter, old| {
            if old.instruction.op != Op::Store {
                return rewriter.keep(old);
            }
            let pointer = rewriter.type_of(old.operands[0]);
            let is_affected = matches!(pointer.space(), Some(Space::Storage | Space::Workgroup))
                && holds_long(&rewriter.module.types, pointer.pointee(), &mut holders);
            if is_affected { copier.through_local(rewriter, old) } else { rewriter.keep(old) }
        });
    }
    copier.overflow.map_or(Ok(()), |span| Err(too_many_slots("GLSL stores this struct", span)))
}

/// Whether `ty` is a vector of four 64-bit numbers, or a matrix whose columns are.
fn is_long(ty: Type) -> bool {
    ty.own_scalars().meets(ScalarSet::WIDE) && ty.rows() == 4
}

/// `known` has the answer for each struct that has been seen.
fn holds_long(types: &Types, ty: Type, known: &mut FastMap<Type, bool>) -> bool {
    if let Some(array) = types.as_array(ty) {
        return holds_long(types, array.element, known);
    }
    if !ty.is_struct() {
        return is_long(ty);
    }
    if let Some(&answer) = known.get(&ty) {
        return answer;
    }
    let answer = types.members(ty).iter().any(|member| holds_long(types, member.ty, known));
    known.insert(ty, answer);
    answer
}
