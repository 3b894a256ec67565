//! Writes the module of one program.

use clsl_base::FastMap;
use clsl_core::Named;
use clsl_types::{Block, Group, Layout, Program, Resource, Step, Target, Type, VertexLayout};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::compiled::{Compiled, Presence};
use super::host_type::{Depth, Form, HostType};
use super::names::{Case, Names, Scope};
use super::record::{Declared, Field};
use super::reflection::{self, Expression};
use super::resources::{self, Member};
use super::specialization;
use super::structs::Structs;
use super::variant::Choices;
use super::{code, docs, variant_code};

const DEPTH: Depth = Depth(1);

pub fn module<'a>(
    (compiled, choices): (&'a Compiled, &Choices),
    name: &Ident,
    origin: &TokenStream,
    fixed: &FastMap<&str, Declared>,
    structs: &Structs<'a>,
    names: &mut Names<'_>,
    share_vertices: &mut dyn FnMut(TokenStream) -> TokenStream,
) -> TokenStream {
    let (program, targets) = (compiled.reflection(), &compiled.targets);
    let mut module =
        Module { program, structs, names, types: Scope::default(), blocks: FastMap::default() };
    let root = &structs.options.root;
    let docs = docs::or_named(program.documentation(), "The program", program.name());
    let imports = structs.options.imports();
    let blocks: TokenStream = program.blocks().map(|block| module.block(block, fixed)).collect();
    let workgroups = specialization::items(compiled, structs, module.names, &mut module.types);
    let vertices =
        share_vertices(program.vertex_layouts().map(|layout| module.vertex(&layout)).collect());
    let variant = choices.variant(compiled.variants(), module.names, &mut module.types);
    let code = targets.iter().map(|variants| match &variant {
        Some(variant) => variant_code::items(variants, variant, root, origin),
        None => code::items(&variants[0], root, origin),
    });
    let resources = module.resources();
    let mut groups: Vec<_> =
        program.groups().map(|group| (group, module.members(compiled, group))).collect();
    groups.retain(|(_, members)| !members.is_empty());
    let has_target = |target| targets.iter().any(|variants| variants[0].target() == target);
    let apis: &[Option<TokenStream>] = &[
        #[cfg(feature = "ash-0_38")]
        has_target(Target::Vulkan).then(|| super::ash::program_module(root, &groups)).flatten(),
        #[cfg(feature = "vulkano-0_35")]
        has_target(Target::Vulkan).then(|| super::vulkano::program_module(root, &groups)).flatten(),
        #[cfg(feature = "webgpu")]
        has_target(Target::WebGpu).then(|| super::wgpu::program_module(root, program, &groups)),
    ];
    let variant = variant.as_ref().map(|variant| &variant.items);
    quote! {
        #docs
        pub mod #name {
            #imports
            #(#code)*
            /// All the shader code of the invocation that made this, for a `Library`.
            pub const SOURCE: #root::Source = super::__clsl_source;
            #variant #workgroups #vertices #blocks #resources #(#apis)*
        }
    }
}

struct Module<'a, 'b, 'c> {
    program: &'a Program,
    structs: &'b Structs<'a>,
    names: &'b mut Names<'c>,
    types: Scope<'a>,
    /// The struct of each group's block.
    blocks: FastMap<&'a str, Ident>,
}

impl<'a> Module<'a, '_, '_> {
    /// Generates the struct for `block`, or re-exports it from `fixed`, which holds the structs for `define-group`s.
    fn block(&mut self, block: Block<'a>, fixed: &FastMap<&str, Declared>) -> TokenStream {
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
        let inputs = self.program.vertex_inputs().filter(|input| input.buffer() == layout.buffer());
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
        let name = self.types.invent(vertex_name(self.program, step, layout.buffer()));
        let docs =
            docs::plain(&format!("An element of the {step} buffer in slot {}.", layout.buffer()));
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
            buffers.extend(self.contents((name, ty, resource.layout()), &mut aliases));
        }
        for view in self.program.resources().flat_map(Resource::aliases) {
            buffers.extend(self.contents((view.name(), view.ty(), view.layout()), &mut aliases));
        }
        let buffers = (!buffers.is_empty()).then(|| {
            quote! {
                /// What each buffer holds.
                pub mod buffers { #buffers }
            }
        });
        Some(quote! {
            /// Where each texture, sampler, storage image and buffer is bound.
            pub mod bindings { #bindings }
            #buffers
        })
    }

    /// The fields of a group's `Resources`.
    fn members(&mut self, compiled: &Compiled, group: Group<'a>) -> Vec<Member> {
        let block = self.blocks.get(group.name());
        let all = resources::members(
            (self.program.name(), group),
            block,
            self.structs,
            self.names,
            Depth(3),
        );
        let bindings: Vec<_> = all.iter().map(|member| member.binding).collect();
        let mut members = Vec::with_capacity(all.len());
        for (member, presence) in all.into_iter().zip(compiled.presence(group, &bindings)) {
            if presence != Presence::Never {
                members.push(Member { is_optional: presence == Presence::Sometimes, ..member });
            }
        }
        members
    }

    /// Generates the type alias for a buffer's contents.
    fn contents(
        &self,
        (name, ty, layout): (&str, Type<'_>, Layout),
        scope: &mut Scope<'_>,
    ) -> Option<TokenStream> {
        let (host, suffix, noun) = match self.structs.runtime_element(ty, layout) {
            Some(element) => (element, "Element", "An element of"),
            None => (self.structs.host_type(ty, Form::Buffer(layout))?, "", "The contents of"),
        };
        let alias = scope.invent(Case::Camel.spell(name) + suffix);
        let (docs, host) = (docs::or_named(None, noun, name), self.structs.spell(&host, Depth(2)));
        Some(quote!(#docs pub type #alias = #host;))
    }
}

/// The name of the struct for a vertex buffer's elements. If an earlier buffer has the same step, the name ends with
/// this buffer's slot, as in `Vertex1`.
fn vertex_name(program: &Program, step: Step, buffer: u32) -> String {
    let is_later =
        program.vertex_inputs().any(|input| input.step() == step && input.buffer() < buffer);
    Case::Camel.spell(step.name()) + &if is_later { buffer.to_string() } else { String::new() }
}
