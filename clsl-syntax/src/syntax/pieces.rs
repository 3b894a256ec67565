//! Splits any text into pieces, comments among them, for the tools that work on text as it is written.

use std::ops::Range;

use clsl_base::{Interner, Span, Topic};

use super::token::{Lexer, Token, is_space};
use super::{Datum, Forms};

/// What a [`Piece`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    /// `(` or `#(`.
    Open,
    Close,
    /// A quote, a backquote, a comma, `#'` or `#c`, which belongs to the form after it.
    Prefix,
    /// `#+` or `#-`, which a test and a form follow.
    Conditional,
    Symbol,
    Number,
    String,
    /// A character, a dot, or a token that cannot be read.
    Other,
    /// From `;` or `//` to the end of its line, without that end.
    LineComment,
    BlockComment,
    /// A string, a comment or a `|` that is never closed. It is taken to end with its line.
    Unclosed,
}

impl PieceKind {
    pub fn is_comment(self) -> bool {
        matches!(self, Self::LineComment | Self::BlockComment)
    }
}

/// A token or a comment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub kind: PieceKind,
    /// Its bytes in the text.
    pub range: Range<usize>,
}

/// All the pieces of `text`, in order. Only white space lies between them.
pub fn pieces(text: &str) -> Vec<Piece> {
    let found = split(text, None);
    // After a missing quote, each later string seems to be code, and the code between them seems to be strings.
    let is_unclosed_string = |piece: &Piece| {
        piece.kind == PieceKind::Unclosed && text[piece.range.clone()].starts_with('"')
    };
    let swallows_code = |piece: &&Piece| {
        let mut lines = text[piece.range.clone()].lines().skip(1);
        piece.kind == PieceKind::String && lines.any(|line| line.trim_start().starts_with("(def"))
    };
    match found.iter().find(swallows_code).filter(|_| found.iter().any(is_unclosed_string)) {
        Some(culprit) => split(text, Some(culprit.range.start)),
        None => found,
    }
}

/// Where the line that holds `position` ends.
fn line_end(text: &str, position: usize) -> usize {
    text[position..].find(['\n', '\r']).map_or(text.len(), |length| position + length)
}

/// `unclosed` is the start of a string that is known not to be closed.
fn split(text: &str, unclosed: Option<usize>) -> Vec<Piece> {
    let (mut forms, mut names, mut found) = (Forms::default(), Interner::default(), Vec::new());
    let mut lexer = Lexer::new(text, 0, (&mut forms, &mut names));
    // Limit the searches for a missing terminator, since each one scans the rest of the text.
    let mut searches_left = 8;
    loop {
        let before = lexer.at;
        let token = match lexer.next() {
            Err(fault) if fault.topic() == Topic::Unclosed => None,
            _ if unclosed == Some(lexer.start) => None,
            Err(_) => Some(lexer.pass_over()),
            Ok(token) => Some(token),
        };
        // The lexer points at the `|` of a word that is never closed, and not at the word.
        let start = add_comments(&mut lexer, before, &mut found);
        let kind = match token {
            Some(Token::End) => return found,
            Some(Token::Open | Token::OpenVector) => PieceKind::Open,
            Some(Token::Close) => PieceKind::Close,
            Some(Token::Prefix(_) | Token::Complex) => PieceKind::Prefix,
            Some(Token::Conditional(_)) => PieceKind::Conditional,
            Some(Token::Atom(Datum::Symbol(_)) | Token::Qualified(_)) => PieceKind::Symbol,
            Some(Token::Atom(Datum::Number(_))) => PieceKind::Number,
            Some(Token::Atom(Datum::String(_))) => PieceKind::String,
            Some(Token::Atom(_) | Token::Dot) => PieceKind::Other,
            None => {
                searches_left -= 1;
                // An escaped line break may come before the `|` of a word.
                let is_word =
                    !text[start..].starts_with(['"', '/']) && !text[start..].starts_with("#|");
                let opener =
                    text[start..].find('|').filter(|_| is_word).map_or(start, |at| start + at);
                lexer.at = if searches_left > 0 { line_end(text, opener) } else { text.len() };
                PieceKind::Unclosed
            }
        };
        found.push(Piece { kind, range: start..lexer.at });
    }
}

/// Adds the comments between `from` and the lexer's last token, and gives the start of that token.
fn add_comments(lexer: &mut Lexer<'_>, mut from: usize, found: &mut Vec<Piece>) -> usize {
    let (text, Span { start, end }) = (lexer.text, lexer.span());
    loop {
        from = text.len() - text[from..].trim_start_matches(is_space).len();
        let (kind, after) = match &text.as_bytes()[from..] {
            _ if from >= start as usize => break,
            [b';', ..] | [b'/', b'/', ..] => (PieceKind::LineComment, line_end(text, from)),
            [b'#', b'|', ..] | [b'/', b'*', ..] => {
                lexer.at = from;
                _ = lexer.block_comment();
                (PieceKind::BlockComment, lexer.at)
            }
            _ => break,
        };
        found.push(Piece { kind, range: from..after });
        from = after;
    }
    (lexer.start, lexer.at) = (start as usize, end as usize);
    from
}
