//! WGSL's uniformity analysis: does every invocation of a quad, a subgroup, a workgroup or a patch reach each
//! operation that they must run together?
//!
//! A function becomes a graph in which an edge leads from a value, or from a point of control
//! flow, to what it depends on (`walk`). An operation that needs uniformity fails if it can reach
//! a value that differs between invocations, and the way there is the explanation. What reaches
//! the function's start or a parameter instead goes into its `Summary`, for its callers.

mod contents;
mod graph;
pub mod indexes;
pub mod subgroups;
mod walk;

use clsl_base::{FastMap, Id, Span, Symbol, sort_by_rank};

use crate::ir::{Function, Global, Module, Op, Structure, ValueKind};
use crate::types::keywords;

keywords! {
    /// What becomes of an operation that may run where control flow is not uniform.
    #[derive(Default, PartialOrd, Ord)]
    enum Severity { #[default] Error "error", Warning "warning", Off "off" }
}

/// The invocations that must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cohort {
    QuadOrWorkgroup,
    /// Those of one patch, whose inputs are the same for all.
    Patch,
    /// Those of one subgroup, for its barriers and its cooperative matrices.
    Subgroup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    ControlFlow,
    /// That every invocation stores the same value.
    Stored,
    /// That every invocation gives the same numbers to an operation on a cooperative matrix, or on a whole mesh.
    Operands,
}

/// What differs between invocations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Global(Id<Global>),
    Operation(Op),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepKind {
    /// The operation is in the function that this calls.
    Call(Symbol),
    /// The function needs this call's argument to be uniform.
    Argument(Symbol),
    /// This call gives, or stores, what differs.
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

/// An operation that needs uniformity, and the way from it. Once that ends in a source, it fails.
#[derive(Clone, Debug)]
pub struct Failure {
    pub op: Op,
    pub span: Span,
    pub need: Need,
    pub severity: Severity,
    pub path: Vec<Step>,
}

/// What a function's graph starts from.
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
    /// What must be uniform, each for the most severe reason.
    needs: Vec<(Given, Failure)>,
    result: Dependencies,
    /// If it gives several values, what each depends on.
    parts: Vec<Dependencies>,
    /// Of each pointer parameter that it may write through, the contents when it returns.
    contents: Vec<(usize, Dependencies)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Care {
    /// A function that needs nothing is not analysed, and all that it gives is taken to differ.
    /// Nor are variables followed through deep control flow.
    /// That passes most shaders, and none that should fail.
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

    /// Whether all that needs uniformity stands in the entry point itself, outside any construct
    /// and before any return, where every invocation comes.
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

    /// Notes a function that may hold, or call, an operation that needs uniformity.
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
