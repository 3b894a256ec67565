//! Source texts, and locations in them.

use std::fmt;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{DiagnosticKind, Error, Fault, limits};

/// A range of bytes in the [`Sources`], which are numbered as if laid end to end.
///
/// The default span refers to no source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

const TOO_LARGE: &str = "this source is larger than the limit of 16 MiB";

#[derive(Debug)]
struct Source {
    name: String,
    text: String,
    /// The number of lines of input that came before this source, such as earlier entries at a REPL.
    lines_before: usize,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    /// The offset of the start of each line. LF, CRLF and CR each end a line.
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let is_start = |at: &usize| match bytes[at - 1] {
                b'\r' => bytes.get(*at) != Some(&b'\n'),
                before => before == b'\n',
            };
            [0].into_iter().chain((1..=bytes.len()).filter(is_start).map(|at| at as u32)).collect()
        })
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.text, self.lines_before)
            == (&other.name, &other.text, other.lines_before)
    }
}

impl Eq for Source {}

/// Every text that was loaded, each with the position of its first byte.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    all: Vec<(u32, Arc<Source>)>,
    /// The rank of each source, in an order that puts a source after the sources that it imports.
    ranks: Vec<u32>,
    ranked: u32,
    /// How many lines come before the next text that is added.
    pub lines_before_next: usize,
}

impl Sources {
    /// Adds a source, and returns the position of its first byte.
    pub fn add(&mut self, name: &str, text: &str) -> Result<u32, Fault> {
        // A gap of one keeps the end of a text apart from the start of the next.
        let base = self.all.last().map_or(1, |(base, last)| base + last.text.len() as u32 + 1);
        let fits = text.len() <= limits::SOURCE_SIZE && base < u32::MAX - (32 << 20);
        let kept = if fits { text } else { "" };
        let source = Source {
            name: name.to_owned(),
            text: kept.to_owned(),
            lines_before: std::mem::take(&mut self.lines_before_next),
            line_starts: OnceLock::new(),
        };
        self.all.push((base, Arc::new(source)));
        self.ranks.push(0);
        if fits {
            return Ok(base);
        }
        let message = match text.len() > limits::SOURCE_SIZE {
            true => TOO_LARGE,
            false => "this library has read its limit of 4 GiB of source",
        };
        Err(too_large(base, message))
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn name(&self, index: usize) -> &str {
        &self.all[index].1.name
    }

    pub fn text(&self, index: usize) -> &str {
        &self.all[index].1.text
    }

    /// The positions of the source at `index`.
    pub fn positions(&self, index: usize) -> Range<u32> {
        let (base, source) = &self.all[index];
        *base..base + source.text.len() as u32
    }

    /// Whether a letter or a digit comes immediately before `span`.
    pub fn follows_a_name(&self, span: Span) -> bool {
        let before = |place: Location| {
            place.source.text[..place.range.start].ends_with(char::is_alphanumeric)
        };
        self.locate(span).is_some_and(before)
    }

    /// Ranks the source at `index` after all the sources that have been ranked so far.
    pub fn rank_last(&mut self, index: usize) {
        self.ranked += 1;
        self.ranks[index] = self.ranked;
    }

    /// A sort key that orders spans as if each imported source were pasted at the top of the first
    /// source that imports it.
    pub fn rank(&self, span: Span) -> (u32, u32) {
        (self.index(span).map_or(0, |index| self.ranks[index]), span.start)
    }

    /// The name of the source at `index`, and the position of the first byte of each of its lines.
    pub fn lines(&self, index: usize) -> (&str, Vec<u32>) {
        let (base, source) = &self.all[index];
        (&source.name, source.line_starts().iter().map(|start| base + start).collect())
    }

    pub fn index(&self, span: Span) -> Option<usize> {
        self.all.partition_point(|(base, _)| *base <= span.start).checked_sub(1)
    }

    /// Decodes a file. On failure, the text before the error is added as a source, so that the diagnostic can show it.
    pub fn decode(&mut self, name: &str, bytes: &[u8]) -> Result<String, Fault> {
        if bytes.len() > limits::FILE_SIZE {
            return Err(too_large(self.add(name, "")?, TOO_LARGE));
        }
        let decoded = match bytes {
            [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
                Err((String::new(), "this file is UTF-32"))
            }
            [0xFF, 0xFE, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
            [0xFE, 0xFF, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
            [0xEF, 0xBB, 0xBF, rest @ ..] | rest => decode_utf8(rest),
        };
        decoded.or_else(|(good, message)| {
            let start = self.add(name, &format!("{good}\u{fffd}"))? + good.len() as u32;
            Err(Fault::new(Span { start, end: start + '\u{fffd}'.len_utf8() as u32 }, message)
                .kind(DiagnosticKind::Read)
                .help("save the file as UTF-8"))
        })
    }

    /// The text at `span`, which is empty if no source has it.
    pub fn written(&self, span: Span) -> &str {
        let Some((base, source)) = self.index(span).map(|index| &self.all[index]) else {
            return "";
        };
        let range = (span.start - base) as usize..span.end.saturating_sub(*base) as usize;
        source.text.get(range).unwrap_or_default()
    }

    pub fn locate(&self, span: Span) -> Option<Location> {
        let (base, source) = &self.all[self.index(span)?];
        let range = (span.start - base) as usize..span.end.checked_sub(*base)? as usize;
        source.text.get(range.clone())?;
        Some(Location { source: Arc::clone(source), range })
    }
}

fn too_large(base: u32, message: &str) -> Fault {
    Fault::new(Span { start: base, end: base }, message)
        .kind(DiagnosticKind::Limit)
        .help("keep large tables of data in buffers, and split code among files")
}

/// The location of a form in a source. A form is one piece of Lisp source: an atom or a parenthesized list.
#[derive(Clone, PartialEq, Eq)]
pub struct Location {
    source: Arc<Source>,
    range: Range<usize>,
}

impl Location {
    /// The name that the source was loaded under.
    pub fn file(&self) -> &str {
        &self.source.name
    }

    /// The form's bytes in the text as it was loaded.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The form as it is written.
    pub fn form(&self) -> &str {
        &self.source.text[self.range()]
    }

    /// The line on which the form starts, from 1. LF, CRLF and CR each end a line.
    pub fn line(&self) -> usize {
        self.source.lines_before + self.line_at(self.range.start)
    }

    fn line_at(&self, position: usize) -> usize {
        self.source.line_starts().partition_point(|start| *start as usize <= position)
    }

    /// The column at which the form starts, in characters from 1.
    pub fn column(&self) -> usize {
        1 + self.source.text[self.line_start()..self.range.start].chars().count()
    }

    fn line_start(&self) -> usize {
        let before = &self.source.text[..self.range.start];
        let first = if before.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        first.max(self.source.line_starts()[self.line_at(self.range.start) - 1] as usize)
    }

    /// The whole lines that hold the form, and the form's range in them.
    pub(super) fn lines(&self) -> (&str, Range<usize>) {
        let (text, start) = (&self.source.text, self.line_start());
        let next = self.source.line_starts().get(self.line_at(self.range.end));
        let after = &text[self.range.end..next.map_or(text.len(), |next| *next as usize)];
        let end = self.range.end + after.trim_end_matches(['\n', '\r']).len();
        (&text[start..end], self.range.start - start..self.range.end - start)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file(), self.line(), self.column())
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The text of a source file: UTF-8, with or without a byte order mark, or UTF-16 with one.
///
/// # Errors
///
/// If `bytes` is in none of these encodings. The error is located at the first invalid byte of the file `name`.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String, Error> {
    let mut sources = Sources::default();
    sources.decode(name, bytes).map_err(|fault| Error::new(vec![fault.locate(&sources)]))
}

/// Reads a source file. If the file is too large, this reads just enough of it for [`decode`] to reject it.
pub fn read_source(file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(8 << 10);
    file.take(limits::FILE_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The decoded text, or on failure the text before the error and a message.
type Decoded = Result<String, (String, &'static str)>;

fn decode_utf8(bytes: &[u8]) -> Decoded {
    let good = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    if let Some((before, _)) = good.split_once('\0') {
        let message =
            "this file holds a zero byte: it is binary, or UTF-16 with no byte order mark";
        return Err((before.to_owned(), message));
    }
    match good.len() == bytes.len() {
        true => Ok(good.to_owned()),
        false => Err((good.to_owned(), "this byte is not UTF-8")),
    }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Decoded {
    let (units, odd) = bytes.as_chunks::<2>();
    let mut text = String::new();
    for character in char::decode_utf16(units.iter().copied().map(unit)) {
        match character {
            Ok('\0') | Err(_) => return Err((text, "this is not a character of UTF-16 text")),
            Ok(character) => text.push(character),
        }
    }
    if odd.is_empty() { Ok(text) } else { Err((text, "this UTF-16 text ends in half a character")) }
}
