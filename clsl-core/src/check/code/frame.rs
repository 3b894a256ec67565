//! The function being built: its variables, and the values that it captures from enclosing functions.
//!
//! Whether a variable is ever assigned is known only at the end of its scope. So each variable gets a local and a
//! store, and a read uses the initial value directly wherever nothing can have changed it. When the function is
//! complete, the local of a variable that was never assigned is removed.

use std::ops::Range;

use clsl_base::{CollectVec, FastMap, Fault, Id, Symbol};
use clsl_ir::analysis::uniformity::Severity;
use clsl_ir::ir::{Builder, Effect, Function, Global, Local, Op, Value, ValueKind};

use super::exits::Target;
use super::lost_writes::Access;
use crate::builtins::Prelude;
use crate::check::Checker;
use crate::lower::{Count, Typed, forward};
use crate::syntax::Form;
use crate::types::Type;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::check) struct FrameId(u32);

/// A value of an enclosing function, which a local function takes as an extra parameter.
pub(super) type Capture = (FrameId, Value);

#[derive(Default)]
pub(in crate::check) struct Frame {
    pub id: FrameId,
    /// The loops and blocks around the form being checked, innermost last.
    pub loops: Vec<Id<Target>>,
    /// How many entries of `loops` are loops and not blocks.
    pub loop_depth: usize,
    /// The variable of each enclosing `dotimes` that has a constant count, with that count.
    pub counters: Vec<(Value, i64)>,
    /// The target of the exits that return from the function.
    pub target: Option<Id<Target>>,
    /// The function call whose arguments are being checked, unless a macro or the checker generated it.
    pub call: Option<Form>,
    /// The reads and writes of its parameters, for finding the writes that are lost.
    pub(super) accesses: Vec<Access>,
    /// Deferred errors about variables that hold a [`Count`]. Each is dropped if its variable is
    /// assigned anything else.
    pub misused_counts: Vec<(Id<Variable>, Fault)>,
    /// The range of instructions of each operand of `length` whose length was known from its type.
    pub measured: Vec<Range<usize>>,
    /// Whether the function calls any function that is not a built-in.
    pub calls_user: bool,
    /// How many values had been marked as [`Loose`](crate::lower::Loose) when the function began.
    first_loose: usize,
    /// Whether a constant decides which branch of some form gives its value.
    pub has_constant_test: bool,
    captures: Vec<Capture>,
    captured: FastMap<Capture, Value>,
    first_variable: usize,
    /// The collective operations for which a declaration has lowered the severity.
    pub relaxed: Vec<(usize, Severity)>,
}

pub(in crate::check) struct Variable {
    pub name: Symbol,
    pub first: Typed,
    pub local: Value,
    pub frame: FrameId,
    /// The position of the instruction that stores the initial value.
    store: usize,
    loop_depth: usize,
    pub assigned: bool,
    /// Whether anything uses the variable's local, other than loads and the initial store.
    pub addressed: bool,
    loaded: bool,
    /// Whether it is the variable of `dotimes`.
    pub counts: bool,
    /// Whether the variable is an `:int` that counts between literal bounds, and so is never negative.
    pub is_natural: bool,
    /// Whether the variable is the counter of a `for` clause.
    pub is_stepped: bool,
    /// Whether it is a parameter of a function or a `lambda`.
    pub is_parameter: bool,
    /// The count that was last assigned to the variable, if its value is the `length` of a float vector.
    pub count: Option<Count>,
    /// For a fragment shader's input, its first global.
    pub input: Option<Id<Global>>,
}

pub(in crate::check) struct Finished {
    pub function: Id<Function>,
    pub captures: Vec<Capture>,
}

impl Checker<'_> {
    /// An estimate of the number of instructions that `form` lowers to.
    pub(in crate::check) fn size_of(&self, form: Form) -> usize {
        let span = self.span(form);
        (span.end.saturating_sub(span.start) as usize / 7).min(1024)
    }

    pub(in crate::check) fn enter_frame(&mut self, name: Symbol, size: usize) {
        self.code.frames_made += 1;
        let frame = Frame {
            id: FrameId(self.code.frames_made),
            first_variable: self.code.variables.len(),
            first_loose: self.lower.loose.len(),
            ..Frame::default()
        };
        let mut builder = Builder::new(name, size);
        builder.span = self.lower.builder.span;
        builder.precise = self.context.prelude.is_some_and(Prelude::is_precise);
        let outer = (
            std::mem::replace(&mut self.code.frame, frame),
            std::mem::replace(&mut self.lower.builder, builder),
        );
        self.code.outer.push(outer);
    }

    fn pop_frame(&mut self) -> (Frame, Function) {
        self.lower.loose.truncate(self.code.frame.first_loose);
        let (frame, builder) = self.code.outer.pop().unwrap_or_else(|| {
            (Frame::default(), Builder::new(self.lower.builder.function.name, 0))
        });
        (
            std::mem::replace(&mut self.code.frame, frame),
            std::mem::replace(&mut self.lower.builder, builder).function,
        )
    }

    pub(in crate::check) fn abandon_frame(&mut self) -> Function {
        self.pop_frame().1
    }

    pub(in crate::check) fn leave_frame(&mut self, result: Type) -> Finished {
        let (frame, mut function) = self.pop_frame();
        function.result = result.ir();
        // A branch that options have ruled out may hold the read.
        if !frame.accesses.is_empty() && self.context.skipped.is_empty() {
            self.report_lost_writes(&frame.accesses, &function);
        }
        self.drop_unassigned(&frame, &mut function);
        self.catalog.operations += function.instructions.len();
        let function = self.lower.module.functions.push(function);
        if self.context.uses.collective && frame.target.is_some() {
            self.catalog.uniformity.note_demanding(function);
        }
        for (instruction, severity) in frame.relaxed {
            self.catalog.uniformity.relax(function, instruction, severity);
        }
        frame.misused_counts.into_iter().for_each(|(_, fault)| self.report(fault));
        Finished { function, captures: frame.captures }
    }

    fn drop_unassigned(&mut self, frame: &Frame, function: &mut Function) {
        let mut first_values = Vec::new();
        for variable in (frame.first_variable..self.code.variables.len())
            .map(|index| &self.code.variables[Id::new(index)])
        {
            if variable.frame == frame.id && !variable.assigned && !variable.addressed {
                function.instructions[variable.store].op = Op::Nop;
                if variable.loaded {
                    first_values.resize(function.locals.len(), None);
                    first_values[variable.local.index()] = Some(variable.first.value);
                }
            }
        }
        if !first_values.is_empty() || frame.has_constant_test {
            let is_whole = !self.context.failed;
            forward(self.lower.module, function, &first_values, is_whole);
        }
    }

    /// The builder of the function being built, or of one around it.
    pub(super) fn builder_of(&mut self, frame: FrameId) -> &mut Builder {
        let outer = self.code.outer.iter_mut().rev().find(|(outer, _)| outer.id == frame);
        outer.map_or(&mut self.lower.builder, |(_, builder)| builder)
    }

    /// Whether the function being built reads anything but its own variables, other than as the operand of `length`.
    /// A form that does so is not a constant, even if folding has left the read unused.
    pub(in crate::check) fn has_read_outside(&self) -> bool {
        let function = &self.lower.builder.function;
        let mut reads: Vec<bool> = (function.instructions.iter())
            .map(|instruction| {
                let root = function
                    .operands(instruction)
                    .first()
                    .map(|pointer| function.pointer_root(*pointer).kind());
                instruction.op.effect() == Effect::Reads
                    && !matches!(root, Some(ValueKind::Local(_)))
            })
            .collect_vec();
        self.code.frame.measured.iter().for_each(|range| reads[range.clone()].fill(false));
        reads.contains(&true)
    }

    /// The frame of the function being built, or of one around it.
    pub(super) fn frame_of(&mut self, id: FrameId) -> &mut Frame {
        let outer = self.code.outer.iter_mut().rev().find(|(outer, _)| outer.id == id);
        outer.map_or(&mut self.code.frame, |(frame, _)| frame)
    }

    /// Makes a value of the function `frame` usable in the function being built, by capturing it if necessary.
    pub(super) fn import(&mut self, frame: FrameId, value: Value) -> Value {
        if frame == self.code.frame.id
            || matches!(value.kind(), ValueKind::Constant(_) | ValueKind::Global(_))
        {
            return value;
        }
        if let Some(&parameter) = self.code.frame.captured.get(&(frame, value)) {
            return parameter;
        }
        let owner = self
            .code
            .outer
            .iter()
            .rev()
            .find(|(outer, _)| outer.id == frame)
            .map_or(&self.lower.builder, |(_, builder)| builder);
        let name = match value.kind() {
            ValueKind::Local(index) => owner.function.locals[index].name,
            ValueKind::Parameter(index) => owner.function.parameters[index].name,
            _ => None,
        };
        let ty = self.lower.module.type_of(&owner.function, value);
        let parameter = self.lower.builder.parameter(name, ty);
        self.code.frame.captures.push((frame, value));
        self.code.frame.captured.insert((frame, value), parameter);
        parameter
    }

    pub(super) fn new_variable(&mut self, name: Symbol, first: Typed) -> Id<Variable> {
        let builder = &mut self.lower.builder;
        builder.name(first.value, name);
        let local = builder.local(Local { name: Some(name), ty: first.ty.ir(), initial: None });
        let store = builder.push(Op::Store, Type::VOID.ir(), &[local, first.value]).index();
        self.add_variable(name, first, local, store)
    }

    /// The caller's variable that `pointer`, a parameter, points to.
    pub(super) fn pointed_variable(
        &mut self,
        name: Symbol,
        pointer: Value,
        ty: Type,
    ) -> Id<Variable> {
        let id = self.add_variable(name, Typed { value: pointer, ty }, pointer, 0);
        self.code.variables[id].assigned = true;
        id
    }

    /// Records that a function which is called here may assign a variable.
    pub(super) fn note_assigned_by_call(&mut self, id: Id<Variable>) {
        let variable = &mut self.code.variables[id];
        (variable.assigned, variable.count) = (true, None);
        let owner = variable.frame;
        self.frame_of(owner).misused_counts.retain(|(waiting, _)| *waiting != id);
        self.code.writes += 1;
    }

    #[inline]
    fn add_variable(
        &mut self,
        name: Symbol,
        first: Typed,
        local: Value,
        store: usize,
    ) -> Id<Variable> {
        let (frame, loop_depth) = (self.code.frame.id, self.code.frame.loop_depth);
        self.code.variables.push(Variable {
            name,
            first,
            local,
            frame,
            store,
            loop_depth,
            assigned: false,
            addressed: false,
            loaded: false,
            counts: false,
            is_natural: false,
            is_stepped: false,
            count: None,
            is_parameter: false,
            input: None,
        })
    }

    /// Moves the store of a variable's initial value, which is a constant, to the reserved position `room`.
    pub(super) fn move_first_store(&mut self, id: Id<Variable>, room: Option<usize>) {
        let (variable, function) = (&self.code.variables[id], &mut self.lower.builder.function);
        function.instructions[variable.store].op = Op::Nop;
        if let Some(room) = room {
            function.rewrite(
                room,
                Op::Store,
                Type::VOID.ir(),
                &[variable.local, variable.first.value],
            );
        }
    }

    /// Whether a variable is certain to still hold its initial value here.
    #[inline]
    pub(super) fn holds_first(&self, id: Id<Variable>) -> bool {
        let (variable, frame) = (&self.code.variables[id], &self.code.frame);
        let unchanged =
            variable.counts || (!variable.assigned && variable.loop_depth == frame.loop_depth);
        unchanged && variable.frame == frame.id
    }

    pub(super) fn read_variable(&mut self, id: Id<Variable>) -> Typed {
        if self.holds_first(id) {
            return self.code.variables[id].first;
        }
        let variable = &mut self.code.variables[id];
        variable.loaded = true;
        variable.addressed |= variable.frame != self.code.frame.id;
        let (frame, local, ty) = (variable.frame, variable.local, variable.first.ty);
        let pointer = self.import(frame, local);
        Typed { value: self.lower.builder.push(Op::Load, ty.ir(), &[pointer]), ty }
    }
}
