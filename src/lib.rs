//! Shaders in Common Lisp, compiled to SPIR-V, GLSL or WGSL while Rust compiles.
//!
//! [`clsl!`] takes shader code inline, and [`include_clsl!`] takes it from files. Each gives a
//! module for each program, with its SPIR-V, its [`Program`], and structs whose bytes are the GPU's.
//! No part of the compiler reaches your binary. [`export_clsl!`] makes a crate a shader library.
//!
//! ```
//! clsl::clsl! {
//!     (define-shader place :vertex ((corner :vec2) (color :vec3))
//!       (values (vec4 corner 0 1) color))
//!     (define-shader paint :fragment ((color :vec3) &uniform (tint :vec3) (opacity :float))
//!       (vec4 (* color tint) opacity))
//!     (define-program triangle :vertex place :fragment paint)
//! }
//!
//! let material = triangle::Material { tint: [1.0, 0.5, 0.25], opacity: 1.0 };
//! assert_eq!(clsl::bytemuck::bytes_of(&material).len(), 16);
//! assert_eq!(triangle::Vertex::LAYOUT.stride(), 20);
//! assert_eq!(triangle::PROGRAM.spirv(clsl::Stage::Vertex), Some(triangle::VERTEX));
//! ```
#![no_std]

mod gates;

pub use bytemuck;
#[cfg(feature = "ash-0_38")]
#[doc(inline)]
pub use clsl_ash::ash_0_38;
pub use clsl_macros::{clsl, export_clsl, include_clsl};
#[doc(inline)]
pub use clsl_types::*;
#[cfg(feature = "vulkano-0_35")]
#[doc(inline)]
pub use clsl_vulkano::vulkano_0_35;
#[cfg(feature = "wgpu-29")]
#[doc(inline)]
pub use clsl_wgpu::wgpu_29;
#[cfg(feature = "wgpu-30")]
#[doc(inline)]
pub use clsl_wgpu::wgpu_30;
#[cfg(feature = "wgpu-31")]
#[doc(inline)]
pub use clsl_wgpu::wgpu_31;

/// What generated code needs. It may change in any release.
#[doc(hidden)]
pub mod __private {
    /// Converts little-endian bytes to words. rustc checks one byte string several times faster than it checks a
    /// literal for each word.
    pub const fn words<const BYTES: usize, const WORDS: usize>(bytes: [u8; BYTES]) -> [u32; WORDS] {
        let mut words: [u32; WORDS] = bytemuck::must_cast(bytes);
        let mut index = 0;
        while cfg!(target_endian = "big") && index < WORDS {
            words[index] = u32::from_le(words[index]);
            index += 1;
        }
        words
    }

    /// Whether `module`, a result of `module_path!`, is the root of a crate.
    pub const fn is_crate_root(module: &str) -> bool {
        let mut rest = module.as_bytes();
        while let [first, others @ ..] = rest {
            if *first == b':' {
                return false;
            }
            rest = others;
        }
        true
    }

    pub use core::option::Option::{None, Some};

    pub use clsl_macros::__resume as resume;
    pub use clsl_types::__private::*;
    pub use clsl_types::*;

    pub use crate::gates::*;
}

/// Runs the example of the README.
#[cfg(doctest)]
#[doc = include_str!("README.md")]
struct Readme;
