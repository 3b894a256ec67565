//! Generates placeholders for the items of broken shader code, so that Rust code which uses them gets no extra errors.
//!
//! Each stub is an alias of one type, or of one constant of that type. That type refers to a missing name in a module
//! that contains an error. rustc does not report a name that is missing from such a module, and silently accepts any
//! field, method or call on a type that it could not resolve.

use clsl_base::{FastMap, FastSet};
use clsl_rust::generate::{Case, identifier};
use clsl_types::{Stage, Target};
use proc_macro2::TokenStream;
use quote::quote;

use crate::options::Options;
use crate::outline::{self, Definition, Kind};

/// The suffixes of the Rust types that a `define-struct` can generate.
const STRUCT_SUFFIXES: [&str; 7] =
    ["", "Fields", "Element", "Std140", "Std140Fields", "Vertex", "VertexFields"];

const GROUPS: [&str; 4] = ["frame", "material", "draw", "push"];

/// The modules that hold a module for each group, with its `Resources`.
const APIS: [&str; 5] = ["ash_0_38", "vulkano_0_35", "wgpu_29", "wgpu_30", "wgpu_31"];

/// Names from Rust's prelude. A stub would hide these, whereas a valid struct that no buffer uses generates no type.
const PRELUDE: [&str; 5] = ["Box", "Option", "Result", "String", "Vec"];

/// If there are more shaders than this, a program gets stubs only for the shaders that it names.
const SHADERS_GUESSED: usize = 64;

/// The maximum number of packages that get a module of stubs.
const PACKAGES_GUESSED: usize = 16;

/// Generates stubs for everything that `forms` seem to define. `breakage` is an item that contains an error.
pub fn stubs(forms: &[String], options: &Options, breakage: &TokenStream) -> TokenStream {
    let forms: FastSet<_> = forms.iter().map(|form| form.to_lowercase()).collect();
    let words: Vec<_> = forms.iter().map(|form| outline::words(form)).collect();
    let all: Vec<_> = words.iter().filter_map(|form| outline::definition(form)).collect();
    let mut top = Stubs::default();
    let named = options.source.iter().chain(&options.programs);
    top.values.extend(named.map(|name| name.to_string().trim_start_matches("r#").to_owned()));
    let of =
        |kinds: &[Kind]| all.iter().filter(|one| kinds.contains(&one.kind)).collect::<Vec<_>>();
    let (shaders, common) =
        (of(&[Kind::Shader, Kind::Unknown]), of(&[Kind::Uniform, Kind::Group, Kind::Option]));
    let staged: FastSet<_> = of(&[Kind::Program]).iter().flat_map(|one| one.rest).collect();
    let mut by_name = FastMap::<_, Vec<_>>::default();
    shaders.iter().for_each(|one| by_name.get_or_default(one.name).push(*one));
    for definition in &all {
        let Definition { kind, name, .. } = *definition;
        let may_be = |wanted| kind == wanted || kind == Kind::Unknown;
        let is_declared = || all.iter().any(|one| !one.uniforms().is_empty() && one.mentions(name));
        if kind == Kind::Group {
            top.add_types(name.trim_start_matches(':'), &["", "Fields"]);
            top.module(&Case::Snake.spell(name.trim_start_matches(':'))).add_own_group();
        }
        if kind == Kind::Enum || kind == Kind::Option {
            top.add_types(name, &[""]);
        }
        if may_be(Kind::Constant) || kind == Kind::Option {
            top.values.insert(Case::Upper.spell(name));
        }
        if may_be(Kind::Struct) && (!PRELUDE.contains(&&*Case::Camel.spell(name)) || is_declared())
        {
            top.add_types(name, &STRUCT_SUFFIXES);
        }
        if may_be(Kind::Program) || (kind == Kind::Shader && !staged.contains(&name)) {
            let named = |name: &&str| by_name.get(name).cloned().unwrap_or_default();
            let own = match kind {
                Kind::Shader => named(&name),
                // A program may misspell the names of its shaders, so it could mean any of them.
                _ if shaders.len() <= SHADERS_GUESSED => shaders.clone(),
                _ => definition.rest.iter().chain([&name]).flat_map(named).collect(),
            };
            top.module(&Case::Snake.spell(name)).add_program(&[&own[..], &common].concat());
        }
    }
    // Any package could be an imported one, whose items go in a module. So every package gets a module with all the
    // stubs.
    let everything = top.clone();
    for package in outline::packages(&words).into_iter().take(PACKAGES_GUESSED) {
        top.module(&Case::Snake.spell(package)).merge(&everything);
    }
    let items = top.into_tokens(&quote!(self));
    quote! {
        mod __clsl {
            mod broken { #breakage }
            pub type Broken = broken::ItemOfBrokenShaderCode;
            pub const BROKEN: Broken = loop {};
        }
        #items
    }
}

#[derive(Clone, Default)]
struct Stubs {
    types: FastSet<String>,
    values: FastSet<String>,
    modules: FastMap<String, Stubs>,
}

impl Stubs {
    fn module(&mut self, name: &str) -> &mut Self {
        self.modules.get_or_default(name.to_owned())
    }

    fn merge(&mut self, other: &Self) {
        self.types.extend(other.types.iter().cloned());
        self.values.extend(other.values.iter().cloned());
        self.modules.extend(other.modules.clone());
    }

    fn add_types(&mut self, name: &str, suffixes: &[&str]) {
        self.types.extend(suffixes.iter().map(|suffix| Case::Camel.spell(name) + suffix));
    }

    fn add_group(&mut self, group: &str) {
        self.add_types(group, &["", "Fields"]);
        for api in APIS {
            self.module(api).module(&Case::Snake.spell(group)).types.insert("Resources".into());
        }
    }

    /// Adds stubs for the items in a `define-group`'s module.
    fn add_own_group(&mut self) {
        self.values.extend(["GROUP", "LAYOUT"].map(String::from));
        for api in APIS {
            self.module(api).types.insert("Resources".into());
            self.module(api).values.insert("layout".into());
        }
    }

    fn add_program(&mut self, parts: &[&Definition<'_>]) {
        self.values.extend(Stage::ALL.iter().map(|stage| Case::Upper.spell(stage.name())));
        self.values.extend(["PROGRAM", "SOURCE", "WORKGROUP_SIZE", "workgroups"].map(String::from));
        for option in parts.iter().filter(|one| one.kind == Kind::Option) {
            self.values.extend(["VARIANTS", "program"].map(String::from));
            self.add_types("variant", &[""]);
            self.add_types(option.name, &[""]);
        }
        for slot in parts
            .iter()
            .flat_map(|part| part.after(":buffer"))
            .filter(|slot| slot.parse::<u8>().is_ok())
        {
            self.add_types(&format!("vertex{slot}"), &["", "Fields"]);
            self.add_types(&format!("instance{slot}"), &["", "Fields"]);
        }
        self.add_types("vertex", &["", "Fields"]);
        self.add_types("instance", &["", "Fields"]);
        for target in [Target::OpenGl, Target::WebGpu] {
            let values = self.values.clone();
            self.module(target.name()).values = values;
        }
        self.add_types("specialization", &["", "Fields"]);
        self.add_group("material");
        parts
            .iter()
            .filter(|one| one.kind == Kind::Group)
            .for_each(|one| self.add_group(one.name.trim_start_matches(':')));
        for part in parts {
            for group in part.after(":group").map(|group| group.trim_start_matches(':')) {
                // A misspelled group could be any of the groups.
                let groups = if GROUPS.contains(&group) { &[group][..] } else { &GROUPS };
                groups.iter().for_each(|group| self.add_group(group));
            }
            for uniform in part.uniforms() {
                self.module("bindings").values.insert(Case::Upper.spell(uniform));
                self.module("buffers").add_types(uniform, &["", "Element"]);
            }
        }
    }

    /// Generates the stubs. `top` is the path of the module that holds all of them.
    fn into_tokens(self, top: &TokenStream) -> TokenStream {
        let Self { types, values, modules } = self;
        let types = types.iter().filter(|name| !modules.contains_key(*name));
        let types: Vec<_> = types.map(|name| identifier(name)).collect();
        let values = values.iter().map(|name| identifier(name));
        let outer = if top.to_string() == "self" { quote!(super) } else { quote!(super::#top) };
        let modules = modules.into_iter().map(|(name, stubs)| {
            let (name, items) = (identifier(&name), stubs.into_tokens(&outer));
            quote!(pub mod #name { #items })
        });
        // Each name gets its own `use`, since rustc takes quadratic time on one `use` with many names.
        quote! {
            #(pub use #top::__clsl::Broken as #types;)*
            #(pub use #top::__clsl::BROKEN as #values;)*
            #(#modules)*
        }
    }
}
