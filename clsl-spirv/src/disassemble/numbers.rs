//! Prints literal numbers as `spirv-dis` does.

use std::fmt;

use crate::read::Number;
use crate::spirv::FPEncoding;

/// The bits of a literal, and its type.
pub(super) struct Literal(pub Number, pub u64);

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(number, bits) = *self;
        let is_plain = |magnitude: u64, is_normal: bool| magnitude == 0 || is_normal;
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        match number {
            Number::Signed(..=32) => write!(f, "{}", bits as i32),
            Number::Signed(_) => write!(f, "{}", bits as i64),
            Number::Float(33.., _) if is_plain(bits << 1, double.is_normal()) => {
                decimal(f, double, 17)
            }
            Number::Float(33.., _) => hexadecimal(f, bits, 11, 52),
            Number::Float(_, Some(FPEncoding::BFloat16KHR)) => hexadecimal(f, bits, 8, 7),
            Number::Float(_, Some(FPEncoding::Float8E4M3EXT)) => hexadecimal(f, bits, 4, 3),
            Number::Float(_, Some(FPEncoding::Float8E5M2EXT)) => hexadecimal(f, bits, 5, 2),
            Number::Float(16, _) => hexadecimal(f, bits, 5, 10),
            Number::Float(32, _) if is_plain(bits << 33, single.is_normal()) => {
                decimal(f, single.into(), 9)
            }
            Number::Float(32, _) => hexadecimal(f, bits, 8, 23),
            Number::Unsigned(_) | Number::Float(..) => write!(f, "{bits}"),
        }
    }
}

/// Prints a number as C's `%g` does, with a precision of `digits`.
fn decimal(f: &mut fmt::Formatter<'_>, number: f64, digits: i32) -> fmt::Result {
    fn trimmed(text: &str) -> &str {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
    }
    let scientific = format!("{number:.*e}", digits as usize - 1);
    let (mantissa, exponent) = scientific.split_once('e').ok_or(fmt::Error)?;
    let exponent: i32 = exponent.parse().map_err(|_| fmt::Error)?;
    if (-4..digits).contains(&exponent) {
        f.write_str(trimmed(&format!("{number:.*}", (digits - 1 - exponent) as usize)))
    } else {
        write!(f, "{}e{exponent:+03}", trimmed(mantissa))
    }
}

/// Prints a float in hexadecimal, as in `-0x1.8p+3`. Subnormals are normalized, and infinities and NaNs
/// keep their exponent.
fn hexadecimal(
    f: &mut fmt::Formatter<'_>,
    bits: u64,
    exponent_width: u32,
    fraction_width: u32,
) -> fmt::Result {
    let mask = |width: u32| (1u64 << width) - 1;
    let sign = if bits >> (exponent_width + fraction_width) & 1 == 1 { "-" } else { "" };
    let biased = bits >> fraction_width & mask(exponent_width);
    let mut fraction = bits & mask(fraction_width);
    let mut exponent = biased as i64 - mask(exponent_width - 1) as i64;
    if biased == 0 {
        let Some(top) = fraction.checked_ilog2() else { return write!(f, "{sign}0x0p+0") };
        fraction = fraction << (fraction_width - top) & mask(fraction_width);
        exponent -= i64::from(fraction_width - top - 1);
    }
    let digits = format!("{:016x}", fraction << (64 - fraction_width));
    let point = if fraction == 0 { "" } else { "." };
    write!(f, "{sign}0x1{point}{}p{exponent:+}", digits.trim_end_matches('0'))
}
