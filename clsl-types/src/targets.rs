//! Where OpenGL and WebGPU bind what a program has, and how OpenGL is given its specializations.

use alloc::format;
use alloc::string::String;

use crate::{Binding, BindingKind, Program, Scalar, Stage};

/// Bindings of one class share a range of OpenGL's binding points.
fn class(binding: Binding) -> Option<core::mem::Discriminant<BindingKind>> {
    Some(core::mem::discriminant(&match binding.kind() {
        BindingKind::Sampler { .. } => return None,
        BindingKind::SeparateTexture(shape) => BindingKind::Texture(shape),
        kind => kind,
    }))
}

impl Program {
    /// Where OpenGL binds one of its bindings: the index of a uniform buffer or of a storage buffer, a
    /// texture unit, or an image unit. Each of the four counts from 0, through the groups in order.
    /// A sampler has none: see [`Resource::sampler`](crate::Resource::sampler).
    pub fn binding_point(&self, binding: Binding) -> Option<u32> {
        class(binding)?;
        let place = |one: Binding| (one.group(), one.number());
        let mut alike = self.bindings().filter(|other| class(*other) == class(binding));
        alike.position(|other| place(other) == place(binding)).map(|position| position as u32)
    }

    /// The number at which WebGPU binds the sampler of a texture that has one. A group's samplers
    /// follow its last binding, in the order of their textures.
    pub fn sampler_binding(&self, texture: Binding) -> Option<u32> {
        let group = || self.bindings().filter(|one| one.group() == texture.group());
        let has_sampler = |one: &Binding| matches!(one.kind(), BindingKind::Texture(shape) if !shape.multisampled);
        let position =
            group().filter(has_sampler).position(|one| one.number() == texture.number())?;
        group().map(Binding::number).max()?.checked_add(1 + position as u32)
    }

    /// The bytes of a compute shader's shared variables, as WebGPU counts them against
    /// `maxComputeWorkgroupStorageSize`. A program for another target has none.
    pub fn shared_size(&self) -> Option<u32> {
        self.parts.shared_size
    }

    /// How many variables pass between its stages, as WebGPU counts them against
    /// `maxInterStageShaderVariables`. A compute program has none, nor has one for another target.
    pub fn varying_count(&self) -> Option<u32> {
        self.parts.varying_count
    }

    /// The index of the storage buffer that holds its push constants in OpenGL, after all the others.
    pub fn push_binding_point(&self) -> Option<u32> {
        let buffers =
            self.bindings().filter(|one| matches!(one.kind(), BindingKind::StorageBuffer(_)));
        self.blocks().any(|block| block.binding().is_none()).then(|| buffers.count() as u32)
    }

    /// The GLSL of `stage` with `values`, the bytes of the program's `Specialization`, in place of the
    /// defaults. It is `None` if there is no such source, or `values` has another size.
    pub fn specialized_glsl(&self, stage: Stage, values: &[u8]) -> Option<String> {
        let rest = self.source(stage)?.strip_prefix("#version 450\n")?;
        let mut text = String::from("#version 450\n");
        for one in self.specializations() {
            let bytes = values.get(one.offset() as usize..)?.get(..one.size() as usize)?;
            let word = u32::from_ne_bytes(*bytes.first_chunk()?);
            let value = match one.scalar() {
                Scalar::Double => format!("{:?}lf", f64::from_ne_bytes(*bytes.first_chunk()?)),
                Scalar::Float => format!("uintBitsToFloat({word}u)"),
                _ => format!("{word}u"),
            };
            text += &format!("#define CLSL_SPECIALIZATION_{} {value}\n", one.id());
        }
        (values.len() == self.specialization_size() as usize).then(|| text + rest)
    }
}
