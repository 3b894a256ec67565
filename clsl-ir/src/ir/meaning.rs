//! What each operation does to one component of its operands. The folder and the evaluator both use this.
//!
//! A scalar is represented by its bits in a `u64`. Integers are computed exactly and then wrap to their width. Floats
//! are computed as doubles and then rounded to their width. A double has over twice the digits of any narrower float,
//! so a sum, a product, a quotient or a root still rounds to the right one.

use super::Op;
use crate::types::{Scalar, ScalarKind};

/// Why a result is undefined.
pub type Undefined = &'static str;

/// The scalar types of an operation's first operand and of its result.
#[derive(Clone, Copy)]
pub struct Scalars {
    pub from: Scalar,
    pub to: Scalar,
}

/// Computes the bits of a result from the bits of up to three operands. Unneeded operands are ignored.
pub type Meaning = fn(Scalars, u64, u64, u64) -> Result<u64, Undefined>;

/// The meaning of an operation that works component by component, on operands of the type `from`.
pub fn of(op: Op, from: Scalar) -> Option<Meaning> {
    match from.kind() {
        ScalarKind::Bool | ScalarKind::Signed | ScalarKind::Unsigned => of_integers(op),
        ScalarKind::Float => of_floats(op),
    }
}

/// A [`Meaning`] from a formula of integers. `$own` names the scalar type of the operands.
macro_rules! integers {
    (|$own:pat_param, $($operand:ident),+| $formula:expr) => {
        |scalars, a, b, c| {
            let ($own, [$($operand,)+ ..]) = (scalars.from, [a, b, c]);
            $(let $operand = scalars.from.integer($operand);)+
            Ok(scalars.to.wrap($formula as i128))
        }
    };
}

#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
fn of_integers(op: Op) -> Option<Meaning> {
    let meaning: Meaning = match op {
        Op::Add => integers!(|_, a, b| a + b),
        Op::Subtract => integers!(|_, a, b| a - b),
        Op::Multiply => integers!(|_, a, b| a.wrapping_mul(b)),
        Op::Divide => integers!(|own, a, b| a / divisor(own, a, b)?),
        Op::Rem => integers!(|own, a, b| a % divisor(own, a, b)?),
        Op::Mod => integers!(|own, a, b| (a % divisor(own, a, b)? + b) % b),
        Op::Negate => integers!(|_, a| -a),
        Op::Abs => integers!(|_, a| a.abs()),
        Op::Sign => integers!(|_, a| a.signum()),
        Op::Min => integers!(|_, a, b| a.min(b)),
        Op::Max => integers!(|_, a, b| a.max(b)),
        Op::Clamp => integers!(|_, x, low, high| if low <= high {
            x.clamp(low, high)
        } else {
            return Err(CROSSED);
        }),
        Op::Equal => integers!(|_, a, b| a == b),
        Op::NotEqual => integers!(|_, a, b| a != b),
        Op::Less => integers!(|_, a, b| a < b),
        Op::LessEqual => integers!(|_, a, b| a <= b),
        Op::Greater => integers!(|_, a, b| a > b),
        Op::GreaterEqual => integers!(|_, a, b| a >= b),
        Op::And | Op::LogAnd => integers!(|_, a, b| a & b),
        Op::Or | Op::LogIor => integers!(|_, a, b| a | b),
        Op::LogXor => integers!(|_, a, b| a ^ b),
        Op::Not => integers!(|_, a| a ^ 1),
        Op::LogNot => integers!(|_, a| !a),
        Op::ShiftLeft => integers!(|own, a, count| a << shift(own, count)?),
        Op::ShiftRight => integers!(|own, a, count| a >> shift(own, count)?),
        Op::BitCount => integers!(|own, a| own.wrap(a).count_ones()),
        Op::FindMsb => integers!(|_, a| 127 - a.max(!a).leading_zeros() as i32),
        Op::FindLsb => integers!(|_, a| if a == 0 { -1 } else { a.trailing_zeros() as i32 }),
        Op::BitReverse => integers!(|own, a| own.wrap(a).reverse_bits() >> (64 - own.width())),
        Op::Dot4x8 => integers!(|own, a, b| dot_of_bytes(own, a, b)),
        Op::Convert => convert_integer,
        _ => return None,
    };
    Some(meaning)
}

fn dot_of_bytes(scalar: Scalar, a: i128, b: i128) -> i128 {
    let byte = Scalar::integer_of(scalar.is_signed(), 8);
    let mut sum = 0;
    for position in [0, 8, 16, 24] {
        sum += byte.integer(byte.wrap(a >> position)) * byte.integer(byte.wrap(b >> position));
    }
    sum
}

const CROSSED: Undefined = "this clamps to a low bound above the high";

fn divisor(scalar: Scalar, dividend: i128, divisor: i128) -> Result<i128, Undefined> {
    match divisor {
        0 => Err("this divides an integer by zero"),
        -1 if scalar.range().is_some_and(|(least, _)| dividend == least) => {
            Err("this quotient overflows")
        }
        _ => Ok(divisor),
    }
}

fn shift(scalar: Scalar, count: i128) -> Result<u32, Undefined> {
    let count = u32::try_from(count).ok().filter(|count| *count < scalar.width());
    count.ok_or("this shift is negative, or by all of the integer's bits")
}

/// A [`Meaning`] from a formula of floats, which gives a float or a boolean.
macro_rules! floats {
    (|$($operand:ident),+| $formula:expr) => {
        |scalars, a, b, c| {
            let [$($operand,)+ ..] = [a, b, c];
            $(let $operand = scalars.from.float($operand);)+
            Ok(scalars.to.round(f64::from($formula)))
        }
    };
}

/// A `Meaning` from a single-precision function of `libm`.
macro_rules! single {
    ($function:ident) => {
        floats!(|a| libm::$function(a as f32))
    };
}

#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
fn of_floats(op: Op) -> Option<Meaning> {
    let meaning: Meaning = match op {
        Op::Add => floats!(|a, b| a + b),
        Op::Subtract => floats!(|a, b| a - b),
        Op::Multiply | Op::VectorTimesScalar | Op::MatrixTimesScalar => floats!(|a, b| a * b),
        Op::Divide => floats!(|a, b| a / b),
        Op::Mod => floats!(|a, b| match libm::fmod(a, b) {
            rest if rest != 0.0 && (rest < 0.0) != (b < 0.0) => rest + b,
            rest => libm::copysign(rest, b),
        }),
        Op::Rem => floats!(|a, b| libm::fmod(a, b)),
        Op::Negate => |scalars, a, _, _| Ok(a ^ 1 << (scalars.from.width() - 1)),
        Op::Abs => floats!(|a| a.abs()),
        Op::Sign => floats!(|a| if a == 0.0 { a } else { a.signum() }),
        Op::Min => floats!(|a, b| a.min(b)),
        Op::Max => floats!(|a, b| a.max(b)),
        Op::Clamp => floats!(|x, low, high| if low > high {
            return Err(CROSSED);
        } else {
            x.max(low).min(high)
        }),
        Op::Floor => floats!(|a| libm::floor(a)),
        Op::Ceiling => floats!(|a| libm::ceil(a)),
        Op::Truncate => floats!(|a| libm::trunc(a)),
        Op::Round => floats!(|a| libm::roundeven(a)),
        Op::Sqrt => floats!(|a| a.sqrt()),
        Op::InverseSqrt => floats!(|a| 1.0 / a.sqrt()),
        Op::Exp => single!(expf),
        Op::Exp2 => single!(exp2f),
        Op::Log => single!(logf),
        Op::Log2 => single!(log2f),
        Op::Sin => single!(sinf),
        Op::Cos => single!(cosf),
        Op::Tan => single!(tanf),
        Op::Asin => single!(asinf),
        Op::Acos => single!(acosf),
        Op::Atan => single!(atanf),
        Op::Sinh => single!(sinhf),
        Op::Cosh => single!(coshf),
        Op::Tanh => single!(tanhf),
        Op::Asinh => single!(asinhf),
        Op::Acosh => single!(acoshf),
        Op::Atanh => single!(atanhf),
        // A GPU takes the logarithm of the base, so a negative base gives no result there either.
        Op::Power => {
            floats!(|a, b| if a < 0.0 { f32::NAN } else { libm::powf(a as f32, b as f32) })
        }
        Op::Atan2 => floats!(|y, x| libm::atan2f(y as f32, x as f32)),
        Op::Fma => fused_multiply_add,
        Op::Equal => floats!(|a, b| a == b),
        Op::NotEqual => floats!(|a, b| a != b),
        Op::Less => floats!(|a, b| a < b),
        Op::LessEqual => floats!(|a, b| a <= b),
        Op::Greater => floats!(|a, b| a > b),
        Op::GreaterEqual => floats!(|a, b| a >= b),
        Op::IsNan => floats!(|a| a.is_nan()),
        Op::IsInf => floats!(|a| a.is_infinite()),
        Op::Convert => convert_float,
        _ => return None,
    };
    Some(meaning)
}

/// A fused multiply-add. Floats use `fmaf`, since computing in doubles and then narrowing would round twice.
fn fused_multiply_add(scalars: Scalars, a: u64, b: u64, c: u64) -> Result<u64, Undefined> {
    let [a, b, c] = [scalars.from.float(a), scalars.from.float(b), scalars.from.float(c)];
    Ok(scalars.to.round(match scalars.from == Scalar::Float {
        true => libm::fmaf(a as f32, b as f32, c as f32).into(),
        false => libm::fma(a, b, c),
    }))
}

fn convert_integer(scalars: Scalars, a: u64, _: u64, _: u64) -> Result<u64, Undefined> {
    let integer = scalars.from.integer(a);
    if scalars.to == Scalar::Float {
        // Rounding a wide integer to a double first would round twice.
        return Ok((integer as f32).to_bits().into());
    }
    Ok(if scalars.to.is_float() {
        scalars.to.round(integer as f64)
    } else {
        scalars.to.wrap(integer)
    })
}

fn convert_float(scalars: Scalars, a: u64, _: u64, _: u64) -> Result<u64, Undefined> {
    let number = scalars.from.float(a);
    match scalars.to.range() {
        Some((least, most)) if number.is_nan() || !(least..=most).contains(&(number as i128)) => {
            Err("this float is out of its integer type's range")
        }
        Some(_) | None => Ok(scalars.to.round(number)),
    }
}

/// The operation with which an atomic or a subgroup operation combines two numbers. Any other operation maps to itself.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub fn combined_by(op: Op) -> Op {
    match op {
        Op::AtomicAdd | Op::ImageAtomicAdd | Op::SubgroupAdd => Op::Add,
        Op::AtomicSubtract | Op::ImageAtomicSubtract => Op::Subtract,
        Op::SubgroupMultiply => Op::Multiply,
        Op::AtomicMin | Op::ImageAtomicMin | Op::SubgroupMin => Op::Min,
        Op::AtomicMax | Op::ImageAtomicMax | Op::SubgroupMax => Op::Max,
        Op::AtomicAnd | Op::ImageAtomicAnd | Op::SubgroupAnd => Op::LogAnd,
        Op::AtomicOr | Op::ImageAtomicOr | Op::SubgroupOr => Op::LogIor,
        Op::AtomicXor | Op::ImageAtomicXor | Op::SubgroupXor => Op::LogXor,
        other => other,
    }
}

/// The bits of the number that leaves any other unchanged when `op` combines the two.
pub fn identity(op: Op, scalar: Scalar) -> u64 {
    match (op, scalar.range()) {
        (Op::Multiply, _) => scalar.round(1.0),
        (Op::Min, Some((_, most))) => scalar.wrap(most),
        (Op::Min, None) => scalar.round(f64::INFINITY),
        (Op::Max, Some((least, _))) => scalar.wrap(least),
        (Op::Max, None) => scalar.round(f64::NEG_INFINITY),
        (Op::LogAnd, _) => scalar.wrap(-1),
        _ => 0,
    }
}
