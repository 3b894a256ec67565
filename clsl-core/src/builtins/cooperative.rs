//! The matrices that a subgroup holds and multiplies together, which is what tensor cores do.

use clsl_base::{Fault, known};
use clsl_ir::ir::{Op, stage_sets};
use clsl_ir::types::{Cooperative, CooperativeUse};
use clsl_types::Access;

use super::Row;
use super::intrinsic::{Action, Application, Bound, Caller, Gives, Memory, Parameter, Takes};
use crate::lower::Typed;

pub(super) const ROWS: &[Row] = &[
    Row::intrinsic("(cooperative-load type array offset stride [:order :column])",
        "Loads a cooperative matrix from an array of numbers in a storage buffer or a shared variable, like GLSL's \
         `coopMatLoad`. `type` is the matrix's type, such as `(:cooperative :half 16 16 :a)`. The first row starts \
         at the element `offset`, and each further row starts `stride` elements after the one before. With `:order \
         :column`, the same holds for the columns instead.\n\n\
         `offset` and `stride` count elements of the array, whose bytes are reinterpreted as the matrix's numbers. \
         The result is all zeros if the matrix does not lie wholly inside the array, or if its start or its stride \
         is misaligned. Both must be multiples of 16 bytes, or of the size of one row (or column) if that is smaller.",
        &[Parameter::new("the type", Takes::CooperativeType), array(Access::Read), OFFSET, STRIDE, ORDER],
        Gives::T, Action::Tile(Op::CooperativeLoad)).only_in(stage_sets::COMPUTE),
    Row::intrinsic("(cooperative-store matrix array offset stride [:order :column])",
        "Stores a cooperative matrix in an array, with the same layout as `cooperative-load`. It writes nothing if \
         the matrix is out of range or misaligned, or if the stride is so short that rows or columns would overlap.",
        &[matrix("the matrix"), array(Access::Write), OFFSET, STRIDE, ORDER],
        Gives::Nothing, Action::Tile(Op::CooperativeStore)).only_in(stage_sets::COMPUTE),
    Row::intrinsic("(cooperative-multiply-add a b c)",
        "Returns the matrix product of `a` and `b`, plus `c`, like GLSL's `coopMatMulAdd`. The three types must have \
         the uses `:a`, `:b` and `:accumulator`, in that order. Integers wrap on overflow. The device chooses the \
         order in which floats are added.",
        &[matrix("the left factor"), matrix("the right factor"), matrix("the accumulator")],
        Gives::Last, Action::With(multiply_add, &[Op::CooperativeMultiplyAdd])).only_in(stage_sets::COMPUTE)
        .shown("(define-shader square (:compute :workgroup-size (32))\n    (&uniform (factor (:array :half) :storage :read) \
            (product (:array :float) :storage :read-write))\n  (cooperative-store\n   (cooperative-multiply-add \
            (cooperative-load (:cooperative :half 16 16 :a) factor 0 16)\n                             \
            (cooperative-load (:cooperative :half 16 16 :b) factor 0 16)\n                             \
            (zero (:cooperative :float 16 16 :accumulator)))\n   product 0 16))"),
];

const OFFSET: Parameter = Parameter::new("the offset", Takes::Index);
const STRIDE: Parameter = Parameter::new("the stride", Takes::Index);
/// The keywords are in the order of [`Order`](clsl_ir::types::Order).
const ORDER: Parameter =
    Parameter::new("an order", Takes::Keyword(&["row", "column"])).keyed(known::KEY_ORDER);

const MATRIX: Bound = Bound {
    holds: |ty| ty.as_cooperative().is_some(),
    word: "cooperative-matrix",
    help: "give it a cooperative matrix, which `cooperative-load` or `zero` makes",
};

const fn matrix(role: &'static str) -> Parameter {
    Parameter::new(role, Takes::Any(&MATRIX))
}

const fn array(access: Access) -> Parameter {
    Parameter::new("the array", Takes::Place(Memory::Tiles(access)))
}

fn multiply_add(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let operands = [call.value(0), call.value(1), call.value(2)];
    if let [Some(a), Some(b), Some(c)] = operands.map(|operand| operand.ty.as_cooperative())
        && !Cooperative::multiply([a, b, c])
    {
        let (position, message, help) = misfit([a, b, c], call);
        return Err(caller.lower().fault(call.form_at(position), message).help(help));
    }
    Ok(caller.finish(call, Op::CooperativeMultiplyAdd, &operands))
}

/// Explains why three matrices cannot be multiplied: the position of the wrong operand, a message and help.
#[cold]
fn misfit(matrices @ [a, b, c]: [Cooperative; 3], call: &Application) -> (usize, String, String) {
    for (position, (matrix, &usage)) in matrices.into_iter().zip(CooperativeUse::ALL).enumerate() {
        if matrix.usage != usage {
            let role = call.parameters[position].role;
            let message =
                format!("{role} must be for the use `:{usage}`, and this is `{matrix:?}`");
            return (
                position,
                message,
                format!("give it the type `{:?}`", Cooperative { usage, ..matrix }),
            );
        }
    }
    if a.columns != b.rows {
        let message =
            format!("the left factor has {} columns, and this has {} rows", a.columns, b.rows);
        return (
            1,
            message,
            format!("give it the type `{:?}`", Cooperative { rows: a.columns, ..b }),
        );
    }
    let product = Cooperative { rows: a.rows, columns: b.columns, ..c };
    if product != c {
        let message = format!(
            "the product is {} by {}, and this is {} by {}",
            a.rows, b.columns, c.rows, c.columns
        );
        return (2, message, format!("give it the type `{product:?}`"));
    }
    let position = if a.scalar.is_float() == b.scalar.is_float() { 2 } else { 1 };
    let message = "a product of cooperative matrices cannot mix integers and floats".to_owned();
    (position, message, "convert the integers with `half` or `float`".to_owned())
}
