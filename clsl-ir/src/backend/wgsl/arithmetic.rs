//! The arithmetic that WGSL has no built-in for.

use super::Writer;
use super::types::numeric;
use crate::backend::text::{Expression, Operand, Printed};
use crate::ir::Op;
use crate::types::{Scalar, Type};

/// The determinant of the matrix `$a` of this size without one column and one row.
fn minor(size: u32, column: u32, row: u32) -> String {
    let others = move |skipped| (0..size).filter(move |at| *at != skipped);
    let parts: Vec<_> = others(column)
        .flat_map(|column| others(row).map(move |row| format!("$a[{column}][{row}]")))
        .collect();
    match size - 1 {
        1 => parts.concat(),
        size => format!("determinant(mat{size}x{size}f({}))", parts.join(", ")),
    }
}

impl Writer<'_> {
    pub(super) fn outer_product(&mut self, ty: Type, operands: &[Operand]) -> Printed<Expression> {
        let columns: Vec<_> = (0..ty.columns()).map(|at| format!("$a * $b[{at}]")).collect();
        self.through(
            "outer_product",
            ty,
            operands,
            &format!("return {}({});", numeric(ty), columns.join(", ")),
        )
    }

    /// The adjugate over the determinant.
    pub(super) fn inverse(&mut self, ty: Type, operands: &[Operand]) -> Printed<Expression> {
        let size = ty.rows();
        let cofactor = |at: u32| {
            let (column, row) = (at / size, at % size);
            format!(
                "    {}{},\n",
                if (column + row) % 2 == 0 { "" } else { "-" },
                minor(size, row, column)
            )
        };
        let cofactors: String = (0..size * size).map(cofactor).collect();
        self.through(
            "inverse",
            ty,
            operands,
            &format!("return {}(\n{cofactors}) * (1.0f / determinant($a));", numeric(ty)),
        )
    }

    /// A geometric function that WGSL has only of vectors, of scalars.
    pub(super) fn on_a_line(
        &mut self,
        op: Op,
        name: &str,
        operands: &[Operand],
    ) -> Printed<Expression> {
        let argument = |at| match (op, super::parameter(at)) {
            (Op::Refract, ratio) if at == 2 => ratio,
            (_, scalar) => format!("vec2f({scalar}, 0.0f)"),
        };
        let arguments: Vec<_> = (0..operands.len()).map(argument).collect();
        self.through(
            "on_a_line",
            Type::FLOAT,
            operands,
            &format!("return {name}({}).x;", arguments.join(", ")),
        )
    }

    /// An operation that gives a struct of two values.
    pub(super) fn two_values(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Operand],
    ) -> Printed<Expression> {
        let (from, both) = (operands[0].ty, self.ty(ty)?);
        let (own, words) = (numeric(from), numeric(from.with_scalar(Scalar::Uint)));
        let (stem, statements) = match op {
            Op::AddCarry => ("add_carry", format!("return {both}($a + $b, {own}($a + $b < $a));")),
            Op::SubtractBorrow => {
                ("subtract_borrow", format!("return {both}($a - $b, {own}($a < $b));"))
            }
            Op::Frexp => (
                "frexp",
                format!("let $parts = frexp($a);\nreturn {both}($parts.fract, $parts.exp);"),
            ),
            _ => {
                // A signed product is the unsigned one, less each factor times 2^32 for a negative other.
                let signs = match from.has(Scalar::Int) {
                    true => format!(" - (($a >> {words}(31u)) & $b) - (($b >> {words}(31u)) & $a)"),
                    false => String::new(),
                };
                let statements = format!(
                    "let $half = {words}(16u);\nlet $mask = {words}(0xffffu);\n\
                     let $a0 = {words}($a) & $mask;\nlet $a1 = {words}($a) >> $half;\n\
                     let $b0 = {words}($b) & $mask;\nlet $b1 = {words}($b) >> $half;\n\
                     let $one = $a1 * $b0 + (($a0 * $b0) >> $half);\n\
                     let $two = $a0 * $b1 + ($one & $mask);\n\
                     return {both}($a * $b, {own}($a1 * $b1 + ($one >> $half) + ($two >> $half)){signs});"
                );
                ("multiply_wide", statements)
            }
        };
        self.through(stem, ty, operands, &statements)
    }

    /// Compares a magnitude's bits with an infinity's, since a driver may assume that there is no NaN.
    pub(super) fn classify(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Operand],
    ) -> Printed<Expression> {
        let (stem, sign) = if op == Op::IsNan { ("is_nan", ">") } else { ("is_inf", "==") };
        let words = numeric(ty.with_scalar(Scalar::Uint));
        let statements = format!(
            "return (bitcast<{words}>($a) & {words}(0x7fffffffu)) {sign} {words}(0x7f800000u);"
        );
        self.through(stem, ty, operands, &statements)
    }
}
