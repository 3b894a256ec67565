//! The options of a shader's inputs and of a struct's slots.

use clsl_base::Fault;
use clsl_ir::types::{Interpolation, Keywords};
use clsl_types::{SampleKind, VertexFormat};

use crate::check::Checker;
use crate::interface::{is_split, must_be_flat};
use crate::syntax::Form;
use crate::types::{Qualifiers, Scalar, Type};

impl Checker<'_> {
    /// Checks the `:interpolation` and `:sampling` options of a value of the type `ty`.
    pub(super) fn qualifiers(
        &self,
        ty: Type,
        interpolation: Option<Form>,
        sampling: Option<Form>,
    ) -> Result<Qualifiers, Fault> {
        let qualifiers = Qualifiers {
            interpolation: self.optional_keyword(interpolation, "an interpolation")?,
            sampling: self.optional_keyword(sampling, "a sampling")?,
            ..Qualifiers::default()
        };
        match (interpolation, qualifiers.interpolation) {
            (Some(form), Some(asked))
                if asked != Interpolation::Flat
                    && must_be_flat(self.types(), ty)
                    && !is_split(self.types(), ty) =>
            {
                let message = format!(
                    "{} cannot be interpolated `:{}`: a GPU interpolates `:float` and `:half` values only",
                    self.lower.spell(ty),
                    asked.name()
                );
                Err(self.fault(form, message).help("write `:flat`, or leave the option out"))
            }
            _ => Ok(qualifiers),
        }
    }

    /// Checks the `:format` option of a vertex shader's input or a slot, of the type `ty`.
    pub(super) fn vertex_format(
        &self,
        ty: Type,
        format: Option<Form>,
    ) -> Result<Option<VertexFormat>, Fault> {
        let Some(form) = format else { return Ok(None) };
        let format: VertexFormat = self.keyword(form, "a vertex format")?;
        let scalar = match format.kind() {
            SampleKind::Float => Scalar::Float,
            SampleKind::Int => Scalar::Int,
            SampleKind::Uint => Scalar::Uint,
        };
        if (ty.columns() == 1 && ty.widened().has(scalar))
            || (ty.has(Scalar::Enum) && scalar == Scalar::Uint)
        {
            return Ok(Some(format));
        }
        let (given, own) =
            (self.lower.spell(Type::vector(scalar, format.channels())), self.lower.spell(ty));
        Err(self.fault(form, format!("`:{format}` gives {given}, and this input is {own}")).help(
            format!("make it {given} and convert it in the shader, or choose another format"),
        ))
    }
}
