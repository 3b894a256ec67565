//! The forms that stand at top level.

mod addresses;
mod buffers;
mod constant;
mod descriptors;
mod enumeration;
mod formula;
mod function;
mod group;

mod input;
mod inspect;

mod lengths;
#[cfg(feature = "eval")]
mod lone;
mod mesh;
mod option;
mod program;
mod qualifiers;
mod rays;
mod shader;
mod specialization;
mod stage;
mod state;
mod types;
mod unbound;
mod uniform;
mod uniformity;
mod variants;

use clsl_base::Id;

use super::schedule::Operand;
use super::{Checked, Checker, Resolved};
use crate::definitions::{Definition, DefinitionKind};
use crate::expand::macro_definition;
use crate::lisp::Interpreter;
use crate::syntax::Form;

pub(super) use lengths::WrittenLength;

impl Checker<'_> {
    /// `types` are the operands of the call that a function is checked for.
    pub(super) fn definition(
        &mut self,
        id: Id<Definition>,
        types: &[Operand],
    ) -> Checked<Resolved> {
        let definition = self.definitions.all[id];
        Ok(match definition.kind {
            DefinitionKind::Function if types.is_empty() && self.is_generic(&definition) => {
                self.context.is_outline = true;
                let outline = self.define_function(id, types);
                self.recover(outline);
                Resolved::Generic
            }
            DefinitionKind::Function => Resolved::Function(self.define_function(id, types)?),
            DefinitionKind::Shader => Resolved::Shader(self.define_shader(id)?),
            DefinitionKind::Program => Resolved::Program(self.define_program(&definition)?),
            DefinitionKind::Struct => Resolved::Type(self.define_struct(&definition)?),
            DefinitionKind::TypeAlias => Resolved::Type(self.define_type_alias(&definition)?),
            DefinitionKind::Uniform => Resolved::Uniform(self.define_uniform(&definition)?),
            DefinitionKind::Group => Resolved::Group(self.define_group(id)?),
            DefinitionKind::Specialization => {
                Resolved::Uniform(self.define_specialization(&definition)?)
            }
            DefinitionKind::Option => Resolved::Option(self.define_option(id)?),
            DefinitionKind::Enum | DefinitionKind::Flags => {
                Resolved::Type(self.define_enum(&definition)?)
            }
            DefinitionKind::Variable => Resolved::Global(self.define_variable(&definition)?),
            DefinitionKind::Shared => Resolved::Global(self.define_shared(&definition)?),
            DefinitionKind::SymbolMacro => {
                let usage = "(define-symbol-macro name form)";
                let [expansion] = (definition.rest.exactly())
                    .ok_or_else(|| self.malformed(definition.form, "a symbol macro", usage))?;
                Resolved::SymbolMacro(expansion)
            }
            DefinitionKind::Constant => self.define_constant(id)?,
            DefinitionKind::LispFunction if self.has_typed_parameter(&definition) => {
                let message = "`defun` defines a Lisp helper for macro bodies, whose parameters have no types";
                return Err(self
                    .fault(definition.name_form, message)
                    .help("write `define-function` for shader code")
                    .into());
            }
            DefinitionKind::Macro | DefinitionKind::LispFunction => {
                macro_definition(
                    self.written(),
                    definition.name,
                    definition.form,
                    definition.rest,
                )?;
                Resolved::Lisp
            }
            DefinitionKind::LispVariable => {
                let span = self.span(definition.name_form);
                Interpreter::check_global_name(self.name(definition.name), span)?;
                self.documented_value(&definition, "(defparameter name value [documentation])")?;
                Resolved::Lisp
            }
        })
    }

    fn has_typed_parameter(&self, definition: &Definition) -> bool {
        let first = definition.rest.get(0).and_then(|list| self.forms().list(list)?.get(0));
        first.and_then(|parameter| self.forms().call(parameter)).is_some()
    }

    /// The one form after a definition's name, which a documentation string may follow.
    fn documented_value(&self, definition: &Definition, usage: &str) -> Checked<Form> {
        match definition.rest.split_first() {
            Some((value, rest)) if self.written().documentation(rest).1.is_empty() => Ok(value),
            _ => Err(self.malformed(definition.form, "this definition", usage).into()),
        }
    }
}
