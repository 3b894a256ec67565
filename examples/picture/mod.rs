//! Saves what an example drew with the runner.

mod png;

use std::error::Error;

use clsl_runtime::vulkan::{Device, Frame};

/// Writes the frame's first target to `out/NAME.png`.
pub fn save(name: &str, frame: &Frame, device: &Device) -> Result<(), Box<dyn Error>> {
    let [width, height, _] = frame.targets[0].size();
    png::save(name, [width, height], &frame.targets[0].texels(), device.name())
}
