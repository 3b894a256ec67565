//! Refuses the ways to reach memory that only Vulkan has.

use clsl_base::{Id, Span};

use super::{Error, Printed, unsupported};
use crate::ir::{Global, Module, Value};
use crate::profile::Language;
use crate::types::{Layout, Space, Type};

/// Checks a module as the user wrote it, before any transform.
pub fn check_buffers(module: &Module, language: Language) -> Printed<()> {
    let target = if language == Language::Wgsl { "WGSL" } else { "GLSL for OpenGL" };
    let name = |id: Id<Global>| module.names.name(module.globals[id].name);
    check_addresses(module, target)?;
    if language == Language::Wgsl {
        check_lengths(module)?;
    }
    for (id, global) in module.globals.iter() {
        let (Some(Layout::Scalar), Some(usual)) =
            (global.layout, Global::usual_layout(global.role))
        else {
            continue;
        };
        // OpenGL and WebGPU require a buffer's trailing padding to be bound too.
        let is_shorter = module.types.is_sized(global.ty)
            && module.types.size(global.ty, usual)
                != module.types.stride(global.ty, Layout::Scalar).into();
        if is_shorter || module.needs_scalar_layout(global) {
            let message = format!(
                "{target} has no scalar layout, and {usual} lays `{}` out in another way",
                name(id)
            );
            let help = "remove `:layout :scalar`, or write vectors as arrays of their components";
            return Err(unsupported(first_use(module, id), message, help));
        }
    }
    match module.aliases().first() {
        Some(&(alias, first)) if language == Language::Wgsl => {
            let message = format!(
                "WGSL has no second view of a buffer, and `{}` is one of `{}`",
                name(alias),
                name(first)
            );
            let help = "declare the buffer as `(:array :uint)`, and take its words apart";
            Err(unsupported(first_use(module, alias), message, help))
        }
        _ => Ok(()),
    }
}

/// Rejects the first form that uses a pointer or a slice, or failing that, a declaration that only contains one.
fn check_addresses(module: &Module, target: &str) -> Printed<()> {
    let has_address = |ty: Type| module.types.has_address(ty.pointee());
    // Search the callers first, which come last in the module, so that the form found is one that the user wrote.
    for id in (0..module.functions.len()).rev().map(Id::new) {
        let function = &module.functions[id];
        for instruction in &function.instructions {
            let mut operands = function.operands(instruction).iter();
            let is_address = |value: &Value| {
                value.as_constant().is_some_and(|id| has_address(module.constants[id].ty))
            };
            if has_address(instruction.ty) || operands.any(is_address) {
                return Err(no_addresses(target).at(instruction.span));
            }
        }
    }
    match module.globals.iter().find(|(_, global)| has_address(global.ty)) {
        Some((id, _)) => Err(no_addresses(target).at(first_use(module, id).unwrap_or_default())),
        None => Ok(()),
    }
}

/// Rejects specialized lengths that WGSL lacks. Only the outermost length of a shared variable may depend on overrides,
/// and such an array cannot be used as a value.
fn check_lengths(module: &Module) -> Printed<()> {
    let types = &module.types;
    if types.arrays.iter().all(|(_, array)| array.specialized.is_none()) {
        return Ok(());
    }
    let is_refused = |ty: Type| match ty.space() {
        Some(Space::Workgroup) => types.is_specialized(types.element(ty.pointee())),
        _ => types.is_specialized(ty.pointee()),
    };
    let refusal = |span| {
        let message = "WGSL has a specialized length only for a shared array that is read and written by element";
        let help = "give the array a constant length, or make it one shared array with no specialized array inside";
        Err(unsupported(span, message.into(), help))
    };
    for id in (0..module.functions.len()).rev().map(Id::new) {
        let function = &module.functions[id];
        for instruction in &function.instructions {
            let mut operands = function.operands(instruction).iter();
            if is_refused(instruction.ty)
                || operands.any(|one| is_refused(module.type_of(function, *one)))
            {
                return refusal(Some(instruction.span));
            }
        }
    }
    match module.globals.iter().any(|(_, global)| is_refused(global.pointer_type())) {
        true => refusal(None),
        false => Ok(()),
    }
}

pub fn no_addresses(target: &str) -> Error {
    let help = "keep the data in a storage buffer, and link it by `:uint` indexes";
    unsupported(None, format!("{target} has no pointers or slices"), help)
}

/// The first form that uses a global.
fn first_use(module: &Module, global: Id<Global>) -> Option<Span> {
    for (_, function) in module.functions.iter() {
        for instruction in &function.instructions {
            if function.operands(instruction).contains(&Value::global(global)) {
                return Some(instruction.span);
            }
        }
    }
    None
}
