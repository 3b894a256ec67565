//! Generates the code of all the variants of a program, for one target.
//!
//! Anything that several variants have in common is written once, as a private constant: a stage's code, a name, or the
//! reflection's tables. Each variant is then one short call that lists those constants.

use std::fmt::Write;

use clsl_types::__private::{ProgramParts, ShaderParts, parts_of, whole};
use clsl_types::{Program, Target};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::code;
use super::reflection::Expression;
use super::variant::Variant;

/// The distinct values of one kind. Each becomes a constant that is named after its position.
struct Shared<T>(Vec<T>);

impl<T> Shared<T> {
    /// Returns the position of the known value that `is_it` matches with `value`. Adds `value` if there is no match.
    fn position(&mut self, value: T, is_it: impl Fn(&T, &T) -> bool) -> usize {
        self.0.iter().position(|known| is_it(known, &value)).unwrap_or_else(|| {
            self.0.push(value);
            self.0.len() - 1
        })
    }
}

/// Whether two variants can share their reflection tables. Only the fields that are compared here can differ.
fn have_one_table(one: &ProgramParts, other: &ProgramParts) -> bool {
    let is_paired_alike =
        || one.resources.iter().zip(other.resources.iter()).all(|(a, b)| a.sampler == b.sampler);
    (one.workgroup_size, one.patch_size) == (other.workgroup_size, other.patch_size)
        && (&one.subgroups, one.mesh) == (&other.subgroups, other.mesh)
        && (&one.shared_formula, &one.excess_formulas)
            == (&other.shared_formula, &other.excess_formulas)
        && (one.target != Target::OpenGl || is_paired_alike())
}

fn is_same_shader(one: &ShaderParts, other: &ShaderParts) -> bool {
    one.stage == other.stage && one.spirv == other.spirv && one.source == other.source
}

pub fn items(
    variants: &[Program],
    variant: &Variant,
    root: &TokenStream,
    origin: &TokenStream,
) -> TokenStream {
    let (mut tables, mut shaders) = (Shared(Vec::new()), Shared(Vec::new()));
    let (mut settings, mut names) = (Shared(Vec::new()), Shared(Vec::new()));
    // Parsing one string into tokens is much faster than building the tokens one by one.
    let mut calls = Vec::with_capacity(variants.len());
    for program in variants {
        let parts = parts_of(program);
        let table =
            tables.position(program, |one, other| have_one_table(parts_of(one), parts_of(other)));
        let mut call = format!("sibling(&TABLES_{table}, &[");
        for shader in parts.shaders.iter() {
            let position =
                shaders.position((program, shader), |one, other| is_same_shader(one.1, other.1));
            _ = write!(call, "SHADER_{position},");
        }
        call += "], &[";
        for feature in program.features() {
            _ = write!(call, "Feature::{feature:?},");
        }
        _ = write!(call, "], {:?}, variant(&[", [parts.shared_size, parts.varying_count]);
        for setting in parts.variant.options.iter() {
            _ = write!(call, "SETTING_{},", settings.position(setting, PartialEq::eq));
        }
        for absent in [&parts.variant.absent_inputs, &parts.variant.absent_uniforms] {
            call += "], &[";
            for name in absent.iter() {
                _ = write!(call, "NAME_{},", names.position(name, PartialEq::eq));
            }
        }
        calls.push(call + "]))");
    }
    let mut shared = TokenStream::new();
    for (position, program) in tables.0.iter().enumerate() {
        let (name, reflection) = (format_ident!("TABLES_{position}"), whole(program).expression());
        shared.extend(quote!(static #name: Program = embedded(#reflection, ORIGIN);));
    }
    for (position, setting) in settings.0.iter().enumerate() {
        let (name, setting) = (format_ident!("SETTING_{position}"), setting.expression());
        shared.extend(quote!(const #name: (Text, Text) = #setting;));
    }
    for (position, text) in names.0.iter().enumerate() {
        let (name, text) = (format_ident!("NAME_{position}"), text.expression());
        shared.extend(quote!(const #name: Text = #text;));
    }
    let (default, target) = (&variants[variant.default], variants[0].target());
    let ty = code::code_type(target);
    for (position, (program, shader)) in shaders.0.iter().enumerate() {
        let (name, code) = (format_ident!("SHADER_{position}"), format_ident!("CODE_{position}"));
        let (stage, own) = (shader.stage.expression(), shader.name.expression());
        let (spirv, source) = match (shader.spirv.is_empty(), shader.source.is_empty()) {
            (true, true) => (quote!(&[]), quote!("")),
            (is_text, _) => {
                let value = code::expression(program, shader.stage, root);
                shared.extend(quote!(pub const #code: #ty = #value;));
                if is_text { (quote!(&[]), quote!(#code)) } else { (quote!(#code), quote!("")) }
            }
        };
        shared.extend(quote! {
            const #name: ShaderParts =
                ShaderParts { stage: #stage, name: #own, spirv: Cow::Borrowed(#spirv), source: Cow::Borrowed(#source) };
        });
    }
    let constants = code::constants(default, &mut |stage| {
        let own = parts_of(default).shaders.iter().find(|shader| shader.stage == stage);
        let position = shaders
            .0
            .iter()
            .position(|(_, shader)| own.is_some_and(|own| is_same_shader(shader, own)));
        let code = format_ident!("CODE_{}", position.unwrap_or_default());
        quote!(__variants::#code)
    });
    let [first, all] = [calls[variant.default].as_str(), &calls.join(",")]
        .map(|text| text.parse::<TokenStream>().unwrap_or_default());
    let (name, count) = (&variant.name, variants.len());
    let name = if target == Target::Vulkan { quote!(#name) } else { quote!(super::#name) };
    let items = quote! {
        #constants
        pub use __variants::{PROGRAM, VARIANTS};

        /// The code of one variant, and all that a pipeline needs to know of it.
        ///
        /// # Panics
        ///
        /// If `:only` leaves the variant out, which its `index` tells.
        #[must_use]
        #[track_caller]
        pub const fn program(variant: #name) -> &'static #root::Program {
            &VARIANTS[variant.index().expect("the `:only` of this program leaves this variant out")]
        }

        const __ORIGIN: ::core::option::Option<&#root::__private::Origin> = #origin;

        mod __variants {
            use #root::__private::*;
            use super::__ORIGIN as ORIGIN;
            #shared
            /// The default variant of the program.
            pub static PROGRAM: Program = #first;
            /// Every variant of the program, in the order of `Variant::ALL`.
            pub static VARIANTS: [Program; #count] = [#all];
        }
    };
    code::in_module(target, items)
}
