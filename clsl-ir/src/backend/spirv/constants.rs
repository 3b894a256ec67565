//! Declares constants, each when it is first used.

use clsl_spirv::Id;
use clsl_spirv::spirv::{Decoration, Op as Spirv};

use super::{Limit, NO_ID, Writer};
use crate::ir::{Constant, ConstantData};
use crate::types::Type;

/// The words of a number, low first, and how many it has. A narrow signed integer is sign-extended.
#[inline]
fn literal(ty: Type, bits: u64) -> ([u32; 2], usize) {
    let Some(scalar) = ty.scalar() else { return ([0; 2], 1) };
    let extended = scalar.integer(bits) as u64;
    ([extended as u32, (extended >> 32) as u32], scalar.width().div_ceil(32) as usize)
}

impl Writer<'_> {
    #[inline]
    pub(super) fn constant(&mut self, constant: clsl_base::Id<Constant>) -> Id {
        if self.constants[constant.index()] == NO_ID {
            self.constants[constant.index()] = self.declare_constant(constant);
        }
        self.constants[constant.index()]
    }

    /// Recurses as deep as types nest, which the verifier limits.
    fn declare_constant(&mut self, constant: clsl_base::Id<Constant>) -> Id {
        let constants = &self.module.constants;
        let Constant { ty, data } = constants[constant];
        let (type_id, parts) = (self.ty(ty), constants.parts(constant));
        match data {
            ConstantData::Scalar(bits) if ty == Type::BOOL => self.builder.bool_constant(bits != 0),
            ConstantData::Scalar(bits) => {
                let (words, count) = literal(ty, bits);
                self.builder.constant(type_id, &words[..count])
            }
            ConstantData::Composite { .. }
                if parts.iter().any(|&part| constants.bits(part) != Some(0)) =>
            {
                self.limit(parts.len(), Limit::PARTS);
                let start = self.stack.len();
                for &part in parts {
                    let id = self.constant(part);
                    self.stack.push(id);
                }
                let id = self.builder.composite_constant(type_id, &self.stack[start..]);
                self.stack.truncate(start);
                id
            }
            ConstantData::Composite { .. } | ConstantData::Zero => {
                self.builder.null_constant(type_id)
            }
        }
    }

    pub(super) fn specialization(&mut self, number: u32, default: clsl_base::Id<Constant>) -> Id {
        // The constant may already have been declared for an array's length.
        if let Some(&declared) = self.specialized.constants.get(&number) {
            return declared;
        }
        let (ty, bits) =
            (self.module.constants[default].ty, self.module.constants.bits(default).unwrap_or(0));
        let head = [self.ty(ty), self.builder.new_id()];
        if ty == Type::BOOL {
            self.builder.write(
                if bits == 0 { Spirv::SpecConstantFalse } else { Spirv::SpecConstantTrue },
                &head,
            );
        } else {
            let (words, count) = literal(ty, bits);
            self.builder.write_parts(Spirv::SpecConstant, &head, &words[..count]);
        }
        self.decorate(head[1], Decoration::SpecId, &[number]);
        self.specialized.constants.insert(number, head[1]);
        head[1]
    }

    pub(super) fn uint(&mut self, number: u32) -> Id {
        let ty = self.ty(Type::UINT);
        self.builder.constant(ty, &[number])
    }
}
