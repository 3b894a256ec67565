//! Hot reload: watches the sources of an embedded program, and compiles them when they change.

mod error;
mod folders;
mod inline;
mod serve;
mod sources;
pub(crate) mod watch;

use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use clsl_types::__private::origin_of;
use clsl_types::{Feature, Program};

pub use error::ReloadError;
use serve::Server;
use watch::Watch;

/// The index and the new code of a watched program, or the reason why a save produced no code.
type Outcome = Result<(usize, Program), ReloadError>;

/// Gives a frame loop the new code of programs whose sources have been saved.
///
/// A background thread watches and compiles. Every program that it returns has the same reflection as the embedded one,
/// so the pipeline layout, the descriptor sets and the Rust structs stay valid.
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
    /// The programs that are watched, as the macro embedded them.
    embedded: Vec<Program>,
    /// The last good code of each watched program.
    current: Vec<Program>,
    /// The index of the program that was given last.
    latest: usize,
    outcomes: Receiver<Outcome>,
    /// Dropping this field ends the thread.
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

    /// As [`Self::new`], for a device that has these features enabled. An edit is refused if it needs a feature that is
    /// not in `enabled` and that the original program did not need.
    ///
    /// # Errors
    ///
    /// As [`Self::new`].
    pub fn with_features(program: &Program, enabled: &[Feature]) -> Result<Self, ReloadError> {
        Self::all_with_features(&[program], enabled)
    }

    /// Starts to watch many programs on one thread, such as those of `#![programs = NAME]`. They may
    /// come from several invocations.
    ///
    /// [`Self::poll`] then gives each program that a save has changed, one at a time. A mistake is
    /// reported once, however many programs it breaks.
    ///
    /// ```no_run
    /// # fn watch(PROGRAMS: &[&clsl_types::Program]) -> Result<(), clsl_runtime::ReloadError> {
    /// # let rebuild_pipeline = |_: &str, _: &clsl_types::Program| {};
    /// let mut reloader = clsl_runtime::Reloader::all(PROGRAMS)?;
    /// loop {
    ///     while let Some(outcome) = reloader.poll() {
    ///         match outcome {
    ///             Ok(program) => rebuild_pipeline(program.name(), program),
    ///             Err(error) => eprintln!("{error}"),
    ///         }
    ///     }
    ///     // Draw.
    /// }
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Self::new`], and if there is no program.
    pub fn all(programs: &[&Program]) -> Result<Self, ReloadError> {
        Self::all_with_features(programs, &[])
    }

    /// As [`Self::all`], for a device that has these features enabled, as in [`Self::with_features`].
    ///
    /// # Errors
    ///
    /// As [`Self::all`].
    pub fn all_with_features(
        programs: &[&Program],
        enabled: &[Feature],
    ) -> Result<Self, ReloadError> {
        let first = programs.first().ok_or(ReloadError::NoPrograms)?;
        let server = Server::new(programs, enabled)?;
        let ((watch, stop), (sender, outcomes)) = (Watch::new(), mpsc::channel());
        thread::Builder::new()
            .name(format!("clsl {}", first.name()))
            .spawn(move || server.serve(watch, &sender))
            .map_err(ReloadError::Thread)?;
        let embedded: Vec<_> = programs.iter().map(|program| (*program).clone()).collect();
        Ok(Self { current: embedded.clone(), embedded, latest: 0, outcomes, _stop: stop })
    }

    /// The last good program, which at first is the embedded one. If several programs are watched, this is the one that
    /// [`Self::poll`] returned last, or the first if it has returned none.
    pub fn program(&self) -> &Program {
        &self.current[self.latest]
    }

    /// The last good code of the program `embedded`. If that program is not watched, this returns `embedded` itself.
    pub fn current<'a>(&'a self, embedded: &'a Program) -> &'a Program {
        let is_it = |own: &Program| own == embedded && origin_of(own) == origin_of(embedded);
        self.embedded.iter().position(is_it).map_or(embedded, |index| &self.current[index])
    }

    /// The result of the next save that has not been reported yet, if there is one. This method never blocks.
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
        let (index, program) = outcome?;
        (self.latest, self.current[index]) = (index, program);
        Ok(self.program())
    }
}
