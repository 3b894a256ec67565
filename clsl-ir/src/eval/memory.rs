//! Pointers, loads, stores and atomics: of cells, and of the bytes of buffers.

use super::Defined;
use super::invocation::{Running, Stop};
use super::prepare::{Cells, Hop, OFFSET_BITS};
use crate::ir::Op;
use crate::ir::meaning::{self, Scalars};
use crate::types::{Layout, Scalar, Space, Type, Types};

/// The global and the byte that a pointer into a resource names.
pub(super) fn split(pointer: u64) -> (usize, usize) {
    ((pointer >> OFFSET_BITS) as usize, (pointer & ((1 << OFFSET_BITS) - 1)) as usize)
}

/// Visits the bytes of each scalar of a value at `offset`. It recurses only as deep as the type.
fn scalars(
    types: &Types,
    ty: Type,
    layout: Layout,
    offset: usize,
    visit: &mut impl FnMut(usize, usize),
) {
    if let Some(scalar) = ty.scalar().filter(|_| ty.columns() == 1) {
        let width = scalar.size() as usize;
        (0..ty.rows() as usize).for_each(|row| visit(offset + row * width, width));
    } else if ty.is_address() {
        visit(offset, 8);
    } else if ty.is_struct() {
        for (member, at) in types.members(ty).iter().zip(types.offsets(ty, layout)) {
            scalars(types, member.ty, layout, offset + at as usize, visit);
        }
    } else if let (Some(part), Some(count)) = (types.part(ty, 0), types.part_count(ty)) {
        let stride = types.stride(part, layout) as usize;
        (0..count as usize)
            .for_each(|at| scalars(types, part, layout, offset + at * stride, visit));
    }
}

impl Running<'_, '_, '_> {
    /// Reads an operand or a literal as an index, which must be less than `length`.
    pub fn index(&self, operand: usize, length: usize) -> Defined<usize> {
        let Cells { at, size, .. } = self.operand(operand);
        let index = if size == 0 { at as f64 } else { self.number(operand, 0) };
        match index >= 0.0 && index < length as f64 {
            true => Ok(index as usize),
            false => Err(format!("the index {index} is out of range for a length of {length}")),
        }
    }

    /// How many elements a buffer has room for, from a pointer to the first.
    fn room(&self, pointer: u64, stride: usize) -> usize {
        let (global, offset) = split(pointer);
        let bytes = self.world.resources.bytes(global).len().saturating_sub(offset);
        self.world.resources.count(global).unwrap_or(bytes / stride.max(1))
    }

    /// Applies the indices, from the operand `first` on, to the pointer or position `start`.
    pub fn follow(&self, start: u64, first: usize) -> Defined<u64> {
        self.step.hops.iter().zip(first..).try_fold(start, |at, (hop, operand)| match *hop {
            Hop::Buffer => self.chosen_buffer(at, operand),
            Hop::Member { offset } => Ok(at + offset as u64),
            Hop::Element { stride, length } => {
                let length = length.map_or_else(|| self.room(at, stride), |length| length as usize);
                Ok(at + (self.index(operand, length)? * stride) as u64)
            }
        })
    }

    /// The pointer to the buffer that an operand chooses, from a pointer to an array of them.
    fn chosen_buffer(&self, pointer: u64, operand: usize) -> Defined<u64> {
        let (resources, (global, _)) = (&self.world.resources, split(pointer));
        let element = self.index(operand, resources.count(global).unwrap_or(0))?;
        Ok((resources.element(global, element) as u64) << OFFSET_BITS)
    }

    pub fn array_length(&mut self) -> Defined<()> {
        let (types, mut start) = (&self.world.executable.module.types, self.cell(0, 0));
        if self.step.operands.len() > 1 {
            start = self.chosen_buffer(start, 1)?;
        }
        let block = types.element(self.operand(0).ty.pointee());
        let layout = self.step.layout.unwrap_or(Layout::Std430);
        let offset = types.offsets(block, layout).last().unwrap_or(0);
        let element = types.members(block).last().and_then(|member| types.part(member.ty, 0));
        let stride = element.map_or(0, |element| types.stride(element, layout));
        self.put(0, self.room(start + u64::from(offset), stride as usize) as u64);
        Ok(())
    }

    pub fn load(&mut self) -> Defined<()> {
        let (pointer, space, to) = (self.cell(0, 0), self.operand(0).ty.space(), self.step.result);
        let (global, offset) = split(pointer);
        let from = offset..offset + to.size;
        self.charge(to.size);
        if let Some(layout) = self.step.layout {
            // The buffer's size was checked when it was attached, and `follow` has checked each index.
            let (bytes, mut next) = (self.world.resources.bytes(global), to.at);
            scalars(
                &self.world.executable.module.types,
                to.ty,
                layout,
                offset,
                &mut |at, width| {
                    let mut word = [0; 8];
                    word[..width].copy_from_slice(&bytes[at..at + width]);
                    self.lane.cells[next] = u64::from_le_bytes(word);
                    next += 1;
                },
            );
        } else if space == Some(Space::Handle) {
            self.put(0, pointer);
        } else if space == Some(Space::Workgroup) {
            if self.world.shared_defined[from.clone()].contains(&false) {
                return Err("this reads a shared variable that has been given no value".into());
            }
            self.lane.cells[to.range()].copy_from_slice(&self.world.shared[from]);
        } else if self.lane.defined[from.clone()].contains(&false) {
            return Err("this reads a variable that has been given no value".into());
        } else {
            self.lane.cells.copy_within(from, to.at);
        }
        Ok(())
    }

    pub fn load_between_barriers(&mut self) -> Defined<()> {
        self.stop = Some(Stop::Barrier);
        self.lane.has_waited ^= true;
        self.lane.next -= usize::from(self.lane.has_waited);
        if self.lane.has_waited { Ok(()) } else { self.load() }
    }

    pub fn store(&mut self) {
        self.write(self.operand(1));
    }

    /// Stores a value through the first operand.
    fn write(&mut self, from: Cells) {
        let ((global, offset), space) = (split(self.cell(0, 0)), self.operand(0).ty.space());
        let to = offset..offset + from.size;
        self.charge(from.size);
        if let Some(layout) = self.step.layout {
            let (types, mut next) = (&self.world.executable.module.types, from.at);
            let bytes = self.world.resources.bytes_mut(global);
            if let Some(bytes) = bytes.filter(|_| !self.lane.is_helper) {
                scalars(types, from.ty, layout, offset, &mut |at, width| {
                    let word = self.lane.cells[next].to_le_bytes();
                    bytes[at..at + width].copy_from_slice(&word[..width]);
                    next += 1;
                });
            }
        } else if space == Some(Space::Workgroup)
            || space == Some(Space::Output) && self.world.executable.shares_outputs
        {
            self.world.shared_defined[to.clone()].fill(true);
            self.world.shared[to].copy_from_slice(&self.lane.cells[from.range()]);
        } else {
            self.lane.defined[to].fill(true);
            self.lane.cells.copy_within(from.range(), offset);
        }
    }

    /// The value that an atomic stores in a location that holds `old`. The atomic's values are its last operands.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub fn updated(&self, old: u64) -> Defined<u64> {
        let last = self.step.operands.len() - 1;
        let (scalar, value) = (self.scalar(last), self.cell(last, 0));
        match self.step.op {
            Op::AtomicCompareExchange | Op::ImageAtomicCompareExchange
                if old != self.cell(last - 1, 0) =>
            {
                Ok(old)
            }
            op => match meaning::of(meaning::combined_by(op), scalar) {
                Some(combine) => Ok(combine(Scalars { from: scalar, to: scalar }, old, value, 0)?),
                None => Ok(value),
            },
        }
    }

    pub fn atomic(&mut self) -> Defined<()> {
        if self.operand(0).ty.space() == Some(Space::Handle) {
            return self.update_texel();
        }
        self.load()?;
        let result = self.step.result;
        let old = self.lane.cells[result.at];
        self.put(0, self.updated(old)?);
        self.write(result);
        self.put(0, old);
        Ok(())
    }

    pub fn interpolate(&mut self) -> Defined<()> {
        self.load()?;
        let ([x, y], input, result) = (self.numbers(1), self.cell(0, 0) as usize, self.step.result);
        for component in 0..result.size {
            let [right, down] = self.lane.input_slopes[input + component];
            let centre = Scalar::Float.float(self.lane.cells[result.at + component]);
            self.put(component, Scalar::Float.round(centre + right * x + down * y));
        }
        Ok(())
    }

    #[cfg(feature = "eval")]
    pub fn discard(&mut self) {
        self.lane.is_helper = true;
        self.lane.set_built_in(self.world.executable, crate::ir::BuiltIn::HelperInvocation, &[1]);
    }
}
