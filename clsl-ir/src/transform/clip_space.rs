//! Negates the y of each position as it leaves the stage, for a target whose y points the other way.
//!
//! The picture is then the one that the source means, and so is the winding of its triangles.

use crate::ir::meshes::stored_element;
use crate::ir::rewrite::{Old, rewrite};
use crate::ir::{BuiltIn, Execution, Module, Op, Value};
use crate::types::{Space, Type};

pub(super) fn turn_over(module: &mut Module) {
    if module.entry.is_some_and(|entry| entry.execution.stage().facts().sets_outputs_by_index) {
        return turn_stored_values(module);
    }
    let position = module.globals.iter().find(|(_, global)| {
        global.built_in() == Some(BuiltIn::Position)
            && global.pointer_type() == Type::VEC4.pointer(Space::Output)
    });
    let Some((position, entry)) = position.map(|(id, _)| Value::global(id)).zip(module.entry)
    else {
        return;
    };
    let emits = matches!(entry.execution, Execution::Geometry { .. });
    let leaving = if emits { Op::EmitVertex } else { Op::Return };
    for id in module.functions.ids().filter(|id| emits || *id == entry.function) {
        rewrite(module, id, &mut |rewriter, old| {
            if old.instruction.op == leaving {
                let operands = [position, rewriter.uint(1)];
                let y = rewriter.push(Op::Access, Type::FLOAT.pointer(Space::Output), &operands);
                let upright = rewriter.load(y);
                let turned = rewriter.push(Op::Negate, Type::FLOAT, &[upright]);
                rewriter.store(y, turned);
            }
            rewriter.keep(old)
        });
    }
}

/// Negates y in each stored position. A mesh stage needs this because it cannot read its outputs back.
fn turn_stored_values(module: &mut Module) {
    for id in module.functions.ids() {
        rewrite(module, id, &mut |rewriter, old| {
            let stored = stored_element(rewriter, old.instruction.op, old.operands);
            let (Some((BuiltIn::Position, _)), &[pointer, position]) = (stored, old.operands)
            else {
                return rewriter.keep(old);
            };
            let y = Value::literal(1);
            let upright = rewriter.push(Op::Extract, Type::FLOAT, &[position, y]);
            let turned = rewriter.push(Op::Negate, Type::FLOAT, &[upright]);
            let position = rewriter.push(Op::Insert, Type::VEC4, &[position, turned, y]);
            rewriter.keep(Old { operands: &[pointer, position], ..old })
        });
    }
}
