//! Rewrites each `Select` whose type the target's own select instruction does not support.

use crate::ir::rewrite::rewrite;
use crate::ir::{Module, Op};
use crate::profile::Selection;
use crate::types::{Scalar, Type};

/// A matrix, an array or a struct is chosen by an `If`, and a vector by a boolean for each component.
pub(super) fn narrow(module: &mut Module, selection: Selection) {
    for id in module.functions.ids() {
        let mut all = module.functions[id].instructions.iter();
        if !all.any(|one| one.op == Op::Select && !one.ty.is_scalar()) {
            continue;
        }
        rewrite(module, id, &mut |rewriter, old| {
            let (Op::Select, &[condition, yes, no]) = (old.instruction.op, old.operands) else {
                return rewriter.keep(old);
            };
            let ty = old.instruction.ty;
            let chosen = if ty.columns() != 1 {
                rewriter.branch(condition, ty, &mut |_, outcome| if outcome { yes } else { no })
            } else if selection == Selection::Components
                && ty.is_vector()
                && rewriter.type_of(condition) == Type::BOOL
            {
                let conditions =
                    rewriter.push(Op::Splat, ty.with_scalar(Scalar::Bool), &[condition]);
                rewriter.push(Op::Select, ty, &[conditions, yes, no])
            } else {
                return rewriter.keep(old);
            };
            rewriter.name_like(chosen, old)
        });
    }
}
