//! The options of arrays of buffers and of subpass inputs.

use clsl_base::{Fault, Id};
use clsl_ir::types::SampleKind;
use clsl_types::Stage;

use crate::check::{BufferCount, Checked, Checker, Uniform, UniformKind};
use crate::syntax::Form;
use crate::types::{Type, TypeKind};

/// The maximum length of an array of descriptors.
pub(super) const DESCRIPTORS: u32 = 1 << 20;

impl Checker<'_> {
    /// Checks a resource's `:count` option. `is_dynamic` says whether the resource has a dynamic offset.
    pub(super) fn buffer_count(
        &mut self,
        form: Form,
        kind: UniformKind,
        is_dynamic: bool,
    ) -> Checked<BufferCount> {
        if !matches!(kind, UniformKind::Storage(_) | UniformKind::Buffer) {
            let help = "add `:storage`; an array of anything else is written `(:array type n)`";
            return Err(self
                .fault(form, "only an array of buffers has a `:count`")
                .help(help)
                .into());
        }
        if is_dynamic {
            return Err(self
                .fault(form, "an array of buffers has no dynamic offsets")
                .help("remove `:dynamic`")
                .into());
        }
        Ok(match self.specialized_count(form, DESCRIPTORS, "`:count`")? {
            Some((count, _)) => BufferCount::Specialized(count),
            None => BufferCount::Fixed(self.written_count(form, 1..=DESCRIPTORS, "`:count`")?),
        })
    }

    /// Checks the `:attachment` option of a resource whose type `ty` is written at `type_form`.
    pub(super) fn attachment(
        &mut self,
        form: Option<Form>,
        ty: Type,
        type_form: Form,
    ) -> Checked<Option<u32>> {
        let fault = match (form, ty.ir().is_subpass_input()) {
            (None, false) => return Ok(None),
            (Some(form), true) => {
                self.catalog.has_subpass_inputs = true;
                return Ok(Some(self.written_count(form, 0..=255, "`:attachment`")?));
            }
            (Some(form), false) => {
                self.fault(form, "only a subpass input has an `:attachment`").help("remove it")
            }
            (None, true) => self
                .fault(
                    type_form,
                    "a subpass input needs its position among the subpass's input attachments",
                )
                .help("add it, as in `:attachment 0`"),
        };
        Err(fault.into())
    }

    /// Checks the subpass inputs that a shader of `stage` reads, or has among its `declared` uniforms.
    pub(super) fn check_subpass_inputs(
        &self,
        stage: Stage,
        declared: &[Id<Uniform>],
    ) -> Result<(), Fault> {
        let mut earlier = Vec::<(_, &Uniform)>::new();
        for id in declared.iter().copied().chain(self.context.uses.all_uniforms(self.catalog)) {
            let own = &self.catalog.uniforms[id];
            let attachment =
                self.lower.module.globals[own.global].attachment.filter(|_| !own.is_absent);
            let (Some(attachment), TypeKind::Texture(texture)) = (attachment, own.ty.kind()) else {
                continue;
            };
            let name = self.name(own.name);
            if stage != Stage::Fragment {
                let message =
                    format!("`{name}` is a subpass input, which a {stage} shader cannot have");
                return Err(Fault::new(own.span, message).help("leave it to the fragment shader"));
            }
            // One attachment may be declared twice: as floats for its depth, and as integers for its stencil.
            let key = (attachment, texture.kind == SampleKind::Float);
            if let Some((_, other)) =
                earlier.iter().find(|(known, other)| *known == key && other.name != own.name)
            {
                let message = format!(
                    "`{name}` and `{}` are both the attachment {attachment}",
                    self.name(other.name)
                );
                let fault = Fault::new(own.span, message).help("give each its own `:attachment`");
                return Err(fault.note(other.span, "the other is declared here"));
            }
            earlier.push((key, own));
        }
        Ok(())
    }
}
