//! Prints errors and warnings to stderr, for people or as JSON lines.

use std::io::{self, Write};
use std::path::Path;

use clap::{Args, ValueEnum};
use clsl_runtime::{Diagnostic, Location, RunError, Suggestion};
use serde_json::{Value, json};

use crate::output;

/// Why a command failed.
pub enum Failure {
    Source(Vec<Diagnostic>),
    /// The Vulkan device has not finished in time, and may still be busy.
    Hung(RunError),
    Other(String),
}

impl Failure {
    pub fn of_file(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::Other(format!("cannot {verb} `{}`: {error}", path.display()))
    }
}

impl From<clsl_runtime::Error> for Failure {
    fn from(error: clsl_runtime::Error) -> Self {
        Self::Source(error.diagnostics().to_vec())
    }
}

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Shader(error) => error.into(),
            RunError::Timeout(_) => Self::Hung(error),
            other => Self::Other(other.to_string()),
        }
    }
}

#[derive(Args, Clone, Copy, Default)]
pub struct Messages {
    /// How errors and warnings are printed
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    message_format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    /// With snippets of the source
    #[default]
    Human,
    /// A JSON object on each line
    Json,
}

impl Messages {
    pub fn failure(self, failure: &Failure) {
        match failure {
            Failure::Source(errors) => errors.iter().for_each(|error| self.diagnostic(error)),
            Failure::Hung(error) => {
                self.plain("error", &format!("{error}: `--timeout` gives it longer"))
            }
            Failure::Other(message) => self.plain("error", message),
        }
    }

    pub fn warnings(self, warnings: &[Diagnostic]) {
        warnings.iter().for_each(|warning| self.diagnostic(warning));
    }

    /// Says what the command is doing.
    pub fn note(self, message: &str) {
        self.plain("note", message);
    }

    /// Says that the command may not do what was meant.
    pub fn warning(self, message: &str) {
        self.plain("warning", message);
    }

    pub fn is_for_people(self) -> bool {
        self.message_format == Format::Human
    }

    fn plain(self, level: &str, message: &str) {
        let rendered = format!("{level}: {message}");
        match self.message_format {
            Format::Human => print(rendered),
            Format::Json => print(json!({
                "level": level,
                "kind": "command",
                "message": message,
                "help": null,
                "definition": null,
                "location": null,
                "notes": [],
                "suggestions": [],
                "rendered": rendered,
            })),
        }
    }

    fn diagnostic(self, diagnostic: &Diagnostic) {
        let notes = (diagnostic.notes().iter()).map(
            |note| json!({ "message": note.message(), "location": note.location().map(place) }),
        );
        match self.message_format {
            Format::Human => print(format_args!("{}\n", diagnostic.render(true))),
            Format::Json => print(json!({
                "level": if diagnostic.is_warning() { "warning" } else { "error" },
                "kind": diagnostic.kind().name(),
                "message": diagnostic.message(),
                "help": diagnostic.help(),
                "definition": diagnostic.definition(),
                "location": diagnostic.location().map(place),
                "notes": notes.collect::<Value>(),
                "suggestions": diagnostic.suggestions().iter().map(suggestion).collect::<Value>(),
                "rendered": diagnostic.render(false),
            })),
        }
    }
}

fn suggestion(suggestion: &Suggestion) -> Value {
    let edits = suggestion.edits().iter().map(|edit| {
        let (file, range) = (edit.location().file(), edit.location().range());
        json!({ "file": file, "start": range.start, "end": range.end, "text": edit.text() })
    });
    json!({ "message": suggestion.message(), "edits": edits.collect::<Value>() })
}

fn place(location: &Location) -> Value {
    json!({
        "file": location.file(),
        "line": location.line(),
        "column": location.column(),
        "form": location.form(),
    })
}

/// Prints a line to stderr. anstream drops the colours unless stderr is a terminal and `NO_COLOR` is unset.
fn print(line: impl std::fmt::Display) {
    // If stderr is closed there is nowhere to report that, and the exit code still shows any failure.
    _ = output::unless_cut_off(writeln!(anstream::stderr(), "{line}"));
}
