//! Users' crates, built with cargo.

mod files;
mod first_build;
mod libraries;
mod lints;
mod reloading;
mod sharing;

use clsl_tests::Scratch;

fn workspace(name: &str) -> Scratch {
    let scratch = Scratch::new(env!("CARGO_TARGET_TMPDIR"), name);
    scratch.workspace();
    scratch
}
