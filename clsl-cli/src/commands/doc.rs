//! `clsl doc`.

use std::io::Write;
use std::path::Path;

use clap::Args;
use clsl_core::__private::manual;

use crate::messages::Failure;

/// Describe a form, a built-in or a type, or list them all
#[derive(Args)]
pub struct Doc {
    /// A name, such as `dot`, `let*` or `:vec3`
    #[arg(allow_hyphen_values = true)]
    name: Option<String>,
}

impl Doc {
    pub fn run(self) -> Result<(), Failure> {
        let text = match self.name {
            None => manual::index(),
            Some(name) => manual::describe(&name).map_err(|hint| {
                let help = hint.unwrap_or_else(|| "`clsl doc` lists the names".to_owned());
                Failure::Other(format!("the language has no `{name}`: {help}"))
            })?,
        };
        write!(std::io::stdout(), "{text}")
            .map_err(Failure::of_file("write", Path::new("standard output")))
    }
}
