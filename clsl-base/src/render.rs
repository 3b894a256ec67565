//! Prints a diagnostic with snippets of its source.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Location};

/// For a form with more lines than this, only the first line is shown.
const LINES_SHOWN: usize = 6;
/// If the lines have more bytes than this, only the start of the form is shown.
const BYTES_SHOWN: usize = 2000;

impl Diagnostic {
    /// The diagnostic as rustc would print it, with a terminal's colours or without.
    pub fn render(&self, color: bool) -> String {
        let level = if self.is_warning() { Level::WARNING } else { Level::ERROR };
        let title = match self.definition() {
            Some(definition) => format!("in `{definition}`: {}", self.message()),
            None => self.message().to_owned(),
        };
        let mut first = located(Group::with_title(level.primary_title(title)), self.location());
        if let Some(help) = self.help() {
            first = first.element(Level::HELP.message(help));
        }
        let mut groups = vec![first];
        for note in self.notes() {
            let title = Level::NOTE.secondary_title(note.message());
            groups.push(located(Group::with_title(title), note.location()));
        }
        let renderer = if color { Renderer::styled() } else { Renderer::plain() };
        let causes = self.cause().into_iter().flat_map(|error| error.diagnostics());
        causes.fold(renderer.render(&groups), |text, cause| text + "\n" + &cause.render(color))
    }
}

fn located<'a>(group: Group<'a>, location: Option<&'a Location>) -> Group<'a> {
    let Some(location) = location else { return group };
    let Some((text, range)) = excerpt(location) else {
        let place =
            Origin::path(location.file()).line(location.line()).char_column(location.column());
        let start = location.form().chars().take_while(|one| !matches!(one, '\n' | '\r'));
        let start: String = start.take(60).collect();
        return group
            .element(place)
            .element(Level::NOTE.message(format!("the form starts `{start}`")));
    };
    let snippet = Snippet::source(text).path(location.file()).line_start(location.line());
    group.element(snippet.annotation(AnnotationKind::Primary.span(range)))
}

/// The form's lines, each ended by a line feed alone, and the form's range in them.
fn excerpt(location: &Location) -> Option<(String, Range<usize>)> {
    let (lines, range) = location.lines();
    // Take just enough of the form to tell whether it has too many lines, or lines that are too long.
    let form: String = lines[range.clone()].chars().take(2 * BYTES_SHOWN).collect();
    let form = form.replace("\r\n", "\n").replace('\r', "\n");
    let (form, after) = match form.split_once('\n') {
        Some((first, rest)) if rest.lines().count() >= LINES_SHOWN => (first, ""),
        _ => (form.as_str(), &lines[range.end..]),
    };
    let before = &lines[..range.start];
    (before.len() + form.len() + after.len() <= BYTES_SHOWN)
        .then(|| ([before, form, after].concat(), range.start..range.start + form.len()))
}
