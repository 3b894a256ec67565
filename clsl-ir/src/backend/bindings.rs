//! Looks up the numbers that OpenGL and WebGPU give to a program's bindings.

use clsl_base::FastMap;

use crate::ir::Binding;

/// Indexes a list of the reflection's bindings, each with its number on one target.
pub(super) fn by_binding(
    numbers: &mut dyn Iterator<Item = (clsl_types::Binding, u32)>,
) -> FastMap<Binding, u32> {
    numbers
        .map(|(at, number)| (Binding { group: at.group(), number: at.number() }, number))
        .collect()
}
