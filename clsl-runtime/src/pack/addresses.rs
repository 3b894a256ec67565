//! Packs pointers and slices. The Rust type that one points to is not checked against the shader's type.

use clsl_types::{Pointer, Slice, TypeKind};

use super::{Error, Pack, Part, Raw, Unpack};

impl<T: 'static> Pack for Pointer<T> {
    fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
        match part.kind() {
            TypeKind::Pointer(..) => Raw(*self).write(part, bytes),
            _ => Err(Error::mismatch(part, "a pointer")),
        }
    }
}

impl<T: 'static> Pack for Slice<T> {
    fn write(&self, part: Part<'_>, bytes: &mut [u8]) -> Result<(), Error> {
        match part.kind() {
            TypeKind::Slice(..) => Raw(*self).write(part, bytes),
            _ => Err(Error::mismatch(part, "a slice")),
        }
    }
}

impl<T: 'static> Unpack for Pointer<T> {
    fn read(part: Part<'_>, bytes: &[u8]) -> Result<Self, Error> {
        match part.kind() {
            TypeKind::Pointer(..) => Raw::read(part, bytes).map(|Raw(pointer)| pointer),
            _ => Err(Error::mismatch(part, "read as a pointer")),
        }
    }
}

impl<T: 'static> Unpack for Slice<T> {
    fn read(part: Part<'_>, bytes: &[u8]) -> Result<Self, Error> {
        match part.kind() {
            TypeKind::Slice(..) => Raw::read(part, bytes).map(|Raw(slice)| slice),
            _ => Err(Error::mismatch(part, "read as a slice")),
        }
    }
}

/// The byte range of each of the evaluator's cells for a pointer or a slice at `offset`. Other types give no ranges.
#[cfg(feature = "eval")]
pub(super) fn cells(
    kind: TypeKind<'_>,
    offset: usize,
) -> impl Iterator<Item = std::ops::Range<usize>> {
    let count = match kind {
        TypeKind::Pointer(..) => 1,
        TypeKind::Slice(..) => 3,
        _ => 0,
    };
    [0..8, 8..12, 12..16]
        .into_iter()
        .take(count)
        .map(move |cell| offset + cell.start..offset + cell.end)
}
