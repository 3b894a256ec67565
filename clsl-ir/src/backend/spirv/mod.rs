//! The SPIR-V back end: SPIR-V 1.3 to 1.6 under Vulkan's rules, in one pass over the module.

mod addresses;
mod coherence;
mod constants;
mod control;
mod cooperative;
mod debug;
mod descriptors;
mod entry;
mod function;
mod globals;
mod images;
mod lengths;
mod memory;
mod meshes;
mod numbers;
mod operations;
mod rays;
mod reuse;
mod types;
#[cfg(feature = "validate")]
pub mod validate;

use clsl_base::{Span, Symbol};
use clsl_spirv::spirv::Op as Spirv;
use clsl_spirv::{Builder, Id, Version};
use clsl_types::Feature;

use self::addresses::Addresses;
use self::control::Control;
use self::debug::Debugging;
use self::memory::Usage;
use self::types::TypeIds;
use super::{Code, Error, Options};
use crate::ir::{Function, Module};

/// Translates a linked module that has passed the verifier.
pub fn translate(module: &Module, version: Version, options: &Options) -> Result<Code, Error> {
    let entry =
        module.entry.ok_or_else(|| Error::Internal("the module has no entry point".into()))?;
    // Vulkan 1.1 accepts SPIR-V 1.4 along with any extension that needs it.
    let is_extended = entry.execution.stage().facts().is_extension
        || meshes::takes_primitives(module)
        || module.globals.iter().any(|(_, global)| global.ty == crate::types::Type::SCENE);
    let version = if is_extended { version.max(Version::new(1, 4)) } else { version };
    let mut writer = Writer::new(module, &module.functions[entry.function], version, options);
    writer.declare_globals(entry.execution.stage());
    for (id, function) in module.functions.iter() {
        writer.define(function);
        // NVIDIA's driver gives a wrong `NumWorkgroups` to any function of a task or a mesh shader that comes before
        // the entry point. glslang, which drivers are tested with, also puts the entry point first.
        if id == entry.function {
            writer.builder.move_function_first();
        }
    }
    let code = writer.finish(&entry)?;
    #[cfg(feature = "validate")]
    validate::validate(&code, version)?;
    Ok(code)
}

/// A placeholder for an id that is not declared yet. No real id is 0.
const NO_ID: Id = 0;

/// One of the specification's universal limits: the maximum, and a description of what it limits.
#[derive(Clone, Copy)]
struct Limit(usize, &'static str);

impl Limit {
    const NESTING: Self = Self(1023, "levels of control flow");
    const STRUCT_DEPTH: Self = Self(255, "levels of structs");
    const MEMBERS: Self = Self(16_383, "slots in a struct");
    const PARAMETERS: Self = Self(255, "parameters of a function");
    const INDEXES: Self = Self(255, "indexes in one place");
    const KEYS: Self = Self(16_383, "keys in a `case`");
    const GLOBALS: Self = Self(65_535, "global variables");
    const LOCALS: Self = Self(524_287, "variables in a function");
    const TEXT: Self = Self(65_535, "bytes in a string");
    const IDS: Self = Self(4_194_303, "values in a module");
    /// What fits in an instruction of 65,535 words, after its opcode, its type and its id.
    const PARTS: Self = Self(65_532, "elements written out in one value");
    const EXITS: Self = Self(Self::PARTS.0 / 2, "exits that give one form its value");
}

struct Writer<'a> {
    module: &'a Module,
    options: &'a Options<'a>,
    version: Version,
    builder: Builder,
    /// The first limit that the module exceeds. Writing continues, but the words are discarded.
    refusal: Option<Error>,
    /// The operands being gathered. Each user pushes on top of the existing operands, and truncates when done.
    stack: Vec<u32>,

    types: TypeIds,
    constants: Vec<Id>,
    globals: Vec<Id>,
    functions: Vec<Id>,
    glsl: Id,
    usage: Usage,
    addresses: Addresses,
    rays: rays::Rays,
    specialized: lengths::Specialized,
    debugging: Debugging,
    /// The results of the conversions to halves.
    rounded_halves: Vec<Id>,
    /// The features that atomics on floats and on 64-bit integers need.
    atomic_features: Vec<Feature>,

    // The following fields describe the function being written.
    function: &'a Function,
    span: Option<Span>,
    first_parameter: Id,
    locals: Vec<Id>,
    results: Vec<Id>,
    /// Whether each instruction is non-uniform. It is computed once the function indexes an array of descriptors.
    varying: Vec<bool>,
    control: Control,
    reuse: reuse::Reuse,
}

impl<'a> Writer<'a> {
    fn new(
        module: &'a Module,
        function: &'a Function,
        version: Version,
        options: &'a Options<'a>,
    ) -> Self {
        let mut builder =
            if cfg!(test) { Builder::new(version) } else { Builder::trusting(version) };
        let sizes = || module.functions.iter().map(|(_, function)| function.instructions.len());
        builder.reserve(sizes().sum::<usize>() * 6 + 16);
        Self {
            module,
            options,
            version,
            builder,
            refusal: None,
            stack: Vec::with_capacity(32),
            types: TypeIds::new(&module.types),
            constants: vec![NO_ID; module.constants.len()],
            globals: Vec::with_capacity(module.globals.len()),
            functions: Vec::with_capacity(module.functions.len()),
            glsl: NO_ID,
            usage: Usage::new(module),
            addresses: Addresses::default(),
            rays: Default::default(),
            specialized: Default::default(),
            debugging: Debugging::default(),
            rounded_halves: Vec::new(),
            atomic_features: Vec::new(),
            function,
            span: None,
            first_parameter: NO_ID,
            locals: Vec::new(),
            varying: Vec::new(),
            results: Vec::with_capacity(sizes().max().unwrap_or(0)),
            control: Control::default(),
            reuse: reuse::Reuse::default(),
        }
    }

    fn limit(&mut self, count: usize, Limit(most, what): Limit) {
        if count > most && self.refusal.is_none() {
            let message = format!("SPIR-V allows {most} {what}, and this needs more");
            self.refusal = Some(Error::Unsupported { help: None, message, span: self.span });
        }
    }

    /// Writes an `OpName` or an `OpMemberName` of `target`.
    fn write_name(&mut self, op: Spirv, target: &[u32], name: Option<Symbol>) {
        // Names do not affect behaviour, so a name that exceeds the limit on strings is left out instead of rejected.
        const LONGEST: usize = 65_535;
        if let (Some(name), false) = (name, self.options.strip) {
            let text = self.module.names.name(name);
            if text.len() <= LONGEST {
                self.builder.write_text(op, target, text, &[]);
            }
        }
    }

    fn name(&mut self, id: Id, name: Option<Symbol>) {
        self.write_name(Spirv::Name, &[id], name);
    }
}

#[cfg(test)]
mod tests;
