//! Sends the errors, the warnings and the hints of each open file, and offers their fixes.

use std::ops::Range;

use clsl_edit::{Analysis, Problem};
use clsl_runtime::Diagnostic;
use serde_json::{Value, json};

use super::workspace::Workspace;

const ERROR: u8 = 1;
const WARNING: u8 = 2;
const HINT: u8 = 4;
/// The tag of code that an editor fades out.
const UNNECESSARY: u8 = 1;

impl Workspace {
    /// The parameters of the next `publishDiagnostics` notification that is waiting to be sent.
    pub fn next_report(&mut self) -> Option<Value> {
        let ((file, uri), mut all) = (self.unreported.pop()?, Vec::new());
        for analysis in if self.is_open(&file) { self.analyses_of(&file) } else { Vec::new() } {
            all.extend(analysis.problems(&file).iter().map(|one| self.diagnostic(&file, one)));
            // Code that depends on a broken definition gets no error of its own. So if a file that is not open has
            // errors, show the first of them here.
            if let Some(first) =
                analysis.diagnostics().iter().find(|one| !one.is_warning() && !self.is_shown(one))
            {
                all.push(self.elsewhere(&analysis, &file, first));
            }
            let lines = self.lines(&file);
            all.extend(analysis.hints(&file).iter().map(|(range, message)| {
                json!({ "range": lines.span(range), "severity": HINT, "tags": [UNNECESSARY], "source": "clsl", "message": message })
            }));
        }
        Some(json!({ "uri": uri, "diagnostics": all }))
    }

    fn is_shown(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.location().is_some_and(|location| self.is_open(location.file()))
    }

    fn diagnostic(&mut self, file: &str, problem: &Problem) -> Value {
        let mut related = Vec::new();
        for (place, message) in &problem.related {
            related.push(json!({ "location": self.location(place), "message": message }));
        }
        json!({
            "range": self.lines(file).span(&problem.range),
            "severity": if problem.kind.is_warning() { WARNING } else { ERROR },
            "code": problem.kind.name(),
            "source": "clsl",
            "message": problem.message,
            "relatedInformation": related,
        })
    }

    /// Makes a diagnostic at the start of the code in `file`, for an error in another file that is not open.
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
            let touches =
                |one: &&Problem| one.range.start <= range.end && range.start <= one.range.end;
            for problem in analysis.problems(file).iter().filter(touches) {
                for fix in &problem.fixes {
                    actions.push(json!({
                        "title": fix.title,
                        "kind": "quickfix",
                        "isPreferred": true,
                        "diagnostics": [self.diagnostic(file, problem)],
                        "edit": self.edit(fix.edits.clone()),
                    }));
                }
            }
        }
        actions
    }
}
