//! Forms, and the reader and the printer that turn text into them and back.

mod form;
mod printer;
mod reader;
mod recent;
mod token;

pub use form::{Datum, Form, Forms, List, Literal, Node};
pub use reader::{read, read_deep};
pub use token::{CHARACTER_NAMES, invert_case};
