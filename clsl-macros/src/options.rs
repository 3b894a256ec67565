//! Parses the inner attributes at the start of a macro invocation.

use clsl_core::__private::suggest;
use clsl_core::{DiagnosticKind, Library, Safety};
use clsl_rust::generate;
use clsl_rust::tokens::{split_attribute, visible};
use clsl_types::{ClipSpace, Target, VulkanVersion};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Token, parenthesized};

use crate::defines::{self, Define};
use crate::report::{Place, Report};

/// An option of the macros.
struct Attribute {
    name: &'static str,
    /// How the option is written, for use in messages.
    usage: &'static str,
    shape: Shape,
    /// Parses one value, and sets the option.
    set: fn(&mut Options, ParseStream<'_>) -> Result<(), Mistake>,
}

/// What follows an option's name.
enum Shape {
    Flag,
    /// `= VALUE`.
    Value,
    /// `(VALUE, ..)`.
    List,
    /// `(..)`, whose contents are Lisp.
    Code,
}

enum Mistake {
    /// The option's syntax does not match its usage.
    Syntax,
    /// A value is wrong. The message includes a help line.
    Value(String),
}

impl From<Error> for Mistake {
    fn from(_: Error) -> Self {
        Self::Syntax
    }
}

const ATTRIBUTES: &[Attribute] = &[
    Attribute {
        name: "target",
        usage: "#![target(vulkan)]",
        shape: Shape::List,
        set: Options::add_target,
    },
    Attribute {
        name: "vulkan",
        usage: "#![vulkan = \"1.1\"]",
        shape: Shape::Value,
        set: Options::set_vulkan,
    },
    Attribute {
        name: "clip_space",
        usage: "#![clip_space(y_up)]",
        shape: Shape::List,
        set: Options::set_clip_space,
    },
    Attribute {
        name: "define",
        usage: "#![define(+name+ value)]",
        shape: Shape::Code,
        set: Options::add_defines,
    },
    Attribute {
        name: "safety",
        usage: "#![safety(0)]",
        shape: Shape::List,
        set: Options::set_safety,
    },
    Attribute {
        name: "strip",
        usage: "#![strip]",
        shape: Shape::Flag,
        set: |options, _| raise(&mut options.strip),
    },
    Attribute {
        name: "debug",
        usage: "#![debug]",
        shape: Shape::Flag,
        set: |options, _| raise(&mut options.debug),
    },
    Attribute {
        name: "reload",
        usage: "#![reload]",
        shape: Shape::Flag,
        set: |options, _| raise(&mut options.reload),
    },
    Attribute {
        name: "source",
        usage: "#![source = NAME]",
        shape: Shape::Value,
        set: Options::set_source,
    },
    Attribute {
        name: "programs",
        usage: "#![programs = NAME]",
        shape: Shape::Value,
        set: Options::set_programs,
    },
    Attribute {
        name: "allow",
        usage: "#![allow(uniformity)]",
        shape: Shape::List,
        set: Options::add_allowed,
    },
    Attribute {
        name: "derive",
        usage: "#![derive(Eq)]",
        shape: Shape::List,
        set: Options::add_derive,
    },
    Attribute {
        name: "shared",
        usage: "#![shared(\"file\" = path)]",
        shape: Shape::List,
        set: Options::add_shared,
    },
    Attribute {
        name: "crate",
        usage: "#![crate = ::path]",
        shape: Shape::Value,
        set: Options::set_root,
    },
];

/// The traits that every generated struct has already.
const IMPLEMENTED: [&str; 7] =
    ["Clone", "Copy", "Debug", "Default", "PartialEq", "Pod", "Zeroable"];

/// A file whose Rust items already exist in another module.
#[derive(Clone)]
pub struct Shared {
    pub file: String,
    pub span: Span,
    /// That module's path, as written from the module that the items are generated in.
    pub module: TokenStream,
}

#[derive(Clone)]
pub struct Options {
    targets: Vec<Target>,
    pub vulkan: VulkanVersion,
    pub clip_space: ClipSpace,
    pub defines: Vec<Define>,
    pub shared: Vec<Shared>,
    pub safety: Safety,
    pub strip: bool,
    pub debug: bool,
    pub reload: bool,
    /// The user's name for the constant that holds the source text.
    pub source: Option<Ident>,
    /// The user's name for the constant that lists all the programs.
    pub programs: Option<Ident>,
    allowed: Vec<DiagnosticKind>,
    pub derives: Vec<TokenStream>,
    /// The path of the crate `clsl`.
    pub root: TokenStream,
}

impl Options {
    /// Returns the options, and the tokens after them.
    pub fn parse<'a>(mut tokens: &'a [TokenTree], report: &mut Report) -> (Self, &'a [TokenTree]) {
        let mut options = Self {
            safety: Safety::Guarded,
            targets: Vec::new(),
            vulkan: VulkanVersion::default(),
            clip_space: ClipSpace::default(),
            defines: Vec::new(),
            shared: Vec::new(),
            strip: false,
            debug: false,
            reload: false,
            source: None,
            programs: None,
            allowed: Vec::new(),
            derives: Vec::new(),
            root: quote!(::clsl),
        };
        while let Some((body, rest)) = split_attribute(tokens) {
            if let Err(message) = options.apply(body.stream()) {
                report.error(Place::between(tokens[0].span(), body.span()), message);
            }
            tokens = rest;
        }
        (options, tokens)
    }

    /// Applies the attribute whose brackets hold `body`.
    fn apply(&mut self, body: TokenStream) -> Result<(), String> {
        let mut tokens = visible(body).into_iter();
        let name = tokens.next().map(|name| name.to_string()).unwrap_or_default();
        // A `//!` comment.
        if name == "doc" {
            return Ok(());
        }
        let Some(attribute) = ATTRIBUTES.iter().find(|one| one.name == name) else {
            let help = suggest(&name, ATTRIBUTES.iter().map(|one| one.name)).unwrap_or_else(|| {
                let usages: Vec<_> = ATTRIBUTES.iter().map(|one| one.usage).collect();
                format!("the options are `{}`", usages.join("`, `"))
            });
            return Err(format!("clsl has no option `{name}`\nhelp: {help}"));
        };
        let mut wrong_value = None;
        let mut set = |input: ParseStream<'_>| {
            (attribute.set)(self, input).map_err(|mistake| {
                if let Mistake::Value(message) = mistake {
                    wrong_value = Some(message);
                }
                input.error("the value is wrong")
            })
        };
        let parser = |input: ParseStream<'_>| match attribute.shape {
            Shape::Flag | Shape::Code => set(input),
            Shape::Value => input.parse::<Token![=]>().and_then(|_| set(input)),
            Shape::List => {
                let values;
                parenthesized!(values in input);
                while !values.is_empty() {
                    set(&values)?;
                    if !values.is_empty() {
                        values.parse::<Token![,]>()?;
                    }
                }
                Ok(())
            }
        };
        parser.parse2(tokens.collect()).map_err(|_| {
            wrong_value.unwrap_or_else(|| {
                format!("this is not how `{name}` is written\nhelp: write `{}`", attribute.usage)
            })
        })
    }

    fn add_target(&mut self, input: ParseStream<'_>) -> Result<(), Mistake> {
        let target = Target::ALL
            [choose("target", input, Target::ALL.iter().map(|one| one.name()).collect())?];
        if !self.targets.contains(&target) {
            self.targets.push(target);
        }
        Ok(())
    }

    fn set_vulkan(&mut self, input: ParseStream<'_>) -> Result<(), Mistake> {
        let name = input.parse::<LitStr>()?.value();
        self.vulkan = VulkanVersion::from_name(&name).ok_or_else(|| {
            let all: Vec<_> = VulkanVersion::ALL.iter().map(|one| format!("`\"{one}\"`")).collect();
            let help = format!("name the oldest to run on: {}", all.join(" or "));
            Mistake::Value(format!("clsl has no version of Vulkan `{name}`\nhelp: {help}"))
        })?;
        Ok(())
    }

    fn set_clip_space(&mut self, input: ParseStream<'_>) -> Result<(), Mistake> {
        let names = ClipSpace::ALL.iter().map(|one| one.name()).collect();
        self.clip_space = ClipSpace::ALL[choose("clip space", input, names)?];
        if input.is_empty() { Ok(()) } else { Err(Mistake::Syntax) }
    }

    fn add_defines(&mut self, input: ParseStream<'_>) -> Result<(), Mistake> {
        let TokenTree::Group(group) = input.parse()? else { return Err(Mistake::Syntax) };
        for define in defines::parse(&group).ok_or(Mistake::Syntax)? {
            if self.defines.iter().any(|earlier| earlier.name == define.name) {
                let name = define.name;
                return Err(Mistake::Value(format!(
                    "`{name}` is defined twice\nhelp: remove one of the two"
                )));
            }
            self.defines.push(define);
        }
        Ok(())
    }

    fn set_safety(&mut self, input: ParseStream<'_>) -> Result<(), Mistake> {
        self.safety = match value_text(input)?.as_str() {
            "0" => Safety::Unguarded,
            "1" | "2" | "3" => Safety::Guarded,
            other => {
                let help = "0 leaves the guards out, and 1, 2 and 3 keep them";
                return Err(Mistake::Value(format!(
                    "`{other}` is no level of safety\nhelp: {help}"
                )));
            }
        };
        Ok(())
    }

    fn set_source(&mut self, input: ParseStream<'_>) -> Result<(), Mistake> {
        self.source = Some(input.parse()?);
        Ok(())
    }

    fn set_programs(&mut self, input: ParseStream<'_>) -> Result<(), Mistake> {
        self.programs = Some(input.parse()?);
        Ok(())
    }

    fn set_root(&mut self, input: ParseStream<'_>) -> Result<(), Mistake> {
        self.root = Path::parse(input)?.tokens();
        Ok(())
    }

    fn add_allowed(&mut self, input: ParseStream<'_>) -> Result<(), Mistake> {
        // These warnings arise only from redefinition, which the macros never do.
        let later = [DiagnosticKind::ForwardReference, DiagnosticKind::BrokenProgram];
        let mut kinds = DiagnosticKind::ALL.to_vec();
        kinds.retain(|kind| kind.is_warning() && !later.contains(kind));
        self.allowed
            .push(kinds[choose("warning", input, kinds.iter().map(|kind| kind.name()).collect())?]);
        Ok(())
    }

    fn add_derive(&mut self, input: ParseStream<'_>) -> Result<(), Mistake> {
        let text = value_text(&input.fork())?;
        let Ok(path) = Path::parse(input) else {
            let help = "write as in `#![derive(Eq, serde::Serialize)]`";
            return Err(Mistake::Value(format!(
                "`{text}` is not the path of a trait\nhelp: {help}"
            )));
        };
        if !path.names.last().is_some_and(|last| IMPLEMENTED.iter().any(|name| last == name)) {
            self.derives.push(path.tokens());
        }
        Ok(())
    }

    fn add_shared(&mut self, input: ParseStream<'_>) -> Result<(), Mistake> {
        let (Ok(file), Ok(_), Ok(mut path)) =
            (input.parse::<LitStr>(), input.parse::<Token![=]>(), Path::parse(input))
        else {
            let message = "`shared` takes a file and the module that has its items\n\
                           help: write `#![shared(\"shaders/common.clsl\" = crate::common)]`";
            return Err(Mistake::Value(message.into()));
        };
        // The items are generated in a submodule, so a relative path needs one more `super`.
        let outer = Ident::new("super", Span::call_site());
        if path.names[0] == "self" {
            path.names[0] = outer;
        } else if path.names[0] == "super" {
            path.names.insert(0, outer);
        }
        self.shared.push(Shared { file: file.value(), span: file.span(), module: path.tokens() });
        Ok(())
    }

    /// Creates an empty library that checks its sources according to these options.
    pub fn library(&self) -> Library {
        let mut library = Library::new();
        library.set_safety(self.safety);
        library
    }

    pub fn targets(&self) -> &[Target] {
        if self.targets.is_empty() { &[Target::Vulkan] } else { &self.targets }
    }

    pub fn allows(&self, warning: DiagnosticKind) -> bool {
        self.allowed.contains(&warning)
    }

    /// The options that affect the generated items.
    pub fn for_items(&self) -> generate::Options {
        let pair = |Define { name, value, .. }: &Define| (name.clone(), value.clone());
        generate::Options {
            safety: self.safety,
            defines: self.defines.iter().map(pair).collect(),
            source: self.source.clone(),
            programs: self.programs.clone(),
            derives: self.derives.clone(),
            has_shared: !self.shared.is_empty(),
            root: self.root.clone(),
        }
    }
}

fn raise(flag: &mut bool) -> Result<(), Mistake> {
    *flag = true;
    Ok(())
}

/// A path with no generic arguments. syn's own `Path` needs syn's feature `derive`, which is slow to build.
struct Path {
    is_absolute: bool,
    /// The path's segments, of which there is at least one.
    names: Vec<Ident>,
}

impl Path {
    /// Parses a whole value, up to a comma or the end.
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let is_absolute = input.parse::<Option<Token![::]>>()?.is_some();
        let mut names = vec![Ident::parse_any(input)?];
        while !is_at_value_end(input) {
            input.parse::<Token![::]>()?;
            names.push(Ident::parse_any(input)?);
        }
        Ok(Self { is_absolute, names })
    }

    fn tokens(&self) -> TokenStream {
        let (start, names) = (self.is_absolute.then(|| quote!(::)), &self.names);
        quote!(#start #(#names)::*)
    }
}

fn is_at_value_end(input: ParseStream<'_>) -> bool {
    input.is_empty() || input.peek(Token![,])
}

/// Parses a value of any form, and returns its text with no spaces between the tokens.
fn value_text(input: ParseStream<'_>) -> syn::Result<String> {
    let mut text = String::new();
    while !is_at_value_end(input) {
        for token in visible([input.parse::<TokenTree>()?]) {
            text += &token.to_string();
        }
    }
    Ok(text)
}

/// Parses a value that must be one of `names`, and returns its position there. Its words may be joined by `_` or `-`.
fn choose(noun: &str, input: ParseStream<'_>, names: Vec<&str>) -> Result<usize, Mistake> {
    let word = value_text(input)?;
    names.iter().position(|name| *name == word.replace('_', "-")).ok_or_else(|| {
        let names: Vec<_> =
            names.iter().map(|name| format!("`{}`", name.replace('-', "_"))).collect();
        Mistake::Value(format!("clsl has no {noun} `{word}`\nhelp: write {}", names.join(" or ")))
    })
}
