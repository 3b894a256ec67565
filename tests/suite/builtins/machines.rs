//! Runs one compute shader on the evaluator or through an API.

use clsl::Stage;
use clsl_core::__private::eval::Bound;
use clsl_core::{Error, Library, Safety};
use clsl_runtime::vulkan::Resources;
use clsl_tests::Api;
use rspirv::spirv::Op;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Machine {
    Evaluator,
    Device(Api),
}

pub fn load(source: &str, safety: Safety) -> Result<Library, String> {
    let mut library = Library::new();
    library.set_safety(safety);
    library.load("built-ins.clsl", source).map_err(|error| error.to_string())?;
    Ok(library)
}

impl Machine {
    pub fn all() -> Vec<Self> {
        [Self::Evaluator].into_iter().chain(Api::ALL.map(Self::Device)).collect()
    }

    /// Runs the shader `main` with the buffer `arguments`, and gives `size` bytes of `results`,
    /// unless its target may refuse it and does.
    pub fn run(
        self,
        library: &Library,
        arguments: &[u8],
        size: usize,
        workgroups: usize,
    ) -> Result<Option<Vec<u8>>, String> {
        // What the shader leaves unwritten is no likely answer.
        let (results, workgroups) = (vec![0x5a; size], [workgroups as u32, 1, 1]);
        match self {
            Self::Evaluator => on_evaluator(library, arguments, results, workgroups)
                .map(Some)
                .map_err(|error| error.to_string()),
            Self::Device(api) => Ok(on_device(api, library, arguments, results, workgroups)),
        }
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
    api: Api,
    library: &Library,
    arguments: &[u8],
    results: Vec<u8>,
    workgroups: [u32; 3],
) -> Option<Vec<u8>> {
    let program = api.compile(library, "main")?;
    let module = program
        .spirv(Stage::Compute)
        .map(|words| rspirv::dr::load_words(words).expect("it is valid"));
    for instruction in module.iter().flat_map(|module| module.all_inst_iter()) {
        // Vulkan leaves these undefined for negative operands, and lavapipe does not show it.
        assert!(!matches!(instruction.class.opcode, Op::SRem | Op::SMod), "{instruction:?}");
    }
    let resources = Resources::new().buffer("arguments", arguments).buffer("results", &results);
    Some(api.dispatch(&program, resources, workgroups).read("results").expect("it was bound"))
}
