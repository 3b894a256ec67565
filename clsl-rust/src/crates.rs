//! The shader libraries that `(import "path" :crate name)` refers to. A library is either a folder or embedded text.

use std::io;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use clsl_base::{Import, words};
use clsl_types::__private::source_parts;
use clsl_types::Source;

/// The folder in a crate that import paths are relative to.
const SHADERS: &str = "shaders";

/// A shader library whose files are on the disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crate {
    /// The prefix of the names of the library's files, such as `shaderlib@0.1.0`.
    pub label: String,
    /// The folder of its `Cargo.toml`.
    pub folder: PathBuf,
}

impl Crate {
    /// The file that an import from this crate names by `path`.
    pub fn file(&self, path: &str) -> PathBuf {
        self.folder.join(SHADERS).join(path)
    }

    /// The name of one of this crate's files in messages. The name does not depend on where the crate is stored, so a
    /// file that two libraries import is recognised as one file.
    pub fn name_of(&self, file: &Path) -> String {
        match file.strip_prefix(&self.folder) {
            Ok(inside) => name_in(&self.label, inside),
            Err(_) => spelled(file),
        }
    }
}

/// Converts a path to the name of a source. The name uses `/` on every system, since names end up in the compiled code.
pub(crate) fn spelled(path: &Path) -> String {
    let text = path.display().to_string();
    // Windows does not accept `/` in a path with this prefix.
    if text.starts_with(r"\\?\") { text } else { text.replace(MAIN_SEPARATOR, "/") }
}

/// The name of the file at `path`, which is relative to the folder of the crate with this label.
fn name_in(label: &str, path: &Path) -> String {
    let mut parts = vec![label.into()];
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if parts.len() > 1 && parts[parts.len() - 1] != ".." => {
                _ = parts.pop()
            }
            other => parts.push(other.as_os_str().to_string_lossy()),
        }
    }
    parts.join("/")
}

/// Finds the crates that imports name.
pub trait CrateFinder: Send + Sync + std::fmt::Debug {
    /// Finds the dependency `name` of a source in `folder`. If that source was itself imported from a crate, `user` is
    /// the library that contains it.
    ///
    /// # Errors
    ///
    /// The same as those of `Resolver::resolve_in_crate`.
    fn find(&self, user: Option<&Crate>, folder: &Path, name: &str) -> io::Result<Crate>;
}

/// One `import`, and the source that it resolved to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The name of the source that contains the import.
    pub importer: String,
    /// The crate name after `:crate`, if there is one.
    pub library: Option<String>,
    /// The path, as it is written.
    pub path: String,
    /// The name of the source that the import loads.
    pub name: String,
}

/// The sources that a shader library exports, including everything that it imports from other crates.
#[derive(Clone, Debug, Default)]
pub struct Bundle {
    /// The library's package and version, as in [`Crate::label`].
    pub label: String,
    /// The name and the text of each source.
    pub texts: Vec<(String, String)>,
    /// Every import in those sources.
    pub links: Vec<Link>,
}

impl Bundle {
    /// The text of the source called `name`.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.texts.iter().find(|(own, _)| own == name).map(|(_, text)| text.as_str())
    }

    /// The source that another crate imports by `path`.
    pub(crate) fn open(&self, path: &str) -> io::Result<Import> {
        let name = name_in(&self.label, &Path::new(SHADERS).join(path));
        if let Some(text) = self.text(&name) {
            return Ok(Import::new(name, text));
        }
        let (start, mut exported) = (format!("{}/{SHADERS}/", self.label), Vec::new());
        for (name, _) in &self.texts {
            exported.extend(name.strip_prefix(&start));
        }
        let help = words::suggest(path, &exported).unwrap_or_else(|| match exported.is_empty() {
            true => "only the `SOURCE` that `export_clsl!` makes has files to import".to_owned(),
            false => {
                let listed =
                    words::join(exported.iter().take(20).map(|path| format!("`{path}`")), "or");
                format!("import {listed}, or add the file to that crate's `export_clsl!`")
            }
        });
        Err(io::Error::new(io::ErrorKind::NotFound, format!("it exports no such file\n{help}")))
    }

    /// Resolves an import in one of the bundle's own sources.
    pub(crate) fn follow(
        &self,
        importer: &str,
        library: Option<&str>,
        path: &str,
    ) -> Option<Import> {
        let is_it = |link: &&Link| {
            link.importer == importer && link.library.as_deref() == library && link.path == path
        };
        let name = &self.links.iter().find(is_it)?.name;
        Some(Import::new(name, self.text(name)?))
    }
}

impl From<Source> for Bundle {
    fn from(source: Source) -> Self {
        let parts = source_parts(source);
        let mut bundle =
            Self { label: parts.label.unwrap_or_default().to_owned(), ..Self::default() };
        for &(name, text) in parts.texts {
            bundle.texts.push((name.to_owned(), text.to_owned()));
        }
        for &(importer, library, path, name) in parts.links {
            let [importer, path, name] = [importer, path, name].map(str::to_owned);
            bundle.links.push(Link { importer, library: library.map(str::to_owned), path, name });
        }
        bundle
    }
}

#[cfg(test)]
mod tests {
    use super::name_in;

    #[test]
    fn a_file_has_one_name_however_its_path_is_spelled() {
        for path in ["shaders/a.clsl", "shaders/./a.clsl", "shaders/lit/../a.clsl"] {
            assert_eq!(name_in("lib@1.0.0", path.as_ref()), "lib@1.0.0/shaders/a.clsl");
        }
        assert_eq!(name_in("lib", "shaders/../../../a.clsl".as_ref()), "lib/../../a.clsl");
    }
}
