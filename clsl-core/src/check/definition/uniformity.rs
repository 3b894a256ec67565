//! Runs the uniformity analysis on a shader, and tells its failures in the terms of the source.

use clsl_base::{DiagnosticKind, Fault, Id};
use clsl_ir::analysis::uniformity::{Cohort, Failure, Need, Severity, Source, Step, StepKind};
use clsl_ir::ir::{Function, Global, Op};
use clsl_ir::types::{Keywords, Space};
use clsl_types::Stage;

use crate::check::{Checker, Origin, Singleton};

impl Checker<'_> {
    pub(super) fn check_uniformity(&mut self, function: Id<Function>, stage: Stage) {
        if !self.context.uses.collective {
            return;
        }
        let cohort = if stage == Stage::TessellationControl {
            Cohort::Patch
        } else {
            Cohort::QuadOrWorkgroup
        };
        let mut analysis = std::mem::take(&mut self.catalog.uniformity);
        let is_fixed = |global: Id<Global>| {
            matches!(
                self.catalog.origin(global),
                Origin::Singleton(
                    Singleton::InputVertices | Singleton::WorkgroupSize | Singleton::Table(_)
                )
            )
        };
        let failures = analysis.failures(self.lower.module, function, cohort, &is_fixed);
        self.catalog.uniformity = analysis;
        for failure in failures {
            self.report(self.uniformity_fault(&failure));
        }
    }

    #[cold]
    fn uniformity_fault(&self, failure: &Failure) -> Fault {
        const SAME_LEVELS: &str = "compute the levels from the whole patch's inputs, outside any test of `(invocation-id)`";
        let (message, help) = match (failure.op, failure.need) {
            (Op::Store, Need::Stored) => ("the tessellation levels may differ between the invocations of a patch".to_owned(), SAME_LEVELS),
            (Op::Store, _) => ("some invocations of a patch may not set the tessellation levels".to_owned(), SAME_LEVELS),
            (Op::WorkgroupUniformLoad, _) => (
                "some invocations of a workgroup may not reach this `workgroup-uniform`, or may name another place".to_owned(),
                "move it out of the branch or the loop, and index with values that the whole workgroup shares",
            ),
            (Op::Barrier, _) => (
                "some invocations of a workgroup may not reach this `barrier`".to_owned(),
                "move it out of the branch or the loop, or decide on a value that the whole workgroup shares",
            ),
            (Op::Sample | Op::SampleBias | Op::SampleCompare | Op::SampleCompareBias, _) => (
                "some fragments of a quad may not reach this `sample`, whose level of detail needs all four".to_owned(),
                "move it before the branch, or give it `:level`, or `:ddx` and `:ddy`",
            ),
            (op, _) => (
                format!("some fragments of a quad may not reach this `{}`, which needs all four", op.name()),
                "move it before the branch, or write `(declare (derivative-uniformity :off))` to take the risk",
            ),
        };
        let fault = Fault::new(failure.span, message).help(help);
        let fault = if failure.severity == Severity::Warning {
            fault.kind(DiagnosticKind::Uniformity)
        } else {
            fault
        };
        failure.path.iter().fold(fault, |fault, step| fault.note(step.span, self.explain(*step)))
    }

    fn explain(&self, step: Step) -> String {
        match step.kind {
            StepKind::Call(name) => {
                format!("it is reached through this call of `{}`", self.name(name))
            }
            StepKind::Argument(name) => {
                format!("that comes from an argument of this call of `{}`", self.name(name))
            }
            StepKind::Returned(name) => {
                format!("that comes from this call of `{}`", self.name(name))
            }
            StepKind::Test => "that depends on this test".to_owned(),
            StepKind::Assigned(Some(name)) => {
                format!("that depends on `{}`, which gets its value here", self.name(name))
            }
            StepKind::Assigned(None) => "that depends on whether this is reached".to_owned(),
            StepKind::Source(Source::Operation(op)) => {
                format!("the result of `{}` may differ between invocations", source_name(op))
            }
            StepKind::Source(Source::Global(global)) => {
                let global = &self.lower.module.globals[global];
                let name = self.name(global.name);
                match (global.space(), global.built_in()) {
                    (_, Some(_)) => format!("`{name}` may differ between invocations"),
                    (Space::Input, _) => {
                        format!("the input `{name}` may differ between invocations")
                    }
                    _ => format!(
                        "`{name}` can be written, so what is read from it may differ between invocations"
                    ),
                }
            }
        }
    }
}

/// The name that shader code calls an operation by.
fn source_name(op: Op) -> &'static str {
    match op {
        Op::SampleBias | Op::SampleCompare | Op::SampleCompareBias => "sample",
        Op::AtomicAdd | Op::ImageAtomicAdd => "atomic-incf",
        Op::AtomicSubtract | Op::ImageAtomicSubtract => "atomic-decf",
        Op::AtomicAnd | Op::ImageAtomicAnd => "atomic-logand",
        Op::AtomicOr | Op::ImageAtomicOr => "atomic-logior",
        Op::AtomicXor | Op::ImageAtomicXor => "atomic-logxor",
        Op::AtomicCompareExchange | Op::ImageAtomicCompareExchange => "compare-and-swap",
        Op::ImageAtomicMin => "atomic-min",
        Op::ImageAtomicMax => "atomic-max",
        Op::ImageAtomicExchange => "atomic-exchange",
        Op::SubgroupElect => "subgroup-elect-p",
        Op::SubgroupAll => "subgroup-every",
        Op::SubgroupAny => "subgroup-some",
        Op::SubgroupFirst => "subgroup-broadcast",
        Op::SubgroupAdd
        | Op::SubgroupMultiply
        | Op::SubgroupMin
        | Op::SubgroupMax
        | Op::SubgroupAnd
        | Op::SubgroupOr
        | Op::SubgroupXor => "subgroup-reduce` or `subgroup-scan",
        _ => op.name(),
    }
}
