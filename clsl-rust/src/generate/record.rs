//! Generates a `#[repr(C)]` struct with the GPU's byte layout, along with its trait impls and layout assertions.

use std::borrow::Cow;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::host_type::{Depth, HostType, count};
use super::names::Scope;
use super::structs::Structs;

#[derive(Clone)]
pub struct Field<'a> {
    pub name: Ident,
    pub ty: HostType,
    pub offset: u32,
    pub docs: TokenStream,
    pub default: Option<Cow<'a, [f64]>>,
}

/// A struct to generate: a block, a vertex, or a `define-struct` in one layout.
pub struct Record<'a> {
    pub name: Ident,
    pub docs: TokenStream,
    pub fields: Vec<Field<'a>>,
    pub size: u32,
    /// The struct's alignment in Rust.
    pub alignment: u32,
    /// Whether the struct is less aligned than one of its fields. This can happen to a vertex that contains a double,
    /// and to the header of an array with no length.
    packed: bool,
}

/// The generated items for a struct, with the names of the struct and of its twin. The twin has no padding fields.
pub struct Declared {
    pub items: TokenStream,
    pub name: Ident,
    pub twin: Ident,
}

impl Record<'_> {
    fn field_names(&self) -> Vec<&Ident> {
        self.fields.iter().map(|field| &field.name).collect()
    }
}

pub fn is_trait(path: &TokenStream, wanted: &str) -> bool {
    path.clone().into_iter().last().is_some_and(|name| name.to_string() == wanted)
}

impl<'a> Structs<'a> {
    pub fn lay_out(
        &self,
        name: Ident,
        docs: TokenStream,
        mut fields: Vec<Field<'a>>,
        size: u32,
    ) -> Record<'a> {
        let mut end = size;
        for field in fields.iter_mut().rev() {
            let room = std::mem::replace(&mut end, field.offset) - field.offset;
            if self.size(&field.ty) > room {
                field.ty = HostType::Trimmed { value: Box::new(field.ty.clone()), size: room };
            }
        }
        let widest = fields.iter().map(|field| self.alignment(&field.ty)).max().unwrap_or(4);
        let fits = |most: u32| {
            let is_aligned = |field: &Field<'_>| {
                field.offset.is_multiple_of(self.alignment(&field.ty).min(most))
            };
            size.is_multiple_of(most) && fields.iter().all(is_aligned)
        };
        let mut alignment = widest;
        while !fits(alignment) {
            alignment /= 2;
        }
        Record { name, docs, fields, size, alignment, packed: alignment < widest }
    }

    /// Places `fields` side by side, each with only the alignment that a vertex attribute requires.
    pub fn lay_out_tightly(
        &self,
        name: Ident,
        docs: TokenStream,
        mut fields: Vec<Field<'a>>,
    ) -> Record<'a> {
        let mut end = 0;
        for field in &mut fields {
            field.offset =
                u32::next_multiple_of(end, self.size(&field.ty).clamp(1, 4).next_power_of_two());
            end = field.offset + self.size(&field.ty);
        }
        self.lay_out(name, docs, fields, end.next_multiple_of(4))
    }

    /// The bytes of padding after each field.
    fn gaps(&self, record: &Record<'_>) -> Vec<u32> {
        let next_starts = record.fields.iter().skip(1).map(|next| next.offset).chain([record.size]);
        let gap = |(field, next): (&Field<'_>, u32)| next - field.offset - self.size(&field.ty);
        record.fields.iter().zip(next_starts).map(gap).collect()
    }

    /// Like [`Self::declare`], but if the module `home` already has the struct, re-exports it and asserts its layout.
    pub fn declare_or_reuse(
        &self,
        record: &Record<'_>,
        home: Option<&TokenStream>,
        scope: &mut Scope<'_>,
        depth: Depth,
    ) -> Declared {
        let Some(home) = home else { return self.declare(record, scope, depth) };
        let (name, names, twin) =
            (&record.name, record.field_names(), Self::twin_name(record, scope));
        let assertions = Self::assertions(record);
        let types = record.fields.iter().map(|field| self.spell(&field.ty, depth));
        let items = quote! {
            pub use #home::{#name, #twin};
            #assertions
            #(const _: fn(#name) -> #types = |value| value.#names;)*
        };
        Declared { items, name: name.clone(), twin }
    }

    /// Asserts the struct's size and offsets. The fields and the padding add up to the size, so the assertions also
    /// prove that Rust added no padding of its own, which `Pod` requires.
    fn assertions(record: &Record<'_>) -> TokenStream {
        let (name, names, size) = (&record.name, record.field_names(), count(record.size));
        let offsets = record.fields.iter().map(|field| count(field.offset));
        quote! {
            const _: () = {
                #(::core::assert!(::core::mem::offset_of!(#name, #names) == #offsets);)*
                ::core::assert!(::core::mem::size_of::<#name>() == #size);
            };
        }
    }

    pub fn twin_name(record: &Record<'_>, scope: &mut Scope<'_>) -> Ident {
        scope.invent(format!("{}Fields", record.name))
    }

    pub fn twin_docs(name: &Ident) -> TokenStream {
        let docs =
            format!("The fields of [`{name}`] with no padding, so that none can be forgotten.");
        quote!(#[doc = #docs])
    }

    /// Declares the struct and its twin with no padding. The twin's name is reserved in `scope`.
    pub fn declare(&self, record: &Record<'_>, scope: &mut Scope<'_>, depth: Depth) -> Declared {
        let Record { name, docs, .. } = record;
        let root = &self.options.root;
        let derives = self.options.derives.iter().filter(|path| !is_trait(path, "Hash"));
        let mut field_scope = Scope::default();
        for field in &record.fields {
            field_scope.invent(field.name.to_string().trim_start_matches("r#").to_owned());
        }
        let is_serde = |path| is_trait(path, "Serialize") || is_trait(path, "Deserialize");
        let skip = derives.clone().any(is_serde).then(|| quote!(#[serde(skip)]));
        let (gaps, mut zeros) = (self.gaps(record), TokenStream::new());
        let fields = record.fields.iter().zip(&gaps).map(|(field, gap)| {
            let mut tokens = self.declare_field(field, depth);
            if *gap > 0 {
                let name = field_scope.invent(format!("_pad{}", field.offset));
                let is_of_words = gap.is_multiple_of(4)
                    && (field.offset + self.size(&field.ty)).is_multiple_of(4);
                let (unit, length) = if is_of_words {
                    (quote!(u32), count(gap / 4))
                } else {
                    (quote!(u8), count(*gap))
                };
                tokens.extend(quote!(#skip #[doc(hidden)] pub #name: [#unit; #length],));
                zeros.extend(quote!(#name: [0; #length],));
            }
            tokens
        });
        let fields: TokenStream = fields.collect();
        let alignment = count(record.alignment);
        let packing = record.packed.then(|| quote!(packed(#alignment)));
        let (assertions, traits) = (Self::assertions(record), self.traits(record, depth));
        let twin = Self::twin_name(record, scope);
        let twin_items = self.twin(record, &twin, &zeros, depth);
        let items = quote! {
            #docs
            #[derive(::core::clone::Clone, ::core::marker::Copy, #(#derives),*)]
            #[repr(C, #packing)]
            pub struct #name { #fields }
            #assertions
            unsafe impl #root::bytemuck::Zeroable for #name {}
            unsafe impl #root::bytemuck::Pod for #name {}
            #traits
            #twin_items
        };
        Declared { items, name: name.clone(), twin }
    }

    fn declare_field(&self, field: &Field<'_>, depth: Depth) -> TokenStream {
        let (Field { name, docs, .. }, ty) = (field, self.spell(&field.ty, depth));
        quote!(#docs pub #name: #ty,)
    }

    /// Generates the trait impls. `Debug`, `PartialEq` and `Hash` ignore the padding, and `Default` uses the uniforms'
    /// default values.
    fn traits(&self, record: &Record<'_>, depth: Depth) -> TokenStream {
        let (name, names, zeroed) = (&record.name, record.field_names(), self.zeroed());
        let title = name.to_string();
        let labels = names.iter().map(|name| name.to_string().trim_start_matches("r#").to_owned());
        // A field of a packed struct must be copied before it is borrowed.
        let read = |owner: TokenStream| {
            let field = |name: &&Ident| quote!(#owner.#name);
            let copied = |field| if record.packed { quote!(({ #field })) } else { field };
            names.iter().map(field).map(copied).collect::<Vec<_>>()
        };
        let (own, others) = (read(quote!(self)), read(quote!(other)));
        let defaults = record.fields.iter().filter_map(|field| {
            let value = self.value(&field.ty, &mut field.default.as_ref()?.iter().copied(), depth);
            let name = &field.name;
            Some(quote!(#name: #value,))
        });
        // A derived `Hash` would hash the padding, so equal values could have different hashes.
        let hash = self.options.derives.iter().find(|path| is_trait(path, "Hash")).map(|_| {
            quote! {
                #[automatically_derived]
                impl ::core::hash::Hash for #name {
                    fn hash<__H: ::core::hash::Hasher>(&self, state: &mut __H) {
                        #(::core::hash::Hash::hash(&#own, state);)*
                    }
                }
            }
        });
        quote! {
            #hash
            #[automatically_derived]
            impl ::core::fmt::Debug for #name {
                fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    formatter.debug_struct(#title) #(.field(#labels, &#own))* .finish()
                }
            }
            #[automatically_derived]
            impl ::core::cmp::PartialEq for #name {
                fn eq(&self, other: &Self) -> bool {
                    true #(&& #own == #others)*
                }
            }
            #[automatically_derived]
            impl ::core::default::Default for #name {
                fn default() -> Self {
                    Self { #(#defaults)* ..#zeroed }
                }
            }
        }
    }

    /// Declares the twin with no padding. `zeros` holds the initialisers for the padded struct's padding fields.
    fn twin(
        &self,
        record: &Record<'_>,
        twin: &Ident,
        zeros: &TokenStream,
        depth: Depth,
    ) -> TokenStream {
        let (name, names, docs) =
            (&record.name, record.field_names(), Self::twin_docs(&record.name));
        let fields = record.fields.iter().map(|field| self.declare_field(field, depth));
        let derives = &self.options.derives;
        quote! {
            #docs
            #[derive(
                ::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug,
                ::core::cmp::PartialEq, #(#derives),*
            )]
            pub struct #twin { #(#fields)* }

            impl #twin {
                /// The same fields, with the padding that the GPU wants between them.
                #[must_use]
                pub const fn padded(self) -> #name {
                    #name { #(#names: self.#names,)* #zeros }
                }
            }

            #[automatically_derived]
            impl ::core::convert::From<#twin> for #name {
                fn from(fields: #twin) -> Self {
                    fields.padded()
                }
            }
        }
    }

    /// Generates a `From` impl between two layouts of the same struct.
    pub fn conversion(&self, from: &Record<'_>, to: &Record<'_>) -> TokenStream {
        let fields = from.fields.iter().zip(&to.fields).map(|(from, to)| {
            let name = &from.name;
            let value = self.convert(quote!(value.#name), &from.ty, &to.ty);
            quote!(#name: #value)
        });
        let (from, to, zeroed) = (&from.name, &to.name, self.zeroed());
        quote! {
            #[automatically_derived]
            impl ::core::convert::From<#from> for #to {
                fn from(value: #from) -> Self {
                    Self { #(#fields,)* ..#zeroed }
                }
            }
        }
    }
}
