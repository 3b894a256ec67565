//! WGSL's uniformity analysis: does every invocation of a quad, a subgroup, a workgroup or a patch reach each
//! operation that they must run together?
//!
//! A function becomes a graph in which an edge leads from a value, or from a point of control flow, to what it depends
//! on (`walk`). An operation that needs uniformity fails if it can reach a value that differs between invocations, and
//! the path to that value explains the failure. A requirement that reaches the function's start or a parameter instead
//! goes into the function's `Summary`, for its callers to check.

mod contents;
mod graph;
pub mod indexes;
pub mod subgroups;
mod walk;

use clsl_base::{FastMap, Id, Span, Symbol, sort_by_rank};

use crate::ir::{Function, Global, Module, Op, Structure, ValueKind};
use crate::types::keywords;

keywords! {
    /// How to report an operation that may run in non-uniform control flow.
    #[derive(Default, PartialOrd, Ord)]
    enum Severity { #[default] Error "error", Warning "warning", Off "off" }
}

/// The invocations that must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cohort {
    QuadOrWorkgroup,
    /// The invocations of one patch, which all have the same inputs.
    Patch,
    /// The invocations of one subgroup, for its barriers and its cooperative matrices.
    Subgroup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    ControlFlow,
    /// Every invocation must store the same value.
    Stored,
    /// Every invocation must pass the same operands to an operation on a cooperative matrix or on a whole mesh.
    Operands,
}

/// A source of non-uniformity: something that differs between invocations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Global(Id<Global>),
    Operation(Op),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepKind {
    /// The operation is inside the called function.
    Call(Symbol),
    /// The function needs this call's argument to be uniform.
    Argument(Symbol),
    /// This call returns or stores a non-uniform value.
    Returned(Symbol),
    Test,
    Assigned(Option<Symbol>),
    Source(Source),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub span: Span,
    pub kind: StepKind,
}

/// An operation that needs uniformity, and a path of dependencies from it. The operation fails if the path ends in a
/// source of non-uniformity.
#[derive(Clone, Debug)]
pub struct Failure {
    pub op: Op,
    pub span: Span,
    pub need: Need,
    pub severity: Severity,
    pub path: Vec<Step>,
}

/// An input of a function's graph, which the caller supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Given {
    ControlFlow,
    Parameter(usize),
    /// What a pointer parameter points to.
    Contents(usize),
}

/// What a value depends on, as a caller sees it.
#[derive(Clone, Debug, Default)]
struct Dependencies {
    given: Vec<Given>,
    source: Option<Step>,
}

/// All that a caller needs to know of a function.
#[derive(Clone, Debug, Default)]
struct Summary {
    /// The inputs that must be uniform, each with the most severe reason.
    needs: Vec<(Given, Failure)>,
    result: Dependencies,
    /// If the function returns several values, what each of them depends on.
    parts: Vec<Dependencies>,
    /// For each pointer parameter that the function may write through, what its contents depend on at the return.
    contents: Vec<(usize, Dependencies)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Care {
    /// A function with no uniformity requirement is not analysed, and all its results are treated as non-uniform.
    /// Variables are not tracked through deep control flow. This accepts most shaders, and none that should fail.
    Rough,
    Exact,
}

/// Keeps each function's summary, so that none is analysed twice.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    summaries: FastMap<(Id<Function>, Cohort, Care), Summary>,
    demanding: FastMap<Id<Function>, ()>,
    relaxed: FastMap<(Id<Function>, usize), Severity>,
}

impl Analysis {
    /// Lowers the severity of one instruction.
    pub fn relax(&mut self, function: Id<Function>, instruction: usize, severity: Severity) {
        self.relaxed.insert((function, instruction), severity);
    }

    /// Whether every operation that needs uniformity is in the entry point itself, outside any construct and before any
    /// return, so that every invocation reaches it.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    fn is_straight(&self, module: &Module, entry: Id<Function>) -> bool {
        let function = &module.functions[entry];
        let structure = Structure::new(function);
        function.instructions.iter().enumerate().all(|(index, instruction)| match instruction.op {
            Op::Call => {
                !self.demanding.contains_key(&Id::new(function.operands(instruction)[0].index()))
            }
            op if op.needs_uniform_operands() => false,
            op => structure.depth(index) == 0 || op != Op::Return && !op.is_collective(),
        })
    }

    /// Records a function that may contain, or call, an operation that needs uniformity.
    pub fn note_demanding(&mut self, function: Id<Function>) {
        self.demanding.insert(function, ());
    }

    /// The failures of an entry point, and of the functions that it is the first to call.
    /// `is_fixed` says which private variables nothing writes.
    pub fn failures(
        &mut self,
        module: &Module,
        entry: Id<Function>,
        cohort: Cohort,
        is_fixed: &dyn Fn(Id<Global>) -> bool,
    ) -> Vec<Failure> {
        if cohort == Cohort::Subgroup {
            return self.analyse(module, entry, (cohort, Care::Exact), is_fixed);
        }
        if cohort != Cohort::Patch && self.is_straight(module, entry) {
            return Vec::new();
        }
        match self.analyse(module, entry, (cohort, Care::Rough), is_fixed) {
            none if none.is_empty() => none,
            _ => self.analyse(module, entry, (cohort, Care::Exact), is_fixed),
        }
    }

    fn analyse(
        &mut self,
        module: &Module,
        entry: Id<Function>,
        (cohort, care): (Cohort, Care),
        is_fixed: &dyn Fn(Id<Global>) -> bool,
    ) -> Vec<Failure> {
        let (mut new, mut searched) = (vec![entry], 0);
        while let Some(&caller) = new.get(searched) {
            let caller = &module.functions[caller];
            for call in caller.instructions.iter().filter(|instruction| instruction.op == Op::Call)
            {
                if let ValueKind::Function(callee) = caller.operands(call)[0].kind()
                    && (care == Care::Exact || self.demanding.contains_key(&callee))
                    && !self.summaries.contains_key(&(callee, cohort, care))
                {
                    self.summaries.insert((callee, cohort, care), Summary::default());
                    new.push(callee);
                }
            }
            searched += 1;
        }
        // A function calls only those before it.
        sort_by_rank(&mut new, |id| id.index());
        let (mut failures, mut graph) = (Vec::new(), graph::Graph::default());
        for function in new {
            let setting =
                walk::Setting { module, analysis: self, id: function, cohort, care, is_fixed };
            let summary = walk::summarize(&setting, &mut graph, &mut failures);
            self.summaries.insert((function, cohort, care), summary);
        }
        failures
    }
}
