//! Finds a missing or an extra parenthesis from the indentation around it.
//!
//! The text is cut into *stretches*, each of which should be one top-level form. If a stretch does
//! not balance, each likely repair, or *mend*, is tried. A mend is scored by how well the
//! indentation of the lines then fits their lists.

use std::ops::Range;

use super::pieces::{Piece, PieceKind};

/// A change that balances a stretch. Each number is the position of a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mend {
    /// All the missing `)` go after this mark.
    AddClosers(usize),
    /// All the extra `)` are side by side, from this mark on.
    DropClosers(usize),
    AddOpener(usize),
    DropOpener(usize),
}

/// A piece other than a comment, with its column in the text.
#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub kind: PieceKind,
    pub range: Range<usize>,
    column: u32,
    pub starts_line: bool,
    /// Whether it is a word such as `define-function`, which only a top-level form starts with.
    is_definer: bool,
}

/// The most marks that the search for one mend may visit, which keeps the time linear.
const EFFORT: usize = 400_000;
/// How many marks before the first line that does not fit may be at fault.
const REACH: usize = 250;

pub(super) fn marks(text: &str, pieces: &[Piece]) -> Vec<Mark> {
    let (mut marks, mut from, mut column, mut is_new_line) = (Vec::new(), 0, 0, true);
    for Piece { kind, range } in pieces.iter().filter(|piece| !piece.kind.is_comment()).cloned() {
        let last_end = marks.last().map_or(0, |last: &Mark| last.range.end);
        is_new_line |= text[last_end..range.start].contains(['\n', '\r']);
        for character in text[from..range.start].chars() {
            column = match character {
                '\n' | '\r' => 0,
                '\t' => (column / 8 + 1) * 8,
                '\u{feff}' => column,
                _ => column + 1,
            };
        }
        from = range.start;
        let starts_line = std::mem::take(&mut is_new_line);
        let word = &text[range.clone()];
        let is_definer = word.starts_with("define-")
            || ["defconstant", "defun", "defparameter", "defpackage", "in-package", "import"]
                .contains(&word);
        marks.push(Mark { kind, range, column, starts_line, is_definer });
    }
    marks
}

fn opens_definition(marks: &[Mark], at: usize) -> bool {
    marks[at].kind == PieceKind::Open && marks.get(at + 1).is_some_and(|next| next.is_definer)
}

fn step(mark: &Mark) -> i32 {
    i32::from(mark.kind == PieceKind::Open) - i32::from(mark.kind == PieceKind::Close)
}

/// How many more `(` than `)` there are.
pub(super) fn surplus(marks: &[Mark]) -> i32 {
    marks.iter().map(step).sum()
}

/// Whether each `(` has its `)`, and the reverse.
pub(super) fn is_balanced(marks: &[Mark]) -> bool {
    marks.iter().try_fold(0, |depth, mark| Some(depth + step(mark)).filter(|depth| *depth >= 0))
        == Some(0)
}

/// Cuts the marks into stretches. Each starts a line, and is indented no further than the one before. It starts where
/// no list is open, or at a definition.
pub(super) fn stretches(marks: &[Mark]) -> Vec<Range<usize>> {
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, mark) in marks.iter().enumerate().skip(1) {
        depth += step(&marks[at - 1]);
        let words = marks[at..].iter().take(3);
        let defines =
            words.clone().find(|one| one.kind != PieceKind::Open).is_some_and(|one| one.is_definer);
        let is_at_margin = mark.starts_line && mark.column <= marks[start].column;
        let follows_whole_form = depth <= 0 && (is_at_margin || defines && mark.starts_line);
        let is_prefixed = matches!(marks[at - 1].kind, PieceKind::Prefix | PieceKind::Conditional);
        if (follows_whole_form || defines && is_at_margin)
            && mark.kind != PieceKind::Close
            && !is_prefixed
        {
            found.push(start..at);
            (start, depth) = (at, 0);
        }
    }
    found.extend((start < marks.len()).then_some(start..marks.len()));
    found
}

/// The likeliest mend of a stretch whose `surplus` is not zero.
pub(super) fn best_mend(marks: &[Mark], surplus: i32) -> Mend {
    let (count, last) = (surplus.unsigned_abs() as usize, marks.len() - 1);
    let unmended = Layout::of(marks, None, count);
    let end = unmended.first_misfit.unwrap_or(last);
    let is = |at: usize, kind| marks.get(at).is_some_and(|mark| mark.kind == kind);
    let ends_line = |at: usize| marks.get(at + 1).is_none_or(|next| next.starts_line);
    // Each kind of mend has a base cost, so that the more common mistake wins where the indentation cannot decide.
    let mut tries = Vec::new();
    for at in (end.saturating_sub(REACH)..=last.min(end + 2)).rev() {
        let is_prefix = is(at, PieceKind::Prefix) || is(at, PieceKind::Conditional);
        if surplus > 0 && !is_prefix && !is(at + 1, PieceKind::Close) {
            let cost = if is(at, PieceKind::Open) { 2 } else { u32::from(!ends_line(at)) };
            tries.push((Mend::AddClosers(at), cost));
        }
        if surplus == 1 && is(at, PieceKind::Open) && !opens_definition(marks, at) {
            tries.push((Mend::DropOpener(at), 1));
        }
        if surplus < 0
            && (at..at + count).all(|at| is(at, PieceKind::Close))
            && !is(at + count, PieceKind::Close)
        {
            tries.push((Mend::DropClosers(at), u32::from(!ends_line(at + count - 1))));
        }
        if surplus == -1 {
            tries.push((Mend::AddOpener(at), 1 + u32::from(is(at, PieceKind::Close))));
        }
    }
    tries.truncate((EFFORT / marks.len()).max(2));
    tries.extend((surplus > 0).then_some((Mend::AddClosers(last), 0)));
    let scored = tries
        .iter()
        .map(|&(mend, cost)| (mend, cost + Layout::of(marks, Some(mend), count).misfit));
    let first_stray = Mend::DropClosers(unmended.first_stray.unwrap_or(last));
    scored.min_by_key(|(_, cost)| *cost).map_or(first_stray, |(mend, _)| mend)
}

/// An open list, with what the indentation of its lines is compared against.
#[derive(Clone, Copy)]
struct OpenList {
    column: u32,
    /// A bit for the column of each item.
    items: u128,
    /// The column of its last item, if that is a list.
    last_list: Option<u32>,
    starts_with_symbol: bool,
}

/// How badly the lines of a stretch fit its lists.
#[derive(Default)]
struct Layout {
    open: Vec<OpenList>,
    margin: u32,
    misfit: u32,
    first_misfit: Option<usize>,
    first_stray: Option<usize>,
}

/// Where a mark stands in its line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    LineStart,
    MidLine,
    /// In the middle of a line, as the `(` of a definition.
    Definition,
}

impl Place {
    fn of(starts_line: bool) -> Self {
        if starts_line { Self::LineStart } else { Self::MidLine }
    }
}

/// The penalty for indentation that no editor would produce.
const WRONG: u32 = 20;

impl Layout {
    /// `count` is how many parentheses the mend adds or drops.
    fn of(marks: &[Mark], mend: Option<Mend>, count: usize) -> Self {
        let mut layout = Self { margin: marks[0].column, ..Self::default() };
        // A mend moves the rest of its line.
        let (mut shift, mut starts_line) = (0, false);
        for (at, mark) in marks.iter().enumerate() {
            if mark.starts_line {
                (shift, starts_line) = (0, true);
            }
            let is_dropped = match mend {
                Some(Mend::DropClosers(first)) => (first..first + count).contains(&at),
                other => other == Some(Mend::DropOpener(at)),
            };
            if is_dropped {
                shift -= 1;
                continue;
            }
            if mend == Some(Mend::AddOpener(at)) {
                let place = Place::of(std::mem::take(&mut starts_line));
                layout.add(at, PieceKind::Open, mark.column, place);
                shift += 1;
            }
            let column = mark.column.saturating_add_signed(shift);
            let place = match std::mem::take(&mut starts_line) {
                false if opens_definition(marks, at) => Place::Definition,
                starts_line => Place::of(starts_line),
            };
            layout.add(at, mark.kind, column, place);
            if mend == Some(Mend::AddClosers(at)) {
                (0..count).for_each(|_| layout.add(at, PieceKind::Close, column, Place::MidLine));
                shift += count as i32;
            }
        }
        layout
    }

    fn add(&mut self, at: usize, kind: PieceKind, column: u32, place: Place) {
        let starts_line = place == Place::LineStart;
        let misfit = match (kind, self.open.last()) {
            (PieceKind::Close, None) => {
                self.first_stray.get_or_insert(at);
                WRONG
            }
            (PieceKind::Close, Some(list)) => u32::from(list.items == 0),
            (PieceKind::Open | PieceKind::Prefix | PieceKind::Conditional, None) if starts_line => {
                WRONG * u32::from(column > self.margin)
            }
            // Only a macro's template has a definition inside a list.
            (_, list) if place == Place::Definition => 4 * u32::from(list.is_some()),
            (_, None) => WRONG,
            (_, Some(list)) if starts_line => list.misfit_of_line(column),
            _ => 0,
        };
        self.misfit += misfit;
        if misfit >= WRONG / 2 {
            self.first_misfit.get_or_insert(at);
        }
        if kind == PieceKind::Close {
            self.open.pop();
            return;
        }
        if let Some(list) = self.open.last_mut() {
            list.starts_with_symbol |= list.items == 0 && kind == PieceKind::Symbol;
            list.items |= 1 << column.min(127);
            list.last_list = (kind == PieceKind::Open).then_some(column);
        }
        if kind == PieceKind::Open {
            self.open.push(OpenList {
                column,
                items: 0,
                last_list: None,
                starts_with_symbol: false,
            });
        }
    }
}

impl OpenList {
    /// How badly a line that starts at `column` fits in this list.
    fn misfit_of_line(&self, column: u32) -> u32 {
        let inset = column.saturating_sub(self.column);
        let is_aligned = self.items & 1 << column.min(127) != 0;
        // A line that is further right than the list before it seems to belong to that list.
        let seems_inner = self.last_list.is_some_and(|last| last < column);
        match inset {
            0 => WRONG,
            1 if self.starts_with_symbol => 3,
            _ if is_aligned => 0,
            _ if seems_inner => WRONG / 2,
            2 | 4 if self.starts_with_symbol => 0,
            _ => 5,
        }
    }
}
