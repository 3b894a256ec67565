//! Finds the integers that atomic operations reach, since WGSL gives those a type of their own.

use clsl_base::{FastMap, Id};

use crate::ir::{Global, Module, Op, ValueKind};

#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub fn atomic_name(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::AtomicAdd => "atomicAdd",
        Op::AtomicSubtract => "atomicSub",
        Op::AtomicMin => "atomicMin",
        Op::AtomicMax => "atomicMax",
        Op::AtomicAnd => "atomicAnd",
        Op::AtomicOr => "atomicOr",
        Op::AtomicXor => "atomicXor",
        Op::AtomicExchange => "atomicExchange",
        Op::AtomicCompareExchange => "atomicCompareExchangeWeak",
        _ => return None,
    })
}

/// A global, or a part of one, that is an atomic integer or contains one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AtomicPart(usize);

/// A tree of the atomic parts of each global.
#[derive(Default)]
pub struct AtomicParts {
    roots: FastMap<Id<Global>, AtomicPart>,
    /// The children of each part, keyed by the parent and by a member's position, or 0 for any array element.
    children: FastMap<(AtomicPart, u32), AtomicPart>,
}

impl AtomicParts {
    pub fn new(module: &Module) -> Self {
        let mut all = Self::default();
        for (_, function) in module.functions.iter() {
            for atomic in function.instructions.iter().filter(|one| atomic_name(one.op).is_some()) {
                let (mut pointer, mut indexes) = (function.operands(atomic)[0], Vec::new());
                while let Some(index) = pointer.as_instruction() {
                    let operands = function.operands(&function.instructions[index]);
                    indexes.extend(operands[1..].iter().rev().map(|index| index.as_constant()));
                    pointer = operands[0];
                }
                let ValueKind::Global(global) = pointer.kind() else { continue };
                let mut ty = module.globals[global].ty;
                let fresh = all.fresh();
                let mut part = *all.roots.get_or_insert(global, fresh);
                for index in indexes.into_iter().rev() {
                    let member = index.filter(|_| ty.is_struct());
                    let step = member.and_then(|id| module.constants.bits(id)).unwrap_or(0) as u32;
                    ty = module.types.part(ty, step).unwrap_or(ty);
                    let fresh = all.fresh();
                    part = *all.children.get_or_insert((part, step), fresh);
                }
            }
        }
        all
    }

    fn fresh(&self) -> AtomicPart {
        AtomicPart(self.roots.len() + self.children.len())
    }

    pub fn of_global(&self, global: Id<Global>) -> Option<AtomicPart> {
        self.roots.get(&global).copied()
    }

    /// The atomic part inside `whole` at `step`, which is a member's position, or 0 for any array element.
    pub fn inside(&self, whole: AtomicPart, step: u32) -> Option<AtomicPart> {
        self.children.get(&(whole, step)).copied()
    }
}
