//! `clsl fmt`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Args;
use clsl_runtime::__private::read_source;

use crate::messages::{Failure, Messages};
use crate::output;
use crate::project::{self, Project};

/// Indent shader files, and the `clsl!` invocations of Rust files
#[derive(Args)]
pub struct Fmt {
    /// Change nothing, but print the differences and exit with 1 if there are any
    #[arg(long)]
    check: bool,
    /// Files, or folders to search for `.clsl` and `.rs` files; `-` is standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
}

impl Fmt {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        let (project, mut failed, mut differing) = (Project::default(), 0, 0);
        for path in &self.paths {
            let files = if path.is_dir() { project::sources_in(path) } else { vec![path.clone()] };
            for file in files {
                match self.format(&project, &file) {
                    Ok(differs) => differing += usize::from(differs && self.check),
                    Err(failure) => {
                        messages.failure(&failure);
                        failed += 1;
                    }
                }
            }
        }
        let files = |count: usize| {
            if count == 1 { "1 file is".to_owned() } else { format!("{count} files are") }
        };
        match (failed, differing) {
            (0, 0) => Ok(()),
            (0, _) => {
                Err(Failure::Other(format!("{} not formatted: run `clsl fmt`", files(differing))))
            }
            _ => Err(Failure::Other(format!(
                "{} left untouched, for the errors above",
                files(failed)
            ))),
        }
    }

    /// Formats one file, and returns whether it needed formatting.
    fn format(&self, project: &Project, path: &Path) -> Result<bool, Failure> {
        let (is_input, name) = (path == Path::new("-"), path.display().to_string());
        let bytes = match is_input {
            true => read_source(io::stdin()),
            false => fs::File::open(path).and_then(read_source),
        };
        let bytes = bytes.map_err(Failure::of_file("read", path))?;
        let text = clsl_runtime::decode(&name, &bytes)?;
        let formatted = project.format(path, &text).map_err(Failure::Source)?;
        let differs = formatted != text;
        if self.check && differs {
            let difference = similar::TextDiff::from_lines(&text, &formatted);
            output::print(&difference.unified_diff().header(&name, &name).to_string())?;
        } else if is_input && !self.check {
            output::print(&formatted)?;
        } else if differs {
            // Writing in place keeps the file's permissions and its links.
            fs::write(path, encoded_like(&bytes, &formatted))
                .map_err(Failure::of_file("write", path))?;
        }
        Ok(differs)
    }
}

/// Encodes `text` like the file whose bytes were `old`, with the same byte order mark.
fn encoded_like(old: &[u8], text: &str) -> Vec<u8> {
    let marked = || ['\u{feff}' as u16].into_iter().chain(text.encode_utf16());
    match old {
        [0xFF, 0xFE, ..] => marked().flat_map(u16::to_le_bytes).collect(),
        [0xFE, 0xFF, ..] => marked().flat_map(u16::to_be_bytes).collect(),
        [0xEF, 0xBB, 0xBF, ..] => ["\u{feff}", text].concat().into(),
        _ => text.into(),
    }
}
