//! Loads the files that a command is given, and compiles their programs.

use std::fs;
use std::path::PathBuf;

use clap::Args;
use clsl_core::{Library, Options, Safety};
use clsl_types::Program;

use crate::messages::{Failure, Messages};

#[derive(Args)]
pub struct Sources {
    /// Files of shader code, which see each other's definitions
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
}

impl Sources {
    pub fn load(&self, safety: Safety) -> Result<Library, Failure> {
        let mut texts: Vec<(String, String)> = Vec::new();
        for path in &self.files {
            let name = path.display().to_string();
            if texts.iter().all(|(other, _)| *other != name) {
                let bytes = fs::read(path).map_err(Failure::of_file("read", path))?;
                let text = clsl_core::decode(&name, &bytes)?;
                texts.push((name, text));
            }
        }
        let texts: Vec<_> = texts.iter().map(|(name, text)| (&**name, &**text)).collect();
        let mut library = Library::new();
        library.set_safety(safety);
        library.load_all(&texts)?;
        Ok(library)
    }
}

/// Compiles the programs of these names, and prints the warnings. It fails with the errors of all.
pub fn compile(
    library: &mut Library,
    names: &[String],
    options: Options,
    messages: Messages,
) -> Result<Vec<Program>, Failure> {
    let (mut programs, mut errors) = (Vec::new(), Vec::new());
    for name in names {
        match library.compile(name, options) {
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
    library.warnings().iter().for_each(|warning| messages.diagnostic(warning));
    if errors.is_empty() { Ok(programs) } else { Err(Failure::Source(errors)) }
}
