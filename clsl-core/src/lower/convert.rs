//! Conversions between kinds of numbers, and the advice that names them.

use clsl_base::{Each, Help};
use clsl_ir::ir::Op;

use super::{Argument, Lower, Typed};
use crate::types::{Scalar, Type};

impl Lower<'_> {
    /// Reinterprets an integer's bits as `scalar`. Nothing is built if it already has that type.
    pub fn reinterpret(&mut self, value: Typed, scalar: Scalar) -> Typed {
        let ty = value.ty.with_scalar(scalar);
        if ty == value.ty { value } else { self.op(Op::Bitcast, ty, [value]) }
    }

    /// Converts any number to the nearest floats of the type `scalar`, keeping its shape.
    pub fn float_of(&mut self, value: Typed, scalar: Scalar) -> Typed {
        let ty = value.ty.with_scalar(scalar);
        match value.ty.scalar() {
            _ if value.ty == ty => value,
            _ if scalar == Scalar::Half && !ty.is_matrix() => self.half_of(value),
            Some(Scalar::Complex | Scalar::DoubleComplex) => {
                let kind =
                    if scalar == Scalar::Float { Scalar::Complex } else { Scalar::DoubleComplex };
                self.float_of(value.erased(), scalar).retyped(Type::of(kind))
            }
            Some(Scalar::Pair) => {
                let high = self.part(value.erased(), 0);
                if scalar == Scalar::Float {
                    return high;
                }
                let low = self.part(value.erased(), 1);
                let (high, low) = (self.float_of(high, scalar), self.float_of(low, scalar));
                self.binary(Op::Add, high, low)
            }
            _ if ty.is_matrix() => self.by_part(ty, |lower, index| {
                let column = lower.part(value, index);
                lower.float_of(column, scalar)
            }),
            _ => self.op(Op::Convert, ty, [value]),
        }
    }

    /// Converts floats to `:int`, rounding towards zero and saturating. A NaN gives 0. `unrounded` is the value that
    /// `whole` was rounded from, or `whole` itself.
    pub fn integer_of(&mut self, whole: Typed, unrounded: Typed) -> Typed {
        let ty = whole.ty.with_scalar(Scalar::Int);
        let fitting = match whole.ty.has(Scalar::Float) {
            _ if !self.guarded => whole,
            true => return self.saturated(whole, unrounded),
            false => self.clamped_double(whole, i32::MIN.into(), i32::MAX.into()),
        };
        self.op(Op::Convert, ty, [fitting])
    }

    /// Converts floats to `:uint`, rounding towards zero and saturating. A NaN gives 0.
    pub fn unsigned_of(&mut self, float: Typed) -> Typed {
        let ty = float.ty.with_scalar(Scalar::Uint);
        if !self.guarded {
            return self.op(Op::Convert, ty, [float]);
        }
        if float.ty.has(Scalar::Double) {
            let fitting = self.clamped_double(float, 0.0, u32::MAX.into());
            return self.op(Op::Convert, ty, [fitting]);
        }
        // As unsigned bits, the floats that fit come first, then the larger ones up to infinity,
        // and then the NaNs and the negative floats.
        let bits = self.reinterpret(float, Scalar::Uint);
        let is_outside = self.against(Op::GreaterEqual, bits, 4_294_967_296f32.to_bits());
        let inside = self.replace(is_outside, 0, float);
        let integer = self.op(Op::Convert, ty, [inside]);
        let is_positive = self.against(Op::LessEqual, bits, f32::INFINITY.to_bits());
        let is_large = self.binary(Op::And, is_outside, is_positive);
        self.replace(is_large, u32::MAX, integer)
    }

    /// Doubles kept between two bounds, with 0 in place of a NaN.
    fn clamped_double(&mut self, double: Typed, low: f64, high: f64) -> Typed {
        let is_nan = self.op(Op::IsNan, double.ty.with_scalar(Scalar::Bool), [double]);
        let number = self.replace(is_nan, 0, double);
        let [low, high] = [low, high].each(|end| self.constant(double.ty, end));
        self.op(Op::Clamp, double.ty, [number, low, high])
    }

    /// Converts floats to `:int` with saturation. It tests bits, because `IsNan` makes the whole stage preserve NaNs
    /// and signed zeros, which slows all of its arithmetic.
    fn saturated(&mut self, whole: Typed, unrounded: Typed) -> Typed {
        let bits = self.reinterpret(unrounded, Scalar::Int);
        let magnitude = self.against(Op::LogAnd, bits, i32::MAX);
        let is_far = self.against(Op::GreaterEqual, magnitude, (-(i32::MIN as f32)).to_bits());
        let near = self.replace(is_far, 0, whole);
        let integer = self.op(Op::Convert, bits.ty, [near]);
        let sign = self.against(Op::ShiftRight, bits, 31);
        let end = self.against(Op::LogXor, sign, i32::MAX);
        let is_nan = self.against(Op::Greater, magnitude, f32::INFINITY.to_bits());
        let far = self.replace(is_nan, 0, end);
        self.select(is_far, far, integer)
    }

    /// Help that says how to convert `argument` to the type `wanted`, if there is a simple way.
    #[cold]
    pub fn conversion_advice(&self, argument: Argument, wanted: Type) -> Option<Help> {
        let found = argument.ty().unwrap_or(wanted.component());
        if let Some(enumeration) = self.types().enumeration(wanted) {
            return Some(
                format!("write {}", self.list_keywords(&enumeration.members, "or")).into(),
            );
        }
        // The value that `incf` stores has no form in the source, so no conversion can be wrapped around it.
        let is_sum = self
            .forms
            .call(argument.form)
            .is_some_and(|(head, _)| matches!(self.name(head), "incf" | "decf"));
        if self.keywords_of(found).is_some() || is_sum {
            return None;
        }
        let rewritten = converted(HOLE.into(), found, wanted)?;
        let help = format!(
            "nothing converts silently: write `{}`",
            rewritten.replace(HOLE, &self.brief(argument.form))
        );
        Some(match rewritten.split_once(HOLE).filter(|(_, after)| !after.contains(HOLE)) {
            Some((before, after)) => self.wrapping(help, argument.form, [before, after]),
            None => help.into(),
        })
    }
}

/// A placeholder for the user's form, in the text of a conversion that wraps it.
const HOLE: &str = "\0";

/// The text of a form that converts `form` from the type `found` to the type `wanted`.
fn converted(form: String, found: Type, wanted: Type) -> Option<String> {
    let (from, to, constructor) = (found.scalar()?, wanted.scalar()?, wanted.keyword()?);
    Some(match (from, to) {
        _ if found == wanted => form,
        _ if found.is_scalar() && !wanted.is_scalar() => {
            format!("({constructor} {})", converted(form, found, wanted.component())?)
        }
        (Scalar::Enum, _) => converted(format!("(uint {form})"), Type::UINT, wanted)?,
        (_, Scalar::Enum) => return None,
        (_, Scalar::Bool) if found.is_scalar() => format!("(/= {form} 0)"),
        (Scalar::Bool, Scalar::Bool) if wanted.is_scalar() => format!("(every #'identity {form})"),
        (Scalar::Bool, Scalar::Int) if found.is_scalar() => format!("(if {form} 1 0)"),
        (Scalar::Bool, Scalar::Float) if found.is_scalar() => format!("(if {form} 1.0 0.0)"),
        (Scalar::Bool, _) if found.is_scalar() => format!("(if {form} (the :{constructor} 1) 0)"),
        _ if from == to && found.is_matrix() && wanted.is_matrix() => {
            format!("({constructor} {form})")
        }
        _ if from == to && found.is_vector() && wanted.columns() == 1 => match wanted.rows() {
            1 => format!("(x {form})"),
            rows if rows < found.rows() => {
                format!("(swizzle {form} :{})", &"xyzw"[..rows as usize])
            }
            // A fourth component is a position's w or a colour's alpha, and neither should be 0.
            rows => format!(
                "({constructor} {form}{})",
                &" 0 0 1"[(found.rows() as usize - 1) * 2..(rows as usize - 1) * 2]
            ),
        },
        _ if found.with_scalar(to) != wanted => return None,
        (Scalar::Bool, _) | (_, Scalar::Bool) => return None,
        _ if from.is_integer() && to.is_integer() => format!("({} {form})", to.name()),
        (Scalar::Double, Scalar::Float) | (Scalar::DoubleComplex, Scalar::Complex) => {
            format!("(float {form} 1.0)")
        }
        (Scalar::Complex, Scalar::DoubleComplex) => format!("(float {form} 1d0)"),
        (Scalar::Complex | Scalar::DoubleComplex, _) => {
            converted(format!("(realpart {form})"), found.erased().component(), wanted)?
        }
        (_, Scalar::Float) => format!("(float {form})"),
        (_, Scalar::Double) => format!("(float {form} 1d0)"),
        (_, Scalar::Pair) => format!("(dfloat {form})"),
        (_, Scalar::Int) => format!("(truncate {form})"),
        (_, Scalar::Half) => format!("(half {form})"),
        (
            _,
            Scalar::Int8
            | Scalar::Uint8
            | Scalar::Int16
            | Scalar::Uint16
            | Scalar::Uint
            | Scalar::Int64
            | Scalar::Uint64,
        ) => format!("(truncate-to :{} {form})", to.name()),
        (_, Scalar::Complex | Scalar::DoubleComplex) => {
            format!("(complex {})", converted(form, found, wanted.erased().component())?)
        }
    })
}
