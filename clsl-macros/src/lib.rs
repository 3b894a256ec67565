//! The procedural macros of clsl.
