//! Finds, from a program's reflection, everything that the page must supply to the program, and packs its buffers.

use std::slice;

use clsl_runtime::__private::bytes_of_numbers;
use clsl_types::{Binding, BindingKind, Block, Dimension, Layout, Program, Resource, SampleKind};
use clsl_types::{Scalar, TextureShape, Type, TypeKind};

use super::Frame;
use super::control::Control;
use crate::Result;

/// The maximum size of a buffer in bytes, which is WebGPU's limit for a uniform block.
const LARGEST: u64 = 1 << 16;

/// How many elements an array with no length is given.
const OPEN_LENGTH: u32 = 4;

/// A uniform whose value the page supplies, and which therefore has no control.
#[derive(Clone, Copy, PartialEq)]
pub enum Supplied {
    Time,
    Size,
    Aspect,
    Mouse,
}

impl Supplied {
    fn of(name: &str, ty: Type<'_>) -> Option<Self> {
        match (name.rsplit(':').next()?.trim_matches('*'), ty.kind()) {
            ("time", TypeKind::Scalar(Scalar::Float)) => Some(Self::Time),
            ("aspect", TypeKind::Scalar(Scalar::Float)) => Some(Self::Aspect),
            ("size" | "resolution", TypeKind::Vector(Scalar::Float, 2)) => Some(Self::Size),
            ("mouse", TypeKind::Vector(Scalar::Float, 2)) => Some(Self::Mouse),
            _ => None,
        }
    }

    fn numbers(self, frame: &Frame) -> Vec<f64> {
        let [width, height] = frame.size.map(f64::from);
        match self {
            Self::Time => vec![frame.time],
            Self::Size => vec![width, height],
            Self::Aspect => vec![width / height],
            Self::Mouse => frame.mouse.to_vec(),
        }
    }
}

/// A number, a vector, a matrix or an enum in a buffer.
struct Field<'a> {
    ty: Type<'a>,
    offset: usize,
    supplied: Option<Supplied>,
    control: Control,
}

#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Block(Block<'a>),
    Resource(Resource<'a>),
}

pub struct Buffer<'a> {
    pub owner: Owner<'a>,
    pub size: usize,
    layout: Layout,
    fields: Vec<Field<'a>>,
}

/// The parts of a uniform's declaration that apply to all its fields.
#[derive(Default)]
struct Declaration<'a> {
    /// The numbers of its `:value` that no field has taken yet.
    numbers: Option<slice::Iter<'a, f64>>,
    documentation: Option<&'a str>,
    metadata: Option<&'a str>,
}

impl<'a> Buffer<'a> {
    fn new(owner: Owner<'a>, layout: Layout, size: u64) -> Result<Self> {
        if size > LARGEST {
            return Err(format!(
                "A buffer has {size} bytes, and the page fills at most {LARGEST}."
            )
            .into());
        }
        Ok(Self { owner, size: size as usize, layout, fields: Vec::new() })
    }

    fn of_block(block: Block<'a>) -> Result<Self> {
        let mut buffer = Self::new(Owner::Block(block), block.layout(), block.size().into())?;
        for uniform in block.uniforms() {
            let mut declaration = Declaration {
                numbers: uniform.default_value().map(<[f64]>::iter),
                documentation: uniform.documentation(),
                metadata: uniform.metadata(),
            };
            buffer.add(uniform.name(), uniform.ty(), uniform.offset(), &mut declaration)?;
        }
        Ok(buffer)
    }

    fn of_resource(resource: Resource<'a>) -> Result<Self> {
        let (ty, layout) = (resource.ty(), resource.layout());
        let size = size_of(ty, layout).max(resource.least_size().into());
        let mut buffer = Self::new(Owner::Resource(resource), layout, size)?;
        let mut declaration =
            Declaration { documentation: resource.documentation(), ..Declaration::default() };
        buffer.add(resource.name(), ty, 0, &mut declaration)?;
        Ok(buffer)
    }

    /// Adds the fields of a value, with names such as `lamps[1].color`.
    fn add(
        &mut self,
        name: &str,
        ty: Type<'a>,
        offset: u32,
        from: &mut Declaration<'_>,
    ) -> Result<()> {
        let (element, length) = match ty.kind() {
            TypeKind::Array(element, length) => (element, length),
            TypeKind::RuntimeArray(element) => (element, OPEN_LENGTH),
            TypeKind::Struct(own) => {
                return own.slots().try_for_each(|slot| {
                    let offset = offset + slot.offset(self.layout);
                    self.add(&format!("{name}.{}", slot.name()), slot.ty(), offset, from)
                });
            }
            _ => {
                let mut control = Control::new(name, ty, from.documentation, from.metadata)
                    .ok_or_else(|| unfed(name, ty))?;
                if let Some(numbers) = &mut from.numbers {
                    let parts = numbers_for_each(ty);
                    control.start.fill_with(|| numbers.by_ref().take(parts).sum());
                }
                let supplied = Supplied::of(name, ty);
                self.fields.push(Field { ty, offset: offset as usize, supplied, control });
                return Ok(());
            }
        };
        let stride = ty.stride(self.layout).unwrap_or_default();
        (0..length).try_for_each(|index| {
            self.add(&format!("{name}[{index}]"), element, offset + index * stride, from)
        })
    }

    /// The buffer's binding, or `None` for push constants.
    pub fn binding(&self) -> Option<Binding> {
        match self.owner {
            Owner::Block(block) => block.binding(),
            Owner::Resource(resource) => Some(resource.binding()),
        }
    }

    pub fn bytes(&self, frame: &Frame) -> Vec<u8> {
        let mut bytes = vec![0; self.size];
        for Field { ty, offset, supplied, control: Control { name, start, .. } } in &self.fields {
            let set = frame.values.get(name).filter(|numbers| numbers.len() == start.len());
            let numbers =
                supplied.map_or_else(|| set.unwrap_or(start).clone(), |one| one.numbers(frame));
            let parts = |number| [number, 0.0].into_iter().take(numbers_for_each(*ty));
            let numbers: Vec<_> = numbers.into_iter().flat_map(parts).collect();
            let packed = bytes_of_numbers(*ty, self.layout, &numbers);
            bytes.iter_mut().skip(*offset).zip(packed).for_each(|(byte, own)| *byte = own);
        }
        bytes
    }
}

/// How many numbers the reflection lists for each component of a type. A 64-bit integer takes two.
fn numbers_for_each(ty: Type<'_>) -> usize {
    match ty.kind() {
        TypeKind::Scalar(Scalar::Int64 | Scalar::Uint64)
        | TypeKind::Vector(Scalar::Int64 | Scalar::Uint64, _) => 2,
        _ => 1,
    }
}

/// The size of a buffer's contents, where an array with no length has [`OPEN_LENGTH`] elements.
fn size_of(ty: Type<'_>, layout: Layout) -> u64 {
    let open = match ty.kind() {
        TypeKind::RuntimeArray(_) => {
            ty.stride(layout).map(|stride| u64::from(stride) * u64::from(OPEN_LENGTH))
        }
        TypeKind::Struct(own) => (own.slots().next_back())
            .map(|last| u64::from(last.offset(layout)) + size_of(last.ty(), layout)),
        _ => None,
    };
    open.unwrap_or_default().max(ty.size(layout).into())
}

fn unfed(name: &str, ty: Type<'_>) -> String {
    format!("The page has no value for `{name}`, which is a `{ty}`.")
}

fn holds_a_picture(shape: TextureShape) -> bool {
    let is_plain = !(shape.arrayed || shape.multisampled || shape.shadow);
    is_plain && shape.dimension == Dimension::Two && shape.kind == SampleKind::Float
}

#[derive(Default)]
pub struct Inputs<'a> {
    pub buffers: Vec<Buffer<'a>>,
    pub textures: Vec<Resource<'a>>,
    /// The separate samplers, which are not combined with a texture.
    pub samplers: Vec<Resource<'a>>,
}

impl<'a> Inputs<'a> {
    /// Fails if the program needs something that the page cannot supply.
    pub fn of(program: &'a Program) -> Result<Self> {
        let buffers = program.blocks().map(Buffer::of_block).collect::<Result<_>>()?;
        let mut inputs = Self { buffers, ..Self::default() };
        for resource in program.resources() {
            let refusal = || Err(unfed(resource.name(), resource.ty()).into());
            match resource.kind() {
                _ if resource.is_array() => return refusal(),
                kind if kind.is_buffer() => inputs.buffers.push(Buffer::of_resource(resource)?),
                BindingKind::Texture(shape) | BindingKind::SeparateTexture(shape)
                    if holds_a_picture(shape) =>
                {
                    inputs.textures.push(resource);
                }
                BindingKind::Sampler { compares: false } => inputs.samplers.push(resource),
                _ => return refusal(),
            }
        }
        Ok(inputs)
    }

    fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.buffers.iter().flat_map(|buffer| &buffer.fields)
    }

    pub fn uses(&self, supplied: Supplied) -> bool {
        self.fields().any(|field| field.supplied == Some(supplied))
    }

    pub fn controls(&self) -> impl Iterator<Item = Control> {
        self.fields().filter(|field| field.supplied.is_none()).map(|field| field.control.clone())
    }
}
