//! Runs the uniformity analysis on a shader, and reports its failures in terms of the source.

use clsl_base::{DiagnosticKind, Fault, Id, words};
use clsl_ir::analysis::uniformity::subgroups::use_of_matrix;
use clsl_ir::analysis::uniformity::{Cohort, Failure, Need, Severity, Source, Step, StepKind};
use clsl_ir::ir::{Function, Global, Op};
use clsl_ir::types::{Keywords, Space};
use clsl_types::Stage;

use crate::builtins;
use crate::check::{Checker, Origin, Singleton};

impl Checker<'_> {
    pub(super) fn check_uniformity(&mut self, function: Id<Function>, stage: Stage) {
        if self.context.uses.collective {
            let is_patch = stage == Stage::TessellationControl;
            self.check_cohort(
                function,
                if is_patch { Cohort::Patch } else { Cohort::QuadOrWorkgroup },
            );
        }
        match use_of_matrix(self.lower.module, function) {
            Some(span) if !Op::CooperativeLoad.stages().contains(stage) => {
                let message = format!(
                    "cooperative matrices belong to compute shaders, and this is a {stage} shader"
                );
                self.report(Fault::new(span, message).help("move it to a compute shader"));
            }
            None if !self.context.uses.whole_subgroup => {}
            Some(_) | None => self.check_cohort(function, Cohort::Subgroup),
        }
    }

    fn check_cohort(&mut self, function: Id<Function>, cohort: Cohort) {
        let mut analysis = std::mem::take(&mut self.catalog.uniformity);
        let is_fixed = |global: Id<Global>| {
            matches!(
                self.catalog.origin(global),
                Origin::Singleton(
                    Singleton::InputVertices
                        | Singleton::WorkgroupSize
                        | Singleton::MeshCapacity
                        | Singleton::Table(_)
                )
            )
        };
        let failures = analysis.failures(self.lower.module, function, cohort, &is_fixed);
        self.catalog.uniformity = analysis;
        for failure in failures {
            self.report(self.uniformity_fault(&failure, cohort));
        }
    }

    #[cold]
    fn uniformity_fault(&self, failure: &Failure, cohort: Cohort) -> Fault {
        let (message, help) =
            if cohort == Cohort::Subgroup { in_subgroup(failure) } else { divergence(failure) };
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
            StepKind::Source(Source::Operation(Op::AtAddress | Op::AtScalarAddress)) => {
                "what a pointer or a slice reaches can be written, so it may differ between invocations".to_owned()
            }
            StepKind::Source(Source::Operation(op)) => {
                format!("the result of {} may differ between invocations", source_names(op))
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

/// The message and the help for an operation that not all invocations may reach.
fn divergence(failure: &Failure) -> (String, &'static str) {
    // The only stores that must be uniform are those of a patch's tessellation levels.
    if failure.op == Op::Store {
        let message = match failure.need {
            Need::Stored => "the tessellation levels may differ between the invocations of a patch",
            _ => "some invocations of a patch may not set the tessellation levels",
        };
        let help = "compute the levels from the whole patch's inputs, outside any test of `(invocation-id)`";
        return (message.to_owned(), help);
    }
    if failure.need == Need::Operands {
        let name = source_names(failure.op);
        let help = "compute them from what the whole workgroup shares, or read a shared variable with `workgroup-uniform`";
        return (
            format!("the invocations of a workgroup may give different counts to this {name}"),
            help,
        );
    }
    if let [row] = builtins::sources_of(failure.op)[..]
        && let Some((message, help)) = row.advice.divergent
    {
        return (message.to_owned(), help);
    }
    let name = source_names(failure.op);
    let help = "move it before the branch, or write `(declare (derivative-uniformity :off))` to take the risk";
    (format!("some fragments of a quad may not reach this {name}, which needs all four"), help)
}

/// The message and the help for an operation that may not be uniform within a subgroup.
fn in_subgroup(failure: &Failure) -> (String, &'static str) {
    let what = match failure.op.needs_whole_subgroup() {
        true => source_names(failure.op),
        false => "use of a cooperative matrix".to_owned(),
    };
    if failure.need == Need::Operands {
        let help = "compute them from what the subgroup shares, such as `(subgroup-id)`, or take one invocation's with `(subgroup-broadcast x 0)`";
        return (
            format!("the invocations of a subgroup may give different numbers to this {what}"),
            help,
        );
    }
    let help = "move it out of the branch or the loop, or decide on a value that the whole subgroup shares, such as `(subgroup-id)`";
    (format!("some invocations of a subgroup may not reach this {what}"), help)
}

/// The quoted names of the built-ins that build `op`.
fn source_names(op: Op) -> String {
    let mut names = Vec::new();
    for row in builtins::sources_of(op) {
        names.push(format!("`{}`", row.name));
    }
    if names.is_empty() { format!("`{}`", op.name()) } else { words::join(names, "or") }
}
