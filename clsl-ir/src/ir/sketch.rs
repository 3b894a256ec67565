//! Writes small linked modules by hand, for the tests of the verifier and the back ends.

use clsl_base::Span;
use clsl_types::Stage;

use super::{Binding, EntryPoint, Execution, Function, Global, Local, Module, Op, Role, Value};
use crate::types::Type;

pub const COMPUTE: Execution = Execution::Workgroups(Stage::Compute, [1; 3]);

pub struct Sketch {
    pub module: Module,
    /// The function being written, which is the entry point unless another is started.
    pub function: Function,
}

#[expect(clippy::new_without_default, reason = "only tests make one")]
impl Sketch {
    pub fn new() -> Self {
        let mut module = Module::default();
        Self { function: Function::new(module.names.intern("main")), module }
    }

    pub fn add(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.function.push(op, ty, operands, Span::default())
    }

    pub fn statement(&mut self, op: Op, operands: &[Value]) -> Value {
        self.add(op, Type::VOID, operands)
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.add(Op::Load, self.type_of(pointer).pointee(), &[pointer])
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_of(&self.function, value)
    }

    /// A scalar, a vector or a matrix with these bits in every component.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let scalar = self.module.constants.scalar(ty.component(), bits);
        Value::constant(self.module.constants.splat(ty, scalar))
    }

    pub fn local(&mut self, ty: Type) -> Value {
        self.function.locals.push(Local { name: None, ty, initial: None });
        Value::local(self.function.locals.len() - 1)
    }

    pub fn global(&mut self, name: &str, ty: Type, role: Role) -> Value {
        let name = self.module.names.intern(name);
        Value::global(self.module.globals.push(Global::new(name, ty, role)))
    }

    /// A binding that no global has yet.
    pub fn binding(&self) -> Binding {
        Binding { group: 0, number: self.module.globals.len() as u32 }
    }

    /// Ends the function as it is, and starts another.
    pub fn end_function(&mut self) -> Value {
        let next = Function::new(self.function.name);
        Value::function(self.module.functions.push(std::mem::replace(&mut self.function, next)))
    }

    /// Ends the function with a return, and makes it the entry point.
    pub fn finish(mut self, execution: Execution) -> Module {
        self.statement(Op::Return, &[]);
        let function = self.module.functions.push(self.function);
        let (round_to_nearest, preserve_specials) = Default::default();
        self.module.entry = Some(EntryPoint {
            function,
            specialized_size: [None; 3],
            execution,
            round_to_nearest,
            preserve_specials,
        });
        self.module
    }
}
