//! Generates a program's `Specialization` struct, and the items that give its workgroup size and counts.

use clsl_core::Named;
use clsl_types::Specialization;
use proc_macro2::TokenStream;
use quote::quote;

use super::compiled::Compiled;
use super::docs;
use super::host_type::{Depth, HostType, Number};
use super::names::{Case, Names, Scope};
use super::record::Field;
use super::structs::Structs;

pub fn items<'a>(
    compiled: &'a Compiled,
    structs: &Structs<'a>,
    names: &mut Names<'_>,
    types: &mut Scope<'_>,
) -> TokenStream {
    let (mut scope, mut fields) = (Scope::default(), Vec::new());
    let program = compiled.reflection();
    // If the variants have different workgroup sizes, the size is available only from each variant's reflection.
    let is_common =
        |size: &[u32; 3]| compiled.variants().iter().all(|one| one.workgroup_size() == Some(*size));
    let mut size =
        program.workgroup_size().filter(is_common).map(|size| size.map(|count| quote!(#count)));
    let is_fixed = program.specializations().all(|one| one.workgroup_axes() == [false; 3]);
    for one in program.specializations() {
        let name = names.claim(&mut scope, Case::Snake, one.name(), Named::Constant(one.name()));
        for (axis, _) in
            size.iter_mut().flatten().zip(one.workgroup_axes()).filter(|(_, is_it)| *is_it)
        {
            *axis = quote!(self.#name);
        }
        let description = format!("{}, of type :{}", one.name(), one.scalar());
        fields.push(Field {
            name,
            ty: HostType::Number(Number::of(one.scalar())),
            offset: one.offset(),
            docs: docs::or_named(one.documentation(), "The specialization", &description),
            default: Some(default_numbers(one).into()),
        });
    }
    let dispatch = size.map(|[x, y, z]| {
        let receiver = (!is_fixed).then(|| quote!(&self,));
        let head = match is_fixed {
            true => quote!(pub const WORKGROUP_SIZE: [u32; 3] = [#x, #y, #z];),
            false => quote!(#[must_use] pub const fn workgroup_size(&self) -> [u32; 3] { [#x, #y, #z] }),
        };
        quote! {
            /// The invocations of one workgroup, along each axis.
            #head

            /// How many workgroups to dispatch for at least this many invocations along each axis.
            #[must_use]
            pub const fn workgroups(#receiver invocations: [u32; 3]) -> [u32; 3] {
                [invocations[0].div_ceil(#x), invocations[1].div_ceil(#y), invocations[2].div_ceil(#z)]
            }
        }
    });
    if fields.is_empty() {
        return quote!(#dispatch);
    }
    let name = types.invent("Specialization".into());
    let docs = docs::plain(
        "The values that a pipeline gives the program's specializations. A :bool is 0 or 1.",
    );
    let record = structs.lay_out(name.clone(), docs, fields, program.specialization_size());
    let items = structs.declare(&record, types, Depth(1)).items;
    if is_fixed { quote!(#items #dispatch) } else { quote!(#items impl #name { #dispatch }) }
}

/// The specialization's default, in the same form as a uniform's default: the nearest `f64`, and then, for an integer,
/// the difference from the exact value.
fn default_numbers(one: Specialization<'_>) -> Vec<f64> {
    let (nearest, exact) = (one.default_value(), one.scalar().integer(one.default_bits()));
    vec![nearest, exact.map_or(0, |exact| exact - nearest as i128) as f64]
}
