//! Makes a failing program as small as it can be while it fails in the same way.

use std::slice;

use super::compare::{Failure, Fault, Reached, compile, expect};
use super::form::{Form, Language};
use super::generator::Program;

/// How many smaller programs share one SBCL.
const AT_ONCE: usize = 24;

/// The indexes of the parts that lead to a form.
type Path = Vec<usize>;

/// The forms that others may replace, each before those in it.
fn replaceable<'a>(form: &'a Form, path: &mut Path, found: &mut Vec<(Path, &'a Form)>) {
    for (index, part) in form.parts.iter().enumerate() {
        path.push(index);
        found.extend(part.gives.is_some().then(|| (path.clone(), part)));
        replaceable(part, path, found);
        path.pop();
    }
}

fn inside(form: &Form) -> Vec<(Path, &Form)> {
    let mut found = Vec::new();
    replaceable(form, &mut Vec::new(), &mut found);
    found
}

fn length(form: &Form) -> usize {
    form.print(Language::Shader).len()
}

/// The shorter forms that might do for `form`, shortest first. One that was inside it may miss a
/// binding, and is then refused.
fn replacements(form: &Form) -> Vec<Form> {
    let gives = form.gives.as_deref().unwrap_or_default();
    let inner = inside(form).into_iter().map(|(_, inner)| inner);
    let mut forms: Vec<_> = inner.filter(|inner| inner.gives == form.gives).cloned().collect();
    forms.push(Form::zero(gives).giving(gives));
    let limit = length(form);
    forms.retain(|smaller| length(smaller) < limit);
    forms.sort_by_cached_key(length);
    forms
}

/// Each program with one replacement, at `from` or after it.
fn smaller<'a>(program: &'a Program, from: &'a Path) -> impl Iterator<Item = (Path, Program)> + 'a {
    let sites = inside(&program.definitions).into_iter().filter(move |(path, _)| path >= from);
    sites.flat_map(move |(path, form)| {
        replacements(form).into_iter().map(move |replacement| {
            let mut program = program.clone();
            *path.iter().fold(&mut program.definitions, |form, &at| &mut form.parts[at]) =
                replacement;
            (path.clone(), program)
        })
    })
}

/// The first of the smaller programs that still fails.
fn step(program: &Program, from: &Path, failure: &Failure) -> Option<(Path, Program, Failure)> {
    let is_same = |other: &Failure| {
        other.fault == failure.fault
            && (other.fault != Fault::Refused || other.detail == failure.detail)
    };
    let compile = |program: &Program| compile(slice::from_ref(program));
    let mut candidates = smaller(program, from);
    if failure.fault < Fault::Signalled {
        return candidates.find_map(|(path, program)| {
            compile(&program).err().filter(is_same).map(|failure| (path, program, failure))
        });
    }
    loop {
        let (paths, programs): (Vec<_>, Vec<_>) = candidates.by_ref().take(AT_ONCE).unzip();
        if programs.is_empty() {
            return None;
        }
        let expected = expect(&programs, &mut Reached::new());
        for ((path, program), expected) in paths.into_iter().zip(programs).zip(expected) {
            let result = compile(&program).and_then(|it| it.compare(&[expected], failure.fault));
            if let Some(failure) = result.err().filter(is_same) {
                return Some((path, program, failure));
            }
        }
    }
}

pub fn shrink(mut program: Program, mut failure: Failure) -> (Program, Failure) {
    let mut from = Path::new();
    loop {
        match step(&program, &from, &failure) {
            Some(found) => (from, program, failure) = found,
            None if from.is_empty() => return (program, failure),
            // What was needed earlier may not be needed now.
            None => from.clear(),
        }
    }
}
