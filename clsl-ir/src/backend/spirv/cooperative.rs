//! Cooperative matrices: their types, their tiles and their products.

use clsl_spirv::Id;
use clsl_spirv::spirv::{
    self, CooperativeMatrixLayout, CooperativeMatrixOperands, Op as Spirv, Scope,
};

use super::Writer;
use super::memory::Use;
use crate::ir::Value;
use crate::types::{Cooperative, CooperativeUse, Keywords, Order, Scalar, Type};

impl Writer<'_> {
    pub(super) fn cooperative_type(&mut self, matrix: Cooperative) -> Id {
        let usage = match matrix.usage {
            CooperativeUse::A => spirv::CooperativeMatrixUse::MatrixAKHR,
            CooperativeUse::B => spirv::CooperativeMatrixUse::MatrixBKHR,
            CooperativeUse::Accumulator => spirv::CooperativeMatrixUse::MatrixAccumulatorKHR,
        };
        let operands = [
            self.ty(Type::of(matrix.scalar)),
            self.uint(Scope::Subgroup as u32),
            self.uint(matrix.rows),
            self.uint(matrix.columns),
            self.uint(usage as u32),
        ];
        self.builder.intern_type(Spirv::TypeCooperativeMatrixKHR, &operands)
    }

    /// Writes a `CooperativeLoad` whose result has the type `ty`, or a `CooperativeStore`.
    pub(super) fn tile(&mut self, ty: Type, operands: &[Value]) -> Id {
        let is_store = ty == Type::VOID;
        let (leading, last) = operands.split_at(operands.len() - 2);
        let layout = match Order::ALL[last[1].index()] {
            Order::Row => CooperativeMatrixLayout::RowMajorKHR,
            Order::Column => CooperativeMatrixLayout::ColumnMajorKHR,
        };
        self.note(operands[0], if is_store { Use::WRITE } else { Use::READ });
        self.push(leading);
        let layout = self.uint(layout as u32);
        self.stack.push(layout);
        self.push(&last[..1]);
        self.push_visibility(operands[0], is_store);
        match is_store {
            true => self.emit_statement(Spirv::CooperativeMatrixStoreKHR, &[]),
            false => self.emit(Spirv::CooperativeMatrixLoadKHR, ty, &[]),
        }
    }

    pub(super) fn multiply_add(&mut self, ty: Type, operands: &[Value]) -> Id {
        use CooperativeMatrixOperands as Mask;
        let of_sum =
            Mask::MATRIX_C_SIGNED_COMPONENTS_KHR | Mask::MATRIX_RESULT_SIGNED_COMPONENTS_KHR;
        let masks =
            [Mask::MATRIX_A_SIGNED_COMPONENTS_KHR, Mask::MATRIX_B_SIGNED_COMPONENTS_KHR, of_sum];
        let mut signed = 0;
        for (operand, mask) in operands.iter().zip(masks) {
            if self.type_of(*operand).number().is_some_and(Scalar::is_signed) {
                signed |= mask.bits();
            }
        }
        self.push(operands);
        self.stack.extend((signed != 0).then_some(signed));
        self.emit(Spirv::CooperativeMatrixMulAddKHR, ty, &[])
    }
}
