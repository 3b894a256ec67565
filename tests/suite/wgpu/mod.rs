//! What is WebGPU's own. The other modules run their programs in wgpu too.

mod browsers;
mod helpers;
mod language;
mod manual;
mod refusals;
mod reloading;
mod uniform;

use clsl::{Program, Target};
use clsl_runtime::{Error, Library};

fn library(source: &str) -> Library {
    let mut library = Library::new();
    library.load("test.clsl", source).unwrap_or_else(|error| panic!("{error}"));
    library
}

fn compile(source: &str) -> Result<Program, Error> {
    library(source).compile("main", Target::WebGpu)
}
