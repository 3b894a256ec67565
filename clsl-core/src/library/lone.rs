//! Queries about a single form or type outside any source, as at a REPL.

use std::ops::Range;

use clsl_base::{Error, Fault, Faults, Span, known};
use clsl_types::OwnedType;

use super::Library;
use crate::check::Checker;
use crate::link;
use crate::syntax::{Form, List};
use crate::types::Type;

/// One top-level form of the text that was typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The form's range of bytes in the text.
    pub range: Range<usize>,
    /// Whether the form is a definition as it is written. A macro call may also expand to one.
    pub defines: bool,
}

impl Library {
    /// The type that `text` writes, such as `:vec3` or `(:array light 4)`.
    ///
    /// # Errors
    ///
    /// If it is not a type.
    pub fn type_of(&self, text: &str) -> Result<OwnedType, Error> {
        let mut library = self.clone();
        let ty = library.read_type(text)?;
        Ok(link::describe_types(&library.database, &[ty]))
    }

    /// Expands a macro call until it is no longer one, as `macroexpand` does, and prints the result.
    ///
    /// # Errors
    ///
    /// If `form` is not exactly one form, or a macro fails.
    pub fn expand(&self, form: &str) -> Result<String, Error> {
        let mut library = self.clone();
        let form = library.with_form("<form>", form, |checker, form| checker.expand_lone(form))?;
        // A macro's forms may share parts, so their text can be huge and is cut short.
        let (names, packages) =
            (&library.database.module.names, &library.database.definitions.packages);
        let prefix =
            |symbol| packages.prefix(names, packages.current.unwrap_or(known::CLSL_USER), symbol);
        Ok(library.database.forms.print_expansion(form, names, 1 << 24, &prefix))
    }

    /// Makes messages number the lines of the next text as if `lines` lines came before it.
    #[doc(hidden)]
    pub fn after_lines(&mut self, lines: usize) -> &mut Self {
        self.database.sources.lines_before_next = lines;
        self
    }

    /// Whether the one form of a text expands to a definition. Its faults are not reported.
    #[doc(hidden)]
    pub fn expands_to_definition(&mut self, text: &str) -> bool {
        self.with_form("<form>", text, |checker, form| Some(checker.defines(form))).unwrap_or(false)
    }

    /// Splits `text` into its top-level forms. Returns `None` if the last form is not finished yet. `lines` is the
    /// number of lines that came before the text.
    #[doc(hidden)]
    pub fn entries(name: &str, text: &str, lines: usize) -> Result<Option<Vec<Entry>>, Error> {
        let (mut library, mut faults) = (Self::new(), Faults::default());
        library.after_lines(lines);
        let forms = library.database.loader(&mut faults).read_words(name, text).unwrap_or_default();
        if let Err(error) = faults.finish(&library.database.sources) {
            let is_open =
                error.diagnostics().iter().all(|one| one.topic() == clsl_base::Topic::Unclosed);
            return if is_open { Ok(None) } else { Err(error) };
        }
        let entry = |form| {
            // The form's errors are reported later, when it is defined or evaluated.
            let defines = library.checker(&mut Faults::default()).defines(form);
            let place = library.database.sources.locate(library.database.forms.span(form))?;
            Some(Entry { range: place.range(), defines })
        };
        Ok(Some(forms.iter().filter_map(entry).collect()))
    }

    pub(super) fn read_type(&mut self, text: &str) -> Result<Type, Error> {
        let read = |checker: &mut Checker<'_>| checker.loader().read_type("<type>", text);
        self.with_read(text, &read, |checker, form| checker.lone_type(form))
    }

    /// Runs `work` on the only form of a text. `work` may return `None` only after it has reported an error.
    pub(super) fn with_form<T>(
        &mut self,
        name: &str,
        text: &str,
        work: impl FnOnce(&mut Checker<'_>, Form) -> Option<T>,
    ) -> Result<T, Error> {
        self.with_read(text, &|checker| checker.loader().read(name, text), work)
    }

    /// As [`Self::with_form`], where `read` gives the forms of the text.
    fn with_read<T>(
        &mut self,
        text: &str,
        read: &dyn Fn(&mut Checker<'_>) -> Option<List>,
        work: impl FnOnce(&mut Checker<'_>, Form) -> Option<T>,
    ) -> Result<T, Error> {
        let mut faults = Faults::default();
        let mut checker = self.checker(&mut faults);
        let form = read(&mut checker).and_then(|forms| forms.exactly());
        let outcome = form.and_then(|[form]| work(&mut checker, form));
        faults.finish(&self.database.sources)?;
        outcome.ok_or_else(|| {
            self.error([Fault::new(Span::default(), format!("`{text}` is not one form"))
                .help("write one value, such as `0.5`, or one call, such as `(vec3 0.2 0.6 1)`")])
        })
    }
}
