//! Loads an invocation's sources, and records what they import.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};

use clsl_core::__private::setting_source;
use clsl_core::{Import, Library, Resolver};
use clsl_rust::generate::identifier;
use clsl_rust::{Fetched, Files, Link};
use proc_macro2::Ident;

use crate::crates::Received;
use crate::options::Options;
use crate::report::{Place, Report};
use crate::source::{Input, Origin, Source, texts};

/// Sources that have been loaded together.
pub struct Unit {
    /// The loaded library, or `None` if the sources have an error, which has already been reported.
    pub library: Option<Library>,
    /// The paths that were given to `include_clsl!`, as written.
    pub paths: Vec<String>,
    pub files: Files,
    /// All the sources. The first `roots` are the invocation's own, and the rest are imported.
    pub sources: Vec<Source>,
    pub roots: usize,
    pub links: Vec<Link>,
}

/// One `import` that was followed.
struct Followed {
    /// The import. Its `name` is empty if the source was not found.
    link: Link,
    /// The file that was read, unless the source came from a library's export.
    file: Option<PathBuf>,
    import: Option<Import>,
}

/// Resolves imports with `files`, and sends a record of each import to `followed`.
struct Recorder {
    files: Files,
    followed: Sender<Followed>,
}

impl Recorder {
    fn follow(&self, importer: &str, library: Option<&str>, path: &str) -> io::Result<Import> {
        let Fetched { path: file, import } = self.files.fetch(importer, library, path);
        let name = import.as_ref().map_or("", Import::name).to_owned();
        let (importer, library, path) =
            (importer.to_owned(), library.map(str::to_owned), path.to_owned());
        let link = Link { importer, library, path, name };
        _ = self.followed.send(Followed { link, file, import: import.as_ref().ok().cloned() });
        import
    }
}

impl Resolver for Recorder {
    fn resolve(&self, importer: &str, path: &str) -> io::Result<Import> {
        self.follow(importer, None, path)
    }

    fn resolve_in_crate(&self, importer: &str, name: &str, path: &str) -> io::Result<Import> {
        self.follow(importer, Some(name), path)
    }
}

impl Unit {
    /// Loads the sources. If they import from a crate that is not yet in `crates`, fails with that crate's name.
    pub fn load(
        input: Input,
        crates: &[Received],
        options: &Options,
        report: &mut Report,
    ) -> Result<Self, Ident> {
        let Input { paths, mut files, sources, is_whole } = input;
        for received in crates {
            files = files.with_bundle(&received.word(), received.export.bundle.clone());
        }
        let mut unit =
            Self { library: None, paths, files, roots: sources.len(), sources, links: Vec::new() };
        // If part of the input is missing, loading the rest would report an error at every use of the missing
        // definitions.
        if !is_whole {
            return Ok(unit);
        }
        let (mut library, (sender, followed)) = (options.library(), mpsc::channel());
        for define in &options.defines {
            report.add_attribute(setting_source(&define.name), define.place);
            if let Err(error) = library.set_option(&define.name, &define.value) {
                report.diagnostics(&unit.sources, error.diagnostics());
            }
        }
        library.set_resolver(Recorder { files: unit.files.clone(), followed: sender });
        let loaded = library.load_all(&texts(&unit.sources));
        for Followed { link, file, import } in followed.try_iter() {
            match (import, &link.library) {
                (Some(import), _) => unit.record(link, file, &import, report),
                (None, Some(name)) if crates.iter().all(|received| received.word() != *name) => {
                    let mut name = identifier(name);
                    name.set_span(unit.place_of(&link, true).start());
                    return Err(name);
                }
                (None, _) => {}
            }
        }
        match loaded {
            Ok(()) => unit.library = Some(library),
            Err(error) => report.diagnostics(&unit.sources, error.diagnostics()),
        }
        Ok(unit)
    }

    /// Records an import. If its source is new, adds the source and makes cargo watch its file.
    fn record(&mut self, link: Link, file: Option<PathBuf>, import: &Import, report: &mut Report) {
        if self.sources.iter().all(|source| source.name != link.name) {
            let span = self.place_of(&link, false).start();
            if let Some(file) = &file {
                report.depend_on(file, span);
            }
            let text = import.text().unwrap_or_default();
            self.sources.push(Source {
                name: link.name.clone(),
                text,
                file,
                origin: Origin::Literal(span),
            });
        }
        self.links.push(link);
    }

    /// The closest place to an import that rustc can point at. In inline code this is the import's path, or the name of
    /// its crate if `at_crate` is set.
    fn place_of(&self, link: &Link, at_crate: bool) -> Place {
        let importer = self.sources.iter().find(|source| source.name == link.importer);
        importer.map_or_else(Place::call_site, |source| match &source.origin {
            Origin::Literal(span) => Place::at(*span),
            Origin::Tokens(map) => {
                let mut start = source.text.find(&format!("\"{}\"", link.path)).unwrap_or(0);
                if let Some((_, after)) =
                    source.text[start..].split_once(":crate").filter(|_| at_crate)
                {
                    start = source.text.len() - after.trim_start().len();
                }
                map.place(&(start..start + 1))
            }
        })
    }
}
