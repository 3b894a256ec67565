//! A vertex shader's inputs, and the layout of the buffers that feed them.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use crate::parts::{InputParts, ProgramParts};
use crate::{Scalar, Type, TypeKind, VertexFormat};

keywords! {
    /// How often a vertex buffer advances.
    pub enum Step {
        Vertex = "vertex",
        Instance = "instance",
    }
}

/// An input of a vertex shader.
#[derive(Clone, Copy)]
pub struct VertexInput<'a> {
    pub(crate) program: &'a ProgramParts,
    pub(crate) parts: &'a InputParts,
}

impl<'a> VertexInput<'a> {
    /// Its name, as the source spells it, in lower case.
    pub fn name(self) -> &'a str {
        &self.parts.name
    }

    /// Its type.
    pub fn ty(self) -> Type<'a> {
        Type { table: &self.program.types, reference: self.parts.ty }
    }

    /// The first location that it takes.
    pub fn location(self) -> u32 {
        self.parts.location
    }

    /// Whether it is a vertex's or an instance's.
    pub fn step(self) -> Step {
        self.parts.step
    }

    /// The attribute at each of its locations. Doubles are read as their words, and float pairs as
    /// their high parts and then their low parts.
    pub fn formats(self) -> Vec<VertexFormat> {
        let mut formats = Vec::from_iter(self.format());
        if formats.is_empty() {
            push_formats(self.ty(), &mut formats);
        }
        formats
    }

    /// Its `:format`, if it has one.
    pub fn format(self) -> Option<VertexFormat> {
        self.parts.format
    }
}

debug_by_accessors!(VertexInput: name, ty, location, step);

fn push_formats(ty: Type<'_>, formats: &mut Vec<VertexFormat>) {
    match ty.kind() {
        TypeKind::Scalar(scalar) => push_vector(scalar, 1, formats),
        TypeKind::Vector(scalar, count) => push_vector(scalar, count, formats),
        TypeKind::Complex(scalar) => push_vector(scalar, 2, formats),
        TypeKind::Matrix { scalar, columns, rows } => {
            (0..columns).for_each(|_| push_vector(scalar, rows, formats));
        }
        TypeKind::Array(element, length) => {
            (0..length).for_each(|_| push_formats(element, formats));
        }
        TypeKind::Struct(definition) => {
            definition.slots().for_each(|slot| push_formats(slot.ty(), formats));
        }
        TypeKind::RuntimeArray(_)
        | TypeKind::Texture(_)
        | TypeKind::SeparateTexture(_)
        | TypeKind::Sampler { .. }
        | TypeKind::Image(..) => {}
    }
}

fn push_vector(scalar: Scalar, count: u32, formats: &mut Vec<VertexFormat>) {
    use VertexFormat::*;
    let by_count = match scalar {
        Scalar::Float | Scalar::FloatPair => [Float32, Float32x2, Float32x3, Float32x4],
        Scalar::Int => [Sint32, Sint32x2, Sint32x3, Sint32x4],
        Scalar::Uint | Scalar::Bool | Scalar::Double => [Uint32, Uint32x2, Uint32x3, Uint32x4],
    };
    let counts = match scalar {
        Scalar::Double => [count.min(2) * 2, count.saturating_sub(2) * 2],
        Scalar::FloatPair => [count, count],
        _ => [count, 0],
    };
    let used = counts.into_iter().filter(|count| *count > 0);
    formats.extend(used.map(|count| by_count[count as usize - 1]));
}

/// Where one location's value is in a vertex buffer's element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct VertexAttribute {
    /// The location that it feeds.
    pub location: u32,
    /// How it is stored.
    pub format: VertexFormat,
    /// Where it starts, in bytes.
    pub offset: u32,
}

/// A vertex buffer whose attributes lie side by side, in the order of their locations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VertexLayout {
    pub(crate) stride: u32,
    pub(crate) step: Step,
    pub(crate) attributes: Cow<'static, [VertexAttribute]>,
}

impl VertexLayout {
    /// The buffer of those `inputs` that advance by `step`, unless there are none.
    pub(crate) fn new<'a>(
        inputs: impl Iterator<Item = VertexInput<'a>>,
        step: Step,
    ) -> Option<Self> {
        let mut attributes = Vec::new();
        let mut offset = 0u32;
        for input in inputs.filter(|input| input.step() == step) {
            for (location, format) in (input.location()..).zip(input.formats()) {
                // WebGPU asks for this alignment, and for a stride of whole words.
                offset = offset.next_multiple_of(format.size().min(4));
                attributes.push(VertexAttribute { location, format, offset });
                offset += format.size();
            }
        }
        (offset > 0).then_some(Self {
            stride: offset.next_multiple_of(4),
            step,
            attributes: Cow::Owned(attributes),
        })
    }

    /// The bytes from one element to the next.
    pub const fn stride(&self) -> u32 {
        self.stride
    }

    /// How often the buffer advances.
    pub const fn step(&self) -> Step {
        self.step
    }

    /// The attributes, in the order of their locations.
    pub const fn attributes(&self) -> &[VertexAttribute] {
        match &self.attributes {
            Cow::Borrowed(attributes) => attributes,
            Cow::Owned(attributes) => attributes.as_slice(),
        }
    }

    /// The same layout for a buffer that advances by `step`.
    #[must_use]
    pub const fn with_step(mut self, step: Step) -> Self {
        self.step = step;
        self
    }
}
