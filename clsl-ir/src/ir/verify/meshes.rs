//! Checks what only the task and the mesh stage have.

use clsl_types::Stage;

use super::{Checked, Verifier, require};
use crate::ir::{BuiltIn, Global, Op, Role, Value, ValueKind};
use crate::types::Space;

impl Verifier<'_> {
    pub(super) fn mesh_outputs(&self) -> Checked {
        let has =
            |wanted| self.module.globals.iter().any(|(_, one)| one.built_in() == Some(wanted));
        require(
            self.stage != Stage::Mesh || has(BuiltIn::Position) && has(BuiltIn::PrimitiveIndices),
            "a mesh stage needs the outputs `position` and `primitive-indices`",
        )
    }

    pub(super) fn task_payload(&self, global: &Global) -> Checked {
        let Some(access) = global.task_payload else { return Ok(()) };
        require(
            self.stage.facts().task_payload == Some(access),
            "a task stage has a `:read-write` payload, a mesh stage a `:read` one, and no other stage has any",
        )?;
        require(
            matches!(global.role, Role::Workgroup { zeroed } if access.writes() || !zeroed),
            "a payload is a workgroup's variable, which is not `:zeroed` if it is only read",
        )?;
        require(
            !self.module.types.is_specialized(global.ty),
            "a payload holds no array whose length is specialized",
        )
    }

    /// Checks the statement at `index`, whose operands exist, in a task or a mesh stage.
    pub(super) fn mesh_statement(&self, index: usize, operands: &[Value]) -> Checked {
        let op_at = |index: Option<usize>| Some(self.function.instructions.get(index?)?.op);
        let (op, is_entry) =
            (op_at(Some(index)), self.function_index == self.entry.function.index());
        require(
            op != Some(Op::LaunchMeshes) || is_entry && op_at(Some(index + 1)) == Some(Op::Return),
            "a launch must stand just before a return of the entry point",
        )?;
        require(
            op != Some(Op::Return)
                || !is_entry
                || self.stage != Stage::Task
                || op_at(index.checked_sub(1)) == Some(Op::LaunchMeshes),
            "a task stage must launch just before it returns",
        )?;
        let Some(first) = operands.first().filter(|_| self.types[0].space() == Some(Space::Output))
        else {
            return Ok(());
        };
        let wanted =
            if matches!(first.kind(), ValueKind::Global(_)) { Op::Access } else { Op::Store };
        require(
            op == Some(wanted) && operands.len() == 2,
            "a mesh stage only stores to its outputs, one whole element at a time",
        )
    }
}
