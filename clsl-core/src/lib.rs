//! The clsl shader compiler.
