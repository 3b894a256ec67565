//! Lisp's numeric constants, which behave like literals.

use super::{Kind, Row};
use crate::number::{Number, Real};

const fn single(name: &'static str, value: f32, documentation: &'static str) -> Row {
    Row::new(name, documentation, Kind::Constant(Number::Real(Real::Single(value))))
}

const fn double(name: &'static str, value: f64, documentation: &'static str) -> Row {
    Row::new(name, documentation, Kind::Constant(Number::Real(Real::Double(value))))
}

pub(super) const ROWS: &[Row] = &[
    double("pi", std::f64::consts::PI, "π, as a `:double`. For a `:float`, write `(float pi 1.0)`.")
        .gives("pi", "3.141592653589793d0"),
    Row::new("float-infinity", "Positive infinity, as a `:float`.", Kind::Infinity)
        .gives("(< most-positive-single-float float-infinity)", "T"),
    single("most-positive-single-float", f32::MAX, "The largest finite `:float`, Rust's `f32::MAX`.")
        .gives("most-positive-single-float", "3.4028235e38"),
    single("most-negative-single-float", f32::MIN, "The most negative finite `:float`, Rust's `f32::MIN`.")
        .gives("most-negative-single-float", "-3.4028235e38"),
    single(
        "least-positive-normalized-single-float",
        f32::MIN_POSITIVE,
        "The smallest positive `:float` that is not subnormal, Rust's `f32::MIN_POSITIVE`.",
    )
    .gives("least-positive-normalized-single-float", "1.1754944e-38"),
    single(
        "least-negative-normalized-single-float",
        -f32::MIN_POSITIVE,
        "The negative `:float` closest to zero that is not subnormal.",
    )
    .gives("least-negative-normalized-single-float", "-1.1754944e-38"),
    single(
        "least-positive-single-float",
        f32::from_bits(1),
        "The smallest positive `:float`. It is subnormal, so a GPU may treat it as zero.",
    )
    .gives("(signum least-positive-single-float)", "1.0"),
    single(
        "least-negative-single-float",
        -f32::from_bits(1),
        "The negative `:float` closest to zero. It is subnormal, so a GPU may treat it as zero.",
    )
    .gives("(signum least-negative-single-float)", "-1.0"),
    single(
        "single-float-epsilon",
        (f32::EPSILON / 2.0).next_up(),
        "The smallest positive `:float` that changes 1 when it is added to 1. It is about half of Rust's \
         `f32::EPSILON`.",
    )
    .gives("single-float-epsilon", "5.960465e-8"),
    single(
        "single-float-negative-epsilon",
        (f32::EPSILON / 4.0).next_up(),
        "The smallest positive `:float` that changes 1 when it is subtracted from 1.",
    )
    .gives("single-float-negative-epsilon", "2.9802326e-8"),
    double("most-positive-double-float", f64::MAX, "The largest finite `:double`, Rust's `f64::MAX`.")
        .gives("most-positive-double-float", "1.7976931348623157d308"),
    double("most-negative-double-float", f64::MIN, "The most negative finite `:double`, Rust's `f64::MIN`.")
        .gives("most-negative-double-float", "-1.7976931348623157d308"),
    double(
        "least-positive-normalized-double-float",
        f64::MIN_POSITIVE,
        "The smallest positive `:double` that is not subnormal, Rust's `f64::MIN_POSITIVE`.",
    )
    .gives("least-positive-normalized-double-float", "2.2250738585072014d-308"),
    double(
        "least-negative-normalized-double-float",
        -f64::MIN_POSITIVE,
        "The negative `:double` closest to zero that is not subnormal.",
    )
    .gives("least-negative-normalized-double-float", "-2.2250738585072014d-308"),
    double(
        "least-positive-double-float",
        f64::from_bits(1),
        "The smallest positive `:double`. It is subnormal, so a GPU may treat it as zero.",
    )
    .gives("(signum least-positive-double-float)", "1.0d0"),
    double(
        "least-negative-double-float",
        -f64::from_bits(1),
        "The negative `:double` closest to zero. It is subnormal, so a GPU may treat it as zero.",
    )
    .gives("(signum least-negative-double-float)", "-1.0d0"),
    double(
        "double-float-epsilon",
        (f64::EPSILON / 2.0).next_up(),
        "The smallest positive `:double` that changes 1 when it is added to 1. It is about half of Rust's \
         `f64::EPSILON`.",
    )
    .gives("double-float-epsilon", "1.1102230246251568d-16"),
    double(
        "double-float-negative-epsilon",
        (f64::EPSILON / 4.0).next_up(),
        "The smallest positive `:double` that changes 1 when it is subtracted from 1.",
    )
    .gives("double-float-negative-epsilon", "5.551115123125784d-17"),
];
