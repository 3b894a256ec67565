//! Words the errors, the warnings and the hints of a file as an editor shows them, with their fixes.

use std::ops::Range;

use clsl_core::{Diagnostic, DiagnosticKind};

use crate::analysis::{Analysis, Place};

/// An error or a warning in one file.
#[derive(Clone, Debug)]
pub struct Problem {
    pub range: Range<usize>,
    pub kind: DiagnosticKind,
    /// The message, and then a line for its help and for each note that has no place to show.
    pub message: String,
    /// The other notes, each with its place.
    pub related: Vec<(Place, String)>,
    pub fixes: Vec<Fix>,
}

/// A change that mends a problem.
#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    /// Each place to change, with its new text.
    pub edits: Vec<(Place, String)>,
}

impl Problem {
    /// Gives none unless the diagnostic is in `file`.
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
