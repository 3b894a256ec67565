//! Turns a linked, verified module into a target's code. Back ends never see source.

pub(crate) mod spirv;

use crate::base::Span;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    /// Leaves out the names of variables, functions and structs.
    pub strip: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Error {
    /// The target cannot express the module. `span` is the form that needs it, if one does.
    Unsupported { message: String, span: Option<Span> },
    /// A fault of ours.
    Internal(String),
}
