//! The procedural macros of clsl. Depend on the crate `clsl`, which re-exports them.

mod crates;
mod defines;
mod expand;
mod export;
mod guess;
mod imports;
mod options;
mod origin;
mod outline;
mod position;
mod report;
mod source;
mod stubs;

use proc_macro::TokenStream;

use expand::{Invocation, Macro};

/// Compiles shader code that is written inline, or in one string literal.
///
/// The macro can be used wherever an item can. Invoke it with braces, whose contents rustfmt leaves alone.
///
/// # What it gives
///
/// | For each | An item |
/// |---|---|
/// | program, and each shader that no program names | a module |
/// | struct that reaches a buffer | `Light`, laid out by std430, and `LightStd140` |
/// | `define-group` | the struct of its block, such as `Frame`, and a module with its layout, such as `frame` |
/// | `define-enum`, `define-flags` | a struct that wraps a `u32`, with a constant for each member |
/// | `define-option` of keywords | an `enum` |
/// | `defconstant` of a number, a boolean, a vector, a matrix or an array | a `const` |
/// | other package that is imported | a module with its items |
///
/// | In a program's module | Is |
/// |---|---|
/// | `VERTEX`, `FRAGMENT`, `COMPUTE` and so on | a stage's SPIR-V |
/// | `PROGRAM` | the code and its reflection |
/// | `Variant`, `program`, `VARIANTS` | for a program with `:variants`: a choice of its options, and the code for each |
/// | `opengl`, `webgpu` | a module with that target's text and its `PROGRAM` |
/// | `Vertex` and `Instance`, with `LAYOUT` | an element of a vertex buffer |
/// | `Push`, `Specialization` | the push constants; the values of the specializations |
/// | `Frame`, `Material`, `Draw`, with `GROUP` and `BINDING` | a group's uniform block |
/// | `bindings::NAME` | where a resource is bound |
/// | `buffers::Name`, or `buffers::NameElement` | what a storage buffer holds |
/// | `WORKGROUP_SIZE`, `workgroups` | how a compute program is dispatched |
///
/// Each struct, such as `Light`, converts from a companion struct, `LightFields`, which has no padding.
///
/// # Options
///
/// | Before the code | Does |
/// |---|---|
/// | `#![target(vulkan, opengl, webgpu)]` | names the APIs; the last two need the cargo features of their names |
/// | `#![vulkan = "1.1"]` | names the oldest Vulkan to run on: `"1.1"`, `"1.2"` or `"1.3"`, the default |
/// | `#![clip_space(y_up)]` | says that positions have y up, as in WGSL and Direct3D; the picture is the same on every target |
/// | `#![define(+max-lights+ 32, +quality+ :high)]` | sets options of `define-option` |
/// | `#![safety(0)]` | leaves out the guards that give every operation a defined result |
/// | `#![strip]` | leaves names out of the code |
/// | `#![debug]` | keeps `debug-format`, and marks the SPIR-V with the lines of its source |
/// | `#![reload]` | keeps the sources' paths, for hot reload, in release builds too |
/// | `#![source = NAME]` | makes a constant of the text, to run it on the CPU |
/// | `#![programs = NAME]` | makes a constant of all the programs, for `Reloader::all` |
/// | `#![allow(uniformity)]` | silences a kind of warning |
/// | `#![shared("common.clsl" = path)]` | reuses the items of an imported file, which the module at `path` has |
/// | `#![derive(..)]` | derives more traits for every struct |
/// | `#![crate = ::path]` | says where `clsl` is, by a path that works from any module |
///
/// # Example
///
/// ```
/// clsl::clsl! {
///     #![strip]
///     (defconstant +threads+ 64)
///     (define-shader scale (:compute :workgroup-size (+threads+))
///         (&uniform (factor :float) (numbers (:array :float) :storage :read-write))
///       (let ((i (x (global-invocation-id))))
///         (setf (aref numbers i) (* factor (aref numbers i)))))
/// }
///
/// assert_eq!(THREADS, 64);
/// assert_eq!(scale::COMPUTE[0], 0x0723_0203); // SPIR-V starts with this word.
/// let block = scale::Material { factor: 2.0, ..Default::default() };
/// assert_eq!(clsl::bytemuck::bytes_of(&block)[..4], 2f32.to_ne_bytes());
/// ```
///
/// # Spelling
///
/// Rust tokenizes inline code first, so a few things are spelled differently there. In a string literal, all of Lisp's
/// syntax is allowed.
///
/// | In a file | Inline |
/// |---|---|
/// | `; comment` | `// comment` or `/* comment */` |
/// | `#'<` | `<` or `(function <)` |
/// | `'(a b)` | `(quote (a b))` |
/// | a backquote | `~` |
#[proc_macro]
pub fn clsl(input: TokenStream) -> TokenStream {
    Invocation::new(Macro::Inline, input.into()).expand().into()
}

/// Compiles files of shader code. Their paths are relative to the folder of the crate's `Cargo.toml`.
///
/// The macro takes the options of [`clsl!`] and then a comma-separated list of paths, and generates the same items. The
/// files see each other's definitions, and an edit to one rebuilds the crate.
///
/// # Example
///
/// The file `shaders/lamps.clsl` has this text:
///
/// ```text
#[doc = include_str!("../shaders/lamps.clsl")]
/// ```
///
/// ```
/// clsl::include_clsl!("shaders/lamps.clsl");
///
/// let block = glow::Material { key: Lamp { color: [1.0, 0.5, 0.0], power: 40.0 } };
/// assert_eq!(size_of_val(&block), 16);
/// assert_eq!(glow::PROGRAM.spirv(clsl::Stage::Fragment), Some(glow::FRAGMENT));
/// ```
#[proc_macro]
pub fn include_clsl(input: TokenStream) -> TokenStream {
    Invocation::new(Macro::Include, input.into()).expand().into()
}

/// Makes this crate a shader library, whose files other crates can import.
///
/// Invoke it once, in the crate's root. It takes the options of [`clsl!`] and then a comma-separated
/// list of names. `export_clsl!(noise, brdf)` exports `shaders/noise.clsl` and `shaders/brdf.clsl`,
/// with all that they import. A name's underscores may be hyphens in the file's name, and
/// `lit = "pbr/lit.clsl"` gives any other path in the folder `shaders`.
///
/// Each name becomes a public module with the file's items, as [`include_clsl!`] gives them, and `SOURCE` has the text
/// of all the files. A crate that depends on this one as `shaderlib` can then write
/// `(import "noise.clsl" :crate shaderlib)`, and its blocks use this crate's Rust types.
///
/// # Example
///
/// The file `shaders/lamps.clsl` has this text:
///
/// ```text
#[doc = include_str!("../shaders/lamps.clsl")]
/// ```
///
/// ```standalone_crate
/// clsl::export_clsl!(lamps);
///
/// fn main() {
///     let lamp = lamps::Lamp { color: [1.0, 0.5, 0.0], power: 40.0 };
///     assert_eq!(size_of_val(&lamp), 16);
/// }
/// ```
#[proc_macro]
pub fn export_clsl(input: TokenStream) -> TokenStream {
    Invocation::new(Macro::Export, input.into()).expand().into()
}

/// Resumes a macro invocation after a shader library has supplied its text.
#[doc(hidden)]
#[proc_macro]
pub fn __resume(input: TokenStream) -> TokenStream {
    crates::resume(input.into()).into()
}
