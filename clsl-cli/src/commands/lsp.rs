//! `clsl lsp`.

use clap::Args;

use crate::messages::Failure;

/// Serve an editor by the Language Server Protocol, on standard input and output
#[derive(Args)]
pub struct Lsp {
    /// Changes nothing. Some editors add it
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub fn run(self) -> Result<(), Failure> {
        crate::lsp::serve()
            .map_err(|error| Failure::Other(format!("the language server has stopped: {error}")))
    }
}
