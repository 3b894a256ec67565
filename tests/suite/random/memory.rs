//! The buffer and the shared variable in which some of a program's variables lie.
//!
//! Each is an array with a struct for each invocation, and that has a slot for each composite type
//! that the programs keep there.

use super::types::{Type, all_composites};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Memory {
    Buffer,
    Shared,
}

/// More than the bytes of one invocation's struct in the buffer.
pub const MOST_BYTES: usize = 256;

impl Memory {
    pub const ALL: [Self; 2] = [Self::Buffer, Self::Shared];

    /// Not every API has small numbers in a buffer.
    fn holds(self, ty: Type) -> bool {
        self == Self::Shared || !(ty.holds(Type::Bool) || ty.is_small())
    }

    /// The invocation's own place for a value of the type, if this memory can hold one.
    pub fn place(self, ty: Type) -> Option<String> {
        let id = if self == Self::Buffer { "global" } else { "local" };
        let own = format!("(aref {self:?}-cells (x ({id}-invocation-id)))");
        self.holds(ty).then(|| format!("({self:?}-slots-{} {own})", ty.word()))
    }

    /// The definition of the struct, for the text of some programs.
    pub fn definition(self, programs: &str) -> String {
        let is_used = |ty: &Type| programs.contains(&format!("({self:?}-slots-{} ", ty.word()));
        let types = all_composites().filter(is_used).chain([Type::Uint]);
        let slots: String = types.map(|ty| format!(" ({} {ty})", ty.word())).collect();
        format!("(define-struct {self:?}-slots{slots})\n")
    }
}
