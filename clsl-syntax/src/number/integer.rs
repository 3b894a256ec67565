//! Lisp's functions of integers, on 128 bits.

use super::ratio::fitting;
use super::{ArithmeticError, Computed};

pub fn gcd(a: i128, b: i128) -> i128 {
    let (mut a, mut b) = (a.unsigned_abs(), b.unsigned_abs());
    while b > 1 {
        (a, b) = (b, a % b);
    }
    if b == 1 { 1 } else { a as i128 }
}

pub fn ash(value: i128, count: i128) -> Computed<i128> {
    if count <= 0 || value == 0 {
        return Ok(value >> count.unsigned_abs().min(127));
    }
    fitting(
        u32::try_from(count).ok().and_then(|count| value.checked_mul(2i128.checked_pow(count)?)),
    )
}

pub fn logcount(value: i128) -> i128 {
    value.max(!value).count_ones().into()
}

pub fn integer_length(value: i128) -> i128 {
    (128 - value.max(!value).leading_zeros()).into()
}

pub fn isqrt(value: i128) -> Computed<i128> {
    value.checked_isqrt().ok_or(ArithmeticError::Domain)
}

/// A mask of the bits that `(byte size position)` describes.
fn mask(size: i128, position: i128) -> Computed<i128> {
    if size < 0 || position < 0 {
        return Err(ArithmeticError::Domain);
    }
    ash(ash(1, size)? - 1, position)
}

pub fn ldb(size: i128, position: i128, value: i128) -> Computed<i128> {
    Ok(ash(value, -position)? & mask(size, position.min(0))?)
}

pub fn mask_field(size: i128, position: i128, value: i128) -> Computed<i128> {
    Ok(value & mask(size, position)?)
}

pub fn deposit_field(new: i128, size: i128, position: i128, value: i128) -> Computed<i128> {
    let mask = mask(size, position)?;
    fitting(Some(new & mask | value & !mask))
}

pub fn dpb(new: i128, size: i128, position: i128, value: i128) -> Computed<i128> {
    deposit_field(ash(ldb(size, 0, new)?, position)?, size, position, value)
}
