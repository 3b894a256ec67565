//! Checks that each stage takes what the one before gives.

use clsl_base::{CollectVec, Each, Fault, Id, Span, Symbol};
use clsl_ir::ir::{Domain, Execution, InputPrimitive};
use clsl_ir::types::Keywords;
use clsl_types::Stage;

use super::shader_name;
use crate::check::{Database, Shader, Varying};

#[expect(clippy::wildcard_enum_match_arm, reason = "only the tessellation stages have short names")]
pub(super) fn check(database: &Database, shaders: &[(Id<Shader>, Span)]) -> Vec<Fault> {
    let shader = |index: usize| &database.catalog.shaders[shaders[index].0];
    let has = |stage| (0..shaders.len()).any(|index| shader(index).execution.stage() == stage);
    let misplaced = |index: usize| {
        let (stage, span) = (shader(index).execution.stage(), shaders[index].1);
        let spelled = |stage: Stage| stage.name().replace('-', " ");
        if stage.facts().is_solitary && shaders.len() > 1 {
            let message = format!("a {} shader is a program by itself", spelled(stage));
            return Some(
                Fault::new(span, message).help("move it to a `define-program` of its own"),
            );
        }
        let missing = *stage.facts().needs.iter().find(|needed| !has(**needed))?;
        let side = if missing < stage { "before" } else { "after" };
        let message = match missing {
            Stage::TessellationEvaluation => {
                format!("a {} shader needs an evaluation shader {side} it", spelled(stage))
            }
            Stage::TessellationControl => {
                format!("a {} shader needs a control shader {side} it", spelled(stage))
            }
            _ => format!("this shader needs a {} shader {side} it", spelled(missing)),
        };
        Some(Fault::new(span, message).help(format!("add one after `:{}`", missing.name())))
    };
    if let Some(fault) = (0..shaders.len()).find_map(misplaced) {
        return vec![fault];
    }
    let between = |index: usize| {
        let (before, after) = (shader(index - 1), shader(index));
        [
            primitives(database, before, after, shaders[index].1),
            levels(database, before, after),
            values(database, before, after).or_else(|| names(database, before, after)),
        ]
    };
    (1..shaders.len()).flat_map(between).flatten().collect_vec()
}

fn primitives(database: &Database, before: &Shader, after: &Shader, span: Span) -> Option<Fault> {
    let names = || (shader_name(database, before), shader_name(database, after));
    match (before.execution, after.execution) {
        (Execution::TessellationControl { output_vertices }, _)
            if after.input_vertices != Some(output_vertices) =>
        {
            let ((before, after_name), taken) = (names(), after.input_vertices?);
            let message = format!(
                "`{before}` makes patches of {output_vertices} vertices, and `{after_name}` takes patches of {taken}"
            );
            Some(Fault::new(span, message).help(
                "make the control shader's `:vertices` the evaluation shader's `:patch-size`",
            ))
        }
        (
            Execution::TessellationEvaluation { domain, point_mode, .. },
            Execution::Geometry { input, .. },
        ) => {
            let made = match domain {
                _ if point_mode => InputPrimitive::Points,
                Domain::Isolines => InputPrimitive::Lines,
                Domain::Triangles | Domain::Quads => InputPrimitive::Triangles,
            };
            (made != input).then(|| {
                let (before, after) = names();
                let message = format!(
                    "`{before}` makes `:{}`, and `{after}` takes `:{}`",
                    made.name(),
                    input.name()
                );
                Fault::new(span, message)
                    .help(format!("give the geometry shader `:input :{}`", made.name()))
            })
        }
        _ => None,
    }
}

/// A level that the domain uses and that stays 0 would discard every patch.
fn levels(database: &Database, before: &Shader, after: &Shader) -> Option<Fault> {
    let Execution::TessellationEvaluation { domain, .. } = after.execution else { return None };
    let (needed, types) = match domain {
        Domain::Triangles => ([3, 1], "a `:vec3` and a `:float`"),
        Domain::Quads => ([4, 2], "a `:vec4` and a `:vec2`"),
        Domain::Isolines => ([2, 0], "a `:vec2`"),
    };
    let (_, span) = before
        .uses
        .levels
        .iter()
        .find(|([outer, inner], _)| *outer < needed[0] || *inner < needed[1])?;
    let message = format!(
        "`{}` has the domain `:{}`, which uses more levels than this sets",
        shader_name(database, after),
        domain.name()
    );
    Some(
        Fault::new(*span, message)
            .help(format!("give it {types}"))
            .within(shader_name(database, before)),
    )
}

fn values(database: &Database, before: &Shader, after: &Shader) -> Option<Fault> {
    let (given, taken) =
        (before.outputs.iter().copied(), after.inputs.iter().map(|input| input.ty));
    if given.clone().eq(taken.clone()) {
        return None;
    }
    let agreeing =
        given.clone().zip(taken.clone()).take_while(|(given, taken)| given == taken).count();
    let (giver, taker) = (shader_name(database, before), shader_name(database, after));
    let message = format!(
        "`{giver}` passes on {}, and `{taker}` takes {}",
        database.types().spell_all(&before.outputs),
        database.types().spell_all(&taken.collect_vec())
    );
    let fault = Fault::new(
        after.inputs.get(agreeing).map_or(after.inputs_span, |input| input.span),
        message,
    );
    Some(fault
        .help("the values after a stage's position are the next stage's inputs, in number, order and type")
        .note(before.outputs_span, format!("`{giver}` gives its values here"))
        .within(taker))
}

/// Values pass by position, so two names in the opposite order would get each other's values.
fn names(database: &Database, before: &Shader, after: &Shader) -> Option<Fault> {
    let mut passed = before.uses.passed.iter();
    let (form, [first, second]) =
        passed.find_map(|(form, given)| Some((form, crossing(given, &after.inputs)?)))?;
    let (giver, taker) = (shader_name(database, before), shader_name(database, after));
    let [a, b] = [first, second].each(|input| database.module.names.name(input.name));
    let message =
        format!("`{giver}` gives `{a}` before `{b}`, and `{taker}` takes `{b}` before `{a}`");
    let help = "values pass between stages by position, not by name: put both in one order, or rename the inputs if the exchange is meant";
    let fault = Fault::new(second.span, message).help(help);
    Some(
        fault
            .note(database.forms.span(*form), format!("`{giver}` gives its values here"))
            .within(taker),
    )
}

/// Two inputs whose names are given in this order, and taken in the other.
fn crossing<'a>(given: &[Option<Symbol>], inputs: &'a [Varying]) -> Option<[&'a Varying; 2]> {
    let taken_at = |(position, name): (usize, &Option<Symbol>)| {
        let taken = inputs.iter().position(|input| Some(input.name) == *name)?;
        // A variable that reaches the input of its name may be given to another input as well.
        (taken == position || given.get(taken) != Some(name)).then_some(taken)
    };
    let order: Vec<usize> = given.iter().enumerate().filter_map(taken_at).collect_vec();
    order.windows(2).find(|pair| pair[0] > pair[1]).map(|pair| [&inputs[pair[0]], &inputs[pair[1]]])
}
