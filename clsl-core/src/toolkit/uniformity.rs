//! The uniformity analysis of a module by itself.

use clsl_base::{Diagnostic, DiagnosticKind, Error, Fault, Id, Symbol};
use clsl_ir::analysis::uniformity::{Analysis, Cohort, Failure, Need, Source, StepKind};
use clsl_ir::ir::{Effect, Global, Role, Value};
use clsl_types::Stage;

use super::{Module, Operation};

/// An operation that all the invocations of a quad, a workgroup or a patch must run together, but
/// that some of them may not reach.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UniformityFailure {
    operation: Operation,
    needs_same_value: bool,
    diagnostic: Diagnostic,
}

impl UniformityFailure {
    /// The operation that failed: a collective operation, or a store to an output that a whole patch shares.
    pub fn operation(&self) -> Operation {
        self.operation
    }

    /// Whether the problem is that the stored value may differ between invocations, and not the control flow.
    pub fn needs_same_value(&self) -> bool {
        self.needs_same_value
    }

    /// A diagnostic at the operation. Its notes lead from there, through calls, arguments, tests and variables, to
    /// the value that differs between invocations.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.diagnostic
    }
}

impl Module {
    /// Runs WGSL's uniformity analysis.
    ///
    /// # Errors
    ///
    /// As [`Self::verify`].
    pub fn uniformity_failures(&self) -> Result<Vec<UniformityFailure>, Error> {
        self.verify()?;
        let (module, mut analysis) = (&self.inner, Analysis::default());
        let mut written = vec![false; module.globals.len()];
        for (id, function) in module.functions.iter() {
            analysis.note_demanding(id);
            for instruction in
                function.instructions.iter().filter(|one| one.op.effect() == Effect::Writes)
            {
                for operand in function.operands(instruction) {
                    let root = function.pointer_root(*operand);
                    if root == Value::global(Id::new(root.index())) {
                        written[root.index()] = true;
                    }
                }
            }
        }
        let is_fixed = |id: Id<Global>| {
            matches!(module.globals[id].role, Role::Private(_)) && !written[id.index()]
        };
        let cohort = if self.stage() == Stage::TessellationControl {
            Cohort::Patch
        } else {
            Cohort::QuadOrWorkgroup
        };
        let failures =
            module.entry.map(|entry| analysis.failures(module, entry.function, cohort, &is_fixed));
        Ok(failures.iter().flatten().map(|failure| self.explain(failure)).collect())
    }

    fn explain(&self, failure: &Failure) -> UniformityFailure {
        let name = |name: Symbol| self.inner.names.name(name);
        let needs_same_value = failure.need == Need::Stored;
        let message = match needs_same_value {
            true => "the invocations of a patch may store different values here".to_owned(),
            false => format!("some invocations may not reach this `:{}`", failure.op.keyword()),
        };
        let fault = failure.path.iter().fold(Fault::new(failure.span, message), |fault, step| {
            let note = match step.kind {
                StepKind::Call(callee) => format!("through this call of `{}`", name(callee)),
                StepKind::Argument(callee) => {
                    format!("`{}` needs this argument to be uniform", name(callee))
                }
                StepKind::Returned(callee) => {
                    format!("`{}` gives or stores what may differ", name(callee))
                }
                StepKind::Test => "this test may differ".to_owned(),
                StepKind::Assigned(_) => "what is stored here may differ".to_owned(),
                StepKind::Source(Source::Global(id)) => {
                    format!("`{}` differs", name(self.inner.globals[id].name))
                }
                StepKind::Source(Source::Operation(op)) => {
                    format!("what `:{}` gives differs", op.keyword())
                }
            };
            fault.note(step.span, note)
        });
        let diagnostic = fault.kind(DiagnosticKind::Ir).locate(&self.sources);
        UniformityFailure { operation: failure.op, needs_same_value, diagnostic }
    }
}
