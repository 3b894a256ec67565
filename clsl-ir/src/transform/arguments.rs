//! Passes a variable by value to a function that only reads it.
//!
//! WGSL's uniformity analysis assumes that every pointer argument is written. A variable would then stop being uniform
//! at any call that only some invocations make.

use crate::ir::rewrite::{Old, rewrite};
use crate::ir::{Function, Local, Module, Op, Value, ValueKind};
use crate::types::Space;

/// What a function and its callees do with one of its parameters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    /// The parameter points to a variable that is only loaded whole, or passed on.
    Whole,
    /// The parameter points to a variable whose parts are loaded.
    Parts,
    /// The parameter does not point to a variable, or the variable is written. It is passed unchanged.
    Other,
}

pub(super) fn pass_unwritten_by_value(module: &mut Module) {
    let mut all_uses: Vec<Vec<Use>> = Vec::with_capacity(module.functions.len());
    for (_, function) in module.functions.iter() {
        all_uses.push(uses(function, &all_uses));
    }
    if all_uses.iter().flatten().all(|used| *used == Use::Other) {
        return;
    }
    for id in module.functions.ids() {
        let own = &all_uses[id.index()];
        let copies = change_parameters(&mut module.functions[id], own);
        rewrite(module, id, &mut |rewriter, old| {
            if old.index == 0 {
                for (position, copy) in copies.iter().enumerate() {
                    if let Some(copy) = *copy {
                        rewriter.store(copy, Value::parameter(position));
                    }
                }
            }
            let mut operands = old.operands.to_vec();
            match (old.instruction.op, operands.first().map(|first| first.kind())) {
                (Op::Load, Some(ValueKind::Parameter(at))) if own[at] != Use::Other => {
                    return operands[0];
                }
                (Op::Access, Some(ValueKind::Parameter(at))) => {
                    operands[0] = copies[at].unwrap_or(operands[0]);
                }
                (Op::Call, Some(ValueKind::Function(callee))) => {
                    for (argument, used) in operands[1..].iter_mut().zip(&all_uses[callee.index()])
                    {
                        if *used != Use::Other && rewriter.type_of(*argument).space().is_some() {
                            *argument = rewriter.load(*argument);
                        }
                    }
                }
                _ => {}
            }
            rewriter.keep(Old { operands: &operands, ..old })
        });
    }
}

/// The use of each parameter. `callees` has the uses of the functions before this one.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
fn uses(function: &Function, callees: &[Vec<Use>]) -> Vec<Use> {
    let mut uses = Vec::with_capacity(function.parameters.len());
    for parameter in &function.parameters {
        let is_variable = parameter.ty.space() == Some(Space::Function);
        uses.push(if is_variable { Use::Whole } else { Use::Other });
    }
    let mut note = |pointer: Value, used: Use| {
        if let ValueKind::Parameter(index) = function.pointer_root(pointer).kind() {
            uses[index] = uses[index].max(used);
        }
    };
    for instruction in &function.instructions {
        let operands = function.operands(instruction);
        match instruction.op {
            Op::Store => note(operands[0], Use::Other),
            Op::Access => note(operands[0], Use::Parts),
            Op::Call => {
                for (argument, used) in operands[1..].iter().zip(&callees[operands[0].index()]) {
                    note(*argument, if *used == Use::Other { Use::Other } else { Use::Whole });
                }
            }
            _ => {}
        }
    }
    uses
}

/// Changes the unwritten pointer parameters to value parameters. Each one whose parts are loaded gets a local variable
/// for those loads, which is returned at the parameter's position.
fn change_parameters(function: &mut Function, uses: &[Use]) -> Vec<Option<Value>> {
    let mut copies = vec![None; uses.len()];
    for (position, parameter) in function.parameters.iter_mut().enumerate() {
        if uses[position] != Use::Other {
            parameter.ty = parameter.ty.pointee();
        }
        if uses[position] == Use::Parts {
            copies[position] = Some(Value::local(function.locals.len()));
            function.locals.push(Local { name: parameter.name, ty: parameter.ty, initial: None });
        }
    }
    copies
}
