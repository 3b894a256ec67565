//! Counts, finds and reverses the bits of integers. Vulkan has these operations for 32 bits only, so a 64-bit integer
//! is processed as two words.

use clsl_base::Each;
use clsl_ir::ir::Op;

use super::Call;
use crate::lower::{Lower, Typed};
use crate::types::Scalar;

/// The low and the high words of 64-bit integers, as `:uint` values.
fn words(lower: &mut Lower, value: Typed) -> [Typed; 2] {
    let high = lower.against(Op::ShiftRight, value, 32);
    [value, high].each(|half| lower.wrap_to(half, Scalar::Uint))
}

/// Converts a count or an index, which may be -1, to the type of the call's result.
fn as_result(lower: &mut Lower, call: &Call, count: Typed) -> Typed {
    let count = lower.reinterpret(count, Scalar::Int);
    lower.wrap_to(count, call.result.scalar().unwrap_or(Scalar::Int))
}

/// Inverts the bits of a negative integer, so that the bits which differ from the sign bit are 1.
fn without_sign(lower: &mut Lower, value: Typed) -> Typed {
    if !value.ty.is_signed() {
        return value;
    }
    let sign = lower.against(Op::ShiftRight, value, value.ty.width() - 1);
    lower.binary(Op::LogXor, value, sign)
}

pub(super) fn logcount(lower: &mut Lower, call: &Call) -> Typed {
    let bits = without_sign(lower, call.arguments[0]);
    if bits.ty.width() == 32 {
        return lower.unary(Op::BitCount, bits);
    }
    let [low, high] = words(lower, bits).each(|word| lower.unary(Op::BitCount, word));
    let count = lower.binary(Op::Add, low, high);
    as_result(lower, call, count)
}

pub(super) fn integer_length(lower: &mut Lower, call: &Call) -> Typed {
    let value = call.arguments[0];
    if value.ty.width() == 32 {
        let highest = lower.unary(Op::FindMsb, value);
        return lower.against(Op::Add, highest, 1);
    }
    let bits = without_sign(lower, value);
    let [low, high] = words(lower, bits);
    let has_high = lower.against(Op::NotEqual, high, 0);
    let (word, one) = (lower.select(has_high, high, low), lower.constant(low.ty, 1));
    let (highest, below) = (lower.unary(Op::FindMsb, word), lower.replace(has_high, 33, one));
    let length = lower.binary(Op::Add, highest, below);
    as_result(lower, call, length)
}

pub(super) fn find_lsb(lower: &mut Lower, call: &Call) -> Typed {
    let value = call.arguments[0];
    if value.ty.width() == 32 {
        return lower.unary(Op::FindLsb, value);
    }
    // A word with no bit set gives `u32::MAX`, which an OR with 32 leaves unchanged.
    let [low, high] = words(lower, value).each(|word| lower.unary(Op::FindLsb, word));
    let high = lower.against(Op::LogIor, high, 32);
    let lowest = lower.binary(Op::Min, low, high);
    as_result(lower, call, lowest)
}

pub(super) fn reverse(lower: &mut Lower, call: &Call) -> Typed {
    let value = call.arguments[0];
    let reversed = match value.ty.width() {
        32 => return lower.unary(Op::BitReverse, value),
        64 => {
            let [high, low] = words(lower, value).each(|word| {
                let reversed = lower.unary(Op::BitReverse, word);
                lower.wrap_to(reversed, Scalar::Uint64)
            });
            let high = lower.against(Op::ShiftLeft, high, 32);
            lower.binary(Op::LogIor, high, low)
        }
        width => {
            let word = lower.widen(value);
            let reversed = lower.unary(Op::BitReverse, word);
            lower.against(Op::ShiftRight, reversed, 32 - width)
        }
    };
    lower.wrap_to(reversed, value.ty.scalar().unwrap_or(Scalar::Uint))
}
