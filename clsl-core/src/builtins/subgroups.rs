//! What the invocations of a subgroup do together.

use clsl_base::{Fault, known, words};
use clsl_ir::ir::{BuiltIn, Op, Sweep, Value, stage_sets};

use super::Lowering::Op as By;
use super::Row;
use super::intrinsic::Action::With;
use super::intrinsic::{Application, Bound, Caller, Gives, Parameter, Takes};
use super::signature::Pattern::Is;
use super::signature::{INTEGERS, NO_T, over};
use super::stages::input;
use crate::lower::{Lower, Typed};
use crate::syntax::Form;
use crate::types::{Scalar, Type};

macro_rules! vote {
    ($usage:literal, $op:ident, $result:expr, $documentation:literal) => {
        Row::function(
            $usage,
            $documentation,
            &[over(NO_T, &[Is(Type::BOOL)], &[Is($result)], By(Op::$op))],
        )
    };
}

pub(super) const ROWS: &[Row] = &[
    input("(subgroup-size)", BuiltIn::SubgroupSize, Type::UINT, stage_sets::SUBGROUPS, "How many invocations a subgroup has \
        room for: a power of two up to 128, which the device chooses, and 32 on the CPU. A subgroup is invocations that \
        the GPU runs side by side. Its *active* ones are those that reach an operation together, so none of these needs \
        uniform control flow."),
    input("(subgroup-invocation-id)", BuiltIn::SubgroupInvocationId, Type::UINT, stage_sets::SUBGROUPS, "The invocation's number in its subgroup, below `subgroup-size`."),
    Row::function("(subgroup-elect-p)", "Whether this is the first active invocation.", &[over(NO_T, &[], &[Is(Type::BOOL)], By(Op::SubgroupElect))]),
    vote!("(subgroup-every test)", SubgroupAll, Type::BOOL, "Whether the test is true in every active invocation."),
    vote!("(subgroup-some test)", SubgroupAny, Type::BOOL, "Whether the test is true in any active invocation."),
    vote!("(subgroup-ballot test)", SubgroupBallot, Type::vector(Scalar::Uint, 4), "A bit for each active invocation in which the test is true, from the lowest bit of x on."),
    Row::intrinsic("(subgroup-reduce function value)",
        "The values of all active invocations, combined in any order by `+`, `*`, `min`, `max`, `logand`, `logior` or `logxor`. A vector is combined component by component.",
        &[COMBINER, COMBINED], Gives::T, With(reduce, &[])).only_in(stage_sets::SUBGROUPS)
        .shown("(define-shader total (:compute :workgroup-size (64))\n    (&uniform (numbers (:array :uint) :storage \
            :read) (sum :uint :storage :read-write))\n  (let ((part (subgroup-reduce #'+ (aref numbers (x \
            (global-invocation-id))))))\n    (when (subgroup-elect-p)\n      (atomic-incf sum part))))"),
    Row::intrinsic("(subgroup-scan function value [:exclusive t])",
        "As `subgroup-reduce`, of the active invocations up to this one; with `:exclusive t`, of those before it. Then \
         the first gets the function's identity, which for `min` and `max` is the type's greatest or least value, or an \
         infinity.",
        &[COMBINER, COMBINED, EXCLUSIVE], Gives::T, With(scan, &[])).only_in(stage_sets::SUBGROUPS),
    Row::intrinsic("(subgroup-broadcast value invocation)",
        "The scalar or vector that one invocation has: the one that the first active invocation names. Past `subgroup-size` it gives zero. That of an invocation that is not active is undefined.",
        &[PASSED, INVOCATION], Gives::T, With(broadcast, &[Op::SubgroupBroadcast, Op::SubgroupFirst])).only_in(stage_sets::SUBGROUPS),
    Row::intrinsic("(subgroup-shuffle value invocation)",
        "As `subgroup-broadcast`, where each invocation names its own source.",
        &[PASSED, INVOCATION], Gives::T, With(shuffle, &[Op::SubgroupShuffle])).only_in(stage_sets::SUBGROUPS),
];

const COMBINER: Parameter = Parameter::new("the function", Takes::Combiner);
const COMBINED: Parameter = Parameter::new("the value", Takes::Combined);
const EXCLUSIVE: Parameter =
    Parameter::new("`:exclusive`", Takes::Switch).keyed(known::KEY_EXCLUSIVE);
const PASSED: Parameter = Parameter::new("the value", Takes::Any(&ONE_VECTOR));
const INVOCATION: Parameter = Parameter::new("the invocation", Takes::Index);

const ONE_VECTOR: Bound = Bound {
    holds: |ty| ty.erased().columns() == 1,
    word: "T",
    help: "pass it a scalar or a vector at a time",
};

fn reduce(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    Ok(combine(caller.lower(), call, Sweep::Reduce))
}

fn scan(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let is_exclusive = call.key(known::KEY_EXCLUSIVE) == Some(lower.truth(true));
    Ok(combine(lower, call, if is_exclusive { Sweep::Exclusive } else { Sweep::Inclusive }))
}

fn combine(lower: &mut Lower, call: &Application, sweep: Sweep) -> Typed {
    let op = call.combiner.and_then(Row::combines).map_or(Op::Nop, |(op, _)| op);
    lower.raw(op, call.result, &[call.value(1).value, Value::literal(sweep as u32)])
}

fn broadcast(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let value = call.value(0);
    let mut source = lower.reinterpret(call.value(1), Scalar::Uint);
    if !needs_guard(lower, source) {
        return Ok(lower.op(Op::SubgroupBroadcast, value.ty, [value, source]));
    }
    if source.value.as_constant().is_none() {
        source = lower.unary(Op::SubgroupFirst, source);
    }
    let size = caller.input(BuiltIn::SubgroupSize, Type::UINT);
    let lower = caller.lower();
    let exists = lower.is_below(source, size);
    Ok(lower.guard(Some(exists), value.ty, |lower| {
        lower.op(Op::SubgroupBroadcast, value.ty, [value, source]).value
    }))
}

fn shuffle(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let value = call.value(0);
    let source = lower.reinterpret(call.value(1), Scalar::Uint);
    if !needs_guard(lower, source) {
        return Ok(lower.op(Op::SubgroupShuffle, value.ty, [value, source]));
    }
    let size = caller.input(BuiltIn::SubgroupSize, Type::UINT);
    let exists = caller.lower().is_below(source, size);
    // The guard has no branch, because an invocation that took the other side could not be read.
    let own = caller.input(BuiltIn::SubgroupInvocationId, Type::UINT);
    let lower = caller.lower();
    let source = lower.select(exists, source, own);
    let read = lower.op(Op::SubgroupShuffle, value.ty, [value, source]);
    let zero = lower.zero(value.ty);
    Ok(lower.select(exists, read, zero))
}

/// Whether the number of an invocation must be tested. Every subgroup has an invocation 0.
fn needs_guard(lower: &Lower, invocation: Typed) -> bool {
    lower.guarded && lower.known_integer(invocation) != Some(0)
}

/// The fault of a call of `row` whose function, at `form`, is none that a subgroup combines with.
#[cold]
pub(crate) fn not_a_combiner(lower: &Lower, row: &Row, form: Form) -> Fault {
    let mut names = Vec::new();
    for row in super::rows() {
        if row.combines().is_some() {
            names.push(format!("`{}`", row.name));
        }
    }
    lower
        .fault(form, format!("`{}` cannot combine with this function", row.name))
        .help(format!("write {}", words::join(names, "or")))
}

/// The fault of a value of the type `ty`, which a subgroup cannot combine with `combiner`.
#[cold]
pub(crate) fn not_combinable(lower: &Lower, combiner: &Row, ty: Type, form: Form) -> Fault {
    let help = match combiner.combines() {
        _ if ty == Type::BOOL => "write `subgroup-every` or `subgroup-some`",
        Some((_, INTEGERS)) => "give it an integer, or a vector of them",
        _ => "give it an integer, a `:float`, a `:double`, or a vector of those",
    };
    let message = format!("a subgroup cannot combine {} with `{}`", lower.spell(ty), combiner.name);
    lower.fault(form, message).help(help)
}
