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
pub(crate) use reflect::{
    constant_numbers, describe_structs, describe_types, documentation, reflect,
};

use clsl_base::{Fault, Id, Span};

use crate::check::{Database, Shader, Uniform};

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
    /// The name that the reflection gives one of the program's uniforms.
    pub fn uniform_name<'a>(&self, database: &'a Database, uniform: clsl_base::Symbol) -> &'a str {
        self.bindings.name_of(database, uniform)
    }

    /// That of a program with no stages, which has these uniforms.
    pub fn of_group(database: &Database, members: &[Id<Uniform>]) -> Self {
        let bindings = bindings::Bindings::of_group(&database.catalog, &database.module, members);
        Self { prints: false, shaders: Vec::new(), bindings }
    }

    pub fn uniforms(&self) -> impl Iterator<Item = Id<Uniform>> {
        self.bindings.entries.iter().map(|entry| entry.uniform)
    }

    pub fn warning(&self, database: &Database) -> Option<Fault> {
        self.bindings.push_warning(database)
    }

    /// Gives each uniform the place that it has in `layout`, which has them all.
    pub fn pin(&mut self, database: &Database, layout: &clsl_types::Program) {
        self.bindings.pin(database, layout);
    }
}

/// `shaders` are in the order that they run, each with the place that names it.
pub(crate) fn plan(
    database: &Database,
    shaders: &[(Id<Shader>, Span)],
) -> Result<Plan, Vec<Fault>> {
    let mut faults = stages::check(database, shaders);
    let shaders: Vec<Id<Shader>> = shaders.iter().map(|(shader, _)| *shader).collect();
    let bindings = bindings::assign(database, &shaders, &mut faults);
    if faults.is_empty() { Ok(Plan { prints: false, shaders, bindings }) } else { Err(faults) }
}

fn shader_name<'a>(database: &'a Database, shader: &Shader) -> &'a str {
    database.public_name(shader.definition)
}
