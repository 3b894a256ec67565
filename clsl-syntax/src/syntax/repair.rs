//! Diagnoses a text that cannot be read, and works out how to continue reading as if it were correct.

use std::ops::Range;

use clsl_base::{DiagnosticKind, Fault, Help, Span, Topic, words};

use super::balance::{self, Mark, Mend};
use super::pieces::{Piece, PieceKind, pieces};

/// What the reader does at a position, in place of reading what stands there.
#[derive(Clone, Copy)]
pub(super) enum Patch {
    Open,
    Close,
    /// Continues reading at this position.
    SkipTo(usize),
}

/// How to read a broken text.
#[derive(Default)]
pub(super) struct Repair {
    /// The patches in text order, each with the end position of the token before it, or 0.
    pub patches: Vec<(usize, Patch)>,
    pub faults: Vec<Fault>,
    /// The top-level forms that have been patched. Errors that are found in them later may be spurious.
    pub broken: Vec<Span>,
}

struct Stretch<'a> {
    text: &'a str,
    base: u32,
    marks: &'a [Mark],
    /// The end of the mark before the first.
    start: usize,
}

/// Works out how to read a broken text. `base` is the position of its first byte.
pub(super) fn repair(text: &str, base: u32) -> Repair {
    repair_pieces(text, base, &pieces(text))
}

fn repair_pieces(text: &str, base: u32, pieces: &[Piece]) -> Repair {
    let (marks, mut repair) = (balance::marks(text, pieces), Repair::default());
    // A text that balances is never repaired, whatever its indentation.
    if balance::is_balanced(&marks) && marks.iter().all(|mark| mark.kind != PieceKind::Unclosed) {
        return repair;
    }
    for range in balance::stretches(&marks) {
        let start = range.start.checked_sub(1).map_or(0, |before| marks[before].range.end);
        let stretch = Stretch { text, base, marks: &marks[range], start };
        let mut patches = Vec::new();
        let mut faults = stretch.unclosed(&mut patches);
        let surplus = balance::surplus(stretch.marks);
        if surplus != 0 {
            let mend = match repair.faults.len() < clsl_base::limits::ERRORS {
                true => balance::best_mend(stretch.marks, surplus),
                false => break,
            };
            let fault = stretch.mend(mend, surplus.unsigned_abs() as usize, &mut patches);
            // An unclosed string or comment swallows the parentheses on its line, so its error is
            // the only one to report.
            faults.extend(
                faults.is_empty().then(|| stretch.semicolon(pieces, surplus).unwrap_or(fault)),
            );
        }
        if let (Some(last), false) = (stretch.marks.last(), faults.is_empty()) {
            clsl_base::sort_by_rank(&mut patches, |(position, _)| *position);
            repair.patches.append(&mut patches);
            repair.faults.append(&mut faults);
            repair.broken.push(stretch.span(stretch.marks[0].range.start..last.range.end));
        }
    }
    repair
}

/// Like [`pieces`], but without the parentheses that the reader would drop. Those that it would add
/// appear with zero width.
pub fn mended_pieces(text: &str) -> Vec<Piece> {
    let pieces = pieces(text);
    let patches = repair_pieces(text, 0, &pieces).patches;
    if patches.is_empty() {
        return pieces;
    }
    let (mut patches, mut mended) = (patches.into_iter().peekable(), Vec::new());
    let mut resume = 0;
    for piece in pieces.into_iter().map(Some).chain([None]) {
        let start = piece.as_ref().map_or(text.len(), |piece| piece.range.start);
        while let Some((at, patch)) = patches.next_if(|(at, _)| *at <= start) {
            match patch {
                Patch::Open => mended.push(Piece { kind: PieceKind::Open, range: at..at }),
                Patch::Close => mended.push(Piece { kind: PieceKind::Close, range: at..at }),
                Patch::SkipTo(end) => resume = end,
            }
        }
        let is_parenthesis =
            |piece: &Piece| matches!(piece.kind, PieceKind::Open | PieceKind::Close);
        mended.extend(piece.filter(|piece| start >= resume || !is_parenthesis(piece)));
    }
    mended
}

impl Stretch<'_> {
    fn span(&self, range: Range<usize>) -> Span {
        Span { start: self.base + range.start as u32, end: self.base + range.end as u32 }
    }

    fn span_of(&self, at: usize) -> Span {
        self.span(self.marks[at].range.clone())
    }

    fn end_before(&self, at: usize) -> usize {
        at.checked_sub(1).map_or(self.start, |before| self.marks[before].range.end)
    }

    fn fault(&self, span: Span, message: impl Into<String>) -> Fault {
        Fault::new(span, message).kind(DiagnosticKind::Read)
    }

    /// The faults of the strings, the comments and the bars that are never closed.
    fn unclosed(&self, patches: &mut Vec<(usize, Patch)>) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (at, Mark { range, .. }) in
            self.marks.iter().enumerate().filter(|(_, mark)| mark.kind == PieceKind::Unclosed)
        {
            let written = &self.text[range.clone()];
            let (offset, length, what, closer) = match written.as_bytes() {
                [b'"', ..] => (0, 1, "string", "\""),
                [b'#', b'|', ..] => (0, 2, "comment", "|#"),
                [b'/', b'*', ..] => (0, 2, "comment", "*/"),
                _ => (written.find('|').unwrap_or(0), 1, "`|`", "|"),
            };
            let start = range.start + offset;
            let help = match closer {
                "|" => {
                    "end it with `|`; for the bits of either of two integers, write `(logior a b)`"
                        .to_owned()
                }
                _ => format!("end it with `{closer}`"),
            };
            let fault = self
                .fault(self.span(start..start + length), format!("this {what} is never closed"));
            faults.push(fault.about(Topic::Unclosed).help(help));
            patches.push((self.end_before(at), Patch::SkipTo(range.end)));
        }
        faults
    }

    fn mend(&self, mend: Mend, count: usize, patches: &mut Vec<(usize, Patch)>) -> Fault {
        let closers = ")".repeat(count);
        match mend {
            Mend::AddClosers(at) => {
                let after = self.span_of(at);
                patches.extend((0..count).map(|_| (self.marks[at].range.end, Patch::Close)));
                let verb = if count == 1 { "is" } else { "are" };
                let fault = self.fault(after, format!("`{closers}` {verb} missing after this"));
                let help =
                    Help::from(format!("add `{closers}`, if the indentation shows what you mean"));
                let fault = fault.about(Topic::Unclosed).help(help.inserting(after.end, closers));
                match self.openers_at(at + 1).iter().rev().nth(count - 1) {
                    Some(opener) => fault.note(self.span_of(*opener), "this `(` is never closed"),
                    None => fault,
                }
            }
            Mend::DropOpener(at) => {
                patches.push((self.end_before(at), Patch::SkipTo(self.marks[at].range.end)));
                let help = Help::from("remove it, or add its `)`").replacing(self.span_of(at), "");
                self.fault(self.span_of(at), "this `(` is never closed")
                    .about(Topic::Unclosed)
                    .help(help)
            }
            Mend::AddOpener(at) => {
                patches.push((self.end_before(at), Patch::Open));
                let help =
                    Help::from("add `(`, or remove a `)`").inserting(self.span_of(at).start, "(");
                self.fault(self.span_of(at), "a `(` is missing before this").help(help)
            }
            Mend::DropClosers(first) => {
                let closers =
                    (first..self.marks.len()).filter(|at| self.marks[*at].kind == PieceKind::Close);
                let mut help = Help::from(if count == 1 {
                    "remove it".into()
                } else {
                    format!("remove {count}")
                });
                for at in closers.take(count) {
                    patches.push((self.end_before(at), Patch::SkipTo(self.marks[at].range.end)));
                    help = help.replacing(self.span_of(at), "");
                }
                let message = match (self.openers_at(first).is_empty(), count) {
                    (true, _) => "this `)` closes nothing".to_owned(),
                    (false, 1) => "this `)` ends a form too early".to_owned(),
                    (false, _) => {
                        format!("here {} end forms too early", words::count(count, "`)`"))
                    }
                };
                self.fault(self.span_of(first), message).help(help)
            }
        }
    }

    /// The lists that are open before the mark `end`, outermost first.
    fn openers_at(&self, end: usize) -> Vec<usize> {
        let mut open = Vec::new();
        for (at, mark) in self.marks[..end].iter().enumerate() {
            match mark.kind {
                PieceKind::Open => open.push(at),
                PieceKind::Close => _ = open.pop(),
                _ => {}
            }
        }
        open
    }

    /// The fault of a `;` that ends a statement as in C, and so hides the missing parentheses in a comment.
    fn semicolon(&self, pieces: &[Piece], surplus: i32) -> Option<Fault> {
        let first = pieces.partition_point(|piece| piece.range.start < self.marks[0].range.start);
        let end = self.marks.last()?.range.end;
        let hides = |pair: &&[Piece]| {
            let comment = &self.text[pair[1].range.clone()];
            let hidden = comment.matches(')').count() as i32 - comment.matches('(').count() as i32;
            pair[1].kind == PieceKind::LineComment
                && pair[0].range.end == pair[1].range.start
                && comment.starts_with(';')
                && hidden == surplus
        };
        let mut pairs = pieces[first..].windows(2).take_while(|pair| pair[0].range.end <= end);
        let Range { start, end } = pairs.find(hides)?[1].range.clone();
        let mut help = Help::from("remove the `;`: forms need nothing between them");
        for (offset, _) in self.text[start..end].match_indices(';') {
            help = help.replacing(self.span(start + offset..start + offset + 1), "");
        }
        let message = "`;` starts a comment, which hides the `)` after it";
        Some(self.fault(self.span(start..start + 1), message).about(Topic::Unclosed).help(help))
    }
}
