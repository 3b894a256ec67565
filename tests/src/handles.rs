//! Parses a module with rspirv, and checks a SPIR-V rule that Khronos's validator does not check: an image or a sampler
//! must be loaded in the block that uses it.

use std::collections::{HashMap, HashSet};

use rspirv::binary::{Consumer, ParseAction, parse_words};
use rspirv::dr::{Instruction, ModuleHeader};
use rspirv::spirv::Op;

#[derive(Default)]
struct Handles {
    types: HashSet<u32>,
    /// The block in which each handle is loaded.
    loads: HashMap<u32, Option<u32>>,
    block: Option<u32>,
    stray: Option<u32>,
}

impl Consumer for Handles {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        let mut ids = instruction.operands.iter().filter_map(|operand| operand.id_ref_any());
        let stray = ids.find(|id| self.loads.get(id).is_some_and(|block| *block != self.block));
        self.stray = self.stray.or(stray);
        match (instruction.class.opcode, instruction.result_type, instruction.result_id) {
            (Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage, _, id) => {
                self.types.extend(id)
            }
            (Op::Label, _, id) => self.block = id,
            (Op::Load, Some(ty), Some(id)) if self.types.contains(&ty) => {
                _ = self.loads.insert(id, self.block)
            }
            _ => {}
        }
        ParseAction::Continue
    }
}

pub(crate) fn check(words: &[u32]) -> Result<(), String> {
    let mut handles = Handles::default();
    parse_words(words, &mut handles).map_err(|error| format!("rspirv: {error}"))?;
    handles.stray.map_or(Ok(()), |id| Err(format!("the handle %{id} is used outside its block")))
}
