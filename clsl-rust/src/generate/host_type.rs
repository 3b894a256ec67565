//! Finds the Rust type that has the same bytes as a shader type, and generates expressions for its values.

use clsl_types::{Layout, SampleKind, Scalar, Type, TypeKind, VertexFormat};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::structs::Structs;

/// How the parts of a value are laid out in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Buffer(Layout),
    /// Side by side, as in a vertex buffer.
    Vertex,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Number {
    pub fn of(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Int => Self::I32,
            Scalar::Uint | Scalar::Bool => Self::U32,
            Scalar::Double => Self::F64,
            Scalar::Half => Self::F16,
            Scalar::Int8 => Self::I8,
            Scalar::Uint8 => Self::U8,
            Scalar::Int16 => Self::I16,
            Scalar::Uint16 => Self::U16,
            Scalar::Int64 => Self::I64,
            Scalar::Uint64 => Self::U64,
            _ => Self::F32,
        }
    }
}

/// A Rust type that mirrors a shader type. Padding is counted in components, as the padded types count it.
#[derive(Clone, PartialEq)]
pub enum HostType {
    Number(Number),
    Array {
        element: Box<HostType>,
        length: u32,
        padding: u32,
    },
    /// A padded element of a runtime array, or a padded vector in a vertex.
    Padded {
        value: Box<HostType>,
        padding: u32,
    },
    /// A float pair, or a vector of them. `parts` is the type of both the high parts and the low parts.
    Pair {
        parts: Box<HostType>,
        padding: u32,
    },
    /// Only the first `size` bytes of a value, because the next field lies in the value's padding.
    Trimmed {
        value: Box<HostType>,
        size: u32,
    },
    /// A pointer or a slice, with the type that it points to.
    Address {
        target: Box<HostType>,
        is_slice: bool,
    },
    /// The name and the layout of a struct that a pointer or a slice points to. The struct may not have a record yet.
    Target(String, Layout),
    /// An index into [`Structs`].
    Struct(usize),
    /// The name of a `define-enum` or of a `define-flags`.
    Enum(String),
}

impl HostType {
    /// The type for a vertex `:format`. A half is represented by its bits.
    pub fn of_format(format: VertexFormat) -> Self {
        let is_signed = format.name().starts_with('s');
        let number = match (format.size() / format.channels(), is_signed, format.kind()) {
            (1, true, _) => Number::I8,
            (1, false, _) => Number::U8,
            (2, true, _) => Number::I16,
            (2, false, _) => Number::U16,
            (_, _, SampleKind::Int) => Number::I32,
            (_, _, SampleKind::Uint) => Number::U32,
            _ => Number::F32,
        };
        match format.channels() {
            1 => Self::Number(number),
            length => Self::Array { element: Box::new(Self::Number(number)), length, padding: 0 },
        }
    }

    fn vector(scalar: Scalar, length: u32) -> Self {
        Self::Array { element: Box::new(Self::Number(Number::of(scalar))), length, padding: 0 }
    }
}

/// How many modules below the top a type is named from, which is the number of `super`s in its path.
#[derive(Clone, Copy)]
pub struct Depth(pub usize);

impl Structs<'_> {
    /// The Rust type for `ty`. Returns `None` for a type with no size: a runtime array, a texture or an image.
    pub fn host_type(&self, ty: Type<'_>, form: Form) -> Option<HostType> {
        let spaced = |element: HostType| {
            let padding = self.padding(ty, &element, form);
            (Box::new(element), padding)
        };
        let array = |element, length| {
            let (element, padding) = spaced(element);
            HostType::Array { element, length, padding }
        };
        let pair = |parts| {
            let (parts, padding) = spaced(parts);
            HostType::Pair { parts, padding }
        };
        // In a vertex, a vector of three 8- or 16-bit numbers takes the space of four.
        let vector = |scalar: Scalar, count| match (form, count, HostType::vector(scalar, count)) {
            (Form::Vertex, 3, three) if scalar.component_size() < 4 => {
                HostType::Padded { value: Box::new(three), padding: 1 }
            }
            (.., plain) => plain,
        };
        Some(match ty.kind() {
            TypeKind::Scalar(Scalar::FloatPair) => pair(HostType::Number(Number::F32)),
            TypeKind::Vector(Scalar::FloatPair, count) => {
                pair(HostType::vector(Scalar::Float, count))
            }
            TypeKind::Scalar(scalar) => HostType::Number(Number::of(scalar)),
            TypeKind::Vector(scalar, count) => vector(scalar, count),
            TypeKind::Complex(scalar) => HostType::vector(scalar, 2),
            TypeKind::Matrix { scalar, columns, rows } => array(vector(scalar, rows), columns),
            TypeKind::Array(element, length) => array(self.host_type(element, form)?, length),
            TypeKind::Struct(definition) => HostType::Struct(self.find(definition.name(), form)?),
            TypeKind::Pointer(target, layout) | TypeKind::Slice(target, layout) => {
                let is_slice = matches!(ty.kind(), TypeKind::Slice(..));
                let target = match target.kind() {
                    TypeKind::Struct(definition) => {
                        HostType::Target(definition.name().to_owned(), layout)
                    }
                    _ if is_slice => self.element(target, layout)?,
                    _ => self.host_type(target, Form::Buffer(layout))?,
                };
                HostType::Address { target: Box::new(target), is_slice }
            }
            TypeKind::Enum(definition) => HostType::Enum(definition.name().to_owned()),
            _ => return None,
        })
    }

    /// The type of an element of `ty`, if that is a runtime array.
    pub fn runtime_element(&self, ty: Type<'_>, layout: Layout) -> Option<HostType> {
        let TypeKind::RuntimeArray(element) = ty.kind() else { return None };
        self.element(element, layout)
    }

    /// The padded type for each `element` of a runtime array or a slice.
    fn element(&self, element: Type<'_>, layout: Layout) -> Option<HostType> {
        let value = self.host_type(element, Form::Buffer(layout))?;
        let bytes = element.element_size(layout).saturating_sub(self.size(&value));
        Some(match bytes / self.alignment(&value) {
            0 => value,
            padding => HostType::Padded { value: Box::new(value), padding },
        })
    }

    /// The padding after each `element` of `whole`.
    fn padding(&self, whole: Type<'_>, element: &HostType, form: Form) -> u32 {
        let Form::Buffer(layout) = form else { return 0 };
        let bytes =
            whole.stride(layout).map_or(0, |stride| stride.saturating_sub(self.size(element)));
        bytes / self.alignment(element)
    }

    pub fn size(&self, ty: &HostType) -> u32 {
        let (part, count, padding) = match ty {
            HostType::Number(_) | HostType::Enum(_) => return self.alignment(ty),
            HostType::Address { is_slice, .. } => return if *is_slice { 16 } else { 8 },
            HostType::Target(..) => return 0,
            HostType::Trimmed { size, .. } => return *size,
            HostType::Struct(index) => return self.record(*index).size,
            HostType::Array { element, length, padding } => (element, *length, padding),
            HostType::Padded { value, padding } => (value, 1, padding),
            HostType::Pair { parts, padding } => (parts, 2, padding),
        };
        (self.size(part) + padding * self.alignment(part)).saturating_mul(count)
    }

    /// The alignment of `ty` in Rust, on the platforms where it is largest.
    pub fn alignment(&self, ty: &HostType) -> u32 {
        match ty {
            HostType::Number(Number::I8 | Number::U8) => 1,
            HostType::Number(Number::I16 | Number::U16 | Number::F16) => 2,
            HostType::Number(Number::I64 | Number::U64 | Number::F64) => 8,
            HostType::Number(_) | HostType::Pair { .. } | HostType::Enum(_) => 4,
            HostType::Array { element: part, .. } | HostType::Padded { value: part, .. } => {
                self.alignment(part)
            }
            HostType::Address { .. } => 8,
            HostType::Trimmed { .. } | HostType::Target(..) => 1,
            HostType::Struct(index) => self.record(*index).alignment,
        }
    }

    pub fn spell(&self, ty: &HostType, depth: Depth) -> TokenStream {
        let root = &self.options.root;
        match ty {
            HostType::Number(Number::I8) => quote!(i8),
            HostType::Number(Number::U8) => quote!(u8),
            HostType::Number(Number::I16) => quote!(i16),
            HostType::Number(Number::U16) => quote!(u16),
            HostType::Number(Number::I32) => quote!(i32),
            HostType::Number(Number::U32) => quote!(u32),
            HostType::Number(Number::I64) => quote!(i64),
            HostType::Number(Number::U64) => quote!(u64),
            HostType::Number(Number::F16) => quote!(#root::F16),
            HostType::Number(Number::F32) => quote!(f32),
            HostType::Number(Number::F64) => quote!(f64),
            HostType::Array { element, length, padding } => {
                let (element, length) = (self.spell(element, depth), count(*length));
                match (*padding, count(*padding)) {
                    (0, _) => quote!([#element; #length]),
                    (_, padding) => quote!(#root::PaddedArray<#element, #length, #padding>),
                }
            }
            HostType::Padded { value, padding } => {
                let (value, padding) = (self.spell(value, depth), count(*padding));
                quote!(#root::Padded<#value, #padding>)
            }
            HostType::Pair { parts, padding } => {
                let (parts, padding) = (self.spell(parts, depth), count(*padding));
                quote!(#root::FloatPair<#parts, #padding>)
            }
            HostType::Address { target, is_slice } => {
                let target = self.spell(target, depth);
                if *is_slice {
                    quote!(#root::Slice<#target>)
                } else {
                    quote!(#root::Pointer<#target>)
                }
            }
            HostType::Target(name, layout) => {
                let (name, up) =
                    (self.target_path(name, *layout), (0..depth.0).map(|_| quote!(super)));
                quote!(#(#up::)* #name)
            }
            HostType::Trimmed { value, size } => {
                let (value, size) = (self.spell(value, depth), count(*size));
                quote!(#root::Trimmed<#value, #size>)
            }
            HostType::Struct(index) => {
                let (name, up) = (self.path(*index), (0..depth.0).map(|_| quote!(super)));
                quote!(#(#up::)* #name)
            }
            HostType::Enum(name) => {
                let (name, up) = (self.enum_path(name), (0..depth.0).map(|_| quote!(super)));
                quote!(#(#up::)* #name)
            }
        }
    }

    /// An expression that converts `value` from the type `from` to `to`. Both are forms of the same shader type.
    pub fn convert(&self, value: TokenStream, from: &HostType, to: &HostType) -> TokenStream {
        match (from, to) {
            _ if from == to => value,
            (HostType::Trimmed { value: whole, .. }, _) => {
                self.convert(quote!(#value.get()), whole, to)
            }
            (_, HostType::Trimmed { value: whole, .. }) => {
                let plain = self.spell(whole, Depth(0));
                let value = self.convert(value, from, whole);
                quote!(<_ as ::core::convert::From<#plain>>::from(#value))
            }
            (
                HostType::Array { element: from, length, .. },
                HostType::Array { element: to, .. },
            ) => {
                let (plain, length) = (self.spell(from, Depth(0)), count(*length));
                let element = self.convert(quote!(element), from, to);
                let values = from_value(value, quote!([#plain; #length]));
                from_value(quote!(#values.map(|element| #element)), quote!(_))
            }
            (HostType::Pair { .. }, _) => {
                let root = &self.options.root;
                quote!(#root::FloatPair::from_parts(#value.high(), #value.low()))
            }
            _ => from_value(value, quote!(_)),
        }
    }

    /// An expression of type `ty`, which takes its components from `numbers`.
    pub fn value(
        &self,
        ty: &HostType,
        numbers: &mut dyn Iterator<Item = f64>,
        depth: Depth,
    ) -> TokenStream {
        match ty {
            HostType::Number(kind) => {
                let number = numbers.next().unwrap_or_default();
                let (int, uint) = (number as i32, number as u32);
                match kind {
                    Number::I8 | Number::U8 | Number::I16 | Number::U16 => {
                        Literal::i32_unsuffixed(int).into_token_stream()
                    }
                    Number::I64 | Number::U64 => {
                        let rest = numbers.next().unwrap_or_default();
                        Literal::i128_unsuffixed(number as i128 + rest as i128).into_token_stream()
                    }

                    Number::F16 => {
                        let (root, number) = (&self.options.root, float(number as f32));
                        quote!(#root::F16::from_f32(#number))
                    }
                    Number::I32 => quote!(#int),
                    Number::U32 => quote!(#uint),
                    Number::F32 => float(number as f32),
                    Number::F64 => double(number),
                }
            }
            // The only default for a value that holds an address is zero.
            HostType::Address { .. } | HostType::Target(..) => self.zeroed(),
            HostType::Enum(_) => {
                let (name, number) =
                    (self.spell(ty, depth), numbers.next().unwrap_or_default() as u32);
                quote!(#name(#number))
            }
            HostType::Array { element, length, .. } => {
                let elements = (0..*length).map(|_| self.value(element, numbers, depth));
                from_value(quote!([#(#elements),*]), self.spell(ty, depth))
            }
            HostType::Padded { value, .. } | HostType::Trimmed { value, .. } => {
                from_value(self.value(value, numbers, depth), self.spell(ty, depth))
            }
            HostType::Pair { parts, .. } => {
                let doubles = match **parts {
                    HostType::Array { length, .. } => HostType::vector(Scalar::Double, length),
                    _ => HostType::Number(Number::F64),
                };
                from_value(self.value(&doubles, numbers, depth), self.spell(ty, depth))
            }
            HostType::Struct(index) => {
                let fields = self.record(*index).fields.iter().map(|field| {
                    let (name, value) = (&field.name, self.value(&field.ty, numbers, depth));
                    quote!(#name: #value)
                });
                let (name, zeroed) = (self.spell(ty, depth), self.zeroed());
                quote!(#name { #(#fields,)* ..#zeroed })
            }
        }
    }

    pub fn zeroed(&self) -> TokenStream {
        let root = &self.options.root;
        quote!(#root::bytemuck::Zeroable::zeroed())
    }
}

fn from_value(value: TokenStream, ty: TokenStream) -> TokenStream {
    quote!(<#ty as ::core::convert::From<_>>::from(#value))
}

/// A literal with no suffix, so that it fits any integer type.
pub fn count(value: u32) -> Literal {
    Literal::u32_unsuffixed(value)
}

pub fn float(value: f32) -> TokenStream {
    let bits = value.to_bits();
    if value.is_finite() { quote!(#value) } else { quote!(f32::from_bits(#bits)) }
}

pub fn double(value: f64) -> TokenStream {
    let bits = value.to_bits();
    if value.is_finite() { quote!(#value) } else { quote!(f64::from_bits(#bits)) }
}
