//! The Rust types of `define-struct`s, which all the programs of an invocation share.

use clsl_base::{FastMap, FastSet};
use clsl_core::Named;
use clsl_types::{Layout, Program, Slot, Struct, Type, TypeKind};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Options;
use super::docs;
use super::host_type::{Depth, Form, HostType, count};
use super::names::{Case, Names, Scope};
use super::packages::{Section, Sections};
use super::record::{Declared, Field, Record};
use super::scalar_forms::{ScalarForm, scalar_forms};

const STD140: Form = Form::Buffer(Layout::Std140);
const STD430: Form = Form::Buffer(Layout::Std430);
const SCALAR: Form = Form::Buffer(Layout::Scalar);

/// The size of the largest type that the compiler lays out. A struct can exceed this size only in std140.
const LARGEST: u32 = 1 << 31;

/// Finds the module that has the items of a definition.
pub type Finder<'f, 'a> = &'f dyn Fn(Named<'_>) -> Option<&'a TokenStream>;

/// The layouts of a struct that get a Rust type only when something needs them.
#[derive(Clone, Copy)]
struct Wanted {
    in_vertex: bool,
    scalar: Option<ScalarForm>,
}

pub struct Structs<'a> {
    pub options: &'a Options,
    records: Vec<Record<'a>>,
    /// For each record, the path from the top module to the record's module.
    paths: Vec<TokenStream>,
    /// The index of the record for each layout of each struct. Identical layouts share one record.
    forms: FastMap<&'a str, Vec<(Form, usize)>>,
    /// The full path of each enum and flags type from the top module.
    enums: FastMap<&'a str, TokenStream>,
    /// For each struct: the path from the top module to its module, its name, and the name of its type for the scalar
    /// layout, if it has one.
    names: FastMap<&'a str, (TokenStream, Ident, Option<Ident>)>,
}

impl<'a> Structs<'a> {
    /// Names the structs of `programs`, and adds their items to `sections`. `home` returns the module that already has
    /// a struct's items. `exporter` returns the same module, but only if it belongs to a library.
    pub fn new(
        programs: &[&'a Program],
        (home, exporter): (Finder<'_, 'a>, Finder<'_, 'a>),
        options: &'a Options,
        names: &mut Names<'_>,
        sections: &mut Sections<'a>,
    ) -> Self {
        let mut seen = FastSet::default();
        let definitions: Vec<_> = (programs.iter().flat_map(|program| program.structs()))
            .filter(|definition| seen.insert(definition.name()))
            .map(|definition| {
                let what = Named::Struct(definition.name());
                (
                    definition,
                    names.claim_definition(&mut sections.of(what).types, Case::Camel, what),
                )
            })
            .collect();
        let mut in_vertices = FastSet::default();
        for input in programs.iter().flat_map(|program| program.vertex_inputs()) {
            collect_structs(input.ty(), &mut in_vertices);
        }
        let scalar_forms = scalar_forms(programs, home);
        let mut enums = FastMap::default();
        for definition in programs.iter().flat_map(|program| program.enums()) {
            enums.get_or_insert_with(definition.name(), || {
                let what = Named::Struct(definition.name());
                let name = names.claim_definition(&mut sections.of(what).types, Case::Camel, what);
                let items = match home(what) {
                    Some(home) => quote!(pub use #home::#name;),
                    None => super::enums::items(definition, &name, options, names),
                };
                sections.add(what, items, exporter(what));
                let path = &sections.of(what).path;
                quote!(#path #name)
            });
        }
        // A struct may point to a later struct, so all of them are named first.
        let mut all_names = FastMap::default();
        for (definition, name) in &definitions {
            let section = sections.of(Named::Struct(definition.name()));
            let scalar = scalar_forms
                .get(definition.name())
                .map(|_| section.types.invent(format!("{name}Scalar")));
            all_names.insert(definition.name(), (section.path.clone(), name.clone(), scalar));
        }
        let mut structs = Self {
            options,
            records: Vec::new(),
            paths: Vec::new(),
            forms: FastMap::default(),
            enums,
            names: all_names,
        };
        for (definition, name) in definitions {
            let in_vertex = in_vertices.contains(definition.name());
            let what = Named::Struct(definition.name());
            let scalar = scalar_forms.get(definition.name()).copied();
            let wanted = Wanted { in_vertex, scalar };
            let items =
                structs.add(definition, (&name, home(what)), wanted, names, sections.of(what));
            // A library's module lacks the layouts of a struct that only the importer needs.
            let is_whole = !in_vertex && scalar != Some(ScalarForm::Own);
            sections.add(what, items, exporter(what).filter(|_| is_whole));
        }
        structs
    }

    pub fn record(&self, index: usize) -> &Record<'a> {
        &self.records[index]
    }

    /// The full path of a record from the top module.
    pub fn path(&self, index: usize) -> TokenStream {
        let (path, name) = (&self.paths[index], &self.records[index].name);
        quote!(#path #name)
    }

    pub fn find(&self, name: &str, form: Form) -> Option<usize> {
        self.forms.get(name)?.iter().find(|(own, _)| *own == form).map(|(_, index)| *index)
    }

    /// The full path, from the top module, of the struct type that a pointer or a slice with this layout points to.
    pub fn target_path(&self, name: &str, layout: Layout) -> Option<TokenStream> {
        let (path, plain, scalar) = self.names.get(name)?;
        let name = scalar.as_ref().filter(|_| layout == Layout::Scalar).unwrap_or(plain);
        Some(quote!(#path #name))
    }

    /// The full path of an enum or a flags type from the top module.
    pub fn enum_path(&self, name: &str) -> Option<&TokenStream> {
        self.enums.get(name)
    }

    fn add(
        &mut self,
        definition: Struct<'a>,
        (name, home): (&Ident, Option<&TokenStream>),
        Wanted { in_vertex, scalar }: Wanted,
        names: &mut Names<'_>,
        Section { types: scope, path, .. }: &mut Section<'_>,
    ) -> TokenStream {
        let mut slot_scope = Scope::default();
        let slots: Vec<_> = (definition.slots())
            .map(|slot| {
                let what = Named::Slot(definition.name(), slot.name());
                names.claim(&mut slot_scope, Case::Snake, slot.name(), what)
            })
            .collect();
        let main = self.form_of(definition, &slots, name.clone(), STD430);
        let Declared { mut items, twin, .. } = self.declare_or_reuse(&main, home, scope, Depth(0));
        let first = self.records.len();
        self.records.push(main);
        self.paths.push(path.clone());
        let mut forms = vec![(STD430, first)];

        let tail = self.tail(definition, Layout::Std430);
        if let Some(element) = &tail {
            items.extend(self.tail_items((name, first), element, home, scope));
        }
        let in_block = tail.is_none() && definition.size(Layout::Std140) <= LARGEST;
        for (form, suffix, wanted, home) in [
            (STD140, "Std140", in_block, home),
            (Form::Vertex, "Vertex", in_vertex, None),
            (
                SCALAR,
                "Scalar",
                scalar.is_some(),
                home.filter(|_| scalar == Some(ScalarForm::AtHome)),
            ),
        ] {
            if !wanted {
                continue;
            }
            let named = self.names[definition.name()].2.clone().filter(|_| form == SCALAR);
            let name = named.unwrap_or_else(|| scope.invent(format!("{name}{suffix}")));
            let other = self.form_of(definition, &slots, name.clone(), form);
            // A number stored in a `:format` differs from the value that the shader sees, so no conversion is
            // generated.
            let converts = form != Form::Vertex || !definition.slots().any(has_format);
            let element = self.tail(definition, Layout::Scalar).filter(|_| form == SCALAR);
            let main = (first, element.is_none().then_some(&twin));
            let record = self.add_form(main, (other, converts), home, scope, &mut items);
            forms.push((form, record));
            if let Some(element) = &element {
                items.extend(self.tail_items((&name, record), element, home, scope));
            }
        }
        self.forms.insert(definition.name(), forms);
        items
    }

    /// The element type of the array with no length at the end of a struct, if the struct has such an array.
    fn tail(&self, definition: Struct<'_>, layout: Layout) -> Option<HostType> {
        self.runtime_element(definition.slots().next_back()?.ty(), layout)
    }

    /// Generates the items for a struct that is followed by an array of `element`. `name` and `record` identify the
    /// struct.
    fn tail_items(
        &self,
        (name, record): (&Ident, usize),
        element: &HostType,
        home: Option<&TokenStream>,
        scope: &mut Scope<'_>,
    ) -> TokenStream {
        let alias = scope.invent(format!("{name}Element"));
        let (header, stride) = (count(self.records[record].size), count(self.size(element)));
        let element = self.spell(element, Depth(0));
        if let Some(home) = home {
            return quote! {
                pub use #home::#alias;
                const _: fn(#alias) -> #element = |element| element;
            };
        }
        let docs = format!("An element of the array that follows a [`{name}`] in its buffer.");
        quote! {
            #[doc = #docs]
            pub type #alias = #element;

            impl #name {
                /// The size in bytes of a buffer that holds this header and `count` elements.
                #[must_use]
                pub const fn size_for(count: usize) -> usize {
                    #header + #stride * count
                }
            }
        }
    }

    /// Declares the struct whose first record is `main` in another layout, and returns the record for that layout. If
    /// `twin` is given and the two layouts are identical, the new type is only an alias.
    fn add_form(
        &mut self,
        (main, twin): (usize, Option<&Ident>),
        (other, converts): (Record<'a>, bool),
        home: Option<&TokenStream>,
        scope: &mut Scope<'_>,
        items: &mut TokenStream,
    ) -> usize {
        let record = &self.records[main];
        let alike =
            |(one, two): (&Field<'_>, &Field<'_>)| one.offset == two.offset && one.ty == two.ty;
        if let Some(twin) = twin
            && record.size == other.size
            && record.fields.iter().zip(&other.fields).all(alike)
        {
            let (Record { name: alias, docs, .. }, name) = (&other, &record.name);
            let (twin_alias, twin_docs) = (Self::twin_name(&other, scope), Self::twin_docs(alias));
            items.extend(home.map_or_else(
                || quote!(#docs pub type #alias = #name; #twin_docs pub type #twin_alias = #twin;),
                |home| quote!(pub use #home::{#alias, #twin_alias};),
            ));
            return main;
        }
        items.extend(self.declare_or_reuse(&other, home, scope, Depth(0)).items);
        if home.is_none() && converts {
            items.extend([self.conversion(record, &other), self.conversion(&other, record)]);
        }
        self.records.push(other);
        self.paths.push(self.paths[main].clone());
        self.records.len() - 1
    }

    fn form_of(
        &self,
        definition: Struct<'a>,
        slots: &[Ident],
        name: Ident,
        form: Form,
    ) -> Record<'a> {
        let layout = if let Form::Buffer(layout) = form { layout } else { Layout::Std430 };
        let fields = definition.slots().zip(slots).filter_map(|(slot, name)| {
            Some(Field {
                name: name.clone(),
                ty: match slot.format().filter(|_| form == Form::Vertex) {
                    Some(format) => HostType::of_format(format),
                    None => self.host_type(slot.ty(), form)?,
                },
                offset: slot.offset(layout),
                docs: docs::plain(&format!("The slot {}, of type {}.", slot.name(), slot.ty())),
                default: None,
            })
        });
        let summary = docs::or_named(definition.documentation(), "The struct", definition.name());
        let purpose = match form {
            STD140 => "It is laid out by std140, for uniform blocks.",
            SCALAR => "It is laid out for `:layout :scalar`.",
            Form::Buffer(_) => "It is laid out by std430, for storage buffers.",
            Form::Vertex => "It is laid out as a vertex buffer holds it.",
        };
        let docs = quote!(#summary #[doc = ""] #[doc = #purpose]);
        match form {
            Form::Buffer(layout) => {
                let is_header = self.tail(definition, layout).is_some();
                let size =
                    if is_header { definition.size(layout) } else { definition.stride(layout) };
                self.lay_out(name, docs, fields.collect(), size)
            }
            Form::Vertex => self.lay_out_tightly(name, docs, fields.collect()),
        }
    }
}

fn collect_structs<'a>(ty: Type<'a>, names: &mut FastSet<&'a str>) {
    match ty.kind() {
        TypeKind::Array(element, _) => collect_structs(element, names),
        TypeKind::Struct(definition) if names.insert(definition.name()) => {
            definition.slots().for_each(|slot| collect_structs(slot.ty(), names));
        }
        _ => {}
    }
}

/// Whether a slot has a `:format`, or contains a struct in which some slot has one.
fn has_format(slot: Slot<'_>) -> bool {
    let mut ty = slot.ty();
    while let TypeKind::Array(element, _) = ty.kind() {
        ty = element;
    }
    slot.format().is_some()
        || matches!(ty.kind(), TypeKind::Struct(inner) if inner.slots().any(has_format))
}
