//! `clsl check`.

use std::path::PathBuf;

use clap::Args;

use crate::messages::{Failure, Messages};
use crate::settings::Settings;

/// Check every definition, and compile every program as `build` does, but write nothing
#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    settings: Settings,
    /// Ignored, so that the arguments of any `build` can be checked
    #[arg(long = "out", value_name = "DIR")]
    _out: Option<PathBuf>,
}

impl Check {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        self.settings.compile(&crate::sources::files(), messages).map(drop)
    }
}
