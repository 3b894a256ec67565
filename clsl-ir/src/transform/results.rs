//! Replaces each tuple of multiple values with a separate variable for each value.
//!
//! Our uniformity analysis tracks each member of a tuple separately. WGSL's analysis treats a struct as non-uniform if
//! any member is, but tracks variables separately.

use clsl_base::FastMap;

use crate::ir::rewrite::{NO_VALUE, Old, Rewriter, rewrite};
use crate::ir::{Local, Module, Op, Parameter, Structure, Value};
use crate::types::{Space, Type};

/// For the position of each old instruction that gave a tuple, the members or the pointers to them.
#[derive(Default)]
struct Tuples(FastMap<usize, Vec<Value>>);

pub(super) fn split(module: &mut Module) {
    for id in module.functions.ids() {
        let (function, types) = (&module.functions[id], &module.types);
        if !types.is_tuple(function.result)
            && !function.instructions.iter().any(|one| types.is_tuple(one.ty))
        {
            continue;
        }
        let (before, structure) = (function.clone(), Structure::new(function));
        let mut returned = Vec::new();
        let function = &mut module.functions[id];
        if types.is_tuple(function.result) {
            for member in types.members(std::mem::replace(&mut function.result, Type::VOID)) {
                returned.push(Value::parameter(function.parameters.len()));
                function
                    .parameters
                    .push(Parameter { name: None, ty: member.ty.pointer(Space::Function) });
            }
        }
        let mut tuples = Tuples::default();
        rewrite(module, id, &mut |rewriter, old| {
            let (op, written) = (old.instruction.op, before.operands(old.instruction));
            let last =
                written.last().map_or(Type::VOID, |last| rewriter.module.type_of(&before, *last));
            let is_exit = matches!(op, Op::Exit | Op::ExitLoop | Op::BreakIf | Op::Return);
            if !is_exit || !rewriter.module.types.is_tuple(last) {
                return tuples.statement(rewriter, old, written);
            }
            let left = if op == Op::Exit {
                structure.parent(old.index)
            } else {
                structure.innermost_loop(old.index)
            };
            let pointers =
                left.filter(|_| op != Op::Return).map_or(&returned, |left| &tuples.0[&left]);
            let at = written.len() - 1;
            for (position, pointer) in pointers.iter().enumerate() {
                let member = tuples.member(rewriter, (written[at], old.operands[at]), position);
                rewriter.store(*pointer, member);
            }
            rewriter.keep(Old { operands: &old.operands[..at], ..old })
        });
    }
}

impl Tuples {
    fn of(&self, written: Value) -> Option<&Vec<Value>> {
        self.0.get(&written.as_instruction()?)
    }

    /// The member at `position` of a tuple. The tuple is given both as the old function's value and as
    /// the new function's.
    fn member(
        &self,
        rewriter: &mut Rewriter,
        (written, new): (Value, Value),
        position: usize,
    ) -> Value {
        match self.of(written).map(|members| members[position]) {
            Some(pointer) if rewriter.type_of(pointer).space().is_some() => rewriter.load(pointer),
            Some(member) => member,
            None => {
                let ty = rewriter.module.types.members(rewriter.type_of(new))[position].ty;
                rewriter.push(Op::Extract, ty, &[new, Value::literal(position as u32)])
            }
        }
    }

    /// Rewrites any instruction except an exit that carries a tuple. `written` are its operands in the old function.
    fn statement(&mut self, rewriter: &mut Rewriter, old: Old, written: &[Value]) -> Value {
        let (op, ty) = (old.instruction.op, old.instruction.ty);
        if op == Op::Extract && self.of(written[0]).is_some() {
            let member = self.member(rewriter, (written[0], NO_VALUE), written[1].index());
            return match &old.operands[2..] {
                [] => member,
                path => rewriter.push(Op::Extract, ty, &[&[member], path].concat()),
            };
        }
        let mut operands = old.operands.to_vec();
        // Any other use needs the tuple whole.
        for (operand, written) in operands.iter_mut().zip(written) {
            if let Some(count) = self.of(*written).map(Vec::len) {
                let (mut members, mut types) = (Vec::new(), Vec::new());
                for position in 0..count {
                    members.push(self.member(rewriter, (*written, NO_VALUE), position));
                    types.push(rewriter.type_of(members[position]));
                }
                let tuple = rewriter.module.types.tuple(&types);
                *operand = rewriter.push(Op::Construct, tuple, &members);
            }
        }
        let gives = matches!(op, Op::Construct | Op::Call | Op::If | Op::Switch | Op::Loop);
        if !gives || !rewriter.module.types.is_tuple(ty) {
            return rewriter.keep(Old { operands: &operands, ..old });
        }
        if op == Op::Construct {
            self.0.insert(old.index, operands);
            return NO_VALUE;
        }
        let mut pointers = Vec::new();
        for position in 0..rewriter.module.types.members(ty).len() {
            let ty = rewriter.module.types.members(ty)[position].ty;
            pointers.push(rewriter.local(Local { name: None, ty, initial: None }));
        }
        if op == Op::Call {
            operands.extend(&pointers);
        }
        self.0.insert(old.index, pointers);
        rewriter.push(op, Type::VOID, &operands)
    }
}
