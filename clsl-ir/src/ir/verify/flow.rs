//! Checks a function's statements in order: their scopes, constructs and terminators.

use super::signatures::result_type;
use super::{Checked, Verifier, require};
use crate::ir::{Effect, Instruction, Op, Value, ValueKind};
use crate::types::{Keywords, Scalar, Space, Type};

/// A construct whose blocks are being checked.
#[derive(Clone, Copy)]
struct Frame {
    index: usize,
    op: Op,
    ty: Type,
    /// The number of blocks after the one being checked.
    blocks_left: usize,
    completes: bool,
    /// The position of the construct itself.
    outside: Position,
}

impl Frame {
    fn is_continuing(&self) -> bool {
        self.op == Op::Loop && self.blocks_left == 0
    }
}

#[derive(Clone, Copy, Default)]
struct Position {
    /// The current block's number. Blocks are numbered as they start, and no block has number 0.
    block: u32,
    /// The index of the innermost loop among the frames.
    innermost_loop: Option<usize>,
    is_inside_continuing: bool,
}

#[derive(Default)]
pub(super) struct Flow {
    place: Position,
    frames: Vec<Frame>,
    /// Whether each block is still open.
    is_open: Vec<bool>,
    /// For each instruction, the block that defines its result, once the result is defined.
    defined_in: Vec<u32>,
    expects_unreachable: bool,
    keys: Vec<usize>,
}

impl Flow {
    /// Whether the instruction at `index` comes earlier in this block, or in an enclosing one.
    pub fn is_in_scope(&self, index: usize) -> bool {
        self.defined_in.get(index).is_some_and(|&block| self.is_open[block as usize])
    }

    pub fn has_ended(&self) -> bool {
        !self.is_open[self.place.block as usize]
    }

    fn start_block(&mut self) {
        self.place.block = self.is_open.len() as u32;
        self.is_open.push(true);
    }

    fn end_block(&mut self) {
        self.is_open[self.place.block as usize] = false;
        let Some(frame) = self.frames.last_mut() else { return };
        if frame.blocks_left > 0 {
            frame.blocks_left -= 1;
            self.place.is_inside_continuing |= frame.is_continuing();
            return self.start_block();
        }
        self.place = frame.outside;
        self.defined_in[frame.index] = self.place.block;
        self.expects_unreachable = !frame.completes;
        self.frames.pop();
    }
}

impl Verifier<'_> {
    /// Starts a function, and checks all but its statements.
    pub(super) fn declarations(&mut self) -> Checked {
        let (function, flow) = (self.function, &mut self.flow);
        flow.defined_in.clear();
        flow.defined_in.resize(function.instructions.len(), 0);
        flow.is_open.clear();
        flow.is_open.push(false);
        flow.start_block();
        self.needs.enter(function);

        for parameter in &function.parameters {
            match parameter.ty.space() {
                None | Some(Space::Function) => self.data_type(parameter.ty.pointee())?,
                Some(Space::Handle) => self.handle_type(parameter.ty.pointee())?,
                Some(_) => return Err("a parameter may point only to a local or a handle".into()),
            }
        }
        for local in &function.locals {
            self.data_type(local.ty)?;
            local.initial.map_or(Ok(()), |initial| self.initial_value(initial, local.ty))?;
        }
        self.optional_data_type(function.result)
    }

    fn optional_data_type(&mut self, ty: Type) -> Checked {
        if ty == Type::VOID { Ok(()) } else { self.data_type(ty) }
    }

    /// Checks that an operand exists here, and returns its type.
    #[inline]
    fn operand(&mut self, value: Value) -> Checked<Type> {
        let exists = match value.kind() {
            ValueKind::Instruction(index) => {
                if !self.flow.is_in_scope(index) {
                    return Err(
                        "each operand must be defined earlier, in this block or one around it"
                            .into(),
                    );
                }
                return Ok(self.function.instructions[index].ty);
            }
            ValueKind::Constant(id) => return self.constant(id),
            ValueKind::Parameter(index) => index < self.function.parameters.len(),
            ValueKind::Local(index) => index < self.function.locals.len(),
            ValueKind::Global(id) => id.index() < self.module.globals.len(),
            ValueKind::Function(_) | ValueKind::Literal(_) => true,
        };
        require(exists, "an operand does not exist")?;
        Ok(self.module.type_of(self.function, value))
    }

    pub(super) fn statement(&mut self, index: usize, instruction: &Instruction) -> Checked {
        let (op, ty) = (instruction.op, instruction.ty);
        require(!self.flow.has_ended(), "nothing may follow the function's terminator")?;
        require(
            !std::mem::take(&mut self.flow.expects_unreachable) || op == Op::Unreachable,
            "only `:unreachable` may follow a construct that no exit leaves",
        )?;
        if !op.stages().contains(self.stage) {
            return Err(format!("a {} stage has no `:{}`", self.stage, op.name()));
        }
        require(
            !instruction.precise
                || op.effect() == Effect::Pure && ty.scalar().is_some_and(Scalar::is_float),
            "only arithmetic of floats can be precise",
        )?;
        let operands = self
            .function
            .pool
            .get(instruction.operand_range())
            .ok_or("its operands are not in the pool")?;
        self.types.clear();
        for &operand in operands {
            let ty = self.operand(operand)?;
            self.types.push(ty);
        }
        if self.stage.facts().task_payload.is_some() {
            self.mesh_statement(index, operands)?;
        }
        match op.effect() {
            Effect::Construct => self.construct(index, instruction, operands),
            Effect::Terminator => self.terminator(instruction),
            Effect::Pure | Effect::Reads | Effect::Writes => {
                self.flow.defined_in[index] = self.flow.place.block;
                self.operation(op, ty, operands)?;
                self.ray_operation(index, instruction)
            }
        }
    }

    fn operation(&mut self, op: Op, ty: Type, operands: &[Value]) -> Checked {
        if op == Op::Call {
            return self.call(ty, operands);
        }
        // The type of a pointer or a handle is checked by comparing it with the type that the operands imply.
        if ty.space().is_none() && !ty.is_handle()
            || matches!(op, Op::AtAddress | Op::AtScalarAddress)
        {
            self.optional_data_type(ty.pointee())?;
        }
        match result_type(self.module, op, ty, operands, &self.types) {
            Ok(result) if result == ty => self.memory_access(op, operands),
            Ok(result) => {
                Err(format!("it gives {}, but its type is {}", self.spell(result), self.spell(ty)))
            }
            Err(rule) if !op.is_typed() => {
                Err(format!("it takes {rule}, but has {}", self.spell_operands()))
            }
            Err(rule) => Err(format!(
                "it takes {rule}, but has {} and the type {}",
                self.spell_operands(),
                self.spell(ty)
            )),
        }
    }

    pub(super) fn spell_operands(&self) -> String {
        format!("({})", self.types.iter().map(|&ty| self.spell(ty)).collect::<Vec<_>>().join(" "))
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    fn construct(
        &mut self,
        index: usize,
        instruction: &Instruction,
        operands: &[Value],
    ) -> Checked {
        let (op, ty) = (instruction.op, instruction.ty);
        self.optional_data_type(ty)?;
        match op {
            Op::If => require(self.types == [Type::BOOL], "it takes a `:bool`")?,
            Op::Switch => self.switch(operands)?,
            _ => require(
                operands.is_empty() || operands == [Value::literal(1)],
                "it takes no operands, or the literal 1",
            )?,
        }
        let (flow, blocks_left) = (&mut self.flow, self.function.block_count(instruction) - 1);
        flow.frames.push(Frame {
            index,
            op,
            ty,
            blocks_left,
            completes: false,
            outside: flow.place,
        });
        if op == Op::Loop {
            flow.place.innermost_loop = Some(flow.frames.len() - 1);
        }
        flow.start_block();
        Ok(())
    }

    fn switch(&mut self, operands: &[Value]) -> Checked {
        const RULE: &str = "it takes an integer, a literal count of blocks, then pairs of a \
                            constant of the integer's type and a block before the last";
        let (selector, ValueKind::Literal(count @ 1..), (pairs, [])) = (
            self.types.first().copied().unwrap_or(Type::VOID),
            operands.get(1).ok_or(RULE)?.kind(),
            operands[2..].as_chunks(),
        ) else {
            return Err(RULE.into());
        };
        require(matches!(selector, Type::INT | Type::UINT), RULE)?;
        self.flow.keys.clear();
        for [key, block] in pairs {
            let key = key.as_constant().filter(|&key| self.module.constants[key].ty == selector);
            self.flow.keys.push(key.ok_or(RULE)?.index());
            require(matches!(block.kind(), ValueKind::Literal(block) if block < count - 1), RULE)?;
        }
        // Constants are interned, so equal keys are one constant.
        self.flow.keys.sort_unstable();
        require(self.flow.keys.is_sorted_by(|one, next| one < next), "a key may appear only once")
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    fn terminator(&mut self, instruction: &Instruction) -> Checked {
        let (op, flow) = (instruction.op, &mut self.flow);
        require(instruction.ty == Type::VOID, "a terminator has no type")?;
        let frame = match op {
            Op::Exit => {
                let frame = flow.frames.last_mut().filter(|frame| frame.op != Op::Loop);
                Some(frame.ok_or("it must end a block of an `:if` or a `:switch`")?)
            }
            Op::ExitLoop | Op::Continue => {
                let frame = flow.place.innermost_loop.map(|position| &mut flow.frames[position]);
                Some(
                    frame
                        .filter(|frame| !frame.is_continuing())
                        .ok_or("it must be in a loop's body")?,
                )
            }
            Op::NextIteration | Op::BreakIf => {
                let frame = flow.frames.last_mut().filter(|frame| frame.is_continuing());
                Some(frame.ok_or("it must end a loop's continuing block")?)
            }
            _ => {
                require(
                    !flow.place.is_inside_continuing,
                    "it must not be inside a continuing block",
                )?;
                None
            }
        };
        let given = match (op, frame) {
            (Op::Return, _) => self.function.result,
            (Op::Exit | Op::ExitLoop | Op::BreakIf, Some(frame)) => {
                frame.completes = true;
                frame.ty
            }
            _ => Type::VOID,
        };
        let expected = &[Type::BOOL, given]
            [usize::from(op != Op::BreakIf)..2 - usize::from(given == Type::VOID)];
        if self.types != expected {
            let expected = expected.iter().map(|&ty| self.spell(ty)).collect::<Vec<_>>().join(" ");
            return Err(format!("it takes ({expected}), but has {}", self.spell_operands()));
        }
        self.flow.end_block();
        Ok(())
    }
}
