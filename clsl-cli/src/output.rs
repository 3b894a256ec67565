//! Names output files, and writes them so that a failure leaves the old ones as they were.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::messages::Failure;

/// A Lisp name as the start of a file name on any system. What some system would refuse or
/// misread, such as the `/` in `light/sun`, is escaped as in a URL.
pub fn file_stem(name: &str) -> String {
    let mut stem = String::new();
    for character in name.chars() {
        // Some systems take `A` and `a` for one letter.
        let plain =
            (character.is_alphanumeric() && !character.is_uppercase()) || "-_+".contains(character);
        if plain && !(stem.is_empty() && is_windows_device(name)) {
            stem.push(character);
        } else {
            stem.extend(character.to_string().bytes().map(|byte| format!("%{byte:02X}")));
        }
    }
    stem
}

fn is_windows_device(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'1'..=b'9']
            | [b'l', b'p', b't', b'1'..=b'9']
    )
}

/// Prints to stdout. A reader that has seen enough, as `head` has, is no failure.
pub fn print(text: &str) -> Result<(), Failure> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.map_err(Failure::of_file("write", Path::new("standard output"))),
    }
}

/// Writes one file, so that no viewer sees half of it.
pub fn write(path: &Path, bytes: Vec<u8>) -> Result<(), Failure> {
    // Renaming would replace a link or a device.
    let is_plain = path.symlink_metadata().map_or(true, |found| found.is_file());
    match path.parent().zip(path.file_name().and_then(|name| name.to_str())).filter(|_| is_plain) {
        Some((folder, name)) => write_all(folder, &[(name.to_owned(), bytes)]),
        None => fs::write(path, bytes).map_err(Failure::of_file("write", path)),
    }
}

/// Writes every file beside its place, and only then moves each there.
pub fn write_all(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<(), Failure> {
    fs::create_dir_all(folder).map_err(Failure::of_file("make the folder", folder))?;
    let mut drafts = Drafts(Vec::new());
    for (index, (name, bytes)) in files.iter().enumerate() {
        let path = folder.join(name);
        if path.is_dir() {
            return Err(Failure::Other(format!(
                "cannot write `{}`: it is a folder",
                path.display()
            )));
        }
        let draft = folder.join(format!(".{name}.{}", std::process::id()));
        drafts.0.push(draft);
        fs::write(&drafts.0[index], bytes).map_err(Failure::of_file("write", &path))?;
    }
    drafts.0.iter().zip(files).try_for_each(|(draft, (name, _))| {
        let path = folder.join(name);
        fs::rename(draft, &path).map_err(Failure::of_file("write", &path))
    })
}

/// Files that must not outlive the build.
struct Drafts(Vec<PathBuf>);

impl Drop for Drafts {
    fn drop(&mut self) {
        for draft in &self.0 {
            // After a success it has been moved already.
            let _ = fs::remove_file(draft);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::file_stem;

    #[test]
    fn a_stem_is_one_plain_name() {
        assert_eq!(file_stem("lit-mesh"), "lit-mesh");
        assert_eq!(file_stem("../up?"), "%2E%2E%2Fup%3F");
        assert_eq!(file_stem("aux"), "%61ux");
    }
}
