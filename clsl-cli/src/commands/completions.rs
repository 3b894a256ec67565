//! `clsl completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::messages::Failure;
use crate::{Arguments, output};

/// Print the script that completes this command in a shell
#[derive(Args)]
pub struct Completions {
    /// The shell that is to load it
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<(), Failure> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "clsl", &mut script);
        output::print(&String::from_utf8_lossy(&script))
    }
}
