//! Constants and lengths of arrays that are derived from specializations.

use clsl_base::{DiagnosticKind, Fault, Id};
use clsl_ir::ir::{Effect, Function, Op, Role, ValueKind};
use clsl_ir::types::{FORMULA_DEPTH, FORMULA_TERMS, Formula, SPECIALIZED_BYTES};

use super::constant::Fixed;
use super::formula::formula_of;
use crate::check::code::Built;
use crate::check::{Checked, Checker, Origin, Routine, Singleton};
use crate::lower::{Argument, Typed};
use crate::syntax::Form;
use crate::types::Type;

const WHAT: &str = "an array's length";

/// An array's length, as it is written.
#[derive(Clone, Copy)]
pub(in crate::check) enum WrittenLength {
    Count(u32),
    Specialized(Formula, Form),
}

impl Checker<'_> {
    /// Whether `function` reads a specialization, and no other input or resource of a shader.
    pub(super) fn is_derived(&self, function: &Function) -> bool {
        let mut is_derived = false;
        for instruction in &function.instructions {
            let Some(&first) = function.operands(instruction).first() else { continue };
            match (instruction.op, function.pointer_root(first).kind()) {
                (Op::Call, ValueKind::Function(callee)) => {
                    is_derived |= self.catalog.derived.contains_key(&callee)
                }
                (op, _) if op.effect() != Effect::Reads => {}
                (_, ValueKind::Local(_)) => {}
                (_, ValueKind::Global(global)) => match self.lower.module.globals[global].role {
                    Role::Specialization { .. } => is_derived = true,
                    _ if matches!(
                        self.catalog.origin(global),
                        Origin::Singleton(Singleton::Table(_))
                    ) => {}
                    _ => return false,
                },
                _ => return false,
            }
        }
        is_derived
    }

    /// Makes a derived constant, which is a function that each use calls.
    pub(super) fn derived_constant(&mut self, function: Function, ty: Type) -> Id<Routine> {
        self.catalog.operations += function.instructions.len();
        let function = self.lower.module.functions.push(function);
        self.catalog.derived.insert(function, ());
        self.routine(Built::of_no_parameters(function, ty))
    }

    pub(in crate::check) fn written_length(&mut self, form: Form) -> Checked<WrittenLength> {
        let (function, ty) = match self.fixed(form, WHAT)? {
            Fixed::Constant(argument) => return self.length_of_constant(argument, form),
            Fixed::Derived(function, ty) => (function, ty),
        };
        if !matches!(ty, Type::INT | Type::UINT) {
            let message = format!(
                "{WHAT} must be an `:int` or a `:uint`, and this is {}",
                self.lower.spell(ty)
            );
            return Err(self
                .fault(form, message)
                .help("derive it from integer specializations")
                .into());
        }
        let Some(formula) = formula_of(self.lower.module, &function) else {
            return Err(self
                .fault(form, "a pipeline cannot work this length out from its specializations")
                .help("use only arithmetic, comparisons and `if` on `:int`, `:uint` and `:bool`, or make the length a specialization of its own")
                .into());
        };
        let formulas = &self.lower.module.types.formulas;
        if !formulas.is_within_limits(formula) {
            let message = format!(
                "this length is past the limit of {FORMULA_TERMS} operations and operands, {FORMULA_DEPTH} deep"
            );
            let help = "work it out on the host, and make it a specialization of its own";
            return Err(self.fault(form, message).kind(DiagnosticKind::Limit).help(help).into());
        }
        match formulas.as_number(formula) {
            Some(count) => {
                let count = self.lower.constant(ty, count);
                self.length_of_constant(Argument::of(count, form), form)
            }
            None => Ok(WrittenLength::Specialized(formula, form)),
        }
    }

    fn length_of_constant(&mut self, argument: Argument, form: Form) -> Checked<WrittenLength> {
        let integer = self.integer_of(argument, form, WHAT)?;
        Ok(WrittenLength::Count(self.count_within(integer, form, 1..=u32::MAX, WHAT)?))
    }

    pub(in crate::check) fn array_of_length(
        &mut self,
        element: Type,
        length: WrittenLength,
        form: Form,
    ) -> Result<Type, Fault> {
        let (formula, written) = match length {
            WrittenLength::Count(count) => return self.array_of(element, Some(count), form),
            WrittenLength::Specialized(formula, written) => (formula, written),
        };
        let ty = Type::specialized_array(&mut self.lower.module.types, element, formula);
        let types = &self.lower.module.types;
        let default = types.formulas.value(formula);
        if types
            .specialized_length(ty.ir())
            .is_some_and(|own| types.formulas.value(own.usable) != default)
        {
            let message =
                format!("with the specializations' defaults, this length is {}", default as i32);
            let help = format!(
                "choose defaults that make the length 0 or more, and the array at most {} KiB",
                SPECIALIZED_BYTES >> 10
            );
            return Err(self.fault(written, message).help(help));
        }
        self.use_lengths(ty);
        self.within_limits(ty, form)
    }

    /// Records that the code being checked needs the specializations that the lengths in `ty` depend on.
    #[inline]
    pub(in crate::check) fn use_lengths(&mut self, ty: Type) {
        if ty.is_array() && self.types().is_specialized(ty) {
            for (id, _) in self.lower.module.types.specializations(ty.ir()) {
                self.context.uses.read(Id::new(id as usize));
            }
        }
    }

    /// The number of elements that code may index in an array, if its length depends on specializations.
    pub(in crate::check) fn usable_length(&mut self, ty: Type) -> Option<Typed> {
        let length = self.lower.module.types.specialized_length(ty.ir())?;
        self.use_lengths(ty);
        Some(self.lower.formula(length.usable))
    }

    /// Returns an index that is always inside a specialized array. A constant index may be past the end, and a target
    /// would refuse that even under a guard.
    pub(in crate::check) fn index_within(&mut self, ty: Type, index: Typed) -> Typed {
        match self.lower.module.types.specialized_length(ty.ir()) {
            Some(length) if index.value.as_constant().is_some() => {
                let declared = self.lower.formula(length.declared);
                let last = self.lower.against(Op::Subtract, declared, 1);
                self.lower.binary(Op::Min, index, last)
            }
            _ => index,
        }
    }
}
