//! The `clsl` command. It exits with 0 on success, 1 for a fault in the input, 2 for wrong usage.

mod browsers;
mod cargo;
mod commands;
mod data;
mod defines;
mod device;
mod groups;
mod inputs;
mod lsp;
mod messages;
mod output;
mod pictures;
mod project;
mod samplers;
mod session;
mod settings;
mod sources;

use std::process::ExitCode;
use std::{panic, thread};

use clap::Parser;
use commands::Command;
use messages::{Failure, Messages};

/// Compiles shaders that are written in Common Lisp
#[derive(Parser)]
#[command(name = "clsl", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    messages: Messages,
}

/// The stack size of the command's thread. On Windows, the main thread's stack is too small for the deepest sources.
const STACK: usize = 8 << 20;

fn main() -> ExitCode {
    match thread::Builder::new().name("clsl".into()).stack_size(STACK).spawn(run) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)),
        Err(_) => run(),
    }
}

fn run() -> ExitCode {
    let Arguments { command, messages } = Arguments::parse();
    match command.run(messages) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            messages.failure(&failure);
            if let Failure::Hung(_) = failure {
                clsl_runtime::vulkan::exit_past_driver(1);
            }
            ExitCode::FAILURE
        }
    }
}
