//! The fuzz targets, and the mutators that generate their inputs. `cargo xtask fuzz` runs them.
//!
//! A target panics if an input makes clsl break one of its guarantees.

pub mod mutate;
pub mod seeds;
pub mod targets;
mod validator;

/// Defines a fuzzing executable from a function in [`targets`], and from a mutator and a crossover function in
/// [`mutate`].
///
/// If it is built without cargo-fuzz, the executable runs the target on the files that it is given.
#[macro_export]
macro_rules! program {
    ($target:ident, $mutate:ident, $cross:ident) => {
        #[cfg(fuzzing)]
        mod fuzzed {
            use libfuzzer_sys::{fuzz_crossover, fuzz_mutator, fuzz_target, fuzzer_mutate};
            use $crate::mutate::{fit, $cross, $mutate};

            fuzz_target!(|input: &[u8]| $crate::targets::$target(input));
            fuzz_mutator!(|input: &mut [u8], size: usize, room: usize, seed: u32| {
                fit($mutate(&input[..size], seed), &mut input[..room])
                    .unwrap_or_else(|| fuzzer_mutate(input, size, room))
            });
            fuzz_crossover!(|input: &[u8], other: &[u8], output: &mut [u8], seed: u32| {
                fit($cross(input, other, seed), output).unwrap_or(0)
            });
        }

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            let mut files = std::env::args_os().skip(1);
            files.try_for_each(|file| {
                std::fs::read(file).map(|bytes| $crate::targets::$target(&bytes))
            })
        }
    };
}
