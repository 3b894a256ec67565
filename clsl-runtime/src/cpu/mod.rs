//! Runs shader code on the CPU, with no driver.
//!
//! A [`Function`] is called with Rust values. A [`Program`] is dispatched, or shades a picture, and takes the same
//! [`Resources`](crate::Resources) as the Vulkan runner.
//!
//! ```
//! use clsl_runtime::{Library, Resources, cpu};
//!
//! let mut library = Library::new();
//! library.load("squares.clsl", "
//!     (define-function square ((x :float)) (* x x))
//!     (define-shader squares (:compute :workgroup-size (3))
//!         (&uniform (numbers (:array :float) :storage :read-write))
//!       (let ((i (x (global-invocation-id))))
//!         (setf (aref numbers i) (square (aref numbers i)))))")?;
//!
//! assert_eq!(cpu::Function::new(&library, "square")?.call::<f32>(&[&1.5])?, 2.25);
//!
//! let mut resources = Resources::new().buffer("numbers", &[1.0f32, 2.0, 3.0]);
//! cpu::Program::new(&library, "squares")?.dispatch(&mut resources, [1, 1, 1])?;
//! assert_eq!(resources.read::<f32>("numbers")?, [1.0, 4.0, 9.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bind;
pub(crate) mod function;
mod mesh;
mod program;

pub use function::Function;
pub use mesh::{Mesh, MeshPrimitive, MeshVertex};
pub use program::{Picture, Program};
