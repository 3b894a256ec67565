//! The specializations that the lengths of arrays depend on, and the code that computes such a length.

use clsl_base::{FastMap, Id};

use super::{Global, Module, Op, Role, Value};
use crate::types::{Formula, Layout, Operator, Scalar, Step, Term, Type};

/// A destination for new instructions.
pub trait Emitter {
    fn module(&mut self) -> &mut Module;
    fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value;
}

/// Adds the instructions that give a formula's value. A driver folds them when it makes a pipeline.
pub fn compute(to: &mut dyn Emitter, formula: Formula) -> Value {
    let uint = |to: &mut dyn Emitter, number: u32| {
        Value::constant(to.module().constants.scalar(Type::UINT, number.into()))
    };
    let mut values = FastMap::default();
    for part in to.module().types.formulas.parts(formula) {
        let value = match to.module().types.formulas.step(part) {
            Step::Number(number) => uint(to, number),
            Step::Specialization { id, default } => match to.module().specialization(id) {
                None => uint(to, default),
                Some(global) => {
                    let ty = to.module().globals[global].ty;
                    let loaded = to.emit(Op::Load, ty, &[Value::global(global)]);
                    if ty == Type::UINT {
                        loaded
                    } else if ty.has(Scalar::Bool) {
                        let operands = [loaded, uint(to, 1), uint(to, 0)];
                        to.emit(Op::Select, Type::UINT, &operands)
                    } else {
                        to.emit(Op::Bitcast, Type::UINT, &[loaded])
                    }
                }
            },
            Step::Apply(operator, a, b) => {
                to.emit(operation(operator), Type::UINT, &[values[&a], values[&b]])
            }
        };
        values.insert(part, value);
    }
    values[&formula]
}

/// The operation on `:uint` values that corresponds to `operator`.
pub fn operation(operator: Operator) -> Op {
    match operator {
        Operator::Add => Op::Add,
        Operator::Subtract => Op::Subtract,
        Operator::Multiply => Op::Multiply,
        Operator::Divide => Op::Divide,
        Operator::ShiftLeft => Op::ShiftLeft,
        Operator::ShiftRight => Op::ShiftRight,
        Operator::And => Op::LogAnd,
        Operator::Or => Op::LogIor,
        Operator::Xor => Op::LogXor,
        Operator::Min => Op::Min,
        Operator::Max => Op::Max,
    }
}

impl Module {
    /// The specialization that has this id.
    pub fn specialization(&self, id: u32) -> Option<Id<Global>> {
        self.globals.ids().find(|global| {
            matches!(self.globals[*global].role, Role::Specialization { id: own, .. } if own == id)
        })
    }

    /// A formula for the size of the shared variables in bytes, with each rounded up to a multiple of `unit`. It is
    /// empty unless the size depends on specialization constants.
    pub fn shared_formula(&mut self, layout: Layout, unit: u32) -> Vec<Term> {
        if self.types.arrays.iter().all(|(_, array)| array.specialized.is_none()) {
            return Vec::new();
        }
        let mut shared = Vec::new();
        for (_, global) in self.globals.iter() {
            shared.extend(matches!(global.role, Role::Workgroup { .. }).then_some(global.ty));
        }
        if !shared.iter().any(|ty| self.types.is_specialized(*ty)) {
            return Vec::new();
        }
        let mut total = self.types.formulas.number(0);
        for ty in shared {
            let mut bytes = self.types.bytes(ty, layout);
            let formulas = &mut self.types.formulas;
            if unit > 1 {
                bytes = formulas.with(Operator::Add, bytes, unit - 1);
                bytes = formulas.with(Operator::And, bytes, !(unit - 1));
            }
            // No variable is larger than 2 GiB, so a total that is kept below that never wraps around.
            total = formulas.apply(Operator::Add, total, bytes);
            total = formulas.with(Operator::Min, total, i32::MAX as u32);
        }
        self.types.formulas.terms(total)
    }
}
