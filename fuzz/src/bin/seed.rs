//! Writes each fuzz target's seed inputs and dictionary into the folder that the argument names.

fn main() -> std::io::Result<()> {
    let folder = std::env::args_os().nth(1).ok_or(std::io::Error::other("usage: seed FOLDER"))?;
    clsl_fuzz::seeds::write(folder.as_ref())
}
