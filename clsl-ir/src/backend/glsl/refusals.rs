//! Finds the resources and the built-ins that OpenGL lacks.

use crate::backend::text::{Printed, unsupported};
use crate::ir::{BuiltIn, Module, Op};
use crate::types::{Keywords, Texture, TypeKind};

pub fn check(module: &Module) -> Printed<()> {
    let mut has_depths = false;
    for (id, global) in module.globals.iter() {
        has_depths |= matches!(global.ty.kind(), TypeKind::Texture(Texture { shadow: true, .. }));
        let lacks = |built_in: BuiltIn| format!("OpenGL 4.5 has no `{}`", built_in.name());
        let (message, help) = match global.built_in() {
            Some(own @ BuiltIn::ViewIndex) => {
                (lacks(own), "draw an instance for each view, and set `layer`")
            }
            Some(own @ (BuiltIn::ShadingRate | BuiltIn::PrimitiveShadingRate)) => {
                (lacks(own), "leave it out for this target, with an option")
            }
            _ if global.attachment.is_some() => {
                ("OpenGL has no subpass inputs".to_owned(), crate::backend::text::FETCH_INSTEAD)
            }
            _ if global.is_buffer_array() => (
                "OpenGL 4.5 cannot index an array of buffers freely".to_owned(),
                "put their contents in one buffer, and keep where each starts",
            ),
            _ => continue,
        };
        return Err(unsupported(module.use_of(id), message, help));
    }
    if has_depths { plain_depths(module) } else { Ok(()) }
}

/// Rejects reading a shadow texture without a comparison, since GLSL's shadow samplers can only compare.
fn plain_depths(module: &Module) -> Printed<()> {
    for (_, function) in module.functions.iter() {
        let is_plain = |op: Op| op == Op::Fetch || op.compares() == Some(false);
        for read in function.instructions.iter().filter(|one| is_plain(one.op)) {
            let texture = module.type_of(function, function.operands(read)[0]);
            if let TypeKind::Texture(Texture { shadow: true, .. }) = texture.kind() {
                let message = "GLSL reads a shadow texture only by comparing".into();
                let help = "declare it again as a texture of floats, such as a `:sampler2d`, and bind the same one to both";
                return Err(unsupported(Some(read.span), message, help));
            }
        }
    }
    Ok(())
}
