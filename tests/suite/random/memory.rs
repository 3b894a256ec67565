//! The buffer and the shared variable in which some of a program's variables lie.
//!
//! Each is an array with a struct for each invocation, and that has a slot for each composite type.

use super::types::{COMPOSITES, Type};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Memory {
    Buffer,
    Shared,
}

/// More than the bytes of one invocation's struct in the buffer.
pub const MOST_BYTES: usize = 256;

impl Memory {
    pub const ALL: [Self; 2] = [Self::Buffer, Self::Shared];

    fn holds(self, ty: Type) -> bool {
        self == Self::Shared || !ty.holds(Type::Bool)
    }

    /// The invocation's own place for a value of the type, if this memory can hold one.
    pub fn place(self, ty: Type) -> Option<String> {
        let id = if self == Self::Buffer { "global" } else { "local" };
        let own = format!("(aref {self:?}-cells (x ({id}-invocation-id)))");
        self.holds(ty).then(|| format!("({self:?}-slots-{} {own})", ty.word()))
    }

    /// The definition of the struct.
    pub fn definition(self) -> String {
        let types = COMPOSITES.into_iter().filter(|ty| self.holds(*ty));
        let slots: String = types.map(|ty| format!(" ({} {ty})", ty.word())).collect();
        format!("(define-struct {self:?}-slots{slots})\n")
    }
}
