//! Keeps each boolean of a shared variable in a `:uint`.
//!
//! wgpu gives a shared boolean one byte, and NVIDIA's driver then writes four, over its neighbours.

use super::copies::{Copier, Order, too_many_slots};
use super::twins::Twins;
use crate::ir::rewrite::{NO_VALUE, rewrite};
use crate::ir::{Local, Module, Op};
use crate::refusal::Error;
use crate::types::{Scalar, ScalarSet, Space};

pub(super) fn widen_shared(module: &mut Module) -> Result<(), Error> {
    let mut twins = Twins::new(ScalarSet::of(Scalar::Bool), |_, ty| ty.with_scalar(Scalar::Uint));
    for id in module.globals.ids() {
        if module.globals[id].space() == Space::Workgroup {
            module.globals[id].ty = twins.of(&mut module.types, module.globals[id].ty);
        }
    }
    if twins.known.is_empty() {
        return Ok(());
    }
    let mut copier = Copier::new(Order::Rising);
    for id in module.functions.ids() {
        rewrite(module, id, &mut |rewriter, old| {
            let op = old.instruction.op;
            let pointer = old.operands.first().copied().unwrap_or(NO_VALUE);
            if rewriter.type_of(pointer).space() != Some(Space::Workgroup) {
                return rewriter.keep(old);
            }
            let ty = match op == Op::Store {
                true => rewriter.type_of(old.operands[1]),
                false => old.instruction.ty.pointee(),
            };
            let Some(&stored) = twins.known.get(&ty) else { return rewriter.keep(old) };
            if op == Op::Access {
                return rewriter.push(op, stored.pointer(Space::Workgroup), old.operands);
            }
            let own = rewriter.local(Local { name: None, ty, initial: None });
            if op == Op::Store {
                rewriter.store(own, old.operands[1]);
                copier.copy(rewriter, pointer, own);
            } else if op == Op::WorkgroupUniformLoad {
                let words = rewriter.local(Local { name: None, ty: stored, initial: None });
                let loaded = rewriter.push(op, stored, &[pointer]);
                rewriter.store(words, loaded);
                copier.copy(rewriter, own, words);
            } else {
                copier.copy(rewriter, own, pointer);
            }
            if op == Op::Store { NO_VALUE } else { rewriter.load(own) }
        });
    }
    copier.overflow.map_or(Ok(()), |span| {
        Err(too_many_slots("WGSL copies a shared struct that has booleans", span))
    })
}
