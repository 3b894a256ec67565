//! Refuses the types that a variable or a buffer cannot hold.

use clsl_base::Fault;
use clsl_ir::ir::{Module, Op, Value, lengths};
use clsl_ir::types::Formula;

use super::{Lower, Typed};
use crate::syntax::Form;
use crate::types::{Scalar, Type};

impl Lower<'_> {
    /// Refuses a type that cannot be a value. `what` names the holder in errors, such as "a variable".
    pub fn check_value_type(&self, ty: Type, form: Form, what: &str) -> Result<Type, Fault> {
        let help = match self.types().is_sized(ty) {
            _ if ty == Type::SCENE => {
                "declare each scene by itself, after `&uniform`; one scene can hold many instances"
            }
            _ if ty.is_handle() => "a texture or an image is no value: declare it after `&uniform`",
            true => return Ok(ty),
            false => {
                "only a storage buffer holds an array with no length: give it one, or declare it after `&uniform` with `:storage`"
            }
        };
        Err(self.fault(form, format!("{what} cannot have the type {}", self.spell(ty))).help(help))
    }

    /// Refuses a cooperative matrix, or an array of them. `holder` names the container in errors, such as "a buffer".
    pub fn check_no_cooperative(&self, ty: Type, form: Form, holder: &str) -> Result<(), Fault> {
        if !self.module.types.has_cooperative(ty.ir()) {
            return Ok(());
        }
        Err(self
            .fault(form, format!("a cooperative matrix is spread over a subgroup, so it cannot be in {holder}"))
            .help("keep it in a variable, and move its elements with `cooperative-load` and `cooperative-store`"))
    }

    /// Refuses a type whose size depends on specializations. `holder` names the container in
    /// errors, such as "a buffer".
    pub fn check_unspecialized(&self, ty: Type, form: Form, holder: &str) -> Result<(), Fault> {
        if !self.types().is_specialized(ty) {
            return Ok(());
        }
        Err(self
            .fault(form, format!("an array whose length is specialized cannot be in {holder}"))
            .help(
                "give it a constant length, or keep it in a shared or a local variable of its own",
            ))
    }

    /// The `:uint` that a formula of specializations gives.
    pub fn formula(&mut self, formula: Formula) -> Typed {
        Typed { value: lengths::compute(self, formula), ty: Type::UINT }
    }

    /// Refuses a type whose layout in memory the host cannot know. `holder` names the container in
    /// errors, such as "a buffer".
    pub fn check_has_bytes(&self, ty: Type, form: Form, holder: &str) -> Result<(), Fault> {
        self.check_unspecialized(ty, form, holder)?;
        if !self.types().scalars(ty).contains(Scalar::Bool) {
            return Ok(());
        }
        let inside = if ty == Type::BOOL {
            String::new()
        } else {
            format!(", and {} holds one", self.spell(ty))
        };
        Err(self
            .fault(form, format!("a `:bool` has no bytes, so it cannot be in {holder}{inside}"))
            .help("write `:uint`, and test it with `plusp`"))
    }
}

impl lengths::Emitter for Lower<'_> {
    fn module(&mut self) -> &mut Module {
        self.module
    }

    fn emit(&mut self, op: Op, ty: clsl_ir::types::Type, operands: &[Value]) -> Value {
        self.builder.push(op, ty, operands)
    }
}
