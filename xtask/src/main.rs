//! Tasks for working on clsl.

fn main() {}
