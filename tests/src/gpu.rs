//! Runs programs under the validation layer.

use std::sync::LazyLock;

use clsl::{Program, VulkanVersion};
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

/// The shared device for `program`: [`device`], or a Vulkan 1.1 device if the program was compiled for Vulkan 1.1.
pub fn shared_device(program: &Program) -> &'static Device {
    static OLDEST: LazyLock<Result<Device, Error>> = LazyLock::new(|| {
        Device::new(
            &DeviceOptions::new().vulkan(VulkanVersion::V1_1).validation(true).every_feature(),
        )
    });
    match program.vulkan_version() {
        Some(VulkanVersion::V1_1) => succeed(OLDEST.as_ref().map_err(Error::clone)),
        _ => device(),
    }
}

/// A new device with only the version and the features that `program` says it needs.
#[track_caller]
pub fn device_for(program: &Program) -> Device {
    // NVIDIA's driver breaks OpenGL when the last Vulkan instance is destroyed, so keep one open.
    device();
    let options = DeviceOptions::new().vulkan(program.vulkan_version().unwrap_or_default());
    succeed(Device::new(&options.validation(true).features(program.features())))
}

/// Dispatches on the shared device, and gives the resources as the program left them.
#[track_caller]
pub fn dispatch(program: &Program, mut resources: Resources, workgroups: [u32; 3]) -> Resources {
    succeed(shared_device(program).dispatch(program, &mut resources, workgroups));
    resources
}

/// Draws on the shared device.
#[track_caller]
pub fn draw(program: &Program, mut resources: Resources, draw: &Draw) -> Frame {
    succeed(shared_device(program).draw(program, &mut resources, draw))
}
