//! Writes each target's first inputs and its dictionary into the folder that it is given.

fn main() -> std::io::Result<()> {
    let folder = std::env::args_os().nth(1).ok_or(std::io::Error::other("usage: seed FOLDER"))?;
    clsl_fuzz::seeds::write(folder.as_ref())
}
