//! Errors and warnings: as the compiler collects them, and as users get them.

use std::fmt;

use super::{Help, Location, Sources, Span, Suggestion, limits};

/// What a [`Diagnostic`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DiagnosticKind {
    /// Text that is not well-formed Lisp syntax.
    Read,
    /// A mistake in shader code, or stages that do not fit together.
    Shader,
    /// A call of a function that nothing defines.
    UndefinedFunction,
    /// A request for a program or a shader that nothing defines.
    UndefinedProgram,
    /// A request for a definition, or for documentation, by a name that nothing has.
    UndefinedName,
    /// An import that cannot be read, or that leads back to its own file.
    Import,
    /// An edit that no longer fits the Rust types or the pipeline layout of a running program.
    LayoutChanged,
    /// A module of the IR that is not well formed, or that breaks one of its rules.
    Ir,
    /// Input past one of the compiler's limits.
    Limit,
    /// Something that the target cannot express.
    Unsupported,
    /// A fault in clsl itself.
    Internal,
    /// The warning for a derivative that a declaration lets run in non-uniform control flow.
    Uniformity,
    /// The warning for push constants of more bytes than every device takes.
    PushSize,
    /// The warning for a call of a function that is not defined yet.
    ForwardReference,
    /// The warning for a program that a redefinition has broken. It has a [`Diagnostic::cause`].
    BrokenProgram,
}

impl DiagnosticKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Read,
        Self::Shader,
        Self::UndefinedFunction,
        Self::UndefinedProgram,
        Self::UndefinedName,
        Self::Import,
        Self::LayoutChanged,
        Self::Ir,
        Self::Limit,
        Self::Unsupported,
        Self::Internal,
        Self::Uniformity,
        Self::PushSize,
        Self::ForwardReference,
        Self::BrokenProgram,
    ];

    /// The kind in lower case with hyphens, as JSON output and `#![allow(..)]` spell it.
    pub fn name(self) -> &'static str {
        // A kind that is added here belongs in `ALL` too.
        match self {
            Self::Read => "read",
            Self::Shader => "shader",
            Self::UndefinedFunction => "undefined-function",
            Self::UndefinedProgram => "undefined-program",
            Self::UndefinedName => "undefined-name",
            Self::Import => "import",
            Self::LayoutChanged => "layout-changed",
            Self::PushSize => "push-size",
            Self::ForwardReference => "forward-reference",
            Self::BrokenProgram => "broken-program",
            Self::Ir => "ir",
            Self::Limit => "limit",
            Self::Unsupported => "unsupported",
            Self::Internal => "internal",
            Self::Uniformity => "uniformity",
        }
    }

    /// Whether this kind is a warning, which does not stop compilation.
    pub fn is_warning(self) -> bool {
        matches!(
            self,
            Self::Uniformity | Self::PushSize | Self::ForwardReference | Self::BrokenProgram
        )
    }
}

/// The subject of a [`Fault`], for the few kinds of fault that the compiler inspects later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Other,
    /// The text ends inside a string, a comment or a list, so more text might fix the error.
    Unclosed,
    /// A variable that nothing binds.
    Unbound,
    /// An integer where a float is wanted, or the reverse.
    IntegerMeetsFloat,
}

/// A diagnostic whose positions are still spans, not yet resolved to locations. It is boxed to keep `Result`s small.
#[derive(Clone, Debug)]
pub struct Fault(Box<FaultData>);

#[derive(Clone, Debug)]
struct FaultData {
    kind: DiagnosticKind,
    span: Span,
    message: String,
    help: Option<Help>,
    topic: Topic,
    /// If a macro made the form at fault, the position of the code that it was made from.
    template: Option<u32>,
    definition: Option<String>,
    notes: Vec<(Span, String)>,
    ir: Option<String>,
}

impl Fault {
    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        let (kind, message) = (DiagnosticKind::Shader, message.into());
        Self(Box::new(FaultData {
            kind,
            span,
            message,
            help: None,
            topic: Topic::Other,
            template: None,
            definition: None,
            notes: vec![],
            ir: None,
        }))
    }

    pub fn kind(mut self, kind: DiagnosticKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Adds a help message, which says what to write instead.
    pub fn help(self, help: impl Into<Help>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    pub fn maybe_help(mut self, help: Option<impl Into<Help>>) -> Self {
        self.0.help = help.map(Into::into).or(self.0.help);
        self
    }

    pub fn about(mut self, topic: Topic) -> Self {
        self.0.topic = topic;
        self
    }

    pub fn topic(&self) -> Topic {
        self.0.topic
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    /// Says that a macro made the form at fault from the code at `position`.
    pub fn made_from(mut self, position: Option<u32>) -> Self {
        self.0.template = position;
        self
    }

    pub fn template(&self) -> Option<u32> {
        self.0.template
    }

    /// Moves the fault to `span`, and leaves a note where it was.
    pub fn moved_to(mut self, span: Span, note: impl Into<String>) -> Self {
        let before = std::mem::replace(&mut self.0.span, span);
        self.0.notes.insert(0, (before, note.into()));
        self
    }

    pub fn note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.0.notes.push((span, message.into()));
        self
    }

    pub fn with_ir(mut self, ir: String) -> Self {
        self.0.ir = Some(ir);
        self
    }

    /// Names the definition at fault, unless one is named already.
    pub fn within(mut self, definition: &str) -> Self {
        self.0.definition.get_or_insert_with(|| definition.to_owned());
        self
    }

    pub fn is_warning(&self) -> bool {
        self.0.kind.is_warning()
    }

    /// Turns this error into a warning, if it is about a call of an undefined function.
    pub fn forgive_undefined_function(mut self) -> Self {
        if self.0.kind == DiagnosticKind::UndefinedFunction {
            self.0.kind = DiagnosticKind::ForwardReference;
            self.0.message.push_str(" yet");
        }
        self
    }

    pub fn locate(self, sources: &Sources) -> Diagnostic {
        let FaultData { kind, span, message, help, topic, definition, notes, ir, .. } = *self.0;
        let note = |(span, message)| Note { message, location: sources.locate(span) };
        let notes = notes.into_iter().map(note).collect();
        Diagnostic {
            kind,
            message,
            suggestion: help.as_ref().and_then(|help| help.suggestion(sources)),
            help: help.map(|help| help.text),
            topic,
            definition,
            location: sources.locate(span),
            notes,
            cause: None,
            ir,
        }
    }
}

/// The faults of one run.
#[derive(Clone, Debug, Default)]
pub struct Faults {
    all: Vec<Fault>,
    drops_errors: bool,
    exhaustions: u32,
    /// The top-level forms that the reader recovered by guessing. Their faults are dropped, since they may be spurious.
    guessed: Vec<Span>,
}

impl Faults {
    /// Creates a list that drops errors and keeps warnings, for a run that continues whatever fails.
    pub fn warnings_only() -> Self {
        Self { drops_errors: true, ..Self::default() }
    }

    pub fn errors(&self) -> Vec<Fault> {
        self.all.iter().filter(|fault| !fault.is_warning()).cloned().collect()
    }

    /// Adds a fault, unless it was already reported. A fault in a macro's argument can be found more than once.
    pub fn push(&mut self, fault: Fault) {
        let is_guessed = |form: &Span| (form.start..=form.end).contains(&fault.0.span.start);
        if self.drops_errors && !fault.is_warning() || self.guessed.iter().any(is_guessed) {
            return;
        }
        let alike = self.all.iter().filter(|other| other.is_warning() == fault.is_warning());
        let repeats =
            |other: &Fault| other.0.span == fault.0.span && other.0.message == fault.0.message;
        if alike.clone().count() < limits::ERRORS && !alike.clone().any(repeats) {
            self.all.push(fault);
        }
    }

    pub fn append(&mut self, others: Self) {
        others.all.into_iter().for_each(|fault| self.push(fault));
        self.guessed.extend(others.guessed);
    }

    /// Drops any later faults in `form`, which the reader recovered by guessing.
    pub fn distrust(&mut self, form: Span) {
        self.guessed.push(form);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Fault> {
        self.all.iter()
    }

    pub fn has_errors(&self) -> bool {
        self.all.iter().any(|fault| !fault.is_warning())
    }

    /// Records that a form has hit the limit on steps or on forms. Reaching either limit takes a long time.
    pub fn note_exhaustion(&mut self) {
        self.exhaustions += 1;
    }

    /// Whether to stop looking for errors, because no more would be kept, or because each may take a long time to find.
    pub fn is_full(&self) -> bool {
        let most = if self.exhaustions < limits::EXHAUSTIONS { limits::ERRORS } else { 1 };
        self.all.iter().filter(|fault| !fault.is_warning()).count() >= most
    }

    /// The warnings, or the errors if there are any, in the order of the source.
    pub fn finish(mut self, sources: &Sources) -> Result<Vec<Diagnostic>, Error> {
        let failed = self.has_errors();
        self.all.retain(|fault| fault.is_warning() != failed);
        crate::sort_by_rank(&mut self.all, |fault| fault.0.span.start as usize);
        let located = self.all.into_iter().map(|fault| fault.locate(sources)).collect();
        if failed { Err(Error::new(located)) } else { Ok(located) }
    }
}

/// One error or warning. It prints in the style of rustc's diagnostics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    kind: DiagnosticKind,
    message: String,
    help: Option<String>,
    suggestion: Option<Suggestion>,
    topic: Topic,
    definition: Option<String>,
    location: Option<Location>,
    notes: Vec<Note>,
    cause: Option<Error>,
    ir: Option<String>,
}

impl Diagnostic {
    #[doc(hidden)]
    pub fn caused_by(self, error: Error) -> Self {
        Self { cause: Some(error), ..self }
    }

    /// For an internal error, the text of the faulty IR, to include in a bug report.
    pub fn ir(&self) -> Option<&str> {
        self.ir.as_deref()
    }

    /// For a warning that a program is broken, the error from compiling that program.
    pub fn cause(&self) -> Option<&Error> {
        self.cause.as_ref()
    }

    /// What the diagnostic is about.
    pub fn kind(&self) -> DiagnosticKind {
        self.kind
    }

    /// Whether this is a warning, which does not stop compilation.
    pub fn is_warning(&self) -> bool {
        self.kind.is_warning()
    }

    /// What is wrong, without the definition's name or the location.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to write instead.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The help as edits that a tool can apply, if the help is an exact rewrite.
    pub fn suggestions(&self) -> &[Suggestion] {
        self.suggestion.as_slice()
    }

    #[doc(hidden)]
    pub fn topic(&self) -> Topic {
        self.topic
    }

    /// The name of the definition at fault.
    pub fn definition(&self) -> Option<&str> {
        self.definition.as_deref()
    }

    /// The location of the form (the piece of source) at fault.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// Notes about other locations that are involved.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}

/// A remark on a [`Diagnostic`], often about another form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    message: String,
    location: Option<Location>,
}

impl Note {
    /// The remark.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The location that the note is about.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }
}

/// Every error of a run that failed: one or more.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Vec<Diagnostic>);

impl Error {
    #[doc(hidden)]
    pub fn new(diagnostics: Vec<Diagnostic>) -> Self {
        Self(diagnostics)
    }

    /// The errors, in the order of the source.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

// `?` in `main` and `unwrap` print with `Debug`, and a snippet helps there as much as anywhere.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
