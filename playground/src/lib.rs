//! The Rust side of the playground. `docs/playground.md` describes the whole playground.
//!
//! The page sends a request as JSON, and gets JSON back. Each request includes the source that it is about, so the page
//! can stop a worker at any time and send the request to another.

mod editing;
mod examples;
mod exports;
mod items;
mod listings;
mod offsets;
mod picture;
mod session;
mod syntax;

/// The name that messages give the source.
const FILE: &str = "shader.clsl";

/// An error is a message for the user.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
