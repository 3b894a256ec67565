//! `clsl check`.

use clap::Args;
use clsl_runtime::Options;
use clsl_types::Target;

use crate::messages::{Failure, Messages};
use crate::sources::{Sources, compile};

/// Check every definition, and compile every program
#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    sources: Sources,
}

impl Check {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        let mut library = self.sources.load(clsl_runtime::Safety::Guarded)?;
        let names = library.programs();
        compile(&mut library, &names, Options::new(Target::Vulkan), messages).map(drop)
    }
}
