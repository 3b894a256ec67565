//! A vertex shader's inputs, and the layout of the buffers that feed them.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use crate::parts::{InputParts, ProgramParts};
use crate::{Layout, Scalar, Type, TypeKind, VertexFormat};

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

    /// Whether the input advances per vertex or per instance.
    pub fn step(self) -> Step {
        self.parts.step
    }

    /// The attribute format at each of the input's locations. A 64-bit number is read as 32-bit words, and float pairs
    /// as their high parts and then their low parts. A vector of three 8-bit or 16-bit numbers takes the space of four.
    pub fn formats(self) -> Vec<VertexFormat> {
        let mut element = Element::default();
        element.add_input(self);
        element.attributes.iter().map(|attribute| attribute.format).collect()
    }

    /// The slot of the vertex buffer that feeds the input. Without a `:buffer` option, a per-vertex input is in slot 0,
    /// and a per-instance input is in the slot after all the others.
    pub fn buffer(self) -> u32 {
        let fixed = |input: &InputParts| input.buffer.or((input.step == Step::Vertex).then_some(0));
        let after_all = || {
            self.program.inputs.iter().filter_map(fixed).max().map(|last| last.saturating_add(1))
        };
        fixed(self.parts).or_else(after_all).unwrap_or(0)
    }

    pub(crate) fn is_present(self) -> bool {
        self.program.variant.has_input(self.name())
    }

    /// Its `:format`, if it has one.
    pub fn format(self) -> Option<VertexFormat> {
        self.parts.format
    }
}

debug_by_accessors!(VertexInput: name, ty, location, step);

/// One element of a vertex buffer, whose attributes are being placed.
#[derive(Default)]
struct Element {
    attributes: Vec<VertexAttribute>,
    next_location: u32,
    size: u32,
}

impl Element {
    fn add_input(&mut self, input: VertexInput<'_>) {
        self.next_location = input.location();
        self.add_value(input.ty(), input.format());
    }

    fn add_value(&mut self, ty: Type<'_>, format: Option<VertexFormat>) {
        if let Some(format) = format {
            return self.add_attribute(format);
        }
        match ty.kind() {
            TypeKind::Scalar(scalar) => self.add_vector(scalar, 1),
            TypeKind::Enum(_) => self.add_vector(Scalar::Uint, 1),
            TypeKind::Vector(scalar, count) => self.add_vector(scalar, count),
            TypeKind::Complex(scalar) => self.add_vector(scalar, 2),
            TypeKind::Matrix { scalar, columns, rows } => {
                (0..columns).for_each(|_| self.add_vector(scalar, rows));
            }
            TypeKind::Array(element, length) => {
                // An array of small numbers is aligned as one attribute of its size would be.
                let alignment = ty.size(Layout::Std430).clamp(1, 4).next_power_of_two();
                self.size = self.size.next_multiple_of(alignment);
                (0..length).for_each(|_| self.add_value(element, None))
            }
            // A struct is padded to whole words, so that its fields have the same offsets wherever it is placed.
            TypeKind::Struct(definition) => {
                self.size = self.size.next_multiple_of(4);
                definition.slots().for_each(|slot| self.add_value(slot.ty(), slot.format()));
                self.size = self.size.next_multiple_of(4);
            }
            TypeKind::RuntimeArray(_)
            | TypeKind::Pointer(..)
            | TypeKind::Slice(..)
            | TypeKind::Texture(_)
            | TypeKind::SeparateTexture(_)
            | TypeKind::Sampler { .. }
            | TypeKind::UnformattedImage(_)
            | TypeKind::SubpassInput(_)
            | TypeKind::AccelerationStructure
            | TypeKind::Image(..) => {}
        }
    }

    fn add_vector(&mut self, scalar: Scalar, count: u32) {
        use VertexFormat::*;
        let by_count = match scalar {
            Scalar::Float | Scalar::FloatPair => [Float32, Float32x2, Float32x3, Float32x4],
            Scalar::Int => [Sint32, Sint32x2, Sint32x3, Sint32x4],
            Scalar::Uint | Scalar::Bool | Scalar::Double | Scalar::Int64 | Scalar::Uint64 => {
                [Uint32, Uint32x2, Uint32x3, Uint32x4]
            }
            // Not every device can fetch three 8-bit or 16-bit numbers, so a fourth is fetched and ignored.
            Scalar::Half => [Float16, Float16x2, Float16x4, Float16x4],
            Scalar::Int8 => [Sint8, Sint8x2, Sint8x4, Sint8x4],
            Scalar::Uint8 => [Uint8, Uint8x2, Uint8x4, Uint8x4],
            Scalar::Int16 => [Sint16, Sint16x2, Sint16x4, Sint16x4],
            Scalar::Uint16 => [Uint16, Uint16x2, Uint16x4, Uint16x4],
        };
        let counts = match scalar {
            Scalar::FloatPair => [count, count],
            _ if scalar.component_size() == 8 => [count.min(2) * 2, count.saturating_sub(2) * 2],
            _ => [count, 0],
        };
        for count in counts.into_iter().filter(|count| *count > 0) {
            self.add_attribute(by_count[count as usize - 1]);
        }
    }

    fn add_attribute(&mut self, format: VertexFormat) {
        // WebGPU asks for this alignment, and for a stride of whole words.
        let offset = self.size.next_multiple_of(format.size().min(4));
        self.attributes.push(VertexAttribute { location: self.next_location, format, offset });
        self.next_location += 1;
        self.size = offset + format.size();
    }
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

/// The layout of a vertex buffer, whose attributes are stored consecutively in the order of their locations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VertexLayout {
    pub(crate) buffer: u32,
    pub(crate) stride: u32,
    pub(crate) step: Step,
    pub(crate) attributes: Cow<'static, [VertexAttribute]>,
}

impl VertexLayout {
    /// Lays out those `inputs` that are in the slot `buffer`. An input that this variant lacks leaves a gap.
    pub(crate) fn new<'a>(inputs: impl Iterator<Item = VertexInput<'a>>, buffer: u32) -> Self {
        let (mut element, mut step) = (Element::default(), Step::Vertex);
        for input in inputs.filter(|input| input.buffer() == buffer) {
            let before = element.attributes.len();
            element.add_input(input);
            if !input.is_present() {
                element.attributes.truncate(before);
            }
            step = input.step();
        }
        let stride = element.size.next_multiple_of(4);
        Self { buffer, stride, step, attributes: Cow::Owned(element.attributes) }
    }

    /// The slot that the buffer is bound to: Vulkan's binding, and the first argument of wgpu's
    /// `set_vertex_buffer`.
    pub const fn buffer(&self) -> u32 {
        self.buffer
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
