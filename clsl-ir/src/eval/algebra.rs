//! Vectors and matrices, by the formulas of the GLSL specification.

use super::invocation::Running;
use crate::types::Scalar;

type Vector = [f64; 4];

/// Arithmetic that rounds each result as one kind of float does.
#[derive(Clone, Copy)]
struct Precision(Scalar);

impl Precision {
    fn round(self, number: f64) -> f64 {
        self.0.float(self.0.round(number))
    }

    fn sum(self, terms: impl Iterator<Item = f64>) -> f64 {
        terms.map(|term| self.round(term)).reduce(|sum, term| self.round(sum + term)).unwrap_or(0.0)
    }

    fn dot(self, a: Vector, b: Vector) -> f64 {
        self.sum((0..4).map(|at| a[at] * b[at]))
    }

    fn norm(self, a: Vector) -> f64 {
        self.round(libm::sqrt(self.dot(a, a)))
    }

    /// The determinant of the submatrix whose rows and columns have their bits set in `rows` and `columns`.
    fn determinant(self, matrix: &[f64; 16], size: usize, rows: u32, columns: u32) -> f64 {
        if columns == 0 {
            return 1.0;
        }
        let column = columns.trailing_zeros() as usize;
        let kept = (0..size).filter(|row| rows >> row & 1 == 1);
        self.sum(kept.zip([1.0, -1.0, 1.0, -1.0]).map(|(row, sign)| {
            let minor = self.determinant(matrix, size, rows ^ 1 << row, columns ^ 1 << column);
            sign * matrix[column * size + row] * minor
        }))
    }
}

impl Running<'_, '_, '_> {
    fn precision(&self) -> Precision {
        Precision(self.scalar(0))
    }

    fn give_each(&mut self, component: impl Fn(usize) -> f64) {
        let size = self.step.result.size;
        self.give(&std::array::from_fn::<_, 16, _>(
            |at| if at < size { component(at) } else { 0.0 },
        ));
    }

    /// Multiplies two matrices. The first is treated as having `rows` rows.
    pub fn product(&mut self, rows: u32) {
        let (precision, rows) = (self.precision(), rows as usize);
        let inner = self.operand(0).size / rows;
        let mut product = [0.0; 16];
        for (at, number) in product.iter_mut().enumerate().take(self.step.result.size) {
            let term =
                |k| self.number(0, k * rows + at % rows) * self.number(1, at / rows * inner + k);
            *number = precision.sum((0..inner).map(term));
        }
        self.give(&product);
    }

    pub fn transpose(&mut self) {
        let (matrix, ty) = (self.numbers::<16>(0), self.operand(0).ty);
        let (rows, columns) = (ty.rows() as usize, ty.columns() as usize);
        self.give_each(|at| matrix[at % columns * rows + at / columns]);
    }

    /// A function that gives the determinant of the operand without the rows and the columns whose bits are set.
    fn minors(&self) -> impl Fn(u32, u32) -> f64 + use<> {
        let (precision, matrix, size) =
            (self.precision(), self.numbers(0), self.operand(0).ty.rows());
        let all = (1 << size) - 1;
        move |rows, columns| {
            precision.determinant(&matrix, size as usize, all ^ rows, all ^ columns)
        }
    }

    pub fn determinant(&mut self) {
        self.give(&[self.minors()(0, 0)]);
    }

    pub fn inverse(&mut self) {
        let (minor, size) = (self.minors(), self.operand(0).ty.rows() as usize);
        let whole = minor(0, 0);
        self.give_each(|at| {
            let (column, row) = (at / size, at % size);
            let sign = if (column + row) % 2 == 0 { 1.0 } else { -1.0 };
            sign * minor(1 << column, 1 << row) / whole
        });
    }

    pub fn mix(&mut self) {
        let p = self.precision();
        self.each(|[x, y, a]| p.round(x * p.round(1.0 - a)) + p.round(y * a));
    }

    pub fn smoothstep(&mut self) {
        let p = self.precision();
        self.each(|[low, high, x]| {
            let t = p.round(p.round(x - low) / p.round(high - low)).clamp(0.0, 1.0);
            p.round(t * t) * p.round(3.0 - 2.0 * t)
        });
    }

    pub fn norm(&mut self) {
        self.give(&[self.precision().norm(self.numbers(0))]);
    }

    pub fn distance(&mut self) {
        let (p, a, b) = (self.precision(), self.numbers::<4>(0), self.numbers::<4>(1));
        self.give(&[p.norm([0, 1, 2, 3].map(|at| p.round(a[at] - b[at])))]);
    }

    pub fn normalize(&mut self) {
        let norm = self.precision().norm(self.numbers(0));
        self.each(|[a]| a / norm);
    }

    pub fn reflect(&mut self) {
        let p = self.precision();
        let twice = 2.0 * p.dot(self.numbers(1), self.numbers(0));
        self.each(|[incident, normal]| incident - p.round(twice * normal));
    }

    pub fn face_forward(&mut self) {
        let faces = self.precision().dot(self.numbers(2), self.numbers(1)) < 0.0;
        self.each(|[normal]| if faces { normal } else { -normal });
    }

    pub fn cross(&mut self) {
        let (p, a, b) = (self.precision(), self.numbers::<3>(0), self.numbers::<3>(1));
        self.give(
            &[(1, 2), (2, 0), (0, 1)].map(|(i, j)| p.round(a[i] * b[j]) - p.round(b[i] * a[j])),
        );
    }

    pub fn refract(&mut self) {
        let (p, eta) = (self.precision(), self.number(2, 0));
        let cosine = p.dot(self.numbers(1), self.numbers(0));
        let k =
            p.round(1.0 - p.round(p.round(eta * eta) * p.round(1.0 - p.round(cosine * cosine))));
        let along = p.round(p.round(eta * cosine) + p.round(libm::sqrt(k)));
        self.each(
            |[incident, normal]| {
                if k < 0.0 { 0.0 } else { p.round(eta * incident) - p.round(along * normal) }
            },
        );
    }
}
