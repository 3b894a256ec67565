//! Why macro code stops, and the fault that the user sees for it.

use super::Lisp;
use super::value::{Origin, Value};
use crate::number::ArithmeticError;
use crate::syntax::Forms;
use clsl_base::{DiagnosticKind, Fault, Span};

pub(super) type Run<T> = Result<T, Trouble>;

#[derive(Debug)]
pub(super) struct Trouble(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: DiagnosticKind,
    message: String,
    help: Option<String>,
    /// The form of macro code that the error is about.
    place: Origin,
    span: Span,
    /// Whether that form is wrong for every call of the macro.
    is_in_code: bool,
}

impl Trouble {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind: DiagnosticKind::Shader,
            message: message.into(),
            help: None,
            place: Origin::None,
            span: Span::default(),
            is_in_code: false,
        }))
    }

    pub fn limit(message: impl Into<String>) -> Self {
        let mut trouble = Self::new(message);
        trouble.0.kind = DiagnosticKind::Limit;
        trouble
    }

    pub fn help(mut self, help: impl Into<Option<String>>) -> Self {
        self.0.help = help.into();
        self
    }

    /// Blames a form of macro code.
    pub fn at(mut self, form: Value) -> Self {
        self.0.place = form.origin;
        self
    }

    /// Records that the error arose while running the code at `span`, unless it already has a span.
    pub fn while_running(mut self, span: Span) -> Self {
        if self.0.span == Span::default() {
            self.0.span = span;
        }
        self
    }

    /// Records that the error arose while compiling the code at `span`, unless it already has a span.
    pub fn while_compiling(mut self, forms: &Forms, span: Span) -> Self {
        if self.0.span == Span::default() {
            self.0.span = self.0.place.span(forms).unwrap_or(span);
            self.0.is_in_code = self.0.kind != DiagnosticKind::Limit;
        }
        self
    }

    /// Converts this to the fault of a call of the macro `name`.
    pub fn into_fault(self, call: Span, name: &str) -> Fault {
        let Details { kind, message, help, span, is_in_code, .. } = *self.0;
        let fault = if span == Span::default() || span == call {
            Fault::new(call, message)
        } else if is_in_code {
            Fault::new(span, message).note(call, format!("in expanding this call of `{name}`"))
        } else {
            Fault::new(call, message).note(span, format!("the expansion of `{name}` stops here"))
        };
        fault.kind(kind).maybe_help(help)
    }

    /// Converts this to the fault of a definition, when there is no call to blame.
    pub fn into_own_fault(self, forms: &Forms, span: Span) -> Fault {
        let Details { kind, message, help, place, .. } = *self.0;
        Fault::new(place.span(forms).unwrap_or(span), message).kind(kind).maybe_help(help)
    }
}

impl From<ArithmeticError> for Trouble {
    fn from(error: ArithmeticError) -> Self {
        let message = format!("in macro code, {}", error.message());
        if error == ArithmeticError::TooLarge { Self::limit(message) } else { Self::new(message) }
    }
}

impl Lisp<'_> {
    /// The error for a value that is not of the kind `wanted`, such as "a list".
    #[cold]
    pub(super) fn not_a(&self, value: Value, wanted: &str) -> Trouble {
        Trouble::new(format!("macro code needs {wanted}, and got `{}`", self.brief(value)))
    }

    /// The error for a form that does not have the syntax `shape`.
    #[cold]
    pub(super) fn malformed(&self, form: Value, shape: &str) -> Trouble {
        Trouble::new(format!("`{}` is malformed", self.brief(form)))
            .help(format!("write `{shape}`"))
            .at(form)
    }
}
