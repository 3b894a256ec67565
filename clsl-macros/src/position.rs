//! Finds the positions of tokens. Only positions can tell `a-b` from `a - b`.

use clsl_rust::tokens::{self, Position};
use proc_macro2::{Group, Span, TokenTree};

use crate::guess;

/// How the compiler that runs the macro reports positions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ruler {
    /// By line and column, as rustc does.
    Lines,
    /// By the byte range in a span's `Debug` text. rust-analyzer puts every token at 1:1.
    Bytes,
    /// There are no positions, so the end of each symbol must be guessed.
    Blind,
}

impl Ruler {
    /// The best ruler that gives different positions for the two ends of `group`.
    pub fn for_group(group: &Group) -> Self {
        let ends = [group.span_open(), group.span_close()];
        if position(ends[0].unwrap()) != position(ends[1].unwrap()) {
            return Self::Lines;
        }
        let [open, close] = ends.map(|span| byte_range(&format!("{span:?}")));
        if open == close { Self::Blind } else { Self::Bytes }
    }
}

impl tokens::Ruler for Ruler {
    fn has_lines(&self) -> bool {
        *self == Self::Lines
    }

    fn guess(&self, list: &[TokenTree]) -> Option<Vec<bool>> {
        (*self == Self::Blind).then(|| guess::touches(list))
    }

    fn measure(&self, span: Span) -> [Position; 2] {
        match self {
            Self::Lines => [span.unwrap().start(), span.unwrap().end()].map(position),
            Self::Bytes => {
                let range = byte_range(&format!("{span:?}")).unwrap_or_default();
                range.map(|column| Position { line: 0, column })
            }
            Self::Blind => [Position { line: 0, column: 0 }; 2],
        }
    }
}

pub fn position(span: proc_macro::Span) -> Position {
    Position { line: span.line(), column: span.column() }
}

/// The range in text such as `SpanData { range: 12..231, anchor: .. }`.
fn byte_range(debug: &str) -> Option<[usize; 2]> {
    let (range, _) = debug.split_once("range: ")?.1.split_once(',')?;
    let (start, end) = range.split_once("..")?;
    Some([start.parse().ok()?, end.parse().ok()?])
}

/// Whether this process is rust-analyzer's macro server, where a false error is worse than no error.
pub fn in_rust_analyzer() -> bool {
    let is_server = |name: &std::ffi::OsStr| name.to_string_lossy().starts_with("rust-analyzer");
    std::env::current_exe().is_ok_and(|path| path.file_name().is_some_and(is_server))
}

#[cfg(test)]
mod tests {
    use super::byte_range;

    #[test]
    fn finds_the_range_of_a_span_of_rust_analyzer() {
        let debug = "SpanData { range: 12..231, anchor: SpanAnchor(0, 2), ctx: 0 }";
        assert_eq!(byte_range(debug), Some([12, 231]));
        assert_eq!(byte_range("#0 bytes(12..231)"), None);
    }
}
