//! Fits a task shader to its mesh shader, and a mesh's primitives to the fragment shader.

use clsl_base::{CollectVec, Fault};
use clsl_ir::ir::{Execution, Interface, Module, Role, Slot};
use clsl_types::__private::mesh_shape;
use clsl_types::{MeshShape, Stage};

use super::shader_name;
use crate::check::{Database, PayloadSlot, Shader};

/// Refuses a mesh shader whose payload is not the one that the stage `before` it hands on.
pub(super) fn payloads(
    database: &Database,
    before: Option<&Shader>,
    mesh: &Shader,
) -> Option<Fault> {
    let (taker, taken) = (shader_name(database, mesh), &mesh.mesh.payload);
    let first = taken.first().filter(|_| mesh.execution.stage() == Stage::Mesh)?;
    let Some(task) = before else {
        let message =
            format!("`{taker}` takes a payload, and its program has no task shader to give one");
        let help = "add one after `:task`, or read the data from a buffer";
        return Some(Fault::new(first.span, message).help(help).within(taker));
    };
    let (giver, given) = (shader_name(database, task), &task.mesh.payload);
    let name = |slot: &PayloadSlot| database.module.names.name(slot.name);
    let differs = |at: &usize| given.get(*at).map(|one| one.ty) != taken.get(*at).map(|one| one.ty);
    let (at, message) = match (0..given.len().max(taken.len())).find(differs) {
        Some(at) => {
            let spell = |all: &[PayloadSlot]| {
                database.types().spell_all(&all.iter().map(|one| one.ty).collect_vec())
            };
            (
                at,
                format!(
                    "the payload of `{giver}` holds {}, and that of `{taker}` {}",
                    spell(given),
                    spell(taken)
                ),
            )
        }
        // A payload's parts are matched by position, so a name that has moved would get another part's value.
        None => {
            let is_moved = |at: &usize| {
                name(&given[*at]) != name(&taken[*at])
                    && given.iter().any(|other| name(other) == name(&taken[*at]))
            };
            let at = (0..taken.len()).find(is_moved)?;
            let (own, other) = (name(&taken[at]), name(&given[at]));
            (at, format!("`{taker}` takes `{own}` where the payload of `{giver}` has `{other}`"))
        }
    };
    let fault = Fault::new(taken[at.min(taken.len() - 1)].span, message)
        .help("write the same variables after `&payload` in both shaders, in the same order");
    let fault = match given.get(at).or(given.last()) {
        Some(slot) => fault.note(slot.span, format!("this is in the payload of `{giver}`")),
        None => fault,
    };
    Some(fault.within(taker))
}

/// Refuses `draw-index` in a mesh shader that follows a task shader, as Vulkan does.
pub(super) fn draw_index(database: &Database, before: &Shader, after: &Shader) -> Option<Fault> {
    let span = after.uses.mesh.draw_index.filter(|_| before.execution.stage() == Stage::Task)?;
    let fault = Fault::new(span, "a mesh shader has no `draw-index` after a task shader");
    Some(
        fault
            .help("read it in the task shader, and hand it on in the payload")
            .within(shader_name(database, after)),
    )
}

/// Refuses a `:per-primitive` input after a stage that makes no mesh.
pub(super) fn primitive_source(
    database: &Database,
    before: &Shader,
    after: &Shader,
) -> Option<Fault> {
    let input = after.mesh.inputs.iter().find(|input| !input.is_absent)?;
    let stage = Some(before.execution.stage()).filter(|stage| *stage != Stage::Mesh)?;
    let message = format!(
        "only a mesh shader gives values for each primitive, and `{}` is a {stage} shader",
        shader_name(database, before)
    );
    let help = "write `:interpolation :flat` in place of `:per-primitive t`";
    Some(Fault::new(input.span, message).help(help).within(shader_name(database, after)))
}

/// Moves the values of primitives to the locations after those of the vertices that the fragment shader
/// takes. `module` is the linked `shader`, and `next` is the shader after that.
pub(super) fn place_primitive_values(module: &mut Module, shader: &Shader, next: Option<&Shader>) {
    if shader.mesh.inputs.is_empty() && shader.mesh.outputs.is_empty() {
        return;
    }
    let first = match next.or((shader.execution == Execution::FRAGMENT).then_some(shader)) {
        Some(fragment) => fragment.inputs.iter().map(|input| input.end).max().unwrap_or(0),
        None => shader.mesh.vertex_locations,
    };
    for id in module.globals.ids() {
        if let Role::Input(interface) | Role::Output(interface) = &mut module.globals[id].role
            && let Interface { slot: Slot::Location(location), per_primitive: true, .. } = interface
        {
            *location += first;
        }
    }
}

/// What the reflection says of a program's mesh shader, if `shaders` have one.
pub(super) fn describe<'a>(shaders: impl Iterator<Item = &'a Shader>) -> Option<MeshShape> {
    let mut payload_size = 0;
    for shader in shaders {
        payload_size = shader.mesh.payload_size.max(payload_size);
        if let Execution::Mesh { workgroup_size, output, max_vertices, max_primitives } =
            shader.execution
        {
            return Some(mesh_shape(
                workgroup_size,
                output,
                [max_vertices, max_primitives],
                payload_size,
            ));
        }
    }
    None
}
