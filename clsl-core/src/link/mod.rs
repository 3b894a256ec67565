//! Makes programs of shaders: checks the stages against each other, gives uniforms their
//! bindings, copies what each stage reaches into a module of its own, and describes the whole.

mod bindings;
mod copy;
mod globals;
mod prune;
mod reflect;
mod stages;

#[cfg(feature = "eval")]
pub(crate) use copy::link_function;
pub(crate) use copy::link_stage;
pub(crate) use prune::operations;
pub(crate) use reflect::{describe_structs, describe_types, documentation, reflect};

use clsl_base::{Fault, Id, Span};

use crate::check::{Image, Shader, Uniform};

/// A program whose stages fit together.
#[derive(Clone)]
pub(crate) struct Plan {
    /// In the order that they run.
    pub shaders: Vec<Id<Shader>>,
    bindings: bindings::Bindings,
    /// Whether `debug-format` is kept.
    pub prints: bool,
}

impl Plan {
    /// That of a program with no stages, which has these uniforms.
    pub fn of_group(image: &Image, members: &[Id<Uniform>]) -> Self {
        let bindings = bindings::Bindings::of_group(&image.catalog, &image.module, members);
        Self { prints: false, shaders: Vec::new(), bindings }
    }

    pub fn uniforms(&self) -> impl Iterator<Item = Id<Uniform>> {
        self.bindings.entries.iter().map(|entry| entry.uniform)
    }

    pub fn warning(&self, image: &Image) -> Option<Fault> {
        self.bindings.push_warning(image)
    }

    /// Gives each uniform the place that it has in `layout`, which has them all.
    pub fn pin(&mut self, image: &Image, layout: &clsl_types::Program) {
        self.bindings.pin(image, layout);
    }
}

/// `shaders` are in the order that they run, each with the place that names it.
pub(crate) fn plan(image: &Image, shaders: &[(Id<Shader>, Span)]) -> Result<Plan, Vec<Fault>> {
    let mut faults = stages::check(image, shaders);
    let shaders: Vec<Id<Shader>> = shaders.iter().map(|(shader, _)| *shader).collect();
    let bindings = bindings::assign(image, &shaders, &mut faults);
    if faults.is_empty() { Ok(Plan { prints: false, shaders, bindings }) } else { Err(faults) }
}

fn shader_name<'a>(image: &'a Image, shader: &Shader) -> &'a str {
    image.module.names.name(image.definitions.all[shader.definition].name)
}
