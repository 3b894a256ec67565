//! Addition, subtraction and multiplication that also return the overflow. The IR has them for 32 bits only.

use clsl_base::Each;
use clsl_ir::ir::Op;

use super::Call;
use crate::lower::{Argument, Expression, Lower, Typed};

/// Applies `op`, which gives a struct of two members, and returns those as two values.
fn by_operation(lower: &mut Lower, call: &Call, op: Op) -> Expression {
    let tuple = lower.tuple(&[call.result; 2]);
    let halves = lower.op(op, tuple, [call.arguments[0], call.arguments[1]]);
    lower.unpack(halves, call.form)
}

fn both(lower: &mut Lower, call: &Call, values: [Typed; 2]) -> Expression {
    lower.values(&values.each(|value| Argument::of(value, call.form)))
}

/// Returns two values: `wrapped`, and a carry that is 1 where `has_wrapped` is true and 0 elsewhere.
fn with_carry(lower: &mut Lower, call: &Call, wrapped: Typed, has_wrapped: Typed) -> Expression {
    let zero = lower.zero(call.result);
    let carry = lower.replace(has_wrapped, 1, zero);
    both(lower, call, [wrapped, carry])
}

pub(super) fn add(lower: &mut Lower, call: &Call) -> Expression {
    if call.result.width() == 32 {
        return by_operation(lower, call, Op::AddCarry);
    }
    let sum = lower.binary(Op::Add, call.arguments[0], call.arguments[1]);
    let has_wrapped = lower.binary(Op::Less, sum, call.arguments[0]);
    with_carry(lower, call, sum, has_wrapped)
}

pub(super) fn subtract(lower: &mut Lower, call: &Call) -> Expression {
    if call.result.width() == 32 {
        return by_operation(lower, call, Op::SubtractBorrow);
    }
    let [difference, has_wrapped] =
        [Op::Subtract, Op::Less].each(|op| lower.binary(op, call.arguments[0], call.arguments[1]));
    with_carry(lower, call, difference, has_wrapped)
}

pub(super) fn multiply(lower: &mut Lower, call: &Call) -> Expression {
    let (a, b) = (call.arguments[0], call.arguments[1]);
    let halves = match call.result.width() {
        32 => return by_operation(lower, call, Op::MultiplyExtended),
        64 => [lower.binary(Op::Multiply, a, b), high_half(lower, a, b)],
        width => {
            let [a, b] = [a, b].each(|factor| lower.widen(factor));
            let product = lower.binary(Op::Multiply, a, b);
            let high = lower.against(Op::ShiftRight, product, width);
            [product, high].each(|half| lower.resize(half, call.result))
        }
    };
    both(lower, call, halves)
}

/// The high 64 bits of a product, by long multiplication of words.
fn high_half(lower: &mut Lower, a: Typed, b: Typed) -> Typed {
    let split = |lower: &mut Lower, value: Typed| {
        let value = lower.with_sign(value, false);
        [lower.against(Op::LogAnd, value, u32::MAX), lower.against(Op::ShiftRight, value, 32)]
    };
    // The product of two 32-bit words, plus another word, cannot overflow 64 bits.
    let multiply_add = |lower: &mut Lower, a, b, carried| {
        let product = lower.binary(Op::Multiply, a, b);
        lower.binary(Op::Add, product, carried)
    };
    let ([a_low, a_high], [b_low, b_high]) = (split(lower, a), split(lower, b));
    let lowest = lower.binary(Op::Multiply, a_low, b_low);
    let [_, carried] = split(lower, lowest);
    let middle = multiply_add(lower, a_high, b_low, carried);
    let [carried, first_carry] = split(lower, middle);
    let middle = multiply_add(lower, a_low, b_high, carried);
    let [_, second_carry] = split(lower, middle);
    let carries = lower.binary(Op::Add, first_carry, second_carry);
    let unsigned = multiply_add(lower, a_high, b_high, carries);

    let mut high = lower.with_sign(unsigned, a.ty.is_signed());
    // A negative factor was taken as 2^64 more than it is, which added the other factor to the high half.
    for (factor, other) in [(a, b), (b, a)] {
        if factor.ty.is_signed() {
            let sign = lower.against(Op::ShiftRight, factor, 63);
            let excess = lower.binary(Op::LogAnd, sign, other);
            high = lower.binary(Op::Subtract, high, excess);
        }
    }
    high
}
