//! Places, whose indexes have effects of their own, and the forms that assign them.

use super::numbers::{bounded, byte};
use super::{Rule, only, rule, small};
use crate::random::form::{Form, form};
use crate::random::generator::{Generator, Variable};
use crate::random::types::STRUCTS;
use crate::random::types::Type::{self, Float, Vector};

pub const RULES: &[Rule] = &[
    small(14, &["setf"], setf),
    small(3, &["setq"], |generator, _, wanted| {
        let ty = stored_type(generator, wanted)?;
        Some(form!("(setq $ $)", variable(generator, ty)?, generator.fitting(ty)))
    }),
    small(12, &["incf", "decf"], modify),
    small(4, &["setf of values", "multiple-value-setq"], assign_values),
    small(5, &["psetf", "rotatef"], |generator, name, wanted| {
        let ty = wanted.is_empty().then(|| generator.any_type())?;
        let mut parts = Vec::new();
        for _ in 0..generator.random.usize(2..=3) {
            parts.push(place(generator, ty)?);
            parts.extend((name == "psetf").then(|| generator.fitting(ty)));
        }
        Some(form!("({name} $)", Form::row(parts)))
    }),
    rule(5, &["with-slots"], with_slots),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    Read,
    Write,
}

/// A way from a place to another in it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Component,
    Swizzle,
    Element,
    Accessor,
    SlotValue,
    Byte,
    The,
    Macro,
}

pub fn labels() -> impl Iterator<Item = String> {
    use Step::*;
    let steps = [Component, Swizzle, Element, Accessor, SlotValue, Byte, The, Macro];
    steps.into_iter().flat_map(|step| [Use::Read, Use::Write].map(|usage| label(step, usage)))
}

fn label(step: Step, usage: Use) -> String {
    format!("{usage:?} {step:?}")
}

/// A part of the type `ty`, at any depth, of a form whose type `whole` holds one.
pub fn part(generator: &mut Generator, base: Form, whole: Type, ty: Type, usage: Use) -> Form {
    let step = match whole {
        _ if generator.one_in(24) => generator.pick(&[Step::The, Step::Macro]),
        _ if whole.is_integer() && !generator.is_spent() && generator.one_in(8) => Step::Byte,
        Vector(..) if whole == ty && !generator.one_in(4) => return base,
        Vector(..) if matches!(ty, Vector(..)) || generator.one_in(5) => Step::Swizzle,
        Vector(..) => generator.pick(&[Step::Component, Step::Element]),
        _ if whole == ty => return base,
        _ if whole.elements().is_some() => Step::Element,
        _ => generator.pick(&[Step::Accessor, Step::SlotValue]),
    };
    let (element, count) = whole.elements().unwrap_or((whole, 0));
    let (form, inner) = match step {
        Step::The => (form!("(the {whole} $)", base), whole),
        Step::Macro => (form!("(itself $)", base), whole),
        Step::Byte => {
            let name = generator.pick(&["ldb", "ldb", "mask-field"]);
            (form!("({name} $ $)", byte(generator), base.wrapped(whole)).wrapped(whole), whole)
        }
        Step::Component => {
            let name = generator.pick(&["x", "y", "z", "w"][..count]);
            (form!("({name} $)", base), element)
        }
        Step::Element if usage == Use::Read || generator.scope.reads_places => {
            let index = generator.leaving_memory(|generator| index(generator, count));
            (form!("(aref $ $)", base, index), element)
        }
        Step::Element => (form!("(aref $ $)", base, index(generator, count)), element),
        Step::Swizzle => swizzle(generator, base, whole, ty, usage),
        Step::Accessor | Step::SlotValue => {
            let slots = whole.slots().iter().filter(|slot| slot.1.holds(ty));
            let (slot, inner) = *generator.pick_any(slots).expect("a slot holds the type");
            match step {
                Step::Accessor => (form!("({whole}-{slot} $)", base), inner),
                _ => (form!("(slot-value $ '{slot})", base), inner),
            }
        }
    };
    part(generator, form.counted(&label(step, usage)), inner, ty, usage)
}

fn swizzle(
    generator: &mut Generator,
    base: Form,
    whole: Type,
    ty: Type,
    usage: Use,
) -> (Form, Type) {
    let Vector(component, count) = whole else { return (base, whole) };
    let mut letters = ['x', 'y', 'z', 'w'][..count].to_vec();
    generator.random.shuffle(&mut letters);
    if usage == Use::Read && generator.one_in(3) {
        letters[0] = letters[1];
    }
    let length = generator.random.usize(ty.elements().map_or(2, |(_, count)| count)..=count);
    let letters: String = letters[..length].iter().collect();
    (form!("(swizzle $ :{letters})", base), Vector(component, length))
}

pub fn index(generator: &mut Generator, count: usize) -> Form {
    let (ty, fixed) = (generator.any_integer(), generator.random.usize(..count));
    match generator.random.u32(..6) {
        _ if generator.is_spent() => form!("{fixed}"),
        0 => form!("{fixed}"),
        1 | 2 => generator.value(ty),
        3 => form!("(logand $ 3)", generator.value(ty)),
        _ => form!("(logand $ 1)", generator.value(ty)),
    }
}

fn assignable(generator: &mut Generator, is_fit: impl Fn(Type) -> bool) -> Option<Variable> {
    let variables = generator.scope.variables.clone().into_iter();
    generator.pick_any(variables.filter(|variable| variable.assignable && is_fit(variable.ty)))
}

fn variable(generator: &mut Generator, ty: Type) -> Option<Form> {
    assignable(generator, |found| found == ty).map(|found| Form::new(found.name, Vec::new()))
}

pub fn place(generator: &mut Generator, ty: Type) -> Option<Form> {
    let Variable { name, ty: whole, .. } = assignable(generator, |whole| whole.holds(ty))?;
    Some(part(generator, form!("{name}"), whole, ty, Use::Write))
}

fn stored_type(generator: &mut Generator, wanted: &[Type]) -> Option<Type> {
    if wanted.is_empty() { Some(generator.any_type()) } else { only(wanted) }
}

fn setf(generator: &mut Generator, _: &str, wanted: &[Type]) -> Option<Form> {
    let mut types: Vec<_> = generator.one_in(6).then(|| generator.any_type()).into_iter().collect();
    types.push(stored_type(generator, wanted)?);
    let pair = |ty| Some(form!("$ $", place(generator, ty)?, generator.fitting(ty)));
    Some(form!("(setf $)", Form::row(types.into_iter().map(pair).collect::<Option<_>>()?)))
}

fn modify(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    let ty =
        stored_type(generator, wanted).filter(|ty| ty.is_integral() || ty.component() == Float)?;
    let place = place(generator, ty)?.wrapped(ty);
    Some(match generator.pick(&[None, Some(ty), Some(ty), Some(ty.component())]) {
        None => form!("({name} $)", place),
        Some(delta) if ty.is_integral() => form!("({name} $ $)", place, generator.fitting(delta)),
        Some(delta) => form!("({name} $ $)", place, bounded(generator.value(delta))),
    })
}

fn assign_values(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    let is_setq = name == "multiple-value-setq";
    let types = match wanted {
        [] => generator.several_types(),
        [ty] => vec![*ty, generator.any_type()],
        _ if is_setq => return None,
        _ => wanted.to_vec(),
    };
    let target = |ty: &Type| if is_setq { variable(generator, *ty) } else { place(generator, *ty) };
    let places = Form::row(types.iter().map(target).collect::<Option<_>>()?);
    let values = generator.values(&types);
    Some(match is_setq {
        true => form!("(multiple-value-setq ($) $)", places, values),
        false => form!("(setf (values $) $)", places, values),
    })
}

fn with_slots(generator: &mut Generator, _: &str, wanted: &[Type]) -> Option<Form> {
    let ty = generator.pick(&STRUCTS);
    let whole = if generator.one_in(6) { generator.value(ty) } else { place(generator, ty)? };
    let mut entries = Vec::new();
    for &(slot, ty) in ty.slots() {
        if generator.one_in(2) {
            entries.push(format!("({} {slot})", generator.bind(ty, true)));
        } else {
            generator.scope.variables.push(Variable { name: slot.into(), ty, assignable: true });
            entries.push(slot.into());
        }
    }
    let entries = entries.join(" ");
    Some(form!("(with-slots ({entries}) $ $)", whole, generator.body(wanted)))
}
