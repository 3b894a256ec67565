//! Checks that memory is used only as its access allows, including memory that is passed to calls.

use clsl_types::Access;

use super::{Checked, Verifier, require};
use crate::ir::{Function, Op, Role, Slot, Value, ValueKind};
use crate::types::{Texture, Type, TypeKind};

/// Whether each parameter is read and written, which its arguments must allow.
#[derive(Default)]
pub(super) struct Needs {
    /// The needs of each parameter of every function so far, in order.
    parameters: Vec<Need>,
    /// For each function, the index of its first entry in `parameters`.
    first_parameters: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Need {
    reads: bool,
    writes: bool,
}

impl Needs {
    pub fn enter(&mut self, function: &Function) {
        self.first_parameters.push(self.parameters.len());
        self.parameters.resize(self.parameters.len() + function.parameters.len(), Need::default());
    }
}

impl Verifier<'_> {
    /// Checks an operation whose operands have the right types.
    #[inline]
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn memory_access(&mut self, op: Op, operands: &[Value]) -> Checked {
        let (read, write) =
            (Need { reads: true, writes: false }, Need { reads: false, writes: true });
        if operands.first().is_some_and(|first| self.module.is_buffer_array(*first)) {
            let reaches = op == Op::ArrayLength || op == Op::Access && operands.len() > 2;
            return require(
                reaches,
                "an array of buffers is only reached into, as far as a member of one",
            );
        }
        match op {
            _ if op.compares().is_some() => self.sampler_fits(op, operands[0]),
            // Loading a handle reads no texel.
            Op::Load if !self.types[0].pointee().is_handle() => self.need(operands[0], read),
            Op::CooperativeLoad | Op::CooperativeStore => {
                require(self.is_element(operands[0]), "a tile must start at an array's element")?;
                self.need(operands[0], if op == Op::CooperativeLoad { read } else { write })
            }
            Op::ImageLoad => self.need(self.function.handle_root(operands[0]), read),
            Op::Store => self.need(operands[0], write),
            Op::ImageStore => self.need(self.function.handle_root(operands[0]), write),
            Op::AtomicAdd
            | Op::AtomicSubtract
            | Op::AtomicMin
            | Op::AtomicMax
            | Op::AtomicAnd
            | Op::AtomicOr
            | Op::AtomicXor
            | Op::AtomicExchange
            | Op::AtomicCompareExchange
            | Op::ImageAtomicAdd
            | Op::ImageAtomicSubtract
            | Op::ImageAtomicMin
            | Op::ImageAtomicMax
            | Op::ImageAtomicAnd
            | Op::ImageAtomicOr
            | Op::ImageAtomicXor
            | Op::ImageAtomicExchange
            | Op::ImageAtomicCompareExchange => {
                self.need(operands[0], Need { reads: true, writes: true })
            }
            Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => {
                let is_located = match self.function.pointer_root(operands[0]).kind() {
                    ValueKind::Global(id) => {
                        matches!(self.module.globals[id].role, Role::Input(input) if matches!(input.slot, Slot::Location(_)))
                    }
                    _ => false,
                };
                require(is_located, "only an input at a location can be interpolated")
            }
            _ => Ok(()),
        }
    }

    /// Checks that a shadow texture has a comparison sampler if and only if the read compares depths.
    fn sampler_fits(&self, op: Op, texture: Value) -> Checked {
        let TypeKind::Texture(Texture { shadow: true, .. }) = self.types[0].kind() else {
            return Ok(());
        };
        let joined = texture.as_instruction().map(|at| &self.function.instructions[at]);
        let sampler = joined
            .filter(|one| one.op == Op::TextureWithSampler)
            .map(|one| self.function.operands(one)[1]);
        let compares = sampler
            .is_none_or(|one| self.module.type_of(self.function, one) == Type::sampler(true));
        require(
            op.compares() == Some(compares),
            "a shadow texture's sampler must compare just if the read does",
        )
    }

    /// Whether the last index of the `Access` that gives `pointer` is one into an array.
    fn is_element(&self, pointer: Value) -> bool {
        let Some(access) = pointer.as_instruction().map(|at| &self.function.instructions[at])
        else {
            return false;
        };
        let (Op::Access, [base, outer @ .., _]) = (access.op, self.function.operands(access))
        else {
            return false;
        };
        let part = |whole, index: &Value| {
            let position = index.as_constant().and_then(|id| self.module.constants.bits(id));
            self.module.types.part(whole, position.unwrap_or(0) as u32)
        };
        let whole = self.module.type_of(self.function, *base).pointee();
        outer.iter().try_fold(whole, part).is_some_and(Type::is_array)
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
    fn need(&mut self, pointer: Value, need: Need) -> Checked {
        match self.function.pointer_root(pointer).kind() {
            ValueKind::Parameter(index) => {
                let first = self.needs.first_parameters[self.function_index];
                let known = &mut self.needs.parameters[first + index];
                known.reads |= need.reads;
                known.writes |= need.writes;
            }
            ValueKind::Global(id) => {
                let global = &self.module.globals[id];
                let access = match global.role {
                    Role::Input(_)
                    | Role::Uniform(_)
                    | Role::Push
                    | Role::Specialization { .. } => Access::Read,
                    Role::Storage(_, access) | Role::Handle(_, access) => access,
                    Role::Output(_) | Role::Workgroup { .. } | Role::Private(_) => {
                        global.task_payload.unwrap_or(Access::ReadWrite)
                    }
                };
                if need.reads && !access.reads() || need.writes && !access.writes() {
                    let allowed = if access.reads() { "read" } else { "written" };
                    return Err(format!(
                        "`{}` may only be {allowed}",
                        self.module.names.name(global.name)
                    ));
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn call(&mut self, ty: Type, operands: &[Value]) -> Checked {
        let Some(ValueKind::Function(id)) = operands.first().map(|first| first.kind()) else {
            return Err("its first operand must be a function".into());
        };
        require(id.index() < self.function_index, "a callee must come before its caller")?;
        require(id != self.entry.function, "nothing may call the entry point")?;
        let callee = &self.module.functions[id];
        let parameters = callee.parameters.iter().map(|parameter| parameter.ty);
        if ty != callee.result || !parameters.clone().eq(self.types[1..].iter().copied()) {
            self.types.remove(0);
            let expected = parameters.map(|ty| self.spell(ty)).collect::<Vec<_>>().join(" ");
            return Err(format!(
                "the callee takes ({expected}) and gives {}, but the call has {} and the type {}",
                self.spell(callee.result),
                self.spell_operands(),
                self.spell(ty)
            ));
        }
        let first = self.needs.first_parameters[id.index()];
        for (index, (ty, &argument)) in parameters.zip(&operands[1..]).enumerate() {
            if ty.space().is_some() {
                require(
                    argument.as_instruction().is_none(),
                    "a call may pass a pointer only to a whole variable",
                )?;
                self.need(argument, self.needs.parameters[first + index])?;
            }
        }
        Ok(())
    }
}
