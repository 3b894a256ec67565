//! Evaluates a constant expression, which depends on nothing outside the code, while a library is being checked.

use clsl_base::{FastMap, Id};

use super::invocation::{Invocation, Stop, World};
use super::resources::Attached;
use super::{Evaluated, Executable, FUEL};
use crate::ir::{Constant, Function, Module, Op, Role, Value, ValueKind};
use crate::types::Type;

/// Evaluates `function`, which has no parameters. It is not in `library`, but may call its functions. Returns `None` if
/// it uses any global that is not private, or needs a stage.
pub fn constant(library: &mut Module, function: Function) -> Evaluated<Option<Id<Constant>>> {
    let (ty, mut module) = (function.result, Module::default());
    if !Copies::default().add(library, &mut module, function) {
        return Ok(None);
    }
    // The small module borrows the library's tables while it runs.
    swap_tables(library, &mut module);
    let cells = match Executable::prepared(&module) {
        Ok(prepared) => {
            let executable = Executable { module, ..prepared };
            let cells = run(&executable);
            module = executable.module;
            cells
        }
        Err(fault) => Err(fault),
    };
    swap_tables(library, &mut module);
    Ok(cells?.map(|cells| of_cells(library, ty, &mut &cells[..])))
}

fn swap_tables(one: &mut Module, other: &mut Module) {
    std::mem::swap(&mut one.names, &mut other.names);
    std::mem::swap(&mut one.types, &mut other.types);
    std::mem::swap(&mut one.constants, &mut other.constants);
}

/// For each function and global of the library, its copy in the small module.
#[derive(Default)]
struct Copies(FastMap<Value, Value>);

impl Copies {
    /// Adds `function` after all that it uses. Only built-ins are called, so this recurses little.
    fn add(&mut self, library: &Module, module: &mut Module, mut function: Function) -> bool {
        for index in 0..function.instructions.len() {
            let instruction = function.instructions[index];
            if instruction.op == Op::Nop {
                function.rewrite(index, Op::Nop, Type::VOID, &[]);
                continue;
            }
            for operand in &mut function.pool[instruction.operand_range()] {
                let copy = if let Some(copy) = self.0.get(operand) {
                    *copy
                } else if let ValueKind::Global(id) = operand.kind() {
                    if !matches!(library.globals[id].role, Role::Private(_)) {
                        return false;
                    }
                    Value::global(module.globals.push(library.globals[id]))
                } else if let ValueKind::Function(id) = operand.kind() {
                    if !self.add(library, module, library.functions[id].clone()) {
                        return false;
                    }
                    Value::function(Id::new(module.functions.len() - 1))
                } else {
                    continue;
                };
                self.0.insert(std::mem::replace(operand, copy), copy);
            }
        }
        module.functions.push(function);
        true
    }
}

/// The cells that the module's last function gives.
fn run(executable: &Executable) -> Evaluated<Option<Vec<u64>>> {
    let (last, mut lane) = (executable.routines.len() - 1, Invocation::new(executable));
    let (resources, shared, shared_defined) = (Attached::none(), Vec::new(), Vec::new());
    lane.start(executable, Id::new(last));
    let stop =
        lane.run(&mut World { executable, resources, shared, shared_defined, fuel: FUEL })?;
    Ok((stop == Stop::Finished)
        .then(|| lane.cells[executable.routines[last].result.range()].to_vec()))
}

/// Builds a constant of the type `ty` from the start of `cells`, and advances `cells` past it.
fn of_cells(module: &mut Module, ty: Type, cells: &mut &[u64]) -> Id<Constant> {
    let Some(count) = module.types.default_count(ty) else {
        let bits = cells[0];
        *cells = &cells[1..];
        return module.constants.scalar(ty, bits);
    };
    let mut parts = Vec::new();
    for index in 0..count {
        let part = module.types.part(ty, index).unwrap_or(ty);
        parts.push(of_cells(module, part, cells));
    }
    module.constants.composite(ty, &parts)
}
