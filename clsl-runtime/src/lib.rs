//! The clsl shader compiler at run time.
//!
//! | To | Use |
//! |---|---|
//! | compile some sources | [`Library`], with [`Files`] for their imports |
//! | redefine things while threads compile | [`Registry`] |
//! | reload an embedded program when its source is saved | `Reloader`, with the feature `reload` |
//! | run a program once on a GPU | the module `vulkan`, with that feature |

mod files;
mod registry;
#[cfg(feature = "reload")]
mod reload;
#[cfg(feature = "vulkan")]
pub mod vulkan;

pub use clsl_core::*;
pub use files::Files;
pub use registry::{Compiled, Registry};
#[cfg(feature = "reload")]
pub use reload::{ReloadError, Reloader};
