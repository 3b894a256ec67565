//! The commands, one file each.

mod build;
mod check;
mod eval;

use clap::Subcommand;

use crate::messages::{Failure, Messages};

#[derive(Subcommand)]
pub enum Command {
    Check(check::Check),
    Build(build::Build),
    Eval(eval::Eval),
}

impl Command {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        match self {
            Self::Check(command) => command.run(messages),
            Self::Build(command) => command.run(messages),
            Self::Eval(command) => command.run(),
        }
    }
}
