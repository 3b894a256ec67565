//! Forms, and the reader and the printer that turn text into them and back.

mod form;
pub(crate) mod inline;
mod printer;
mod reader;
mod recent;
mod token;

pub(crate) use form::{Datum, Form, Forms, List, Literal, Node};
pub(crate) use reader::read;
#[cfg(feature = "ir")]
pub(crate) use reader::read_deep;
pub(crate) use token::{CHARACTER_NAMES, invert_case};
