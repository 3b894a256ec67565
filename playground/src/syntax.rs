//! Answers the queries that the editor needs immediately, on the page's main thread. These run only the reader, and
//! never a macro.

use clsl_edit::Bodies;
use clsl_runtime::__private::{PieceKind, pieces};
use serde::Serialize;
use serde_json::{Value, json};

use crate::FILE;
use crate::offsets::Offsets;

/// The kinds of node in the editor's syntax tree.
#[derive(Serialize)]
enum Class {
    Open,
    Close,
    Prefix,
    Keyword,
    Symbol,
    Number,
    String,
    LineComment,
    BlockComment,
}

/// The class, the start and the end of each piece of `source`.
pub fn classify(source: &str) -> Value {
    let offsets = Offsets::new(source);
    let classified = pieces(source).into_iter().map(|piece| {
        let text = &source[piece.range.clone()];
        let class = match piece.kind {
            PieceKind::Open => Class::Open,
            PieceKind::Close => Class::Close,
            PieceKind::Prefix | PieceKind::Conditional => Class::Prefix,
            PieceKind::Symbol if text.starts_with([':', '&']) => Class::Keyword,
            PieceKind::Symbol | PieceKind::Other => Class::Symbol,
            PieceKind::Number => Class::Number,
            PieceKind::String => Class::String,
            PieceKind::Unclosed if text.starts_with('"') => Class::String,
            PieceKind::LineComment => Class::LineComment,
            PieceKind::BlockComment | PieceKind::Unclosed => Class::BlockComment,
        };
        let [from, to] = offsets.span(&piece.range);
        json!([class, from, to])
    });
    classified.collect()
}

/// The column at which the formatter would start a new line after `before`. Returns `None` if `before` cannot be read.
pub fn indentation(before: &str) -> Option<usize> {
    let mut open = Vec::new();
    for piece in pieces(before) {
        match piece.kind {
            PieceKind::Open => open.push(piece.range.start),
            PieceKind::Close => _ = open.pop(),
            _ => {}
        }
    }
    let Some(&innermost) = open.last() else { return Some(0) };
    let finished = format!("{before}\nx{}", ")".repeat(open.len()));
    let formatted = clsl_edit::format(FILE, &finished, &Bodies::default()).ok()?;
    let margin = |line: &str| line.len() - line.trim_start().len();
    // The line that opens the innermost list may be indented differently from how the formatter would indent it. Shift
    // the new line by the same amount.
    let line = before[..innermost].matches('\n').count();
    let (actual, ideal) = (before.lines().nth(line)?, formatted.lines().nth(line)?);
    (margin(formatted.lines().last()?) + margin(actual)).checked_sub(margin(ideal))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_line_is_indented_from_the_list_that_it_is_in() {
        assert_eq!(indentation("(+ 1 2)"), Some(0));
        assert_eq!(indentation("(let ((a 1))"), Some(2));
        assert_eq!(indentation("(when a ; (\n        (mix 1"), Some(13));
        assert_eq!(indentation("(f \"open"), None);
    }
}
