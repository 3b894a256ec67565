//! Assigns a sampler to each separate texture, since an OpenGL texture unit holds both.

use clsl_base::FastMap;

use crate::analysis::pairings::{Pairing, pairings};
use crate::backend::text::{Printed, unsupported};
use crate::ir::{Binding, Module, Role};

/// The sampler of each texture.
pub type Pairings = FastMap<Binding, Binding>;

/// Adds a stage's pairings to those of the stages before it.
pub fn pair(module: &Module, known: &mut Pairings) -> Printed<()> {
    for Pairing { texture, sampler, span } in pairings(module) {
        if let [Role::Handle(texture, _), Role::Handle(sampler, _)] =
            [texture, sampler].map(|id| module.globals[id].role)
            && *known.get_or_insert(texture, sampler) != sampler
        {
            let message = "OpenGL gives a texture one sampler, and this is its second pairing";
            let help = "declare the texture twice, and bind the same one to both";
            return Err(unsupported(Some(span), message.into(), help));
        }
    }
    Ok(())
}
