//! Writes a function, and gives each of its values an id.

use clsl_spirv::Id;
use clsl_spirv::spirv::{Decoration, FunctionControl, GlslStd450Op as Glsl, Op as Spirv};

use super::{Limit, NO_ID, Writer};
use crate::ir::{Constant, Function, Instruction, Op, Value, ValueKind};
use crate::types::{Scalar, Space, Type};

impl<'a> Writer<'a> {
    pub(super) fn define(&mut self, function: &'a Function) {
        self.function = function;
        self.span = function.instructions.first().map(|instruction| instruction.span);
        self.limit(function.parameters.len(), Limit::PARAMETERS);
        self.limit(function.locals.len(), Limit::LOCALS);
        self.locals.clear();
        self.locals.resize(function.locals.len(), NO_ID);
        self.results.clear();
        self.varying.clear();
        self.results.resize(function.instructions.len(), NO_ID);
        self.usage.enter(function);
        self.reuse.enter(function.locals.len());
        self.signature();
        self.start_body();

        let mut index = 0;
        while let Some(instruction) = function.instructions.get(index) {
            self.span = Some(instruction.span);
            self.control.next = index + 1;
            if let Some(sources) = self.options.debug {
                self.mark_line(sources, instruction);
            }
            self.write_or_reuse(index, instruction);
            index = self.control.next;
        }
        self.builder.write(Spirv::FunctionEnd, &[]);
    }

    fn signature(&mut self) {
        let function = self.function;
        let result = self.ty(function.result);
        for parameter in &function.parameters {
            let ty = self.ty(parameter.ty);
            self.stack.push(ty);
        }
        let signature = self.builder.function_type(result, &self.stack);
        let id =
            self.builder.value(Spirv::Function, result, &[FunctionControl::NONE.bits(), signature]);
        self.name(id, Some(function.name));
        self.functions.push(id);
        self.first_parameter = self.builder.bound();
        for (index, parameter) in function.parameters.iter().enumerate() {
            let id = self.builder.value(Spirv::FunctionParameter, self.stack[index], &[]);
            self.name(id, parameter.name);
        }
        self.stack.clear();
    }

    /// Makes `id` the result of the instruction at `index`.
    #[inline]
    pub(super) fn bind(&mut self, index: usize, id: Id) {
        self.results[index] = id;
        let instruction = &self.function.instructions[index];
        // Mesa's drivers would drop a conversion to a half whose result is widened again.
        let is_rounded =
            self.rounded_halves.last() == Some(&id) && instruction.ty.has(Scalar::Half);
        if instruction.precise || is_rounded {
            self.decorate(id, Decoration::NoContraction, &[]);
        }
        // A value loaded from a variable needs no name of its own, since the variable has one.
        if instruction.name.is_some() && !self.loads_variable(instruction) {
            self.name(id, instruction.name);
        }
    }

    fn loads_variable(&self, instruction: &Instruction) -> bool {
        instruction.op == Op::Load
            && self.function.operands(instruction)[0].as_instruction().is_none()
    }

    /// A value's id, or a literal itself.
    #[inline(always)]
    pub(super) fn operand(&mut self, value: Value) -> u32 {
        match value.kind() {
            ValueKind::Instruction(index) => self.results[index],
            ValueKind::Parameter(index) => self.first_parameter + index as Id,
            ValueKind::Local(index) => self.local(index),
            ValueKind::Constant(constant) => self.constant(constant),
            ValueKind::Global(global) => self.globals[global.index()],
            ValueKind::Function(function) => self.functions[function.index()],
            ValueKind::Literal(number) => number,
        }
    }

    /// Declares a variable when it is first used, so that an unused one costs nothing.
    fn local(&mut self, index: usize) -> Id {
        if self.locals[index] == NO_ID {
            self.declare_local(index, self.function.locals[index].initial);
        }
        self.locals[index]
    }

    fn declare_local(&mut self, index: usize, initial: Option<clsl_base::Id<Constant>>) {
        let local = self.function.locals[index];
        let initial = initial.map(|constant| self.constant(constant));
        self.locals[index] = self.variable(Space::Function, local.ty, None, initial);
        self.name(self.locals[index], local.name);
    }

    /// Makes a store the initial value of its variable, if it stores a constant number, is the variable's first
    /// use, and runs at most once. It says whether it did.
    pub(super) fn initialize(&mut self, pointer: Value, value: Value) -> bool {
        let (ValueKind::Local(index), Some(constant)) = (pointer.kind(), value.as_constant())
        else {
            return false;
        };
        let local = self.function.locals[index];
        let is_first = self.locals[index] == NO_ID && local.initial.is_none() && !self.is_in_loop();
        if is_first && local.ty.scalar().is_some() {
            self.declare_local(index, Some(constant));
            return true;
        }
        false
    }

    #[inline]
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.function, value)
    }

    /// Puts operands on the stack, for the next [`Self::emit`].
    #[inline]
    pub(super) fn push(&mut self, values: &[Value]) {
        for &value in values {
            let word = self.operand(value);
            self.stack.push(word);
        }
    }

    /// Writes an instruction with a result of type `ty`. Its operands are those on the stack, followed by `values`.
    #[inline]
    pub(super) fn emit(&mut self, op: Spirv, ty: Type, values: &[Value]) -> Id {
        // Most operations have two operands and nothing on the stack.
        if let (&[a, b], true) = (values, self.stack.is_empty()) {
            let operands = [self.operand(a), self.operand(b)];
            let ty = self.ty(ty);
            return self.builder.value(op, ty, &operands);
        }
        self.push(values);
        let ty = self.ty(ty);
        let id = self.builder.value(op, ty, &self.stack);
        self.stack.clear();
        id
    }

    /// As [`Self::emit`], for an instruction with no result.
    pub(super) fn emit_statement(&mut self, op: Spirv, values: &[Value]) -> Id {
        self.push(values);
        self.builder.write(op, &self.stack);
        self.stack.clear();
        NO_ID
    }

    pub(super) fn emit_glsl(&mut self, op: Glsl, ty: Type, values: &[Value]) -> Id {
        if self.glsl == NO_ID {
            self.glsl = self.builder.import(clsl_spirv::grammar::ExtendedSet::Glsl.name());
        }
        self.stack.extend([self.glsl, op as u32]);
        self.emit(Spirv::ExtInst, ty, values)
    }
}
