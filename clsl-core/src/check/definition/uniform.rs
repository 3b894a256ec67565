//! What shaders read from bind groups: `define-uniform`, and the parameters after `&uniform`.

use clsl_base::{DiagnosticKind, Fault, Id, Symbol, known, limits};
use clsl_ir::ir::{Binding, Coherence, Constant, Role};
use clsl_ir::types::{Image, Layout};
use clsl_types::{Access, ImageFormat};

use super::descriptors::DESCRIPTORS;
use crate::check::{Checked, Checker, Group, Origin, Uniform, UniformKind};
use crate::definitions::Definition;
use crate::syntax::{Form, List};
use crate::types::{Type, TypeKind};

/// How many descriptors a resource has.
#[derive(Clone, Copy)]
enum Length {
    Single,
    Fixed(u32),
    Specialized(Id<Uniform>),
    Open,
}

const KEYS: [Symbol; 17] = [
    known::KEY_COHERENT,
    known::KEY_GROUP,
    known::KEY_STORAGE,
    known::KEY_FORMAT,
    known::KEY_ACCESS,
    known::KEY_VALUE,
    known::KEY_DOCUMENTATION,
    known::KEY_METADATA,
    known::KEY_BINDING,
    known::KEY_DYNAMIC,
    known::KEY_WHEN,
    known::KEY_STAGES,
    known::KEY_FILTERABLE,
    known::KEY_LAYOUT,
    known::KEY_ALIAS,
    known::KEY_COUNT,
    known::KEY_ATTACHMENT,
];

impl Checker<'_> {
    pub(super) fn define_uniform(&mut self, definition: &Definition) -> Checked<Id<Uniform>> {
        let Some((type_form, options)) = definition.rest.split_first() else {
            return Err(self
                .malformed(
                    definition.form,
                    "a uniform",
                    "(define-uniform *name* type [option value] ...)",
                )
                .into());
        };
        self.uniform((None, &[]), definition.name, definition.name_form, type_form, options)
    }

    /// `owner` is the group that is being defined, if this is one of its members. `earlier` are the
    /// uniforms before it, in that group or in its shader's parameters.
    pub(super) fn uniform(
        &mut self,
        (owner, earlier): (Option<Group>, &[Id<Uniform>]),
        name: Symbol,
        name_form: Form,
        type_form: Form,
        options: List,
    ) -> Checked<Id<Uniform>> {
        let [
            coherent,
            group_form,
            storage,
            format,
            access,
            value,
            documentation,
            metadata,
            binding,
            dynamic,
            when,
            stages,
            filterable,
            layout,
            alias,
            count,
            attachment,
        ] = self.options(options, KEYS, "a uniform")?;
        if let Some(target) = alias {
            let buffer = self.aliased_buffer(target, owner, earlier)?;
            return self.alias(buffer, name, name_form, type_form, options);
        }
        let group = match (owner, group_form) {
            (Some(_), Some(form)) => {
                return Err(self
                    .fault(form, "a member is in the group that holds it")
                    .help("remove `:group`")
                    .into());
            }
            (Some(owner), None) => owner,
            (None, _) => self.open_group(group_form, name_form)?,
        };
        if let (None, Some(form)) = (owner, stages) {
            return Err(self
                .fault(form, "only a member of a `define-group` has `:stages`")
                .help("remove it: any other uniform is seen by the stages that declare or read it")
                .into());
        }
        let stages = stages.map(|form| self.visible_stages(form)).transpose()?;
        let absence = self.absence(when)?;
        let (written, length) = self.resource_type(type_form)?;
        let (ty, kind) = match (written.kind(), storage, format.or(access)) {
            (
                TypeKind::Texture(_)
                | TypeKind::Sampler { .. }
                | TypeKind::Scene
                | TypeKind::Image(_),
                Some(storage),
                _,
            ) => {
                let message = format!("{} cannot be a storage buffer", self.lower.spell(written));
                return Err(self
                    .fault(storage, message)
                    .help("remove `:storage`; an image takes `:access`")
                    .into());
            }
            (TypeKind::Image(image), ..) => {
                let access =
                    self.optional_keyword(access, "an access")?.unwrap_or(Access::ReadWrite);
                (self.formatted_image(image, type_form, format)?, UniformKind::Handle(access))
            }
            (_, _, Some(option)) => {
                let message = format!(
                    "`:format` and `:access` are for storage images, and this is {}",
                    self.lower.spell(written)
                );
                return Err(self
                    .fault(option, message)
                    .help("remove it; a storage buffer's access follows `:storage`")
                    .into());
            }
            (TypeKind::Texture(_) | TypeKind::Sampler { .. } | TypeKind::Scene, ..) => {
                (written, UniformKind::Handle(Access::Read))
            }
            (_, Some(storage), _) if self.forms().symbol(storage) == Some(known::KEY_UNIFORM) => {
                (self.uniform_buffer_type(written, type_form)?, UniformKind::Buffer)
            }
            (_, Some(storage), _) => (written, UniformKind::Storage(self.storage_access(storage)?)),
            (_, None, _) => (
                self.lower.check_value_type(written, type_form, "a member of a uniform block")?,
                UniformKind::Member,
            ),
        };
        self.lower.check_has_bytes(ty, type_form, "a buffer")?;
        self.check_targets(ty, type_form)?;
        self.lower.check_no_cooperative(ty, type_form, "a buffer")?;
        if group.set.is_none() && kind != UniformKind::Member {
            return Err(self
                .fault(
                    group_form.unwrap_or(name_form),
                    "push constants are plain values, never a texture or a buffer",
                )
                .help("put this in another group, and push an index if one is needed")
                .into());
        }
        if let (Some(form), UniformKind::Member) = (binding, kind) {
            return Err(self
                .fault(form, "this is a member of its group's block, which is always at binding 0")
                .help("remove `:binding`")
                .into());
        }
        let pinned =
            binding.map(|form| self.written_count(form, 0..=65_535, "a binding")).transpose()?;
        let dynamic = self.dynamic(dynamic, group, kind)?;
        let default = value.map(|value| self.default_value(value, ty, kind)).transpose()?.flatten();
        if let Some(form) = documentation.filter(|form| self.forms().string(*form).is_none()) {
            return Err(self
                .fault(form, "`:documentation` must be a string")
                .help("put it in double quotes")
                .into());
        }
        let is_shared =
            matches!(kind, UniformKind::Storage(_)) || matches!(ty.kind(), TypeKind::Image(_));
        if let Some(form) = coherent.filter(|_| !is_shared) {
            return Err(self
                .fault(form, "only a storage buffer or a storage image is `:coherent`")
                .help("remove it")
                .into());
        }
        let coherence = Coherence::declared(self.switch_option(coherent, ":coherent")?);
        let is_filterable = self.filterable(filterable, ty)?;
        let is_scalar = self.has_scalar_layout(layout, group, kind)?;
        let buffers = count.map(|form| self.buffer_count(form, kind, dynamic)).transpose()?;
        let attachment = self.attachment(attachment, ty, type_form)?;
        let ty = match length {
            Length::Single => ty,
            Length::Fixed(length) => self.lower.array(ty, Some(length)),
            Length::Specialized(_) | Length::Open => self.lower.array(ty, None),
        };
        if let Length::Specialized(count) = length {
            self.catalog
                .specialized_lengths
                .insert(Id::new(self.lower.module.globals.len()), count);
        }
        let role = match kind {
            UniformKind::Member | UniformKind::Specialization => {
                group.set.map_or(Role::Push, |_| Role::Uniform(Binding::default()))
            }
            UniformKind::Buffer => Role::Uniform(Binding::default()),
            UniformKind::Storage(access) => Role::Storage(Binding::default(), access),
            UniformKind::Handle(access) => Role::Handle(Binding::default(), access),
        };
        let origin = Origin::Uniform(Id::new(self.catalog.uniforms.len()));
        // With no length, an array of buffers is a place and never a value.
        let whole = if buffers.is_some() { self.lower.array(ty, None) } else { ty };
        let global = self.catalog.add_global(&mut self.lower, name, whole, role, origin);
        self.lower.module.globals[global].attachment = attachment;
        self.lower.module.globals[global].coherence = coherence;
        let (span, metadata) =
            (self.span(name_form), metadata.map(|form| self.forms().quoted(form).unwrap_or(form)));
        Ok(self.catalog.uniforms.push(Uniform {
            name,
            span,
            rank: self.sources.rank(span),
            ty,
            group,
            fixed: None,
            kind,
            is_scalar,
            alias: None,
            buffers,
            pinned,
            dynamic,
            is_filterable,
            stages,
            absence,
            is_absent: absence.is_some(),
            global,
            default,
            documentation,
            metadata,
        }))
    }

    /// Resolves a resource's type. For an array of textures, samplers or images, it returns the
    /// element type and the length.
    fn resource_type(&mut self, form: Form) -> Checked<(Type, Length)> {
        let array = self.forms().call_of(form, known::KEY_ARRAY).and_then(List::split_first);
        if let Some((element_form, rest)) = array.filter(|(_, rest)| rest.len() <= 1)
            && self.forms().symbol(element_form).is_some()
            && let element = self.any_type(element_form)?
            && element.ir().makes_arrays()
        {
            let Some(length) = rest.get(0) else { return Ok((element, Length::Open)) };
            let what = "the length of an array of textures or images";
            return Ok(match self.specialized_count(length, DESCRIPTORS, what)? {
                Some((count, _)) => (element, Length::Specialized(count)),
                None => {
                    (element, Length::Fixed(self.written_count(length, 1..=DESCRIPTORS, what)?))
                }
            });
        }
        Ok((self.any_type(form)?, Length::Single))
    }

    fn uniform_buffer_type(&self, ty: Type, form: Form) -> Result<Type, Fault> {
        self.lower.check_value_type(ty, form, "a uniform buffer")?;
        if self.types().size(ty, Layout::Std140) <= limits::TYPE_SIZE {
            return Ok(ty);
        }
        Err(self
            .fault(form, "this uniform buffer is too large: the limit is 2 GiB")
            .kind(DiagnosticKind::Limit)
            .help("make it a storage buffer, with `:storage :read`"))
    }

    /// Checks the `:filterable` option of a resource of the type `ty`.
    fn filterable(&self, form: Option<Form>, ty: Type) -> Result<bool, Fault> {
        let Some(option) = form else { return Ok(true) };
        if matches!(ty.kind(), TypeKind::Texture(_) | TypeKind::Sampler { .. }) {
            return self.switch_option(form, ":filterable");
        }
        let message = format!(
            "only a texture or a sampler is `:filterable`, and this is {}",
            self.lower.spell(ty)
        );
        Err(self.fault(option, message).help("remove it"))
    }

    pub(super) fn storage_access(&self, form: Form) -> Result<Access, Fault> {
        let access = self.keyword(form, "").ok().filter(|access| *access != Access::Write);
        access.ok_or_else(|| {
            let message = format!("`{}` is not a storage buffer's access", self.lower.brief(form));
            self.fault(form, message)
                .help("write `:read` or `:read-write`, or `:uniform` for a uniform buffer")
        })
    }

    fn formatted_image(
        &self,
        image: Image,
        type_form: Form,
        format: Option<Form>,
    ) -> Result<Type, Fault> {
        let Some(form) = format else {
            let example = ImageFormat::ALL
                .iter()
                .find(|format| format.kind() == image.kind && format.channels() == 4);
            let help = example.map(|format| format!("add one, as in `:format :{}`", format.name()));
            return Err(self
                .fault(type_form, "a storage image needs the `:format` of its texels")
                .maybe_help(help));
        };
        if self.forms().symbol(form) == Some(known::KEY_ANY) {
            return Ok(Type::plain(image.ty()));
        }
        let format: ImageFormat = self.keyword(form, "an image's format")?;
        if format.kind() == image.kind {
            return Ok(Type::plain(Image { format: Some(format), ..image }.ty()));
        }
        let (written, fitting) = (
            self.lower.spell(Type::plain(image.ty())),
            self.lower.spell(Type::plain(Image { kind: format.kind(), ..image }.ty())),
        );
        Err(self
            .fault(form, format!("`:{}` holds other numbers than {written} does", format.name()))
            .help(format!("write the type {fitting}, or choose another format")))
    }

    fn default_value(
        &mut self,
        form: Form,
        ty: Type,
        kind: UniformKind,
    ) -> Checked<Option<Id<Constant>>> {
        if kind != UniformKind::Member {
            return Err(self
                .fault(form, "only a member of a uniform block has a `:value`")
                .help("remove it")
                .into());
        }
        if self.types().has_address(ty) {
            let fault =
                self.fault(form, "only the host knows an address, so this can have no `:value`");
            return Err(fault
                .help("remove it: in Rust, a pointer or a slice is null by default")
                .into());
        }
        // The size is limited because the reflection lists every number of the default.
        let size = self.types().size(ty, Layout::Std430);
        if size > limits::VALUE_SIZE {
            return Err(self
                .fault(form, "this `:value` is larger than the limit of 1 MiB")
                .kind(DiagnosticKind::Limit)
                .help("remove it, and fill the buffer from the host")
                .into());
        }
        self.count_forms(size as u32 / 4, form)?;
        Ok(self.constant_of_type(form, ty, "a uniform's `:value`")?.value.as_constant())
    }
}
