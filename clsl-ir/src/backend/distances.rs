//! Keeps a stage's clip distances and cull distances within the limit that they share.

use clsl_base::Each;

use crate::ir::outputs::CLIP_DISTANCES;
use crate::ir::{BuiltIn, Module};
use crate::refusal::Error;

/// Refuses a stage that has more distances than every device allows.
pub(super) fn check(module: &Module) -> Result<(), Error> {
    let find = |wanted| module.globals.iter().find(|(_, one)| one.built_in() == Some(wanted));
    let Some(((id, cull), (_, clip))) =
        find(BuiltIn::CullDistance).zip(find(BuiltIn::ClipDistance))
    else {
        return Ok(());
    };
    let [cull, clip] = [cull.ty, clip.ty].each(|ty| {
        let own = Some(module.types.element(ty)).filter(|each| each.is_array()).unwrap_or(ty);
        module.types.part_count(own).unwrap_or(0)
    });
    if cull + clip <= CLIP_DISTANCES {
        return Ok(());
    }
    Err(Error::Unsupported {
        message: format!(
            "this shader has {clip} clip distances and {cull} cull distances, and the limit is 8 in all"
        ),
        span: module.use_of(id),
        help: Some(
            "number each kind from 0, with constants: a computed index takes all eight".into(),
        ),
    })
}
