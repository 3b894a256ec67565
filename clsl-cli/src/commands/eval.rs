//! `clsl eval`.

use std::path::PathBuf;

use clap::Args;
use clsl_runtime::Safety;

use crate::defines::Defines;
use crate::messages::{Failure, Messages};
use crate::output;
use crate::sources::Sources;

/// Run a form on the CPU, and print its values
#[derive(Args)]
pub struct Eval {
    /// A file whose definitions the form may use
    #[arg(long = "load", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A form of shader code
    #[arg(allow_hyphen_values = true)]
    form: String,
    #[command(flatten)]
    defines: Defines,
}

impl Eval {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        let mut library =
            Sources { files: self.files, defines: self.defines }.load(Safety::Guarded)?;
        messages.warnings(library.warnings());
        output::print(&(library.eval(&self.form)? + "\n"))
    }
}
