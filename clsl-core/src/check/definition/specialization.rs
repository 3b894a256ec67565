//! `define-specialization`: a constant that is given its value when a pipeline is made.

use clsl_base::{Id, known};
use clsl_ir::ir::Role;

use crate::check::{Checked, Checker, Group, Origin, Resolved, Uniform, UniformKind};
use crate::definitions::{Definition, Namespace};
use crate::syntax::{Form, List};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn define_specialization(
        &mut self,
        definition: &Definition,
    ) -> Checked<Id<Uniform>> {
        let Some(([type_form, value], mut options)) = definition.rest.split() else {
            let usage = "(define-specialization +name+ type default [:id n] [documentation])";
            return Err(self.malformed(definition.form, "a specialization", usage).into());
        };
        let mut documentation = None;
        if let Some((before, last)) = options.split_last().filter(|_| options.len() % 2 == 1) {
            let (text, rest) = self.written().documentation(List::of(last));
            if rest.is_empty() {
                (options, documentation) = (before, text);
            }
        }
        let [id] = self.options(options, [known::KEY_ID], "a specialization")?;
        // WGSL allows no id above 65535.
        let pinned = id.map(|id| self.written_count(id, 0..=65535, "an `:id`")).transpose()?;
        let ty = self.any_type(type_form)?;
        if !ty.is_scalar() || ty.erased() != ty {
            let message =
                format!("a specialization is a scalar, and this is {}", self.lower.spell(ty));
            let help = match self.lower.records.enumerations.get(ty) {
                Some(_) => "make it a `:uint`, and compare it with `(uint (the type :member))`",
                None => {
                    "write `:bool`, or a type of integer or of float, and define one for each component"
                }
            };
            return Err(self.fault(type_form, message).help(help).into());
        }
        let argument = self.constant(value, "a specialization's default")?;
        let default =
            self.lower.expect(argument, ty, |_| "its default".into())?.value.as_constant();
        let default =
            default.ok_or_else(|| self.not_constant(value, "a specialization's default"))?;
        let (name, span) = (definition.name, self.span(definition.name_form));
        let origin = Origin::Uniform(Id::new(self.catalog.uniforms.len()));
        // Linking gives it the id that it has in a program.
        let role = Role::Specialization { id: self.catalog.uniforms.len() as u32, default };
        let global = self.catalog.add_global(&mut self.lower, name, ty, role, origin);
        Ok(self.catalog.uniforms.push(Uniform {
            name,
            span,
            rank: self.sources.rank(span),
            ty,
            group: Group::PUSH,
            fixed: None,
            kind: UniformKind::Specialization,
            is_scalar: false,
            alias: None,
            pinned,
            dynamic: false,
            is_filterable: true,
            buffers: None,
            stages: None,
            absence: None,
            is_absent: false,
            global,
            default: Some(default),
            documentation,
            metadata: None,
        }))
    }

    /// If `form` names a specialization that is used as a count, returns the specialization and its default.
    pub(in crate::check) fn specialized_count(
        &mut self,
        form: Form,
        most: u32,
        what: &str,
    ) -> Checked<Option<(Id<Uniform>, u32)>> {
        let definition = self.definitions.find_seen(Namespace::Variable, self.forms().node(form));
        let Some(Resolved::Uniform(id)) =
            definition.map(|(id, _)| self.require(id, Vec::new(), form)).transpose()?
        else {
            return Ok(None);
        };
        let Uniform { kind: UniformKind::Specialization, ty, default, .. } =
            self.catalog.uniforms[id]
        else {
            return Ok(None);
        };
        let count = default.and_then(|default| self.lower.module.constants.bits(default));
        match count.filter(|count| ty == Type::UINT && (1..=most.into()).contains(count)) {
            Some(count) => {
                self.context.uses.read(id);
                Ok(Some((id, count as u32)))
            }
            None => Err(self
                .fault(form, format!("this specialization cannot be {what}"))
                .help(format!("make it a `:uint` whose default is from 1 to {most}"))
                .into()),
        }
    }
}
