//! Records the files that an invocation's code imports.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::Sender;

use clsl_core::{Import, Resolver};
use clsl_input::Files;

use crate::generate::source::Link;
use crate::report::{Place, Report};
use crate::source::{Origin, Source, resolve};

/// One `import` that was resolved.
pub struct Found {
    importer: String,
    written: String,
    path: PathBuf,
    import: Import,
}

/// Resolves imports as `files` does, and tells `found` of each.
pub struct Recorder {
    pub files: Files,
    pub found: Sender<Found>,
}

impl Resolver for Recorder {
    fn resolve(&self, importer: &str, written: &str) -> io::Result<Import> {
        let path = resolve(self.files.locate(importer, written));
        let import = self.files.open(path.clone())?;
        let (importer, written) = (importer.to_owned(), written.to_owned());
        _ = self.found.send(Found { importer, written, path, import: import.clone() });
        Ok(import)
    }
}

impl Found {
    /// Adds the file to `sources` unless it is there, and has cargo watch it.
    pub fn record(self, sources: &mut Vec<Source>, report: &mut Report) -> Link {
        let name = self.import.name().to_owned();
        if sources.iter().all(|source| source.name != name) {
            // rustc points at the last thing on the way there that it can see.
            let importer = sources.iter().find(|source| source.name == self.importer);
            let place = importer.map_or_else(Place::call_site, |source| match &source.origin {
                Origin::Literal(span) => Place::at(*span),
                Origin::Tokens(map) => {
                    let start = source.text.find(&format!("\"{}\"", self.written)).unwrap_or(0);
                    map.place(&(start..start + 1))
                }
            });
            report.depend_on(&self.path, place.start());
            let text = self.import.text().unwrap_or_default();
            sources.push(Source {
                name: name.clone(),
                text,
                origin: Origin::Literal(place.start()),
            });
        }
        (self.importer, self.written, name)
    }
}
