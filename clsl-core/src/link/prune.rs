//! Finds the code that a stage needs: its functions, without dead code or guards that cannot fire.

use std::borrow::Cow;

use clsl_base::{CollectVec, FastMap, Id, sort_by_rank};
use clsl_ir::analysis::liveness::{Life, liveness};
use clsl_ir::analysis::ranges::{Needless, WorkgroupSize, needless};
use clsl_ir::ir::{Function, Global, Module, Op, Structure, Value, ValueKind};

pub(super) struct Live<'a> {
    pub id: Id<Function>,
    pub function: Cow<'a, Function>,
    structure: Structure,
    /// The liveness of each instruction.
    pub life: Vec<Life>,
}

/// The functions that are reachable from `entry`, callees first. Their stores to the outputs `untaken` are removed.
pub(super) fn live_functions<'a>(
    module: &'a Module,
    entry: Id<Function>,
    size: WorkgroupSize,
    prints: bool,
    untaken: &[Id<Global>],
) -> Vec<Live<'a>> {
    // For each function that is reached, whether a call of it has no effect other than its result.
    let mut inert = FastMap::default();
    let (mut pending, mut found) = (vec![entry], Vec::new());
    while let Some(id) = pending.pop() {
        let function = &module.functions[id];
        let mut structure = Structure::new(function);
        let mut function = match needless(module, function, &structure, size) {
            Some(needless) => {
                let shorter = without(function, &needless);
                if !needless.skipped.is_empty() {
                    structure = Structure::new(&shorter);
                }
                Cow::Owned(shorter)
            }
            None => Cow::Borrowed(function),
        };
        if !untaken.is_empty() {
            drop_stores(&mut function, untaken);
        }
        let callees = calls(&function).map(|(_, callee)| callee);
        pending.extend(callees.filter(|callee| inert.insert(*callee, false).is_none()));
        found.push(Live { id, function, structure, life: Vec::new() });
    }
    sort_by_rank(&mut found, |live| live.id.index());
    let mut drops_calls = false;
    for live in &mut found {
        let lives = liveness(&live.function, &live.structure, prints, &|callee| {
            inert.get(&callee) == Some(&true)
        });
        inert.insert(live.id, !lives.has_effect);
        (live.life, drops_calls) = (lives.life, drops_calls || lives.drops_calls);
    }
    if drops_calls {
        let mut called = FastMap::from_iter([(entry, ())]);
        for live in found.iter().rev() {
            if called.contains_key(&live.id) {
                let made = calls(&live.function).filter(|(at, _)| live.life[*at] != Life::Dead);
                called.extend(made.map(|(_, callee)| (callee, ())));
            }
        }
        found.retain(|live| called.contains_key(&live.id));
    }
    found
}

/// How many instructions `entry` and all that it calls have, before any is left out.
pub(crate) fn operations(module: &Module, entry: Id<Function>) -> usize {
    let (mut pending, mut seen, mut count) = (vec![entry], FastMap::default(), 0);
    while let Some(id) = pending.pop() {
        count += module.functions[id].instructions.len();
        let callees = calls(&module.functions[id]).map(|(_, callee)| callee);
        pending.extend(callees.filter(|callee| seen.insert(*callee, ()).is_none()));
    }
    count
}

/// The position and the callee of each call in `function`.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
fn calls(function: &Function) -> impl Iterator<Item = (usize, Id<Function>)> {
    let all = function.instructions.iter().enumerate();
    all.filter(|(_, call)| call.op == Op::Call).filter_map(|(index, call)| {
        match function.operands(call)[0].kind() {
            ValueKind::Function(callee) => Some((index, callee)),
            _ => None,
        }
    })
}

/// Removes each store to one of `outputs`, or to its element for one vertex.
fn drop_stores(function: &mut Cow<'_, Function>, outputs: &[Id<Global>]) {
    for index in 0..function.instructions.len() {
        if function.instructions[index].op != Op::Store {
            continue;
        }
        let mut target = function.operands(&function.instructions[index])[0];
        if let Some(access) = target.as_instruction().map(|at| &function.instructions[at])
            && access.op == Op::Access
        {
            target = function.operands(access)[0];
        }
        if matches!(target.kind(), ValueKind::Global(global) if outputs.contains(&global)) {
            function.to_mut().instructions[index].op = Op::Nop;
        }
    }
}

fn without(function: &Function, needless: &Needless) -> Function {
    let mut function = function.clone();
    let Function { instructions, pool, .. } = &mut function;
    for range in &needless.skipped {
        instructions[range.clone()].iter_mut().for_each(|skipped| skipped.op = Op::Nop);
    }
    let mut same: Vec<Value> = (0..instructions.len()).map(Value::instruction).collect_vec();
    for &(index, value) in &needless.copies {
        same[index] = value.as_instruction().map_or(value, |earlier| same[earlier]);
        instructions[index].op = Op::Nop;
        if let (Some(kept), Some(name)) = (same[index].as_instruction(), instructions[index].name) {
            instructions[kept].name.get_or_insert(name);
        }
    }
    for operand in pool {
        *operand = operand.as_instruction().map_or(*operand, |index| same[index]);
    }
    function
}
