//! The error for a value that does not fit a type.

use std::fmt;

use clsl_core::__private::suggest;

use super::Part;

/// Why a value does not fit a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    path: String,
    message: String,
}

/// What was wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A name that is unknown, repeated or missing.
    Name,
    /// A value of another type, or out of its type's range.
    Type,
    /// Too many or too few elements or bytes.
    Length,
}

impl Error {
    /// What was wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The path to the faulty part of the value, such as `lights[2].color`. It is empty if the whole value is at fault.
    pub fn path(&self) -> &str {
        self.path.strip_prefix('.').unwrap_or(&self.path)
    }

    pub(super) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, path: String::new(), message }
    }

    pub(crate) fn length(message: String) -> Self {
        Self::new(ErrorKind::Length, message)
    }

    pub(super) fn mismatch(part: Part<'_>, given: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Type, format!("a {part} cannot be {given}"))
    }

    pub(crate) fn missing(part: Part<'_>) -> Self {
        Self::new(ErrorKind::Name, format!("this {part} has been given no value"))
    }

    /// The error for an unknown name. `lack` starts the message, as in "`lamp` has no slot".
    pub(crate) fn unknown<'a>(
        lack: &str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<_> = known.collect();
        let listed = || format!("it has `{}`", known.join("`, `"));
        let help = suggest(name, &known).or_else(|| (!known.is_empty()).then(listed));
        let help = help.map(|help| format!(": {help}")).unwrap_or_default();
        Self::new(ErrorKind::Name, format!("{lack} `{name}`{help}"))
    }

    pub(crate) fn in_slot(self, name: &str) -> Self {
        Self { path: format!(".{name}{}", self.path), ..self }
    }

    pub(super) fn in_element(self, index: usize) -> Self {
        Self { path: format!("[{index}]{}", self.path), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            "" => formatter.write_str(&self.message),
            path => write!(formatter, "in `{path}`: {}", self.message),
        }
    }
}

impl std::error::Error for Error {}
