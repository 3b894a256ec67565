//! The commands, one file each.

mod build;
mod check;
mod dis;
mod doc;
mod eval;

use clap::Subcommand;

use crate::messages::{Failure, Messages};

#[derive(Subcommand)]
pub enum Command {
    Check(check::Check),
    Build(build::Build),
    Eval(eval::Eval),
    Doc(doc::Doc),
    Dis(dis::Dis),
}

impl Command {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        match self {
            Self::Check(command) => command.run(messages),
            Self::Build(command) => command.run(messages),
            Self::Dis(command) => command.run(),
            Self::Doc(command) => command.run(),
            Self::Eval(command) => command.run(),
        }
    }
}
