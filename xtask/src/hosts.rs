//! Builds the demos under `hosts`, and has each draw a picture on the software driver.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Result, cargo_program, root, tools};

/// A picture counts as blank if it has fewer colors than this, or if less than `LEAST_PERCENT_DRAWN` percent of it
/// differs from its most common color.
const LEAST_COLORS: usize = 8;
const LEAST_PERCENT_DRAWN: usize = 2;

/// Checks the demos that are named, or all of them.
pub fn check(names: &[OsString]) -> Result<()> {
    let all = demos()?;
    if let Some(unknown) = names.iter().find(|name| !all.contains(name)) {
        let known: Vec<_> = all.iter().map(|name| name.to_string_lossy()).collect();
        return Err(format!(
            "no demo is called `{}`: there are {}",
            unknown.display(),
            known.join(", ")
        )
        .into());
    }
    let pictures = root().join("out/hosts");
    fs::create_dir_all(&pictures)?;
    for name in if names.is_empty() { &all } else { names } {
        let (folder, picture) =
            (root().join("hosts").join(name), pictures.join(name).with_extension("png"));
        let program = build(&folder)?;
        // A demo that writes nothing must not pass on an earlier run's picture.
        File::create(&picture)?;
        let mut demo = tools::command(program.as_os_str())?;
        // Bevy finds its assets by this variable, which `cargo run` would set.
        demo.current_dir(&folder).env("CARGO_MANIFEST_DIR", &folder).arg("--png").arg(&picture);
        if !demo.status()?.success() {
            return Err(format!("the demo `{}` failed", name.display()).into());
        }
        check_picture(&picture).map_err(|error| format!("{}: {error}", picture.display()))?;
        println!("drew {}", picture.display());
    }
    Ok(())
}

/// The folders under `hosts` that hold a crate with a `src/main.rs`.
fn demos() -> Result<Vec<OsString>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(root().join("hosts"))? {
        let entry = entry?;
        if entry.path().join("src/main.rs").is_file() {
            names.push(entry.file_name());
        }
    }
    names.sort();
    Ok(names)
}

/// A cargo command for the crate in `folder`, which uses the target folder that the demos share.
pub fn cargo(folder: &Path) -> Command {
    let mut command = Command::new(cargo_program());
    command.current_dir(folder).env("CARGO_TARGET_DIR", root().join("target/hosts"));
    command.env("CARGO_PROFILE_DEV_DEBUG", "false");
    command
}

/// Builds the crate in `folder`, which must have no warnings, and returns the path of its executable.
pub fn build(folder: &Path) -> Result<PathBuf> {
    let output =
        cargo(folder).args(["build", "--message-format=json"]).stderr(Stdio::inherit()).output()?;
    let (mut program, mut is_clean) = (None, output.status.success());
    for line in String::from_utf8(output.stdout)?.lines() {
        let message = jzon::parse(line)?;
        if let Some(text) = message["message"]["rendered"].as_str() {
            eprint!("{text}");
            is_clean = false;
        }
        program = message["executable"].as_str().map(PathBuf::from).or(program);
    }
    let program = program.filter(|_| is_clean);
    program.ok_or_else(|| format!("{} did not build without warnings", folder.display()).into())
}

fn check_picture(path: &Path) -> Result<()> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let mut bytes = vec![0; reader.output_buffer_size().ok_or("the picture is too large")?];
    let frame = reader.next_frame(&mut bytes)?;
    match is_blank(bytes[..frame.buffer_size()].chunks(frame.color_type.samples())) {
        true => Err("the picture is blank".into()),
        false => Ok(()),
    }
}

fn is_blank<'a>(pixels: impl ExactSizeIterator<Item = &'a [u8]>) -> bool {
    let (total, mut counts) = (pixels.len(), HashMap::<_, usize>::new());
    pixels.for_each(|pixel| *counts.entry(pixel).or_default() += 1);
    let drawn = total - counts.values().max().unwrap_or(&0);
    counts.len() < LEAST_COLORS || 100 * drawn < LEAST_PERCENT_DRAWN * total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_needs_several_colors_over_some_of_its_area() {
        let blank = |color: fn(u32) -> u32| {
            let pixels: Vec<_> = (0..1000).map(|at| color(at) as u8).collect();
            is_blank(pixels.chunks(1))
        };
        assert!(blank(|_| 7) && blank(|at| at % 2) && blank(|at| at.min(10)));
        assert!(!blank(|at| at.min(100)));
    }
}
