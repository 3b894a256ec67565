//! Hot reload: watches the sources of an embedded program, and compiles them when they change.

mod error;
mod folders;
mod inline;
mod sources;
pub(crate) mod watch;

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use clsl_types::{Feature, Program};

pub use error::ReloadError;
use sources::Sources;
use watch::Watch;

type Outcome = Result<Program, ReloadError>;

/// Gives a frame loop the new code of a program whose source has been saved.
///
/// A thread of its own watches and compiles. Every program that it gives has the reflection of the
/// embedded one, so the pipeline layout, the descriptor sets and the Rust structs stay as they are.
///
/// ```no_run
/// # fn watch(embedded: &clsl_types::Program) -> Result<(), clsl_runtime::ReloadError> {
/// # let rebuild_pipeline = |_: &clsl_types::Program| {};
/// let mut reloader = clsl_runtime::Reloader::new(embedded)?;
/// loop {
///     match reloader.poll() {
///         Some(Ok(program)) => rebuild_pipeline(program),
///         Some(Err(error)) => eprintln!("{error}"),
///         None => {}
///     }
///     // Draw.
/// }
/// # }
/// ```
#[derive(Debug)]
pub struct Reloader {
    program: Program,
    outcomes: Receiver<Outcome>,
    /// Dropping it ends the thread.
    _stop: watch::Stop,
}

impl Reloader {
    /// Starts to watch the sources of a `PROGRAM` that a macro embedded.
    ///
    /// # Errors
    ///
    /// If the program does not know its sources, they cannot be read, or a `macro_rules!` made it.
    pub fn new(program: &Program) -> Result<Self, ReloadError> {
        Self::with_features(program, &[])
    }

    /// As [`Self::new`], for a device that has these features enabled. An edit that needs a feature
    /// that is neither among them nor the program's own is refused.
    ///
    /// # Errors
    ///
    /// As [`Self::new`].
    pub fn with_features(program: &Program, enabled: &[Feature]) -> Result<Self, ReloadError> {
        let sources = Sources::of(program, enabled)?;
        let ((watch, stop), (sender, outcomes)) = (Watch::new(), mpsc::channel());
        let first = program.clone();
        thread::Builder::new()
            .name(format!("clsl {}", program.name()))
            .spawn(move || serve(sources, watch, first, &sender))
            .map_err(ReloadError::Thread)?;
        Ok(Self { program: program.clone(), outcomes, _stop: stop })
    }

    /// The last good program: at first, the embedded one.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// What came of the next save that has not been reported, if there is one. It never blocks.
    ///
    /// After an error [`Self::program`] stays as it was, and the next good save is reported even if
    /// it gives that program again. Otherwise a save that changes no code is not reported.
    pub fn poll(&mut self) -> Option<Result<&Program, ReloadError>> {
        self.outcomes.try_recv().ok().map(|outcome| self.accept(outcome))
    }

    /// As [`Self::poll`], after waiting for at most `timeout`.
    pub fn wait(&mut self, timeout: Duration) -> Option<Result<&Program, ReloadError>> {
        self.outcomes.recv_timeout(timeout).ok().map(|outcome| self.accept(outcome))
    }

    fn accept(&mut self, outcome: Outcome) -> Result<&Program, ReloadError> {
        self.program = outcome?;
        Ok(&self.program)
    }
}

/// Compiles at once, since the sources may be newer than the binary, and then after each change.
fn serve(mut sources: Sources, mut watch: Watch, first: Program, outcomes: &Sender<Outcome>) {
    let mut last = Ok(first);
    loop {
        let (outcome, read) = sources.compile();
        watch.follow(read);
        let shown = outcome.as_ref().map_err(ToString::to_string).cloned();
        // What was read in the middle of a save is of no interest.
        if watch.has_changed() {
            watch.forget();
        } else if shown != last {
            last = shown;
            if outcomes.send(outcome).is_err() {
                return;
            }
        }
        if !watch.wait_for_change() {
            return;
        }
    }
}
