//! Source texts, and places in them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{DiagnosticKind, Error, Fault, limits};

/// A range of bytes in the [`Sources`], which are numbered as if laid end to end.
///
/// The default is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Debug, PartialEq, Eq)]
struct Source {
    name: String,
    text: String,
}

/// Every text that was loaded, each with the number of its first byte.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    all: Vec<(u32, Arc<Source>)>,
    /// For each, its place in the order that puts a source after those that it imports.
    ranks: Vec<u32>,
    ranked: u32,
}

impl Sources {
    /// Returns the number of the text's first byte.
    pub fn add(&mut self, name: &str, text: &str) -> Result<u32, Fault> {
        // A gap of one keeps the end of a text apart from the start of the next.
        let base = self.all.last().map_or(1, |(base, last)| base + last.text.len() as u32 + 1);
        let fits = text.len() <= limits::SOURCE_SIZE && base < u32::MAX - (32 << 20);
        let kept = if fits { text } else { "" };
        self.all.push((base, Arc::new(Source { name: name.to_owned(), text: kept.to_owned() })));
        self.ranks.push(0);
        if fits {
            return Ok(base);
        }
        let message = match text.len() > limits::SOURCE_SIZE {
            true => "this source is larger than the limit of 16 MiB",
            false => "this library has read its limit of 4 GiB of source",
        };
        Err(Fault::new(Span { start: base, end: base }, message).kind(DiagnosticKind::Limit))
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn text(&self, index: usize) -> &str {
        &self.all[index].1.text
    }

    /// Whether a letter or a digit touches the start of `span`.
    pub fn follows_a_name(&self, span: Span) -> bool {
        let before = |place: Location| {
            place.source.text[..place.range.start].ends_with(char::is_alphanumeric)
        };
        self.locate(span).is_some_and(before)
    }

    /// Puts the source at `index` after all that have been ranked.
    pub fn rank_last(&mut self, index: usize) {
        self.ranked += 1;
        self.ranks[index] = self.ranked;
    }

    /// Orders places as if each import stood at the top of the source that first names it.
    pub fn rank(&self, span: Span) -> (u32, u32) {
        (self.index(span).map_or(0, |index| self.ranks[index]), span.start)
    }

    /// The name of the source at `index`, and the number of the first byte of each of its lines.
    pub fn lines(&self, index: usize) -> (&str, Vec<u32>) {
        let (base, source) = &self.all[index];
        let ends = source.text.match_indices(['\n', '\r']);
        let ends = ends.filter(|(at, _)| !source.text[*at..].starts_with("\r\n"));
        (
            &source.name,
            [*base].into_iter().chain(ends.map(|(at, _)| base + at as u32 + 1)).collect(),
        )
    }

    pub fn index(&self, span: Span) -> Option<usize> {
        self.all.partition_point(|(base, _)| *base <= span.start).checked_sub(1)
    }

    /// The text of a file. On failure the part before the fault is added, to be shown.
    pub fn decode(&mut self, name: &str, bytes: &[u8]) -> Result<String, Fault> {
        let decoded = match bytes {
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

    pub fn locate(&self, span: Span) -> Option<Location> {
        let (base, source) = &self.all[self.index(span)?];
        let range = (span.start - base) as usize..span.end.checked_sub(*base)? as usize;
        source.text.get(range.clone())?;
        Some(Location { source: Arc::clone(source), range })
    }
}

/// A form's place in a source.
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
        let before = &self.source.text[..self.range.start];
        1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
    }

    /// The column at which the form starts, in characters from 1.
    pub fn column(&self) -> usize {
        1 + self.source.text[self.line_start()..self.range.start].chars().count()
    }

    fn line_start(&self) -> usize {
        let before = &self.source.text[..self.range.start];
        let first = if before.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        before.rfind(['\n', '\r']).map_or(first, |at| at + 1)
    }

    /// The whole lines that hold the form, and the form's range in them.
    pub(super) fn lines(&self) -> (&str, Range<usize>) {
        let (text, start) = (&self.source.text, self.line_start());
        let after = &text[self.range.end..];
        let end = self.range.end + after.find(['\n', '\r']).unwrap_or(after.len());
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
/// Bytes that are none of these give an error in the file `name`, at the first that is wrong.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String, Error> {
    let mut sources = Sources::default();
    sources.decode(name, bytes).map_err(|fault| Error::new(vec![fault.locate(&sources)]))
}

/// On failure, the text before the fault and what is wrong.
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
