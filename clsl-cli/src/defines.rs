//! `--define`, which sets options of `define-option`.

use clap::Args;
use clsl_runtime::Library;

use crate::inputs::{self, Named};
use crate::messages::Failure;

#[derive(Args, Clone, Default)]
pub struct Defines {
    /// Set an option of `define-option` to t, nil, a number or a keyword, as in +quality+=:high
    #[arg(long, value_name = "NAME=VALUE")]
    define: Vec<Named<String>>,
}

impl Defines {
    /// Sets the options in a library that has loaded nothing yet.
    pub fn apply(&self, library: &mut Library) -> Result<(), Failure> {
        inputs::check_once(inputs::names(&self.define), "a value")?;
        Ok(self
            .define
            .iter()
            .try_for_each(|Named { name, value }| library.set_option(name, value))?)
    }
}
