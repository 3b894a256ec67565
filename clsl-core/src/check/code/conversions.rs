//! Checks the arguments of conversions: the names of types, and literals that may fit no type as they are written.

use clsl_base::Fault;

use super::special::Site;
use crate::builtins::TypeArgument;
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Argument, Single, Typed};
use crate::number::{Number, Real, Rounding};
use crate::syntax::Form;
use crate::types::{Scalar, Type};

impl Checker<'_> {
    /// The arguments of a call such as `truncate-to`: the zero of the named type, and the number after it.
    pub(super) fn arguments_with_type(
        &mut self,
        site: Site,
        usage: TypeArgument,
    ) -> Checked<Vec<Argument>> {
        let [type_form, form] = self.operands(site)?;
        let ty = self.any_type(type_form).map_err(|stop| match stop {
            Stop::Fault(fault) if self.variable_meaning(type_form).is_some() => {
                fault.help(format!("write the type first: `{}`", site.row.usage)).into()
            }
            other => other,
        })?;
        let number = match usage {
            TypeArgument::Saturates => {
                self.real_to_truncate(site.row.name, ty, [type_form, form])?
            }
            TypeArgument::Reinterprets => self.bits_to_cast(ty, [type_form, form])?,
        };
        Ok(vec![Argument::of(self.lower.zero(ty), type_form), number])
    }

    /// Checks the number of a `truncate-to`. A literal is converted here, since one such as 1/3
    /// fits no parameter type.
    fn real_to_truncate(
        &mut self,
        name: &str,
        ty: Type,
        [type_form, form]: [Form; 2],
    ) -> Checked<Argument> {
        let Some(scalar) = ty.scalar().filter(|scalar| scalar.is_integer()) else {
            let message =
                format!("`{name}` gives an integer, and this is {}", self.lower.spell(ty));
            let help = "write `:int` or `:uint`; `ftruncate` gives a whole float";
            return Err(self.fault(type_form, message).help(help).into());
        };
        let mut number = self.single(form)?;
        if let Some(real) =
            number.literal().and_then(|literal| self.forms().number(literal).real().ok())
        {
            number.single =
                Single::Value(self.lower.integer(ty.component(), truncated(real, scalar)));
        }
        let is_real = |found: &Type| {
            found.columns() == 1
                && found
                    .scalar()
                    .is_some_and(|scalar| scalar != Scalar::Bool && !scalar.is_complex())
        };
        let (message, help) = match number.ty().filter(is_real) {
            Some(found) if ty.is_scalar() || found.rows() == ty.rows() => return Ok(number),
            Some(found) => (
                format!(
                    "{} has {} components, and this has {}",
                    self.lower.spell(ty),
                    ty.rows(),
                    found.rows()
                ),
                format!(
                    "write {}, which keeps the number's shape",
                    self.lower.spell(ty.component())
                ),
            ),
            None => (
                format!("`{name}` cannot take {}", self.lower.describe(number)),
                "give it a real number, or a vector of those".to_owned(),
            ),
        };
        Err(self.fault(form, message).help(help).into())
    }

    fn bits_to_cast(&mut self, ty: Type, [type_form, form]: [Form; 2]) -> Checked<Argument> {
        let number = self.single(form)?;
        let is_plain = |ty: Type| {
            ty.columns() == 1
                && ty.scalar().is_some_and(|scalar| scalar.is_integer() || scalar.is_float())
        };
        for (own, form) in [(Some(ty), type_form), (number.ty(), form)] {
            if let Some(own) = own.filter(|own| !is_plain(*own)) {
                let message = format!("`bit-cast` cannot take {}", self.lower.spell(own));
                let help =
                    "it goes between integers, floats and vectors of those: cast a part at a time";
                return Err(self.fault(form, message).help(help).into());
            }
        }
        let (name, bits) = (self.lower.spell(ty), ty.bits());
        let (message, help) = match (number.ty(), number.literal()) {
            (Some(own), _) if own.bits() != bits => (
                format!("{name} has {bits} bits, and {} has {}", self.lower.spell(own), own.bits()),
                "give it a value of the same size; to keep a number's value, convert it instead",
            ),
            (_, Some(literal)) if !has_scalar_of(self.forms().number(literal), bits) => (
                format!("{name} has {bits} bits, and no such number has as many"),
                "give it a value of the same size, such as a vector",
            ),
            _ => return Ok(number),
        };
        Err(self.fault(form, message).help(help).into())
    }

    /// Converts the only argument to `scalar` at compile time, if that argument is a literal.
    pub(super) fn converted_literal(
        &mut self,
        scalar: Scalar,
        arguments: &[Argument],
    ) -> Result<Option<Typed>, Fault> {
        let &[Argument { single: Single::Literal(literal), form }] = arguments else {
            return Ok(None);
        };
        let (number, ty) = (self.forms().number(literal), Type::of(scalar));
        if scalar.is_integer() {
            return Ok(number.as_integer().map(|integer| self.lower.integer(ty, integer)));
        }
        let Ok(real) = number.real() else { return Ok(None) };
        let bits = scalar.part().round(real.to_f64());
        match scalar.part().float(bits).is_finite() {
            true => Ok(Some(self.lower.of_bits(ty, bits))),
            false => self.lower.fit(literal, ty, form).map(Some),
        }
    }
}

/// Whether there is a scalar type of `bits` bits for this kind of number, integer or float.
fn has_scalar_of(number: Number, bits: u32) -> bool {
    matches!(bits, 16 | 32 | 64) || bits == 8 && number.as_integer().is_some()
}

/// Rounds a real towards zero, and clamps it to the range of `scalar`.
fn truncated(real: Real, scalar: Scalar) -> i128 {
    let (least, most) = scalar.part().range().unwrap_or_default();
    // Only a number far outside the range, or very near zero, cannot be divided exactly.
    let whole = Rounding::Truncate
        .divide(real, Real::integer(1))
        .ok()
        .and_then(|(whole, _)| whole.as_integer());
    whole.unwrap_or(real.to_f64() as i128).clamp(least, most)
}
