//! Forms, and the reader and the printer that turn text into them and back.

mod balance;
mod feature;
mod form;
mod pieces;
mod printer;
mod reader;
mod recent;
mod repair;
mod token;

pub use form::{Datum, Form, Forms, List, Literal, Node};
pub use pieces::{Piece, PieceKind, pieces};
pub use reader::{Read, read, read_deep, read_source};
pub use repair::mended_pieces;
pub use token::{CHARACTER_NAMES, invert_case};
