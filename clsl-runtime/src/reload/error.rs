//! Why a program cannot be watched, or a save gave no new one.

use std::path::PathBuf;
use std::{error, fmt, io};

/// Why a [`Reloader`](super::Reloader) cannot start, or why a save gave no new program.
#[non_exhaustive]
pub enum ReloadError {
    /// The shader has a mistake, or no longer fits the host.
    Shader(clsl_core::Error),
    /// The list of programs to watch is empty.
    NoPrograms,
    /// The program does not know where its sources are.
    #[non_exhaustive]
    NoSources {
        /// Its name.
        program: String,
    },
    /// A `macro_rules!` made the program, so no file has its text.
    #[non_exhaustive]
    MadeByMacro {
        /// The program's name.
        program: String,
        /// The macro's name.
        name: String,
    },
    /// A source cannot be read.
    #[non_exhaustive]
    Unreadable {
        /// The source.
        path: PathBuf,
        /// The reason.
        error: io::Error,
    },
    /// The shader code cannot be extracted from its Rust file.
    #[non_exhaustive]
    Rust {
        /// The file.
        path: PathBuf,
        /// The line at fault, from 1.
        line: usize,
        /// What is wrong.
        message: String,
    },
    /// The system could not start a thread.
    Thread(io::Error),
}

impl fmt::Display for ReloadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shader(error) => error.fmt(f),
            Self::NoPrograms => write!(
                f,
                "error: there is no program to watch\n\
                 help: give the `#![programs]` of an invocation that has a shader"
            ),
            Self::NoSources { program } => write!(
                f,
                "error: `{program}` does not know where its sources are\n\
                 help: a macro's `PROGRAM` knows in a debug build, or with the option `#![reload]`"
            ),
            Self::MadeByMacro { program, name } => write!(
                f,
                "error: `{program}` comes out of the macro `{name}!`, so no file has its text\n\
                 help: invoke `clsl!` directly, or move the shader to a file for `include_clsl!`"
            ),
            Self::Unreadable { path, error } => {
                write!(f, "error: cannot read `{}`: {error}", path.display())
            }
            Self::Rust { path, line, message } => {
                write!(f, "error: {message}\n --> {}:{line}", path.display())
            }
            Self::Thread(error) => write!(f, "error: cannot start a thread: {error}"),
        }
    }
}

// `?` in `main` and `unwrap` print with `Debug`.
impl fmt::Debug for ReloadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl error::Error for ReloadError {}

impl From<clsl_core::Error> for ReloadError {
    fn from(error: clsl_core::Error) -> Self {
        Self::Shader(error)
    }
}
