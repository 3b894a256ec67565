//! Arrays of textures, samplers, images and buffers.

use clsl_base::{Fault, Id};
use clsl_ir::ir::{Op, Value};
use clsl_ir::types::Space;

use super::place::{Place, PlaceKind};

use crate::check::{BufferCount, Checked, Checker};
use crate::lower::Typed;
use crate::syntax::Form;
use crate::types::Type;

impl Checker<'_> {
    /// The number of buffers in `place`, if it is a whole array of buffers.
    pub(super) fn buffers_of(&self, place: Id<Place>) -> Option<BufferCount> {
        let PlaceKind::Global(global) = self.code.places[place].kind else { return None };
        self.catalog.uniforms[self.catalog.uniform_of(global)?].buffers
    }

    /// The index of the buffer that contains `place`, if that buffer is in an array of buffers.
    pub(super) fn chosen_buffer(&mut self, mut place: Id<Place>) -> Option<Value> {
        while let Place { frame, kind: PlaceKind::Part { base, index, .. }, .. } =
            self.code.places[place]
        {
            if self.buffers_of(base).is_some() {
                return Some(self.import(frame, index.value));
            }
            place = base;
        }
        None
    }

    /// Whether a place is an array of textures or images whose length only the host knows.
    pub(super) fn is_open_array(&self, place: Id<Place>) -> bool {
        let (types, ty) = (self.types(), self.place_type(place));
        matches!(self.root(place), PlaceKind::Global(global)
            if types.element(ty).is_handle() && !types.is_sized(ty)
                && !self.catalog.specialized_lengths.contains_key(&global))
    }

    #[cold]
    pub(super) fn unknown_length(&self, form: Form) -> Fault {
        self.fault(form, "a shader cannot tell how many textures or images an array with no length has")
            .help("give it a constant or a specialization as its length; or index it under `(declare (optimize (safety 0)))`")
    }

    /// An element of an array of descriptors. An index out of range gives the last element, since
    /// there is no zero texture.
    pub(super) fn descriptor(
        &mut self,
        base: Id<Place>,
        mut index: Typed,
        form: Form,
    ) -> Checked<Id<Place>> {
        let types = self.types();
        let (ty, count) =
            (types.element(self.place_type(base)), types.part_count(self.place_type(base)));
        let count = count.or(self.buffers_of(base).and_then(BufferCount::fixed));
        match (count, self.lower.known_integer(index)) {
            (Some(count), Some(known)) => {
                index = self.lower.constant(Type::UINT, (known as u32).min(count - 1))
            }
            _ if !self.lower.guarded => {}
            _ if self.is_open_array(base) => return Err(self.unknown_length(form).into()),
            _ => {
                let length = self.place_length(base);
                let length = self.lower.against(Op::Max, length, 1);
                let last = self.lower.against(Op::Subtract, length, 1);
                index = self.lower.binary(Op::Min, index, last);
            }
        }
        Ok(self.new_place(ty, PlaceKind::Part { base, index, guard: None }))
    }

    /// The pointer to one texture or image in an array.
    pub(super) fn read_descriptor(&mut self, place: Id<Place>, form: Form) -> Checked<Typed> {
        let Place { ty, frame, kind } = self.code.places[place];
        let (PlaceKind::Part { index, .. }, PlaceKind::Global(array)) = (kind, self.root(place))
        else {
            return Err(self
                .fault(form, "an array of textures or images is no value")
                .help("name one of them with `aref`")
                .into());
        };
        let operands = [Value::global(array), self.import(frame, index.value)];
        Ok(self.lower.raw(Op::Access, ty.pointer(Space::Handle), &operands).retyped(ty))
    }
}
