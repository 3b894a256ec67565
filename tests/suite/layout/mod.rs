//! Generated structs, the reflection and the SPIR-V lay data out as glslang does.

mod blocks;
mod decorations;
mod known;
mod random;
mod scalar;
mod shapes;
