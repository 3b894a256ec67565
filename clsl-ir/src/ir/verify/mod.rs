//! Checks a linked module against the IR's rules, in one linear pass. Back ends rely on them.
//!
//! - **Types.** No type exists only in the source language. An array has elements. Only a storage buffer's last member
//!   may be a runtime array. No aggregate holds a handle or a pointer, or nests past the limit.
//! - **Constants** have the parts that their types have.
//! - **Globals** hold what their roles say. Each built-in has its type, its direction and its
//!   stages. No two globals share a built-in or a location, and only storage buffers share a binding.
//! - **The entry point** takes and gives nothing, nothing calls it, and its counts are not 0.
//! - **Blocks** end in a terminator, and only there. Each terminator is in a block that allows it, and gives a value of
//!   its construct's type. Only `Unreachable` follows a construct that nothing leaves.
//! - **Operands** are defined before their use, in its block or one around it, and have the types
//!   that their operation takes. An instruction has the type that its operation gives.
//! - **Memory** is read and written only as its space and its access allow, through calls too.
//! - **Calls** go to earlier functions, and pass pointers only to whole variables.
//! - **Meshes.** A task stage launches just before each return of its entry point. A mesh stage has positions
//!   and indices, and only writes its outputs, an element at a time.
//! - **Operations** appear only in the stages that allow them, and only float arithmetic is `precise`.

mod cooperative;
mod flow;
mod globals;
mod images;
mod memory;
mod meshes;
mod rays;
mod signatures;
mod types;

use std::fmt;

use clsl_base::Span;
use clsl_types::Stage;

use self::flow::Flow;
use self::memory::Needs;
use super::text::print_statement;
use super::{Depth, EntryPoint, Execution, Function, Modes, Module};
use super::{Op, Value};
use crate::types::Type;

/// A broken rule.
#[derive(Clone, Debug, PartialEq)]
pub struct VerifyError {
    /// The global, or the function and the statement, at fault.
    pub place: String,
    /// What is wrong, and what would fit.
    pub message: String,
    /// The form that the statement came from.
    pub span: Option<Span>,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in {}: {}", self.place, self.message)
    }
}

/// A result whose error says what is wrong, but not yet where.
type Checked<T = ()> = Result<T, String>;

fn require(holds: bool, rule: &str) -> Checked {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

fn at(place: String, message: String) -> VerifyError {
    VerifyError { place, message, span: None }
}

pub fn verify(module: &Module) -> Result<(), VerifyError> {
    let entry = check_entry(module).map_err(|message| at("the entry point".into(), message))?;
    let mut verifier = Verifier::new(module, entry);
    verifier.globals()?;
    verifier.mesh_outputs().map_err(|message| at("the entry point".into(), message))?;
    for (id, function) in module.functions.iter() {
        (verifier.function, verifier.function_index) = (function, id.index());
        let place = || format!("`{}`", module.names.name(function.name));
        verifier.declarations().map_err(|message| at(place(), message))?;
        for (index, instruction) in function.instructions.iter().enumerate() {
            verifier.statement(index, instruction).map_err(|message| VerifyError {
                place: format!("{}, at `{}`", place(), print_statement(module, function, index)),
                message,
                span: Some(instruction.span),
            })?;
        }
        require(verifier.flow.has_ended(), "its last block needs a terminator")
            .map_err(|message| at(place(), message))?;
    }
    Ok(())
}

fn check_entry(module: &Module) -> Checked<EntryPoint> {
    let entry = module.entry.ok_or("a linked module needs one")?;
    let function = module.functions.get(entry.function).ok_or("its function does not exist")?;
    require(
        function.parameters.is_empty() && function.result == Type::VOID,
        "its function must take and return nothing",
    )?;
    let execution = entry.execution;
    require(execution.is_complete(), "its stage needs its options")?;
    let primitives = execution.output_primitives().map(|(_, count)| count);
    let has_zero = [execution.output_vertices(), primitives, execution.invocations()]
        .contains(&Some(0))
        || execution.workgroup_size().is_some_and(|size| size.contains(&0));
    require(!has_zero, "each count among its options must be at least 1")?;
    let Modes { early_tests, depth, dual_source, invariant, subgroup_size } = module.modes;
    let stage = entry.execution.stage();
    require(
        stage == Stage::Fragment || !early_tests && depth == Depth::Any,
        "only a fragment stage has `:early-tests` and `:depth`",
    )?;
    require(
        !dual_source || stage == Stage::Fragment && has_two_sources(module),
        "`:dual-source` is for a fragment stage with two outputs of one type of floats, at the locations 0 and 1",
    )?;
    require(stage == Stage::Vertex || !invariant, "only a vertex stage is `:invariant`")?;
    if let Some(size) = subgroup_size {
        let Execution::Workgroups(Stage::Compute, [width, ..]) = entry.execution else {
            return Err("only a compute stage has a `:subgroup-size`".into());
        };
        require(
            size.is_power_of_two()
                && size <= super::LARGEST_SUBGROUP
                && (width % size == 0 || entry.specialized_size[0].is_some()),
            "a subgroup's size must be a power of two up to 128 that divides the workgroup's x",
        )?;
    }
    let is_count = |id: &clsl_base::Id<super::Global>| {
        let global = module.globals.get(*id);
        global.is_some_and(|one| {
            one.ty == Type::UINT && matches!(one.role, super::Role::Specialization { .. })
        })
    };
    require(
        entry.specialized_size.iter().flatten().all(is_count),
        "a workgroup's size must be a count or a `:uint` specialization",
    )?;
    Ok(entry)
}

struct Verifier<'a> {
    module: &'a Module,
    entry: EntryPoint,
    stage: Stage,
    /// Which arrays, structs and constants have passed, so that each is checked once.
    good_arrays: Vec<bool>,
    good_structs: Vec<bool>,
    good_constants: Vec<bool>,
    needs: Needs,
    /// The position at which each query starts, keyed by its function and its number.
    queries: clsl_base::FastMap<(usize, usize), usize>,
    /// The type of the stage's payload, once an operation has shown it.
    payload: Option<Type>,

    function: &'a Function,
    function_index: usize,
    flow: Flow,
    /// The types of the operands of the statement being checked.
    types: Vec<Type>,
}

impl<'a> Verifier<'a> {
    fn new(module: &'a Module, entry: EntryPoint) -> Self {
        Self {
            module,
            entry,
            stage: entry.execution.stage(),
            good_arrays: vec![false; module.types.arrays.len()],
            good_structs: vec![false; module.types.structs.len()],
            good_constants: vec![false; module.constants.len()],
            needs: Needs::default(),
            queries: Default::default(),
            payload: None,
            function: &module.functions[entry.function],
            function_index: entry.function.index(),
            flow: Flow::default(),
            types: Vec::with_capacity(16),
        }
    }

    fn spell(&self, ty: Type) -> String {
        self.module.spell(ty)
    }
}

/// The type that an operation gives, if these operands fit it. `own` is the result type that the instruction declares.
pub fn fitting_type(
    module: &Module,
    function: &Function,
    op: Op,
    own: Type,
    operands: &[Value],
) -> Option<Type> {
    if let (Op::Call, Some(super::ValueKind::Function(callee))) =
        (op, operands.first().map(|first| first.kind()))
    {
        return module.functions.get(callee).map(|callee| callee.result);
    }
    let types: Vec<_> = operands.iter().map(|operand| module.type_of(function, *operand)).collect();
    signatures::result_type(module, op, own, operands, &types).ok()
}

/// A description of the operands of an operation that has a signature.
pub fn rule(op: Op) -> &'static str {
    signatures::result_type(&Module::default(), op, Type::VOID, &[], &[]).err().unwrap_or("nothing")
}

#[cfg(test)]
pub use signatures::result_type;
#[cfg(test)]
mod tests;

#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out one role")]
fn has_two_sources(module: &Module) -> bool {
    let located = |(_, one): (_, &super::Global)| match one.role {
        super::Role::Output(super::Interface { slot: super::Slot::Location(at), .. }) => {
            Some((at, one.ty))
        }
        _ => None,
    };
    let outputs: Vec<_> = module.globals.iter().filter_map(located).collect();
    matches!(outputs[..], [(0, a), (1, b)] | [(1, a), (0, b)] if a == b && a.has(crate::types::Scalar::Float))
}
