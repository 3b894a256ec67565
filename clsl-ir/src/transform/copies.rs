//! Loads and stores an array or a struct of a buffer part by part.
//!
//! In SPIR-V, a type with a buffer's offsets is not the type of a value. Before version 1.4, no
//! instruction converts between the two. Each copy goes through a local variable, so that an array is a
//! loop and its length does not matter.

use crate::ir::rewrite::{NO_VALUE, Rewriter, rewrite};
use crate::ir::{Local, Module, Op, Value};
use crate::refusal::Error;
use crate::types::{Space, Type};

/// A struct that holds another twice, at each level, would otherwise double the code at each.
const MOST_INSTRUCTIONS: usize = 1 << 20;

fn is_aggregate_in_buffer(pointer: Type) -> bool {
    let contents = pointer.pointee();
    matches!(pointer.space(), Some(Space::Uniform | Space::Storage | Space::Push))
        && (contents.is_array() || contents.is_struct())
}

pub(super) fn split(module: &mut Module) -> Result<(), Error> {
    let mut room = MOST_INSTRUCTIONS;
    let mut too_large = None;
    for id in module.functions.ids() {
        let function = &module.functions[id];
        let mut accesses =
            function.instructions.iter().filter(|one| matches!(one.op, Op::Load | Op::Store));
        if !accesses
            .any(|one| is_aggregate_in_buffer(module.type_of(function, function.operands(one)[0])))
        {
            continue;
        }
        rewrite(module, id, &mut |rewriter, old| {
            let op = old.instruction.op;
            if !matches!(op, Op::Load | Op::Store)
                || !is_aggregate_in_buffer(rewriter.type_of(old.operands[0]))
            {
                return rewriter.keep(old);
            }
            let in_buffer = old.operands[0];
            let ty = rewriter.type_of(in_buffer).pointee();
            let local = rewriter.local(Local { name: None, ty, initial: None });
            let result = if op == Op::Load {
                copy(rewriter, local, in_buffer, &mut room);
                let whole = rewriter.load(local);
                rewriter.name_like(whole, old)
            } else {
                rewriter.store(local, old.operands[1]);
                copy(rewriter, in_buffer, local, &mut room);
                NO_VALUE
            };
            too_large = too_large.or((room == 0).then_some(rewriter.span));
            result
        });
    }
    too_large.map_or(Ok(()), |span| {
        Err(Error::Unsupported {
            message:
                "Vulkan 1.1 copies a buffer's struct slot by slot, and this has too many slots"
                    .into(),
            span: Some(span),
            help: Some(
                "read and write only the slots that you need, or gather them in arrays".into(),
            ),
        })
    })
}

/// Recurses as deep as types nest, which the language limits. It stops when `room` is used up.
fn copy(rewriter: &mut Rewriter, to: Value, from: Value, room: &mut usize) {
    *room = room.saturating_sub(4);
    let ty = rewriter.type_of(from).pointee();
    let count = rewriter.module.types.part_count(ty).unwrap_or(0);
    let mut copy_part = |rewriter: &mut Rewriter, index: Value, position: u32| {
        if let Some(part) = rewriter.module.types.part(ty, position).filter(|_| *room > 0) {
            let [to, from] = [to, from].map(|whole| rewriter.access(whole, part, &[index]));
            copy(rewriter, to, from, room);
        }
    };
    if ty.is_struct() {
        for position in 0..count {
            let index = rewriter.uint(position);
            copy_part(rewriter, index, position);
        }
    } else if ty.is_array() {
        let range = [0, count, 1].map(|number| rewriter.uint(number));
        rewriter.count(range, &mut |rewriter, index| copy_part(rewriter, index, 0));
    } else {
        let value = rewriter.load(from);
        rewriter.store(to, value);
    }
}
