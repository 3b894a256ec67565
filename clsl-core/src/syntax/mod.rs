//! Forms, and the reader and the printer that turn text into them and back.

mod form;
pub(crate) mod inline;
mod printer;
mod reader;
mod recent;
mod token;

pub(crate) use form::{Datum, Form, Forms, List, Literal, Node};
pub(crate) use reader::read;
pub(crate) use token::{CHARACTER_NAMES, invert_case};
