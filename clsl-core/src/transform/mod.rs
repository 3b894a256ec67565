//! Rewrites a linked module into one that a target runs with the IR's meaning.
//!
//! A transform is a plain function. It first looks for the operation that it rewrites, and copies
//! the module only if it finds one.

mod arguments;
mod discard;
mod helpers;
mod tables;
mod zeroing;

use std::borrow::Cow;

use clsl_types::Target;

use crate::ir::Module;

/// The module that `target`'s back end prints.
pub(crate) fn for_target(module: &Module, target: Target) -> Cow<'_, Module> {
    let mut module = Cow::Borrowed(module);
    helpers::define_atomics(&mut module);
    if target == Target::WebGpu && module.has_barrier() {
        arguments::pass_unwritten_by_value(&mut module);
        tables::copy_into_functions(&mut module);
    }
    if target != Target::Vulkan {
        discard::make_flag(&mut module);
        zeroing::clear_shared(&mut module);
    }
    module
}
