//! Generates a program's `Variant` struct, and an enum for each option whose values are keywords.

use clsl_base::FastMap;
use clsl_core::{BuildOption, Library, Named};
use clsl_types::Program;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::docs;
use super::names::{Case, Names, Scope, bare};
use super::packages::Sections;
use super::structs::Finder;

/// The options that can differ between a program's variants, by name.
pub struct Choices(FastMap<String, Choice>);

struct Choice {
    option: BuildOption,
    keywords: Option<Keywords>,
}

/// The Rust enum for an option whose values are keywords.
struct Keywords {
    /// The enum's path from a program's module.
    path: TokenStream,
    members: Vec<Ident>,
}

impl Choice {
    fn position(&self, value: &str) -> usize {
        self.option.choices().iter().position(|choice| choice == value).unwrap_or_default()
    }

    /// The expression for the choice at `position`, as written in a program's module.
    fn value(&self, position: usize) -> TokenStream {
        match &self.keywords {
            Some(Keywords { path, members }) => {
                let member = &members[position];
                quote!(#path::#member)
            }
            None if position == 0 => quote!(false),
            None => quote!(true),
        }
    }
}

impl Choices {
    /// Adds an enum to `sections` for each option whose values are keywords. `home` and `exporter` are the same as in
    /// `Structs::new`.
    pub fn new<'a>(
        library: &Library,
        (home, exporter): (Finder<'_, 'a>, Finder<'_, 'a>),
        names: &mut Names<'_>,
        sections: &mut Sections<'_>,
    ) -> Self {
        let mut all = FastMap::default();
        for option in library.options().into_iter().filter(|option| !option.choices().is_empty()) {
            let keywords = option.value().starts_with(':').then(|| {
                let (what, mut scope) = (Named::Constant(option.name()), Scope::default());
                let name = sections.of(what).types.invent(Case::Camel.spell(bare(option.name())));
                let members = option
                    .choices()
                    .iter()
                    .map(|keyword| names.claim(&mut scope, Case::Camel, &keyword[1..], what));
                let members: Vec<_> = members.collect();
                let items = match home(what) {
                    Some(home) => quote!(pub use #home::#name;),
                    None => keyword_enum(&option, &name, &members),
                };
                sections.add(what, items, exporter(what));
                let path = &sections.of(what).path;
                Keywords { path: quote!(super::#path #name), members }
            });
            all.insert(option.name().to_owned(), Choice { option, keywords });
        }
        Self(all)
    }

    /// The option of this name, unless `#![define]` has fixed it.
    fn free(&self, name: &str) -> Option<&Choice> {
        self.0.get(name).filter(|choice| !choice.option.is_set())
    }

    /// Whether `program` has a `Variant`.
    pub fn has_free_option(&self, program: &Program) -> bool {
        program.variant().any(|(name, _)| self.free(name).is_some())
    }

    /// Generates a program's `Variant` struct. Returns `None` if the program has no option that can still vary.
    pub fn variant(
        &self,
        variants: &[Program],
        names: &mut Names<'_>,
        types: &mut Scope<'_>,
    ) -> Option<Variant> {
        let (mut scope, mut fields) = (Scope::default(), Vec::new());
        for (position, (name, _)) in variants[0].variant().enumerate() {
            if let Some(choice) = self.free(name) {
                fields.push((
                    names.claim(&mut scope, Case::Snake, name, Named::Constant(name)),
                    choice,
                    position,
                ));
            }
        }
        if fields.is_empty() {
            return None;
        }
        let mut rows = Vec::with_capacity(variants.len());
        for variant in variants {
            let values: Vec<_> = variant.variant().collect();
            rows.push(
                fields
                    .iter()
                    .map(|(_, choice, at)| choice.position(values[*at].1))
                    .collect::<Vec<_>>(),
            );
        }
        let defaults: Vec<_> =
            fields.iter().map(|(_, choice, _)| choice.position(choice.option.value())).collect();
        let changes = |at: &usize| {
            rows[*at].iter().zip(&defaults).filter(|(own, default)| own != default).count()
        };
        let default = (0..rows.len()).min_by_key(changes).unwrap_or_default();
        let name = types.invent("Variant".into());
        let fields: Vec<_> = fields.into_iter().map(|(field, choice, _)| (field, choice)).collect();
        let mut items = variant_struct(&name, &fields, &rows, default);
        for (_, Choice { option, keywords }) in &fields {
            let Some(Keywords { path, .. }) = keywords else { continue };
            let own = types.invent(Case::Camel.spell(option.name()));
            items.extend(quote!(pub use #path as #own;));
        }
        Some(Variant { name, default, items })
    }
}

/// The struct that chooses one variant of a program.
pub struct Variant {
    pub name: Ident,
    /// The position of the default variant, which is `PROGRAM`.
    pub default: usize,
    pub items: TokenStream,
}

fn keyword_enum(option: &BuildOption, name: &Ident, members: &[Ident]) -> TokenStream {
    let docs = docs::or_named(option.documentation(), "The values of the option", option.name());
    let members = members.iter().zip(option.choices()).map(|(member, keyword)| {
        let docs = docs::plain(keyword);
        quote!(#docs #member)
    });
    quote! {
        #docs
        #[derive(
            ::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug,
            ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash,
        )]
        pub enum #name { #(#members),* }
    }
}

/// Generates the `Variant` struct. Each of `rows` describes one variant, by the position of each field's choice.
fn variant_struct(
    name: &Ident,
    fields: &[(Ident, &Choice)],
    rows: &[Vec<usize>],
    default: usize,
) -> TokenStream {
    let declared = fields.iter().map(|(field, Choice { option, keywords })| {
        let docs = docs::or_named(option.documentation(), "The option", option.name());
        let ty = keywords.as_ref().map_or(quote!(bool), |keywords| keywords.path.clone());
        quote!(#docs pub #field: #ty)
    });
    // A variant's number has one digit for each field. The digit's base is the number of choices for that field.
    let (mut number, mut digits, mut weight) = (Vec::new(), Vec::new(), 1);
    let mut numbers = vec![0; rows.len()];
    for (at, (field, choice)) in fields.iter().enumerate().rev() {
        let count = choice.option.choices().len();
        let values = (0..count).map(|position| choice.value(position));
        number.push(quote!(self.#field as usize * #weight));
        digits.push(quote!(#field: [#(#values),*][number / #weight % #count]));
        numbers.iter_mut().zip(rows).for_each(|(number, row)| *number += row[at] * weight);
        weight *= count;
    }
    let (count, numbers) = (rows.len(), numbers.into_iter().map(Literal::usize_unsuffixed));
    quote! {
        /// One variant of the program: a value for each of its options.
        #[derive(
            ::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug,
            ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash,
        )]
        pub struct #name { #(#declared),* }

        #[allow(clippy::identity_op, clippy::modulo_one)]
        impl #name {
            const NUMBERS: [usize; #count] = [#(#numbers),*];

            /// The variant in which each option has its default, or else the nearest that `:only` keeps.
            pub const DEFAULT: Self = Self::numbered(Self::NUMBERS[#default]);

            /// Every variant that is compiled, in the order of `VARIANTS`.
            pub const ALL: [Self; #count] = {
                let (mut all, mut index) = ([Self::DEFAULT; #count], 0);
                while index < #count {
                    all[index] = Self::numbered(Self::NUMBERS[index]);
                    index += 1;
                }
                all
            };

            const fn numbered(number: usize) -> Self {
                Self { #(#digits),* }
            }

            /// Its position in `ALL`. It has none if `:only` leaves it out.
            #[must_use]
            pub const fn index(self) -> ::core::option::Option<usize> {
                let (number, numbers) = (#(#number)+*, &Self::NUMBERS);
                let (mut low, mut high) = (0, #count);
                while low < high {
                    let middle = usize::midpoint(low, high);
                    if numbers[middle] < number { low = middle + 1 } else { high = middle }
                }
                if low < #count && numbers[low] == number {
                    ::core::option::Option::Some(low)
                } else {
                    ::core::option::Option::None
                }
            }
        }

        #[automatically_derived]
        impl ::core::default::Default for #name {
            fn default() -> Self {
                Self::DEFAULT
            }
        }
    }
}
