//! Reads and prints numbers as Lisp does.

use std::fmt;

use super::ratio::fitting;
use super::{ArithmeticError, Computed, Number, Ratio, Real};

/// An integer or a ratio in `radix`, or none if the token is not spelled as one.
pub fn parse_rational(token: &str, radix: u32) -> Option<Computed<Real>> {
    let digits = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_digit(radix));
    let (top, bottom) = token.split_once('/').unwrap_or((token, "1"));
    if !digits(top.strip_prefix(['+', '-']).unwrap_or(top)) || !digits(bottom) {
        return None;
    }
    let integer = |text| fitting(i128::from_str_radix(text, radix).ok());
    Some(integer(top).and_then(|top| Ratio::new(top, integer(bottom)?)).map(Real::Rational))
}

/// A decimal integer, ratio or float, or none if the token is not spelled as one.
pub fn parse_real(token: &str) -> Option<Computed<Real>> {
    let bytes = token.as_bytes();
    let digits =
        |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let signed = |at: usize| at + usize::from(matches!(bytes.get(at), Some(b'+' | b'-')));
    let whole_end = digits(signed(0));
    let end = match &bytes[whole_end..] {
        [] | [b'/', ..] => return parse_rational(token, 10),
        [b'.'] => return parse_rational(&token[..whole_end], 10),
        [b'.', ..] => digits(whole_end + 1),
        _ => whole_end,
    };
    if whole_end == signed(0) && end <= whole_end + 1 {
        return None;
    }
    let Some(marker) = bytes.get(end) else { return Some(float(token, false)) };
    let double = match marker.to_ascii_lowercase() {
        b'e' | b'f' | b's' => false,
        b'd' | b'l' => true,
        _ => return None,
    };
    let exponent = signed(end + 1);
    (exponent < bytes.len() && digits(exponent) == bytes.len())
        .then(|| float(&format!("{}e{}", &token[..end], &token[end + 1..]), double))
}

fn float(text: &str, double: bool) -> Computed<Real> {
    let real = if double { text.parse().map(Real::Double) } else { text.parse().map(Real::Single) };
    real.ok().filter(|real| real.to_f64().is_finite()).ok_or(ArithmeticError::FloatOverflow)
}

impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Rational(ratio) => match ratio.as_integer() {
                Some(integer) => write!(f, "{integer}"),
                None => write!(f, "{}/{}", ratio.numerator(), ratio.denominator()),
            },
            Self::Single(value) => f.write_str(&clsl_base::floats::single(value)),
            Self::Double(value) => f.write_str(&clsl_base::floats::double(value)),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Real(real) => real.fmt(f),
            Self::Complex(real, imaginary) => write!(f, "#C({real} {imaginary})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The right column is what SBCL prints.
    #[test]
    fn reads_and_prints_as_lisp_does() {
        for (token, printed) in [
            ("+12.", "12"),
            ("-6/4", "-3/2"),
            (".5", "0.5"),
            ("1.e2", "100.0"),
            ("1e7", "1.0e7"),
            ("9999999.0", "9999999.0"),
            ("1e-3", "0.001"),
            ("2.5F-4", "2.5e-4"),
            ("1.5d-3", "0.0015d0"),
            ("-1D10", "-1.0d10"),
        ] {
            let read = parse_real(token).and_then(Result::ok).map(|real| real.to_string());
            assert_eq!(read.as_deref(), Some(printed));
        }
        for symbol in ["1+", "-", "+.", "1e", "e5", ".e5", "1/", "1/-2", "2d-size", "1.2.3"] {
            assert_eq!(parse_real(symbol), None, "{symbol}");
        }
    }
}
