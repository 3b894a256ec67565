//! Forms, and the reader and the printer that turn text into them and back.

mod feature;
mod form;
mod printer;
mod reader;
mod recent;
mod token;

pub use form::{Datum, Form, Forms, List, Literal, Node};
pub use reader::{Read, read, read_deep, read_source};
pub use token::{CHARACTER_NAMES, invert_case};
