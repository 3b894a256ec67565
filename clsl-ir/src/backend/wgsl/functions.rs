//! Declares functions and calls them.
//!
//! Inputs are passed down as parameters, since WGSL treats every private variable as non-uniform. A texture is passed
//! together with its sampler. An image's access is part of its type, so a function is written once for each access that
//! it is called with.

use std::collections::HashSet;

use clsl_base::Id;
use clsl_types::Access;

use super::types::{sampler, sampler_of};
use super::{Section, Writer, apply, sizes};
use crate::backend::text::{Expression, Operand, Printed, body};
use crate::ir::{Function, Global, Module, Op, Role, Value, ValueKind, uses};
use crate::types::{Space, Type};

/// For each function, the inputs that it or its callees read.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
pub fn inputs(module: &Module) -> Vec<Vec<Id<Global>>> {
    let mut all: Vec<Vec<Id<Global>>> = Vec::new();
    for (_, function) in module.functions.iter() {
        let mut own = Vec::new();
        for value in function.instructions.iter().flat_map(|one| function.operands(one)) {
            match value.kind() {
                ValueKind::Global(id) if module.globals[id].space() == Space::Input => own.push(id),
                ValueKind::Function(callee) => own.extend_from_slice(&all[callee.index()]),
                _ => {}
            }
        }
        own.sort_by_key(|id| id.index());
        own.dedup();
        all.push(own);
    }
    all
}

/// The access of each argument of a call, inside a function whose parameters have the accesses `given`.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
fn accesses(
    module: &Module,
    function: &Function,
    given: &[Access],
    arguments: &[Value],
) -> Vec<Access> {
    let access =
        |argument: &Value| match function.pointer_root(function.handle_root(*argument)).kind() {
            ValueKind::Parameter(index) => given[index],
            ValueKind::Global(id) => match module.globals[id].role {
                Role::Handle(_, access) => access,
                Role::Input(_)
                | Role::Output(_)
                | Role::Uniform(_)
                | Role::Storage(..)
                | Role::Push
                | Role::Specialization { .. }
                | Role::Workgroup { .. }
                | Role::Private(_) => Access::Read,
            },
            _ => Access::Read,
        };
    arguments.iter().map(access).collect()
}

impl Writer<'_> {
    /// Declares the functions, and returns the name of the shader's own function.
    pub(super) fn declare_functions(&mut self) -> Printed {
        let functions: Vec<_> =
            self.module.functions.iter().map(|(_, function)| function).collect();
        let mut wanted = vec![Vec::<Vec<Access>>::new(); functions.len()];
        wanted[self.entry.function.index()].push(Vec::new());
        for (index, function) in functions.iter().enumerate().rev() {
            for given in wanted[index].clone() {
                for call in function.instructions.iter().filter(|one| one.op == Op::Call) {
                    let operands = function.operands(call);
                    let instance = accesses(self.module, function, &given, &operands[1..]);
                    if !wanted[operands[0].index()].contains(&instance) {
                        wanted[operands[0].index()].push(instance);
                    }
                }
            }
        }
        for (index, instances) in wanted.into_iter().enumerate() {
            for instance in instances {
                self.accesses.clone_from(&instance);
                let name = self.declare_function(index, functions[index])?;
                self.instances.insert((index, instance), name);
            }
        }
        Ok(self.instances[&(self.entry.function.index(), Vec::new())].clone())
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
    fn declare_function(&mut self, index: usize, function: &Function) -> Printed {
        self.places.clear();
        self.samplers.clear();
        self.is_used = uses(function).iter().map(|uses| uses.count > 0).collect();
        let (mut used, mut inputs) = (HashSet::new(), Vec::new());
        for instruction in &function.instructions {
            let operands = function.operands(instruction);
            for value in operands {
                match value.kind() {
                    ValueKind::Global(id) => used
                        .insert(self.use_global(id).map_err(|error| error.at(instruction.span))?),
                    ValueKind::Function(_) => used.insert(self.callee(function, operands)),
                    _ => false,
                };
            }
        }
        for id in self.inputs[index].clone() {
            let name = self.use_global(id)?;
            inputs.push(format!("{name}: {}", self.ty(self.module.globals[id].ty)?));
            used.insert(name);
        }
        // This makes the function's text independent of the rest of the program, and so the same in each stage.
        self.program.names.hide_all_but(used);
        let (names, statements) = body(self, function)?;
        let mut parameters = Vec::new();
        for (at, (name, parameter)) in names.iter().zip(&function.parameters).enumerate() {
            parameters.push(format!("{name}: {}", self.ty_with(parameter.ty, self.accesses[at])?));
            parameters
                .extend(sampler(parameter.ty).map(|ty| format!("{}: {ty}", sampler_of(name))));
        }
        parameters.append(&mut inputs);
        sizes::check_parameters(parameters.len(), function)?;
        let rest = format!(
            "({}){} {{\n{statements}}}",
            parameters.join(", "),
            self.arrow(function.result)?
        );
        let own = self.module.names.name(function.name);
        let name = self.program.names.outer(format!("function {own}{rest}"), Some(own));
        self.declare(Section::Functions, &name, &format!("fn {name}{rest}"));
        Ok(name)
    }

    /// The name of the function instance that a call with these operands calls.
    fn callee(&self, caller: &Function, operands: &[Value]) -> String {
        let instance = accesses(self.module, caller, &self.accesses, &operands[1..]);
        self.instances[&(operands[0].index(), instance)].clone()
    }

    pub(super) fn call_function(
        &self,
        caller: &Function,
        result: Type,
        operands: &[Operand],
    ) -> Expression {
        let mut arguments = Vec::new();
        for operand in &operands[1..] {
            arguments.push(match (operand.ty.space(), operand.bare().strip_prefix('*')) {
                _ if sampler(operand.ty).is_some() => self.with_sampler(operand),
                (None | Some(Space::Handle), _) => operand.bare().to_owned(),
                (Some(_), Some(pointer)) => pointer.to_owned(),
                (Some(_), None) => format!("&{operand}"),
            });
        }
        arguments.extend(
            self.inputs[operands[0].value.index()].iter().map(|id| self.globals[id].0.clone()),
        );
        let values: Vec<_> = operands.iter().map(|operand| operand.value).collect();
        let call = apply(&self.callee(caller, &values), &arguments);
        if result == Type::VOID { Expression::tight(call.text + ";") } else { call }
    }
}
