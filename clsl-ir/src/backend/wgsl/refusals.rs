//! Finds what WGSL cannot express of a whole stage, or of a program's bindings.

use clsl_base::Span;
use clsl_types::{BindingKind, Dimension, Program, Stage};

use super::entry::built_in_name;
use crate::backend::Error;
use crate::backend::text::{ANY_SUBGROUP_SIZE, Printed, unsupported};
use crate::ir::{BuiltIn, Coherence, Function, Instruction, Module, Op, ValueKind};
use crate::types::{Keywords, Scalar};

/// For a double that no instruction touches, but that a variable's type holds.
pub fn unread_doubles() -> Error {
    unsupported(
        None,
        "WGSL has no doubles, and one is declared in the same block, struct or interface as this"
            .into(),
        "remove the double, or make it a `:float`",
    )
}

/// Checks a module as the user wrote it, before any transform.
pub fn check(module: &Module) -> Printed<()> {
    let Some(entry) = module.entry else { return Ok(()) };
    if entry.execution.stage().facts().wgsl_entry.is_none() {
        let message = format!("WGSL has no {} shaders", entry.execution.stage());
        return Err(unsupported(
            None,
            message,
            "make the vertices in a compute shader, and draw its buffer",
        ));
    }
    if module.modes.subgroup_size.is_some() {
        let message = "WGSL cannot choose the size of subgroups".into();
        return Err(unsupported(None, message, ANY_SUBGROUP_SIZE));
    }
    // Callers come last. From there the first form with a double is the one that the user wrote.
    let functions: Vec<_> = module.functions.iter().map(|(_, function)| function).collect();
    for function in functions.into_iter().rev() {
        for one in &function.instructions {
            precision(module, function, one).map_err(|error| error.at(one.span))?;
            super::cooperative::check(module, function, one).map_err(|error| error.at(one.span))?;
            super::numbers::check_instruction(module, function, one)
                .map_err(|error| error.at(one.span))?;
        }
    }
    module.functions.iter().try_for_each(|(_, function)| {
        built_ins(module, function, entry.execution.stage())?;
        fences(module, function)
    })
}

/// Refuses the array of textures `name` in a group that wgpu does not let have one.
pub fn array_in_group(layout: &Program, group: u32, name: &str) -> Printed<()> {
    let mut bindings = layout.bindings().filter(|one| one.group() == group);
    if !bindings.any(|one| one.kind() == BindingKind::UniformBlock || one.is_dynamic()) {
        return Ok(());
    }
    let message = format!(
        "WGSL has no array of textures in a group with a uniform block or a dynamic buffer, as `{name}` is"
    );
    Err(unsupported(None, message, "give it, or the group's numbers, another `:group`"))
}

/// A resource that no code uses is in no text, but is still in the layout of its bind group.
#[expect(clippy::wildcard_enum_match_arm, reason = "only textures and images have a shape")]
pub fn unused_resources(layout: &Program) -> Printed<()> {
    layout.resources().try_for_each(|resource| {
        let (shape, is_image) = match resource.kind() {
            BindingKind::Texture(shape) | BindingKind::SeparateTexture(shape) => (shape, false),
            BindingKind::Image(shape, format, _) => {
                super::numbers::check_format(format)?;
                (shape, true)
            }
            _ => return Ok(()),
        };
        let is_lacking = match shape.dimension {
            Dimension::Buffer => true,
            Dimension::One => shape.arrayed || shape.shadow,
            Dimension::Cube => is_image,
            Dimension::Two | Dimension::Three => shape.multisampled && (shape.arrayed || is_image),
        };
        if is_lacking {
            let message = format!(
                "WGSL has no texture of the shape of `{}`, which `{}` is",
                resource.ty(),
                resource.name()
            );
            return Err(unsupported(None, message, "remove it: this program does not use it"));
        }
        match resource.is_array() {
            true => array_in_group(layout, resource.binding().group(), resource.name()),
            false => Ok(()),
        }
    })
}

fn precision(module: &Module, function: &Function, instruction: &Instruction) -> Printed<()> {
    let operands = function.operands(instruction).iter();
    let types = operands.map(|value| module.type_of(function, *value)).chain([instruction.ty]);
    if types.filter(|ty| ty.space().is_none()).any(|ty| module.types.contains(ty, Scalar::Double)) {
        let help = "use `:float`, near an origin that the host subtracts";
        return Err(unsupported(None, "WGSL has no doubles".into(), help));
    }
    if instruction.precise {
        let message =
            "WGSL cannot keep float pairs exact, since it lets a driver fuse their arithmetic";
        return Err(unsupported(
            None,
            message.into(),
            "use `:float`, near an origin that the host subtracts",
        ));
    }
    Ok(())
}

/// Goes backwards, since the entry point starts by storing defaults that the user did not write.
fn built_ins(module: &Module, function: &Function, stage: Stage) -> Printed<()> {
    for one in function.instructions.iter().rev().filter(|one| one.span != Span::default()) {
        if let Some(ValueKind::Global(id)) =
            function.operands(one).first().map(|first| first.kind())
            && let Some(built_in) = module.globals[id].built_in()
        {
            if built_in == BuiltIn::HelperInvocation {
                let message = format!("WGSL has no built-in `{}`", built_in.name());
                let help = "leave the test out: a helper's writes are dropped anyway";
                return Err(unsupported(None, message, help).at(one.span));
            }
            built_in_name(built_in, stage).map_err(|error| error.at(one.span))?;
        }
    }
    Ok(())
}

/// Each of WGSL's barriers also waits for the workgroup, and orders memory for it alone. So one stands
/// for a memory barrier only beside a `Barrier`, and where no other workgroup could tell.
fn fences(module: &Module, function: &Function) -> Printed<()> {
    let is_coherent = module.globals.iter().any(|(_, global)| global.coherence != Coherence::None);
    let is_barrier = |one: &Instruction| one.op.is_fence() || one.op == Op::Barrier;
    for run in function.instructions.split(|one| !is_barrier(one)) {
        let waits = run.iter().any(|one| one.op == Op::Barrier);
        let is_local =
            |op| matches!(op, Op::Barrier | Op::MemoryBarrierShared | Op::GroupMemoryBarrier);
        if let Some(fence) = run.iter().find(|one| !waits || is_coherent && !is_local(one.op)) {
            let (what, help) = match waits {
                true => {
                    ("orders memory between workgroups", "finish the work in a second dispatch")
                }
                false => (
                    "does not also wait for the workgroup",
                    "put `(barrier)` beside it, or use atomics",
                ),
            };
            let message = format!("WGSL has no built-in `{}` that {what}", fence.op.name());
            return Err(unsupported(None, message, help).at(fence.span));
        }
    }
    Ok(())
}
