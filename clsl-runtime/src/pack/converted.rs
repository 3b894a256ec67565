//! Packs and reads the types that implement `Convert`, such as glam's.
//!
//! Such a type converts to any field that `Holds` its plain numbers. So `AnyField` poses as that field, and
//! passes the numbers on to their own `Pack` and `Unpack`.

use bytemuck::Zeroable;
use clsl_types::{Convert, Holds};

use super::{Error, Pack, Part, Unpack};

/// A field type that claims to hold any plain type, in order to capture or supply the numbers.
pub struct AnyField<'a>(Direction<'a>);

enum Direction<'a> {
    /// These numbers are to be written.
    Write(Box<dyn Pack>),
    /// Numbers are to be read from a part of some bytes. Any error is stored in the `Option`.
    Read(Part<'a>, &'a [u8], &'a mut Option<Error>),
}

impl<Plain: Pack + Unpack + Zeroable + 'static> Holds<Plain> for AnyField<'_> {
    fn from_plain(plain: Plain) -> Self {
        Self(Direction::Write(Box::new(plain)))
    }

    /// A conversion cannot report failure, so after an error this returns zeros, and the converted value is discarded.
    fn into_plain(self) -> Plain {
        let Direction::Read(part, bytes, failure) = self.0 else { return Plain::zeroed() };
        Plain::read(part, bytes).unwrap_or_else(|error| {
            *failure = Some(error);
            Plain::zeroed()
        })
    }
}

#[diagnostic::do_not_recommend]
impl<T: for<'a> Convert<AnyField<'a>> + Clone> Pack for T {
    fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
        match self.clone().to_field().0 {
            Direction::Write(plain) => plain.write(part, bytes),
            Direction::Read(..) => Err(Error::mismatch(part, "a value that gave no numbers")),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: for<'a> Convert<AnyField<'a>>> Unpack for T {
    fn read(part: Part<'_>, bytes: &[u8]) -> Result<Self, Error> {
        let mut failure = None;
        let value = T::from_field(AnyField(Direction::Read(part, bytes, &mut failure)));
        failure.map_or(Ok(value), Err)
    }
}
