//! Does runs of simple steps as moves of single cells, which is several times as fast, above all
//! in an unoptimised build. The results and the fuel are those of the steps themselves.

use super::Executable;
use super::invocation::{CELLS_PER_STEP, Invocation};
use super::prepare::{Hop, Place, Step};
use crate::ir::Op;
use crate::types::{Scalar, Space};

#[derive(Clone, Copy)]
enum Kind {
    Copy,
    /// `b` is its step, which is left to report a variable with no value.
    Load,
    Store,
    Add,
    Subtract,
    Multiply,
    Divide,
    Unary(fn(f32) -> f32),
    Binary(fn(f32, f32) -> f32),
    Compare(fn(&f32, &f32) -> bool),
}

/// Sets the cell `to` from the cells `a` and `b`.
#[derive(Clone, Copy)]
struct Move {
    kind: Kind,
    to: usize,
    a: usize,
    b: usize,
}

/// The moves that stand for so many steps.
#[derive(Default)]
pub(super) struct Shortcut {
    pub steps: usize,
    moves: Vec<Move>,
}

struct Translator<'a> {
    executable: &'a Executable,
    moves: Vec<Move>,
    /// Cells that hold 1.0 and 3.0, and two to work in.
    spare: [usize; 4],
}

/// The cell of a component. A scalar stands for every component.
fn cell(place: Place, component: usize) -> usize {
    if place.size == 1 { place.at } else { place.at + component }
}

impl Executable {
    /// A jump lands only after a step that has no moves, so each run is entered at its start.
    pub(super) fn find_shortcuts(&mut self) {
        let spare = std::array::from_fn(|index| self.cells.len() + index);
        self.cells.extend([1.0, 3.0, 0.0, 0.0].map(|number: f32| u64::from(number.to_bits())));
        self.defined.resize(self.cells.len(), false);
        let mut translator = Translator { executable: self, moves: Vec::new(), spare };
        let mut shortcuts: Vec<_> = self.steps.iter().map(|_| Shortcut::default()).collect();
        let mut start = 0;
        for (index, step) in self.steps.iter().enumerate() {
            if translator.step(index, step).is_none() {
                let moves = std::mem::take(&mut translator.moves);
                shortcuts[start] = Shortcut { steps: index - start, moves };
                start = index + 1;
            }
        }
        self.shortcuts = shortcuts;
    }
}

impl Translator<'_> {
    fn push(&mut self, kind: Kind, to: usize, a: usize, b: usize) {
        self.moves.push(Move { kind, to, a, b });
    }

    fn copies(&mut self, to: Place, from: impl Iterator<Item = usize>) {
        to.range().zip(from).for_each(|(to, from)| self.push(Kind::Copy, to, from, from));
    }

    /// Where a pointer leads, if that is always one variable of the invocation.
    fn variable(&self, pointer: Place) -> Option<usize> {
        let is_own = matches!(
            pointer.ty.space()?,
            Space::Function | Space::Private | Space::Input | Space::Output
        );
        (is_own && self.executable.defined[pointer.at])
            .then(|| self.executable.cells[pointer.at] as usize)
    }

    /// Adds a step's moves, unless it has none.
    fn step(&mut self, index: usize, step: &Step) -> Option<()> {
        let (result, operands) = (step.result, &*step.operands);
        if result.size >= CELLS_PER_STEP {
            return None;
        }
        match (step.op, operands) {
            (Op::Nop, _) => {}
            (Op::Construct, _) => {
                self.copies(result, operands.iter().flat_map(|part| part.range()))
            }
            (Op::Splat, [scalar]) => self.copies(result, std::iter::repeat(scalar.at)),
            (Op::Swizzle, [vector, picks @ ..]) => {
                self.copies(result, picks.iter().map(|pick| cell(*vector, pick.at)))
            }
            (Op::Extract, [whole, indices @ ..]) => {
                let offsets = step.hops.iter().zip(indices).map(|(hop, index)| match *hop {
                    Hop::Member { offset } => Some(offset),
                    Hop::Element { stride, .. } => (index.size == 0).then_some(index.at * stride),
                });
                self.copies(result, whole.at + offsets.sum::<Option<usize>>()?..);
            }
            (Op::Load, [pointer]) => {
                let from = self.variable(*pointer)?;
                result
                    .range()
                    .zip(from..)
                    .for_each(|(to, from)| self.push(Kind::Load, to, from, index));
            }
            (Op::Store, [pointer, value]) if value.size < CELLS_PER_STEP => {
                let to = self.variable(*pointer)?;
                value
                    .range()
                    .zip(to..)
                    .for_each(|(from, to)| self.push(Kind::Store, to, from, from));
            }
            (op, [first, ..]) if first.ty.scalar() == Some(Scalar::Float) => {
                self.floats(op, result, operands)?
            }
            _ => return None,
        }
        Some(())
    }

    fn dot(&mut self, to: usize, a: Place, b: Place) {
        let term = self.spare[2];
        self.push(Kind::Multiply, to, a.at, b.at);
        for component in 1..a.size {
            self.push(Kind::Multiply, term, a.at + component, b.at + component);
            self.push(Kind::Add, to, to, term);
        }
    }

    fn norm(&mut self, to: usize, vector: Place) {
        self.dot(to, vector, vector);
        self.push(Kind::Unary(f32::sqrt), to, to, to);
    }

    fn floats(&mut self, op: Op, result: Place, operands: &[Place]) -> Option<()> {
        use Kind::{Add, Binary, Compare, Divide, Multiply, Subtract, Unary};
        let [one, three, first, second] = self.spare;
        let components = || result.range().zip(0..);
        match (op, operands) {
            (Op::Dot, &[a, b]) => self.dot(result.at, a, b),
            (Op::Norm, &[vector]) => self.norm(result.at, vector),
            (Op::Normalize, &[vector]) => {
                self.norm(second, vector);
                components().for_each(|(to, at)| self.push(Divide, to, cell(vector, at), second));
            }
            (Op::Mix, &[x, y, share]) => components().for_each(|(to, at)| {
                self.push(Subtract, first, one, cell(share, at));
                self.push(Multiply, first, cell(x, at), first);
                self.push(Multiply, second, cell(y, at), cell(share, at));
                self.push(Add, to, first, second);
            }),
            (Op::Smoothstep, &[low, high, x]) => components().for_each(|(to, at)| {
                self.push(Subtract, first, cell(x, at), cell(low, at));
                self.push(Subtract, second, cell(high, at), cell(low, at));
                self.push(Binary(|a, b| (a / b).clamp(0.0, 1.0)), first, first, second);
                self.push(Add, second, first, first);
                self.push(Subtract, second, three, second);
                self.push(Multiply, first, first, first);
                self.push(Multiply, to, first, second);
            }),
            _ => {
                let kind = match op {
                    Op::Add => Add,
                    Op::Subtract => Subtract,
                    Op::Multiply | Op::VectorTimesScalar | Op::MatrixTimesScalar => Multiply,
                    Op::Divide => Divide,
                    Op::Min => Binary(f32::min),
                    Op::Max => Binary(f32::max),
                    Op::Negate => Unary(|a| -a),
                    Op::Abs => Unary(f32::abs),
                    Op::Sqrt => Unary(f32::sqrt),
                    Op::Floor => Unary(libm::floorf),
                    Op::Sin => Unary(libm::sinf),
                    Op::Cos => Unary(libm::cosf),
                    Op::Exp => Unary(libm::expf),
                    Op::Equal => Compare(f32::eq),
                    Op::Less => Compare(f32::lt),
                    Op::LessEqual => Compare(f32::le),
                    Op::Greater => Compare(f32::gt),
                    Op::GreaterEqual => Compare(f32::ge),
                    _ => return None,
                };
                let (a, b) = (operands[0], operands[operands.len() - 1]);
                components().for_each(|(to, at)| self.push(kind, to, cell(a, at), cell(b, at)));
            }
        }
        Some(())
    }
}

impl Invocation {
    /// Takes the shortcut that starts at its next step. With no optimisation, every iterator and
    /// closure is a call, so this has none.
    pub(super) fn take(&mut self, shortcut: &Shortcut) {
        let (cells, defined) = (&mut self.cells[..], &mut self.defined[..]);
        let mut rest = &shortcut.moves[..];
        macro_rules! float {
            ($cell:expr) => {
                f32::from_bits(cells[$cell] as u32)
            };
        }
        while let [Move { kind, to, a, b }, later @ ..] = rest {
            rest = later;
            cells[*to] = match kind {
                Kind::Copy => cells[*a],
                Kind::Load if defined[*a] => cells[*a],
                Kind::Load => return self.next = *b,
                Kind::Store => {
                    defined[*to] = true;
                    cells[*a]
                }
                Kind::Add => (float!(*a) + float!(*b)).to_bits() as u64,
                Kind::Subtract => (float!(*a) - float!(*b)).to_bits() as u64,
                Kind::Multiply => (float!(*a) * float!(*b)).to_bits() as u64,
                Kind::Divide => (float!(*a) / float!(*b)).to_bits() as u64,
                Kind::Unary(function) => function(float!(*a)).to_bits() as u64,
                Kind::Binary(function) => function(float!(*a), float!(*b)).to_bits() as u64,
                Kind::Compare(holds) => holds(&float!(*a), &float!(*b)) as u64,
            };
        }
        self.next += shortcut.steps;
    }
}
