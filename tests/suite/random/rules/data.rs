//! Several values, and vectors, arrays and structs as values.

use super::places::{Use, part};
use super::{Rule, only, rule, small};
use crate::random::form::{Form, form};
use crate::random::generator::Generator;
use crate::random::types::Type::{self, Array, Int, Struct, Vector};

pub const RULES: &[Rule] = &[
    small(24, &["observed"], |generator, _, wanted| {
        let ty = (wanted.is_empty() && generator.scope.has_hash).then(|| generator.any_type())?;
        Some(observed(ty, generator.value(ty)))
    }),
    rule(4, &["dropped"], |generator, _, wanted| {
        let types = wanted.is_empty().then(|| generator.any_values())?;
        Some(form!("(progn $)", generator.values(&types)))
    }),
    small(2, &["values"], |generator, _, wanted| {
        let mut types = wanted.to_vec();
        types.extend((wanted.len() < 2).then(|| generator.any_type()));
        Some(form!("(values $)", Form::row(types.iter().map(|ty| generator.value(*ty)).collect())))
    }),
    rule(4, &["multiple-value-bind"], |generator, _, wanted| {
        let types = generator.several_types();
        let (values, count) = (generator.values(&types), generator.random.usize(1..=types.len()));
        let names: Vec<_> = types[..count].iter().map(|ty| generator.bind(*ty, true)).collect();
        let names = names.join(" ");
        Some(form!("(multiple-value-bind ({names}) $ $)", values, generator.body(wanted)))
    }),
    rule(2, &["nth-value"], |generator, _, wanted| {
        let (ty, mut types) = (only(wanted)?, generator.several_types());
        let index = generator.random.usize(..types.len());
        types[index] = ty;
        Some(form!("(nth-value {index} $)", generator.values(&types)))
    }),
    rule(2, &["multiple-value-prog1"], |generator, _, wanted| {
        Some(form!("(multiple-value-prog1 $ $)", generator.values(wanted), generator.statement()))
    }),
    rule(1, &["the"], |generator, _, wanted| {
        only(wanted).map(|ty| form!("(the {ty} $)", generator.fitting(ty)))
    }),
    small(12, &["constructor"], constructor),
    rule(2, &["copy"], |generator, _, wanted| match only(wanted)? {
        ty @ Struct(..) => Some(form!("(copy-{ty} $)", generator.value(ty))),
        ty => ty.elements().map(|_| form!("(copy-seq $)", generator.value(ty))),
    }),
    rule(8, &["make-array"], |generator, _, wanted| {
        let Array(element, count) = only(wanted)? else { return None };
        Some(form!("(make-array {count} :initial-element $)", generator.value(*element)))
    }),
    rule(2, &["length"], |generator, _, wanted| {
        let ty = generator.any_composite();
        (wanted == [Int] && ty.elements().is_some())
            .then(|| form!("(the :int (length $))", generator.value(ty)))
    }),
    small(12, &["part"], |generator, _, wanted| {
        let ty = only(wanted)?;
        let in_scope = generator.scope.variables.iter().map(|variable| variable.ty);
        let wholes: Vec<_> = in_scope.filter(|whole| *whole != ty && whole.holds(ty)).collect();
        let whole = generator.pick_any(wholes)?;
        let form = generator.value(whole);
        Some(part(generator, form, whole, ty, Use::Read))
    }),
];

/// Stirs a value into the program's result.
pub fn observed(ty: Type, value: Form) -> Form {
    let word = ty.word();
    form!("(setf seen (digest[-{word}] $ seen))", value)
}

fn constructor(generator: &mut Generator, _: &str, wanted: &[Type]) -> Option<Form> {
    let ty = only(wanted).filter(|ty| !ty.parts().is_empty())?;
    let word = ty.word();
    Some(match ty {
        Struct(name, slots) => {
            let slot = |(slot, ty): &(&str, Type)| form!(":{slot} $", generator.fitting(*ty));
            let mut slots: Vec<_> = slots.iter().map(slot).collect();
            generator.random.shuffle(&mut slots);
            form!("(make-{name} $)", Form::row(slots))
        }
        Vector(component, _) if generator.one_in(4) => {
            form!("({word} $)", generator.fitting(*component))
        }
        Vector(component, count @ 3..) if generator.one_in(2) => {
            let first = generator.fitting(*component);
            form!("({word} $ $)", first, generator.value(Vector(component, count - 1)))
        }
        Vector(..) => generator.composite(ty, Generator::fitting),
        _ => generator.composite(ty, Generator::value),
    })
}
