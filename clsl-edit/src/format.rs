//! Indents source text. Formatting changes only spaces, and keeps every line break and every comment.

use std::collections::HashMap;
use std::ops::Range;

use clsl_core::__private::{PieceKind, pieces, read_faults};
use clsl_core::Diagnostic;

use crate::indent::{Item, List, Shape, before_body};
use crate::rust::{Invocation, invocations, only_code};
use crate::tree::Tree;

/// For each macro that has `&body`, the number of arguments before the body.
#[derive(Clone, Debug, Default)]
pub struct Bodies(HashMap<String, usize>);

impl Bodies {
    /// Adds the macros that `text` defines.
    pub fn learn(&mut self, text: &str) {
        let tree = Tree::new(text);
        for form in (0..tree.nodes.len()).filter(|form| tree.items(*form).len() > 1) {
            let macros = match tree.head(form).as_str() {
                "define-macro" => vec![&tree.items(form)[1..]],
                "macrolet" => {
                    tree.items(tree.items(form)[1]).iter().map(|one| tree.items(*one)).collect()
                }
                _ => continue,
            };
            for definition in macros {
                let [name, list, ..] = definition else { continue };
                let words: Vec<_> = tree.items(*list).iter().map(|one| tree.word(*one)).collect();
                let Some(end) = words.iter().position(|word| word == "&body") else { continue };
                let count = |marker: &str| {
                    words[..end].iter().filter(|word| word.starts_with(marker)).count()
                };
                self.0.insert(
                    tree.word(*name),
                    end - count("&") - count("&whole") - count("&environment"),
                );
            }
        }
    }
}

/// Returns `text`, indented. `imported` holds the macros of the files that the text imports. `name` is the text's name
/// in errors.
///
/// # Errors
///
/// If the text cannot be read as forms.
pub fn format(name: &str, text: &str, imported: &Bodies) -> Result<String, Vec<Diagnostic>> {
    let mut formatted = indented(name, text, imported, (0, 0))?;
    let line_end = ["\r\n", "\n", "\r"].into_iter().find(|end| formatted.contains(end));
    formatted.truncate(
        formatted.trim_end_matches(['\n', '\r']).len().max(end_of_last_piece(&formatted)),
    );
    if !formatted.trim_start_matches('\u{feff}').is_empty() {
        let length = formatted.len();
        formatted += line_end.unwrap_or("\n");
        // A backslash at the very end would make the line break a part of its token.
        if formatted[..length].ends_with('\\') && end_of_last_piece(&formatted) > length {
            formatted.truncate(length);
        }
    }
    Ok(formatted)
}

/// The end of the last token. That token may end in a line break, as a character literal that starts with `#\` can.
fn end_of_last_piece(text: &str) -> usize {
    pieces(text).last().map_or(0, |last| last.range.end)
}

/// Like [`format()`], for the code in each `clsl!` of a Rust file. Code in a string literal is left unchanged.
pub fn format_rust(name: &str, text: &str, imported: &Bodies) -> Result<String, Vec<Diagnostic>> {
    let (mut formatted, mut done) = (String::new(), 0);
    for invocation in invocations(text) {
        let Invocation::Inline { code, is_string: false, start } = invocation else { continue };
        let line = |end: usize| text[..end].rsplit('\n').next().unwrap_or_default();
        let margin =
            line(start).chars().take_while(|letter| letter.is_whitespace()).fold(0, advance) + 4;
        // The white space before the closing bracket belongs to the Rust code, so it is kept.
        let body = text[code.clone()].trim_end();
        let place = (margin, line(code.start).chars().fold(0, advance));
        let new = indented(name, body, imported, place)
            .map_err(|_| read_faults(name, &only_code(text, &code)))?;
        formatted += &text[done..code.start];
        formatted += &new;
        done = code.start + body.len();
    }
    Ok(formatted + &text[done..])
}

/// Returns the byte range of each line of `old` that differs in `new`, with the line's new text. Lines are compared by
/// number, since formatting never adds a line, and removes lines only at the end.
pub fn changed_lines<'a>(old: &str, new: &'a str) -> Vec<(Range<usize>, &'a str)> {
    let (mut lines, mut start, mut edits) = (new.split_inclusive('\n'), 0, Vec::new());
    for line in old.split_inclusive('\n') {
        let new = lines.next().unwrap_or_default();
        if new != line {
            edits.push((start..start + line.len(), new));
        }
        start += line.len();
    }
    edits
}

fn advance(column: usize, letter: char) -> usize {
    match letter {
        '\n' | '\r' => 0,
        '\t' => (column / 4 + 1) * 4,
        '\u{feff}' => column,
        _ => column + 1,
    }
}

struct Page {
    text: String,
    column: usize,
}

impl Page {
    fn push(&mut self, text: &str) {
        self.text += text;
        self.column = text.chars().fold(self.column, advance);
    }

    /// Adds the line breaks in `gap`, and none of its spaces.
    fn break_lines(&mut self, gap: &str) {
        self.push(&gap.matches(['\n', '\r']).collect::<String>());
    }
}

/// Indents `text`, with its top-level forms at `margin`. `column` is the column at which the text starts.
fn indented(
    name: &str,
    text: &str,
    imported: &Bodies,
    (margin, column): (usize, usize),
) -> Result<String, Vec<Diagnostic>> {
    let faults = read_faults(name, text);
    if !faults.is_empty() {
        return Err(faults);
    }
    let mut bodies = imported.clone();
    bodies.learn(text);
    let (pieces, mut page) = (pieces(text), Page { text: String::new(), column });
    let (mut open, mut done, mut previous) = (Vec::<List>::new(), 0, None);
    // The column of a comment that follows code. A comment with a single `;` on the next line is aligned with it.
    let mut side_comment = None;
    // `prefixed` is `Some` after a prefix, and says whether the prefix is a quote. `test_depth` is the depth of a `#+`
    // whose test is being read. Neither `#+` nor its test counts as an item of a list.
    let (mut prefixed, mut test_depth) = (None, None);
    page.push(if text.starts_with('\u{feff}') { "\u{feff}" } else { "" });
    for piece in &pieces {
        let (gap, mut written) = (&text[done..piece.range.start], &text[piece.range.clone()]);
        let is_word = matches!(piece.kind, PieceKind::Symbol | PieceKind::Number);
        let word = if is_word { written.to_lowercase() } else { String::new() };
        let starts_line = gap.contains(['\n', '\r']) || previous.is_none() && column == 0;
        if starts_line {
            page.break_lines(gap);
            let is_continued = written.starts_with(';')
                && !written.starts_with(";;")
                && gap.matches('\n').count() < 2;
            let indent = side_comment
                .filter(|_| is_continued)
                .unwrap_or_else(|| open.last().map_or(margin, |list| list.indent(&word)));
            page.push(&" ".repeat(indent));
        } else if piece.kind.is_comment()
            || previous != Some(PieceKind::Open) && piece.kind != PieceKind::Close
        {
            page.push(gap);
        }
        let is_side = piece.kind == PieceKind::LineComment
            && (!starts_line || side_comment == Some(page.column));
        side_comment = is_side.then_some(page.column);
        if piece.kind == PieceKind::LineComment {
            written = written.trim_end();
        } else if piece.kind == PieceKind::Close {
            open.pop();
        } else if piece.kind == PieceKind::Conditional {
            test_depth = test_depth.or(Some(open.len()));
        } else if piece.kind != PieceKind::BlockComment {
            let shape = open.last().map_or(Shape::Code, List::shape_of_next);
            let is_item = prefixed.is_none() && test_depth != Some(open.len());
            if let Some(list) = open.last_mut().filter(|_| is_item) {
                if list.items.is_empty() && list.shape == Shape::Code {
                    let bare = if word.starts_with(':') {
                        &word
                    } else {
                        word.rsplit(':').next().unwrap_or_default()
                    };
                    list.before_body = bodies.0.get(bare).copied().or_else(|| before_body(bare));
                }
                list.push(Item { column: page.column, starts_line, word });
            }
            if piece.kind == PieceKind::Open {
                let is_data = written == "#(" || prefixed == Some(true);
                open.push(List::new(
                    page.column + written.len() - 1,
                    if is_data { Shape::Data } else { shape },
                ));
            }
            prefixed = (piece.kind == PieceKind::Prefix).then_some(written == "'");
        }
        if test_depth == Some(open.len())
            && !piece.kind.is_comment()
            && piece.kind != PieceKind::Conditional
        {
            test_depth = None;
        }
        page.push(written);
        (done, previous) = (piece.range.end, Some(piece.kind));
    }
    page.break_lines(&text[done..]);
    Ok(page.text)
}
