//! Intervals of integers, and interval arithmetic.

use crate::ir::Op;
use crate::types::{Scalar, Type};

/// The bounds of a scalar, or of every component of a vector. False is 0, and true is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    /// The interval of a value that is not an integer. It fits in no integer type, so nothing can be deduced from it.
    pub const ANY: Self = Self::new(i64::MIN as i128, u64::MAX as i128);
    /// The values that have the same bits as an `:int` and as a `:uint`.
    pub const NATURAL: Self = Self::new(0, i32::MAX as i128);
    const SHIFTS: Self = Self::new(0, 63);

    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub const fn exactly(number: i128) -> Self {
        Self::new(number, number)
    }

    #[inline]
    pub fn of_type(ty: Type) -> Self {
        match ty.scalar().and_then(Scalar::range) {
            Some((low, high)) => Self::new(low, high),
            None => Self::ANY,
        }
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The intersection of two intervals. If that is empty, the code is unreachable, so either interval will do.
    pub fn within(self, other: Self) -> Self {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        if both.low <= both.high { both } else { self }
    }

    /// The bounds of a result in this interval, after it has wrapped to a type whose range is `all`.
    pub fn wrapped(self, all: Self) -> Self {
        if all.contains(self) { self } else { all }
    }

    /// The value of a `:bool`, if the interval determines it.
    pub fn truth(self) -> Option<bool> {
        (self.low == self.high).then_some(self.low != 0)
    }

    fn deciding(always: bool, never: bool) -> Self {
        Self::new(always.into(), (!never).into())
    }

    fn not(self) -> Self {
        Self::new(1 - self.high, 1 - self.low)
    }

    /// The interval of the results of `function`, which must be monotonic in each argument.
    fn corners(self, other: Self, function: impl Fn(i128, i128) -> i128) -> Self {
        let edge =
            |a| Self::exactly(function(a, other.low)).hull(Self::exactly(function(a, other.high)));
        edge(self.low).hull(edge(self.high))
    }

    /// The interval of a unary operation's result, before it wraps.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub fn unary(self, op: Op) -> Self {
        let Self { low, high } = self;
        match op {
            Op::Bitcast
            | Op::Convert
            | Op::Splat
            | Op::Swizzle
            | Op::Extract
            | Op::All
            | Op::Any => self,
            Op::Not => self.not(),
            Op::Negate => Self::new(-high, -low),
            Op::Abs => Self::new(low.max(-high).max(0), high.max(-low)),
            Op::Sign => Self::new(low.signum(), high.signum()),
            Op::BitCount => Self::new(0, 32),
            Op::FindMsb | Op::FindLsb => Self::new(-1, 31),
            _ => Self::ANY,
        }
    }

    /// As [`Self::binary`], for a result of the type `ty`. A shift past its last bit is undefined.
    pub fn binary_of(self, ty: Type, op: Op, b: Self) -> Self {
        let is_shift = matches!(op, Op::ShiftLeft | Op::ShiftRight);
        if is_shift && b.high >= ty.scalar().map_or(0, Scalar::width).into() {
            Self::ANY
        } else {
            self.binary(op, b)
        }
    }

    /// The result of an operation on two operands, before it wraps. Nothing is known of a result that may be undefined.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub fn binary(self, op: Op, b: Self) -> Self {
        let a = self;
        match op {
            Op::Add => Self::new(a.low + b.low, a.high + b.high),
            Op::Subtract => Self::new(a.low - b.high, a.high - b.low),
            Op::Multiply => a.corners(b, i128::saturating_mul),
            Op::Divide if b.low > 0 => a.corners(b, |a, b| a / b),
            Op::Mod | Op::Rem if b.low > 0 && a.low >= 0 => Self::new(0, a.high.min(b.high - 1)),
            Op::Mod if b.low > 0 => Self::new(0, b.high - 1),
            Op::Rem if b.low > 0 => Self::new(1 - b.high, b.high - 1),
            Op::Min | Op::And => Self::new(a.low.min(b.low), a.high.min(b.high)),
            Op::Max | Op::Or => Self::new(a.low.max(b.low), a.high.max(b.high)),
            Op::LogAnd if a.low >= 0 && b.low >= 0 => Self::new(0, a.high.min(b.high)),
            Op::LogAnd if a.low >= 0 => Self::new(0, a.high),
            Op::LogAnd if b.low >= 0 => Self::new(0, b.high),
            Op::LogIor | Op::LogXor if a.low >= 0 && b.low >= 0 => {
                Self::new(0, (1 << (128 - a.high.max(b.high).leading_zeros())) - 1)
            }
            Op::ShiftLeft if Self::SHIFTS.contains(b) => a.corners(b, |a, b| a << b),
            Op::ShiftRight if Self::SHIFTS.contains(b) => a.corners(b, |a, b| a >> b),
            Op::Less => Self::deciding(a.high < b.low, a.low >= b.high),
            Op::Greater => b.binary(Op::Less, a),
            Op::LessEqual => b.binary(Op::Less, a).not(),
            Op::GreaterEqual => a.binary(Op::Less, b).not(),
            Op::Equal => {
                Self::deciding(a == b && a.low == a.high, a.high < b.low || b.high < a.low)
            }
            Op::NotEqual => a.binary(Op::Equal, b).not(),
            Op::ExtractDynamic => a,
            _ => Self::ANY,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Builder, Module, Value};

    /// Checks the intervals against the constant folder's results, at the ends and the middle of
    /// intervals around each edge case.
    #[test]
    fn intervals_hold_every_result() {
        use Op::*;
        let mut module = Module::default();
        let mut builder = Builder::new(clsl_base::known::MAIN, 0);
        let mut edges = vec![-65_537, -7, -1, 0, 1, 5, 31, 32, 63, 64, 65_536];
        for width in [8, 16, 32, 64] {
            edges.extend([
                -1 << (width - 1),
                (1 << (width - 1)) - 1,
                1 << (width - 1),
                (1 << width) - 1,
            ]);
        }
        edges.sort_unstable();
        let arithmetic = [Add, Subtract, Multiply, Divide, Mod, Rem, Min, Max, Negate, Abs, Sign];
        let bits = [LogAnd, LogIor, LogXor, ShiftLeft, ShiftRight];
        let tests = [Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual];
        for scalar in Scalar::ALL.into_iter().filter(|scalar| scalar.is_integer()) {
            let ty = Type::of(scalar);
            let all = Interval::of_type(ty);
            let spans = (1..=3).flat_map(|length| edges.windows(length));
            let intervals = spans.map(|span| Interval::new(span[0], span[span.len() - 1]));
            let intervals: Vec<_> = intervals.filter(|one| all.contains(*one)).collect();
            let pairs = || intervals.iter().flat_map(|a| intervals.iter().map(move |b| (*a, *b)));
            for &op in arithmetic.iter().chain(&bits).chain(&tests) {
                let result = if tests.contains(&op) { Type::BOOL } else { ty };
                let count = if matches!(op, Negate | Abs | Sign) { 1 } else { 2 };
                for (a, b) in pairs() {
                    let bounds = if count == 1 { a.unary(op) } else { a.binary_of(result, op, b) };
                    let bounds = bounds.wrapped(Interval::of_type(result));
                    let samples = |of: Interval| [of.low, (of.low + of.high) / 2, of.high];
                    for numbers in samples(a).into_iter().flat_map(|a| samples(b).map(|b| [a, b])) {
                        let operands = numbers.map(|number| {
                            Value::constant(module.constants.scalar(ty, scalar.wrap(number)))
                        });
                        let value = builder.build(&mut module, op, result, &operands[..count]);
                        let actual = value.as_constant().map_or(Interval::of_type(result), |id| {
                            super::super::walk::of_constant(&module.constants, id)
                        });
                        assert!(bounds.contains(actual), "{op:?} {numbers:?}");
                    }
                }
            }
        }
    }
}
