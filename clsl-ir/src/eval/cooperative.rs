//! Runs what a whole subgroup does together: its barriers, and its matrices' tiles and products.
//!
//! Each invocation holds a whole cooperative matrix, row by row. The first invocation does the work,
//! and the others copy its result.

use std::ops::Range;

use super::Defined;
use super::invocation::{Invocation, World};
use super::memory::split;
use super::prepare::Step;
use crate::ir::Op;
use crate::types::{Cooperative, Keywords, Order, Scalar, Space};

/// Runs `step` for the subgroup `lanes`, of which `active_count` invocations have reached the step.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub(super) fn operate(
    step: &Step,
    lanes: &mut [Invocation],
    active_count: usize,
    world: &mut World,
) -> Defined<()> {
    let is_whole = active_count == lanes.len();
    let ([first, others @ ..], true) = (lanes, is_whole) else {
        return Err("only part of the subgroup comes here".into());
    };
    for operand in step.operands.iter().filter(|operand| operand.size > 0) {
        if others.iter().any(|lane| lane.cells[operand.range()] != first.cells[operand.range()]) {
            return Err("the invocations of a subgroup give different operands here".into());
        }
    }
    match step.op {
        Op::CooperativeLoad | Op::CooperativeStore => move_tile(step, &mut first.cells, world)?,
        Op::CooperativeMultiplyAdd => multiply_add(step, &mut first.cells),
        // Invocations take turns, so a barrier has nothing to order.
        _ => {}
    }
    for lane in others {
        lane.cells[step.result.range()].copy_from_slice(&first.cells[step.result.range()]);
    }
    Ok(())
}

/// Computes `a * b + c`. A sum of floats is kept in a double and rounded once, since Vulkan does not
/// specify its order or precision.
fn multiply_add(step: &Step, cells: &mut [u64]) {
    let [a, b, c] = [0, 1, 2].map(|at| step.operands[at]);
    let [Some(left), Some(right), Some(sum)] = [a, b, c].map(|one| one.ty.as_cooperative()) else {
        return;
    };
    let (depth, columns) = (left.columns as usize, sum.columns as usize);
    for at in 0..c.size {
        let (row, column) = (a.at + at / columns * depth, b.at + at % columns);
        let terms = (0..depth).map(|k| (cells[row + k], cells[column + k * columns]));
        cells[step.result.at + at] = if sum.scalar.is_float() {
            let products = terms.map(|(x, y)| left.scalar.float(x) * right.scalar.float(y));
            sum.scalar.round(products.sum::<f64>() + sum.scalar.float(cells[c.at + at]))
        } else {
            let products =
                terms.map(|(x, y)| left.scalar.integer(x).wrapping_mul(right.scalar.integer(y)));
            sum.scalar.wrap(products.fold(cells[c.at + at].into(), i128::wrapping_add))
        };
    }
}

/// The bytes that hold a tile: those of a buffer, or those of a shared variable's cells.
enum Memory {
    Buffer(usize),
    /// The cells of a shared variable, and the size in bytes of the scalar in each cell.
    Shared(Range<usize>, usize),
}

impl Memory {
    fn size(&self, world: &World) -> usize {
        match self {
            Self::Buffer(global) => world.resources.bytes(*global).len(),
            Self::Shared(cells, width) => cells.len() * width,
        }
    }

    fn read(&self, world: &World, at: usize) -> Defined<u8> {
        match self {
            Self::Buffer(global) => Ok(world.resources.bytes(*global)[at]),
            Self::Shared(cells, width) if world.shared_defined[cells.start + at / width] => {
                Ok(world.shared[cells.start + at / width].to_le_bytes()[at % width])
            }
            Self::Shared(..) => {
                Err("this reads a shared variable that has been given no value".into())
            }
        }
    }

    fn write(&self, world: &mut World, at: usize, byte: u8) {
        match self {
            Self::Buffer(global) => {
                if let Some(bytes) = world.resources.bytes_mut(*global) {
                    bytes[at] = byte;
                }
            }
            Self::Shared(cells, width) => {
                let cell = cells.start + at / width;
                let mut bytes = world.shared[cell].to_le_bytes();
                bytes[at % width] = byte;
                (world.shared[cell], world.shared_defined[cell]) =
                    (u64::from_le_bytes(bytes), true);
            }
        }
    }
}

/// For a pointer to a `scalar` or a vector of them: the memory that it points into, and its byte offset.
fn locate(world: &World, space: Option<Space>, pointer: u64, scalar: Scalar) -> (Memory, usize) {
    let ((global, offset), width) = (split(pointer), scalar.size() as usize);
    if space != Some(Space::Workgroup) {
        return (Memory::Buffer(global), offset);
    }
    let globals = world.executable.module.globals.iter().zip(&world.executable.globals);
    let shared = globals.filter(|((_, global), _)| global.space() == Space::Workgroup);
    let mut ranges = shared.map(|(_, cells)| cells.range());
    let cells = ranges.find(|cells| cells.contains(&offset)).unwrap_or(offset..offset);
    let start = (offset - cells.start) * width;
    (Memory::Shared(cells, width), start)
}

fn move_tile(step: &Step, cells: &mut [u64], world: &mut World) -> Defined<()> {
    let is_store = step.op == Op::CooperativeStore;
    let [pointer, .., stride, order] = *step.operands else { return Ok(()) };
    let held = if is_store { step.operands[1] } else { step.result };
    let (element, order) = (pointer.ty.pointee(), Order::ALL[order.at]);
    let (Some(matrix), Some(scalar)) = (held.ty.as_cooperative(), element.scalar()) else {
        return Ok(());
    };
    let (memory, start) = locate(world, pointer.ty.space(), cells[pointer.at], scalar);
    let stride =
        (cells[stride.at] as usize).saturating_mul((scalar.size() * element.rows()) as usize);
    check_tile(matrix, order, [start, stride, memory.size(world)], is_store)?;
    let (width, columns) = (matrix.scalar.size() as usize, matrix.columns as usize);
    for (index, cell) in cells[held.range()].iter_mut().enumerate() {
        let (row, column) = (index / columns, index % columns);
        let (line, along) = if order == Order::Row { (row, column) } else { (column, row) };
        let mut bytes = if is_store { cell.to_le_bytes() } else { [0; 8] };
        for (byte, at) in bytes[..width].iter_mut().zip(start + line * stride + along * width..) {
            match is_store {
                true => memory.write(world, at, *byte),
                false => *byte = memory.read(world, at)?,
            }
        }
        *cell = u64::from_le_bytes(bytes);
    }
    Ok(())
}

/// Checks a tile's bounds and alignment. `start`, `stride` and `size` are in bytes, and `size` is that
/// of the whole memory.
fn check_tile(
    matrix: Cooperative,
    order: Order,
    [start, stride, size]: [usize; 3],
    is_store: bool,
) -> Defined<()> {
    let (lines, line) = (matrix.lines(order).0 as usize, matrix.line_size(order) as usize);
    if (lines - 1).saturating_mul(stride).saturating_add(start).saturating_add(line) > size {
        Err("this tile is not wholly inside its array".into())
    } else if (start | stride) % matrix.alignment(order) as usize != 0 {
        Err(format!(
            "this tile's start or stride is no multiple of {} bytes",
            matrix.alignment(order)
        ))
    } else if is_store && stride < line {
        Err("the rows or the columns of this tile overlap".into())
    } else {
        Ok(())
    }
}
