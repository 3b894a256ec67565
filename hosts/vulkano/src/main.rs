//! A textured triangle, drawn by vulkano. It opens a window, or with `--png FILE` draws one frame to a file.

mod gpu;
mod offscreen;
mod triangle;
mod window;

use std::env;
use std::error::Error;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    match &env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => window::run(),
        [option, file] if option == "--png" => offscreen::draw(file.as_ref()),
        _ => Err("usage: clsl-host-vulkano [--png FILE]".into()),
    }
}
