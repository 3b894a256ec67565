//! Branches, loops, exits and bindings.

use super::{Rule, rule, small};
use crate::random::form::{Form, form};
use crate::random::generator::{Generator, Target};
use crate::random::types::Type::{self, Bool, Int};

pub const RULES: &[Rule] = &[
    rule(4, &["progn", "locally"], |generator, name, wanted| {
        Some(form!("({name} $)", generator.body(wanted)))
    }),
    rule(8, &["if"], |generator, _, wanted| {
        let test = generator.value(Bool);
        Some(form!("(if $ $ $)", test, generator.outcome(wanted), generator.outcome(wanted)))
    }),
    rule(8, &["when", "unless"], |generator, name, wanted| {
        wanted.is_empty().then(|| form!("({name} $ $)", generator.value(Bool), generator.body(&[])))
    }),
    rule(3, &["cond"], cond),
    rule(4, &["case"], case),
    rule(2, &["ecase"], |generator, _, wanted| {
        let (key, low) = (generator.value(Int), generator.outcome(wanted));
        // If every clause left, the zero of a key that matches none would have no type.
        let (high, stays) = (generator.outcome(wanted), Form::zero(wanted));
        Some(form!("(ecase (logand $ 3) ((0 1 3) $) (2 $) (4 $))", key, low, high, stays))
    }),
    rule(2, &["prog1"], |generator, _, wanted| {
        (wanted.len() == 1)
            .then(|| form!("(prog1 $ $)", generator.values(wanted), generator.body(&[])))
    }),
    rule(24, &["and", "or"], |generator, name, wanted| {
        let count = (wanted == [Bool]).then(|| generator.pick(&[0, 1, 2, 2, 2, 3, 3]))?;
        Some(form!("({name} $)", Form::row((0..count).map(|_| generator.value(Bool)).collect())))
    }),
    rule(8, &["dotimes"], dotimes),
    rule(5, &["loop"], simple_loop),
    small(12, &["return", "return from a function"], exit),
    rule(8, &["let", "let*"], bindings),
];

/// The last clause, which a statement can do without.
fn otherwise(generator: &mut Generator, key: &str, wanted: &[Type]) -> Option<Form> {
    (!wanted.is_empty() || generator.one_in(2)).then(|| form!("({key} $)", generator.body(wanted)))
}

fn cond(generator: &mut Generator, _: &str, wanted: &[Type]) -> Option<Form> {
    let mut clauses = Vec::new();
    for _ in 0..generator.random.usize(1..=3) {
        let test = generator.value(Bool);
        clauses.push(match wanted == [Bool] && generator.one_in(3) {
            true => form!("($)", test),
            false => form!("($ $)", test, generator.values(wanted)),
        });
    }
    clauses.extend(otherwise(generator, "t", wanted));
    Some(form!("(cond $)", Form::row(clauses)))
}

fn case(generator: &mut Generator, _: &str, wanted: &[Type]) -> Option<Form> {
    let ty = generator.any_integer();
    let key = generator.value(ty);
    let mut parts = vec![if generator.one_in(3) { key } else { form!("(logand $ 3)", key) }];
    for _ in 0..generator.random.usize(..=3) {
        let (near, any) = (generator.random.u32(..4), generator.number(ty));
        let keys = if generator.one_in(2) { form!("{near}") } else { form!("({near} $)", any) };
        parts.push(form!("($ $)", keys, generator.outcome(wanted)));
    }
    parts.extend(otherwise(generator, "otherwise", wanted));
    Some(form!("(case $)", Form::row(parts)))
}

pub fn enter_loop(generator: &mut Generator, wanted: &[Type]) {
    generator.scope.target = Some(Target { gives: wanted.to_vec(), is_far: false });
}

fn dotimes(generator: &mut Generator, _: &str, wanted: &[Type]) -> Option<Form> {
    enter_loop(generator, wanted);
    let (ty, most) = (generator.any_integer(), generator.random.u32(1..4));
    let count = match generator.random.u32(..3) {
        0 => form!("{most}"),
        1 => form!("(min $ {most})", generator.value(ty)),
        _ => form!("(logand $ 3)", generator.value(ty)),
    };
    let name = generator.bind(ty, false);
    let declaration =
        if ty != Int { format!("[ (declare (type {ty} {name}))]") } else { "".into() };
    let result = match wanted.is_empty() && generator.one_in(2) {
        true => form!(""),
        false => form!(" $", generator.outcome(wanted)),
    };
    // Lisp takes a lone symbol or integer in the body for a tag.
    Some(form!("(dotimes ({name} $$){declaration} (progn $))", count, result, generator.body(&[])))
}

fn simple_loop(generator: &mut Generator, _: &str, wanted: &[Type]) -> Option<Form> {
    let (name, most) = (generator.bind(Int, false), generator.random.u32(1..4));
    enter_loop(generator, wanted);
    let mut forms = vec![
        form!("(when (> (incf {name}) {most}) (return $))", generator.outcome(wanted)),
        form!("(progn $)", generator.body(&[])),
    ];
    generator.random.shuffle(&mut forms);
    Some(form!("(let (({name} 0)) (loop $))", Form::row(forms)))
}

/// A `return` where any values are wanted, mostly under a test so that what follows it runs too.
fn exit(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    let target =
        generator.scope.target.clone().filter(|target| target.is_far == (name != "return"))?;
    let exit = match target.gives.is_empty() && generator.one_in(2) {
        true => form!("(return)"),
        false => form!("(return $)", generator.outcome(&target.gives)),
    };
    Some(match generator.random.u32(..7) {
        0 => exit,
        1..4 if wanted.is_empty() => form!("(when $ $)", generator.value(Bool), exit),
        1..5 => form!("(if $ $ $)", generator.value(Bool), exit, generator.values(wanted)),
        _ => form!("(if $ $ $)", generator.value(Bool), generator.values(wanted), exit),
    })
}

fn bindings(generator: &mut Generator, name: &str, wanted: &[Type]) -> Option<Form> {
    let (mut bindings, mut declarations, mut unseen) = (Vec::new(), String::new(), Vec::new());
    for index in 0..generator.random.usize(1..=2) {
        // One that shadows keeps the type, so that a symbol macro may mean either.
        let shadowed = (index == 0 && generator.one_in(4)).then(|| {
            // No `let` may bind the name of a global variable.
            let mut variables = generator.scope.variables.clone();
            variables.retain(|variable| !variable.name.starts_with('*'));
            variables.retain(|variable| !generator.scope.pinned.contains(&variable.name));
            variables
        });
        let shadowed =
            generator.pick_any(shadowed.into_iter().flatten().filter(|old| old.assignable));
        let ty = shadowed.as_ref().map_or_else(|| generator.any_type(), |old| old.ty);
        let is_declared = generator.one_in(3);
        let value = if is_declared { generator.fitting(ty) } else { generator.outcome(&[ty]) };
        generator.bind(ty, true);
        let fresh = generator.scope.variables.pop();
        let variable = shadowed.or(fresh)?;
        let bound = &variable.name;
        // The new variable is in no buffer, so no atomic can change it.
        generator.scope.in_memory.retain(|(name, ..)| name != bound);
        if is_declared {
            declarations += &format!("[ (declare (type {ty} {bound}))]");
        }
        bindings.push(form!("({bound} $)", value));
        if name == "let" { &mut unseen } else { &mut generator.scope.variables }.push(variable);
    }
    generator.scope.variables.extend(unseen);
    Some(form!("({name} ($){declarations} $)", Form::row(bindings), generator.body(wanted)))
}
