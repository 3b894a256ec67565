//! Definitions that any thread may change, and the programs compiled from them.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use clsl_core::{DefinitionKind, Dependencies, Diagnostic, Error, Library, Options};
use clsl_types::{Program, Stage};

use crate::Files;

/// A set of definitions that threads share, and may change while the process runs.
///
/// Changes are made one at a time, each on a copy of the definitions. A compilation reads the definitions as they were
/// when it began, and holds no lock while it works.
///
/// ```
/// use clsl_runtime::{Registry, Target};
///
/// let registry = Registry::new();
/// registry.define("a", "(define-function level () 0.25)")?;
/// registry.define("b", "(define-shader grey :fragment () (vec4 (level)))")?;
/// let seen = registry.generation();
/// let mut program = registry.compile("grey", Target::Vulkan)?;
///
/// registry.define("c", "(define-function level () 0.75)")?;
///
/// if registry.generation() != seen && registry.is_stale(&program) {
///     program = registry.recompile(&program)?;
/// }
/// assert!(!registry.is_stale(&program));
/// # Ok::<(), clsl_runtime::Error>(())
/// ```
#[derive(Debug)]
pub struct Registry {
    /// Locked only to copy or to replace the pointer.
    current: Mutex<Arc<Library>>,
    /// Held for the whole of a change.
    changing: Mutex<()>,
    generation: AtomicU64,
    compiled: Mutex<HashMap<Request, Compiled>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Request {
    subject: Subject,
    options: Options,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Subject {
    Program(String),
    Stages(Vec<(Stage, String)>),
}

/// A [`Program`] from a [`Registry`], which remembers what it was compiled from. Clones share it.
#[derive(Clone, Debug)]
pub struct Compiled(Arc<Entry>);

#[derive(Debug)]
struct Entry {
    program: Program,
    request: Request,
    dependencies: Dependencies,
    /// The last generation in which the program was known not to be stale.
    fresh_in: AtomicU64,
}

impl Deref for Compiled {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.0.program
    }
}

/// Locks `mutex` and ignores poisoning, since no data is ever left half changed under these locks.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn borrowed(shaders: &[(Stage, String)]) -> Vec<(Stage, &str)> {
    shaders.iter().map(|(stage, name)| (*stage, name.as_str())).collect()
}

impl Request {
    fn dependencies(&self, library: &Library) -> Dependencies {
        match &self.subject {
            Subject::Program(name) => library.dependencies_with(name, &self.options),
            Subject::Stages(shaders) => {
                library.stage_dependencies_with(&borrowed(shaders), &self.options)
            }
        }
    }

    fn compile(&self, library: &Library) -> Result<Program, Error> {
        match &self.subject {
            Subject::Program(name) => library.compile(name, self.options),
            Subject::Stages(shaders) => library.compile_stages(&borrowed(shaders), self.options),
        }
    }
}

impl Registry {
    /// A registry with no definitions, which resolves imports with [`Files`].
    pub fn new() -> Self {
        let mut library = Library::new();
        library.set_resolver(Files::new());
        library.into()
    }

    /// The one registry of this process, for parts of a program that know nothing of each other.
    pub fn global() -> &'static Self {
        static GLOBAL: LazyLock<Registry> = LazyLock::new(Registry::new);
        &GLOBAL
    }

    /// A snapshot of the current definitions. Later changes do not affect it.
    pub fn snapshot(&self) -> Arc<Library> {
        Arc::clone(&lock(&self.current))
    }

    /// How many changes have been made. Reading it is one atomic load, so a frame loop can call [`Self::is_stale`] only
    /// when this number has changed.
    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::Acquire)
    }

    /// As [`Library::define`]: adds or replaces definitions, and gives the warnings.
    ///
    /// # Errors
    ///
    /// If one of the source's own definitions has a mistake. Nothing changes.
    pub fn define(&self, name: &str, text: &str) -> Result<Vec<Diagnostic>, Error> {
        self.change(|library| library.define(name, text))
    }

    /// As [`Library::remove`]: removes a definition, and gives the warnings.
    ///
    /// # Errors
    ///
    /// If there is no such definition.
    pub fn remove(&self, kind: DefinitionKind, name: &str) -> Result<Vec<Diagnostic>, Error> {
        self.change(|library| library.remove(kind, name))
    }

    fn change<T>(&self, change: impl FnOnce(&mut Library) -> Result<T, Error>) -> Result<T, Error> {
        let _alone = lock(&self.changing);
        let before = self.snapshot();
        let mut library = Library::clone(&before);
        let outcome = change(&mut library)?;
        *lock(&self.current) = Arc::new(library);
        self.generation.fetch_add(1, Ordering::Release);
        Ok(outcome)
    }

    /// As [`Library::compile`]. The result is cached: the same request returns the same program until that is stale.
    ///
    /// # Errors
    ///
    /// If nothing has the name, or a definition that the program needs is broken or missing.
    pub fn compile(&self, name: &str, options: impl Into<Options>) -> Result<Compiled, Error> {
        self.serve(Request { subject: Subject::Program(name.into()), options: options.into() })
    }

    /// As [`Self::compile`], for shaders that no `define-program` combines.
    ///
    /// # Errors
    ///
    /// As [`Self::compile`], and if the shaders do not fit together.
    pub fn compile_stages(
        &self,
        shaders: &[(Stage, &str)],
        options: impl Into<Options>,
    ) -> Result<Compiled, Error> {
        let mut shaders: Vec<_> =
            shaders.iter().map(|(stage, name)| (*stage, (*name).into())).collect();
        shaders.sort();
        self.serve(Request { subject: Subject::Stages(shaders), options: options.into() })
    }

    /// Whether any definition that `program` was compiled from has been replaced or removed. `program`
    /// must come from this registry.
    pub fn is_stale(&self, program: &Compiled) -> bool {
        program.0.request.dependencies(&self.snapshot()) != program.0.dependencies
    }

    /// Compiles `program` again from the current definitions, with the same name or shaders and the same options.
    ///
    /// # Errors
    ///
    /// As [`Self::compile`].
    pub fn recompile(&self, program: &Compiled) -> Result<Compiled, Error> {
        self.serve(program.0.request.clone())
    }

    /// Clears the cache of compiled programs, so that each is compiled afresh.
    pub fn forget_programs(&self) {
        lock(&self.compiled).clear();
    }

    /// As [`Library::documentation`]: returns the documentation of any name.
    ///
    /// # Errors
    ///
    /// If nothing has the name.
    pub fn documentation(&self, name: &str) -> Result<String, Error> {
        self.snapshot().documentation(name)
    }

    fn serve(&self, request: Request) -> Result<Compiled, Error> {
        // The generation is read first, so that it is never newer than the definitions.
        let (generation, library) = (self.generation(), self.snapshot());
        let kept = lock(&self.compiled).get(&request).cloned();
        // Try the cache first. If the options differ from the library's, finding the dependencies
        // checks every definition.
        if let Some(kept) =
            kept.as_ref().filter(|kept| kept.0.fresh_in.load(Ordering::Relaxed) == generation)
        {
            return Ok(kept.clone());
        }
        let dependencies = request.dependencies(&library);
        if let Some(kept) = kept.filter(|kept| kept.0.dependencies == dependencies) {
            kept.0.fresh_in.store(generation, Ordering::Relaxed);
            return Ok(kept);
        }
        let program = request.compile(&library)?;
        let compiled = Compiled(Arc::new(Entry {
            program,
            request: request.clone(),
            dependencies,
            fresh_in: generation.into(),
        }));
        lock(&self.compiled).insert(request, compiled.clone());
        Ok(compiled)
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

/// Starts from the library's definitions, safety and resolver.
impl From<Library> for Registry {
    fn from(library: Library) -> Self {
        Self {
            current: Mutex::new(Arc::new(library)),
            changing: Mutex::default(),
            generation: AtomicU64::default(),
            compiled: Mutex::default(),
        }
    }
}
