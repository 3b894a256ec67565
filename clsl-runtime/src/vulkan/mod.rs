//! A small headless Vulkan runner, for tests, examples and tools.
//!
//! Each [`Device::dispatch`], [`Device::draw`] or [`Device::trace`] uploads its inputs, runs once, waits, and reads
//! everything back. That is simple and slow: a renderer should keep its own pipelines.
//!
//! ```
//! use clsl_runtime::vulkan::{Device, DeviceOptions, Resources};
//! use clsl_runtime::{Library, Target};
//!
//! let mut library = Library::new();
//! library.load("scale.clsl", "
//!     (define-shader scale (:compute :workgroup-size (3))
//!         (&uniform (factor :float) (numbers (:array :float) :storage :read-write))
//!       (let ((i (x (global-invocation-id))))
//!         (setf (aref numbers i) (* factor (aref numbers i)))))")?;
//! let program = library.compile("scale", Target::Vulkan)?;
//!
//! let device = Device::new(&DeviceOptions::new().features(program.features()))?;
//! let mut resources =
//!     Resources::new().uniform("factor", &2.0f32).buffer("numbers", &[1.0f32, 2.0, 3.0]);
//! device.dispatch(&program, &mut resources, [1, 1, 1])?;
//! assert_eq!(resources.read::<f32>("numbers")?, [2.0, 4.0, 6.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![allow(unsafe_code)]

mod attachments;
mod descriptors;
mod device;
mod dispatch;
pub(crate) mod draw;
mod error;
mod image;
mod instance;
mod job;
mod limits;
mod memory;
mod meshes;
mod pass;
mod samples;
mod scenes;
mod trace;
mod upload;

pub use clsl_ash::ash_0_38::SubgroupSupport;
pub use device::{Device, DeviceOptions};
pub use draw::{Cull, Draw, Frame, Topology};

/// Ends the process without running its exit handlers, which can crash a driver that is still busy.
#[doc(hidden)]
pub fn exit_past_driver(code: u8) -> ! {
    // Windows tells each library to shut down even after `_exit`, but not when a process is terminated.
    #[cfg(windows)]
    {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn GetCurrentProcess() -> isize;
            safe fn TerminateProcess(process: isize, code: u32) -> i32;
        }
        TerminateProcess(GetCurrentProcess(), code.into());
    }
    unsafe extern "C" {
        safe fn _exit(code: std::ffi::c_int) -> !;
    }
    _exit(code.into())
}

#[doc(no_inline)]
pub use crate::{Compare, Filter, Resources, RunError as Error, Sampler, Texture, Wrap};
