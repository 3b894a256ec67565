//! Makes `Discard` a flag, for a target whose own `discard` may end the invocation.
//!
//! The fragment runs on, so that its quad's derivatives stay defined. Its writes to buffers and images
//! are skipped, and the target's `discard` runs just before the entry point returns.

use super::helpers::read_atomics;
use crate::ir::rewrite::{NO_VALUE, Old, Rewriter, rewrite};
use crate::ir::{BuiltIn, Global, Module, Op, Role, Value, ValueKind};
use crate::types::{Space, Type};

/// Replaces `Discard` with a flag. An atomic whose result is used must already be guarded by a test for
/// a helper invocation.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub(super) fn make_flag(module: &mut Module) {
    let Some(entry) = module.entry else { return };
    let name = module.names.unique("discarded");
    let lowered = module.constants.zero(Type::BOOL);
    let raised = Value::constant(module.constants.scalar(Type::BOOL, 1));
    let flag = Global::new(name, Type::BOOL, Role::Private(lowered));
    let flag = Value::global(module.globals.push(flag));
    for id in module.functions.ids() {
        let is_read = read_atomics(&module.functions[id]);
        rewrite(module, id, &mut |rewriter, old| match old.instruction.op {
            Op::Discard => {
                rewriter.store(flag, raised);
                NO_VALUE
            }
            Op::Return if id == entry.function => {
                let is_discarded = rewriter.load(flag);
                rewriter.only_if(is_discarded, true, &mut |rewriter| {
                    rewriter.push(Op::Discard, Type::VOID, &[]);
                });
                rewriter.keep(old)
            }
            Op::Load if is_helper_input(rewriter.module, old.operands[0]) => {
                let tests = [rewriter.keep(old), rewriter.load(flag)];
                rewriter.push(Op::Or, Type::BOOL, &tests)
            }
            op if is_store_to_resource(rewriter, old) || op.is_atomic() && !is_read[old.index] => {
                let is_discarded = rewriter.load(flag);
                rewriter.only_if(is_discarded, false, &mut |rewriter| _ = rewriter.keep(old));
                NO_VALUE
            }
            _ => rewriter.keep(old),
        });
    }
}

fn is_helper_input(module: &Module, pointer: Value) -> bool {
    let ValueKind::Global(id) = pointer.kind() else { return false };
    module.globals[id].built_in() == Some(BuiltIn::HelperInvocation)
}

fn is_store_to_resource(rewriter: &Rewriter, old: Old) -> bool {
    let op = old.instruction.op;
    op == Op::ImageStore
        || op == Op::Store
            && matches!(
                rewriter.type_of(old.operands[0]).space(),
                Some(Space::Storage | Space::Device)
            )
}
