//! Refuses a stage that reads a member of a group which it cannot see.

use clsl_base::{DiagnosticKind, Fault, words};
use clsl_ir::ir::{Effect, Execution, Module, Op, Role};
use clsl_ir::types::Space;
use clsl_types::Stage;

use super::{Plan, shader_name};
use crate::check::{Database, Shader, Uniform, UniformKind};

/// The fault of a shader that reads a member whose `:stages` leave the shader's stage out.
#[cold]
pub(super) fn hidden_member(database: &Database, shader: &Shader, member: &Uniform) -> Fault {
    let (name, stage) = (database.module.names.name(member.name), shader.execution.stage());
    let stages = member.stages.iter().flat_map(|stages| stages.iter()).map(Stage::name);
    let message = format!(
        "this {stage} shader uses `{name}`, which only {} shaders see",
        words::join(stages, "and")
    );
    Fault::new(database.forms.span(database.definitions.all[shader.definition].name_form), message)
        .help(format!("add `:{stage}` to its `:stages`"))
        .note(member.span, "it is declared here")
        .within(shader_name(database, shader))
}

/// WebGPU hides from vertex shaders every binding that can be written, even from one that only
/// reads it. `module` is the linked stage at `position`.
pub(crate) fn check_vertex_storage(
    database: &Database,
    plan: &Plan,
    position: usize,
    module: &Module,
) -> Result<(), Fault> {
    let shader = &database.catalog.shaders[plan.shaders[position]];
    if shader.execution != Execution::VERTEX {
        return Ok(());
    }
    for (_, global) in module.globals.iter() {
        let (Role::Storage(at, access) | Role::Handle(at, access)) = global.role else { continue };
        if !access.writes() {
            continue;
        }
        for entry in &plan.bindings.entries {
            let member = &database.catalog.uniforms[entry.uniform];
            let is_it = member.group.set == Some(at.group)
                && entry.number == at.number
                && member.kind.is_writable();
            if is_it && member.fixed.is_some() && !writes_resources(module) {
                return Err(written_in_vertex(database, shader, member));
            }
        }
    }
    Ok(())
}

/// Refuses a mesh or ray stage that reads a member of a `define-group` whose `:stages` do not name it. wgpu lets a
/// layout name those stages only on a device that has them, so they are not visible by default. `module` is the
/// linked stage at `position`.
pub(crate) fn check_extension_groups(
    database: &Database,
    plan: &Plan,
    position: usize,
    module: &Module,
) -> Result<(), Fault> {
    let shader = &database.catalog.shaders[plan.shaders[position]];
    let stage = shader.execution.stage();
    if !stage.facts().is_extension {
        return Ok(());
    }
    for (_, global) in module.globals.iter() {
        let (Role::Uniform(at) | Role::Storage(at, _) | Role::Handle(at, _)) = global.role else {
            continue;
        };
        for entry in plan.bindings.entries.iter().filter(|entry| entry.stages.is_unrestricted()) {
            let member = &database.catalog.uniforms[entry.uniform];
            let number = if member.kind == UniformKind::Member { 0 } else { entry.number };
            if member.group.set == Some(at.group) && number == at.number {
                let name = database.module.names.name(member.name);
                let message = format!(
                    "WebGPU shows a group's binding to a {stage} shader only if it says so, and `{name}` does not"
                );
                let form = database.definitions.all[shader.definition].name_form;
                return Err(Fault::new(database.forms.span(form), message)
                    .kind(DiagnosticKind::Unsupported)
                    .help(format!(
                        "name the stages that see it, as in `:stages (:{stage} :fragment)`"
                    ))
                    .note(member.span, "it is declared here")
                    .within(shader_name(database, shader)));
            }
        }
    }
    Ok(())
}

/// Whether `module` writes a resource. Such a vertex shader needs wgpu's native feature anyway,
/// which lets it see any binding.
fn writes_resources(module: &Module) -> bool {
    for (_, function) in module.functions.iter() {
        for instruction in &function.instructions {
            let is_write = instruction.op.effect() == Effect::Writes && instruction.op != Op::Call;
            if let (true, Some(&target)) = (is_write, function.operands(instruction).first()) {
                let ty = module.type_of(function, target);
                if ty.is_handle() || matches!(ty.space(), Some(Space::Storage | Space::Handle)) {
                    return true;
                }
            }
        }
    }
    false
}

#[cold]
fn written_in_vertex(database: &Database, shader: &Shader, member: &Uniform) -> Fault {
    let name = database.module.names.name(member.name);
    let message = format!(
        "WebGPU lets no vertex shader read `{name}`, because its group lets other shaders write it"
    );
    Fault::new(database.forms.span(database.definitions.all[shader.definition].name_form), message)
        .kind(DiagnosticKind::Unsupported)
        .help("declare it again for reading only, in a group that holds nothing written, and bind the same one there")
        .note(member.span, "it is declared here")
        .within(shader_name(database, shader))
}
