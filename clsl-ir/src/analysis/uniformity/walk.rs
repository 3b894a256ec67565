//! Builds a function's graph in one walk, by the rules of WGSL's section on uniformity.

use clsl_base::{CollectVec, FastMap, Id, Span, Symbol, sort_by_rank};

use super::contents::{self, Contents, Meeting};
use super::graph::{Graph, Mark, Node, UNIFORM};
use super::subgroups::{gives_all_the_same, has_matrix};
use super::{
    Analysis, Care, Cohort, Dependencies, Failure, Given, Need, Severity, Source, Step, StepKind,
    Summary,
};
use crate::ir::{
    BuiltIn, Effect, Function, Global, Instruction, Module, Op, Role, Value, ValueKind,
};
use crate::types::Space;

pub(super) struct Setting<'a> {
    pub module: &'a Module,
    pub analysis: &'a Analysis,
    pub id: Id<Function>,
    pub cohort: Cohort,
    pub care: Care,
    pub is_fixed: &'a dyn Fn(Id<Global>) -> bool,
}

/// A construct whose blocks are being walked.
struct Open {
    index: usize,
    is_loop: bool,
    blocks_left: usize,
    /// The position at which the construct's current block starts.
    start: usize,
    /// The position of the innermost loop among the open constructs.
    innermost_loop: Option<usize>,
    flow_before: Node,
    /// The control flow node and the trail's mark at the start of a block. For a loop, they are those at its head.
    flow_inside: Node,
    mark: usize,
    /// For a loop, each variable that it writes, and that variable's node at the loop's head.
    heads: Vec<(usize, Node)>,
    /// The control flow at the ends of its blocks.
    flow_at_ends: Node,
    exits: Meeting,
    /// If the construct gives several values, what each of them depends on.
    parts: Vec<Node>,
    continues: Meeting,
    /// Whether some invocations may jump out past the construct, so that they do not reconverge after it.
    breaks: bool,
    returns: bool,
}

struct Walk<'a> {
    setting: &'a Setting<'a>,
    function: &'a Function,
    graph: &'a mut Graph,
    values: Vec<Node>,
    /// For each instruction whose tuple is tracked member by member, what each member depends on.
    parts: FastMap<usize, Vec<Node>>,
    /// What each member of the function's result depends on.
    returned_parts: Vec<Node>,
    parameters: Vec<Node>,
    flow: Node,
    contents: Contents,
    open: Vec<Open>,
    returns: Meeting,
    needs: Vec<(Node, Failure)>,
}

pub(super) fn summarize(
    setting: &Setting,
    graph: &mut Graph,
    failures: &mut Vec<Failure>,
) -> Summary {
    let function = &setting.module.functions[setting.id];
    graph.reset(function.instructions.len());
    let flow = graph.add(Mark::Given(Given::ControlFlow));
    let parameters = (0..function.parameters.len())
        .map(|index| graph.add(Mark::Given(Given::Parameter(index))))
        .collect_vec();
    let values = vec![UNIFORM; function.instructions.len()];
    // SPIR-V allows at most 1023 levels of nested control flow.
    let deepest = if setting.care == Care::Rough { 32 } else { 1023 };
    let (contents, open, returns, needs) =
        (Contents::new(function, graph, deepest), Vec::new(), Meeting::default(), Vec::new());
    let mut walk = Walk {
        setting,
        function,
        graph,
        values,
        parts: FastMap::default(),
        returned_parts: Vec::new(),
        parameters,
        flow,
        contents,
        open,
        returns,
        needs,
    };
    for (index, instruction) in function
        .instructions
        .iter()
        .enumerate()
        .filter(|(_, instruction)| instruction.op != Op::Nop)
    {
        walk.instruction(index, instruction);
    }
    walk.summary(failures)
}

impl Walk<'_> {
    fn slot(&self, root: Value) -> Option<usize> {
        contents::slot(self.function, root)
    }

    #[inline]
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
    fn node(&self, value: Value) -> Node {
        match value.kind() {
            ValueKind::Instruction(index) => self.values[index],
            ValueKind::Parameter(index) => self.parameters[index],
            _ => UNIFORM,
        }
    }

    #[inline]
    fn all(&mut self, values: &[Value]) -> Node {
        values.iter().fold(UNIFORM, |all, value| self.graph.both(all, self.node(*value)))
    }

    /// What the part at `position` of a value depends on.
    fn part(&self, whole: Value, position: usize) -> Node {
        let parts = whole
            .as_instruction()
            .filter(|_| !self.parts.is_empty())
            .and_then(|index| self.parts.get(&index));
        parts.map_or(self.node(whole), |parts| parts[position])
    }

    /// Merges the members of `tuple`, which the terminator `op` gives, into the result of the construct or the function
    /// that `op` leaves.
    fn give_parts(&mut self, op: Op, tuple: Value) {
        let (module, innermost) = (self.setting.module, self.open.len().checked_sub(1));
        let ty = module.type_of(self.function, tuple);
        if !module.types.is_tuple(ty) {
            return;
        }
        let left = if op == Op::Exit {
            innermost
        } else {
            innermost.and_then(|at| self.open[at].innermost_loop)
        };
        for position in 0..module.types.members(ty).len() {
            let given = self.graph.both(self.part(tuple, position), self.flow);
            let parts = match left.filter(|_| op != Op::Return) {
                Some(at) => &mut self.open[at].parts,
                None => &mut self.returned_parts,
            };
            match parts.get_mut(position) {
                Some(part) => *part = self.graph.both(*part, given),
                None => parts.push(given),
            }
        }
    }

    fn source(&mut self, source: Source, span: Span) -> Node {
        self.graph.step(Step { span, kind: StepKind::Source(source) }, UNIFORM)
    }

    fn need(&mut self, node: Node, instruction: &Instruction, need: Need, severity: Severity) {
        self.needs.push((
            node,
            Failure {
                op: instruction.op,
                span: instruction.span,
                need,
                severity,
                path: Vec::new(),
            },
        ));
    }

    fn instruction(&mut self, index: usize, instruction: &Instruction) {
        let (op, operands) = (instruction.op, self.function.operands(instruction));
        if self.setting.cohort == Cohort::Subgroup {
            if self.in_subgroup(instruction, operands) {
                return;
            }
        } else if op.is_collective() {
            let severity = self
                .setting
                .analysis
                .relaxed
                .get(&(self.setting.id, index))
                .copied()
                .unwrap_or_default();
            let place = if op == Op::WorkgroupUniformLoad { self.all(operands) } else { UNIFORM };
            let needed = self.graph.both(self.flow, place);
            self.need(needed, instruction, Need::ControlFlow, severity);
            if op.needs_uniform_operands() {
                let given = self.all(operands);
                self.need(given, instruction, Need::Operands, severity);
            }
        }
        self.values[index] = match (op, op.effect()) {
            (Op::Construct, _) if self.setting.module.types.is_tuple(instruction.ty) => {
                let mut parts = Vec::with_capacity(operands.len());
                operands.iter().for_each(|operand| parts.push(self.node(*operand)));
                self.parts.insert(index, parts);
                self.all(operands)
            }
            (Op::Extract, _) => self.part(operands[0], operands[1].index()),
            (_, Effect::Pure) => self.all(operands),
            (_, Effect::Construct) => return self.open(index, instruction),
            (_, Effect::Terminator) => return self.terminator(index, instruction),
            (Op::Load, _) => self.load(operands[0], instruction.span),
            (Op::WorkgroupUniformLoad, _) => UNIFORM,
            (Op::Store, _) => return self.store(index, instruction),
            (Op::Call, _) => self.call(index, instruction),
            (Op::ImageLoad, _) if !self.is_written_image(operands[0]) => self.all(operands),
            (_, Effect::Reads | Effect::Writes) => {
                self.source(Source::Operation(op), instruction.span)
            }
        };
    }

    /// Records what the instruction requires of its subgroup. Returns whether its result is then
    /// uniform in the subgroup.
    fn in_subgroup(&mut self, instruction: &Instruction, operands: &[Value]) -> bool {
        let (op, module) = (instruction.op, self.setting.module);
        if !op.needs_whole_subgroup() && !has_matrix(module, self.function, instruction) {
            return gives_all_the_same(op, operands);
        }
        // These only pass a matrix along, perhaps together with non-uniform values.
        let only_passes = matches!(op, Op::Call | Op::Construct | Op::Extract | Op::Insert)
            || op.effect() == Effect::Terminator
            || module.types.is_tuple(instruction.ty)
            || op == Op::Store && module.types.is_tuple(module.type_of(self.function, operands[1]));
        if !only_passes {
            let given = self.all(operands);
            self.need(given, instruction, Need::Operands, Severity::Error);
        }
        // Check the control flow after the operands, since a tile's bounds check makes control flow depend on them.
        self.need(self.flow, instruction, Need::ControlFlow, Severity::Error);
        !only_passes
    }

    fn is_written_image(&self, image: Value) -> bool {
        let ValueKind::Global(global) = self.function.handle_root(image).kind() else {
            return true;
        };
        matches!(self.setting.module.globals[global].role, Role::Handle(_, access) if access.writes())
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
    fn load(&mut self, pointer: Value, span: Span) -> Node {
        let root = self.function.pointer_root(pointer);
        let held = match root.kind() {
            ValueKind::Global(global) if !self.is_uniform(global) => {
                self.source(Source::Global(global), span)
            }
            // Any invocation may have written the memory that an address points to.
            ValueKind::Instruction(index)
                if self.function.instructions[index].ty.space() == Some(Space::Device) =>
            {
                self.source(Source::Operation(self.function.instructions[index].op), span)
            }
            _ => self.slot(root).map_or(UNIFORM, |slot| self.contents.get(slot)),
        };
        self.graph.both(held, self.node(pointer))
    }

    fn is_uniform(&self, id: Id<Global>) -> bool {
        let global = &self.setting.module.globals[id];
        match (global.role, self.setting.cohort) {
            (Role::Uniform(_) | Role::Handle(..) | Role::Push | Role::Specialization { .. }, _) => {
                true
            }
            (Role::Storage(_, access), _) => !access.writes(),
            (Role::Private(_), _) => (self.setting.is_fixed)(id),
            (Role::Workgroup { .. }, _) => global.task_payload.is_some_and(|one| !one.writes()),
            (Role::Output(_), _) => false,
            (Role::Input(_), Cohort::Patch) => global.built_in() != Some(BuiltIn::InvocationId),
            (Role::Input(_), Cohort::Subgroup)
                if global.built_in() == Some(BuiltIn::SubgroupId) =>
            {
                true
            }
            (Role::Input(_), Cohort::QuadOrWorkgroup | Cohort::Subgroup) => {
                matches!(
                    global.built_in(),
                    Some(
                        BuiltIn::WorkgroupId
                            | BuiltIn::WorkgroupCount
                            | BuiltIn::DrawIndex
                            | BuiltIn::SubgroupSize
                            | BuiltIn::SubgroupCount
                    )
                )
            }
        }
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
    fn name_of(&self, root: Value) -> Option<Symbol> {
        match root.kind() {
            ValueKind::Local(index) => self.function.locals[index].name,
            ValueKind::Parameter(index) => self.function.parameters[index].name,
            _ => None,
        }
    }

    fn store(&mut self, index: usize, instruction: &Instruction) {
        let operands = self.function.operands(instruction);
        let root = self.function.pointer_root(operands[0]);
        if let Some(slot) = self.slot(root) {
            let stored = self.all(operands);
            let stored = self.graph.both(stored, self.flow);
            let assigned = self.graph.step(
                Step { span: instruction.span, kind: StepKind::Assigned(self.name_of(root)) },
                stored,
            );
            let held = if root == operands[0] {
                self.contents.note_replaced(slot, index, self.open.len());
                assigned
            } else {
                self.graph.both(assigned, self.contents.get(slot))
            };
            self.contents.set(self.graph, slot, held);
        } else if let ValueKind::Global(global) = root.kind()
            && let Some(BuiltIn::TessellationLevelOuter | BuiltIn::TessellationLevelInner) =
                self.setting.module.globals[global].built_in()
        {
            let stored = self.all(operands);
            self.need(self.flow, instruction, Need::ControlFlow, Severity::Error);
            self.need(stored, instruction, Need::Stored, Severity::Error);
        }
    }

    fn given(&self, given: Given, arguments: &[Value]) -> Node {
        match given {
            Given::ControlFlow => self.flow,
            Given::Parameter(index) => self.node(arguments[index]),
            Given::Contents(index) => {
                self.slot(arguments[index]).map_or(UNIFORM, |slot| self.contents.get(slot))
            }
        }
    }

    fn depending(&mut self, dependencies: &Dependencies, arguments: &[Value], call: Step) -> Node {
        let source = dependencies.source.map_or(UNIFORM, |source| self.graph.step(source, UNIFORM));
        let source = self.graph.step(call, source);
        dependencies
            .given
            .iter()
            .fold(source, |all, given| self.graph.both(all, self.given(*given, arguments)))
    }

    fn call(&mut self, index: usize, instruction: &Instruction) -> Node {
        let (operands, setting, span) =
            (self.function.operands(instruction), self.setting, instruction.span);
        let (ValueKind::Function(callee), arguments) = (operands[0].kind(), &operands[1..]) else {
            return UNIFORM;
        };
        let Some(summary) = setting.analysis.summaries.get(&(callee, setting.cohort, setting.care))
        else {
            let unknown = self.source(Source::Operation(Op::Call), span);
            for argument in arguments {
                if let Some(slot) = self.slot(*argument) {
                    self.contents.set(self.graph, slot, unknown);
                }
            }
            return unknown;
        };
        let name = setting.module.functions[callee].name;
        for (given, failure) in &summary.needs {
            let kind = if *given == Given::ControlFlow {
                StepKind::Call(name)
            } else {
                StepKind::Argument(name)
            };
            let node = self.graph.step(Step { span, kind }, self.given(*given, arguments));
            self.needs.push((node, failure.clone()));
        }
        let returned = Step { span, kind: StepKind::Returned(name) };
        let result = self.depending(&summary.result, arguments, returned);
        if !summary.parts.is_empty() {
            let mut parts = Vec::with_capacity(summary.parts.len());
            summary
                .parts
                .iter()
                .for_each(|part| parts.push(self.depending(part, arguments, returned)));
            self.parts.insert(index, parts);
        }
        let written: Vec<Node> = summary
            .contents
            .iter()
            .map(|(_, contents)| self.depending(contents, arguments, returned))
            .collect_vec();
        for ((parameter, _), node) in summary.contents.iter().zip(written) {
            if let Some(slot) = self.slot(arguments[*parameter]) {
                self.contents.set(self.graph, slot, node);
            }
        }
        result
    }

    /// The control flow node after a branch on `test`.
    fn tested(&mut self, test: Value, construct: Span) -> Node {
        let is_inside = |span: &Span| construct.start <= span.start && span.end <= construct.end;
        let span = test
            .as_instruction()
            .map(|index| self.function.instructions[index].span)
            .filter(is_inside);
        let test = self
            .graph
            .step(Step { span: span.unwrap_or(construct), kind: StepKind::Test }, self.node(test));
        self.graph.both(self.flow, test)
    }

    fn open(&mut self, index: usize, instruction: &Instruction) {
        let (flow_before, is_loop) = (self.flow, instruction.op == Op::Loop);
        let mut heads = Vec::new();
        let mut innermost_loop = self.open.last().and_then(|outer| outer.innermost_loop);
        if is_loop {
            // The edges from the end of the continuing block come later.
            (heads, innermost_loop) = (self.contents.enter_loop(self.graph), Some(self.open.len()));
            self.flow = self.graph.extensible(flow_before);
        } else {
            self.flow = self.tested(self.function.operands(instruction)[0], instruction.span);
        }
        let mark = self.contents.mark();
        self.open.push(Open {
            index,
            is_loop,
            blocks_left: self.function.block_count(instruction),
            flow_before,
            flow_inside: self.flow,
            start: index + 1,
            innermost_loop,
            mark,
            heads,
            flow_at_ends: UNIFORM,
            exits: Meeting::at(mark),
            parts: Vec::new(),
            continues: Meeting::at(mark),
            breaks: false,
            returns: false,
        });
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    fn terminator(&mut self, index: usize, instruction: &Instruction) {
        let (op, mut operands) = (instruction.op, self.function.operands(instruction));
        if op == Op::BreakIf {
            self.flow = self.tested(operands[0], instruction.span);
            operands = &operands[1..];
        }
        if let [given] = *operands {
            self.give_parts(op, given);
        }
        let value = self.all(operands);
        let value = self.graph.both(value, self.flow);
        let innermost_loop = self.open.last().and_then(|open| open.innermost_loop);
        let meeting = match op {
            Op::Return => Some(&mut self.returns),
            Op::Exit => self.open.last_mut().map(|open| &mut open.exits),
            Op::ExitLoop | Op::BreakIf => innermost_loop.map(|at| &mut self.open[at].exits),
            Op::Continue => innermost_loop.map(|at| &mut self.open[at].continues),
            _ => None,
        };
        if let Some(meeting) = meeting {
            self.contents.arrive(meeting, self.graph, value);
        }
        let Some(open) = self.open.last_mut() else { return };
        open.returns |= op == Op::Return;
        open.breaks |= matches!(op, Op::ExitLoop | Op::Continue);
        open.flow_at_ends = self.graph.both(open.flow_at_ends, self.flow);
        open.blocks_left -= 1;
        // A body that never reaches its end runs only once, so it needs no back edges.
        if open.is_loop && open.blocks_left == 0 && open.continues.value.is_some() {
            self.graph.edge(open.flow_inside, self.flow);
            for &(slot, head) in &open.heads {
                self.graph.edge(head, self.contents.get(slot));
            }
        }
        self.undo_block(index);
        match self.open.last() {
            Some(Open { blocks_left: 0, .. }) | None => self.close(),
            Some(open) if open.is_loop => self.contents.resume(&open.continues, self.graph),
            Some(open) => self.flow = open.flow_inside,
        }
    }

    /// Restores the variables to what they held before the block that ends at `end`.
    fn undo_block(&mut self, end: usize) {
        let Some(open) = self.open.last_mut() else { return };
        let (mark, innermost_loop) = (open.mark, open.innermost_loop);
        let start = std::mem::replace(&mut open.start, end + 1);
        if open.blocks_left > 0 {
            self.contents.warn(&mut open.exits, mark);
        }
        self.contents.warn(&mut self.returns, mark);
        if let Some(around) = innermost_loop.filter(|at| at + 1 < self.open.len()) {
            self.contents.warn(&mut self.open[around].exits, mark);
            self.contents.warn(&mut self.open[around].continues, mark);
        }
        self.contents.undo(mark, start..end, self.open.len());
    }

    fn close(&mut self) {
        let Some(open) = self.open.pop() else { return };
        let breaks = open.breaks && !open.is_loop;
        self.flow = if breaks || open.returns { open.flow_at_ends } else { open.flow_before };
        self.contents.resume(&open.exits, self.graph);
        self.values[open.index] = open.exits.value.unwrap_or(UNIFORM);
        if !open.parts.is_empty() {
            self.parts.insert(open.index, open.parts);
        }
        if let Some(outer) = self.open.last_mut() {
            outer.breaks |= breaks;
            outer.returns |= open.returns;
        }
    }

    fn summary(mut self, failures: &mut Vec<Failure>) -> Summary {
        let mut summary = Summary::default();
        sort_by_rank(&mut self.needs, |(_, need)| need.severity as usize);
        self.graph.begin_search();
        for (node, need) in self.needs.iter().filter(|(_, need)| need.severity != Severity::Off) {
            self.graph.require(*node, need, failures, &mut summary.needs);
        }
        if self.function.result != crate::types::Type::VOID {
            summary.result = self.graph.dependencies(self.returns.value.unwrap_or(UNIFORM));
        }
        for part in &self.returned_parts {
            summary.parts.push(self.graph.dependencies(*part));
        }
        self.contents.undo(0, 0..0, 0);
        let pointers = (0..self.function.parameters.len()).filter_map(|parameter| {
            let slot = self.slot(Value::parameter(parameter))?;
            Some((parameter, slot, self.contents.get(slot)))
        });
        let pointers = pointers.collect_vec();
        if !pointers.is_empty() {
            self.contents.resume(&self.returns, self.graph);
        }
        for (parameter, slot, at_entry) in pointers {
            let held = self.contents.get(slot);
            if held != at_entry || self.contents.is_blurred() {
                summary.contents.push((parameter, self.graph.dependencies(held)));
            }
        }
        summary
    }
}
