//! Reads sources and all that they import.

use clsl_base::{DiagnosticKind, FastSet, Fault, Faults, Resolver, known, limits};

use super::intern::Unseen;
use super::{Loader, Text};
use crate::syntax::{Form, List};

/// Follows the imports of one load.
struct Importer<'a, 'l> {
    loader: &'a mut Loader<'l>,
    resolver: Option<&'a dyn Resolver>,
    /// The name and the text of each source that the load was given.
    given: &'a [(&'a str, &'a str)],
    /// The names of the sources that have been read, or are being read.
    seen: FastSet<String>,
    /// The names in `seen` that an import led to.
    imported: FastSet<String>,
    /// The sources being read, each imported by the one before.
    chain: Vec<String>,
    /// Each source that has been read, after its imports.
    read: Vec<Text>,
    /// Whether every source has been found, and could be read, so far.
    whole: bool,
}

/// The sources of a load, with their symbols in their packages.
pub(crate) struct Loaded {
    /// The top-level forms of each source, after those of its imports.
    pub sources: Vec<List>,
    pub unseen: Vec<Unseen>,
}

impl Loader<'_> {
    /// Reads sources and everything that they import. Returns `None` if one is missing or
    /// unreadable, or a package has an error.
    pub fn read_all(
        &mut self,
        sources: &[(&str, &str)],
        resolver: Option<&dyn Resolver>,
    ) -> Option<Loaded> {
        self.definitions.files.begin_load(sources.iter().map(|(name, _)| *name));
        let mut importer = Importer {
            loader: self,
            resolver,
            given: sources,
            seen: FastSet::default(),
            imported: FastSet::default(),
            chain: Vec::new(),
            read: Vec::new(),
            whole: true,
        };
        for (index, (name, text)) in sources.iter().enumerate() {
            let is_repeated =
                importer.seen.contains(*name) && sources[..index].contains(&(name, text));
            if !importer.imported.contains(*name) && !is_repeated {
                importer.read_importing(name, text);
            }
        }
        let texts = importer.whole.then_some(importer.read)?;
        let faults_in_reading = self.faults.iter().count();
        let unseen = self.intern_all(&texts);
        let sources = texts.iter().map(|text| text.top_level).collect();
        (self.faults.iter().count() == faults_in_reading).then_some(Loaded { sources, unseen })
    }

    /// The top-level forms of those of `sources` that can be read, whatever faults they have.
    pub fn read_leniently(&mut self, sources: &[(&str, &str)]) -> Vec<List> {
        let mut texts = Vec::new();
        for (name, text) in sources {
            texts.extend(self.read_text(name, text));
        }
        *self.faults = Faults::default();
        self.intern_all(&texts);
        texts.iter().map(|text| text.top_level).collect()
    }

    /// Makes the package in which the source `name` ends the current package, for text that is typed later.
    pub fn enter_package_of(&mut self, name: &str) {
        if !self.definitions.packages.is_empty()
            && let Some(positions) = self.definitions.files.positions_of(name)
        {
            self.definitions.packages.current =
                Some(self.definitions.regions.last_package(positions));
        }
    }
}

impl Importer<'_, '_> {
    fn read_importing(&mut self, name: &str, text: &str) {
        let source = self.loader.sources.count();
        let Some(read) = self.loader.read_text(name, text) else { return self.whole = false };
        let forms = read.top_level;
        self.loader.definitions.files.add_text(name, self.loader.sources.positions(source));
        self.follow_imports(name, forms);
        if self.resolver.is_some() {
            self.seen.insert(name.to_owned());
            self.loader.definitions.loaded.insert(name.to_owned(), (source, forms));
        }
        self.loader.sources.rank_last(source);
        self.read.push(read);
    }

    fn follow_imports(&mut self, name: &str, forms: List) {
        let mut pending: Vec<Form> = forms.iter().rev().collect();
        while let Some(form) = pending.pop() {
            match self.loader.forms.call(form) {
                Some((known::PROGN | known::EVAL_WHEN, _)) => {
                    pending.extend(
                        self.loader.forms.top_level_body(form).unwrap_or_default().iter().rev(),
                    );
                }
                Some((known::IMPORT, rest)) => {
                    self.chain.push(name.to_owned());
                    if let Err(fault) = self.follow_import(name, form, rest) {
                        self.loader.faults.push(fault);
                        self.whole = false;
                    }
                    self.chain.pop();
                }
                _ => {}
            }
        }
    }

    /// The path of an `import`, and the crate that it names, as Rust spells that.
    fn path_and_crate(&self, rest: List) -> Option<(&str, Option<String>)> {
        let Loader { forms, names, .. } = &*self.loader;
        let (path, options) = rest.split_first()?;
        let path = forms.string(path)?;
        if options.is_empty() {
            return Some((path, None));
        }
        let [_, name] =
            options.exactly().filter(|[key, _]| forms.symbol(*key) == Some(known::KEY_CRATE))?;
        let symbol = || forms.symbol(name).map(|name| names.name(name).trim_start_matches(':'));
        let name = forms.string(name).or_else(symbol)?.replace('-', "_");
        let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        is_name.then_some((path, Some(name)))
    }

    fn follow_import(&mut self, importer: &str, form: Form, rest: List) -> Result<(), Fault> {
        if rest
            .exactly()
            .is_some_and(|[name]| self.loader.forms.symbol(name) == Some(known::KEY_GLAM))
        {
            self.loader.definitions.has_glam = true;
            return Ok(());
        }
        let fault = |message: String| {
            self.loader.written().fault(form, message).kind(DiagnosticKind::Import)
        };
        let Some((path, library)) = self.path_and_crate(rest) else {
            return Err(self.loader.written().malformed(
                form,
                "an import",
                "(import \"common.clsl\")`, `(import \"noise.clsl\" :crate name)` or `(import :glam)",
            ));
        };
        let Some(resolver) = self.resolver else {
            return Err(fault(format!("cannot import `{path}`: this library reads no files"))
                .help(
                    "give it a resolver, as in `library.set_resolver(clsl_runtime::Files::new())`",
                ));
        };
        let found = match library {
            Some(library) => resolver.resolve_in_crate(importer, &library, path).map_err(|error| {
                let error = error.to_string();
                let (why, help) = error.split_once('\n').unwrap_or((&error, "a path starts at that crate's folder `shaders`"));
                fault(format!("cannot import `{path}` from the crate `{library}`: {why}")).help(help)
            })?,
            None => resolver.resolve(importer, path).map_err(|error| {
                fault(format!("cannot import `{path}`: {error}")).help(
                    "a path starts at the importing file's folder, or at the crate's for inline code",
                )
            })?,
        };
        if let Some(start) = self.chain.iter().position(|name| *name == found.name) {
            let circle = self.chain[start..].join("` imports `");
            return Err(fault(format!(
                "imports go in a circle: `{circle}` imports `{}`",
                found.name
            ))
            .help("move what these files share into one that imports none of them"));
        }
        if self.chain.len() >= limits::NESTING as usize {
            return Err(fault("imports nest deeper here than the limit of 256 levels".into())
                .kind(DiagnosticKind::Limit)
                .help("import the files side by side, from one of them"));
        }
        self.loader.definitions.files.add_import(importer, &found.name);
        if !self.seen.insert(found.name.clone()) {
            return Ok(());
        }
        self.imported.insert(found.name.clone());
        if let Some((name, text)) = self.given.iter().find(|(name, _)| *name == found.name) {
            self.read_importing(name, text);
            return Ok(());
        }
        let text = self.loader.sources.decode(&found.name, &found.bytes)?;
        match self.loader.definitions.loaded.get(&found.name) {
            // The file is unchanged, and loading it again would undo any redefinitions since.
            Some(&(source, forms)) if self.loader.sources.text(source) == text => {
                self.follow_imports(&found.name, forms);
            }
            _ => self.read_importing(&found.name, &text),
        }
        Ok(())
    }
}
