//! One invocation: its cells, and its flow of control.

use clsl_base::{DiagnosticKind, Fault, Id};

use super::prepare::{Cells, Step};
use super::resources::Attached;
use super::steps::{Action, Move};
use super::{Defined, Evaluated, Executable};
use crate::ir::meaning::Scalars;
use crate::ir::{Function, Op};
use crate::types::Scalar;

/// How many cells can be copied for one step of fuel.
pub(super) const CELLS_PER_STEP: usize = 16;

/// Why an invocation stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Finished,
    Barrier,
    /// The invocation waits for its subgroup to supply the result of the step that it has just passed.
    Subgroup,
    /// The invocation waits for the [`Slopes`] of this operand, and then repeats the same step.
    Derivative {
        operand: usize,
        is_coarse: bool,
    },
    EmitVertex,
    EndPrimitive,
    /// The step that the invocation has just passed launches meshes, or sets the size of a mesh.
    Mesh,
}

/// The derivatives of up to four floats, in x (to the right) and in y (downwards).
pub(super) type Slopes = [[f64; 4]; 2];

#[derive(Clone)]
pub(super) struct Invocation {
    pub cells: Vec<u64>,
    /// Whether each cell holds a value. This is tracked only for the cells of variables.
    pub defined: Vec<bool>,
    pub next: usize,
    /// The step of each unfinished call.
    pub calls: Vec<usize>,
    /// Whether this is a helper invocation, whose writes are dropped.
    pub is_helper: bool,
    /// The pixel of a fragment.
    pub pixel: [u32; 2],
    pub slopes: Option<Slopes>,
    /// Whether the invocation has passed the first barrier of a `WorkgroupUniformLoad`.
    pub has_waited: bool,
    /// The current iteration of each loop, indexed by construct. It is tracked only where subgroups need it.
    pub rounds: Vec<u64>,
    /// The derivatives of a fragment's inputs, indexed by cell.
    pub input_slopes: Vec<[f64; 2]>,
    /// The ray queries that have started, keyed by function and query number.
    #[cfg(feature = "eval")]
    pub queries: clsl_base::FastMap<(usize, usize), super::rays::Query>,
}

/// What the invocations that run together share.
pub(super) struct World<'a, 'b> {
    pub executable: &'a Executable,
    pub resources: Attached<'a, 'b>,
    pub shared: Vec<u64>,
    /// Which of the shared cells hold a value.
    pub shared_defined: Vec<bool>,
    pub fuel: u64,
}

/// An invocation at one of its steps.
pub(super) struct Running<'r, 'a, 'b> {
    pub lane: &'r mut Invocation,
    pub world: &'r mut World<'a, 'b>,
    pub step: &'a Step,
    pub stop: Option<Stop>,
}

impl Executable {
    pub(super) fn fault_at(&self, step: usize, message: String) -> Fault {
        let Step { span, function, .. } = self.steps[step];
        let name = match &self.root {
            Some((root, name)) if *root == function => name.as_deref(),
            _ => Some(self.module.names.name(self.module.functions[function].name)),
        };
        name.into_iter().fold(Fault::new(span, message), Fault::within)
    }
}

impl Invocation {
    pub fn new(executable: &Executable) -> Self {
        Self {
            cells: executable.cells.clone(),
            defined: executable.defined.clone(),
            next: 0,
            calls: Vec::new(),
            is_helper: false,
            pixel: [0; 2],
            slopes: None,
            has_waited: false,
            rounds: vec![0; if executable.has_subgroups { executable.constructs.len() } else { 0 }],
            input_slopes: Vec::new(),
            #[cfg(feature = "eval")]
            queries: Default::default(),
        }
    }

    fn reset(&mut self, executable: &Executable, cells: std::ops::Range<usize>) {
        if cells.start == cells.end {
            return;
        }
        self.cells[cells.clone()].copy_from_slice(&executable.cells[cells.clone()]);
        self.defined[cells.clone()].copy_from_slice(&executable.defined[cells]);
    }

    /// Resets this invocation, and starts it at `function`.
    pub fn start(&mut self, executable: &Executable, function: Id<Function>) {
        self.reset(executable, 0..executable.global_cells);
        self.calls.clear();
        self.is_helper = false;
        self.enter(executable, function.index());
    }

    fn enter(&mut self, executable: &Executable, function: usize) {
        let routine = &executable.routines[function];
        self.reset(executable, routine.locals.clone());
        self.next = routine.entry;
    }

    /// Runs until the invocation finishes, or must wait for other invocations.
    pub fn run(&mut self, world: &mut World) -> Evaluated<Stop> {
        let executable = world.executable;
        let steps = &executable.steps[..];
        loop {
            let at = self.next;
            if world.fuel == 0 {
                let fault = executable.fault_at(at, "this has run out of fuel on the CPU".into());
                return Err(fault
                    .kind(DiagnosticKind::Limit)
                    .help("look for a loop that never ends"));
            }
            world.fuel -= 1;
            self.next += 1;
            let step = &steps[at];
            // In an unoptimised build every iterator step is a call, so these two loops use no iterators.
            match &step.action {
                Action::Compute { meaning, scalars, operands: [a, b, c] } => {
                    let (cells, mut component) = (&mut self.cells[..], 0);
                    while component < step.result.size {
                        let x = cells[a.first + a.stride * component];
                        let y = cells[b.first + b.stride * component];
                        let z = cells[c.first + c.stride * component];
                        match meaning(*scalars, x, y, z) {
                            Ok(cell) => cells[step.result.at + component] = cell,
                            Err(what) => {
                                let message = with_operands(
                                    what,
                                    *scalars,
                                    &[x, y, z][..step.operands.len()],
                                );
                                return Err(self.undefined(executable, at, message));
                            }
                        }
                        component += 1;
                    }
                }
                Action::Copy(moves) => {
                    let (cells, mut rest) = (&mut self.cells[..], &moves[..]);
                    while let [Move { from, to, count }, later @ ..] = rest {
                        if *count == 1 {
                            cells[*to] = cells[*from];
                        } else {
                            cells.copy_within(*from..from + count, *to);
                            world.fuel = world.fuel.saturating_sub((count / CELLS_PER_STEP) as u64);
                        }
                        rest = later;
                    }
                }
                Action::Operate => {
                    let mut running = Running { lane: self, world, step, stop: None };
                    if let Err(message) = running.operate() {
                        return Err(self.undefined(executable, at, message));
                    }
                    if let Some(stop) = running.stop {
                        return Ok(stop);
                    }
                }
            }
        }
    }

    fn undefined(&self, executable: &Executable, at: usize, what: String) -> Fault {
        let fault = executable.fault_at(at, format!("{what}, so the result is undefined"));
        let calls = self.calls.iter().rev().map(|call| executable.steps[*call].span);
        let written = calls.filter(|span| span.start != span.end).take(4);
        written.fold(fault, |fault, span| fault.note(span, "called from here"))
    }
}

/// `what`, followed by the numbers that an operation was given.
pub(super) fn with_operands(what: &str, scalars: Scalars, cells: &[u64]) -> String {
    let spell = |cell: &u64| match scalars.from.is_float() {
        true => scalars.from.float(*cell).to_string(),
        false => scalars.from.integer(*cell).to_string(),
    };
    format!("{what} ({})", cells.iter().map(spell).collect::<Vec<_>>().join(", "))
}

impl Running<'_, '_, '_> {
    pub fn operand(&self, index: usize) -> Cells {
        self.step.operands[index]
    }

    /// A component of an operand. A scalar stands for every component.
    pub fn cell(&self, index: usize, component: usize) -> u64 {
        let place = &self.step.operands[index];
        self.lane.cells[if place.size == 1 { place.at } else { place.at + component }]
    }

    pub fn scalar(&self, index: usize) -> Scalar {
        self.step.operands[index].ty.scalar().unwrap_or(Scalar::Uint)
    }

    pub fn number(&self, index: usize, component: usize) -> f64 {
        Scalar::float(self.scalar(index), self.cell(index, component))
    }

    /// The first `N` components of an operand, with zeros for those that it lacks.
    pub fn numbers<const N: usize>(&self, index: usize) -> [f64; N] {
        let size = self.step.operands.get(index).map_or(0, |place| place.size);
        std::array::from_fn(|at| if at < size { self.number(index, at) } else { 0.0 })
    }

    pub fn put(&mut self, component: usize, cell: u64) {
        self.lane.cells[self.step.result.at + component] = cell;
    }

    /// Sets the result, a scalar, a vector or a matrix, from as many of `numbers` as it holds.
    pub fn give(&mut self, numbers: &[f64]) {
        let Cells { size, ty, .. } = self.step.result;
        for (component, number) in numbers.iter().enumerate().take(size) {
            self.put(component, Scalar::round(ty.scalar().unwrap_or(Scalar::Uint), *number));
        }
    }

    pub fn charge(&mut self, cells: usize) {
        self.world.fuel = self.world.fuel.saturating_sub((cells / CELLS_PER_STEP) as u64);
    }

    pub fn copy(&mut self, from: Cells, to: usize) {
        self.charge(from.size);
        let cells = &mut self.lane.cells[..];
        if from.size == 1 {
            cells[to] = cells[from.at]
        } else {
            cells.copy_within(from.range(), to)
        }
    }

    /// Goes to a block of the step's construct.
    pub fn go_to_block(&mut self, block: usize) {
        self.lane.next = self.world.executable.constructs[self.step.construct].starts[block];
    }

    /// Goes to the body of the step's loop.
    pub fn start_round(&mut self) {
        if let Some(round) = self.lane.rounds.get_mut(self.step.construct) {
            *round = if self.step.op == Op::Loop { 0 } else { *round + 1 };
        }
        self.go_to_block(0);
    }

    pub fn switch(&mut self) {
        let keys = (2..self.step.operands.len()).step_by(2);
        self.charge(keys.len() * 4);
        let found = keys.into_iter().find(|key| self.cell(*key, 0) == self.cell(0, 0));
        self.go_to_block(found.map_or(self.operand(1).at - 1, |key| self.operand(key + 1).at));
    }

    /// Leaves the step's construct, with the value of an operand if there is one.
    pub fn leave(&mut self, operand: usize) {
        let construct = &self.world.executable.constructs[self.step.construct];
        if let Some(value) = self.step.operands.get(operand) {
            self.copy(*value, construct.result.at);
        }
        self.go_to_block(construct.starts.len() - 1);
    }

    pub fn call(&mut self) {
        let (executable, callee) = (self.world.executable, self.operand(0).at);
        let routine = &executable.routines[callee];
        for (argument, parameter) in self.step.operands[1..].iter().zip(&routine.parameters) {
            self.copy(*argument, parameter.at);
        }
        self.charge(routine.locals.len());
        self.lane.calls.push(self.lane.next - 1);
        self.lane.enter(executable, callee);
    }

    pub fn finish_call(&mut self) {
        let (executable, call) = (self.world.executable, self.lane.calls.pop());
        let result = match call {
            Some(call) => {
                self.lane.next = call + 1;
                executable.steps[call].result
            }
            None => {
                self.stop = Some(Stop::Finished);
                executable.routines[self.step.function.index()].result
            }
        };
        if let Some(value) = self.step.operands.first() {
            self.copy(*value, result.at);
        }
    }

    /// Calls `work` with the derivatives of an operand, or stops until the quad has computed them.
    pub fn with_slopes(
        &mut self,
        operand: usize,
        is_coarse: bool,
        work: impl FnOnce(&mut Self, Slopes) -> Defined<()>,
    ) -> Defined<()> {
        if let Some(slopes) = self.lane.slopes.take() {
            return work(self, slopes);
        }
        self.lane.next -= 1;
        self.stop = Some(Stop::Derivative { operand, is_coarse });
        Ok(())
    }
}
