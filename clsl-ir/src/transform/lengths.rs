//! Reads the length of one of an array of buffers only where all the invocations that run together have the same index.
//!
//! When it reads a length, Mesa's lavapipe (26.2) assumes that the index is uniform, and wgpu 31 never tells a driver
//! that it may not be. So nested loops count up to each digit of the index, and the length is read inside them.

use crate::analysis::uniformity::indexes::varying;
use crate::ir::rewrite::{Rewriter, rewrite};
use crate::ir::{Instruction, Local, Module, Op, Value};
use crate::types::{Scalar, Type};

/// The digits are octal, which keeps both the loops and their nesting short.
const BASE: u32 = 8;
/// The number of buffers to allow for, if the host chooses the array's length.
const MOST_BUFFERS: u32 = 1 << 20;

/// One length that is being read.
#[derive(Clone, Copy)]
struct Measure {
    buffers: Value,
    index: Value,
    /// The variable that takes the length.
    result: Value,
}

pub(super) fn measure_together(module: &mut Module) {
    for id in module.functions.ids() {
        let function = &module.functions[id];
        let is_chosen =
            |one: &Instruction| one.op == Op::ArrayLength && function.operands(one).len() > 1;
        if !function.instructions.iter().any(is_chosen) {
            continue;
        }
        let varies = varying(module, function);
        rewrite(module, id, &mut |rewriter, old| {
            let (Op::ArrayLength, &[buffers, index], true) =
                (old.instruction.op, old.operands, varies[old.index])
            else {
                return rewriter.keep(old);
            };
            let count = rewriter.module.types.part_count(rewriter.type_of(buffers).pointee());
            let last = count.unwrap_or(MOST_BUFFERS) - 1;
            let is_signed = rewriter.type_of(index) != Type::UINT;
            let index =
                if is_signed { rewriter.cast(Op::Bitcast, index, Scalar::Uint) } else { index };
            let (result, zero) = (
                rewriter.local(Local { name: None, ty: Type::UINT, initial: None }),
                rewriter.uint(0),
            );
            rewriter.store(result, zero);
            search(
                rewriter,
                Measure { buffers, index, result },
                zero,
                BASE.pow(last.max(1).ilog(BASE)),
            );
            let length = rewriter.load(result);
            rewriter.name_like(length, old)
        });
    }
}

/// Counts from `found`, which has the index's higher digits, in steps of `step`.
fn search(rewriter: &mut Rewriter, measure: Measure, found: Value, step: u32) {
    let (end, stride) = (rewriter.against(Op::Add, measure.index, 1), rewriter.uint(step));
    rewriter.count([found, end, stride], &mut |rewriter, start| {
        let rest = rewriter.push(Op::Subtract, Type::UINT, &[measure.index, start]);
        let is_near = rewriter.push(Op::Less, Type::BOOL, &[rest, stride]);
        rewriter.only_if(is_near, true, &mut |rewriter| {
            if step > 1 {
                return search(rewriter, measure, start, step / BASE);
            }
            let length = rewriter.push(Op::ArrayLength, Type::UINT, &[measure.buffers, start]);
            rewriter.store(measure.result, length);
        });
    });
}
