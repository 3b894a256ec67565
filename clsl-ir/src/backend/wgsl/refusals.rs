//! Rejects the stages and the bindings that WGSL cannot express.

use clsl_base::Span;
use clsl_types::{BindingKind, Dimension, Program, Stage};

use super::entry::built_in_name;
use crate::analysis::pairings::{Pairing, pairings};
use crate::backend::Error;
use crate::backend::text::{ANY_SUBGROUP_SIZE, FETCH_INSTEAD, Printed, unsupported};
use crate::ir::{Binding, BuiltIn, Coherence, Function, Instruction, Module, Op, Role, ValueKind};
use crate::types::{Keywords, Scalar, TypeKind};

/// The error for a double that no instruction uses, but that a variable's type contains.
pub fn unread_doubles() -> Error {
    unsupported(
        None,
        "WGSL has no doubles, and one is declared in the same block, struct or interface as this"
            .into(),
        "remove the double, or make it a `:float`",
    )
}

pub fn unformatted() -> Error {
    unsupported(
        None,
        "WGSL has no storage image without a format".into(),
        "name the format, in place of `:any`",
    )
}

pub fn subpass_input() -> Error {
    unsupported(None, "WGSL has no subpass inputs".into(), FETCH_INSTEAD)
}

/// Refuses a sampler that reads plain depths, unless its layout says that it does not filter.
pub fn filtered_depths(module: &Module, layout: &Program) -> Printed<()> {
    let has_depths = |id| matches!(module.types.element(module.globals[id].ty).kind(), TypeKind::Texture(one) if one.shadow && one.apart);
    if !module.globals.ids().any(has_depths) {
        return Ok(());
    }
    for Pairing { sampler, span, .. } in
        pairings(module).into_iter().filter(|one| has_depths(one.texture))
    {
        let Role::Handle(at, _) = module.globals[sampler].role else { continue };
        let own =
            layout.bindings().find(|one| (one.group(), one.number()) == (at.group, at.number));
        if own.is_some_and(|one| {
            one.is_filterable() && one.kind() == BindingKind::Sampler { compares: false }
        }) {
            let name = module.names.name(module.globals[sampler].name);
            let message = format!(
                "WebGPU reads depths only through a sampler that does not filter, and `{name}` may"
            );
            return Err(unsupported(Some(span), message, "declare it with `:filterable nil`"));
        }
    }
    Ok(())
}

/// Checks a module as the user wrote it, before any transform.
pub fn check(module: &Module) -> Printed<()> {
    let Some(entry) = module.entry else { return Ok(()) };
    if entry.execution.stage().facts().wgsl_entry.is_none() {
        let stage = entry.execution.stage();
        let help = match stage.facts().is_of_rays {
            true => "use triangles and functions, or `ray-closest` with an `:intersect`",
            false => "make the vertices in a compute shader, and draw its buffer",
        };
        let message = format!("WGSL has no {stage} shaders");
        return Err(unsupported(None, message, help));
    }
    if module.modes.subgroup_size.is_some() {
        let message = "WGSL cannot choose the size of subgroups".into();
        return Err(unsupported(None, message, ANY_SUBGROUP_SIZE));
    }
    // Search the callers first, which come last in the module, so that the form found is one that the user wrote.
    let functions: Vec<_> = module.functions.iter().map(|(_, function)| function).collect();
    for function in functions.into_iter().rev() {
        for one in &function.instructions {
            precision(module, function, one).map_err(|error| error.at(one.span))?;
            super::cooperative::check(module, function, one).map_err(|error| error.at(one.span))?;
            super::ray_pipelines::check(module, function, one)
                .map_err(|error| error.at(one.span))?;
            super::numbers::check_instruction(module, function, one)
                .map_err(|error| error.at(one.span))?;
        }
    }
    module.functions.iter().try_for_each(|(_, function)| {
        built_ins(module, function, entry.execution.stage())?;
        fences(module, function)
    })
}

/// Rejects the array of descriptors `name` if it is in a group in which wgpu does not allow arrays.
pub fn array_in_group(layout: &Program, at: Binding, name: &str) -> Printed<()> {
    let bindings = || layout.bindings().filter(|one| one.group() == at.group);
    if !bindings().any(|one| one.kind() == BindingKind::UniformBlock || one.is_dynamic()) {
        return Ok(());
    }
    let elements = match bindings().find(|one| one.number() == at.number).map(|one| one.kind()) {
        Some(BindingKind::UniformBlock) => {
            let message = format!("WGSL has no array of uniform buffers, as `{name}` is");
            return Err(unsupported(None, message, "declare it with `:storage :read`"));
        }
        Some(BindingKind::StorageBuffer(_)) => "buffers",
        Some(BindingKind::Sampler { .. }) => "samplers",
        _ => "textures",
    };
    let message = format!(
        "WGSL has no array of {elements} in a group with a uniform block or a dynamic buffer, as `{name}` is"
    );
    Err(unsupported(None, message, "give it, or the group's numbers, another `:group`"))
}

/// Checks every resource, because an unused one appears in no WGSL but is still in the layout of its bind group.
#[expect(clippy::wildcard_enum_match_arm, reason = "only textures and images have a shape")]
pub fn unused_resources(layout: &Program) -> Printed<()> {
    layout.resources().try_for_each(|resource| {
        if resource.is_array() {
            let own = resource.binding();
            array_in_group(
                layout,
                Binding { group: own.group(), number: own.number() },
                resource.name(),
            )?;
        }
        let (shape, is_image) = match resource.kind() {
            BindingKind::UnformattedImage(..) => return Err(unformatted()),
            BindingKind::SubpassInput { .. } => return Err(subpass_input()),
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
        Ok(())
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

/// Rejects the built-ins that WGSL lacks. It searches backwards, since the entry point starts by storing defaults that
/// the user did not write.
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

/// Rejects the memory barriers that WGSL lacks. Each WGSL barrier also waits for the workgroup, and orders memory only
/// within it. So one can replace a memory barrier only next to a `Barrier`, and only where no other workgroup could
/// observe the difference.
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
