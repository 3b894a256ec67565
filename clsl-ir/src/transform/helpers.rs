//! Gives an atomic in a helper invocation a defined result: the current value in memory.
//!
//! Every API leaves that result undefined, so a compare-and-swap loop might never end after
//! `discard`, or at the edge of a triangle.

use clsl_base::CollectVec;

use crate::ir::rewrite::{Old, Rewriter, rewrite};
use crate::ir::{BuiltIn, Execution, Function, Module, Op, Value, uses};
use crate::types::{Type, TypeKind};

/// Makes each atomic whose result is used a plain read in a helper invocation.
pub(super) fn define_atomics(module: &mut Module) {
    if module.entry.map(|entry| entry.execution) != Some(Execution::FRAGMENT) {
        return;
    }
    for id in module.functions.ids() {
        let is_read = read_atomics(&module.functions[id]);
        if !is_read.contains(&true) {
            continue;
        }
        let input = module.built_in_input(BuiltIn::HelperInvocation, Type::BOOL);
        rewrite(module, id, &mut |rewriter, old| {
            if !is_read[old.index] {
                return rewriter.keep(old);
            }
            let is_helper = rewriter.load(Value::global(input));
            rewriter.branch(is_helper, old.instruction.ty, &mut |rewriter, is_helper| {
                if is_helper { read_place(rewriter, old) } else { rewriter.keep(old) }
            })
        });
    }
}

/// For each instruction, whether it is an atomic whose result is used. The vector is empty if there is no atomic.
pub(super) fn read_atomics(function: &Function) -> Vec<bool> {
    let all = &function.instructions;
    if !all.iter().any(|instruction| instruction.op.is_atomic()) {
        return Vec::new();
    }
    all.iter()
        .zip(uses(function))
        .map(|(one, uses)| one.op.is_atomic() && uses.count > 0)
        .collect_vec()
}

/// Reads the integer or the texel that an atomic would update.
fn read_place(rewriter: &mut Rewriter, atomic: Old) -> Value {
    let held = rewriter.load(atomic.operands[0]);
    let TypeKind::Image(image) = rewriter.type_of(held).kind() else { return held };
    let operands = [held, atomic.operands[1], atomic.operands[2]];
    let count = if image.shape.is_multisampled() { 3 } else { 2 };
    let texel = rewriter.push(Op::ImageLoad, image.texel(), &operands[..count]);
    rewriter.push(Op::Extract, atomic.instruction.ty, &[texel, Value::literal(0)])
}
