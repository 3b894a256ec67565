//! Writes the module of one program.

use std::collections::{HashMap, HashSet};

use clsl_core::Named;
use clsl_types::{Block, Group, Layout, Program, Resource, Target, VertexLayout};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::host_type::{Depth, Form, HostType};
use super::names::{Case, Names, Scope};
use super::record::{Declared, Field};
use super::reflection::{self, Expression};
use super::resources::{self, Member};
use super::specialization;
use super::structs::Structs;
use super::{code, docs};

const DEPTH: Depth = Depth(1);

/// `targets` has the program for each target, and `program` is any of those.
pub fn module<'a>(
    (program, targets): (&'a Program, &[Program]),
    name: &Ident,
    origin: &TokenStream,
    fixed: &HashMap<&str, Declared>,
    structs: &Structs<'a>,
    names: &mut Names<'_>,
    share_vertices: &mut dyn FnMut(TokenStream) -> TokenStream,
) -> TokenStream {
    let mut module =
        Module { program, structs, names, types: Scope::default(), blocks: HashMap::new() };
    let root = &structs.options.root;
    let docs = docs::or_named(program.documentation(), "The program", program.name());
    let imports = structs.options.imports();
    let code = targets.iter().map(|one| code::items(one, root, origin));
    let blocks: TokenStream = program.blocks().map(|block| module.block(block, fixed)).collect();
    let workgroups = specialization::items(program, structs, module.names, &mut module.types);
    let vertices =
        share_vertices(program.vertex_layouts().map(|layout| module.vertex(&layout)).collect());
    let resources = module.resources();
    let groups: Vec<_> = program.groups().map(|group| (group, module.members(group))).collect();
    let is_for_ash =
        cfg!(feature = "ash-0_38") && targets.iter().any(|one| one.target() == Target::Vulkan);
    let ash = is_for_ash.then(|| resources::ash_module(root, &groups));
    let for_webgpu = targets.iter().find(|one| one.target() == Target::WebGpu);
    let wgpu = for_webgpu.and_then(|program| resources::wgpu_module(root, program, &groups));
    quote! {
        #docs
        pub mod #name {
            #imports
            #(#code)*
            /// All the shader code of the invocation that made this, for a `Library`.
            pub const SOURCE: #root::Source = super::__clsl_source;
            #workgroups #vertices #blocks #resources #ash #wgpu
        }
    }
}

struct Module<'a, 'b, 'c> {
    program: &'a Program,
    structs: &'b Structs<'a>,
    names: &'b mut Names<'c>,
    types: Scope<'a>,
    /// The struct of each group's block.
    blocks: HashMap<&'a str, Ident>,
}

impl<'a> Module<'a, '_, '_> {
    /// `fixed` are the structs of the groups of `define-group`.
    fn block(&mut self, block: Block<'a>, fixed: &HashMap<&str, Declared>) -> TokenStream {
        let group = block.group().name();
        let Some(Declared { name: outer, twin, .. }) = fixed.get(group) else {
            let declared = self.structs.block(
                (self.program.name(), block),
                None,
                (self.names, &mut self.types),
                DEPTH,
            );
            self.blocks.insert(group, declared.name);
            return declared.items;
        };
        let name = self.types.invent(Case::Camel.spell(group));
        let own_twin = self.types.invent(format!("{name}Fields"));
        self.blocks.insert(group, name.clone());
        quote!(pub use super::{#outer as #name, #twin as #own_twin};)
    }

    fn vertex(&mut self, layout: &VertexLayout) -> TokenStream {
        let (mut scope, step) = (Scope::default(), layout.step());
        let inputs = self.program.vertex_inputs().filter(|input| input.step() == step);
        let fields = inputs.filter_map(|input| {
            let (name, ty, location) = (input.name(), input.ty(), input.location());
            let what = Named::Input(self.program.name(), name);
            Some(Field {
                name: self.names.claim(&mut scope, Case::Snake, name, what),
                ty: input
                    .format()
                    .map(HostType::of_format)
                    .or_else(|| self.structs.host_type(ty, Form::Vertex))?,
                offset: layout.attributes().iter().find(|one| one.location == location)?.offset,
                docs: docs::plain(&format!(
                    "The input {name}, of type {ty}, at location {location}."
                )),
                default: None,
            })
        });
        let fields = fields.collect();
        let name = self.types.invent(Case::Camel.spell(step.name()));
        let docs = docs::plain(&format!("An element of the {step} buffer."));
        let record = self.structs.lay_out(name.clone(), docs, fields, layout.stride());
        let items = self.structs.declare(&record, &mut self.types, DEPTH).items;
        let root = &self.structs.options.root;
        let layout = reflection::in_scope(root, layout.expression());
        quote! {
            #items
            impl #name {
                /// The stride and the attributes of a buffer of these.
                pub const LAYOUT: #root::VertexLayout = #layout;
            }
        }
    }

    fn resources(&mut self) -> Option<TokenStream> {
        self.program.resources().next()?;
        let root = &self.structs.options.root;
        let (mut constants, mut aliases) = (Scope::default(), Scope::default());
        let (mut bindings, mut buffers) = (TokenStream::new(), TokenStream::new());
        for resource in self.program.resources() {
            let (name, ty) = (resource.name(), resource.ty());
            let what = Named::Uniform(self.program.name(), name);
            let constant = self.names.claim(&mut constants, Case::Upper, name, what);
            let description = format!("{name}, of type {ty}");
            let docs = docs::or_named(resource.documentation(), "The binding of", &description);
            let binding = reflection::in_scope(root, resource.binding().expression());
            bindings.extend(quote!(#docs pub const #constant: #root::Binding = #binding;));
            buffers.extend(self.contents(resource, &mut aliases));
        }
        let buffers = (!buffers.is_empty()).then(|| {
            quote! {
                /// What each storage buffer holds.
                pub mod buffers { #buffers }
            }
        });
        Some(quote! {
            /// Where each texture, storage image and storage buffer is bound.
            pub mod bindings { #bindings }
            #buffers
        })
    }

    /// The fields of a group's `Resources`.
    fn members(&mut self, group: Group<'a>) -> Vec<Member> {
        let (mut scope, mut constants) = (Scope::default(), HashSet::new());
        // Names that meet as the constants of their bindings have had their error.
        let distinct =
            group.resources().filter(|one| constants.insert(Case::Upper.spell(one.name())));
        let members = distinct.map(|resource| {
            let (name, ty) = (resource.name(), resource.ty());
            let what = Named::Uniform(self.program.name(), name);
            let description = format!("{name}, of type {ty}");
            let spell = |host| self.structs.spell(&host, resources::DEPTH);
            let contents = match self.structs.runtime_element(ty).map(spell) {
                _ if resource.is_array() => None,
                Some(element) => Some(quote!([#element])),
                None => self.structs.host_type(ty, Form::Buffer(Layout::Std430)).map(spell),
            };
            Member {
                name: self.names.claim(&mut scope, Case::Snake, name, what),
                docs: docs::or_named(resource.documentation(), "The resource", &description),
                binding: resource.binding(),
                is_array: resource.is_array(),
                contents,
            }
        });
        let members: Vec<_> = members.collect();
        let block = group.block().and_then(Block::binding).map(|binding| Member {
            name: scope.invent("block".into()),
            docs: docs::plain("The buffer that holds the uniform block."),
            binding,
            is_array: false,
            contents: self.blocks.get(group.name()).map(|name| quote!(super::super::#name)),
        });
        block.into_iter().chain(members).collect()
    }

    /// The alias of what a storage buffer holds.
    fn contents(&self, resource: Resource<'_>, scope: &mut Scope<'_>) -> Option<TokenStream> {
        let (name, ty) = (resource.name(), resource.ty());
        let (host, suffix, noun) = match self.structs.runtime_element(ty) {
            Some(element) => (element, "Element", "An element of"),
            None => {
                (self.structs.host_type(ty, Form::Buffer(Layout::Std430))?, "", "The contents of")
            }
        };
        let alias = scope.invent(Case::Camel.spell(name) + suffix);
        let (docs, host) = (docs::or_named(None, noun, name), self.structs.spell(&host, Depth(2)));
        Some(quote!(#docs pub type #alias = #host;))
    }
}
