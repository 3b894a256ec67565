//! Declares constants, each when it is first used.

use clsl_spirv::Id;
use clsl_spirv::spirv::{Decoration, Op as Spirv};

use super::{Limit, NO_ID, Writer};
use crate::ir::{Constant, ConstantData};
use crate::types::Type;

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
            ConstantData::Scalar(bits) => match ty {
                Type::BOOL => self.builder.bool_constant(bits != 0),
                Type::DOUBLE => self.builder.constant(type_id, &[bits as u32, (bits >> 32) as u32]),
                _ => self.builder.constant(type_id, &[bits as u32]),
            },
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
        let (ty, bits) =
            (self.module.constants[default].ty, self.module.constants.bits(default).unwrap_or(0));
        let (head, words) =
            ([self.ty(ty), self.builder.new_id()], [bits as u32, (bits >> 32) as u32]);
        match ty {
            Type::BOOL if bits == 0 => self.builder.write(Spirv::SpecConstantFalse, &head),
            Type::BOOL => self.builder.write(Spirv::SpecConstantTrue, &head),
            Type::DOUBLE => self.builder.write_parts(Spirv::SpecConstant, &head, &words),
            _ => self.builder.write_parts(Spirv::SpecConstant, &head, &words[..1]),
        };
        self.decorate(head[1], Decoration::SpecId, &[number]);
        head[1]
    }

    pub(super) fn uint(&mut self, number: u32) -> Id {
        let ty = self.ty(Type::UINT);
        self.builder.constant(ty, &[number])
    }
}
