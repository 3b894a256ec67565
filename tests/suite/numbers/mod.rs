//! Numbers of 8, 16 and 64 bits outside the built-ins, which `builtins` walks: where they are kept,
//! what they need of a device, and how they reach Rust.

mod atomics;
mod code;
mod host;
mod stages;
mod storage;

use clsl::{Feature, VulkanVersion};
use clsl_runtime::{Library, Resources, cpu};
use clsl_tests::{Api, compile_with, device_for};

fn load(source: &str) -> Library {
    let mut library = Library::new();
    library.load("test.clsl", source).unwrap_or_else(|error| panic!("{error}"));
    library
}

/// A compute shader of `size` invocations, in which `i` is the invocation's number.
fn kernel(size: u32, uniforms: &str, body: &str) -> String {
    format!(
        "(define-shader main (:compute :workgroup-size ({size})) (&uniform {uniforms})
           (let ((i (local-invocation-index))) (declare (ignorable i)) {body}))"
    )
}

/// The features that the program `main` reports for the newest Vulkan.
#[track_caller]
fn features(source: &str) -> Vec<Feature> {
    compile_with(source, "main", Api::Vulkan.options()).features().to_vec()
}

/// What a workgroup of `main` leaves, with the name of each machine that takes it. Vulkan's devices,
/// of the oldest and the newest version, have only the features that the program reports.
#[track_caller]
fn everywhere(source: &str, given: &Resources) -> Vec<(String, Resources)> {
    let (library, mut evaluated) = (load(source), given.clone());
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut evaluated, [1; 3]).unwrap();
    let mut all = vec![("the evaluator".to_owned(), evaluated)];
    for version in [VulkanVersion::V1_1, VulkanVersion::V1_3] {
        let program = compile_with(source, "main", Api::Vulkan.options().vulkan(version));
        let mut left = given.clone();
        let ran = device_for(&program).dispatch(&program, &mut left, [1; 3]);
        ran.unwrap_or_else(|error| panic!("{source}\n{error}"));
        all.push((format!("Vulkan {version}"), left));
    }
    for api in [Api::OpenGl, Api::WebGpu] {
        let program = api.compile(&library, "main").filter(|one| api.can_run(one));
        if let Some(program) = program {
            all.push((format!("{api:?}"), api.dispatch(&program, given.clone(), [1; 3])));
        }
    }
    all
}

/// Holds the buffer `out` to `expected` on each machine, and gives the number of machines.
#[track_caller]
fn expect<T>(source: &str, given: Resources, expected: &[T]) -> usize
where
    T: clsl::bytemuck::Pod + PartialEq + std::fmt::Debug,
{
    let all = everywhere(source, &given.buffer("out", &vec![T::zeroed(); expected.len()]));
    for (machine, left) in &all {
        assert_eq!(left.read::<T>("out").unwrap(), expected, "{source}\non {machine}");
    }
    all.len()
}
