//! The ways to make a form that gives values of some types.

mod atomics;
mod control;
mod data;
mod functions;
mod iteration;
mod numbers;
mod places;

pub use data::observed;
pub use places::{Use, part};

use super::form::Form;
use super::generator::Generator;
use super::types::Type;

/// Makes the form of one of a rule's names, unless that cannot give the values wanted.
type Make = fn(&mut Generator, &'static str, &[Type]) -> Option<Form>;

pub struct Rule {
    /// What SBCL counts its forms as.
    pub names: &'static [&'static str],
    pub weight: u32,
    /// Whether it is worth making with only leaves in it.
    pub is_small: bool,
    pub make: Make,
}

const fn rule(weight: u32, names: &'static [&'static str], make: Make) -> Rule {
    Rule { names, weight, is_small: false, make }
}

const fn small(weight: u32, names: &'static [&'static str], make: Make) -> Rule {
    Rule { is_small: true, ..rule(weight, names, make) }
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    [
        atomics::RULES,
        control::RULES,
        data::RULES,
        functions::RULES,
        iteration::RULES,
        numbers::RULES,
        places::RULES,
    ]
    .into_iter()
    .flatten()
}

/// Everything that forms are counted as.
pub fn labels() -> impl Iterator<Item = String> {
    all()
        .flat_map(|rule| rule.names)
        .map(|name| name.to_string())
        .chain(places::labels())
        .chain(atomics::labels())
        .chain(
            [functions::PLACES, super::generator::GLOBALS].concat().into_iter().map(String::from),
        )
}

/// The type, where just one value is wanted.
fn only(wanted: &[Type]) -> Option<Type> {
    (wanted.len() == 1).then(|| wanted[0])
}
