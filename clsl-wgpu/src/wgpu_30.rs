//! What [wgpu] 30 needs to make a pipeline of a [`Program`](clsl_types::Program) for WebGPU.
//!
#![doc = include_str!("helpers/index.md")]
//!
//! ```
//! # mod clsl { pub use {::clsl::*, clsl_wgpu::wgpu_30}; }
//! use clsl::wgpu_30::{LayoutEntries, required_features, wgpu};
#![doc = include_str!("helpers/example.txt")]
//! ```

#[path = "helpers/mod.rs"]
mod helpers;

pub use ::wgpu_30 as wgpu;
pub use helpers::*;

use crate::since::{newer as since_30, older as since_31};

const VERSION: u32 = 30;
/// The features that make a program's WGSL impossible for this version of wgpu to compile.
const LACKS: &[clsl_types::Feature] = &[clsl_types::Feature::RayPipelines];
