//! Conversion to and from the module of rspirv 0.13.

use rspirv::binary::{Assemble, Consumer, ParseAction, ParseState};
use rspirv::dr;

use crate::grammar::{Instruction, Placement};
use crate::read::{Module, ReadError};

/// Converts to rspirv's module. rspirv cannot hold an `OpLine` between functions, so such a line moves to the globals.
///
/// ```
/// # let words = [0x0723_0203, 0x1_0600, 0, 1, 0, 0x2_0011, 1, 0x3_000e, 0, 1];
/// use clsl_spirv::read::Module;
///
/// let theirs = rspirv::dr::Module::try_from(&Module::from_words(&words)?)?;
/// assert_eq!(theirs.capabilities.len(), 1);
/// assert_eq!(Module::try_from(&theirs)?.words(), words);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl TryFrom<&Module> for dr::Module {
    type Error = ParseState;

    fn try_from(module: &Module) -> Result<Self, ParseState> {
        let mut sorter = Sorter::default();
        rspirv::binary::parse_words(module.words(), &mut sorter)?;
        let (mut converted, code) = (sorter.module, sorter.functions.module());
        converted.functions = code.functions;
        converted.types_global_values.extend(code.types_global_values);
        // rspirv writes its own generator number, so restore the original.
        if let Some(header) = &mut converted.header {
            header.generator = module.header().generator;
        }
        Ok(converted)
    }
}

/// Sorts the instructions outside functions into sections by our own tables, since rspirv's loader rejects some of
/// them, such as `OpExecutionModeId`.
#[derive(Default)]
struct Sorter {
    module: dr::Module,
    functions: dr::Loader,
    has_met_function: bool,
}

impl Consumer for Sorter {
    fn initialize(&mut self) -> ParseAction {
        self.functions.initialize()
    }

    fn finalize(&mut self) -> ParseAction {
        self.functions.finalize()
    }

    fn consume_header(&mut self, header: dr::ModuleHeader) -> ParseAction {
        self.module.header = Some(header);
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: dr::Instruction) -> ParseAction {
        let module = &mut self.module;
        let grammar = Instruction::with_opcode(instruction.class.opcode as u32);
        let section = match grammar.map(|grammar| grammar.placement) {
            Some(Placement::MemoryModel) if module.memory_model.is_none() => {
                module.memory_model = Some(instruction);
                return ParseAction::Continue;
            }
            Some(Placement::Capability) => &mut module.capabilities,
            Some(Placement::Extension) => &mut module.extensions,
            Some(Placement::Import) => &mut module.ext_inst_imports,
            Some(Placement::MemoryModel | Placement::EntryPoint) => &mut module.entry_points,
            Some(Placement::ExecutionMode) => &mut module.execution_modes,
            Some(Placement::Source) => &mut module.debug_string_source,
            Some(Placement::Name) => &mut module.debug_names,
            Some(Placement::Processed) => &mut module.debug_module_processed,
            Some(Placement::Annotation) => &mut module.annotations,
            Some(Placement::Global | Placement::Variable | Placement::Anywhere)
                if !self.has_met_function =>
            {
                &mut module.types_global_values
            }
            _ => {
                self.has_met_function = true;
                return self.functions.consume_instruction(instruction);
            }
        };
        section.push(instruction);
        ParseAction::Continue
    }
}

/// Converts from rspirv's module, which must have a header, as a module from rspirv's builder or loader does.
impl TryFrom<&dr::Module> for Module {
    type Error = ReadError;

    fn try_from(module: &dr::Module) -> Result<Self, ReadError> {
        Self::from_words(&module.assemble())
    }
}
