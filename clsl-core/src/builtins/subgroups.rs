//! The subgroup operations.

use clsl_base::{Fault, known, words};
use clsl_ir::ir::{BuiltIn, LARGEST_SUBGROUP, Op, Sweep, Value, stage_sets};

use super::Lowering::Op as By;
use super::Row;
use super::intrinsic::Action::With;
use super::intrinsic::{Application, Bound, Caller, Gives, Limits, Parameter, Takes, Width};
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
    input("(subgroup-size)", BuiltIn::SubgroupSize, Type::UINT, stage_sets::SUBGROUPS,
        "The number of invocations that a subgroup can hold, which is a power of two up to 128: GLSL's \
         `gl_SubgroupSize`. The stage's `:subgroup-size` sets it. Without that option, the device chooses it, and it \
         is 32 on the CPU.\n\n\
         A subgroup is a set of invocations that the GPU runs side by side. Its *active* invocations are those that \
         reach an operation together. Subgroup operations involve only the active invocations, so `subgroup-barrier` \
         is the only one that needs uniform control flow."),
    input("(subgroup-invocation-id)", BuiltIn::SubgroupInvocationId, Type::UINT, stage_sets::SUBGROUPS,
        "The invocation's index in its subgroup, which is less than `subgroup-size`: GLSL's \
         `gl_SubgroupInvocationID`."),
    input("(subgroup-id)", BuiltIn::SubgroupId, Type::UINT, stage_sets::WORKGROUPS, "The subgroup's index in its \
        workgroup, which is less than `subgroup-count`: GLSL's `gl_SubgroupID`. It is uniform within the subgroup."),
    input("(subgroup-count)", BuiltIn::SubgroupCount, Type::UINT, stage_sets::WORKGROUPS,
        "The number of subgroups in the workgroup: GLSL's `gl_NumSubgroups`."),
    Row::function("(subgroup-barrier)", "Like `barrier`, but for the invocations of one subgroup. Control flow must \
        be uniform within the subgroup.",
        &[over(NO_T, &[], &[], By(Op::SubgroupBarrier))]),
    Row::function("(subgroup-elect-p)", "Returns whether this is the first active invocation of the subgroup, like \
        GLSL's `subgroupElect`.", &[over(NO_T, &[], &[Is(Type::BOOL)], By(Op::SubgroupElect))]),
    vote!("(subgroup-every test)", SubgroupAll, Type::BOOL, "Returns whether the test is true in every active \
        invocation, like GLSL's `subgroupAll`."),
    vote!("(subgroup-some test)", SubgroupAny, Type::BOOL, "Returns whether the test is true in any active \
        invocation, like GLSL's `subgroupAny`."),
    vote!("(subgroup-ballot test)", SubgroupBallot, Type::vector(Scalar::Uint, 4), "Returns a mask with a bit set \
        for each active invocation in which the test is true, like GLSL's `subgroupBallot`. Invocation 0 has the \
        lowest bit of the x component."),
    Row::intrinsic("(subgroup-count-votes test)", "Returns the number of active invocations in which the test is \
        true.",
        &[Parameter::new("the test", Takes::Is(Type::BOOL))], Gives::Is(Type::UINT), With(count_votes, &[])).only_in(stage_sets::SUBGROUPS),
    Row::intrinsic("(subgroup-reduce function value [:cluster size])",
        "Combines the values of all the active invocations, in an unspecified order, like GLSL's `subgroupAdd` and \
         its relatives. `function` is `+`, `*`, `min`, `max`, `logand`, `logior` or `logxor`. Vectors are combined \
         component by component. `:cluster` divides the subgroup into clusters of `size` consecutive invocations, \
         and combines each cluster separately. `size` must be a constant power of two. If it is larger than the \
         subgroup, the whole subgroup is combined.",
        &[COMBINER, COMBINED, CLUSTER], Gives::T, With(reduce, &[])).only_in(stage_sets::SUBGROUPS)
        .shown("(define-shader total (:compute :workgroup-size (64))\n    (&uniform (numbers (:array :uint) :storage \
            :read) (sum :uint :storage :read-write))\n  (let ((part (subgroup-reduce #'+ (aref numbers (x \
            (global-invocation-id))))))\n    (when (subgroup-elect-p)\n      (atomic-incf sum part))))"),
    Row::intrinsic("(subgroup-scan function value [:exclusive t])",
        "Like `subgroup-reduce`, but combines only the active invocations up to and including this one, like GLSL's \
         `subgroupInclusiveAdd`. With `:exclusive t`, it combines only those before this one, and the first active \
         invocation gets the function's identity. The identity of `min` is the type's largest value, and that of \
         `max` is its smallest. For floats, those are the infinities.",
        &[COMBINER, COMBINED, EXCLUSIVE], Gives::T, With(scan, &[])).only_in(stage_sets::SUBGROUPS),
    Row::intrinsic("(subgroup-broadcast value invocation)",
        "Returns the scalar or vector `value` of the invocation whose index is `invocation`. The first active \
         invocation's index argument is used for the whole subgroup. If the index is `subgroup-size` or more, the \
         result is zero. If the invocation at that index is not active, the result is undefined.",
        &[PASSED, INVOCATION], Gives::T, With(broadcast, &[Op::SubgroupBroadcast, Op::SubgroupFirst])).only_in(stage_sets::SUBGROUPS),
    Row::intrinsic("(subgroup-shuffle value invocation)",
        "Like `subgroup-broadcast`, but each invocation chooses for itself which invocation to read from.",
        &[PASSED, INVOCATION], Gives::T, With(shuffle, &[Op::SubgroupShuffle])).only_in(stage_sets::SUBGROUPS),
    Row::intrinsic("(subgroup-shuffle-xor value mask)",
        "Like `subgroup-shuffle`, reading from the invocation whose index is the `logxor` of this invocation's index \
         and `mask`.",
        &[PASSED, Parameter::new("the mask", Takes::Index)], Gives::T, With(shuffle_xor, &[Op::SubgroupShuffleXor])).only_in(stage_sets::SUBGROUPS),
    Row::intrinsic("(subgroup-shuffle-up value distance)",
        "Like `subgroup-shuffle`, reading from the invocation whose index is `distance` less than this invocation's. \
         The first `distance` invocations get zero.",
        &[PASSED, DISTANCE], Gives::T, With(|caller, call| Ok(shuffle_by(caller, call, Op::Subtract)), &[])).only_in(stage_sets::SUBGROUPS),
    Row::intrinsic("(subgroup-shuffle-down value distance)",
        "Like `subgroup-shuffle`, reading from the invocation whose index is `distance` more than this invocation's. \
         The last `distance` invocations get zero.",
        &[PASSED, DISTANCE], Gives::T, With(|caller, call| Ok(shuffle_by(caller, call, Op::Add)), &[])).only_in(stage_sets::SUBGROUPS),
    Row::intrinsic("(quad-swap value direction)",
        "Returns the `value` of a neighboring invocation in the quad. `direction` is `:horizontal`, `:vertical` or \
         `:diagonal`. A quad is a square of 2 by 2 fragments or, in a compute shader, four consecutive invocations \
         of a subgroup. If the neighbor is not active, the result is undefined.",
        &[PASSED, Parameter::new("a direction", Takes::Keyword(&["horizontal", "vertical", "diagonal"]))],
        Gives::T, With(quad_swap, &[Op::QuadSwap])).only_in(stage_sets::SUBGROUPS)
        .shown("(define-shader smeared :fragment ((color :vec4))\n  (mix color (quad-swap color :horizontal) 0.5))"),
    Row::intrinsic("(quad-broadcast value invocation)",
        "Returns the `value` of the invocation that has the given index in the quad, from 0 to 3. For any other \
         index, it returns zero.",
        &[PASSED, INVOCATION], Gives::T, With(quad_broadcast, &[Op::QuadBroadcast])).only_in(stage_sets::SUBGROUPS),
];

const COMBINER: Parameter = Parameter::new("the function", Takes::Combiner);
const COMBINED: Parameter = Parameter::new("the value", Takes::Combined);
const EXCLUSIVE: Parameter =
    Parameter::new("`:exclusive`", Takes::Switch).keyed(known::KEY_EXCLUSIVE);
const CLUSTER: Parameter =
    Parameter::new("`:cluster`", Takes::Constants(Width::One, &CLUSTERS)).keyed(known::KEY_CLUSTER);
const DISTANCE: Parameter = Parameter::new("the distance", Takes::Index);
const PASSED: Parameter = Parameter::new("the value", Takes::Any(&ONE_VECTOR));
const INVOCATION: Parameter = Parameter::new("the invocation", Takes::Index);

const CLUSTERS: Limits = Limits {
    range: 1..=LARGEST_SUBGROUP as i64,
    subject: "a cluster's size",
    message: "a cluster's size must be a power of two up to 128",
    help: "write 4 for a quad",
};

const ONE_VECTOR: Bound = Bound {
    holds: |ty| ty.erased().columns() == 1,
    word: "T",
    help: "pass it a scalar or a vector at a time",
};

fn count_votes(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let ballot = lower.op(Op::SubgroupBallot, Type::vector(Scalar::Uint, 4), [call.value(0)]);
    let counts = lower.unary(Op::BitCount, ballot);
    let mut sum = lower.part(counts, 0);
    for index in 1..4 {
        let count = lower.part(counts, index);
        sum = lower.binary(Op::Add, sum, count);
    }
    Ok(sum)
}

fn reduce(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let Some(cluster) = call.key(known::KEY_CLUSTER).and_then(|key| lower.known_integer(key))
    else {
        return Ok(combine(lower, call, &[Sweep::Reduce as u32]));
    };
    let cluster = cluster as u32;
    if !cluster.is_power_of_two() {
        return Err(lower.fault(call.form_at(2), CLUSTERS.message).help(CLUSTERS.help));
    }
    if cluster == 1 {
        return Ok(call.value(1));
    }
    if !lower.guarded {
        return Ok(combine(lower, call, &[Sweep::Reduce as u32, cluster]));
    }
    let size = caller.input(BuiltIn::SubgroupSize, Type::UINT);
    let lower = caller.lower();
    let fits = lower.against(Op::GreaterEqual, size, cluster);
    let construct = lower.builder.open(Op::If, &[fits.value]);
    let part = combine(lower, call, &[Sweep::Reduce as u32, cluster]);
    lower.statement(Op::Exit, &[part.value]);
    lower.builder.next_block(construct);
    let whole = combine(lower, call, &[Sweep::Reduce as u32]);
    lower.statement(Op::Exit, &[whole.value]);
    lower.close(construct, call.result, true);
    Ok(Typed { value: construct.value(), ty: call.result })
}

fn scan(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let is_exclusive = call.key(known::KEY_EXCLUSIVE) == Some(lower.truth(true));
    let sweep = if is_exclusive { Sweep::Exclusive } else { Sweep::Inclusive };
    Ok(combine(lower, call, &[sweep as u32]))
}

/// Builds a reduction or a scan. `literals` holds the kind of sweep, and then the cluster's size if there is one.
fn combine(lower: &mut Lower, call: &Application, literals: &[u32]) -> Typed {
    let op = call.combiner.and_then(Row::combines).map_or(Op::Nop, |(op, _)| op);
    let mut operands = [call.value(1).value; 3];
    for (operand, literal) in operands[1..].iter_mut().zip(literals) {
        *operand = Value::literal(*literal);
    }
    lower.raw(op, call.result, &operands[..=literals.len()])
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
    let source = caller.lower().reinterpret(call.value(1), Scalar::Uint);
    Ok(shuffle_from(caller, call.value(0), source))
}

fn shuffle_xor(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let (value, mask) = (call.value(0), lower.reinterpret(call.value(1), Scalar::Uint));
    // WGSL takes only a mask that all invocations agree on.
    if mask.value.as_constant().is_none() {
        return Ok(shuffle_by(caller, call, Op::LogXor));
    }
    let mut exists = None;
    if needs_guard(lower, mask) {
        let size = caller.input(BuiltIn::SubgroupSize, Type::UINT);
        exists = Some(caller.lower().is_below(mask, size));
    }
    Ok(caller.lower().guard(exists, value.ty, |lower| {
        lower.op(Op::SubgroupShuffleXor, value.ty, [value, mask]).value
    }))
}

/// Shuffles from the invocation whose index is `op` applied to this invocation's index and the second argument.
fn shuffle_by(caller: &mut dyn Caller<'_>, call: &Application, op: Op) -> Typed {
    let own = caller.input(BuiltIn::SubgroupInvocationId, Type::UINT);
    let lower = caller.lower();
    let operand = lower.reinterpret(call.value(1), Scalar::Uint);
    let source = lower.binary(op, own, operand);
    shuffle_from(caller, call.value(0), source)
}

fn shuffle_from(caller: &mut dyn Caller<'_>, value: Typed, source: Typed) -> Typed {
    let lower = caller.lower();
    if !needs_guard(lower, source) {
        return lower.op(Op::SubgroupShuffle, value.ty, [value, source]);
    }
    let size = caller.input(BuiltIn::SubgroupSize, Type::UINT);
    let exists = caller.lower().is_below(source, size);
    // The guard must not branch: an invocation that took the other side would be inactive, and could not be read.
    let own = caller.input(BuiltIn::SubgroupInvocationId, Type::UINT);
    let lower = caller.lower();
    let source = lower.select(exists, source, own);
    let read = lower.op(Op::SubgroupShuffle, value.ty, [value, source]);
    let zero = lower.zero(value.ty);
    lower.select(exists, read, zero)
}

fn quad_swap(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let direction = Value::literal(lower.known_integer(call.value(1)).unwrap_or(0) as u32);
    Ok(lower.raw(Op::QuadSwap, call.result, &[call.value(0).value, direction]))
}

/// Every target needs a constant index, so a computed index broadcasts all four values and selects one.
fn quad_broadcast(caller: &mut dyn Caller<'_>, call: &Application) -> Result<Typed, Fault> {
    let lower = caller.lower();
    let (value, source) = (call.value(0), lower.reinterpret(call.value(1), Scalar::Uint));
    let mut result = lower.zero(value.ty);
    for number in 0..4u32 {
        let number = lower.constant(Type::UINT, number);
        let is_named = lower.binary(Op::Equal, source, number);
        if lower.known_integer(is_named) != Some(0) {
            let read = lower.op(Op::QuadBroadcast, value.ty, [value, number]);
            result = lower.select(is_named, read, result);
        }
    }
    Ok(result)
}

/// Whether an invocation's index needs a bounds check. Every subgroup has an invocation 0.
fn needs_guard(lower: &Lower, invocation: Typed) -> bool {
    lower.guarded && lower.known_integer(invocation) != Some(0)
}

/// The error for a call of `row` whose function, at `form`, is not one that a subgroup can combine values with.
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
