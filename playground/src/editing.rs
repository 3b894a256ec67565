//! Answers the editor's queries with `clsl-edit`, which the language server also uses.

use std::ops::Range;

use clsl_edit::{Analysis, Bodies, Fix, Kind, Problem, changed_lines};
use clsl_runtime::Error;
use serde_json::{Value, json};

use crate::offsets::Offsets;
use crate::{FILE, Result};

pub struct Editing<'a> {
    analysis: &'a Analysis,
    source: &'a str,
    offsets: Offsets,
}

impl<'a> Editing<'a> {
    pub fn new(analysis: &'a Analysis, source: &'a str) -> Self {
        Self { analysis, source, offsets: Offsets::new(source) }
    }

    /// The problems in the source, and the kind of each name in it.
    pub fn check(&self) -> Value {
        let mut problems: Vec<_> =
            self.analysis.problems(FILE).iter().map(|one| self.problem(one)).collect();
        problems.extend(self.analysis.hints(FILE).into_iter().map(|(range, message)| {
            let [from, to] = self.offsets.span(&range);
            json!({ "from": from, "to": to, "severity": "hint", "message": message, "fixes": [] })
        }));
        let names = self.analysis.tokens(FILE).into_iter().map(|(range, kind, _)| {
            let [from, to] = self.offsets.span(&range);
            json!([style(kind), from, to])
        });
        json!({ "problems": problems, "names": names.collect::<Value>() })
    }

    fn problem(&self, problem: &Problem) -> Value {
        let mut message = problem.message.clone();
        for (place, note) in problem.related.iter().filter(|(place, _)| place.file == FILE) {
            let before = self.source.get(..place.range.start).unwrap_or_default();
            message += &format!("\nnote: {note} (line {})", before.matches('\n').count() + 1);
        }
        let is_here = |fix: &&Fix| fix.edits.iter().all(|(place, _)| place.file == FILE);
        let fixes = problem.fixes.iter().filter(is_here).map(|Fix { title, edits }| {
            let changes =
                edits.iter().map(|(place, text)| change(&self.offsets, &place.range, text));
            json!({ "title": title, "changes": changes.collect::<Value>() })
        });
        let [from, to] = self.offsets.span(&problem.range);
        json!({
            "from": from,
            "to": to,
            "severity": if problem.kind.is_warning() { "warning" } else { "error" },
            "message": message,
            "fixes": fixes.collect::<Value>(),
        })
    }

    pub fn hover(&self, at: usize) -> Option<Value> {
        let (range, markdown) = self.analysis.hover(FILE, self.offsets.bytes(at))?;
        let [from, to] = self.offsets.span(&range);
        Some(json!({ "from": from, "to": to, "markdown": markdown }))
    }

    pub fn complete(&self, at: usize) -> Option<Value> {
        let (range, found) = self.analysis.completions(FILE, self.offsets.bytes(at))?;
        let options = (found.iter()).map(
            |one| json!({ "label": one.label, "type": style(one.kind), "detail": one.detail }),
        );
        let [from, to] = self.offsets.span(&range);
        Some(json!({ "from": from, "to": to, "options": options.collect::<Value>() }))
    }

    /// The usage of the call around the offset `at`, split into three parts. The middle part is the current parameter.
    pub fn signature(&self, at: usize) -> Option<Value> {
        let signature = self.analysis.signature(FILE, self.offsets.bytes(at))?;
        let active = signature.active.and_then(|position| signature.parameters.get(position));
        let (label, Range { start, end }) = (&signature.label, active.cloned().unwrap_or_default());
        Some(json!([label.get(..start)?, label.get(start..end)?, label.get(end..)?]))
    }
}

/// The changes that format `source`. Each change excludes the unchanged end of its line, so that the cursor stays with
/// its form.
pub fn format(source: &str) -> Result<Value> {
    let formatted = clsl_edit::format(FILE, source, &Bodies::default()).map_err(Error::new)?;
    let offsets = Offsets::new(source);
    let changes = changed_lines(source, &formatted).into_iter().map(|(line, new)| {
        let pairs = source[line.clone()].chars().rev().zip(new.chars().rev());
        let kept: usize =
            pairs.take_while(|(old, new)| old == new).map(|(old, _)| old.len_utf8()).sum();
        change(&offsets, &(line.start..line.end - kept), &new[..new.len() - kept])
    });
    Ok(changes.collect())
}

/// A change to a document, as CodeMirror takes it.
fn change(offsets: &Offsets, range: &Range<usize>, text: &str) -> Value {
    let [from, to] = offsets.span(range);
    json!({ "from": from, "to": to, "insert": text })
}

/// The name that the page's style sheet uses for a kind of name.
fn style(kind: Kind) -> &'static str {
    match kind {
        Kind::Variable | Kind::Parameter | Kind::Slot => "variable",
        Kind::Uniform => "uniform",
        Kind::Constant => "constant",
        Kind::Function | Kind::Program => "function",
        Kind::Macro | Kind::Form => "form",
        Kind::Type => "type",
        Kind::Keyword => "keyword",
    }
}
