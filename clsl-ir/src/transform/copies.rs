//! Loads and stores an array or a struct of a buffer part by part.
//!
//! In SPIR-V, a type with a buffer's offsets differs from the type of a value, and before version 1.4 no instruction
//! converts between the two. Also, NVIDIA's driver lets a whole copy pick up a later write that reaches the buffer
//! under another name, such as an alias.
//!
//! Each copy goes through a local variable, so that an array is a loop and its length does not matter.

use clsl_base::{Each, Span};

use crate::ir::rewrite::{NO_VALUE, Old, Rewriter, rewrite};
use crate::ir::{Local, Module, Op, Value};
use crate::refusal::Error;
use crate::types::{Scalar, Space, Type};

/// The limit on the instructions of all copies. A struct that holds another twice, at each level, would otherwise
/// double the code at each level.
pub(super) const MOST_INSTRUCTIONS: usize = 1 << 20;

fn is_aggregate_in_buffer(pointer: Type) -> bool {
    let contents = pointer.pointee();
    matches!(pointer.space(), Some(Space::Uniform | Space::Storage | Space::Push | Space::Device))
        && (contents.is_array() || contents.is_struct())
}

pub(super) fn split(module: &mut Module) -> Result<(), Error> {
    let mut copier = Copier::new(Order::Rising);
    for id in module.functions.ids() {
        let function = &module.functions[id];
        let mut accesses =
            function.instructions.iter().filter(|one| matches!(one.op, Op::Load | Op::Store));
        if !accesses
            .any(|one| is_aggregate_in_buffer(module.type_of(function, function.operands(one)[0])))
        {
            continue;
        }
        rewrite(module, id, &mut |rewriter, old| {
            let op = old.instruction.op;
            if !matches!(op, Op::Load | Op::Store)
                || !is_aggregate_in_buffer(rewriter.type_of(old.operands[0]))
            {
                return rewriter.keep(old);
            }
            copier.through_local(rewriter, old)
        });
    }
    let refusal = |span| Err(too_many_slots("this shader copies a buffer's struct", span));
    copier.overflow.map_or(Ok(()), refusal)
}

pub(super) fn too_many_slots(copying: &str, span: Span) -> Error {
    Error::Unsupported {
        message: format!("{copying} slot by slot, and this has too many slots"),
        span: Some(span),
        help: Some("read and write only the slots that you need, or gather them in arrays".into()),
    }
}

/// The order in which an array's elements are copied.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Rising,
    Falling,
}

/// Builds copies, up to a limit on the instructions of them all.
pub(super) struct Copier {
    order: Order,
    room: usize,
    /// Says which vectors and matrices are copied one component at a time.
    is_split: fn(Type) -> bool,
    /// The form whose copy went past the limit.
    pub overflow: Option<Span>,
}

impl Copier {
    pub fn new(order: Order) -> Self {
        Self { order, room: MOST_INSTRUCTIONS, is_split: |_| false, overflow: None }
    }

    #[cfg(feature = "opengl")]
    pub fn by_components(self, is_split: fn(Type) -> bool) -> Self {
        Self { is_split, ..self }
    }

    /// Replaces a load or a store with a copy through a new local variable, which alone is loaded or stored whole.
    pub fn through_local(&mut self, rewriter: &mut Rewriter, old: Old) -> Value {
        let place = old.operands[0];
        let ty = rewriter.type_of(place).pointee();
        let local = rewriter.local(Local { name: None, ty, initial: None });
        if old.instruction.op == Op::Load {
            self.copy(rewriter, local, place);
            let whole = rewriter.load(local);
            rewriter.name_like(whole, old)
        } else {
            rewriter.store(local, old.operands[1]);
            self.copy(rewriter, place, local);
            NO_VALUE
        }
    }

    /// Copies part by part. The two types have the same structure, but one may have a `:uint` in place of a boolean, or
    /// 32 bits in place of a small number.
    ///
    /// It recurses as deep as types nest, which the language limits.
    pub fn copy(&mut self, rewriter: &mut Rewriter, to: Value, from: Value) {
        self.room = self.room.saturating_sub(4);
        if self.room == 0 {
            self.overflow.get_or_insert(rewriter.span);
        }
        let (order, is_split) = (self.order, self.is_split);
        let [wanted, ty] = [to, from].each(|pointer| rewriter.type_of(pointer).pointee());
        let count = rewriter.module.types.part_count(ty).unwrap_or(0);
        let mut copy_part = |rewriter: &mut Rewriter, index: Value, position: u32| {
            let parts = [wanted, ty].each(|whole| rewriter.module.types.part(whole, position));
            if let ([Some(wanted), Some(part)], 1..) = (parts, self.room) {
                let to = rewriter.access(to, wanted, &[index]);
                let from = rewriter.access(from, part, &[index]);
                self.copy(rewriter, to, from);
            }
        };
        if ty.is_struct() || ty.is_matrix() && wanted != ty || is_split(ty) {
            for position in 0..count {
                let index = rewriter.uint(position);
                copy_part(rewriter, index, position);
            }
        } else if ty.is_array() {
            let range @ [_, length, one] =
                [rewriter.uint(0), rewriter.length(ty), rewriter.uint(1)];
            rewriter.count(range, &mut |rewriter, mut index| {
                if order == Order::Falling {
                    let last = match count {
                        0 => rewriter.push(Op::Subtract, Type::UINT, &[length, one]),
                        _ => rewriter.uint(count - 1),
                    };
                    index = rewriter.push(Op::Subtract, Type::UINT, &[last, index]);
                }
                copy_part(rewriter, index, 0);
            });
        } else {
            let mut value = rewriter.load(from);
            if wanted != ty && !wanted.has(Scalar::Bool) && !ty.has(Scalar::Bool) {
                value = rewriter.push(Op::Convert, wanted, &[value]);
            } else if wanted != ty {
                let (words, constants) =
                    (ty.with_scalar(Scalar::Uint), &mut rewriter.module.constants);
                let one = constants.scalar(Type::UINT, 1);
                let [one, zero] =
                    [constants.splat(words, one), constants.zero(words)].map(Value::constant);
                value = match wanted == words {
                    true => rewriter.push(Op::Select, wanted, &[value, one, zero]),
                    false => rewriter.push(Op::NotEqual, wanted, &[value, zero]),
                };
            }
            rewriter.store(to, value);
        }
    }
}
