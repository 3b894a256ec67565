//! The thread of a reloader: compiles what a save has touched, and reports what is new.

use std::sync::mpsc::Sender;

use clsl_core::{Diagnostic, Error};
use clsl_types::{Feature, Program};

use super::sources::Sources;
use super::watch::{Contents, Watch};
use super::{Outcome, ReloadError};

pub struct Server {
    units: Vec<Unit>,
    enabled: Vec<Feature>,
    /// The mistakes that the sources had at the last report, as text.
    mistakes: Vec<String>,
}

/// The watched programs of one macro invocation. Their sources are loaded once for all of them.
struct Unit {
    sources: Sources,
    programs: Vec<Watched>,
}

struct Watched {
    /// The program's index among all the watched programs.
    index: usize,
    embedded: Program,
    /// The code that the host has, or `None` if the program was broken at the last report.
    reported: Option<Program>,
}

/// The results of compiling every program once.
#[derive(Default)]
struct Round {
    /// The code of each watched program, in the order of the units. It is `None` for a broken program.
    programs: Vec<Option<Program>>,
    /// The mistakes in shader code, each once.
    diagnostics: Vec<Diagnostic>,
    /// The sources that could not be read.
    failures: Vec<ReloadError>,
    read: Contents,
}

impl Round {
    fn add_error(&mut self, error: ReloadError) {
        let ReloadError::Shader(error) = error else { return self.failures.push(error) };
        for diagnostic in error.diagnostics() {
            if self.diagnostics.iter().all(|known| identity(known) != identity(diagnostic)) {
                self.diagnostics.push(diagnostic.clone());
            }
        }
    }
}

/// A key for removing duplicate errors. Programs that share a mistake each report it under their own name.
fn identity(diagnostic: &Diagnostic) -> (&str, Option<(String, &str)>) {
    (diagnostic.message(), diagnostic.location().map(|at| (at.to_string(), at.form())))
}

impl Server {
    pub fn new(programs: &[&Program], enabled: &[Feature]) -> Result<Self, ReloadError> {
        let mut units = Vec::<Unit>::new();
        for (index, &program) in programs.iter().enumerate() {
            let watched =
                Watched { index, embedded: program.clone(), reported: Some(program.clone()) };
            match units.iter_mut().find(|unit| unit.sources.has(program)) {
                Some(unit) => unit.programs.push(watched),
                None => {
                    units.push(Unit { sources: Sources::of(program)?, programs: vec![watched] })
                }
            }
        }
        Ok(Self { units, enabled: enabled.into(), mistakes: Vec::new() })
    }

    /// Compiles at once, since the sources may be newer than the binary, and then after each change.
    pub fn serve(mut self, mut watch: Watch, outcomes: &Sender<Outcome>) {
        loop {
            let mut round = self.compile();
            watch.follow(std::mem::take(&mut round.read));
            // If the files changed again, they may have been read in the middle of a save, so ignore this round.
            if watch.has_changed() {
                watch.forget();
            } else if self.news(round).into_iter().any(|outcome| outcomes.send(outcome).is_err()) {
                return;
            }
            if !watch.wait_for_change() {
                return;
            }
        }
    }

    fn compile(&mut self) -> Round {
        let mut round = Round::default();
        for Unit { sources, programs } in &mut self.units {
            let (library, mut read) = sources.load();
            round.read.append(&mut read);
            let library = library.map_err(|error| round.add_error(error)).ok();
            for Watched { embedded, .. } in programs {
                let compiled = library
                    .as_ref()
                    .map(|library| sources.compile(library, embedded, &self.enabled));
                let program = compiled.and_then(|compiled| {
                    compiled.map_err(|error| round.add_error(error.into())).ok()
                });
                round.programs.push(program);
            }
        }
        round
    }

    /// The outcomes that the host has not received yet: the changed programs, and then the errors.
    fn news(&mut self, round: Round) -> Vec<Outcome> {
        let mut news = Vec::new();
        let watched = self.units.iter_mut().flat_map(|unit| &mut unit.programs);
        for (Watched { index, reported, .. }, program) in watched.zip(round.programs) {
            if *reported != program {
                news.extend(program.clone().map(|program| Ok((*index, program))));
                *reported = program;
            }
        }
        let mut errors = round.failures;
        if !round.diagnostics.is_empty() {
            errors.push(Error::new(round.diagnostics).into());
        }
        let told = std::mem::take(&mut self.mistakes);
        for error in errors {
            let text = error.to_string();
            if !told.contains(&text) && !self.mistakes.contains(&text) {
                news.push(Err(error));
            }
            self.mistakes.push(text);
        }
        news
    }
}
