//! What a clsl program tells its host, and the padded types of its buffers.
#![no_std]

#[macro_use]
mod keywords;

mod feature;
mod format;
mod stage;
mod texture;

pub use feature::Feature;
pub use format::{ImageFormat, VertexFormat};
pub use stage::{Stage, Target};
pub use texture::{Access, Dimension, SampleKind};
