//! The functions that are written in Rust. None of them calls a function of the user's.

mod control;
mod lists;
mod numbers;
mod sequences;
mod tables;
mod text;
mod vectors;

pub(super) use tables::Table;

use clsl_base::words;

use super::Lisp;
use super::special::MANY;
use super::trouble::{Run, Trouble};
use super::value::Value;

/// A primitive: its name, its minimum and maximum number of arguments, and its function. A name with `%` is internal.
struct Row(&'static str, usize, usize, fn(&mut Lisp, &[Value]) -> Run<Value>);

static FAMILIES: [&[Row]; 7] = [
    lists::ROWS,
    control::ROWS,
    numbers::ROWS,
    sequences::ROWS,
    vectors::ROWS,
    text::ROWS,
    tables::ROWS,
];

/// The id of a primitive: the index of its family, and the index of its row there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Primitive(u8, u8);

impl Primitive {
    pub fn named(name: &str) -> Option<Self> {
        FAMILIES.iter().zip(0..).find_map(|(rows, family)| {
            Some(Self(family, rows.iter().position(|row| row.0 == name)? as u8))
        })
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        FAMILIES.iter().flat_map(|rows| rows.iter().map(|row| row.0))
    }

    pub fn call(self, lisp: &mut Lisp, arguments: &[Value]) -> Run<Value> {
        let Row(name, least, most, function) = FAMILIES[self.0 as usize][self.1 as usize];
        if arguments.len() < least || arguments.len() > most {
            return Err(wrong_count(name, least, (most != MANY).then_some(most), arguments.len()));
        }
        function(lisp, arguments)
    }
}

pub(super) fn wrong_count(name: &str, least: usize, most: Option<usize>, given: usize) -> Trouble {
    let wanted = match most {
        Some(most) if most == least => words::count(most, "argument"),
        Some(most) => format!("{least} to {most} arguments"),
        None => format!("at least {}", words::count(least, "argument")),
    };
    Trouble::new(format!("`{name}` takes {wanted}, not {given}"))
}
