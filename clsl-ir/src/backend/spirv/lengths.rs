//! The lengths of arrays that depend on specializations, as operations on specialization constants.

use clsl_base::FastMap;
use clsl_spirv::Id;
use clsl_spirv::spirv::Op as Spirv;

use super::Writer;
use crate::ir::Role;
use crate::types::{Formula, Operator, Step, Type};

/// The specialization constants and the formulas that have been declared so far.
#[derive(Default)]
pub(super) struct Specialized {
    /// The id of each specialization constant, keyed by its `SpecId`.
    pub constants: FastMap<u32, Id>,
    formulas: FastMap<Formula, Id>,
}

impl Writer<'_> {
    pub(super) fn formula(&mut self, formula: Formula) -> Id {
        for part in self.module.types.formulas.parts(formula) {
            if !self.specialized.formulas.contains_key(&part) {
                let id = self.term(self.module.types.formulas.step(part));
                self.specialized.formulas.insert(part, id);
            }
        }
        self.specialized.formulas[&formula]
    }

    fn term(&mut self, step: Step) -> Id {
        let (operator, [a, b]) = match step {
            Step::Number(number) => return self.uint(number),
            Step::Specialization { id, default } => {
                return self.bits_of_specialization(id).unwrap_or_else(|| self.uint(default));
            }
            Step::Apply(operator, a, b) => {
                (operator, [a, b].map(|one| self.specialized.formulas[&one]))
            }
        };
        let op = match operator {
            Operator::Add => Spirv::IAdd,
            Operator::Subtract => Spirv::ISub,
            Operator::Multiply => Spirv::IMul,
            Operator::Divide => Spirv::UDiv,
            Operator::ShiftLeft => Spirv::ShiftLeftLogical,
            Operator::ShiftRight => Spirv::ShiftRightLogical,
            Operator::And => Spirv::BitwiseAnd,
            Operator::Or => Spirv::BitwiseOr,
            Operator::Xor => Spirv::BitwiseXor,
            Operator::Min | Operator::Max => {
                let is_less = self.constant_operation(Spirv::ULessThan, Type::BOOL, &[a, b]);
                let [yes, no] = if operator == Operator::Min { [a, b] } else { [b, a] };
                return self.constant_operation(Spirv::Select, Type::UINT, &[is_less, yes, no]);
            }
        };
        self.constant_operation(op, Type::UINT, &[a, b])
    }

    fn bits_of_specialization(&mut self, id: u32) -> Option<Id> {
        let global = self.module.globals[self.module.specialization(id)?];
        let Role::Specialization { default, .. } = global.role else { return None };
        let own = self.specialization(id, default);
        Some(match global.ty {
            Type::UINT => own,
            Type::BOOL => {
                let operands = [own, self.uint(1), self.uint(0)];
                self.constant_operation(Spirv::Select, Type::UINT, &operands)
            }
            // A shader's constant operations include no bitcast, but adding zero can change the signedness.
            _ => {
                let zero = self.uint(0);
                self.constant_operation(Spirv::IAdd, Type::UINT, &[own, zero])
            }
        })
    }

    fn constant_operation(&mut self, op: Spirv, ty: Type, operands: &[Id]) -> Id {
        let head = [self.ty(ty), self.builder.new_id(), op as u32];
        self.builder.write_parts(Spirv::SpecConstantOp, &head, operands);
        head[1]
    }
}
