//! Types, constants and imports, each declared once however often it is asked for.

use super::{Builder, layout};
use crate::Id;
use crate::grammar::{Instruction, Placement};
use crate::operand::string_bytes;
use crate::spirv::{Dim, ImageFormat, Op, StorageClass};

/// A declaration, without the id that it defines.
#[derive(Clone, Copy)]
struct Key<'a> {
    opcode: u32,
    /// `None` for a type.
    result_type: Option<Id>,
    operands: &'a [u32],
}

impl<'a> Key<'a> {
    /// The key of the last type in `globals`, whose instruction starts at `start`.
    fn of_last_type(globals: &'a [u32], start: usize) -> Self {
        let operands = globals.get(start + 2..).unwrap_or_default();
        Self { opcode: globals[start] & 0xffff, result_type: None, operands }
    }

    fn hash(self) -> u32 {
        let mix = |hash: u32, &word: &u32| (hash.rotate_left(13) ^ word).wrapping_mul(0x9e37_79b1);
        let hash = self.operands.iter().fold(mix(self.opcode, &self.result_type.unwrap_or(0)), mix);
        // Floats differ in their high bits, and the table is indexed by the low ones.
        let hash = mix(0, &(hash ^ hash >> 16));
        hash ^ hash >> 15
    }

    /// The id that the instruction at the start of `words` defines, if this is its key.
    fn id_in(self, words: &[u32]) -> Option<Id> {
        if words[0] & 0xffff != self.opcode {
            return None;
        }
        match (self.result_type, &words[1..(words[0] >> 16) as usize]) {
            (None, [id, operands @ ..]) if operands == self.operands => Some(*id),
            (Some(wanted), [own, id, operands @ ..])
                if *own == wanted && operands == self.operands =>
            {
                Some(*id)
            }
            _ => None,
        }
    }
}

/// A hash table whose keys are the module's own words, so that it copies none.
#[derive(Clone, Debug, Default)]
pub(super) struct Declarations {
    slots: Vec<Slot>,
    count: usize,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    hash: u32,
    /// Where the declaration starts among the globals.
    start: u32,
}

impl Slot {
    const EMPTY: Self = Self { hash: 0, start: u32::MAX };

    fn is_empty(self) -> bool {
        self.start == Self::EMPTY.start
    }
}

impl Declarations {
    fn find(&self, globals: &[u32], key: Key<'_>, hash: u32) -> Option<Id> {
        let mask = self.slots.len().checked_sub(1)?;
        let mut index = hash as usize & mask;
        while !self.slots[index].is_empty() {
            let slot = self.slots[index];
            if slot.hash == hash
                && let Some(id) = key.id_in(&globals[slot.start as usize..])
            {
                return Some(id);
            }
            index = (index + 1) & mask;
        }
        None
    }

    fn insert(&mut self, hash: u32, start: usize) {
        self.count += 1;
        if self.count * 2 > self.slots.len() {
            let slots = vec![Slot::EMPTY; (self.slots.len() * 4).max(128)];
            let old = std::mem::replace(&mut self.slots, slots);
            old.into_iter().filter(|slot| !slot.is_empty()).for_each(|slot| self.place(slot));
        }
        self.place(Slot { hash, start: start as u32 });
    }

    fn place(&mut self, slot: Slot) {
        let mask = self.slots.len() - 1;
        let mut index = slot.hash as usize & mask;
        while !self.slots[index].is_empty() {
            index = (index + 1) & mask;
        }
        self.slots[index] = slot;
    }

    /// The id of an earlier type that equals the last type in `globals`, whose instruction starts at `start`.
    pub fn find_earlier(&self, globals: &[u32], start: usize) -> Option<Id> {
        let key = Key::of_last_type(globals, start);
        self.find(globals, key, key.hash())
    }

    pub fn remember_type(&mut self, globals: &[u32], start: usize) {
        self.insert(Key::of_last_type(globals, start).hash(), start);
    }
}

/// Whether this declares a type that SPIR-V allows only once with the same operands.
pub(super) fn is_unique_type(instruction: &Instruction) -> bool {
    const REPEATABLE: [Op; 8] = [
        Op::TypeArray,
        Op::TypeRuntimeArray,
        Op::TypeStruct,
        Op::TypeStructContinuedINTEL,
        Op::TypeNodePayloadArrayAMDX,
        Op::TypePointer,
        Op::TypeUntypedPointerKHR,
        Op::TypeForwardPointer,
    ];
    instruction.placement == Placement::Global
        && instruction.name().starts_with("OpType")
        && !REPEATABLE.iter().any(|&op| instruction.is(op))
}

impl Builder {
    fn intern(&mut self, op: Op, result_type: Option<Id>, operands: &[u32]) -> Id {
        let key = Key { opcode: op as u32, result_type, operands };
        let hash = key.hash();
        let globals = self.section(Placement::Global);
        if let Some(id) = self.declarations.find(globals, key, hash) {
            return id;
        }
        let (start, count) = (globals.len(), self.declarations.count);
        let id = self.new_id();
        match result_type {
            Some(result_type) => self.write_parts(op, &[result_type, id], operands),
            None => self.write_parts(op, &[id], operands),
        }
        // A refused declaration leaves no words, and a checked unique type is in the table already.
        if self.section(Placement::Global).len() > start && self.declarations.count == count {
            self.declarations.insert(hash, start);
        }
        id
    }

    /// The type that `op` declares with these operands, the same id each time.
    ///
    /// Decorations apply to every user of the id: a type that is to be laid out, or a struct that
    /// is to be named, comes from [`new_type`](Self::new_type).
    pub fn intern_type(&mut self, op: Op, operands: &[u32]) -> Id {
        self.intern(op, None, operands)
    }

    /// A new array, struct or pointer type, distinct from any other with these operands.
    pub fn new_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.write_parts(op, &[id], operands);
        id
    }

    /// The type of no value.
    pub fn void_type(&mut self) -> Id {
        self.intern_type(Op::TypeVoid, &[])
    }

    /// The type of booleans.
    pub fn bool_type(&mut self) -> Id {
        self.intern_type(Op::TypeBool, &[])
    }

    /// The type of integers of `width` bits.
    pub fn int_type(&mut self, width: u32, is_signed: bool) -> Id {
        self.intern_type(Op::TypeInt, &[width, is_signed.into()])
    }

    /// The type of IEEE floats of `width` bits.
    pub fn float_type(&mut self, width: u32) -> Id {
        self.intern_type(Op::TypeFloat, &[width])
    }

    /// The type of vectors of `count` components.
    pub fn vector_type(&mut self, component: Id, count: u32) -> Id {
        self.intern_type(Op::TypeVector, &[component, count])
    }

    /// The type of matrices of `count` columns.
    pub fn matrix_type(&mut self, column: Id, count: u32) -> Id {
        self.intern_type(Op::TypeMatrix, &[column, count])
    }

    /// The type of pointers to a `pointee` in `class`.
    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.intern_type(Op::TypePointer, &[class as u32, pointee])
    }

    /// The type of functions from `parameters` to `result`.
    pub fn function_type(&mut self, result: Id, parameters: &[Id]) -> Id {
        let mut operands = std::mem::take(&mut self.scratch);
        operands.clear();
        operands.push(result);
        operands.extend_from_slice(parameters);
        let id = self.intern_type(Op::TypeFunction, &operands);
        self.scratch = operands;
        id
    }

    /// The type of images, from the operands of `OpTypeImage`: `traits` is its Depth, Arrayed, MS
    /// and Sampled.
    pub fn image_type(&mut self, texel: Id, dim: Dim, traits: [u32; 4], format: ImageFormat) -> Id {
        let [depth, arrayed, multisampled, sampled] = traits;
        let operands = [texel, dim as u32, depth, arrayed, multisampled, sampled, format as u32];
        self.intern_type(Op::TypeImage, &operands)
    }

    /// The type of samplers.
    pub fn sampler_type(&mut self) -> Id {
        self.intern_type(Op::TypeSampler, &[])
    }

    /// The type of an `image` combined with a sampler.
    pub fn sampled_image_type(&mut self, image: Id) -> Id {
        self.intern_type(Op::TypeSampledImage, &[image])
    }

    /// A new type of arrays, whose length is the constant `length`.
    pub fn new_array_type(&mut self, element: Id, length: Id) -> Id {
        self.new_type(Op::TypeArray, &[element, length])
    }

    /// A new type of arrays whose length is known only at run time.
    pub fn new_runtime_array_type(&mut self, element: Id) -> Id {
        self.new_type(Op::TypeRuntimeArray, &[element])
    }

    /// A new type of structs.
    pub fn new_struct_type(&mut self, members: &[Id]) -> Id {
        self.new_type(Op::TypeStruct, members)
    }

    /// The number of type `scalar` with these bits, low word first.
    pub fn constant(&mut self, scalar: Id, bits: &[u32]) -> Id {
        self.intern(Op::Constant, Some(scalar), bits)
    }

    /// The constant `true` or `false`.
    pub fn bool_constant(&mut self, value: bool) -> Id {
        let bool_type = self.bool_type();
        self.intern(if value { Op::ConstantTrue } else { Op::ConstantFalse }, Some(bool_type), &[])
    }

    /// The constant of type `composite` made of these constants.
    pub fn composite_constant(&mut self, composite: Id, parts: &[Id]) -> Id {
        self.intern(Op::ConstantComposite, Some(composite), parts)
    }

    /// The constant of this type that is all zeros.
    pub fn null_constant(&mut self, result_type: Id) -> Id {
        self.intern(Op::ConstantNull, Some(result_type), &[])
    }

    /// The extended instruction set with this name, such as `GLSL.std.450`.
    pub fn import(&mut self, name: &str) -> Id {
        let found = layout::instructions(self.section(Placement::Import))
            .find(|words| string_bytes(&words[2..]).eq(name.bytes()))
            .map(|words| words[1]);
        found.unwrap_or_else(|| {
            let id = self.new_id();
            self.write_text(Op::ExtInstImport, &[id], name, &[]);
            id
        })
    }
}
