//! Converts a file's errors, warnings and hints, and their fixes, to the form in which an editor shows them.

use std::ops::Range;

use clsl_core::{Diagnostic, DiagnosticKind};

use crate::analysis::{Analysis, Place};

/// An error or a warning in one file.
#[derive(Clone, Debug)]
pub struct Problem {
    pub range: Range<usize>,
    pub kind: DiagnosticKind,
    /// The message, followed by a line for the help and for each note that has no location in a file.
    pub message: String,
    /// The notes that have a location in a file.
    pub related: Vec<(Place, String)>,
    pub fixes: Vec<Fix>,
}

/// A change that fixes a problem.
#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    /// Each place to change, with its new text.
    pub edits: Vec<(Place, String)>,
}

impl Problem {
    /// Converts a diagnostic, or returns `None` if it is not in `file`.
    fn in_file(diagnostic: &Diagnostic, file: &str) -> Option<Self> {
        let range = diagnostic.location().filter(|location| location.file() == file)?.range();
        let mut message = diagnostic.message().to_owned();
        message.extend(diagnostic.help().map(|help| format!("\nhelp: {help}")));
        let mut related = Vec::new();
        for note in diagnostic.notes() {
            match note.location().filter(|location| !location.file().starts_with('<')) {
                Some(location) => related.push((location.into(), note.message().to_owned())),
                None => message += &format!("\nnote: {}", note.message()),
            }
        }
        let fixes = diagnostic.suggestions().iter().map(|suggestion| Fix {
            title: suggestion.message().to_owned(),
            edits: (suggestion.edits().iter())
                .map(|edit| (edit.location().into(), edit.text().to_owned()))
                .collect(),
        });
        Some(Self { range, kind: diagnostic.kind(), message, related, fixes: fixes.collect() })
    }
}

impl Analysis {
    /// The diagnostics that are in `file`.
    pub fn problems(&self, file: &str) -> Vec<Problem> {
        self.diagnostics().iter().filter_map(|one| Problem::in_file(one, file)).collect()
    }

    /// The place of each name that nothing uses, with a message that says so.
    pub fn hints(&self, file: &str) -> Vec<(Range<usize>, String)> {
        let Some(document) = self.document(file) else { return Vec::new() };
        let hint = |range: Range<usize>| {
            let message = format!("`{}` is never used", &document.tree.text[range.clone()]);
            (range, message)
        };
        self.unused(file).into_iter().map(hint).collect()
    }
}
