//! Reads the layout of a buffer from a module's decorations.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op};

pub struct Decorations {
    module: Module,
    definitions: HashMap<u32, Instruction>,
}

fn literal(operand: &Operand) -> u32 {
    operand.unwrap_literal_bit32()
}

impl Decorations {
    pub fn new(words: &[u32]) -> Self {
        let module = rspirv::dr::load_words(words).unwrap();
        let all = module.types_global_values.iter();
        let definitions = all.filter_map(|one| Some((one.result_id?, one.clone()))).collect();
        Self { module, definitions }
    }

    fn find(&self, id: u32, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        let mut wanted = vec![Operand::IdRef(id)];
        wanted.extend(member.map(Operand::LiteralBit32));
        wanted.push(Operand::Decoration(decoration));
        let mut all = self.module.annotations.iter();
        all.find_map(|one| one.operands.strip_prefix(wanted.as_slice())?.first().map(literal))
    }

    /// The offset of each number in the buffer at `binding`. A runtime array counts as two elements,
    /// which shows its stride.
    pub fn offsets(&self, binding: u32) -> Vec<u32> {
        let is_bound = |id: &&u32| self.find(**id, None, Decoration::Binding) == Some(binding);
        let variable = &self.definitions[self.definitions.keys().find(is_bound).unwrap()];
        let pointer = &self.definitions[&variable.result_type.unwrap()];
        let mut offsets = Vec::new();
        self.walk(pointer.operands[1].unwrap_id_ref(), 0, None, &mut offsets);
        offsets
    }

    fn walk(&self, ty: u32, start: u32, matrix_stride: Option<u32>, offsets: &mut Vec<u32>) {
        let Instruction { class, operands, .. } = &self.definitions[&ty];
        let part = |at: usize| &self.definitions[&operands[at].unwrap_id_ref()];
        let array_stride = || self.find(ty, None, Decoration::ArrayStride).unwrap();
        let (count, stride) = match class.opcode {
            Op::TypeInt | Op::TypeFloat => return offsets.push(start),
            // An address counts as its two words.
            Op::TypePointer => return offsets.extend([start, start + 4]),
            Op::TypeVector => (literal(&operands[1]), literal(&part(0).operands[0]) / 8),
            Op::TypeMatrix => (literal(&operands[1]), matrix_stride.unwrap()),
            Op::TypeArray => (literal(&part(1).operands[0]), array_stride()),
            Op::TypeRuntimeArray => (2, array_stride()),
            _ => {
                for (member, operand) in (0..).zip(operands) {
                    let [offset, stride] = [Decoration::Offset, Decoration::MatrixStride]
                        .map(|decoration| self.find(ty, Some(member), decoration));
                    self.walk(operand.unwrap_id_ref(), start + offset.unwrap(), stride, offsets);
                }
                return;
            }
        };
        for index in 0..count {
            self.walk(operands[0].unwrap_id_ref(), start + index * stride, matrix_stride, offsets);
        }
    }
}
