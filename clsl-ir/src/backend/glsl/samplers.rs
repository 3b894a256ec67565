//! Finds the sampler of each texture that has none of its own, since a texture unit holds both.

use clsl_base::{FastMap, Span};

use crate::backend::text::{Printed, unsupported};
use crate::ir::{Binding, Function, Module, Op, Role, Value, ValueKind};

/// The sampler of each texture.
pub type Pairings = FastMap<Binding, Binding>;

/// The global or the parameter that a handle was loaded from.
fn origin(function: &Function, mut value: Value) -> Value {
    while let Some(instruction) = value.as_instruction().map(|at| &function.instructions[at]) {
        let Some(first) = function.operands(instruction).first() else { break };
        value = *first;
    }
    value
}

/// Adds a stage's pairings to those of the stages before it.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
pub fn pair(module: &Module, known: &mut Pairings) -> Printed<()> {
    // Of each function, the pairings that depend on its arguments.
    let mut open: Vec<Vec<[Value; 2]>> = Vec::new();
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
                match pair.map(|value| binding(module, value)) {
                    [Some(texture), Some(sampler)] => {
                        add(known, texture, sampler, instruction.span)?
                    }
                    _ if own.contains(&pair) => {}
                    _ => own.push(pair),
                }
            }
        }
        open.push(own);
    }
    Ok(())
}

fn binding(module: &Module, value: Value) -> Option<Binding> {
    let ValueKind::Global(id) = value.kind() else { return None };
    let Role::Handle(at, _) = module.globals[id].role else { return None };
    Some(at)
}

fn add(known: &mut Pairings, texture: Binding, sampler: Binding, span: Span) -> Printed<()> {
    if *known.entry(texture).or_insert(sampler) == sampler {
        return Ok(());
    }
    let message = "OpenGL gives a texture one sampler, and this is its second pairing";
    let help = "declare the texture twice, and bind the same one to both";
    Err(unsupported(Some(span), message.into(), help))
}
