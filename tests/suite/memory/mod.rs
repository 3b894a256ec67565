//! The scalar layout, views of a buffer, pointers and slices, and specialized lengths.

mod addresses;
mod buffers;
mod lengths;

use clsl::{Program, Target, VulkanVersion};
use clsl_runtime::{Library, Options, Resources, cpu};
use clsl_tests::{compile_with, dispatch};

fn library(source: &str) -> Library {
    let mut library = Library::new();
    library.load("test.clsl", source).unwrap();
    library
}

/// What the program `name` leaves on the CPU, and on a device with Vulkan 1.3, with Vulkan 1.1, and
/// under Vulkan's memory model.
#[track_caller]
fn everywhere(source: &str, name: &str, given: &Resources, workgroups: u32) -> Vec<Resources> {
    let (mut on_cpu, newest) = (given.clone(), Options::new(Target::Vulkan));
    let (library, workgroups) = (library(source), [workgroups, 1, 1]);
    cpu::Program::new(&library, name).unwrap().dispatch(&mut on_cpu, workgroups).unwrap();
    let mut all =
        vec![on_cpu, dispatch(&compile_with(source, name, newest), given.clone(), workgroups)];
    // Compiling the first has validated these.
    for options in [newest.vulkan(VulkanVersion::V1_1), newest.vulkan_memory_model(true)] {
        all.push(dispatch(&library.compile(name, options).unwrap(), given.clone(), workgroups));
    }
    all
}

#[track_caller]
fn assert_survives_json(program: &Program) {
    let stored = serde_json::to_string(program).unwrap();
    assert_eq!(serde_json::from_str::<Program>(&stored).unwrap(), *program);
}
