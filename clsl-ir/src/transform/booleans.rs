//! Keeps each boolean of a shared variable in a `:uint`.
//!
//! wgpu gives a shared boolean one byte, and NVIDIA's driver then writes four, over its neighbours.

use clsl_base::{CollectVec, FastMap};

use super::copies::{Copier, Order, too_many_slots};
use crate::ir::rewrite::{NO_VALUE, rewrite};
use crate::ir::{Local, Module, Op};
use crate::refusal::Error;
use crate::types::{Array, Member, Scalar, Space, Type, Types};

pub(super) fn widen_shared(module: &mut Module) -> Result<(), Error> {
    let mut twins = FastMap::default();
    for id in module.globals.ids() {
        if module.globals[id].space() == Space::Workgroup {
            module.globals[id].ty = twin(&mut module.types, &mut twins, module.globals[id].ty);
        }
    }
    if twins.is_empty() {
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
            let Some(&stored) = twins.get(&ty) else { return rewriter.keep(old) };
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

/// `ty` with each boolean replaced by a `:uint`. Every type that this changes is recorded in `twins`.
fn twin(types: &mut Types, twins: &mut FastMap<Type, Type>, ty: Type) -> Type {
    if !types.contains(ty, Scalar::Bool) {
        return ty;
    }
    if let Some(&known) = twins.get(&ty) {
        return known;
    }
    let made = if let Some(&Array { element, length, specialized, .. }) = types.as_array(ty) {
        let element = twin(types, twins, element);
        match specialized {
            Some(length) => types.specialized_array(element, length.written),
            None => types.array(element, length),
        }
    } else if let Some(record) = types.as_struct(ty).cloned() {
        let widen = |member: &Member| Member { ty: twin(types, twins, member.ty), ..*member };
        let members = record.members.iter().map(widen).collect_vec();
        types.add_struct(record.name, members)
    } else {
        twins.insert(Type::BOOL, Type::UINT);
        ty.with_scalar(Scalar::Uint)
    };
    twins.insert(ty, made);
    made
}
