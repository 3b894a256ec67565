//! `clsl doc`.

use std::path::PathBuf;

use clap::Args;
use clsl_runtime::__private::manual;
use clsl_runtime::{Library, Safety};

use crate::messages::Failure;
use crate::output;
use crate::sources::Sources;

/// Describe a form, a built-in, a type or a definition, or list them all
#[derive(Args)]
pub struct Doc {
    /// A file whose definitions are described too
    #[arg(long = "load", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A name, such as `dot`, `let*` or `:vec3`
    #[arg(allow_hyphen_values = true)]
    name: Option<String>,
}

impl Doc {
    pub fn run(self) -> Result<(), Failure> {
        print(&Sources::new(self.files).load(Safety::Guarded)?, self.name.as_deref())
    }
}

pub fn print(library: &Library, name: Option<&str>) -> Result<(), Failure> {
    let own: Vec<_> = library.definitions().map(|(_, name)| name).collect();
    output::print(&match name {
        Some(name) => library.documentation(name)?,
        None if own.is_empty() => manual::index(),
        None => format!("{}\nDefinitions\n  {}\n", manual::index(), own.join(" ")),
    })
}
