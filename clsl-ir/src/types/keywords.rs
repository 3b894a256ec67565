//! Enums whose variants are written as keywords.

/// An enum whose variants are written as keywords.
pub trait Keywords: Copy + 'static {
    const ALL: &'static [Self];

    /// The keyword without its colon.
    fn name(self) -> &'static str;

    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|variant| variant.name() == name)
    }
}

/// Declares an enum with each variant's keyword.
#[macro_export]
#[doc(hidden)]
macro_rules! __keywords {
    ($(#[$meta:meta])* enum $name:ident { $($(#[$doc:meta])* $variant:ident $text:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum $name { $($(#[$doc])* $variant),* }

        impl $crate::types::Keywords for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),*];

            fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }
        }
    };
}
pub use __keywords as keywords;

macro_rules! public_keywords {
    ($($name:ident)*) => {$(
        impl Keywords for clsl_types::$name {
            const ALL: &'static [Self] = Self::ALL;

            fn name(self) -> &'static str {
                Self::name(self)
            }
        }
    )*};
}

public_keywords!(Layout Stage ImageFormat VertexFormat Step CooperativeUse MeshOutput);

impl Keywords for clsl_types::Access {
    const ALL: &'static [Self] = &[Self::Read, Self::Write, Self::ReadWrite];

    fn name(self) -> &'static str {
        Self::name(self)
    }
}
