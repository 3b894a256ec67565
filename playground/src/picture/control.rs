//! Chooses the control that the page shows for a value, from its name and its type.

use clsl_types::{Scalar, Type, TypeKind};
use serde::Serialize;

/// A vector of three or four floats is a colour if its name has one of these words.
const COLOR_WORDS: [&str; 4] = ["color", "colour", "tint", "albedo"];

#[derive(Clone, Serialize)]
pub struct Control {
    pub name: String,
    #[serde(rename = "type")]
    ty: String,
    documentation: Option<String>,
    /// The control's initial numbers.
    pub start: Vec<f64>,
    #[serde(flatten)]
    widget: Widget,
}

#[derive(Clone, Serialize)]
#[serde(tag = "widget", rename_all = "camelCase")]
enum Widget {
    /// A slider for each number. Integers are limited to the range of their type, and `:metadata` may set the sliders'
    /// range.
    Sliders {
        integers: Option<[f64; 2]>,
        min: Option<f64>,
        max: Option<f64>,
    },
    Color,
    Matrix {
        rows: u32,
    },
    Choice {
        members: Vec<(String, u32)>,
    },
    Flags {
        members: Vec<(String, u32)>,
    },
}

impl Control {
    /// Returns `None` for a type that holds no numbers, such as a pointer.
    ///
    /// The control starts at a value that is likely to give a visible picture, which zero seldom does.
    pub fn new(
        name: &str,
        ty: Type<'_>,
        documentation: Option<&str>,
        metadata: Option<&str>,
    ) -> Option<Self> {
        let is_color = || COLOR_WORDS.iter().any(|word| name.contains(word));
        let sliders = |scalar: Scalar, count: u32| {
            let integers = scalar.range().map(|(least, most)| [least as f64, most as f64]);
            let [min, max] = [":min", ":max"].map(|key| property(metadata?, key));
            let start = if integers.is_some() { [1.0; 4] } else { [0.5, 0.5, 0.5, 1.0] };
            (Widget::Sliders { integers, min, max }, start[..count as usize].to_vec())
        };
        let (widget, start) = match ty.kind() {
            TypeKind::Vector(Scalar::Float, count @ (3 | 4)) if is_color() => {
                (Widget::Color, vec![1.0; count as usize])
            }
            TypeKind::Scalar(scalar) => sliders(scalar, 1),
            TypeKind::Complex(scalar) => sliders(scalar, 2),
            TypeKind::Vector(scalar, count) => sliders(scalar, count),
            TypeKind::Matrix { columns, rows, .. } => {
                let identity = (0..columns * rows).map(|at| f64::from(at / rows == at % rows));
                (Widget::Matrix { rows }, identity.collect())
            }
            TypeKind::Enum(own) => {
                let members = own.members().map(|(name, value)| (name.to_owned(), value)).collect();
                match own.is_flags() {
                    true => (Widget::Flags { members }, vec![0.0]),
                    false => (Widget::Choice { members }, vec![0.0]),
                }
            }
            _ => return None,
        };
        let documentation = documentation.map(str::to_owned);
        Some(Self { name: name.to_owned(), ty: ty.to_string(), documentation, start, widget })
    }
}

/// The number after `key` in a printed list, such as `(:min 0 :max 10)`.
fn property(list: &str, key: &str) -> Option<f64> {
    let mut words = list.split(['(', ')', ' ']).skip_while(|word| !word.eq_ignore_ascii_case(key));
    words.nth(1)?.parse().ok()
}
