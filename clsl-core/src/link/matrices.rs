//! Describes a program's cooperative matrices to its host.

use clsl_ir::backend::Translation;
use clsl_ir::types::{self as ir, Cooperative};
use clsl_types::__private::SubgroupParts;
use clsl_types::{CooperativeMatrix, CooperativeProduct};

use super::reflect::public_scalar;
use crate::types::{Scalar, Type};

pub(crate) fn describe_matrices(parts: &mut SubgroupParts, translation: &Translation) {
    let element = |matrix: Cooperative| {
        public_scalar(Type::plain(ir::Type::of(matrix.scalar)).scalar().unwrap_or(Scalar::Float))
    };
    for &matrix in &translation.matrices {
        let Cooperative { rows, columns, usage, .. } = matrix;
        let scalar = element(matrix);
        parts.matrices.to_mut().push(CooperativeMatrix { scalar, rows, columns, usage });
    }
    for &[a, b, c] in &translation.products {
        let (m, n, k) = (c.rows, c.columns, a.columns);
        let (a, b, accumulator) = (element(a), element(b), element(c));
        parts.products.to_mut().push(CooperativeProduct { m, n, k, a, b, accumulator });
    }
}
