//! How a buffer's bytes are read: its `:layout`, and the other views of it that `:alias` declares.

use clsl_base::{Fault, Id, Symbol, known, words};
use clsl_ir::types::Layout;

use crate::check::{Checked, Checker, Group, Origin, Resolved, Uniform, UniformKind};
use crate::definitions::{Facet, Namespace};
use crate::syntax::{Form, List};

impl Checker<'_> {
    /// Whether the form after `:layout` is `:scalar`, or `None` if there is no such form. The only
    /// other layout allowed is `usual`.
    pub(in crate::check) fn is_scalar_layout(
        &self,
        form: Option<Form>,
        usual: Layout,
    ) -> Result<Option<bool>, Fault> {
        let Some(form) = form else { return Ok(None) };
        match self.keyword(form, "") {
            Ok(Layout::Scalar) => Ok(Some(true)),
            Ok(layout) if layout == usual => Ok(Some(false)),
            _ => Err(self
                .fault(
                    form,
                    format!("`{}` is not a layout that this can have", self.lower.brief(form)),
                )
                .help(format!("write `:scalar`, or leave `:layout` out for {usual}"))),
        }
    }

    /// Whether a uniform of `group`, with this form after `:layout`, is a buffer with the scalar layout.
    pub(super) fn has_scalar_layout(
        &self,
        form: Option<Form>,
        group: Group,
        kind: UniformKind,
    ) -> Result<bool, Fault> {
        let usual = match (kind, form) {
            (UniformKind::Storage(_), _) => Layout::Std430,
            (UniformKind::Buffer, _) => Layout::Std140,
            (_, None) => return Ok(false),
            (UniformKind::Member, Some(form)) => {
                let group = self.name(group.name);
                return Err(self
                    .fault(
                        form,
                        "this is a member of its group's block, which has one layout for all",
                    )
                    .help(format!(
                        "give the option to the group: `(define-group {group} :layout :scalar)`"
                    )));
            }
            (UniformKind::Handle(_) | UniformKind::Specialization, Some(form)) => {
                return Err(self
                    .fault(form, "only a buffer or a group has a `:layout`")
                    .help("remove it"));
            }
        };
        Ok(self.is_scalar_layout(form, usual)?.unwrap_or(group.is_scalar))
    }

    /// The storage buffer that `form` names after `:alias`. A member of the group `owner` may name
    /// only one of the `earlier` members, and any other uniform may also name one at top level.
    pub(super) fn aliased_buffer(
        &mut self,
        form: Form,
        owner: Option<Group>,
        earlier: &[Id<Uniform>],
    ) -> Checked<Id<Uniform>> {
        let name = self.forms().symbol(form);
        let mut found =
            earlier.iter().copied().find(|id| Some(self.catalog.uniforms[*id].name) == name);
        if let (None, None, Some(name)) = (found, owner, name)
            && let Some((definition, facet)) =
                self.definitions.find_facet(Namespace::Variable, name)
        {
            found = match (self.require(definition, Vec::new(), form)?, facet) {
                (Resolved::Uniform(uniform), _) => Some(uniform),
                (Resolved::Group(group), Facet::Slot(index)) => {
                    Some(self.catalog.groups[group].members[index as usize])
                }
                _ => None,
            };
        }
        let written = self.lower.brief(form);
        let Some(found) = found else {
            let names = earlier.iter().map(|id| self.name(self.catalog.uniforms[*id].name));
            let help = words::suggest(&written, names).unwrap_or_else(|| match owner {
                Some(_) => "declare the buffer earlier in this group".to_owned(),
                None => "declare the buffer first, after `&uniform` or at top level".to_owned(),
            });
            let message = format!("no storage buffer before this is named `{written}`");
            return Err(self.fault(form, message).help(help).into());
        };
        match self.catalog.uniforms[found] {
            Uniform { buffers: Some(_), .. } => Err(self
                .fault(
                    form,
                    format!("`{written}` is an array of buffers, which has no other views"),
                )
                .help(
                    "declare a second array, and bind the same buffers to it if they are only read",
                )
                .into()),
            Uniform { kind: UniformKind::Storage(_), alias, .. } => Ok(alias.unwrap_or(found)),
            Uniform { span, .. } => Err(self
                .fault(
                    form,
                    format!("only a storage buffer has other views, and `{written}` is none"),
                )
                .help("declare it with `:storage :read` or `:storage :read-write`")
                .note(span, "it is declared here")
                .into()),
        }
    }

    /// Declares an alias of `buffer`. The alias takes its group, its binding and its other options from that buffer.
    pub(super) fn alias(
        &mut self,
        buffer: Id<Uniform>,
        name: Symbol,
        name_form: Form,
        type_form: Form,
        options: List,
    ) -> Checked<Id<Uniform>> {
        let keys = [known::KEY_ALIAS, known::KEY_LAYOUT, known::KEY_STORAGE];
        let [_, layout, storage] = self.options(options, keys, "another view of a buffer")?;
        let (whole, ty) = (self.catalog.uniforms[buffer], self.any_type(type_form)?);
        if ty.is_handle() {
            let message = format!("{} cannot be a view of a buffer", self.lower.spell(ty));
            let help = "write the type that its bytes are read as, such as `(:array :uint)`";
            return Err(self.fault(type_form, message).help(help).into());
        }
        self.lower.check_has_bytes(ty, type_form, "a buffer")?;
        self.check_targets(ty, type_form)?;
        let access = storage.map(|form| self.storage_access(form)).transpose()?;
        let kind = access.map_or(whole.kind, UniformKind::Storage);
        if let Some(form) = storage.filter(|_| kind.is_writable() && !whole.kind.is_writable()) {
            let message =
                format!("`{}` can only be read, and so can each view of it", self.name(whole.name));
            let fault = self.fault(form, message).help("declare it with `:storage :read-write`");
            return Err(fault.note(whole.span, "it is declared here").into());
        }
        let is_scalar = self.is_scalar_layout(layout, Layout::Std430)?.unwrap_or(whole.is_scalar);
        let (shared, span) = (self.lower.module.globals[whole.global], self.span(name_form));
        let origin = Origin::Uniform(Id::new(self.catalog.uniforms.len()));
        let global = self.catalog.add_global(&mut self.lower, name, ty, shared.role, origin);
        self.lower.module.globals[global].coherence = shared.coherence;
        Ok(self.catalog.uniforms.push(Uniform {
            name,
            span,
            rank: self.sources.rank(span),
            ty,
            fixed: None,
            kind,
            is_scalar,
            alias: Some(buffer),
            pinned: None,
            stages: None,
            global,
            documentation: None,
            metadata: None,
            ..whole
        }))
    }
}
