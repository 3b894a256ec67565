//! The commands, one file each.

mod build;
mod check;

use clap::Subcommand;

use crate::messages::{Failure, Messages};

#[derive(Subcommand)]
pub enum Command {
    Check(check::Check),
    Build(build::Build),
}

impl Command {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        match self {
            Self::Check(command) => command.run(messages),
            Self::Build(command) => command.run(messages),
        }
    }
}
