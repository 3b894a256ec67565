//! Names output files, and writes them so that a failure leaves the old ones as they were.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf, Prefix};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::messages::Failure;

/// Whether the reader of stdout or of stderr has closed its pipe.
static IS_CUT_OFF: AtomicBool = AtomicBool::new(false);

/// Whether the system's usual file system is case-insensitive.
const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// Converts a Lisp name to a file name stem that is valid on any system. Characters that some system would reject or
/// misread, such as the `/` in `light/sun`, are escaped as in a URL.
pub fn file_stem(name: &str) -> String {
    let mut stem = String::new();
    for character in name.chars() {
        // Escape upper-case letters too, since some file systems are case-insensitive.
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

pub fn is_cut_off() -> bool {
    IS_CUT_OFF.load(Ordering::Relaxed)
}

/// Ignores a broken pipe in the outcome of printing. A reader that stops early, as `head` does, is not a failure.
pub fn unless_cut_off(outcome: io::Result<()>) -> io::Result<()> {
    if outcome.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        IS_CUT_OFF.store(true, Ordering::Relaxed);
        return Ok(());
    }
    outcome
}

/// Prints to stdout.
pub fn print(text: &str) -> Result<(), Failure> {
    unless_cut_off(io::stdout().write_all(text.as_bytes()))
        .map_err(Failure::of_file("write", Path::new("standard output")))
}

/// Whether two paths lead to one plain file, by any kind of link.
fn is_same_file(a: &Path, b: &Path) -> bool {
    // The comparison opens both paths, which would disturb a pipe, so check for plain files first.
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// Whether writing to one path would overwrite what was written to the other.
pub fn collide(a: &Path, b: &Path) -> bool {
    let place = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        let folder = path.parent()?;
        let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.into());
        let place = folder.join(path.file_name()?).into_os_string();
        Some(if IGNORES_CASE { place.to_string_lossy().to_lowercase().into() } else { place })
    };
    is_same_file(a, b) || (!a.exists() && place(a) == place(b))
}

/// Refuses an output that is one of the `sources`, a folder, or a read-only file.
pub fn check(path: &Path, sources: &[PathBuf]) -> Result<(), Failure> {
    let source = sources.iter().find(|source| is_same_file(source, path));
    let reason = match (source, path.metadata()) {
        (Some(source), _) => format!("it is the source `{}`", source.display()),
        (_, Ok(found)) if found.is_dir() => "it is a folder".to_owned(),
        (_, Ok(found)) if found.permissions().readonly() => "it is read-only".to_owned(),
        _ => return Ok(()),
    };
    Err(Failure::Other(format!("cannot write `{}`: {reason}", path.display())))
}

/// Writes one file that has passed [`check`], so that no viewer sees half of it.
pub fn write(path: &Path, bytes: Vec<u8>) -> Result<(), Failure> {
    if is_device(path) {
        let written = fs::File::options()
            .write(true)
            .open(path)
            .and_then(|mut device| device.write_all(&bytes));
        return written.map_err(Failure::of_file("write", path));
    }
    // Renaming would replace a link or a device.
    let is_plain = path.symlink_metadata().map_or(true, |found| found.is_file());
    match path.parent().zip(path.file_name().and_then(|name| name.to_str())).filter(|_| is_plain) {
        Some((folder, name)) => write_all(folder, &[(name.to_owned(), bytes)]),
        None => fs::write(path, bytes).map_err(Failure::of_file("write", path)),
    }
}

/// Whether Windows takes `path` for a device, as it does `nul`, or for a pipe.
fn is_device(path: &Path) -> bool {
    let path = std::path::absolute(path).unwrap_or_default();
    let first = path.components().next();
    matches!(first, Some(Component::Prefix(start)) if matches!(start.kind(), Prefix::DeviceNS(_)))
}

/// Writes every file to a draft beside its destination, and only then renames the drafts. Each file
/// must have passed [`check`].
pub fn write_all(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<(), Failure> {
    fs::create_dir_all(folder).map_err(Failure::of_file("make the folder", folder))?;
    let mut drafts = Drafts(Vec::new());
    for (index, (name, bytes)) in files.iter().enumerate() {
        let path = folder.join(name);
        let draft = folder.join(format!(".{name}.{}", std::process::id()));
        drafts.0.push(draft);
        write_draft(&drafts.0[index], &path, bytes).map_err(Failure::of_file("write", &path))?;
    }
    drafts.0.iter().zip(files).try_for_each(|(draft, (name, _))| {
        let path = folder.join(name);
        replace(draft, &path).map_err(Failure::of_file("write", &path))
    })
}

/// Renames a draft to its destination. Windows refuses that while a viewer has the old file open, but may still allow
/// the file to be overwritten.
fn replace(draft: &Path, path: &Path) -> io::Result<()> {
    match fs::rename(draft, path) {
        Err(_) if cfg!(windows) && path.is_file() => fs::write(path, fs::read(draft)?),
        outcome => outcome,
    }
}

/// Writes a file with the permissions of the one that it will replace.
fn write_draft(draft: &Path, replaced: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = fs::File::create(draft)?;
    if let Ok(old) = replaced.metadata()
        && old.permissions() != file.metadata()?.permissions()
    {
        file.set_permissions(old.permissions())?;
    }
    file.write_all(bytes)
}

/// Files that must not outlive the build.
struct Drafts(Vec<PathBuf>);

impl Drop for Drafts {
    fn drop(&mut self) {
        for draft in &self.0 {
            // After a successful build the draft has already been moved, so ignore the error.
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
