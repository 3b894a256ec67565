//! Reads sources and all that they import.

use std::collections::HashSet;

use clsl_base::{DiagnosticKind, Fault, Id, Resolver, Symbol, known, limits, words};

use crate::builtins::Prelude;
use crate::builtins::glam::{self, Missing};
use crate::check::{Checker, Definition, Namespace};
use crate::syntax::{Form, List};
use crate::types::Type;

struct Imports<'a> {
    resolver: Option<&'a dyn Resolver>,
    /// The sources that the load was given.
    given: &'a [(&'a str, &'a str)],
    /// The names that are done with, and those of them that an import led to.
    seen: HashSet<String>,
    imported: HashSet<String>,
    /// The sources being read, each imported by the one before.
    chain: Vec<String>,
    read: Vec<List>,
    whole: bool,
}

impl Checker<'_> {
    /// The forms of each source, after those of its imports, unless one has a fault.
    pub fn read_all(
        &mut self,
        sources: &[(&str, &str)],
        resolver: Option<&dyn Resolver>,
    ) -> Option<Vec<List>> {
        let (seen, imported, chain, read) = Default::default();
        let mut imports =
            Imports { resolver, given: sources, seen, imported, chain, read, whole: true };
        self.definitions.files.begin_load(sources.iter().map(|(name, _)| *name));
        for (index, (name, text)) in sources.iter().enumerate() {
            let is_repeated =
                imports.seen.contains(*name) && sources[..index].contains(&(name, text));
            if !imports.imported.contains(*name) && !is_repeated {
                self.read_importing(name, text, &mut imports);
            }
        }
        imports.whole.then_some(imports.read)
    }

    fn read_importing(&mut self, name: &str, text: &str, imports: &mut Imports<'_>) {
        let source = self.sources.count();
        let Some(forms) = self.read(name, text) else { return imports.whole = false };
        self.definitions.files.add_text(name, self.sources.positions(source));
        self.follow_imports(name, forms, imports);
        if imports.resolver.is_some() {
            imports.seen.insert(name.to_owned());
            self.definitions.loaded.insert(name.to_owned(), (source, forms));
        }
        self.sources.rank_last(source);
        imports.read.push(forms);
    }

    fn follow_imports(&mut self, name: &str, forms: List, imports: &mut Imports<'_>) {
        let mut pending: Vec<Form> = forms.iter().rev().collect();
        while let Some(form) = pending.pop() {
            match self.forms().call(form) {
                Some((known::PROGN, rest)) => pending.extend(rest.iter().rev()),
                Some((known::IMPORT, rest)) => {
                    imports.chain.push(name.to_owned());
                    if let Err(fault) = self.follow_import(name, form, rest, imports) {
                        self.faults.push(fault);
                        imports.whole = false;
                    }
                    imports.chain.pop();
                }
                _ => {}
            }
        }
    }

    fn follow_import(
        &mut self,
        importer: &str,
        form: Form,
        rest: List,
        imports: &mut Imports<'_>,
    ) -> Result<(), Fault> {
        if rest.exactly().is_some_and(|[name]| self.forms().symbol(name) == Some(known::KEY_GLAM)) {
            self.definitions.has_glam = true;
            return Ok(());
        }
        let fault = |message: String| self.fault(form, message).kind(DiagnosticKind::Import);
        let Some(path) = rest.exactly().and_then(|[path]| self.forms().string(path)) else {
            return Err(self.malformed(
                form,
                "an import",
                "(import \"common.clsl\")` or `(import :glam)",
            ));
        };
        let Some(resolver) = imports.resolver else {
            return Err(fault(format!("cannot import `{path}`: this library reads no files"))
                .help(
                    "give it a resolver, as in `library.set_resolver(clsl_runtime::Files::new())`",
                ));
        };
        let found = resolver.resolve(importer, path).map_err(|error| {
            fault(format!("cannot import `{path}`: {error}")).help(
                "a path starts at the importing file's folder, or at the crate's for inline code",
            )
        })?;
        if let Some(start) = imports.chain.iter().position(|name| *name == found.name) {
            let circle = imports.chain[start..].join("` imports `");
            return Err(fault(format!(
                "imports go in a circle: `{circle}` imports `{}`",
                found.name
            ))
            .help("move what these files share into one that imports none of them"));
        }
        if imports.chain.len() >= limits::NESTING as usize {
            return Err(fault("imports nest deeper here than the limit of 256 levels".into())
                .kind(DiagnosticKind::Limit)
                .help("import the files side by side, from one of them"));
        }
        self.definitions.files.add_import(importer, &found.name);
        if !imports.seen.insert(found.name.clone()) {
            return Ok(());
        }
        imports.imported.insert(found.name.clone());
        if let Some((name, text)) = imports.given.iter().find(|(name, _)| *name == found.name) {
            self.read_importing(name, text, imports);
            return Ok(());
        }
        let text = self.sources.decode(&found.name, &found.bytes)?;
        match self.definitions.loaded.get(&found.name) {
            // Loading it again would undo what has been redefined since.
            Some(&(source, forms)) if self.sources.text(source) == text => {
                self.follow_imports(&found.name, forms, imports);
            }
            _ => self.read_importing(&found.name, &text, imports),
        }
        Ok(())
    }

    /// The type that a name such as `glam:quat` stands for.
    pub(super) fn glam_type(&self, name: Symbol, form: Form) -> Option<Result<Type, Fault>> {
        let ty = Type::from_keyword(glam::type_keyword(self.name(name))?)?;
        Some(self.check_imported(name, form).map(|()| ty))
    }

    fn check_imported(&self, name: Symbol, form: Form) -> Result<(), Fault> {
        if self.definitions.has_glam {
            return Ok(());
        }
        Err(self
            .fault(form, format!("`{}` has not been imported", self.name(name)))
            .help("write `(import :glam)` at top level"))
    }

    /// The function of a name that starts with `glam:`, which is read now if it has not been.
    pub(in crate::check) fn glam_function(
        &mut self,
        name: Symbol,
        form: Form,
    ) -> Result<Id<Definition>, Fault> {
        self.check_imported(name, form)?;
        let namespace = Namespace::Prelude(Prelude::Glam);
        if self.context.prelude.is_none() && self.name(name).contains('%') {
            return Err(self.not_in_glam(name, form, Missing::Unknown));
        }
        if self.definitions.find(namespace, name).is_none() {
            let text = glam::definition(self.name(name))
                .map_err(|why| self.not_in_glam(name, form, why))?;
            let forms = self.read(Prelude::Glam.source().0, &text).unwrap_or_default();
            self.collect_for(&[forms], Some(Prelude::Glam));
        }
        self.definitions
            .find(namespace, name)
            .ok_or_else(|| self.not_in_glam(name, form, Missing::Unknown))
    }

    #[cold]
    fn not_in_glam(&self, name: Symbol, form: Form, why: Missing) -> Fault {
        let name = self.name(name);
        match glam::twin_of(name).filter(|_| why == Missing::Trigonometry) {
            Some(single) => self
                .fault(
                    form,
                    format!(
                        "`{name}` needs trigonometry, which a GPU has for `:float` values only"
                    ),
                )
                .help(format!("write `{single}`, of arguments converted with `(float x 1.0)`")),
            None => self
                .fault(form, format!("no function is named `{name}`"))
                .kind(DiagnosticKind::UndefinedFunction)
                .help(
                    words::suggest(name, glam::names())
                        .unwrap_or_else(|| "`clsl doc :glam` lists what there is".to_owned()),
                ),
        }
    }
}
