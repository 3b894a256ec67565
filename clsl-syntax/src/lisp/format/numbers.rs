//! The directives that print numbers.

use clsl_base::CollectVec;

use super::parse::{Directive, unsupported};
use super::{Formatter, Parameters};
use crate::lisp::trouble::{Run, Trouble};
use crate::lisp::value::{Kind, Value};
use crate::number::{Number, Real};

/// A double has at most 767 significant digits, so this precision prints any float exactly.
const EXACT: usize = 767;

/// The magnitude of a float as decimal digits.
struct Decimal {
    digits: Vec<u8>,
    /// How many of the digits stand before the point. It may lie outside them.
    point: i64,
}

impl Decimal {
    /// Parses Rust's scientific notation, and multiplies by ten to the power of `scale`.
    fn parse(scientific: &str, scale: i64) -> Self {
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
        let digits = mantissa.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0');
        Self { digits: digits.collect_vec(), point: exponent.parse().unwrap_or(0) + 1 + scale }
    }

    /// The fewest digits that read back as the float. Lisp prints a rational as a single float.
    fn shortest(real: Real, scale: i64) -> Self {
        match real {
            _ if real.is_zero() => Self { digits: Vec::new(), point: 0 },
            Real::Double(double) => Self::parse(&format!("{double:e}"), scale),
            _ => Self::parse(&format!("{:e}", real.to_f32()), scale),
        }
    }

    /// Rounds to `places` digits after the point, with ties going away from zero.
    fn rounded(real: Real, scale: i64, places: usize) -> Self {
        let mut decimal = Self::shortest(real, scale);
        if decimal.places() <= places {
            return decimal;
        }
        if decimal.places() == places + 1 && decimal.digits.last() == Some(&5) {
            // Only the exact value says on which side of the half the float lies.
            let exact = if let Real::Double(double) = real { double } else { real.to_f32().into() };
            decimal = Self::parse(&format!("{exact:.EXACT$e}"), scale);
        }
        let kept = decimal.point + places as i64;
        let rounds_up = decimal.digit(kept) >= 5;
        decimal.digits.truncate(kept.max(0) as usize);
        while decimal.digits.pop_if(|last| *last == if rounds_up { 9 } else { 0 }).is_some() {}
        match decimal.digits.last_mut() {
            Some(last) => *last += u8::from(rounds_up),
            None if rounds_up => decimal = Self { digits: vec![1], point: decimal.point + 1 },
            None => decimal.point = 0,
        }
        decimal
    }

    fn digit(&self, index: i64) -> u8 {
        usize::try_from(index).ok().and_then(|index| self.digits.get(index)).map_or(0, |d| *d)
    }

    /// How many digits stand after the point.
    fn places(&self) -> usize {
        (self.digits.len() as i64 - self.point).max(0) as usize
    }

    /// The digits before the point, of which a number below 1 has none.
    fn whole(&self) -> String {
        (0..self.point).map(|index| char::from(b'0' + self.digit(index))).collect()
    }

    fn fraction(&self, places: usize) -> String {
        (self.point..).take(places).map(|index| char::from(b'0' + self.digit(index))).collect()
    }
}

fn sign(is_negative: bool, directive: &Directive) -> &'static str {
    match (is_negative, directive.at) {
        (true, _) => "-",
        (false, true) => "+",
        (false, false) => "",
    }
}

impl Formatter<'_, '_> {
    /// `~width,filler,comma,intervalD`, and the same directive in other radixes.
    pub(super) fn integer(
        &mut self,
        directive: &Directive,
        radix: u32,
        [width, filler, comma, interval]: [Value; 4],
        value: Value,
    ) -> Run<()> {
        let Some(integer) = self.lisp.as_number(value).and_then(Number::as_integer) else {
            if radix != 10 {
                let wanted = format!("an integer for `~{}`", directive.letter);
                return Err(self.lisp.not_a(value, &wanted));
            }
            let text = self.print(value, false)?;
            self.text.push_str(&text);
            return Ok(());
        };
        let (comma, interval) = (self.character(comma, ',')?, self.positive(interval, 3)?);
        let (mut reversed, mut rest, mut digits) = (Vec::new(), integer.unsigned_abs(), 0);
        while rest > 0 || digits == 0 {
            if directive.colon && digits > 0 && digits % interval == 0 {
                reversed.push(comma);
            }
            let digit = char::from_digit((rest % u128::from(radix)) as u32, radix);
            reversed.extend(digit.map(|digit| digit.to_ascii_uppercase()));
            (rest, digits) = (rest / u128::from(radix), digits + 1);
        }
        reversed.extend(sign(integer < 0, directive).chars());
        self.lisp.spend(digits)?;
        self.fill_to(width, filler, reversed.len())?;
        self.text.extend(reversed.iter().rev());
        Ok(())
    }

    /// `~radix,width,filler,comma,intervalR`.
    pub(super) fn in_radix(
        &mut self,
        directive: &Directive,
        [radix, rest @ ..]: Parameters,
        value: Value,
    ) -> Run<()> {
        match radix.kind {
            Kind::Integer(radix @ 2..=36) => self.integer(directive, radix as u32, rest, value),
            _ if radix.is_nil() => Err(unsupported("~r")
                .help("write a radix, as in `~3r`: numbers are not spelled in words".to_owned())),
            _ => Err(self.lisp.not_a(radix, "a radix from 2 to 36")),
        }
    }

    /// `~width,places,scale,overflow,fillerF`.
    pub(super) fn fixed(
        &mut self,
        directive: &Directive,
        [width, places, scale, overflow, filler]: Parameters,
        value: Value,
    ) -> Run<()> {
        let (real, room) = (self.lisp.real(value)?, self.count(width, usize::MAX)?);
        let sign = sign(real.to_f64().is_sign_negative(), directive);
        let scale = match scale.kind {
            Kind::Integer(scale) => i64::from(scale),
            _ if scale.is_nil() => 0,
            _ => return Err(self.lisp.not_a(scale, "a small integer as the scale of `~f`")),
        };
        self.lisp.spend(scale.unsigned_abs() as usize)?;
        let (decimal, places) = if places.is_nil() {
            let shortest = Decimal::shortest(real, scale);
            let fitting = room.saturating_sub(sign.len() + shortest.whole().len() + 1);
            if fitting == 0 {
                return Err(too_narrow(room, &self.lisp.brief(value)));
            }
            let decimal = Decimal::rounded(real, scale, shortest.places().min(fitting));
            let places = decimal.places().max(1);
            (decimal, places)
        } else {
            let places = self.lisp.index(places)?;
            (Decimal::rounded(real, scale, places), places)
        };
        let whole = decimal.whole();
        let length = sign.len() + whole.len() + 1 + places;
        self.lisp.spend(length + 20)?;
        if length > room && !overflow.is_nil() {
            return self.repeat(self.lisp.character(overflow)?, room);
        }
        let zero = if whole.is_empty() && (length < room || places == 0) { "0" } else { "" };
        self.fill_to(width, filler, length + zero.len())?;
        self.text.extend([sign, zero, &whole, ".", &decimal.fraction(places)]);
        Ok(())
    }

    /// `~places,least-whole-digits,width,filler$`.
    pub(super) fn money(
        &mut self,
        directive: &Directive,
        [places, least, width, filler, _]: Parameters,
        value: Value,
    ) -> Run<()> {
        let (real, places) = (self.lisp.real(value)?, self.count(places, 2)?);
        let sign = sign(real.to_f64().is_sign_negative(), directive);
        let decimal = Decimal::rounded(real, 0, places);
        let whole = decimal.whole();
        let zeros = self.count(least, 1)?.saturating_sub(whole.len());
        let length = sign.len() + zeros + whole.len() + 1 + places;
        self.lisp.spend(length + 20)?;
        let (before, after) = if directive.colon { (sign, "") } else { ("", sign) };
        self.text.push_str(before);
        self.fill_to(width, filler, length)?;
        self.text.extend([after, &"0".repeat(zeros), &whole, ".", &decimal.fraction(places)]);
        Ok(())
    }
}

/// Lisps disagree on what `~wf` prints where the width leaves no room for a digit after the point.
fn too_narrow(width: usize, number: &str) -> Trouble {
    Trouble::new(format!(
        "`format` in macro code has no `~{width}f` of a number as wide as {number}"
    ))
    .help(format!("say how many digits follow the point, as in `~{width},1f`"))
}
