//! Writes a `const` for a `defconstant`.

use clsl_core::__private::Composite;
use clsl_core::{Constant, ConstantValue};
use clsl_types::{Layout, Scalar, Type, TypeKind};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::docs;
use super::host_type::{self, Depth, Form, HostType, Number, count};
use super::structs::Structs;

/// The size in bytes of the largest constant that gets a `const`. rustc would be slow to compile a larger table.
pub const LARGEST: u64 = 1 << 18;

pub fn number(constant: &Constant, name: &Ident) -> TokenStream {
    let (ty, value) = match constant.value() {
        ConstantValue::Int(value) => (quote!(i32), quote!(#value)),
        ConstantValue::Uint(value) => (quote!(u32), quote!(#value)),
        ConstantValue::Int64(value) => (quote!(i64), quote!(#value)),
        ConstantValue::Uint64(value) => (quote!(u64), quote!(#value)),
        ConstantValue::Float(value) => (quote!(f32), host_type::float(value)),
        ConstantValue::Double(value) => (quote!(f64), host_type::double(value)),
        _ => return TokenStream::new(),
    };
    let docs = docs::or_named(constant.documentation(), "The constant", constant.name());
    quote!(#docs pub const #name: #ty = #value;)
}

/// Whether a constant of this type needs no generated type.
pub fn is_plain(ty: Type<'_>) -> bool {
    match ty.kind() {
        TypeKind::Array(element, _) => is_plain(element),
        kind => matches!(
            kind,
            TypeKind::Scalar(_)
                | TypeKind::Vector(..)
                | TypeKind::Complex(_)
                | TypeKind::Matrix { .. }
        ),
    }
}

/// A Rust type, and a constant expression of that type.
pub struct Typed {
    ty: TokenStream,
    value: TokenStream,
}

impl Typed {
    pub fn item(&self, constant: &Composite, name: &Ident) -> TokenStream {
        let Self { ty, value } = self;
        let docs =
            docs::or_named(constant.documentation.as_deref(), "The constant", &constant.name);
        quote!(#docs pub const #name: #ty = #value;)
    }
}

type Numbers<'a> = std::slice::Iter<'a, f64>;

impl Structs<'_> {
    /// Converts a constant to plain arrays, with no padding. Returns `None` for a struct, and for an array of structs
    /// that have no Rust type.
    pub fn composite(&self, constant: &Composite) -> Option<Typed> {
        let ty = constant.ty.as_type();
        if matches!(ty.kind(), TypeKind::Struct(_)) {
            return None;
        }
        self.plain(ty, &mut constant.numbers.iter())
    }

    fn plain(&self, ty: Type<'_>, numbers: &mut Numbers<'_>) -> Option<Typed> {
        match ty.kind() {
            TypeKind::Scalar(scalar) => self.scalar(scalar, numbers),
            TypeKind::Vector(scalar, length) => array(length, &mut || self.scalar(scalar, numbers)),
            TypeKind::Complex(scalar) => array(2, &mut || self.scalar(scalar, numbers)),
            TypeKind::Matrix { scalar, columns, rows } => {
                array(columns, &mut || array(rows, &mut || self.scalar(scalar, numbers)))
            }
            TypeKind::Array(element, length) => array(length, &mut || self.plain(element, numbers)),
            _ => {
                let host = self.host_type(ty, Form::Buffer(Layout::Std430))?;
                Some(Typed {
                    ty: self.spell(&host, Depth(0)),
                    value: self.laid_out(&host, numbers)?,
                })
            }
        }
    }

    fn scalar(&self, scalar: Scalar, numbers: &mut Numbers<'_>) -> Option<Typed> {
        if scalar == Scalar::Bool {
            let value = *numbers.next()? != 0.0;
            return Some(Typed { ty: quote!(bool), value: quote!(#value) });
        }
        let host = HostType::Number(if scalar == Scalar::FloatPair {
            Number::F64
        } else {
            Number::of(scalar)
        });
        Some(Typed { ty: self.spell(&host, Depth(0)), value: self.laid_out(&host, numbers)? })
    }

    /// A constant expression for a type that may have padding. `From` cannot be used in a constant, so the value is
    /// cast.
    fn laid_out(&self, ty: &HostType, numbers: &mut Numbers<'_>) -> Option<TokenStream> {
        let root = &self.options.root;
        Some(match ty {
            HostType::Array { element, length, padding } => {
                let mut elements = Vec::new();
                for _ in 0..*length {
                    elements.push(match &**element {
                        _ if *padding == 0 => self.laid_out(element, numbers)?,
                        HostType::Array { element: number, length, .. } => {
                            // The row's numbers run out where its padding starts, so the padding becomes zero.
                            let is_wide =
                                matches!(**number, HostType::Number(Number::I64 | Number::U64));
                            let parts: Vec<_> = numbers
                                .take(*length as usize * (1 + usize::from(is_wide)))
                                .copied()
                                .collect();
                            let row = HostType::Array {
                                element: number.clone(),
                                length: length + padding,
                                padding: 0,
                            };
                            self.laid_out(&row, &mut parts.iter())?
                        }
                        _ => return None,
                    });
                }
                let plain = quote!([#(#elements),*]);
                if *padding == 0 { plain } else { quote!(#root::bytemuck::must_cast(#plain)) }
            }
            HostType::Struct(index) => {
                let (record, mut fields) = (self.record(*index), TokenStream::new());
                for field in &record.fields {
                    let (name, value) = (&field.name, self.laid_out(&field.ty, numbers)?);
                    fields.extend(quote!(#name: #value,));
                }
                let (name, size) = (self.spell(ty, Depth(0)), count(record.size));
                quote!(#name { #fields ..#root::bytemuck::must_cast([0u8; #size]) })
            }
            HostType::Padded { .. } | HostType::Pair { .. } => return None,
            _ => self.value(ty, &mut numbers.copied(), Depth(0)),
        })
    }
}

fn array(length: u32, next: &mut dyn FnMut() -> Option<Typed>) -> Option<Typed> {
    let (Typed { ty, value }, mut rest) = (next()?, Vec::new());
    for _ in 1..length {
        rest.push(next()?.value);
    }
    let length = count(length);
    Some(Typed { ty: quote!([#ty; #length]), value: quote!([#value #(, #rest)*]) })
}
