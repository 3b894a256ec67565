//! Finds the sampler through which each separate texture is read, across calls.

use clsl_base::{Id, Span};

use crate::ir::{Function, Global, Module, Op, Value, ValueKind};

/// A texture and a sampler that the source combines. Either may be an array.
pub struct Pairing {
    pub texture: Id<Global>,
    pub sampler: Id<Global>,
    pub span: Span,
}

/// The global or the parameter that a handle was loaded from.
fn origin(function: &Function, mut value: Value) -> Value {
    while let Some(instruction) = value.as_instruction().map(|at| &function.instructions[at]) {
        let Some(first) = function.operands(instruction).first() else { break };
        value = *first;
    }
    value
}

#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
pub fn pairings(module: &Module) -> Vec<Pairing> {
    // `open` has, for each function, the pairings that depend on its arguments.
    let (mut all, mut open) = (Vec::new(), Vec::<Vec<[Value; 2]>>::new());
    for (_, function) in module.functions.iter() {
        let mut own = Vec::new();
        for instruction in &function.instructions {
            let operands = function.operands(instruction);
            let found = match (instruction.op, operands.first().map(|first| first.kind())) {
                (Op::TextureWithSampler, _) => vec![[operands[0], operands[1]]],
                (Op::Call, Some(ValueKind::Function(callee))) => {
                    let argument = |value: Value| match value.kind() {
                        ValueKind::Parameter(index) => operands[index + 1],
                        _ => value,
                    };
                    open[callee.index()].iter().map(|pair| pair.map(argument)).collect()
                }
                _ => continue,
            };
            for pair in found.into_iter().map(|pair| pair.map(|one| origin(function, one))) {
                match pair.map(Value::kind) {
                    [ValueKind::Global(texture), ValueKind::Global(sampler)] => {
                        all.push(Pairing { texture, sampler, span: instruction.span })
                    }
                    _ if own.contains(&pair) => {}
                    _ => own.push(pair),
                }
            }
        }
        open.push(own);
    }
    all
}
