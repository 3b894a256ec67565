//! Forms whose value is known when they are checked: `defconstant`, lengths, counts and keys.

use std::ops::RangeInclusive;

use clsl_base::{Fault, Id, known};
use clsl_ir::ir::{Effect, Instruction, Op, ValueKind};

use crate::check::{Checked, Checker, Stop};
use crate::definitions::Definition;
use crate::lower::{Argument, Count, Single};
use crate::syntax::{Datum, Form};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn define_constant(&mut self, id: Id<Definition>) -> Checked<Single> {
        let usage = "(defconstant +name+ value [documentation])";
        let form = self.documented_value(&self.definitions.all[id], usage)?;
        let value = self.constant(form, "the value of `defconstant`")?;
        if let Some(count) = self.lower.count_at(value.form) {
            self.catalog
                .counts
                .insert(id, Count { is_named: true, unless_assigned: None, ..count });
        }
        Ok(value.single)
    }

    /// A number written in the code, or a value made of such. `what` is as in "a length".
    pub(in crate::check) fn constant(&mut self, form: Form, what: &str) -> Checked<Argument> {
        if let Datum::Number(literal) = self.forms().datum(form) {
            return Ok(Argument { single: Single::Literal(literal), form });
        }
        // In a function of its own, so that a form that is no constant leaves no code behind.
        self.enter_frame(known::MAIN, 0);
        let (writes, argument) = (self.code.writes, self.single(form));
        let has_effect =
            |op: Op| op != Op::Store && (op.effect() == Effect::Writes || op == Op::Loop);
        let (is_computed, function) = (self.has_read_outside(), self.abandon_frame());
        let stores_outside = |store: &Instruction| {
            store.op == Op::Store
                && !matches!(function.operands(store)[0].kind(), ValueKind::Local(_))
        };
        if writes != self.code.writes
            || function.instructions.iter().any(|it| has_effect(it.op) || stores_outside(it))
        {
            self.recover(argument);
            return Err(self.not_constant(form, what).into());
        }
        match argument {
            Ok(Argument { single: Single::Value(typed), .. })
                if is_computed || typed.value.as_constant().is_none() =>
            {
                Err(self.not_constant(form, what).into())
            }
            Err(Stop::Silent) if !self.context.failed => Err(self.not_constant(form, what).into()),
            other => other,
        }
    }

    #[cold]
    pub(in crate::check) fn not_constant(&self, form: Form, what: &str) -> Fault {
        self.fault(form, format!("{what} must be a constant, and this is computed as the shader runs"))
            .help("write a number, a name of `defconstant`, arithmetic of numbers, or a constructor of constants")
    }

    pub(in crate::check) fn written_integer(&mut self, form: Form, what: &str) -> Checked<i128> {
        let argument = self.constant(form, what)?;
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
        u32::try_from(integer).ok().filter(|count| range.contains(count)).ok_or_else(|| {
            let help = format!("write an integer from {} to {}", range.start(), range.end());
            self.fault(form, format!("{what} cannot be {integer}")).help(help).into()
        })
    }
}
