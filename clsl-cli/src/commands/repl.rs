//! `clsl repl`.

use std::env;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use clsl_runtime::Safety;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use crate::messages::{Failure, Messages};
use crate::output;
use crate::session::Session;
use crate::sources::Sources;

/// Evaluate forms and change definitions, one at a time
///
/// With piped input it prints only values, and exits with 1 if any form failed.
#[derive(Args)]
pub struct Repl {
    /// Files to load first
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Repl {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        let files = crate::sources::files();
        let library = Sources::new(self.files).load_from(&files, Safety::Guarded)?;
        messages.warnings(library.warnings());
        let session = Session::new(library, files, messages);
        if !io::stdin().is_terminal() {
            return follow_pipe(session);
        }
        messages.note("write a form or a definition; `:help` tells more");
        converse(session)
            .map_err(|error| Failure::Other(format!("cannot use the terminal: {error}")))
    }
}

fn follow_pipe(mut session: Session) -> Result<(), Failure> {
    let (mut text, mut first_line) = (String::new(), 0);
    for (index, line) in io::stdin().lines().enumerate() {
        text += &(line.map_err(Failure::of_file("read", Path::new("standard input")))? + "\n");
        if Session::is_finished(&text) {
            let flow = session.enter(&std::mem::take(&mut text), first_line);
            if flow.is_break() || output::is_cut_off() {
                break;
            }
            first_line = index + 1;
        }
    }
    // Any remaining text is an unfinished form, and entering it reports the error.
    _ = session.enter(&text, first_line);
    if session.has_failed { Err(Failure::Source(Vec::new())) } else { Ok(()) }
}

fn converse(session: Session) -> rustyline::Result<()> {
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
    let mut editor =
        Editor::<Session, FileHistory>::with_config(config.max_history_size(1000)?.build())?;
    editor.set_helper(Some(session));
    let at_home = || Some(env::home_dir()?.join(".clsl_history"));
    let history = env::var_os("CLSL_HISTORY").map(PathBuf::from).or_else(at_home);
    // Ignore errors, since the REPL also works without a history.
    _ = history.as_ref().map(|path| editor.load_history(path));
    loop {
        let text = match editor.readline("clsl> ") {
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            text => text?,
        };
        _ = history.as_ref().map(|path| editor.append_history(path));
        if editor.helper_mut().is_none_or(|session| session.enter(&text, 0).is_break()) {
            return Ok(());
        }
    }
}
