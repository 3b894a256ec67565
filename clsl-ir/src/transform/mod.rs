//! Rewrites a linked module into one that a target runs with the IR's meaning.
//!
//! A transform is a plain function in a file of its own. [`apply`] runs those that a [`Profile`] needs,
//! and only if the module has the operation that they rewrite. Afterwards a back end only prints.
//!
//! Each transform keeps what the module computes, apart from the one that flips y. Their tests are the texts in
//! `tests/ir/transforms`, which the evaluator runs before and after.

#[cfg(feature = "webgpu")]
mod arguments;
mod barriers;
#[cfg(feature = "webgpu")]
mod booleans;
mod casts;
mod clip_space;
#[cfg(feature = "opengl")]
mod components;
mod copies;
mod culling;
mod discard;
mod halves;
mod helpers;
mod lengths;
mod points;
pub mod printing;
mod remainders;
#[cfg(feature = "webgpu")]
mod results;
mod select;
pub mod shader_calls;
mod small;
#[cfg(feature = "opengl")]
mod snapshots;
#[cfg(feature = "webgpu")]
mod tables;
#[cfg(any(feature = "opengl", feature = "webgpu"))]
mod twins;
#[cfg(feature = "opengl")]
mod wide_stores;
#[cfg(feature = "opengl")]
mod word_pairs;
mod zeroing;

use clsl_types::ClipSpace;

use crate::analysis::numbers;
use crate::ir::{Module, Op};
use crate::profile::{Numbers, Profile, Selection};
use crate::refusal::Error;
use crate::types::ScalarSet;

/// What the transforms found out, which a back end needs to know.
#[derive(Clone, Copy, Debug, Default)]
pub struct Findings {
    /// Whether the target's compiler will check that the source's barriers are uniform.
    pub checks_uniformity: bool,
}

/// Runs the transforms that `profile` needs. `clip_space` is that of the module's positions, if the module is the last
/// stage before the rasterizer.
pub fn apply(
    module: &mut Module,
    profile: &Profile,
    clip_space: Option<ClipSpace>,
) -> Result<Findings, Error> {
    let operations = module.operations();
    let checks_uniformity = profile.checks_uniformity && operations.has_barrier();
    let scalars = numbers::present(module);
    if scalars.meets(ScalarSet::SMALL.or(ScalarSet::INTEGERS_64)) {
        casts::split(module, profile.numbers);
        small::widen(module, scalars, profile.numbers)?;
    }
    if scalars.meets(ScalarSet::HALF) {
        match profile.numbers {
            Numbers::All => halves::keep_roundings(module),
            Numbers::Halves => halves::round_in_code(module),
            Numbers::NoSmall => {}
        }
    }
    helpers::define_atomics(module);
    if module.globals.iter().any(|(_, global)| global.is_buffer_array()) {
        lengths::measure_together(module);
    }
    #[cfg(feature = "webgpu")]
    if checks_uniformity {
        arguments::pass_unwritten_by_value(module);
        results::split(module);
        tables::copy_into_functions(module);
    }
    barriers::order(module, &operations, profile);
    if operations.contains(Op::Mod) || operations.contains(Op::Rem) {
        remainders::expand(module, profile);
    }
    if profile.selection != Selection::Anything && operations.contains(Op::Select) {
        select::narrow(module, profile.selection);
    }
    if !profile.copies_aggregates || operations.reaches_addresses() || !module.aliases().is_empty()
    {
        copies::split(module)?;
    }
    if !profile.demotes && operations.contains(Op::Discard) {
        discard::make_flag(module);
    }
    #[cfg(feature = "webgpu")]
    if !profile.shares_booleans {
        booleans::widen_shared(module)?;
    }
    #[cfg(feature = "opengl")]
    if !profile.copies_variables {
        snapshots::copy_by_element(module)?;
    }
    #[cfg(feature = "opengl")]
    if !profile.indexes_components {
        components::branch_on_indexes(module);
    }
    // These come after the transforms that copy arrays in loops, which index variables.
    #[cfg(feature = "opengl")]
    if !profile.keeps_wide_numbers && scalars.meets(ScalarSet::WIDE) {
        wide_stores::split(module)?;
        word_pairs::split_variables(module)?;
        casts::split(module, profile.numbers);
    }
    if operations.contains(Op::SetMeshSize) {
        culling::hide_by_indices(module);
        if profile.sizes_points {
            points::give_size(module);
        }
    }
    // No target can declare that a task payload starts at zero, and lavapipe (26.2) zeroes none of a mesh stage's
    // shared variables.
    if !profile.zeroes_shared
        || operations.contains(Op::LaunchMeshes)
        || operations.contains(Op::SetMeshSize)
    {
        zeroing::clear_shared(module);
    }
    if clip_space.is_some_and(|own| own != profile.clip_space) {
        clip_space::turn_over(module);
    }
    Ok(Findings { checks_uniformity })
}
