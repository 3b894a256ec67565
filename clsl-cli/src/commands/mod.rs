//! The commands, one file each.

mod build;
mod check;
mod completions;
mod dis;
pub mod doc;
mod eval;
mod expand;
mod fmt;
mod ir;
mod lsp;
mod render;
mod repl;
mod run;

use clap::Subcommand;

use crate::messages::{Failure, Messages};

#[derive(Subcommand)]
pub enum Command {
    Check(check::Check),
    Build(build::Build),
    Eval(eval::Eval),
    Repl(repl::Repl),
    Run(run::Run),
    Render(render::Render),
    Doc(doc::Doc),
    Dis(dis::Dis),
    Expand(expand::Expand),
    Ir(ir::Ir),
    Fmt(fmt::Fmt),
    Lsp(lsp::Lsp),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        match self {
            Self::Check(command) => command.run(messages),
            Self::Build(command) => command.run(messages),
            Self::Dis(command) => command.run(),
            Self::Repl(command) => command.run(messages),
            Self::Run(command) => command.run(messages),
            Self::Render(command) => command.run(messages),
            Self::Expand(command) => command.run(),
            Self::Ir(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Fmt(command) => command.run(messages),
            Self::Lsp(command) => command.run(),
            Self::Doc(command) => command.run(),
            Self::Eval(command) => command.run(messages),
        }
    }
}
