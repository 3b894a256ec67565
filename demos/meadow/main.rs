//! A small renderer in wgpu, whose shaders import two library crates.
//!
//! A compute pass culls each mesh's copies into an indirect draw. Then come a shadow pass, a lit pass
//! with variants, and a tone map. Save any shader, a library's too, and the window shows the change.
//! The space bar chooses the next tone map. Given the name of a PNG, it draws that and opens no window.

mod gpu;
mod meshes;
mod picture;
mod renderer;
mod scene;
mod window;

mod shaders {
    clsl::include_clsl!(
        #![target(webgpu)]
        #![clip_space(y_up)]
        #![programs = PROGRAMS]
        "meadow/shaders/cull.clsl",
        "meadow/shaders/surfaces.clsl",
        "meadow/shaders/pictures.clsl"
    );
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const WIDTH: u32 = 1024;
const HEIGHT: u32 = 640;

fn main() -> Result<()> {
    match std::env::args_os().nth(1) {
        Some(path) => picture::save(path.as_ref()),
        None => window::run(),
    }
}
