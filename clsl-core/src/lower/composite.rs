//! Takes vectors, matrices, arrays and structs apart and puts them together, pairs included.

use clsl_base::{CollectVec, Each};
use clsl_ir::ir::{Op, Value};

use super::{Lower, Typed};
use crate::types::{Scalar, Type};

impl Lower<'_> {
    /// A component, column, element or member that the composite has.
    pub fn part(&mut self, whole: Typed, index: u32) -> Typed {
        if whole.ty.has(Scalar::Pair) {
            let halves = [0, 1].each(|half| {
                let half = self.part(whole.erased(), half);
                self.part(half, index)
            });
            return self.op(Op::Construct, Type::PAIR, halves);
        }
        let types = self.types();
        let ty = types.part(whole.ty, index).unwrap_or(whole.ty);
        let is_whole = |parts: &[Value]| types.part_count(whole.ty) == Some(parts.len() as u32);
        match self.origin(whole.value) {
            Some((Op::Construct, parts)) if is_whole(parts) => {
                Typed { value: parts[index as usize], ty }
            }
            Some((Op::Splat, &[value])) => Typed { value, ty },
            _ => self.raw(Op::Extract, ty, &[whole.value, Value::literal(index)]),
        }
    }

    /// A composite of its parts; those of a vector may be vectors too.
    pub fn assemble(&mut self, ty: Type, parts: &[Typed]) -> Typed {
        if ty.has(Scalar::Pair) {
            let halves = [0, 1].each(|half| {
                let parts: Vec<Typed> =
                    parts.iter().map(|part| self.part(part.erased(), half)).collect_vec();
                self.assemble(ty.with_scalar(Scalar::Float), &parts)
            });
            return self.op(Op::Construct, ty, halves);
        }
        match *parts {
            [only] if only.ty == ty => only,
            [a, b] => self.op(Op::Construct, ty, [a, b]),
            [a, b, c] => self.op(Op::Construct, ty, [a, b, c]),
            [a, b, c, d] => self.op(Op::Construct, ty, [a, b, c, d]),
            _ => self.raw(Op::Construct, ty, &parts.iter().map(|part| part.value).collect_vec()),
        }
    }

    /// A vector or a matrix of what `make` gives for each position; of a scalar type, that alone.
    pub fn by_part(&mut self, ty: Type, mut make: impl FnMut(&mut Self, u32) -> Typed) -> Typed {
        let mut parts = [make(self, 0); 4];
        let Some(count) = self.types().part_count(ty) else { return parts[0] };
        for index in 1..count {
            parts[index as usize] = make(self, index);
        }
        self.assemble(ty, &parts[..count as usize])
    }

    /// A vector's component, or a scalar, which goes with each component.
    pub fn component(&mut self, value: Typed, index: u32) -> Typed {
        if value.ty.is_vector() { self.part(value, index) } else { value }
    }

    /// A scalar as a vector of `ty` with it in each component, or a real as a complex number.
    #[inline]
    pub fn spread(&mut self, value: Typed, ty: Type) -> Typed {
        if value.ty == ty {
            return value;
        }
        match ty.scalar() {
            Some(Scalar::Pair) => self.by_part(ty, |_, _| value),
            Some(Scalar::Complex | Scalar::DoubleComplex) => {
                let zero = self.zero(value.ty);
                self.op(Op::Construct, ty, [value, zero])
            }
            _ => self.op(Op::Splat, ty, [value]),
        }
    }

    /// Two to four components of a vector.
    pub fn swizzle(&mut self, vector: Typed, components: &[u8]) -> Typed {
        let scalar = vector.ty.scalar().unwrap_or(Scalar::Float);
        let ty = Type::vector(scalar, components.len() as u32);
        if ty == vector.ty && components == &[0, 1, 2, 3][..components.len()] {
            return vector;
        }
        if scalar == Scalar::Pair {
            return self
                .by_part(ty, |lower, at| lower.part(vector, components[at as usize].into()));
        }
        let mut operands = [vector.value; 5];
        for (operand, &component) in operands[1..].iter_mut().zip(components) {
            *operand = Value::literal(component.into());
        }
        self.raw(Op::Swizzle, ty, &operands[..=components.len()])
    }

    /// Whether an integer of either kind is from 0 to below the `:uint` `length`.
    pub fn is_below(&mut self, index: Typed, length: Typed) -> Typed {
        let index = self.reinterpret(index, Scalar::Uint);
        let below = self.binary(Op::Less, index, length);
        if below.ty.is_vector() { self.op(Op::All, Type::BOOL, [below]) } else { below }
    }

    /// Both conditions, either of which may be missing.
    pub fn both(&mut self, a: Option<Typed>, b: Option<Typed>) -> Option<Typed> {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.binary(Op::And, a, b)),
            _ => a.or(b),
        }
    }
}
