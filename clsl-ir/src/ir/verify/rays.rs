//! The signatures of the operations on rays, and the rules that tie several of them together.

use super::signatures::Signature;
use super::{Checked, Verifier, require};
use crate::ir::rays::{HitField, RAY};
use crate::ir::{Instruction, Module, Op, Value, ValueKind};
use crate::types::{Keywords, ScalarSet, Type};

#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub(super) fn signature(
    module: &Module,
    op: Op,
    own: Type,
    operands: &[Value],
    types: &[Type],
) -> Signature {
    let is_query =
        matches!(operands.first().map(|first| first.kind()), Some(ValueKind::Literal(_)));
    let after_query = types.get(1..).filter(|_| is_query);
    let field = |first: HitField, count: usize| match operands.last()?.kind() {
        ValueKind::Literal(at) if at >= first as u32 && operands.len() == count => {
            HitField::ALL.get(at as usize).map(|field| field.ty())
        }
        _ => None,
    };
    let payload = |ty: Type| is_payload(module, ty).then_some(ty);
    let gives = |fits: bool, ty: Type| fits.then_some(ty);
    let (result, rule) = match op {
        Op::RayQueryStart => (gives(after_query == Some(&RAY), Type::VOID), "a literal and a ray"),
        Op::RayQueryProceed => (gives(after_query == Some(&[]), Type::BOOL), "a query's literal"),
        Op::RayQueryConfirm => (gives(after_query == Some(&[]), Type::VOID), "a query's literal"),
        Op::RayQueryGenerate => (
            gives(after_query == Some(&[Type::FLOAT]), Type::VOID),
            "a query's literal and a `:float`",
        ),
        Op::RayQueryCandidate => (
            after_query.and(field(HitField::Triangle, 2)),
            "a query's literal, and a literal from 1 to 9",
        ),
        Op::RayQueryNearest => (
            after_query.and(field(HitField::Found, 2)),
            "a query's literal, and a literal from 0 to 9",
        ),
        Op::CurrentHit => (field(HitField::Distance, 1), "a literal from 2 to 9"),
        Op::TraceRay => (
            match types.strip_prefix(&RAY) {
                Some(&[Type::UINT, Type::UINT, Type::UINT, ty]) => payload(ty),
                _ => None,
            },
            "a ray, three `:uint`s, and a payload with no number of 8 or 16 bits",
        ),
        Op::CallShader => (
            if let [Type::UINT, ty] = *types { payload(ty) } else { None },
            "a `:uint`, and a payload with no number of 8 or 16 bits",
        ),
        Op::LoadPayload => (payload(own).filter(|_| types.is_empty()), "no operands"),
        Op::StorePayload => (
            gives(matches!(*types, [ty] if is_payload(module, ty)), Type::VOID),
            "a payload with no number of 8 or 16 bits",
        ),
        Op::ReportHit => {
            (gives(types == [Type::FLOAT, Type::VEC2], Type::BOOL), "a `:float` and a `:vec2`")
        }
        _ => (gives(types.is_empty(), Type::VOID), "no operands"),
    };
    result.ok_or(rule)
}

/// Whether `ty` can be a payload. It may hold no 8- or 16-bit numbers, since each stage may or may not widen those.
fn is_payload(module: &Module, ty: Type) -> bool {
    (ty.scalar().is_some() || ty.is_address() || ty.is_array() || ty.is_struct())
        && !module.types.scalars(ty).meets(ScalarSet::SMALL)
        && !module.types.is_specialized(ty)
}

impl Verifier<'_> {
    /// Checks the operation on rays at `index`, whose signature fits, against those before it.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn ray_operation(&mut self, index: usize, instruction: &Instruction) -> Checked {
        let operands = self.function.operands(instruction);
        let query = || (self.function_index, operands[0].index());
        match instruction.op {
            Op::RayQueryStart => {
                require(self.queries.insert(query(), index).is_none(), "a query starts only once")
            }
            Op::RayQueryProceed
            | Op::RayQueryConfirm
            | Op::RayQueryGenerate
            | Op::RayQueryCandidate
            | Op::RayQueryNearest => require(
                self.queries.get(&query()).is_some_and(|start| self.flow.is_in_scope(*start)),
                "its query must start earlier, in this block or one around it",
            ),
            Op::LoadPayload | Op::StorePayload => {
                let ty = self.types.first().copied().unwrap_or(instruction.ty);
                require(*self.payload.get_or_insert(ty) == ty, "a stage's payload has one type")
            }
            Op::IgnoreHit => require(
                self.function
                    .instructions
                    .get(index + 1)
                    .is_some_and(|next| next.op == Op::Unreachable),
                "only `:unreachable` may follow it",
            ),
            _ => Ok(()),
        }
    }
}
