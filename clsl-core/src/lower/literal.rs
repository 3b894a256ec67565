//! Converts literals to the types that they are used as.

use clsl_base::{Each, Fault, Topic};
use clsl_ir::ir::Value;
use clsl_types::F16;

use super::{Argument, Lower, Single, Typed, has_floats};
use crate::number::{Number, Operator, Real};
use crate::syntax::{Form, Forms, Literal};
use crate::types::{Scalar, Type};

/// The bits of a scalar, or of the two halves of a pair or a complex number.
type Encoded = (u64, Option<u64>);

pub(super) fn encode_real(real: Real, scalar: Scalar) -> Option<u64> {
    let exactly = |digits| match real {
        Real::Rational(ratio) => {
            Some(ratio.nearest(digits)).filter(|(_, exact)| *exact).map(|n| n.0)
        }
        Real::Single(_) | Real::Double(_) => Some(real.to_f64()),
    };
    match (scalar, real) {
        _ if scalar.is_integer() => {
            let (integer, (least, most)) = (real.as_integer()?, scalar.part().range()?);
            (least..=most).contains(&integer).then(|| scalar.part().wrap(integer))
        }
        // A float literal is rounded to a half. An integer or a ratio must be exact, as for any other float type.
        (Scalar::Half, _) => {
            let (number, half) = (exactly(f64::MANTISSA_DIGITS)?, scalar.part());
            let nearest = half.float(half.round(number));
            let may_round = !matches!(real, Real::Rational(_)) && nearest.is_finite();
            (nearest == number || may_round).then(|| half.round(number))
        }
        (Scalar::Float, Real::Rational(_) | Real::Single(_)) => {
            Some((exactly(f32::MANTISSA_DIGITS)? as f32).to_bits().into())
        }
        (Scalar::Double, _) => Some(exactly(f64::MANTISSA_DIGITS)?.to_bits()),
        _ => None,
    }
}

/// Encodes a real as a float pair. A double becomes the nearest pair, and any other real must be exact.
fn encode_pair(real: Real) -> Option<Encoded> {
    let high = Some(real.to_f32()).filter(|high| high.is_finite())?;
    let low = match real {
        Real::Rational(_) => {
            let exact_high = Real::Rational(Real::Single(high).to_ratio().ok()?);
            encode_real(real.apply(Operator::Subtract, exact_high).ok()?, Scalar::Float)?
        }
        Real::Single(_) | Real::Double(_) => {
            ((real.to_f64() - f64::from(high)) as f32).to_bits().into()
        }
    };
    Some((high.to_bits().into(), Some(low)))
}

fn encode(forms: &Forms, literal: Literal, scalar: Scalar) -> Option<Encoded> {
    match (literal, scalar) {
        (Literal::Single(value), Scalar::Float) => return Some((value.to_bits().into(), None)),
        (Literal::Integer(value), Scalar::Int) => return Some(((value as u32).into(), None)),
        _ => {}
    }
    let number = forms.number(literal);
    let (real, imaginary) = number.parts();
    let parts = |part| Some((encode_real(real, part)?, Some(encode_real(imaginary, part)?)));
    match scalar {
        Scalar::Complex => parts(Scalar::Float),
        Scalar::DoubleComplex => parts(Scalar::Double),
        Scalar::Pair => encode_pair(number.real().ok()?),
        Scalar::Enum => None,
        Scalar::Bool
        | Scalar::Int8
        | Scalar::Uint8
        | Scalar::Int16
        | Scalar::Uint16
        | Scalar::Int
        | Scalar::Uint
        | Scalar::Int64
        | Scalar::Uint64
        | Scalar::Half
        | Scalar::Float
        | Scalar::Double => Some((encode_real(number.real().ok()?, scalar)?, None)),
    }
}

/// Whether the scalar type `ty` holds the number.
pub(crate) fn fits(forms: &Forms, literal: Literal, ty: Type) -> bool {
    ty.is_scalar() && ty.scalar().and_then(|scalar| encode(forms, literal, scalar)).is_some()
}

/// The default type of literals that are combined only with each other, by Lisp's rules of
/// contagion. They may still not fit it.
pub(crate) fn natural_type(forms: &Forms, literals: impl Iterator<Item = Literal>) -> Type {
    let (mut float, mut double, mut complex) = (false, false, false);
    let (mut least, mut most) = (0, 0);
    for number in literals.map(|literal| forms.number(literal)) {
        let integer = number.as_integer().unwrap_or(0);
        (least, most) = (least.min(integer), most.max(integer));
        float |= number.as_integer().is_none();
        double |= matches!(number.parts().0, Real::Double(_));
        complex |= matches!(number, Number::Complex(..));
    }
    Type::of(match (complex, double) {
        (true, true) => Scalar::DoubleComplex,
        (true, false) => Scalar::Complex,
        (false, true) => Scalar::Double,
        _ if float => Scalar::Float,
        _ => return holder_of(least, most),
    })
}

/// The default type for integers from `least` to `most`. They may still not fit it.
pub(crate) fn holder_of(least: i128, most: i128) -> Type {
    Type::of(if most > i64::MAX.into() {
        Scalar::Uint64
    } else if most > u32::MAX.into() || least < i32::MIN.into() {
        Scalar::Int64
    } else if most > i32::MAX.into() {
        Scalar::Uint
    } else {
        Scalar::Int
    })
}

impl Lower<'_> {
    /// The number as a constant of the scalar type `ty`.
    pub fn fit(&mut self, literal: Literal, ty: Type, form: Form) -> Result<Typed, Fault> {
        if let Some(count) = self.count_at(form).filter(|_| has_floats(ty)) {
            return Err(self.count_as_float(count));
        }
        let scalar = ty.scalar().filter(|_| ty.is_scalar());
        let Some(encoded) = scalar.and_then(|scalar| encode(self.forms, literal, scalar)) else {
            return Err(self.misfit(literal, ty, form));
        };
        let constants = &mut self.module.constants;
        let id = match encoded {
            (bits, None) => constants.scalar(ty.ir(), bits),
            (first, Some(second)) => {
                let parts =
                    [first, second].each(|bits| constants.scalar(ty.ir().component(), bits));
                constants.composite(ty.ir(), &parts)
            }
        };
        Ok(Typed { value: Value::constant(id), ty })
    }

    /// The argument as a typed value. A literal gets its default type.
    pub fn typed(&mut self, argument: Argument) -> Result<Typed, Fault> {
        match argument.single {
            Single::Value(typed) => Ok(typed),
            Single::Literal(literal) => {
                self.fit(literal, natural_type(self.forms, [literal].into_iter()), argument.form)
            }
        }
    }

    /// Checks that `argument` has the type `ty`, or converts a literal to it. `role` names the
    /// value in errors, such as "the slot `color`".
    pub fn expect(
        &mut self,
        argument: Argument,
        ty: Type,
        role: impl FnOnce(&Self) -> String,
    ) -> Result<Typed, Fault> {
        match argument.single {
            Single::Value(typed) if typed.ty == ty => Ok(typed),
            _ if ty.is_address()
                && self.forms.symbol(argument.form) == Some(clsl_base::known::NIL) =>
            {
                Ok(self.zero(ty))
            }
            Single::Literal(literal)
                if ty.is_scalar() && ty != Type::BOOL && !ty.has(Scalar::Enum) =>
            {
                self.fit(literal, ty, argument.form)
            }
            Single::Value(typed)
                if ty.has(Scalar::Enum) && self.keywords_of(typed.ty).is_some() =>
            {
                self.fit_keyword(typed, ty, argument.form)
            }
            Single::Value(typed) if self.may_become(argument, ty) => Ok(self.adapt(typed, ty)),
            Single::Literal(_) | Single::Value(_) => Err(self.mismatch(argument, ty, &role(self))),
        }
    }

    #[cold]
    pub fn mismatch(&self, argument: Argument, ty: Type, role: &str) -> Fault {
        if let Some(count) = self.count_at(argument.form).filter(|_| has_floats(ty)) {
            return self.count_as_float(count);
        }
        let message =
            format!("{role} must be {}, and this is {}", self.spell(ty), self.describe(argument));
        let no_conversion = || match argument.ty().is_some_and(Type::is_address) && !ty.is_address()
        {
            true if ty == Type::BOOL => {
                format!("write `(not (null {}))`", self.brief(argument.form))
            }
            true => format!(
                "write `(deref {})` for what the pointer reaches",
                self.brief(argument.form)
            ),
            false => format!("give it a {}, or change the type that is declared", self.spell(ty)),
        };
        let has = |scalar| ty.has(scalar) || argument.ty().is_some_and(|found| found.has(scalar));
        let topic = if has(Scalar::Int) && has(Scalar::Float) {
            Topic::IntegerMeetsFloat
        } else {
            Topic::Other
        };
        let help = self.conversion_advice(argument, ty).unwrap_or_else(|| no_conversion().into());
        self.fault(argument.form, message).about(topic).help(help)
    }

    /// Describes an argument for a message: its type, or its value if it is a literal or a keyword.
    pub fn describe(&self, argument: Argument) -> String {
        match argument.single {
            Single::Literal(literal) => format!("the number {}", self.forms.number(literal)),
            Single::Value(typed) => match self.keywords_of(typed.ty) {
                Some(keywords) => format!("the keyword {}", self.list_keywords(keywords, "or")),
                None => self.spell(typed.ty),
            },
        }
    }

    #[cold]
    fn misfit(&self, literal: Literal, ty: Type, form: Form) -> Fault {
        let (number, name) = (self.forms.number(literal), self.spell(ty));
        let real = number.parts().0;
        let nearest = match ty.scalar() {
            Some(Scalar::Float | Scalar::Complex) => Real::Single(real.to_f32()),
            Some(Scalar::Half) => Real::Single(F16::from_f64(real.to_f64()).to_f32()),
            _ => Real::Double(real.to_f64()),
        };
        let integral = ty.scalar().is_some_and(Scalar::is_integer);
        let (message, help) = match (number, real) {
            (Number::Complex(..), _) if !ty.scalar().is_some_and(Scalar::is_complex) => (
                format!("{number} is a complex number, and {name} is wanted"),
                "take a part of it with `realpart` or `imagpart`".to_owned(),
            ),
            (Number::Complex(..), _) => (
                format!("{name} cannot hold {number} exactly"),
                "write its parts as floats of that kind".to_owned(),
            ),
            _ if integral && real.as_integer().is_some() => {
                (format!("{number} does not fit in {name}"), range_advice(ty))
            }
            _ if integral => (
                format!("{number} is no integer, and it meets {name} here"),
                "write an integer, or make the other value a float with `float`".to_owned(),
            ),
            _ if ty == Type::HALF && nearest.to_f64().is_infinite() => (
                format!("{number} is too large for {name}"),
                "the largest `:half` is 65504; compute with floats: `(float x)` makes one"
                    .to_owned(),
            ),
            _ if nearest.to_f64().is_infinite()
                || (ty == Type::PAIR && real.to_f32().is_infinite()) =>
            {
                (
                    format!("{number} is too large for {name}"),
                    "compute with doubles: `(float x 1d0)` makes one".to_owned(),
                )
            }
            (_, Real::Double(_)) => {
                let help =
                    format!("write `(float {} 1.0)` for the nearest `:float`", self.brief(form));
                return (self
                    .fault(form, format!("{number} is a double, and it meets {name} here")))
                .help(self.wrapping(help, form, ["(float ", " 1.0)"]));
            }
            _ if real.as_integer().is_some() => (
                format!("{name} cannot hold {number} exactly"),
                format!("write `{nearest}`, the nearest"),
            ),
            _ => (
                format!(
                    "{number} is a ratio that {name} cannot hold exactly, and shader code has no ratios"
                ),
                format!("write `{nearest}`, or divide floats"),
            ),
        };
        let topic = if ty.has(Scalar::Int) && real.as_integer().is_none() {
            Topic::IntegerMeetsFloat
        } else {
            Topic::Other
        };
        self.fault(form, message).about(topic).help(help)
    }
}

/// Says which integers the type `ty` holds, and how to get another into it.
fn range_advice(ty: Type) -> String {
    let scalar = ty.scalar().unwrap_or(Scalar::Int);
    let (name, (least, most)) = (scalar.name(), scalar.part().range().unwrap_or_default());
    let article = if scalar.is_signed() { "an" } else { "a" };
    let other = match (scalar.part().width(), scalar.is_signed()) {
        (32, true) => "a `:uint`",
        (32, false) => "an `:int`",
        _ => "any integer",
    };
    format!("{article} `:{name}` runs from {least} to {most}; `({name} n)` wraps {other} to one")
}
