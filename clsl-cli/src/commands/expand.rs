//! `clsl expand`.

use std::path::PathBuf;

use clap::Args;
use clsl_runtime::Safety;

use crate::messages::Failure;
use crate::output;
use crate::sources::Sources;

/// Print the expansion of a macro's call
#[derive(Args)]
pub struct Expand {
    /// The file that defines the macro
    file: PathBuf,
    /// The call
    #[arg(allow_hyphen_values = true)]
    form: String,
}

impl Expand {
    pub fn run(self) -> Result<(), Failure> {
        let library = Sources::new(vec![self.file]).load(Safety::Guarded)?;
        output::print(&(library.expand(&self.form)? + "\n"))
    }
}
