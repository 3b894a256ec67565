//! Writes the repository's shaders, and the native reports, in the folder of the site that compares them.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use reports::Subjects;

const FOLDERS: [&str; 4] = ["benches", "demos", "examples", "tests"];

/// Adds the shaders at or under `path`, which starts at the root of the repository.
fn gather(path: &str, files: &mut BTreeMap<String, String>) -> io::Result<()> {
    let full = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    if full.is_dir() {
        for entry in fs::read_dir(full)? {
            gather(&format!("{path}/{}", entry?.file_name().display()), files)?;
        }
    } else if path.ends_with(".clsl") {
        files.insert(path.to_owned(), fs::read_to_string(full)?);
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let site = PathBuf::from(env::args_os().nth(1).ok_or("run `cargo xtask wasm`")?);
    let mut files = BTreeMap::new();
    FOLDERS.into_iter().try_for_each(|folder| gather(folder, &mut files))?;
    let files = serde_json::to_string(&files)?;
    let subjects = Subjects::of(&files);
    let named = subjects.names().into_iter().enumerate();
    let reports: Vec<_> = named.map(|(index, name)| (name, subjects.report(index))).collect();
    fs::write(site.join("files.json"), files)?;
    Ok(fs::write(site.join("native.json"), serde_json::to_string(&reports)?)?)
}
