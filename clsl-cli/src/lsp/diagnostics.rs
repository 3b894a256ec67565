//! Sends the errors, the warnings and the hints of each open file, and offers their fixes.

use std::ops::Range;

use clsl_edit::{Analysis, Place};
use clsl_runtime::Diagnostic;
use serde_json::{Value, json};

use super::workspace::Workspace;

const ERROR: u8 = 1;
const WARNING: u8 = 2;
const HINT: u8 = 4;
/// The tag of code that an editor fades out.
const UNNECESSARY: u8 = 1;

impl Workspace {
    /// The parameters of the next `publishDiagnostics` that is due.
    pub fn next_report(&mut self) -> Option<Value> {
        let ((file, uri), mut all) = (self.unreported.pop()?, Vec::new());
        for analysis in if self.is_open(&file) { self.analyses_of(&file) } else { Vec::new() } {
            let (own, others): (Vec<_>, Vec<_>) =
                analysis.diagnostics().iter().partition(|one| range_in(one, &file).is_some());
            all.extend(own.into_iter().map(|one| self.diagnostic(&file, one)));
            // What another file's errors break says nothing here, so the first of them is named.
            if let Some(first) =
                others.into_iter().find(|one| !one.is_warning() && !self.is_shown(one))
            {
                all.push(self.elsewhere(&analysis, &file, first));
            }
            let lines = self.lines(&file);
            all.extend(analysis.unused(&file).iter().map(|range| {
                let message = format!("`{}` is never used", &lines.text[range.clone()]);
                json!({ "range": lines.span(range), "severity": HINT, "tags": [UNNECESSARY], "source": "clsl", "message": message })
            }));
        }
        Some(json!({ "uri": uri, "diagnostics": all }))
    }

    fn is_shown(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.location().is_some_and(|location| self.is_open(location.file()))
    }

    fn diagnostic(&mut self, file: &str, diagnostic: &Diagnostic) -> Value {
        let mut message = diagnostic.message().to_owned();
        message.extend(diagnostic.help().map(|help| format!("\nhelp: {help}")));
        let mut related = Vec::new();
        for note in diagnostic.notes() {
            match note.location().filter(|location| !location.file().starts_with('<')) {
                Some(location) => related.push(json!({ "location": self.location(&location.into()), "message": note.message() })),
                None => message += &format!("\nnote: {}", note.message()),
            }
        }
        json!({
            "range": self.lines(file).span(&range_in(diagnostic, file).unwrap_or_default()),
            "severity": if diagnostic.is_warning() { WARNING } else { ERROR },
            "code": diagnostic.kind().name(),
            "source": "clsl",
            "message": message,
            "relatedInformation": related,
        })
    }

    /// An error of a file that is not open, at the start of the code of `file`.
    fn elsewhere(&mut self, analysis: &Analysis, file: &str, error: &Diagnostic) -> Value {
        let code = analysis.files().find(|(name, _)| *name == file).map_or("", |(_, text)| text);
        let start = code.len() - code.trim_start().len();
        let place = error.location().map(|location| format!(", at {location}")).unwrap_or_default();
        let related = error.location().map(|location| json!({ "location": self.location(&location.into()), "message": error.message() }));
        json!({
            "range": self.lines(file).span(&(start..start)),
            "severity": ERROR,
            "source": "clsl",
            "message": format!("another file has an error{place}: {}", error.message()),
            "relatedInformation": Vec::from_iter(related),
        })
    }

    /// The fixes for the diagnostics that touch `range`.
    pub fn fixes(&mut self, file: &str, range: &Range<usize>) -> Vec<Value> {
        let mut actions = Vec::new();
        for analysis in self.analyses_of(file) {
            let touches = |one: &&Diagnostic| {
                range_in(one, file)
                    .is_some_and(|own| own.start <= range.end && range.start <= own.end)
            };
            for diagnostic in analysis.diagnostics().iter().filter(touches) {
                for suggestion in diagnostic.suggestions() {
                    let edits = suggestion
                        .edits()
                        .iter()
                        .map(|edit| (Place::from(edit.location()), edit.text().to_owned()));
                    actions.push(json!({
                        "title": suggestion.message(),
                        "kind": "quickfix",
                        "isPreferred": true,
                        "diagnostics": [self.diagnostic(file, diagnostic)],
                        "edit": self.edit(edits),
                    }));
                }
            }
        }
        actions
    }
}

fn range_in(diagnostic: &Diagnostic, file: &str) -> Option<Range<usize>> {
    Some(diagnostic.location().filter(|location| location.file() == file)?.range())
}
