//! The two kinds of stored number that need care: the format's version, and floats.

use core::fmt;

use serde::de::{Error, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The format's version, which increases when a key is removed or changes its meaning, but not when one is added.
const FORMAT_VERSION: u64 = 1;

/// A version of the format that can be read.
#[derive(Clone, Debug, PartialEq)]
pub struct Version;

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        FORMAT_VERSION.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        match u64::deserialize(source)? {
            FORMAT_VERSION => Ok(Self),
            other => Err(D::Error::custom(format_args!(
                "this reflection has format version {other}, and clsl {} reads only version \
                 {FORMAT_VERSION}: update clsl, or build the program again",
                env!("CARGO_PKG_VERSION")
            ))),
        }
    }
}

/// A float. A value that JSON cannot represent is stored as a word.
#[derive(Clone, Copy, Debug)]
pub struct Number(pub f64);

const WORDS: [(&str, Number); 3] = [
    ("infinity", Number(f64::INFINITY)),
    ("-infinity", Number(f64::NEG_INFINITY)),
    ("nan", Number(f64::NAN)),
];

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || (self.0.is_nan() && other.0.is_nan())
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match WORDS.iter().find(|(_, number)| number == self) {
            Some((word, _)) => serializer.serialize_str(word),
            None => serializer.serialize_f64(self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(NumberVisitor)
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = Number;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(r#"a number, "infinity", "-infinity" or "nan""#)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Number, E> {
        Ok(Number(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Number, E> {
        Ok(Number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Number, E> {
        Ok(Number(value as f64))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Number, E> {
        let known = WORDS.iter().find(|(word, _)| *word == text);
        known
            .map(|(_, number)| *number)
            .ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}
