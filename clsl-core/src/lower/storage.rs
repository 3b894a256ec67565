//! Refuses the types that a variable or a buffer cannot hold.

use clsl_base::Fault;

use super::Lower;
use crate::syntax::Form;
use crate::types::{Scalar, Type};

impl Lower<'_> {
    /// Refuses a type that no value has. `what` is as in "a variable".
    pub fn check_value_type(&self, ty: Type, form: Form, what: &str) -> Result<Type, Fault> {
        let help = match self.types().is_sized(ty) {
            _ if ty.is_handle() => "a texture or an image is no value: declare it after `&uniform`",
            true => return Ok(ty),
            false => {
                "only a storage buffer holds an array with no length: give it one, or declare it after `&uniform` with `:storage`"
            }
        };
        Err(self.fault(form, format!("{what} cannot have the type {}", self.spell(ty))).help(help))
    }

    /// Refuses a cooperative matrix, or an array of them. `holder` is as in "a buffer".
    pub fn check_no_cooperative(&self, ty: Type, form: Form, holder: &str) -> Result<(), Fault> {
        if !self.module.types.has_cooperative(ty.ir()) {
            return Ok(());
        }
        Err(self
            .fault(form, format!("a cooperative matrix is spread over a subgroup, so it cannot be in {holder}"))
            .help("keep it in a variable, and move its elements with `cooperative-load` and `cooperative-store`"))
    }

    /// Refuses a type that holds a `:bool`. `holder` is as in "a buffer".
    pub fn check_no_bool(&self, ty: Type, form: Form, holder: &str) -> Result<(), Fault> {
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
