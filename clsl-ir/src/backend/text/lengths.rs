//! The lengths of arrays that depend on specializations, as constant expressions.

use super::Printed;
use crate::types::{Formula, Formulas, Operator, Step};

/// Prints a formula, which is the same in GLSL and WGSL. `bits` prints the `:uint` value of a
/// specialization constant, given its id.
pub fn spell_formula(
    formulas: &Formulas,
    formula: Formula,
    bits: &mut dyn FnMut(u32) -> Printed,
) -> Printed {
    let (operator, a, b) = match formulas.step(formula) {
        Step::Number(number) => return Ok(format!("{number}u")),
        Step::Specialization { id, .. } => return bits(id),
        Step::Apply(operator, a, b) => (operator, a, b),
    };
    let (a, b) = (spell_formula(formulas, a, bits)?, spell_formula(formulas, b, bits)?);
    let sign = match operator {
        Operator::Min | Operator::Max => return Ok(format!("{operator}({a}, {b})")),
        Operator::Add | Operator::Subtract | Operator::Multiply => operator.name(),
        Operator::Divide => "/",
        Operator::ShiftLeft => "<<",
        Operator::ShiftRight => ">>",
        Operator::And => "&",
        Operator::Or => "|",
        Operator::Xor => "^",
    };
    Ok(format!("({a} {sign} {b})"))
}
