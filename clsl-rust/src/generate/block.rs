//! Generates the struct for a group's block. The struct belongs to one program, unless the group comes from a
//! `define-group`, in which case all programs share it.

use clsl_core::Named;
use clsl_types::Block;
use proc_macro2::TokenStream;
use quote::quote;

use super::docs;
use super::host_type::{Depth, Form};
use super::names::{Case, Names, Scope};
use super::record::{Declared, Field};
use super::structs::Structs;

impl<'a> Structs<'a> {
    /// Declares the struct for `block`. `program` is the name of the block's owner. `home` is the module that already
    /// has the struct, if there is one.
    pub fn block(
        &self,
        (program, block): (&'a str, Block<'a>),
        home: Option<&TokenStream>,
        (names, types): (&mut Names<'_>, &mut Scope<'_>),
        depth: Depth,
    ) -> Declared {
        let mut scope = Scope::default();
        let fields = block.uniforms().filter_map(|uniform| {
            let (name, ty) = (uniform.name(), uniform.ty());
            let description = format!("{name}, of type {ty}");
            Some(Field {
                name: names.claim(&mut scope, Case::Snake, name, Named::Uniform(program, name)),
                ty: self.host_type(ty, Form::Buffer(block.layout()))?,
                offset: uniform.offset(),
                docs: docs::or_named(uniform.documentation(), "The uniform", &description),
                default: uniform.default_value().map(Into::into),
            })
        });
        let (fields, group) = (fields.collect(), block.group().name());
        let name = types.invent(Case::Camel.spell(group));
        let docs = match block.binding() {
            Some(_) => docs::or_named(
                block.group().documentation(),
                "The uniform block of the group",
                &format!(":{group}"),
            ),
            None => docs::or_named(block.group().documentation(), "The push", "constants"),
        };
        let record = self.lay_out(name.clone(), docs, fields, block.size());
        let mut declared = self.declare_or_reuse(&record, home, types, depth);
        if let Some(binding) = block.binding() {
            let (group, number) = (binding.group(), binding.number());
            declared.items.extend(match home {
                Some(_) => quote!(
                    const _: () = ::core::assert!(#name::GROUP == #group);
                ),
                None => quote! {
                    impl #name {
                        /// The index of the bind group that holds the block.
                        pub const GROUP: u32 = #group;
                        /// The block's binding in that group.
                        pub const BINDING: u32 = #number;
                    }
                },
            });
        }
        declared
    }
}
