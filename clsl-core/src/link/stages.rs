//! Checks that each stage takes what the one before gives.

use std::borrow::Cow;

use clsl_base::{CollectVec, Each, FastMap, Fault, Id, Span, Symbol, words};
use clsl_ir::ir::{Domain, Execution, InputPrimitive};
use clsl_ir::types::Keywords;
use clsl_types::Stage;

use super::{meshes, shader_name};
use crate::check::{Database, Shader, Varying};
use crate::syntax::Form;
use crate::types::Type;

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
        if let Some(&other) = stage.facts().excludes.iter().find(|other| has(**other)) {
            let message =
                format!("a program with a {stage} shader has no {} shader", spelled(other));
            return Some(Fault::new(span, message).help("remove one of the two"));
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
            meshes::payloads(database, Some(before), after),
            meshes::draw_index(database, before, after),
            passed(database, before, after),
        ]
    };
    let first = shaders.first().and_then(|_| meshes::payloads(database, None, shader(0)));
    (1..shaders.len()).flat_map(between).flatten().chain(first).collect_vec()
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

/// Checks that the control shader sets every tessellation level that the domain uses. A level left
/// at 0 would discard every patch.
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

/// The values that one stage gives for each vertex, or for each primitive, and the inputs that take them.
struct Passing<'a> {
    giver: &'a str,
    taker: &'a str,
    per_primitive: bool,
    outputs: &'a [Type],
    /// The first location of each output.
    locations: &'a [u32],
    outputs_span: Span,
    /// For each form that gives the outputs, the variables among them.
    names: &'a FastMap<Form, Vec<Option<Symbol>>>,
    inputs: &'a [Varying],
}

/// The first error in the values that the stage `before` passes to the stage `after`.
fn passed(database: &Database, before: &Shader, after: &Shader) -> Option<Fault> {
    let check = |passing: &Passing| values(database, passing).or_else(|| names(database, passing));
    let vertices = Passing {
        giver: shader_name(database, before),
        taker: shader_name(database, after),
        per_primitive: false,
        outputs: &before.outputs,
        locations: &before.output_locations,
        outputs_span: before.outputs_span,
        names: &before.uses.passed,
        inputs: &after.inputs,
    };
    let fault = meshes::primitive_source(database, before, after).or_else(|| check(&vertices));
    if fault.is_some() || after.mesh.inputs.is_empty() {
        return fault;
    }
    check(&Passing {
        per_primitive: true,
        outputs: &before.mesh.outputs,
        locations: &before.mesh.output_locations,
        outputs_span: before.mesh.outputs_span,
        names: &before.uses.mesh.passed,
        inputs: &after.mesh.inputs,
        ..vertices
    })
}

/// The position among the outputs of the one that starts at the location of `input`.
fn source_of(passing: &Passing, input: &Varying) -> Option<usize> {
    passing.locations.binary_search(&input.location).ok()
}

fn values(database: &Database, passing: &Passing) -> Option<Fault> {
    let is_unfed = |input: &&Varying| match source_of(passing, input) {
        Some(position) => passing.outputs[position] != input.ty,
        None => !input.is_absent,
    };
    let input = passing.inputs.iter().find(is_unfed)?;
    let (giver, taker) = (passing.giver, passing.taker);
    let taken: Vec<_> = passing.inputs.iter().map(|input| input.ty).collect_vec();
    let takes_position = !passing.per_primitive
        && matches!(taken.split_first(), Some((&crate::types::Type::VEC4, rest)) if rest == passing.outputs);
    let (given, taken) =
        (database.types().spell_all(passing.outputs), database.types().spell_all(&taken));
    let each = if passing.per_primitive { " for each primitive" } else { "" };
    let fault = if passing.inputs.iter().any(|input| input.is_pinned) {
        let there = source_of(passing, input).map(|position| &passing.outputs[position..=position]);
        let (there, own) = (
            database.types().spell_all(there.unwrap_or_default()),
            database.types().spell(input.ty),
        );
        let listed = passing.outputs.iter().zip(passing.locations).take(20);
        let listed =
            listed.map(|(ty, location)| format!("`{}` at {location}", database.types().spell(*ty)));
        let message = format!(
            "`{giver}` passes on {there}{each} at location {}, and `{taker}` takes `{own}` there",
            input.location
        );
        Fault::new(input.span, message).help(match passing.outputs.is_empty() {
            true if passing.per_primitive => "give the value after the indices".to_owned(),
            true => "give the value after the position, with `values`".to_owned(),
            false => format!(
                "write the location and the type of one of its values: {}",
                words::join(listed, "or")
            ),
        })
    } else {
        Fault::new(input.span, format!("`{giver}` passes on {given}{each}, and `{taker}` takes {taken}")).help(
            match passing.inputs.iter().any(|input| input.is_absent) {
                true => "an input that `:when` leaves out keeps its position: give it a zero there, move it to the end, or pass a struct with such a slot",
                false if takes_position => "the position is not among the next stage's inputs: remove the first input; a fragment shader has `(fragment-coord)`",
                false if passing.per_primitive => "the values after a primitive's indices are the `:per-primitive` inputs, in order and type",
                false => "the values after a stage's position are the next stage's inputs, in order and type; it may take only the first ones",
            },
        )
    };
    Some(fault.note(passing.outputs_span, format!("`{giver}` gives its values here")).within(taker))
}

/// Refuses a stage that takes only some values, if it takes one under the name of another. It has
/// probably miscounted.
fn misnamed(database: &Database, passing: &Passing) -> Option<Fault> {
    for (form, given) in passing.names.iter() {
        let given = as_inputs(database, given, passing);
        for input in passing.inputs.iter().filter(|input| !input.is_absent) {
            let is_own = source_of(passing, input).and_then(|position| given.get(position))
                == Some(&Some(input.name));
            let named =
                given.iter().zip(passing.locations).find(|(name, _)| **name == Some(input.name));
            let Some((_, location)) = named.filter(|_| !is_own) else { continue };
            let (giver, taker) = (passing.giver, passing.taker);
            let name = database.module.names.name(input.name);
            let message = format!(
                "`{giver}` gives `{name}` at location {location}, and `{taker}` takes it at location {}",
                input.location
            );
            let help = format!(
                "values pass by position, not by name: add `:location {location}`, or rename the input if the other value is meant"
            );
            let fault = Fault::new(input.span, message).help(help);
            return Some(
                fault
                    .note(database.forms.span(*form), format!("`{giver}` gives its values here"))
                    .within(taker),
            );
        }
    }
    None
}

/// Refuses two names that are given in one order and taken in the other. Values pass by position,
/// so they would be swapped.
fn names(database: &Database, passing: &Passing) -> Option<Fault> {
    if passing.inputs.len() != passing.outputs.len()
        || passing.inputs.iter().any(|input| input.is_pinned)
    {
        return misnamed(database, passing);
    }
    let mut passed = passing.names.iter();
    let (form, [first, second]) = passed.find_map(|(form, given)| {
        Some((form, crossing(&as_inputs(database, given, passing), passing.inputs)?))
    })?;
    let (giver, taker) = (passing.giver, passing.taker);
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

/// The variables that a stage gives, with each replaced by the symbol of the input that has the same name. The two
/// symbols differ if the stages are in different packages.
fn as_inputs<'a>(
    database: &Database,
    given: &'a [Option<Symbol>],
    passing: &Passing,
) -> Cow<'a, [Option<Symbol>]> {
    if database.definitions.packages.is_empty() {
        return Cow::Borrowed(given);
    }
    let (names, mut renamed) = (&database.module.names, given.to_vec());
    for name in renamed.iter_mut().flatten().filter(|name| names.is_interned(**name)) {
        if let Some(input) =
            passing.inputs.iter().find(|input| names.name(input.name) == names.name(*name))
        {
            *name = input.name;
        }
    }
    Cow::Owned(renamed)
}

/// Two inputs whose names are given in one order and taken in the other.
fn crossing<'a>(given: &[Option<Symbol>], inputs: &'a [Varying]) -> Option<[&'a Varying; 2]> {
    let taken_at = |(position, name): (usize, &Option<Symbol>)| {
        let taken = inputs.iter().position(|input| Some(input.name) == *name)?;
        // A variable that reaches the input of its name may be given to another input as well.
        (taken == position || given.get(taken) != Some(name)).then_some(taken)
    };
    let order: Vec<usize> = given.iter().enumerate().filter_map(taken_at).collect_vec();
    order.windows(2).find(|pair| pair[0] > pair[1]).map(|pair| [&inputs[pair[0]], &inputs[pair[1]]])
}
