//! Moves the launches of a newly linked task stage to the end of the entry point, where the IR requires them.
//!
//! Source code may launch its meshes anywhere, and that ends the shader. Here each launch stores its
//! counts and returns, through all its callers. A new entry point then launches what was stored, or nothing.
//! So the module has one launch, at its very end, and no driver can run code that follows it.

use clsl_base::Id;
use clsl_types::Stage;

use super::rewrite::{NO_VALUE, Rewriter, rewrite};
use super::{EntryPoint, Execution, Function, Global, Module, Op, Role, Structure, Value};
use crate::types::Type;

/// The most workgroups that every device launches along one axis.
pub const MOST_ALONG_AXIS: u32 = 65_535;
/// The most workgroups that every device launches in all.
pub const MOST_IN_ALL: u32 = 1 << 22;

/// Moves the launches of a task stage. A module of any other stage is left unchanged.
pub fn move_to_ends(module: &mut Module) {
    let Some(entry @ EntryPoint { execution: Execution::Workgroups(Stage::Task, _), .. }) =
        module.entry
    else {
        return;
    };
    let counts = variable(module, "mesh-counts", Type::UVEC3);
    // A flag that is set by a launch in any function other than the shader's own.
    let mut flag = None;
    let mut launches = vec![false; module.functions.len()];
    for id in module.functions.ids() {
        let is_last = last_statements(&module.functions[id]);
        rewrite(module, id, &mut |rewriter, old| {
            let (op, mut result) = (old.instruction.op, NO_VALUE);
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
            if !is_launch || id != entry.function {
                let flag = *flag
                    .get_or_insert_with(|| variable(rewriter.module, "has-launched", Type::BOOL));
                if is_launch {
                    rewriter.store(flag, has_launched);
                } else if !is_last[old.index] {
                    has_launched = rewriter.load(flag);
                }
            }
            if !is_last[old.index] {
                return_if(rewriter, has_launched);
            }
            result
        });
    }
    let launcher = launcher(module, entry.function, counts);
    module.entry = Some(EntryPoint { function: module.functions.push(launcher), ..entry });
}

/// A function that calls the shader's own, and then launches meshes with the stored counts.
fn launcher(module: &mut Module, own: Id<Function>, counts: Value) -> Function {
    let span = module.functions[own].instructions.last().map(|last| last.span).unwrap_or_default();
    let mut function = Function::new(module.names.unique("run-task"));
    function.push(Op::Call, Type::VOID, &[Value::function(own)], span);
    let all = function.push(Op::Load, Type::UVEC3, &[counts], span);
    let along = [0, 1, 2]
        .map(|axis| function.push(Op::Extract, Type::UINT, &[all, Value::literal(axis)], span));
    function.push(Op::LaunchMeshes, Type::VOID, &along, span);
    function.push(Op::Return, Type::VOID, &[], span);
    function
}

/// Adds a private variable that starts at zero.
fn variable(module: &mut Module, name: &str, ty: Type) -> Value {
    let (name, role) = (module.names.unique(name), Role::Private(module.constants.zero(ty)));
    let id: Id<Global> = module.globals.push(Global::new(name, ty, role));
    Value::global(id)
}

/// For each instruction, whether the function returns directly after it, with no other statement between.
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

fn return_if(rewriter: &mut Rewriter, condition: Value) {
    rewriter.push(Op::If, Type::VOID, &[condition]);
    let result = rewriter.function.result;
    let unused = (result != Type::VOID).then(|| rewriter.module.constants.zero(result));
    rewriter.push(Op::Return, Type::VOID, unused.map(Value::constant).as_slice());
    rewriter.push(Op::Exit, Type::VOID, &[]);
}
