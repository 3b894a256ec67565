//! `clsl eval`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use clsl_core::Safety;

use crate::messages::Failure;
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
}

impl Eval {
    pub fn run(self) -> Result<(), Failure> {
        let values = Sources { files: self.files }.load(Safety::Guarded)?.eval(&self.form)?;
        writeln!(std::io::stdout(), "{values}")
            .map_err(Failure::of_file("write", Path::new("standard output")))
    }
}
