//! How the protocol identifies files and positions, and the message parameters that the server reads.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use clsl_edit::Kind;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::project::name_of;

/// A line number, and an offset in that line in UTF-16 code units. Both start at 0.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

/// The parameters of all the messages that the server handles. Each message uses only some of the fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Parameters {
    pub text_document: Document,
    pub position: Position,
    pub range: Span,
    pub content_changes: Vec<Change>,
    pub context: Context,
    pub new_name: String,
    pub query: String,
    pub root_uri: Option<String>,
    pub workspace_folders: Option<Vec<Document>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Document {
    pub uri: String,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Change {
    /// The range to replace. If this is `None`, `text` replaces the whole document.
    pub range: Option<Span>,
    pub text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Context {
    pub include_declaration: bool,
}

/// Converts a URI to a file name. An editor buffer that is not a file uses its URI as its name.
pub fn file_of(uri: &str) -> String {
    let Some(rest) = uri.strip_prefix("file://") else { return uri.into() };
    let path = percent_decode_str(rest).decode_utf8_lossy();
    name_of(Path::new(&match path.strip_prefix('/') {
        Some(on_drive) if cfg!(windows) => on_drive.to_owned(),
        Some(_) => path.into_owned(),
        None => format!("//{path}"),
    }))
}

pub fn uri_of(file: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');
    let path = if cfg!(windows) { format!("/{}", file.replace('\\', "/")) } else { file.into() };
    format!("file://{}", utf8_percent_encode(&path, ESCAPED))
}

/// A text, with the start of each of its lines. LF, CRLF and CR each end a line.
pub struct Lines {
    pub text: Arc<str>,
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: Arc<str>) -> Self {
        let ends = text
            .match_indices(['\n', '\r'])
            .map(|(at, _)| at)
            .filter(|at| !text[*at..].starts_with("\r\n"));
        Self { starts: [0].into_iter().chain(ends.map(|at| at + 1)).collect(), text }
    }

    /// Converts a position to a byte offset. A position past the end of its line, or of the text, is clamped to that
    /// end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.starts.get(line) else { return self.text.len() };
        let mut units = 0;
        let is_past = |letter: char| {
            units += letter.len_utf16();
            units > character || matches!(letter, '\n' | '\r')
        };
        self.text[start..].find(is_past).map_or(self.text.len(), |length| start + length)
    }

    pub fn range(&self, span: Span) -> Range<usize> {
        self.offset(span.start)..self.offset(span.end).max(self.offset(span.start))
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        let before = self.text.get(self.starts[line]..offset).unwrap_or_default();
        Position { line, character: before.encode_utf16().count() }
    }

    pub fn span(&self, range: &Range<usize>) -> Span {
        Span { start: self.position(range.start), end: self.position(range.end) }
    }
}

/// The types of semantic tokens that the server sends.
pub const TOKEN_TYPES: [&str; 9] = [
    "variable",
    "parameter",
    "property",
    "function",
    "macro",
    "type",
    "namespace",
    "keyword",
    "enumMember",
];
pub const TOKEN_MODIFIERS: [&str; 2] = ["readonly", "defaultLibrary"];

/// The protocol's numeric codes for one kind of name.
pub struct Numbers {
    /// A position in [`TOKEN_TYPES`].
    pub token: usize,
    pub symbol: u8,
    pub completion: u8,
}

pub fn numbers(kind: Kind) -> Numbers {
    let (token, symbol, completion) = match kind {
        Kind::Variable | Kind::Uniform => (0, 13, 6),
        Kind::Parameter => (1, 13, 6),
        Kind::Constant => (0, 14, 21),
        Kind::Slot => (2, 8, 5),
        Kind::Function => (3, 12, 3),
        Kind::Macro => (4, 12, 3),
        Kind::Type => (5, 23, 22),
        Kind::Program => (6, 2, 9),
        Kind::Form => (7, 12, 14),
        Kind::Keyword => (8, 22, 20),
    };
    Numbers { token, symbol, completion }
}
