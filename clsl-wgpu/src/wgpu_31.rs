//! What [wgpu] 31 needs to make a pipeline of a [`Program`](clsl_types::Program) for WebGPU.
//!
#![doc = include_str!("helpers/index.md")]
//!
//! [`ray_pipeline`] makes the whole pipeline of a ray program.
//!
//! ```
//! # mod clsl { pub use {::clsl::*, clsl_wgpu::wgpu_31}; }
//! use clsl::wgpu_31::{LayoutEntries, required_features, wgpu};
#![doc = include_str!("helpers/example.txt")]
//! ```

#[path = "helpers/mod.rs"]
mod helpers;

pub use ::wgpu_31 as wgpu;
pub use helpers::*;

use crate::since::{newer as since_30, newer as since_31};

const VERSION: u32 = 31;
/// The features that make a program's WGSL impossible for this version of wgpu to compile.
const LACKS: &[clsl_types::Feature] = &[];
