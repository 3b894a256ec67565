//! Generates the Rust types for `define-enum` and `define-flags`.
//!
//! Each type wraps a `u32`. It is not a Rust `enum`, since a buffer may hold any number.

use clsl_core::Named;
use clsl_types::Enum;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::Options;
use super::docs;
use super::names::{Case, Names, Scope};
use super::record::is_trait;

pub fn items(
    definition: Enum<'_>,
    name: &Ident,
    options: &Options,
    names: &mut Names<'_>,
) -> TokenStream {
    let (root, mut scope) = (&options.root, Scope::default());
    let (mut members, mut constants) = (Vec::new(), TokenStream::new());
    for (keyword, number) in definition.members() {
        let member =
            names.claim(&mut scope, Case::Upper, keyword, Named::Struct(definition.name()));
        let (docs, number) = (docs::plain(&format!(":{keyword}")), Literal::u32_unsuffixed(number));
        constants.extend(quote!(#docs pub const #member: Self = Self(#number);));
        members.push(member);
    }
    let (all, count) = (scope.invent("ALL".into()), members.len());
    let (title, labels) = (name.to_string(), members.iter().map(Ident::to_string));
    let derives =
        options.derives.iter().filter(|path| !is_trait(path, "Eq") && !is_trait(path, "Hash"));
    let (noun, write) = match definition.is_flags() {
        true => ("The flags", quote!(write_flags)),
        false => ("The enum", quote!(write_member)),
    };
    let docs = docs::or_named(definition.documentation(), noun, definition.name());
    let sets =
        definition.is_flags().then(|| set_operations(name, &scope.invent("EMPTY".into()), count));
    quote! {
        #docs
        #[derive(
            ::core::clone::Clone, ::core::marker::Copy, ::core::default::Default,
            ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash, #(#derives),*
        )]
        #[repr(transparent)]
        pub struct #name(
            /// The number that a buffer holds.
            pub u32,
        );

        impl #name {
            #constants
            /// Every member, in order.
            pub const #all: [Self; #count] = [#(Self::#members),*];
        }

        unsafe impl #root::bytemuck::Zeroable for #name {}
        unsafe impl #root::bytemuck::Pod for #name {}

        #[automatically_derived]
        impl ::core::fmt::Debug for #name {
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                #root::__private::#write(formatter, #title, &[#(#labels),*], self.0)
            }
        }
        #sets
    }
}

fn set_operations(name: &Ident, empty: &Ident, count: usize) -> TokenStream {
    let every_flag = u32::MAX >> (32 - count);
    let operators = [
        (quote!(BitOr), quote!(bitor), quote!(BitOrAssign), quote!(bitor_assign), quote!(|)),
        (quote!(BitAnd), quote!(bitand), quote!(BitAndAssign), quote!(bitand_assign), quote!(&)),
        (quote!(BitXor), quote!(bitxor), quote!(BitXorAssign), quote!(bitxor_assign), quote!(^)),
    ];
    let operators = operators.map(|(plain, method, assigning, assign, sign)| {
        quote! {
            #[automatically_derived]
            impl ::core::ops::#plain for #name {
                type Output = Self;
                fn #method(self, other: Self) -> Self {
                    Self(self.0 #sign other.0)
                }
            }
            #[automatically_derived]
            impl ::core::ops::#assigning for #name {
                fn #assign(&mut self, other: Self) {
                    *self = ::core::ops::#plain::#method(*self, other);
                }
            }
        }
    });
    quote! {
        impl #name {
            /// No flag.
            pub const #empty: Self = Self(0);

            /// Whether every flag of `other` is set in this.
            #[must_use]
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// The flags of both, as `|` gives them, for a constant.
            #[must_use]
            pub const fn union(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
        #(#operators)*
        #[automatically_derived]
        impl ::core::ops::Not for #name {
            type Output = Self;
            fn not(self) -> Self {
                Self(!self.0 & #every_flag)
            }
        }
    }
}
