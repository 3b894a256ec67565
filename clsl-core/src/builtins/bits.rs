//! The bitwise functions. Each gives Lisp's result for an unbounded integer, wrapped to the width of the type.
//!
//! Shifts of 8-bit and 16-bit integers are done in 32 bits, since drivers often get narrow shifts wrong.

use clsl_base::Fault;
use clsl_ir::ir::Op;

use super::Lowering::{Op as By, Same, Several, With};
use super::signature::Pattern::*;
use super::signature::*;
use super::{Arity, Call, Exact, Row, carries, counting};
use crate::lower::{Argument, Lower, Typed};
use crate::number::{ArithmeticError, Computed, Number, integer};
use crate::types::{Scalar, Type};

const TWO: &[Pattern] = &[Spread, Spread];
const BOOL: &[Pattern] = &[Is(Type::BOOL)];
const BYTE_OF: &[Pattern] = &[Count, Count, Spread];
const BYTE_INTO: &[Pattern] = &[Spread, Count, Count, Spread];

/// A function of any number of integers.
macro_rules! folded {
    ($usage:literal, $documentation:literal, $identity:literal, $lowering:expr, |$a:ident, $b:ident| $exact:expr) => {
        Row::function(
            $usage,
            $documentation,
            &[over(INTEGERS, TWO, &[T], $lowering), over(INTEGERS, &[T], &[T], Same)],
        )
        .arity(Arity::Fold(Some($identity)))
        .exact(|numbers| match numbers {
            [_] => exact(numbers, |[only]| Ok(only)),
            _ => exact(numbers, |[$a, $b]| Ok($exact)),
        })
    };
}

/// A function of two integers, with the first, the second or the result inverted.
macro_rules! inverting {
    ($usage:literal, $documentation:literal, $op:expr, $inverted:expr, |$a:ident, $b:ident| $exact:expr) => {
        Row::function(
            $usage,
            $documentation,
            &[over(INTEGERS, TWO, &[T], With(|lower, call| combine(lower, call, $op, $inverted)))],
        )
        .exact(|numbers| exact(numbers, |[$a, $b]| Ok($exact)))
    };
}

#[derive(Clone, Copy, PartialEq)]
enum Inverted {
    First,
    Second,
    Result,
}

pub(super) const ROWS: &[Row] = &[
    folded!("(logand integer ...)", "Returns the bitwise AND of the arguments, like `&`.",
        -1, By(Op::LogAnd), |a, b| a & b).in_subgroups(Op::SubgroupAnd, INTEGERS).gives("(logand 12 10)", "8"),
    folded!("(logior integer ...)", "Returns the bitwise OR of the arguments, like `|`.",
        0, By(Op::LogIor), |a, b| a | b).in_subgroups(Op::SubgroupOr, INTEGERS).gives("(logior 12 10)", "14"),
    folded!("(logxor integer ...)", "Returns the bitwise exclusive OR of the arguments, like `^`.",
        0, By(Op::LogXor), |a, b| a ^ b).in_subgroups(Op::SubgroupXor, INTEGERS).gives("(logxor 12 10)", "6"),
    folded!("(logeqv integer ...)", "Returns the bitwise equivalence of the arguments, like `~(a ^ b)`: a bit is 1 \
        where two integers agree.",
        -1, With(|lower, call| combine(lower, call, Op::LogXor, Inverted::Result)), |a, b| !(a ^ b)).gives("(logeqv 12 10)", "-7"),
    inverting!("(lognand a b)", "Returns the bitwise NAND, `(lognot (logand a b))`.",
        Op::LogAnd, Inverted::Result, |a, b| !(a & b)).gives("(lognand 12 10)", "-9"),
    inverting!("(lognor a b)", "Returns the bitwise NOR, `(lognot (logior a b))`.",
        Op::LogIor, Inverted::Result, |a, b| !(a | b)).gives("(lognor 12 10)", "-15"),
    inverting!("(logandc1 a b)", "Returns `(logand (lognot a) b)`: the bits of `b` that are not in `a`.",
        Op::LogAnd, Inverted::First, |a, b| !a & b).gives("(logandc1 12 10)", "2"),
    inverting!("(logandc2 a b)", "Returns `(logand a (lognot b))`: the bits of `a` that are not in `b`.",
        Op::LogAnd, Inverted::Second, |a, b| a & !b).gives("(logandc2 12 10)", "4"),
    inverting!("(logorc1 a b)", "Returns `(logior (lognot a) b)`.",
        Op::LogIor, Inverted::First, |a, b| !a | b).gives("(logorc1 12 10)", "-5"),
    inverting!("(logorc2 a b)", "Returns `(logior a (lognot b))`.",
        Op::LogIor, Inverted::Second, |a, b| a | !b).gives("(logorc2 12 10)", "-3"),
    Row::function("(lognot integer)", "Inverts every bit of the integer, like GLSL's `~`.",
        &[over(INTEGERS, &[T], &[T], By(Op::LogNot))])
        .exact(|numbers| exact(numbers, |[a]| Ok(!a))).gives("(lognot 5)", "-6"),
    Row::function("(logtest a b)", "Returns whether any bit is 1 in both integers, like `(a & b) != 0`.", &[
        over(INTEGERS.scalars(), TWO, BOOL, With(|lower, call| {
            let common = lower.binary(Op::LogAnd, call.arguments[0], call.arguments[1]);
            lower.against(Op::NotEqual, common, 0)
        })),
    ]).exact(|numbers| is_not_zero(numbers, |[a, b]| Ok(a & b))).gives("(logtest 12 3)", "NIL"),
    Row::function("(logbitp index integer)", "Returns whether the bit at `index` is 1. For a signed integer, an \
        index past the highest bit reads the sign bit.", &[
        over(INTEGERS.scalars(), &[Count, T], BOOL, With(has_bit)),
    ]).objection(|lower, call| negative_count(lower, &call.written[..1]))
    .exact(|numbers| is_not_zero(numbers, |[index, a]| integer::ldb(1, index, a))).widens().gives("(logbitp 2 12)", "T"),
    Row::function("(logcount integer)", "Returns the number of bits that are 1, like GLSL's `bitCount`. For a \
        negative integer, it counts the bits that are 0 instead.", &[
        over(INTEGERS, &[T], &[T], With(counting::logcount)),
    ]).exact(|numbers| exact(numbers, |[a]| Ok(integer::logcount(a)))).widens().gives("(logcount -8)", "3"),
    Row::function("(integer-length integer)", "Returns the number of bits that are needed to write the integer, not \
        counting a sign bit. It is GLSL's `findMSB` plus 1.", &[
        over(INTEGERS, &[T], &[T], With(counting::integer_length)),
    ]).exact(|numbers| exact(numbers, |[a]| Ok(integer::integer_length(a)))).widens().gives("(integer-length 255)", "8"),
    Row::function("(ash integer count)", "Shifts the integer left by `count` bits, or right if `count` is negative. \
        It is both `<<` and `>>`. The count is read as signed whatever its type, so `(ash x (- n))` shifts right \
        even if `n` is a `:uint`. A shift by the integer's width or more returns 0, except that a right shift of a \
        negative integer returns -1.", &[
        over(INTEGERS, &[Spread, Count], &[T], With(ash)),
    ]).exact(|numbers| exact(numbers, |[a, count]| integer::ash(a, count))).widens().gives("(ash -8 -1)", "-4"),
    Row::function("(ldb (byte size position) integer)", "Extracts the `size` bits that start at bit `position`, and \
        returns them as the low bits of the result. It is like GLSL's `bitfieldExtract`, with no sign extension. The \
        call is a place, so `setf` can assign the bit field. A size or a position that turns out negative at run \
        time counts as 0.", &[
        over(INTEGERS, BYTE_OF, &[T], With(ldb)),
    ]).byte_at(0).stored_by("dpb").objection(negative_byte)
    .exact(|numbers| exact(numbers, |[size, position, a]| integer::ldb(size, position, a))).widens().gives("(ldb (byte 8 4) #xabcd)", "188"),
    Row::function("(ldb-test (byte size position) integer)", "Returns whether any of the `size` bits that start at \
        bit `position` is 1.", &[
        over(INTEGERS.scalars(), BYTE_OF, BOOL, With(|lower, call| {
            let byte = ldb(lower, call);
            lower.against(Op::NotEqual, byte, 0)
        })),
    ]).byte_at(0).objection(negative_byte)
    .exact(|numbers| is_not_zero(numbers, |[size, position, a]| integer::ldb(size, position, a))).widens().gives("(ldb-test (byte 4 4) 15)", "NIL"),
    Row::function("(mask-field (byte size position) integer)", "Keeps the `size` bits that start at bit `position`, \
        without shifting them, and clears all the other bits. The call is a place.", &[
        over(INTEGERS, BYTE_OF, &[T], With(|lower, call| {
            let mask = byte_mask(lower, call.result, call.arguments[0], call.arguments[1]);
            lower.binary(Op::LogAnd, call.arguments[2], mask)
        })),
    ]).byte_at(0).stored_by("deposit-field").objection(negative_byte)
    .exact(|numbers| exact(numbers, |[size, position, a]| integer::mask_field(size, position, a))).widens().gives("(mask-field (byte 4 4) 255)", "240"),
    Row::function("(dpb new (byte size position) integer)", "Returns the integer with the `size` bits that start at \
        bit `position` replaced by the low bits of `new`, like GLSL's `bitfieldInsert`.", &[
        over(INTEGERS, BYTE_INTO, &[T], With(|lower, call| {
            let position = unsigned(lower, call.arguments[2]);
            let new = shift(lower, Op::ShiftLeft, call.arguments[0], position);
            deposit(lower, call, new)
        })),
    ]).byte_at(1).objection(negative_byte)
    .exact(|numbers| exact(numbers, |[new, size, position, a]| integer::dpb(new, size, position, a))).widens().gives("(dpb 5 (byte 4 4) 255)", "95"),
    Row::function("(deposit-field new (byte size position) integer)", "Returns the integer with the `size` bits that \
        start at bit `position` replaced by the bits at the same positions in `new`.", &[
        over(INTEGERS, BYTE_INTO, &[T], With(|lower, call| deposit(lower, call, call.arguments[0]))),
    ]).byte_at(1).objection(negative_byte)
    .exact(|numbers| exact(numbers, |[new, size, position, a]| integer::deposit_field(new, size, position, a))).widens().gives("(deposit-field 0 (byte 4 4) 255)", "15"),
    Row::function("(find-lsb integer)", "Returns the index of the lowest bit that is 1, or -1 if there is none, like \
        GLSL's `findLSB`. The result has the type of the argument.",
        &[over(INTEGERS, &[T], &[T], With(counting::find_lsb))])
        .widens().gives("(find-lsb 12)", "2"),
    Row::function("(bitfield-reverse integer)", "Reverses the order of all the bits in the integer's type, like \
        GLSL's `bitfieldReverse`.", &[over(INTEGERS, &[T], &[T], With(counting::reverse))])
        .gives("(bitfield-reverse (uint 1))", "2147483648"),
    Row::function("(add-carry a b)", "Adds two unsigned integers, like GLSL's `uaddCarry`. It returns two values: \
        the wrapped sum, and the carry, which is 1 or 0.", &[
        over(UNSIGNED, TWO, &[T, T], Several(carries::add)),
    ]).gives("(add-carry 4294967295 3)", "2 1"),
    Row::function("(subtract-borrow a b)", "Subtracts `b` from `a`, like GLSL's `usubBorrow`. It returns two values: \
        the wrapped difference, and the borrow, which is 1 or 0.", &[
        over(UNSIGNED, TWO, &[T, T], Several(carries::subtract)),
    ]).gives("(subtract-borrow 1 2)", "4294967295 1"),
    Row::function("(multiply-extended a b)", "Multiplies two integers at twice their width, like GLSL's \
        `umulExtended` and `imulExtended`. It returns two values: the low half of the product, and then the high \
        half.", &[
        over(INTEGERS, TWO, &[T, T], Several(carries::multiply)),
    ]).gives("(multiply-extended 65536 -65536)", "0 -1"),
    Row::function("(dot-4x8 a b)", "Treats each argument as four packed bytes, and returns their dot product. The \
        bytes of an `:int` are signed, and the bytes of a `:uint` are unsigned.", &[
        over(WORDS.scalars(), TWO, &[T], By(Op::Dot4x8)),
    ]).gives("(dot-4x8 #x010203ff #x04050602)", "30"),
];

fn exact<const N: usize>(
    numbers: &[Number],
    function: fn([i128; N]) -> Computed<i128>,
) -> Computed<Exact> {
    let mut integers = [0; N];
    for (integer, number) in integers.iter_mut().zip(numbers) {
        *integer = number.as_integer().ok_or(ArithmeticError::Domain)?;
    }
    let result = function(integers)?;
    if result == i128::MIN {
        Err(ArithmeticError::TooLarge)
    } else {
        Ok(Number::integer(result).into())
    }
}

fn is_not_zero<const N: usize>(
    numbers: &[Number],
    function: fn([i128; N]) -> Computed<i128>,
) -> Computed<Exact> {
    let result = exact(numbers, function)?;
    Ok(Exact::Truth(matches!(result, Exact::One(bits) if !bits.is_zero())))
}

fn negative_count(lower: &Lower, counts: &[Argument]) -> Option<Fault> {
    let is_negative =
        |literal| lower.forms.number(literal).as_integer().is_some_and(|count| count < 0);
    let count = counts.iter().find(|count| count.literal().is_some_and(is_negative))?;
    Some(
        lower
            .fault(count.form, "a number of bits cannot be negative")
            .help("bits are counted from 0, the lowest"),
    )
}

fn negative_byte(lower: &Lower, call: &Call) -> Option<Fault> {
    let end = call.written.len() - 1;
    negative_count(lower, &call.written[end - 2..end])
}

fn combine(lower: &mut Lower, call: &Call, op: Op, inverted: Inverted) -> Typed {
    let invert = |lower: &mut Lower, which, value| {
        if which == inverted { lower.unary(Op::LogNot, value) } else { value }
    };
    let (a, b) = (
        invert(lower, Inverted::First, call.arguments[0]),
        invert(lower, Inverted::Second, call.arguments[1]),
    );
    let combined = lower.binary(op, a, b);
    invert(lower, Inverted::Result, combined)
}

/// Converts a count of bits to `:uint`. In guarded code, a negative count becomes 0.
fn unsigned(lower: &mut Lower, count: Typed) -> Typed {
    let count = lower.in_32_bits(count);
    let clamps = count.ty.has(Scalar::Int) && lower.guarded;
    let count = if clamps { lower.against(Op::Max, count, 0) } else { count };
    lower.reinterpret(count, Scalar::Uint)
}

/// Shifts by a `:uint` count of any size. Even in unguarded code, the IR's shift gets a count below the width.
fn shift(lower: &mut Lower, op: Op, value: Typed, count: Typed) -> Typed {
    let last = value.ty.width() - 1;
    let limited = match lower.guarded || count.value.as_constant().is_some() {
        true => lower.against(Op::Min, count, last),
        false => lower.against(Op::LogAnd, count, last),
    };
    let exact = limited == count;
    let limited = lower.wrap_to(limited, value.ty.scalar().unwrap_or(Scalar::Uint));
    let limited = lower.spread(limited, value.ty);
    let shifted = lower.binary(op, value, limited);
    let keeps_sign = op == Op::ShiftRight && value.ty.is_signed();
    if exact || keeps_sign || !(lower.guarded || count.value.as_constant().is_some()) {
        return shifted;
    }
    let emptied = lower.against(Op::Greater, count, last);
    lower.replace(emptied, 0, shifted)
}

fn ash(lower: &mut Lower, call: &Call) -> Typed {
    // The count is read as signed, so an unsigned count that has wrapped below zero shifts right, as in Lisp.
    let (value, written) = (call.arguments[0], call.arguments[1]);
    let count = lower.with_sign(written, true);
    let count = lower.in_32_bits(count);
    let leftwards = |lower: &mut Lower| {
        let count =
            lower.reinterpret(if written.ty.width() == 32 { written } else { count }, Scalar::Uint);
        shift(lower, Op::ShiftLeft, value, count)
    };
    // Negating the minimum `:int` leaves it unchanged, and those bits are its magnitude as a `:uint`.
    let rightwards = |lower: &mut Lower| {
        let negated = lower.unary(Op::Negate, count);
        let count = lower.reinterpret(negated, Scalar::Uint);
        shift(lower, Op::ShiftRight, value, count)
    };
    match lower.known_integer(count) {
        Some(..0) => rightwards(lower),
        Some(_) => leftwards(lower),
        None => {
            let (negative, right, left) =
                (lower.against(Op::Less, count, 0), rightwards(lower), leftwards(lower));
            lower.select(negative, right, left)
        }
    }
}

fn has_bit(lower: &mut Lower, call: &Call) -> Typed {
    let index = unsigned(lower, call.arguments[0]);
    let shifted = shift(lower, Op::ShiftRight, call.arguments[1], index);
    let bit = lower.against(Op::LogAnd, shifted, 1);
    lower.against(Op::NotEqual, bit, 0)
}

/// A mask of the lowest `size` bits. A size equal to the type's width gives all ones, even in unguarded code.
fn low_bits(lower: &mut Lower, ty: Type, size: Typed) -> Typed {
    let (size, ones) = (unsigned(lower, size), lower.constant(ty, -1));
    let guarded = std::mem::replace(&mut lower.guarded, true);
    let above = shift(lower, Op::ShiftLeft, ones, size);
    lower.guarded = guarded;
    lower.unary(Op::LogNot, above)
}

fn byte_mask(lower: &mut Lower, ty: Type, size: Typed, position: Typed) -> Typed {
    let (bits, position) = (low_bits(lower, ty, size), unsigned(lower, position));
    shift(lower, Op::ShiftLeft, bits, position)
}

fn ldb(lower: &mut Lower, call: &Call) -> Typed {
    let (value, position) = (call.arguments[2], unsigned(lower, call.arguments[1]));
    let (shifted, mask) = (
        shift(lower, Op::ShiftRight, value, position),
        low_bits(lower, value.ty, call.arguments[0]),
    );
    lower.binary(Op::LogAnd, shifted, mask)
}

/// Replaces the bit field in the call's integer with the same bits of `new`.
fn deposit(lower: &mut Lower, call: &Call, new: Typed) -> Typed {
    let (old, mask) =
        (call.arguments[3], byte_mask(lower, call.result, call.arguments[1], call.arguments[2]));
    let differing = lower.binary(Op::LogXor, old, new);
    let flipped = lower.binary(Op::LogAnd, differing, mask);
    lower.binary(Op::LogXor, old, flipped)
}
