//! Runs programs under the validation layer.

use std::sync::LazyLock;

use clsl::Program;
use clsl_runtime::vulkan::{Device, DeviceOptions, Draw, Error, Frame, Resources};

#[track_caller]
pub(crate) fn succeed<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error @ (Error::NoDriver(_) | Error::NoValidationLayer)) => {
            panic!("{error}: use `cargo xtask test`")
        }
        Err(error) => panic!("{error}"),
    }
}

/// The device that tests share, with every feature that it has.
pub fn device() -> &'static Device {
    static DEVICE: LazyLock<Result<Device, Error>> =
        LazyLock::new(|| Device::new(&DeviceOptions::new().validation(true).every_feature()));
    succeed(DEVICE.as_ref().map_err(Error::clone))
}

/// A new device with only the features that `program` says it needs.
#[track_caller]
pub fn device_for(program: &Program) -> Device {
    // NVIDIA's driver takes OpenGL down with the last Vulkan instance, so one stays open.
    device();
    succeed(Device::new(&DeviceOptions::new().validation(true).features(program.features())))
}

/// Dispatches on the shared device, and gives the resources as the program left them.
#[track_caller]
pub fn dispatch(program: &Program, mut resources: Resources, workgroups: [u32; 3]) -> Resources {
    succeed(device().dispatch(program, &mut resources, workgroups));
    resources
}

/// Draws on the shared device.
#[track_caller]
pub fn draw(program: &Program, mut resources: Resources, draw: &Draw) -> Frame {
    succeed(device().draw(program, &mut resources, draw))
}
