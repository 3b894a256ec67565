//! Runs one compute shader on the evaluator and on the Vulkan device.

use clsl::{Program, Stage, Target};
use clsl_core::__private::eval::{Bound, CpuProgram};
use clsl_core::Library;
use clsl_runtime::vulkan::Resources;
use clsl_tests::{dispatch, validate};
use rspirv::spirv::Op;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Machine {
    Evaluator,
    Device,
}

impl Machine {
    pub const ALL: [Self; 2] = [Self::Evaluator, Self::Device];
}

/// The shader `main`, which reads the buffer `arguments` and writes the buffer `results`.
pub struct Compiled {
    device: Program,
    evaluator: CpuProgram,
}

impl Compiled {
    pub fn new(source: &str) -> Result<Self, String> {
        let mut library = Library::new();
        let compiled = library.load("built-ins.clsl", source).and_then(|()| {
            let device = library.compile("main", Target::Vulkan)?;
            Ok(Self { device, evaluator: library.cpu_program("main")? })
        });
        let compiled = compiled.map_err(|error| error.to_string())?;
        validate(&compiled.device);
        let words = compiled.device.spirv(Stage::Compute).expect("it is a compute shader");
        let module = rspirv::dr::load_words(words).expect("the module is valid");
        // Vulkan leaves these undefined for negative operands, and lavapipe does not show it.
        let is_signed_remainder = |op| matches!(op, Op::SRem | Op::SMod);
        match module.all_inst_iter().any(|found| is_signed_remainder(found.class.opcode)) {
            true => Err(format!("this has OpSRem or OpSMod:\n{source}")),
            false => Ok(compiled),
        }
    }

    /// Gives `size` bytes of results. What the shader leaves unwritten is no likely answer.
    pub fn run(
        &self,
        machine: Machine,
        arguments: &[u8],
        size: usize,
        workgroups: usize,
    ) -> Result<Vec<u8>, String> {
        let (mut results, workgroups) = (vec![0x5a; size], [workgroups as u32, 1, 1]);
        if machine == Machine::Device {
            let resources =
                Resources::new().buffer("arguments", arguments).buffer("results", &results);
            let left = dispatch(&self.device, resources, workgroups);
            return left.read("results").map_err(|error| error.to_string());
        }
        let mut bindings = self.evaluator.bindings();
        let ran = (bindings.resource("arguments", Bound::Bytes(arguments)))
            .and_then(|bindings| bindings.resource("results", Bound::BytesMut(&mut results)))
            .and_then(|bindings| self.evaluator.dispatch(workgroups, bindings));
        ran.map(|()| results).map_err(|error| error.to_string())
    }
}
