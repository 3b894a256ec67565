//! Takes vectors, matrices, arrays and structs apart and puts them together, pairs included.

use clsl_base::{CollectVec, Each};
use clsl_ir::ir::{Op, Value};

use super::{Lower, Typed};
use crate::types::{Scalar, Type};

impl Lower<'_> {
    /// The component, column, element or member at `index`, which must be in range.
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

    /// Constructs a composite from its parts. The parts of a vector may themselves be vectors.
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

    /// Constructs a vector or a matrix by calling `make` for each position. For a scalar type, `make` is called once.
    pub fn by_part(&mut self, ty: Type, mut make: impl FnMut(&mut Self, u32) -> Typed) -> Typed {
        let mut parts = [make(self, 0); 4];
        let Some(count) = self.types().part_count(ty) else { return parts[0] };
        for index in 1..count {
            parts[index as usize] = make(self, index);
        }
        self.assemble(ty, &parts[..count as usize])
    }

    /// The component `index` of a vector. A scalar is returned as it is, since it applies to every component.
    pub fn component(&mut self, value: Typed, index: u32) -> Typed {
        if value.ty.is_vector() { self.part(value, index) } else { value }
    }

    /// Converts a scalar to `ty`: a vector with it in every component, or a complex number with it as the real part.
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

    /// Whether a signed or unsigned `index` is at least 0 and less than the `:uint` `length`.
    pub fn is_below(&mut self, index: Typed, length: Typed) -> Typed {
        let index = self.reinterpret(index, Scalar::Uint);
        let below = self.binary(Op::Less, index, length);
        if below.ty.is_vector() { self.op(Op::All, Type::BOOL, [below]) } else { below }
    }

    /// The conjunction of two conditions, either of which may be missing.
    pub fn both(&mut self, a: Option<Typed>, b: Option<Typed>) -> Option<Typed> {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.binary(Op::And, a, b)),
            _ => a.or(b),
        }
    }
}
