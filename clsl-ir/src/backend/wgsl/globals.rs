//! Declares global variables and resources.

use clsl_base::Id;
use clsl_types::{Access, Feature};

use super::constants::{float_literal, literal};
use super::memory::Pointee;
use super::stored::{Form, Stored};
use super::types::{array, numeric, sampler, sampler_of};
use super::{Section, Writer, entry, refusals};
use crate::backend::text::{Printed, unsupported};
use crate::ir::{Binding, BuiltIn, Coherence, Global, Role};
use crate::types::Type;

fn attributes(at: Binding) -> String {
    format!("@group({}) @binding({})", at.group, at.number)
}

impl Writer<'_> {
    /// Declares a global if it is new, readies it for this function, and gives its name.
    pub(super) fn use_global(&mut self, id: Id<Global>) -> Printed {
        let global = &self.module.globals[id];
        let stored = self.forms.of_global(id);
        if !self.globals.contains_key(&id) {
            let name = self.declare_global(id, stored)?;
            let contents = match global.role {
                Role::Push => self.convert_stored(stored, &name)?,
                // Hide the override behind a call. WGSL would evaluate an expression of overrides at pipeline creation,
                // and might reject it.
                Role::Specialization { .. } => {
                    format!(
                        "{}({name})",
                        self.helper("late", global.ty, &[numeric(global.ty)], "return clsl_a;")?
                    )
                }
                Role::Input(_)
                | Role::Output(_)
                | Role::Uniform(_)
                | Role::Storage(..)
                | Role::Handle(..)
                | Role::Workgroup { .. }
                | Role::Private(_) => name.clone(),
            };
            self.globals.insert(id, (name, contents));
        }
        let name = self.globals[&id].0.clone();
        if matches!(stored.form, Form::Std140 | Form::Atomic(_)) {
            self.places.insert(
                name.clone(),
                Pointee { stored, template: name.clone(), indexes: Vec::new() },
            );
        }
        Ok(name)
    }

    /// The binding number of the sampler of the texture at `at`. A standalone IR module has no reflection, so the
    /// number is then computed from the module's own resources.
    fn sampler_number(&self, at: Binding) -> u32 {
        self.sampler_numbers.at(at.group, at.number).unwrap_or_else(|| {
            let (mut last, mut earlier) = (at.number, 0);
            for (_, global) in self.module.globals.iter() {
                if let Role::Uniform(own) | Role::Storage(own, _) | Role::Handle(own, _) =
                    global.role
                    && own.group == at.group
                {
                    let has_sampler = sampler(self.module.types.element(global.ty)).is_some();
                    last = last.max(own.number);
                    earlier += u32::from(has_sampler && own.number < at.number);
                }
            }
            last.saturating_add(1 + earlier)
        })
    }

    fn is_one_dimensional(&self) -> bool {
        let Some(workgroup_size) = self.entry.execution.workgroup_size() else { return true };
        workgroup_size[1..] == [1, 1] && self.entry.specialized_size[1..] == [None, None]
    }

    fn declare_global(&mut self, id: Id<Global>, stored: Stored) -> Printed {
        let (global, stage) = (&self.module.globals[id], self.entry.execution.stage());
        let own = self.module.names.name(global.name);
        self.check_numbers_of(global)?;
        if let Some(built_in) = global.built_in() {
            entry::built_in_name(built_in, stage)?;
            if matches!(built_in, BuiltIn::SubgroupInvocationId | BuiltIn::SubgroupId)
                && !self.is_one_dimensional()
            {
                let message = format!(
                    "WGSL has no built-in `{}` in a workgroup of several rows, in wgpu",
                    crate::types::Keywords::name(built_in)
                );
                return Err(unsupported(None, message, "give the workgroup a size along x alone"));
            }
        }
        let ty = match global.role {
            Role::Handle(_, access) => self.ty_with(global.ty, access)?,
            Role::Uniform(at) | Role::Storage(at, _) if global.is_buffer_array() => {
                refusals::array_in_group(self.layout, at, own)?;
                self.program.directives.insert("enable wgpu_binding_array");
                format!("binding_{}", self.stored_type(stored)?)
            }
            Role::Input(_)
            | Role::Output(_)
            | Role::Uniform(_)
            | Role::Storage(..)
            | Role::Push
            | Role::Specialization { .. }
            | Role::Workgroup { .. }
            | Role::Private(_) => self.stored_type(stored)?,
        };
        if let Role::Storage(_, access) | Role::Handle(_, access) = global.role
            && access.writes()
        {
            stage.facts().stores.into_iter().for_each(|feature| self.need(feature));
        }
        let (section, head, value) = match global.role {
            Role::Input(_) => {
                return Ok(self.program.names.outer(
                    format!("input {own} {:?}", global.built_in().ok_or((stage, id.index()))),
                    Some(own),
                ));
            }
            Role::Output(_) if stage.facts().sets_outputs_by_index => {
                return Ok(super::meshes::MESH.to_owned());
            }
            Role::Output(_) => (Section::Variables, "var<private>".to_owned(), None),
            Role::Private(first) => {
                let first = self.spell_constant(first)?;
                (
                    Section::Variables,
                    "var<private>".to_owned(),
                    first.is_const.then_some(first.text),
                )
            }
            Role::Workgroup { .. } if global.task_payload.is_some() => {
                (Section::Variables, "var<task_payload>".to_owned(), None)
            }
            Role::Workgroup { .. } => (Section::Variables, "var<workgroup>".to_owned(), None),
            Role::Push => (Section::Resources, "var<immediate>".to_owned(), None),
            Role::Uniform(at) => (Section::Resources, attributes(at) + " var<uniform>", None),
            Role::Storage(at, access) => {
                let access = if access == Access::Read { "read" } else { "read_write" };
                let coherent = match global.coherence {
                    Coherence::None => "",
                    // Ray stages have no fence, so only `@volatile` keeps a value from being reused across a trace.
                    _ if stage.facts().is_of_rays => " @coherent @volatile",
                    Coherence::Workgroup | Coherence::Device => " @coherent",
                };
                if global.coherence != Coherence::None {
                    self.need(Feature::CoherentBuffers);
                }
                (
                    Section::Resources,
                    format!("{}{coherent} var<storage, {access}>", attributes(at)),
                    None,
                )
            }
            Role::Handle(..) if global.coherence != Coherence::None => {
                let message =
                    format!("WGSL has no coherent access to an image, which `{own}` asks for");
                return Err(unsupported(
                    None,
                    message,
                    "keep what invocations share in a storage buffer",
                ));
            }
            Role::Handle(at, _) if global.ty.is_array() => {
                refusals::array_in_group(self.layout, at, own)?;
                (Section::Resources, attributes(at) + " var", None)
            }
            Role::Handle(at, _) => (Section::Resources, attributes(at) + " var", None),
            Role::Specialization { id, default } => {
                let value = override_value(
                    own,
                    global.ty,
                    self.module.constants.bits(default).unwrap_or(0),
                )?;
                (Section::Constants, format!("@id({id}) override"), Some(value))
            }
        };
        let rest = value.map_or_else(|| format!("{ty};"), |value| format!("{ty} = {value};"));
        let owner = matches!(section, Section::Variables).then_some((stage, id.index()));
        let name = self.program.names.outer(format!("{head} {own} {rest} {owner:?}"), Some(own));
        self.declare(section, &name, &format!("{head} {name}: {rest}"));
        if let (Role::Handle(at, _), Some(ty)) =
            (global.role, sampler(self.module.types.element(global.ty)))
        {
            let whole = self.module.types.as_array(global.ty);
            let ty = whole.map_or_else(
                || ty.to_owned(),
                |whole| format!("binding_{}", array(ty, whole.length)),
            );
            let (at, name) = (Binding { number: self.sampler_number(at), ..at }, sampler_of(&name));
            self.declare(section, &name, &format!("{} var {name}: {ty};", attributes(at)));
        }
        Ok(name)
    }
}

fn override_value(name: &str, ty: Type, bits: u64) -> Printed {
    let float = ty.scalar().map_or(0.0, |scalar| scalar.float(bits));
    let spell =
        || if ty == Type::HALF { format!("{float:?}h") } else { float_literal(float as f32) };
    literal(ty, bits).or_else(|| float.is_finite().then(spell)).ok_or_else(|| {
        let message = format!("WGSL's overrides are finite, and the default of `{name}` is not");
        unsupported(None, message, "give it a finite default")
    })
}
