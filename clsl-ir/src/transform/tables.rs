//! Copies constant tables into the functions that read them, where a barrier depends on one.
//!
//! A constant that code indexes is a private variable, and WGSL treats every private variable as non-uniform. A copy
//! may cost time at each call, so tables stay private wherever WGSL allows that.

use clsl_base::FastMap;

use crate::analysis::uniformity::{Analysis, Cohort};
use crate::ir::rewrite::{Old, rewrite};
use crate::ir::{Local, Module, Op, Role, ValueKind};
use crate::types::Space;

pub(super) fn copy_into_functions(module: &mut Module) {
    let is_table = tables(module);
    if !is_table.contains(&true) || is_uniform_without_tables(module) {
        return;
    }
    for id in module.functions.ids() {
        let mut copies = FastMap::default();
        rewrite(module, id, &mut |rewriter, old| {
            let mut operands = old.operands.to_vec();
            if let Some(ValueKind::Global(table)) = operands.first().map(|first| first.kind())
                && let global = rewriter.module.globals[table]
                && let (true, Role::Private(contents)) = (is_table[table.index()], global.role)
            {
                let copy =
                    Local { name: Some(global.name), ty: global.ty, initial: Some(contents) };
                operands[0] = *copies.get_or_insert_with(table, || rewriter.local(copy));
            }
            let value = rewriter.keep(Old { operands: &operands, ..old });
            if old.instruction.op == Op::Access
                && rewriter.type_of(operands[0]).space() == Some(Space::Function)
            {
                let ty = old.instruction.ty.pointee().pointer(Space::Function);
                rewriter.function.instructions[value.index()].ty = ty;
            }
            value
        });
    }
}

/// For each global, whether it is a private variable that nothing writes.
fn tables(module: &Module) -> Vec<bool> {
    let mut is_table = Vec::with_capacity(module.globals.len());
    for (_, global) in module.globals.iter() {
        is_table.push(matches!(global.role, Role::Private(_)));
    }
    for (_, function) in module.functions.iter() {
        for store in function.instructions.iter().filter(|one| one.op == Op::Store) {
            let root = function.pointer_root(function.operands(store)[0]);
            if let ValueKind::Global(id) = root.kind() {
                is_table[id.index()] = false;
            }
        }
    }
    is_table
}

/// Whether every barrier is in uniform control flow, even if all tables differ between invocations.
fn is_uniform_without_tables(module: &Module) -> bool {
    let Some(entry) = module.entry else { return true };
    let mut analysis = Analysis::default();
    module.functions.ids().for_each(|id| analysis.note_demanding(id));
    analysis.failures(module, entry.function, Cohort::QuadOrWorkgroup, &|_| false).is_empty()
}
