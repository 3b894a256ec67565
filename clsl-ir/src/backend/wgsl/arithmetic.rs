//! The arithmetic that WGSL has no built-in for.

use super::Writer;
use super::types::numeric;
use crate::backend::text::{Expression, Operand, Printed};
use crate::ir::Op;
use crate::types::{Scalar, Type};

/// The determinant of the matrix `clsl_a` of this size without one column and one row.
fn minor(size: u32, column: u32, row: u32) -> String {
    let others = move |skipped| (0..size).filter(move |at| *at != skipped);
    let parts: Vec<_> = others(column)
        .flat_map(|column| others(row).map(move |row| format!("clsl_a[{column}][{row}]")))
        .collect();
    match size - 1 {
        1 => parts.concat(),
        size => format!("determinant(mat{size}x{size}f({}))", parts.join(", ")),
    }
}

impl Writer<'_> {
    pub(super) fn outer_product(&mut self, ty: Type, operands: &[Operand]) -> Printed<Expression> {
        let columns: Vec<_> =
            (0..ty.columns()).map(|at| format!("clsl_a * clsl_b[{at}]")).collect();
        self.through(
            "outer_product",
            ty,
            operands,
            &format!("return {}({});", numeric(ty), columns.join(", ")),
        )
    }

    /// Inverts a matrix, as its adjugate divided by its determinant.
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
            &format!("return {}(\n{cofactors}) * (1.0f / determinant(clsl_a));", numeric(ty)),
        )
    }

    /// Applies a geometric function to scalars. WGSL has these functions only for vectors.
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
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn two_values(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Operand],
    ) -> Printed<Expression> {
        let (from, both) = (operands[0].ty, self.ty(ty)?);
        let (own, words) = (numeric(from), numeric(from.with_scalar(Scalar::Uint)));
        let (stem, statements) = match op {
            Op::AddCarry => (
                "add_carry",
                format!("return {both}(clsl_a + clsl_b, {own}(clsl_a + clsl_b < clsl_a));"),
            ),
            Op::SubtractBorrow => (
                "subtract_borrow",
                format!("return {both}(clsl_a - clsl_b, {own}(clsl_a < clsl_b));"),
            ),
            Op::Frexp => (
                "frexp",
                format!(
                    "let clsl_parts = frexp(clsl_a);\nreturn {both}(clsl_parts.fract, clsl_parts.exp);"
                ),
            ),
            _ => {
                // A signed product is the unsigned product, minus 2^32 times each factor whose other
                // factor is negative.
                let signs = match from.has(Scalar::Int) {
                    true => format!(
                        " - ((clsl_a >> {words}(31u)) & clsl_b) - ((clsl_b >> {words}(31u)) & clsl_a)"
                    ),
                    false => String::new(),
                };
                let statements = format!(
                    "let clsl_half = {words}(16u);\nlet clsl_mask = {words}(0xffffu);\n\
                     let clsl_a0 = {words}(clsl_a) & clsl_mask;\nlet clsl_a1 = {words}(clsl_a) >> clsl_half;\n\
                     let clsl_b0 = {words}(clsl_b) & clsl_mask;\nlet clsl_b1 = {words}(clsl_b) >> clsl_half;\n\
                     let clsl_one = clsl_a1 * clsl_b0 + ((clsl_a0 * clsl_b0) >> clsl_half);\n\
                     let clsl_two = clsl_a0 * clsl_b1 + (clsl_one & clsl_mask);\n\
                     return {both}(clsl_a * clsl_b, {own}(clsl_a1 * clsl_b1 + (clsl_one >> clsl_half) + (clsl_two >> clsl_half)){signs});"
                );
                ("multiply_wide", statements)
            }
        };
        self.through(stem, ty, operands, &statements)
    }

    /// Tests for a NaN or an infinity by comparing bits, since a driver may assume that there are no NaNs.
    pub(super) fn classify(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Operand],
    ) -> Printed<Expression> {
        let (stem, sign) = if op == Op::IsNan { ("is_nan", ">") } else { ("is_inf", "==") };
        let words = numeric(ty.with_scalar(Scalar::Uint));
        let statements = format!(
            "return (bitcast<{words}>(clsl_a) & {words}(0x7fffffffu)) {sign} {words}(0x7f800000u);"
        );
        self.through(stem, ty, operands, &statements)
    }
}
