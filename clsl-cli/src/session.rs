//! How the REPL handles each entry, and how it helps the user to type one.

use std::ops::ControlFlow;
use std::path::Path;

use clsl_runtime::{Files, Library};
use rustyline::completion::Completer;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};

use crate::commands::doc;
use crate::messages::{Failure, Messages};
use crate::output;

const SOURCE: &str = "<repl>";

const COMMANDS: [&str; 5] = [":doc", ":expand", ":help", ":load", ":quit"];

const HELP: &str = "\
FORM          prints its values
DEFINITION    defines, or redefines
:doc [NAME]   describes a name, or lists them all
:expand FORM  prints the expansion of a macro's call
:load FILE    defines all that a file does
:quit         leaves, as Ctrl-D does
Tab completes a name, and the up arrow recalls what was entered.
";

pub struct Session {
    library: Library,
    files: Files,
    messages: Messages,
    pub has_failed: bool,
}

fn command(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim())
}

impl Session {
    pub fn new(library: Library, files: Files, messages: Messages) -> Self {
        Self { library, files, messages, has_failed: false }
    }

    pub fn is_finished(text: &str) -> bool {
        command(text).0 == ":load" || !matches!(Library::entries(SOURCE, text, 0), Ok(None))
    }

    /// Runs the entry `text`, which comes after `lines` lines of input, and reports any failure.
    pub fn enter(&mut self, text: &str, lines: usize) -> ControlFlow<()> {
        let outcome = match command(text) {
            (":quit", _) => return ControlFlow::Break(()),
            (":help", _) => output::print(HELP),
            (":doc", name) => doc::print(&self.library, Some(name).filter(|name| !name.is_empty())),
            (":expand", form) => self.expand(form),
            (":load", path) => self.load(Path::new(path.trim_matches('"'))),
            _ => self.forms(text, lines),
        };
        self.report(outcome);
        ControlFlow::Continue(())
    }

    fn report(&mut self, outcome: Result<(), Failure>) {
        if let Err(failure) = outcome {
            self.messages.failure(&failure);
            self.has_failed = true;
        }
    }

    fn expand(&self, form: &str) -> Result<(), Failure> {
        output::print(&(self.library.expand(form)? + "\n"))
    }

    fn load(&mut self, path: &Path) -> Result<(), Failure> {
        let file = self.files.read(path).map_err(Failure::of_file("read", path))?;
        self.define(file.name(), &file.text()?, 0)
    }

    fn define(&mut self, name: &str, text: &str, lines: usize) -> Result<(), Failure> {
        self.messages.warnings(&self.library.after_lines(lines).define(name, text)?);
        Ok(())
    }

    fn evaluate(&mut self, text: &str, lines: usize) -> Result<(), Failure> {
        output::print(&(self.library.after_lines(lines).eval_named(SOURCE, text)? + "\n"))
    }

    /// Takes the forms one at a time, since one may define the macro that the next one calls.
    fn forms(&mut self, text: &str, mut lines: usize) -> Result<(), Failure> {
        let Some(entries) = Library::entries(SOURCE, text, lines)? else {
            return self.evaluate(text, lines);
        };
        let (mut start, mut column) = (0, 0);
        for entry in entries {
            let piece = &text[start..entry.range.end];
            // Replace the earlier forms on the line with spaces, so that messages give the right column.
            let own = " ".repeat(column) + piece;
            let outcome = if entry.defines || self.library.expands_to_definition(piece) {
                self.define(SOURCE, &own, lines)
            } else {
                self.evaluate(&own, lines)
            };
            self.report(outcome);
            lines += piece.matches('\n').count();
            column = own.rsplit('\n').next().map_or(0, |last| last.chars().count());
            start = entry.range.end;
        }
        Ok(())
    }

    /// Where the word before the cursor starts, and the names that start with it.
    fn completions(&self, before: &str) -> (usize, Vec<String>) {
        let ends_word =
            |character: char| character.is_whitespace() || "()'`,@\"".contains(character);
        let word = before.rsplit(ends_word).next().unwrap_or_default();
        let (start, word) = (before.len() - word.len(), word.to_lowercase());
        let commands = COMMANDS.iter().filter(|_| start == 0).map(ToString::to_string);
        (
            start,
            commands.chain(self.library.names()).filter(|name| name.starts_with(&word)).collect(),
        )
    }
}

impl Completer for Session {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.completions(&line[..cursor]))
    }
}

impl Validator for Session {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        let is_finished = Self::is_finished(context.input());
        Ok(if is_finished { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

impl rustyline::hint::Hinter for Session {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Session {}

impl rustyline::Helper for Session {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_ins_definitions_and_commands_are_completed() {
        let mut session = Session::new(Library::new(), Files::new(), Messages::default());
        _ = session.enter("(define-function smoother () 1)", 0);
        assert_eq!(
            session.completions("(+ 1 (SMOO"),
            (6, vec!["smoother".into(), "smoothstep".into()])
        );
        assert_eq!(session.completions(":q"), (0, vec![":quit".into()]));
    }
}
