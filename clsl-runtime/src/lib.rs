//! The clsl shader compiler at run time.
