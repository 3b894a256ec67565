//! Atomic operations on the integers of a variable that lies in a buffer or in shared memory.

use super::places::index;
use super::{Rule, only, small};
use crate::random::form::{Form, form};
use crate::random::generator::Generator;
use crate::random::memory::Memory;
use crate::random::types::Type::{self, Int, Uint};

const NAMES: &[&str] = &[
    "atomic-incf",
    "atomic-decf",
    "atomic-min",
    "atomic-max",
    "atomic-logand",
    "atomic-logior",
    "atomic-logxor",
    "atomic-exchange",
    "compare-and-swap",
];

pub const RULES: &[Rule] = &[small(10, NAMES, atomic)];

pub fn labels() -> impl Iterator<Item = String> {
    Memory::ALL.into_iter().map(|memory| format!("an atomic in {memory:?}"))
}

fn atomic(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    let ty = if wanted.is_empty() { generator.any_integer() } else { only(wanted)? };
    let holders = generator.scope.in_memory.clone().into_iter();
    let holders = holders.filter(|(_, whole, _)| matches!(ty, Int | Uint) && whole.holds(ty));
    let (variable, mut whole, memory) = generator.pick_any(holders)?;
    let mut place = form!("{variable}");
    while whole != ty {
        if let Some((element, count)) = whole.elements() {
            (place, whole) = (form!("(aref $ $)", place, index(generator, count)), element);
        } else {
            let (slot, inner) =
                *generator.pick_any(whole.slots().iter().filter(|one| one.1.holds(ty)))?;
            (place, whole) = (form!("({whole}-{slot} $)", place), inner);
        }
    }
    let count = if name == "compare-and-swap" { 2 } else { 1 };
    let operands = Form::row((0..count).map(|_| generator.fitting(ty)).collect());
    Some(
        form!("({name} $ $)", place.wrapped(ty), operands)
            .counted(&format!("an atomic in {memory:?}")),
    )
}
