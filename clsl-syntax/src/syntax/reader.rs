//! Builds forms from tokens, with a stack of its own so that no input overflows Rust's.
//!
//! A text whose parentheses or quotes do not balance is read a second time, as [`repair`] mends it.

use clsl_base::{
    DiagnosticKind, Fault, Faults, Help, Interner, Span, Symbol, Topic, known, limits,
};

use super::feature::is_present;
use super::repair::{Patch, repair};
use super::token::{Lexer, Token};
use super::{Datum, Forms, List, Node};
use crate::number::Number;

/// The kind of construct that is open, and that the forms being read belong to.
#[derive(Clone, Copy)]
enum Opening {
    /// A list, with the position of the item after its dot, if it has one.
    List(Option<usize>),
    Vector,
    Prefix(Symbol),
    Complex,
    /// A `#+` or a `#-` that is waiting for its test. `forms` is how many forms existed before it.
    Test {
        wants: bool,
        forms: usize,
    },
    /// A `#+` or a `#-` whose test has been read, and that keeps the next form.
    Kept,
    /// A `#+` or a `#-` whose test has been read, and that skips the next form.
    Skipped {
        forms: usize,
    },
}

impl Opening {
    fn is_list(self) -> bool {
        matches!(self, Self::List(_) | Self::Vector)
    }
}

struct Open {
    opening: Opening,
    span: Span,
    /// Where its items start among the pending ones.
    first: usize,
}

struct Reader<'a> {
    lexer: Lexer<'a>,
    open: Vec<Open>,
    pending: Vec<Node>,
    deepest: usize,
    /// How many of the open forms are [`Opening::Skipped`].
    skipping: u32,
}

/// What [`read_source`] finds in a text.
#[derive(Clone, Copy, Default)]
pub struct Read {
    pub top_level: List,
    /// Whether a symbol may be written with a package. Such a symbol has the whole word as its name,
    /// until the loader, which knows the packages, interns it.
    pub has_prefixes: bool,
    /// Whether the reader gave up. If it did not, the forms cover the whole text, and a malformed
    /// one is a best guess.
    pub is_abandoned: bool,
}

/// Reads the forms of a text whose first byte has the position `base`. After an error, the forms are a guess.
pub fn read(
    text: &str,
    base: u32,
    forms: &mut Forms,
    names: &mut Interner,
    faults: &mut Faults,
) -> List {
    read_deep(text, base, (forms, names), limits::NESTING, faults)
}

/// Like [`read`], with a limit of `deepest` levels of nesting.
pub fn read_deep(
    text: &str,
    base: u32,
    (forms, names): (&mut Forms, &mut Interner),
    deepest: u32,
    faults: &mut Faults,
) -> List {
    read_source(text, base, (forms, names), deepest, faults).top_level
}

/// Like [`read_deep`], for a text that may name packages.
pub fn read_source(
    text: &str,
    base: u32,
    (forms, names): (&mut Forms, &mut Interner),
    deepest: u32,
    faults: &mut Faults,
) -> Read {
    forms.reserve_for(text.len());
    names.reserve_for(text.len());
    let (first, mut found) = (forms.count(), Faults::default());
    let read = Reader::new(Lexer::new(text, base, (forms, names)), deepest).run(&[], &mut found);
    if !found.has_errors() {
        return read;
    }
    forms.truncate(first);
    read_broken(Lexer::new(text, base, (forms, names)), deepest, faults)
}

#[cold]
fn read_broken(lexer: Lexer<'_>, deepest: u32, faults: &mut Faults) -> Read {
    let (repair, mut found) = (repair(lexer.text, lexer.base), Faults::default());
    let forms = &mut *lexer.forms;
    let lexer = Lexer::new(lexer.text, lexer.base, (&mut *forms, lexer.names));
    let mut read = Reader::new(lexer, deepest).run(&repair.patches, &mut found);
    // A mend cannot help with forms that nest too deep, so that limit is the error to give.
    let is_limit =
        |fault: &Fault| read.is_abandoned && fault.topic() != Topic::Unclosed && !found.is_full();
    if !found.iter().any(is_limit) {
        repair.faults.into_iter().for_each(|fault| faults.push(fault));
    }
    found.iter().for_each(|fault| faults.push(fault.clone()));
    read.is_abandoned |= faults.is_full();
    let holds_fault =
        |form: &Span| found.iter().any(|one| (form.start..form.end).contains(&one.span().start));
    let guessed = read.top_level.iter().map(|form| forms.span(form)).filter(holds_fault);
    guessed.chain(repair.broken).for_each(|form| faults.distrust(form));
    read
}

fn fault(span: Span, message: &str) -> Fault {
    Fault::new(span, message).kind(DiagnosticKind::Read)
}

fn dangling(span: Span) -> Fault {
    fault(span, "a form must follow this").help("remove it, or write the form that it applies to")
}

const DOT: &str = "write a number with no space, as in `0.5`, and a component as in `(x v)`";

impl<'a> Reader<'a> {
    fn new(lexer: Lexer<'a>, deepest: u32) -> Self {
        let (open, pending) = (Vec::with_capacity(24), Vec::with_capacity(40));
        Self { lexer, open, pending, deepest: deepest as usize, skipping: 0 }
    }

    fn run(mut self, mut patches: &[(usize, Patch)], faults: &mut Faults) -> Read {
        let abandoned = Read { is_abandoned: true, ..Read::default() };
        loop {
            let token = match patches.split_first() {
                Some(((position, patch), rest)) if *position <= self.lexer.at => {
                    patches = rest;
                    let Some(token) = self.patch(*patch) else { continue };
                    Ok(token)
                }
                _ => self.lexer.next(),
            };
            let stepped = match token {
                Ok(Token::End) => break,
                Ok(token) => self.step(token),
                Err(fault) if self.skipping > 0 && fault.topic() != Topic::Unclosed => {
                    self.pass_over()
                }
                // A placeholder keeps the lists around a bad token whole.
                Err(fault) => self
                    .finish(Node::written(Datum::Symbol(known::NIL), self.lexer.span()))
                    .and(Err(fault)),
            };
            if let Err(fault) = stepped {
                let is_unclosed = fault.topic() == Topic::Unclosed;
                faults.push(fault);
                if is_unclosed || faults.is_full() || self.open.len() > self.deepest {
                    return abandoned;
                }
            }
        }
        if let Some(fault) = self.unfinished() {
            faults.push(fault);
            return abandoned;
        }
        let top_level = self.lexer.forms.add(&self.pending);
        Read { top_level, has_prefixes: self.lexer.has_prefixes, is_abandoned: false }
    }

    /// The token that a patch stands for, if any. It has no width.
    #[cold]
    fn patch(&mut self, patch: Patch) -> Option<Token> {
        self.lexer.start = self.lexer.at;
        match patch {
            Patch::Open => Some(Token::Open),
            Patch::Close => Some(Token::Close),
            Patch::SkipTo(position) => {
                self.lexer.at = position;
                None
            }
        }
    }

    #[inline(always)]
    fn step(&mut self, token: Token) -> Result<(), Fault> {
        let span = self.lexer.span();
        let opening = match token {
            Token::Atom(datum) => return self.finish(Node::written(datum, span)),
            Token::Qualified(symbol) => return self.finish(Node::qualified(symbol, span)),
            Token::Close => {
                return match self.open.last() {
                    Some(&Open { opening: Opening::List(None), span: opener, first }) => {
                        self.open.pop();
                        let datum = self.lexer.forms.add_list(&self.pending[first..]);
                        self.pending.truncate(first);
                        self.finish(Node::written(datum, Span { end: span.end, ..opener }))
                    }
                    _ => self.close(span),
                };
            }
            Token::Dot => return self.dot(span),
            Token::End => return Ok(()),
            Token::Open => Opening::List(None),
            Token::OpenVector => Opening::Vector,
            Token::Prefix(symbol) => Opening::Prefix(symbol),
            Token::Complex => Opening::Complex,
            Token::Conditional(wants) => Opening::Test { wants, forms: self.lexer.forms.count() },
        };
        self.open.push(Open { opening, span, first: self.pending.len() });
        if self.open.len() > self.deepest {
            return Err(fault(
                span,
                &format!("forms nest deeper here than the limit of {} levels", self.deepest),
            )
            .kind(DiagnosticKind::Limit)
            .help("bind the inner forms with `let*`, or move them to a function"));
        }
        Ok(())
    }

    /// Goes on after a token that clsl cannot read, in a form that is left out.
    #[cold]
    fn pass_over(&mut self) -> Result<(), Fault> {
        let token = self.lexer.pass_over();
        self.step(token)
    }

    fn dot(&mut self, span: Span) -> Result<(), Fault> {
        match self.open.last_mut() {
            _ if self.skipping > 0 => self.finish(Node::written(Datum::Symbol(known::NIL), span)),
            Some(Open { opening: Opening::List(dot @ None), first, .. })
                if *first < self.pending.len() =>
            {
                *dot = Some(self.pending.len());
                Ok(())
            }
            _ => Err(fault(span, "a dot stands only before the last item of a list").help(DOT)),
        }
    }

    #[cold]
    fn close(&mut self, closer: Span) -> Result<(), Fault> {
        let Some(Open { opening, span, first }) = self.open.pop() else {
            return Err(fault(closer, "this `)` closes nothing")
                .help(Help::from("remove it").replacing(closer, "")));
        };
        let forms = &mut *self.lexer.forms;
        let datum = match opening {
            Opening::List(None) => Ok(forms.add_list(&self.pending[first..])),
            Opening::Vector => Ok(Datum::Vector(forms.add(&self.pending[first..]))),
            Opening::List(Some(dot)) if dot + 1 == self.pending.len() => Ok(self.dotted(first)),
            Opening::List(Some(_)) => {
                Err(fault(closer, "just one form must follow a list's dot").help(DOT))
            }
            _ => {
                self.skipping -= u32::from(matches!(opening, Opening::Skipped { .. }));
                return self.close(closer).and(Err(dangling(span)));
            }
        };
        self.pending.truncate(first);
        self.finish(Node::written(datum?, Span { end: closer.end, ..span }))
    }

    /// Makes a dotted list, and flattens a tail that is itself a list: `(a . (b))` is `(a b)`.
    fn dotted(&mut self, first: usize) -> Datum {
        let forms = &mut *self.lexer.forms;
        let (tail, proper) = match self.pending.last().map(|node| node.datum) {
            Some(Datum::Symbol(known::NIL)) => (List::default(), true),
            Some(Datum::List(tail)) => (tail, true),
            Some(Datum::Dotted(tail)) => (tail, false),
            _ => return Datum::Dotted(forms.add(&self.pending[first..])),
        };
        self.pending.pop();
        self.pending.extend(tail.iter().map(|form| forms.node(form)));
        let list = forms.add(&self.pending[first..]);
        if proper { Datum::List(list) } else { Datum::Dotted(list) }
    }

    /// Adds a complete form, wrapped in any prefixes that were waiting for it.
    #[inline]
    fn finish(&mut self, node: Node) -> Result<(), Fault> {
        if self.open.last().is_some_and(|open| !open.opening.is_list()) {
            return self.finish_prefixed(node);
        }
        self.pending.push(node);
        Ok(())
    }

    #[cold]
    fn finish_prefixed(&mut self, mut node: Node) -> Result<(), Fault> {
        while let Some(&Open { opening, span: prefix, .. }) = self.open.last() {
            let span = Span { end: node.span.end, ..prefix };
            let datum = match opening {
                Opening::List(_) | Opening::Vector => break,
                Opening::Prefix(symbol) => {
                    let head = Node::written(Datum::Symbol(symbol), prefix);
                    Some(self.lexer.forms.add_list(&[head, node]))
                }
                Opening::Complex if self.skipping > 0 => Some(node.datum),
                Opening::Complex => self.complex(node.datum),
                Opening::Test { wants, forms } => return self.test(node, wants, forms),
                Opening::Kept => {
                    self.open.pop();
                    continue;
                }
                Opening::Skipped { forms } => {
                    self.open.pop();
                    self.skipping -= 1;
                    self.lexer.forms.truncate(forms);
                    return Ok(());
                }
            };
            self.open.pop();
            let wrong = || {
                fault(span, "`#c` takes a list of two real numbers, as in `#c(1 2)`")
                    .help("for parts that are computed, write `(complex a b)`")
            };
            node = Node::written(datum.ok_or_else(wrong)?, span);
        }
        self.pending.push(node);
        Ok(())
    }

    /// Evaluates the test of the open `#+` or `#-`. `forms` is how many forms existed before it.
    fn test(&mut self, test: Node, wants: bool, forms: usize) -> Result<(), Fault> {
        let present = is_present(test, self.lexer.forms, self.lexer.names);
        let is_inside_skipped = self.skipping > 0;
        let is_kept = present.as_ref().is_ok_and(|present| *present) == wants;
        self.lexer.forms.truncate(forms);
        self.skipping += u32::from(!is_kept);
        if let Some(open) = self.open.last_mut() {
            open.opening = if is_kept { Opening::Kept } else { Opening::Skipped { forms } };
        }
        if is_inside_skipped { Ok(()) } else { present.map(drop) }
    }

    fn complex(&mut self, parts: Datum) -> Option<Datum> {
        let forms = &mut *self.lexer.forms;
        let Datum::List(parts) = parts else { return None };
        let [real, imaginary] = parts.exactly()?.map(|part| match forms.datum(part) {
            Datum::Number(literal) => forms.number(literal).real().ok(),
            _ => None,
        });
        Some(Datum::Number(forms.literal(Number::complex(real?, imaginary?))))
    }

    fn unfinished(&self) -> Option<Fault> {
        let is_list = |open: &&Open| open.opening.is_list();
        let Some(outermost) = self.open.iter().find(is_list) else {
            return Some(dangling(self.open.last()?.span));
        };
        let unclosed = fault(outermost.span, "this `(` is never closed").about(Topic::Unclosed);
        Some(unclosed.help("add `)` where the form should end"))
    }
}
