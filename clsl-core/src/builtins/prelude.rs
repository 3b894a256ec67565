//! The built-ins that are written in clsl. Each file is read when a program first needs it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Prelude {
    Numbers,
    Complex,
    Pairs,
    /// Read one definition at a time, from [`super::glam`].
    Glam,
}

impl Prelude {
    /// The prelude's file name, for messages, and its text.
    pub fn source(self) -> (&'static str, &'static str) {
        match self {
            Self::Numbers => ("<clsl>/numbers.clsl", include_str!("prelude/numbers.clsl")),
            Self::Complex => ("<clsl>/complex.clsl", include_str!("prelude/complex.clsl")),
            Self::Pairs => ("<clsl>/pairs.clsl", include_str!("prelude/pairs.clsl")),
            Self::Glam => ("<clsl>/glam.clsl", ""),
        }
    }

    /// Whether the prelude's arithmetic depends on exact rounding errors, so that a driver must not
    /// fuse or reorder it.
    pub fn is_precise(self) -> bool {
        self == Self::Pairs
    }
}
