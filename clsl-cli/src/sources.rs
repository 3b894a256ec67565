//! Loads the files that a command is given, and compiles their programs.

use std::path::PathBuf;

use clap::Args;
use clsl_runtime::{Files, Library, Options, Safety};
use clsl_types::Program;

use crate::cargo::Cargo;
use crate::defines::Defines;
use crate::messages::{Failure, Messages};

/// Reads files, and finds the crates that they import from as cargo does.
pub fn files() -> Files {
    Files::new().with_finder(Cargo::default())
}

#[derive(Args)]
pub struct Sources {
    /// Files of shader code, which see each other's definitions
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub defines: Defines,
}

impl Sources {
    /// These files, with every option at its default.
    pub fn new(files: Vec<PathBuf>) -> Self {
        Self { files, defines: Defines::default() }
    }

    pub fn load(&self, safety: Safety) -> Result<Library, Failure> {
        self.load_from(&files(), safety)
    }

    /// Loads the sources. Afterwards, `files` knows every path that was read.
    pub fn load_from(&self, files: &Files, safety: Safety) -> Result<Library, Failure> {
        let mut texts = Vec::new();
        for path in &self.files {
            let file = files.read(path).map_err(Failure::of_file("read", path))?;
            texts.push((file.name().to_owned(), file.text()?));
        }
        let texts: Vec<_> = texts.iter().map(|(name, text)| (&**name, &**text)).collect();
        let mut library = Library::new();
        library.set_safety(safety);
        self.defines.apply(&mut library)?;
        library.set_resolver(files.clone());
        library.load_all(&texts)?;
        Ok(library)
    }
}

/// Compiles each variant of the programs of these names, and prints the warnings. On failure, it returns the errors of
/// all the programs.
pub fn compile(
    library: &mut Library,
    names: &[String],
    options: Options,
    messages: Messages,
) -> Result<Vec<Vec<Program>>, Failure> {
    let (mut programs, mut errors) = (Vec::new(), Vec::new());
    for name in names {
        match library.compile_variants(name, options) {
            Ok(program) => programs.push(program),
            Err(error) => {
                for diagnostic in error.diagnostics() {
                    // Programs that share a shader share its faults.
                    if !errors.contains(diagnostic) {
                        errors.push(diagnostic.clone());
                    }
                }
            }
        }
    }
    messages.warnings(library.warnings());
    if errors.is_empty() { Ok(programs) } else { Err(Failure::Source(errors)) }
}
