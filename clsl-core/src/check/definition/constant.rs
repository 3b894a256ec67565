//! Forms whose value is known when they are checked: `defconstant`, lengths, counts and keys.

use std::ops::RangeInclusive;

use clsl_base::{Fault, Id, known};
use clsl_ir::eval;
use clsl_ir::ir::{Effect, Function, Instruction, Op, Value, ValueKind};

use crate::check::{Checked, Checker, Resolved, Stop};
use crate::definitions::Definition;
use crate::lower::{Argument, Count, Single, Typed};
use crate::syntax::{Datum, Form};
use crate::types::Type;

/// A value that is known before a shader runs.
pub(super) enum Fixed {
    Constant(Argument),
    /// A value that depends on specializations: the function that computes it, and its type.
    Derived(Function, Type),
}

impl Checker<'_> {
    pub(super) fn define_constant(&mut self, id: Id<Definition>) -> Checked<Resolved> {
        let usage = "(defconstant +name+ value [documentation])";
        let form = self.documented_value(&self.definitions.all[id], usage)?;
        let value = match self.fixed(form, "the value of `defconstant`")? {
            Fixed::Constant(value) => value,
            Fixed::Derived(mut function, ty) => {
                function.name = self.definitions.all[id].name;
                return Ok(Resolved::Derived(self.derived_constant(function, ty)));
            }
        };
        if let Some(count) = self.lower.count_at(value.form) {
            self.catalog
                .counts
                .insert(id, Count { is_named: true, unless_assigned: None, ..count });
        }
        Ok(Resolved::Constant(value.single))
    }

    /// Checks a form that must be a literal, or a value made of literals. `what` names it in
    /// errors, such as "a length".
    pub(in crate::check) fn constant(&mut self, form: Form, what: &str) -> Checked<Argument> {
        match self.fixed(form, what)? {
            Fixed::Constant(argument) => Ok(argument),
            Fixed::Derived(..) => Err(self
                .fault(
                    form,
                    format!("{what} must be a constant, and this depends on a specialization"),
                )
                .help("write a number, or choose among numbers with `define-option`")
                .into()),
        }
    }

    pub(super) fn fixed(&mut self, form: Form, what: &str) -> Checked<Fixed> {
        if let Datum::Number(literal) = self.forms().datum(form) {
            return Ok(Fixed::Constant(Argument { single: Single::Literal(literal), form }));
        }
        // Check the form in a temporary function, so that one which is not a constant leaves no code behind.
        self.enter_frame(known::MAIN, 0);
        let failed = std::mem::take(&mut self.context.failed);
        let (writes, argument) = (self.code.writes, self.single(form));
        let has_failed = self.context.failed;
        self.context.failed |= failed;
        let (is_computed, calls_user) = (self.has_read_outside(), self.code.frame.calls_user);
        let (measured, mut function) =
            (std::mem::take(&mut self.code.frame.measured), self.abandon_frame());
        let has_effect = |instruction: &Instruction| match instruction.op {
            Op::Store => !matches!(function.operands(instruction)[0].kind(), ValueKind::Local(_)),
            // A call of a prelude function has no effects.
            Op::Call => calls_user,
            op => op.effect() == Effect::Writes || op == Op::Loop,
        };
        if writes != self.code.writes || function.instructions.iter().any(has_effect) {
            self.recover(argument);
            return Err(self.not_constant(form, what).into());
        }
        let (typed, written) = match argument {
            Ok(Argument { single: Single::Value(typed), form }) => (typed, form),
            Err(Stop::Silent) if !self.context.failed => {
                return Err(self.not_constant(form, what).into());
            }
            other => return other.map(Fixed::Constant),
        };
        let mut value = typed.value.as_constant().filter(|_| !is_computed);
        let is_closed =
            !is_computed && function.parameters.is_empty() && self.forms().symbol(form).is_none();
        if value.is_none() && !typed.ty.is_handle() && function.parameters.is_empty() {
            for range in measured {
                function.instructions[range].iter_mut().for_each(|unused| unused.op = Op::Nop);
            }
            function.result = typed.ty.ir();
            function.push(Op::Return, Type::VOID.ir(), &[typed.value], self.span(form));
            if self.is_derived(&function) {
                return if has_failed {
                    Err(Stop::Silent)
                } else {
                    Ok(Fixed::Derived(function, typed.ty))
                };
            }
        }
        if value.is_none()
            && is_closed
            && !typed.ty.is_handle()
            && !self.types().is_specialized(typed.ty)
        {
            // After an error, the function's code may be incomplete.
            if has_failed {
                return Err(Stop::Silent);
            }
            value = eval::constant(self.lower.module, function).map_err(|_| {
                self.fault(form, format!("{what} has no defined result without its guards"))
                    .help("compute it where `safety` is above 0")
            })?;
        }
        let value = Value::constant(value.ok_or_else(|| self.not_constant(form, what))?);
        Ok(Fixed::Constant(Argument::of(Typed { value, ..typed }, written)))
    }

    /// Checks a constant of the type `ty`. `what` names it in errors, such as "a uniform's `:value`". Lisp writes any
    /// sequence as `(vector ...)` or `#(...)`, so the numbers in those forms take the types of `ty`'s parts.
    pub(super) fn constant_of_type(&mut self, form: Form, ty: Type, what: &str) -> Checked<Typed> {
        let elements = match self.forms().datum(form) {
            Datum::Vector(elements) => Some(elements),
            _ => self.built_in_call(form, known::VECTOR),
        };
        let types = self.types();
        match (elements, types.part(ty, 0)) {
            (Some(elements), Some(part))
                if ty.is_array() && types.part_count(ty) == Some(elements.len() as u32) =>
            {
                let parts = elements
                    .iter()
                    .map(|element| self.constant_of_type(element, part, what))
                    .collect::<Checked<Vec<_>>>()?;
                Ok(self.lower.assemble(ty, &parts))
            }
            (Some(elements), _) if ty.rows() > 1 => {
                let parts = elements
                    .iter()
                    .map(|element| self.constant(element, what))
                    .collect::<Checked<Vec<_>>>()?;
                Ok(self.construct(ty, form, &parts)?)
            }
            _ => {
                let argument = self.constant(form, what)?;
                Ok(self.lower.expect(argument, ty, |_| what.replacen("a ", "the ", 1))?)
            }
        }
    }

    #[cold]
    pub(in crate::check) fn not_constant(&self, form: Form, what: &str) -> Fault {
        self.fault(
            form,
            format!("{what} must be a constant, and this is computed as the shader runs"),
        )
        .help("write a number, a name of `defconstant`, or built-in functions of constants")
    }

    pub(in crate::check) fn written_integer(&mut self, form: Form, what: &str) -> Checked<i128> {
        let argument = self.constant(form, what)?;
        self.integer_of(argument, form, what)
    }

    pub(super) fn integer_of(&self, argument: Argument, form: Form, what: &str) -> Checked<i128> {
        let integer = match argument.single {
            Single::Literal(literal) => self.forms().number(literal).as_integer(),
            Single::Value(typed) if typed.ty == Type::BOOL => None,
            Single::Value(typed) => self.lower.known_integer(typed).map(i128::from),
        };
        let refusal =
            || format!("{what} must be an integer, and this is {}", self.lower.describe(argument));
        integer.ok_or_else(|| {
            self.fault(form, refusal()).help("write a whole number, with no decimal point").into()
        })
    }

    pub(in crate::check) fn written_count(
        &mut self,
        form: Form,
        range: RangeInclusive<u32>,
        what: &str,
    ) -> Checked<u32> {
        let integer = self.written_integer(form, what)?;
        self.count_within(integer, form, range, what)
    }

    pub(super) fn count_within(
        &self,
        integer: i128,
        form: Form,
        range: RangeInclusive<u32>,
        what: &str,
    ) -> Checked<u32> {
        u32::try_from(integer).ok().filter(|count| range.contains(count)).ok_or_else(|| {
            let help = format!("write an integer from {} to {}", range.start(), range.end());
            self.fault(form, format!("{what} cannot be {integer}")).help(help).into()
        })
    }
}
