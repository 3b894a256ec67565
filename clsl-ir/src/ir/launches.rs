//! Moves the launches of a task stage that has just been linked to where the IR has them.
//!
//! Source code may launch its meshes anywhere, and that ends the shader. Here each launch stores its
//! counts and returns, through all its callers. The entry point then launches what was stored, or nothing.

use clsl_base::Id;

use super::rewrite::{NO_VALUE, Rewriter, rewrite};
use super::{EntryPoint, Execution, Function, Global, Module, Op, Role, Structure, Value};
use crate::types::Type;

/// The most workgroups that every device launches along one axis.
pub const MOST_ALONG_AXIS: u32 = 65_535;
/// The most workgroups that every device launches in all.
pub const MOST_IN_ALL: u32 = 1 << 22;

/// It does nothing to a module of another stage.
pub fn move_to_ends(module: &mut Module) {
    let Some(EntryPoint { function: entry, execution: Execution::Task { .. }, .. }) = module.entry
    else {
        return;
    };
    let counts = variable(module, "mesh-counts", Type::UVEC3);
    // It is raised by a launch in any function but the entry point.
    let mut flag = None;
    let mut launches = vec![false; module.functions.len()];
    for id in module.functions.ids() {
        let is_last = last_statements(&module.functions[id]);
        let counts_if_entry = (id == entry).then_some(counts);
        rewrite(module, id, &mut |rewriter, old| {
            let (op, mut result) = (old.instruction.op, NO_VALUE);
            if op == Op::Return {
                counts_if_entry.into_iter().for_each(|counts| launch(rewriter, counts));
            }
            let is_launch = op == Op::LaunchMeshes;
            if is_launch {
                let all = rewriter.push(Op::Construct, Type::UVEC3, old.operands);
                rewriter.store(counts, all);
            } else {
                result = rewriter.keep(old);
                if op != Op::Call || !launches[old.operands[0].index()] {
                    return result;
                }
            }
            launches[id.index()] = true;
            let mut has_launched = rewriter.splat(Type::BOOL, 1);
            if !is_launch || id != entry {
                let flag = *flag
                    .get_or_insert_with(|| variable(rewriter.module, "has-launched", Type::BOOL));
                if is_launch {
                    rewriter.store(flag, has_launched);
                } else if !is_last[old.index] {
                    has_launched = rewriter.load(flag);
                }
            }
            if !is_last[old.index] {
                return_if(rewriter, has_launched, counts_if_entry);
            }
            result
        });
    }
}

/// Adds a private variable that starts at zero.
fn variable(module: &mut Module, name: &str, ty: Type) -> Value {
    let (name, role) = (module.names.unique(name), Role::Private(module.constants.zero(ty)));
    let id: Id<Global> = module.globals.push(Global::new(name, ty, role));
    Value::global(id)
}

/// By instruction, whether the function returns with no other statement after it.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
fn last_statements(function: &Function) -> Vec<bool> {
    let structure = Structure::new(function);
    let mut is_last = vec![false; function.instructions.len()];
    for (index, next) in function.instructions.iter().enumerate().skip(1).rev() {
        let left = match next.op {
            Op::Exit => structure.parent(index),
            Op::ExitLoop => structure.innermost_loop(index),
            _ => None,
        };
        is_last[index - 1] = next.op == Op::Return
            || left.is_some_and(|construct| is_last[structure.end(construct)]);
    }
    is_last
}

fn launch(rewriter: &mut Rewriter, counts: Value) {
    let all = rewriter.load(counts);
    let mut along = |axis| rewriter.push(Op::Extract, Type::UINT, &[all, Value::literal(axis)]);
    let operands = [along(0), along(1), along(2)];
    rewriter.push(Op::LaunchMeshes, Type::VOID, &operands);
}

/// `counts` are given in the entry point, which launches them as it returns.
fn return_if(rewriter: &mut Rewriter, condition: Value, counts: Option<Value>) {
    rewriter.push(Op::If, Type::VOID, &[condition]);
    counts.into_iter().for_each(|counts| launch(rewriter, counts));
    let result = rewriter.function.result;
    let unused = (result != Type::VOID).then(|| rewriter.module.constants.zero(result));
    rewriter.push(Op::Return, Type::VOID, unused.map(Value::constant).as_slice());
    rewriter.push(Op::Exit, Type::VOID, &[]);
}
