//! The clsl shader compiler at run time.
//!
//! | To | Use |
//! |---|---|
//! | compile some sources | [`Library`], with [`Files`] for their imports |
//! | redefine things while threads compile | [`Registry`] |
//! | reload an embedded program when its source is saved | `Reloader`, with the feature `reload` |
//! | lay out values whose types are known only at run time | [`pack`] |
//! | call a shader function, or run a program, with no driver | the module `cpu`, with the feature `eval` |
//! | build, read, verify or translate the IR | the module `ir`, with that feature |
//! | run a program once on a GPU | the module `vulkan`, with that feature |
//!
//! ```no_run
//! use clsl_runtime::{Files, Library};
//!
//! let (mut library, files) = (Library::new(), Files::new());
//! library.set_resolver(files.clone());
//! let scene = files.read("shaders/scene.clsl")?;
//! library.load(scene.name(), &scene.text()?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "eval")]
pub mod cpu;
pub mod pack;
mod registry;
#[cfg(feature = "reload")]
mod reload;
#[cfg(any(feature = "eval", feature = "vulkan"))]
mod run;
#[cfg(feature = "vulkan")]
pub mod vulkan;

#[cfg(any(feature = "eval", feature = "vulkan"))]
#[doc(inline)]
pub use clsl_core::__private::eval::{Geometry, Instance, Primitives, Scene};
#[cfg(feature = "ir")]
#[doc(inline)]
pub use clsl_core::__private::ir;
pub use clsl_core::*;
pub use clsl_rust::Files;
pub use registry::{Compiled, Registry};
#[cfg(feature = "reload")]
pub use reload::{ReloadError, Reloader};
#[cfg(any(feature = "eval", feature = "vulkan"))]
pub use run::{
    error::RunError,
    resources::Resources,
    texture::{Compare, Filter, Sampler, Texture, Wrap},
};

/// Items that only clsl's own crates use. They may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use clsl_core::__private::*;
    pub use clsl_rust::{Crate, CrateFinder};

    #[cfg(feature = "eval")]
    pub use crate::cpu::function::{bytes_of_cells, bytes_of_numbers, cells_of_bytes};
    #[cfg(feature = "reload")]
    pub use crate::reload::watch::Watch;
    #[cfg(any(feature = "eval", feature = "vulkan"))]
    pub use crate::run::host;
}

/// Runs the example of the README.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
