//! Runs one compute shader on the evaluator or on the Vulkan device.

use clsl::{Stage, Target};
use clsl_core::__private::eval::Bound;
use clsl_core::{Error, Library, Safety};
use clsl_runtime::vulkan::Resources;
use clsl_tests::{dispatch, validate};
use rspirv::spirv::Op;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Machine {
    Evaluator,
    Device,
}

pub fn load(source: &str, safety: Safety) -> Result<Library, String> {
    let mut library = Library::new();
    library.set_safety(safety);
    library.load("built-ins.clsl", source).map_err(|error| error.to_string())?;
    Ok(library)
}

impl Machine {
    pub const ALL: [Self; 2] = [Self::Evaluator, Self::Device];

    /// Runs the shader `main` with the buffer `arguments`, and gives `size` bytes of `results`.
    pub fn run(
        self,
        library: &Library,
        arguments: &[u8],
        size: usize,
        workgroups: usize,
    ) -> Result<Vec<u8>, String> {
        // What the shader leaves unwritten is no likely answer.
        let (results, workgroups) = (vec![0x5a; size], [workgroups as u32, 1, 1]);
        let run = if self == Self::Device { on_device } else { on_evaluator };
        run(library, arguments, results, workgroups).map_err(|error| error.to_string())
    }
}

fn on_evaluator(
    library: &Library,
    arguments: &[u8],
    mut results: Vec<u8>,
    workgroups: [u32; 3],
) -> Result<Vec<u8>, Error> {
    let program = library.cpu_program("main")?;
    let mut bindings = program.bindings();
    bindings.resource("arguments", Bound::Bytes(arguments))?;
    bindings.resource("results", Bound::BytesMut(&mut results))?;
    program.dispatch(workgroups, &mut bindings)?;
    Ok(results)
}

fn on_device(
    library: &Library,
    arguments: &[u8],
    results: Vec<u8>,
    workgroups: [u32; 3],
) -> Result<Vec<u8>, Error> {
    let program = library.compile("main", Target::Vulkan)?;
    validate(&program);
    let words = program.spirv(Stage::Compute).expect("it is a compute shader");
    for instruction in rspirv::dr::load_words(words).expect("it is valid").all_inst_iter() {
        // Vulkan leaves these undefined for negative operands, and lavapipe does not show it.
        assert!(!matches!(instruction.class.opcode, Op::SRem | Op::SMod), "{instruction:?}");
    }
    let resources = Resources::new().buffer("arguments", arguments).buffer("results", &results);
    Ok(dispatch(&program, resources, workgroups).read("results").expect("it was bound"))
}
