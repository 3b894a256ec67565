//! What an error tells the user to write, in words and as edits.

use super::{Location, Sources, Span};

/// The help of a [`Fault`](crate::Fault). Its positions are still spans.
#[derive(Clone, Debug)]
pub struct Help {
    pub text: String,
    /// What to put in place of each span, if the help is an exact rewrite. The spans do not overlap.
    pub edits: Vec<(Span, String)>,
}

impl Help {
    /// Adds an edit that puts `text` in place of `span`.
    pub fn replacing(mut self, span: Span, text: impl Into<String>) -> Self {
        self.edits.push((span, text.into()));
        self
    }

    /// Adds an edit that inserts `text` at `position`.
    pub fn inserting(self, position: u32, text: impl Into<String>) -> Self {
        self.replacing(Span { start: position, end: position }, text)
    }

    /// Tells the user to write `text` in place of `span`.
    pub fn rewrite(span: Span, text: &str) -> Self {
        Self::from(format!("write `{text}`")).replacing(span, text)
    }

    pub(crate) fn suggestion(&self, sources: &Sources) -> Option<Suggestion> {
        let mut edits = Vec::new();
        for (span, text) in &self.edits {
            edits.push(Edit { location: sources.locate(*span)?, text: text.clone() });
        }
        crate::sort_by_rank(&mut edits, |edit| edit.location.range().start);
        (!edits.is_empty()).then(|| Suggestion { message: self.text.clone(), edits })
    }
}

impl From<String> for Help {
    fn from(text: String) -> Self {
        Self { text, edits: Vec::new() }
    }
}

impl From<&str> for Help {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// Edits that fix the mistake of a [`Diagnostic`](crate::Diagnostic), for a tool to apply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    message: String,
    edits: Vec<Edit>,
}

impl Suggestion {
    /// What the edits do, in words.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The edits, in the order of the text. They do not overlap, and their locations refer to the text
    /// as it was loaded.
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }
}

/// One change to a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    location: Location,
    text: String,
}

impl Edit {
    /// The text to replace, which is empty for an insertion.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The replacement text.
    pub fn text(&self) -> &str {
        &self.text
    }
}
