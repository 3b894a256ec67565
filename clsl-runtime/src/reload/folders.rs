//! Watches each folder once, for as long as any [`Watch`](super::watch::Watch) needs it.
//!
//! On Windows and macOS, notify keeps something for every call of `watch`, even of the same folder.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use notify::{RecursiveMode, Watcher};

#[derive(Default)]
struct Folder {
    users: usize,
    is_watched: bool,
    /// When the folder was created. A folder that is deleted and created again needs a new watch.
    created: Option<SystemTime>,
}

pub(super) struct Folders<W> {
    watcher: W,
    /// The folders by their canonical paths.
    all: HashMap<PathBuf, Folder>,
}

/// The absolute paths of a file and of what it links to.
pub(super) fn spellings(path: &Path) -> impl Iterator<Item = PathBuf> {
    [std::path::absolute(path).ok(), path.canonicalize().ok()].into_iter().flatten()
}

/// The canonical paths of the folders that hold a file and the target of its link.
pub(super) fn of_file(path: &Path) -> impl Iterator<Item = PathBuf> {
    spellings(path).filter_map(|path| path.parent()?.canonicalize().ok())
}

impl<W: Watcher> Folders<W> {
    pub fn new(watcher: W) -> Self {
        Self { watcher, all: HashMap::new() }
    }

    /// Records that a user of the folders `before` now needs the folders `after` instead.
    pub fn exchange(&mut self, before: &HashSet<PathBuf>, after: &HashSet<PathBuf>) {
        for path in after {
            let folder = self.all.entry(path.clone()).or_default();
            folder.users += 1;
            let created = path.metadata().and_then(|found| found.created()).ok();
            if folder.is_watched && folder.created == created {
                continue;
            } else if folder.is_watched {
                _ = self.watcher.unwatch(path);
            }
            // If watching fails, slow polling takes the place of the events.
            folder.is_watched = self.watcher.watch(path, RecursiveMode::NonRecursive).is_ok();
            folder.created = created;
        }
        for path in before {
            let Some(folder) = self.all.get_mut(path) else { continue };
            folder.users -= 1;
            if folder.users == 0 && self.all.remove(path).is_some_and(|folder| folder.is_watched) {
                _ = self.watcher.unwatch(path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Records the calls that it gets, as `+folder` and `-folder`.
    struct Recorder(Vec<String>);

    impl Watcher for Recorder {
        fn new<F: notify::EventHandler>(_: F, _: notify::Config) -> notify::Result<Self> {
            Ok(Self(Vec::new()))
        }

        fn watch(&mut self, path: &Path, _: RecursiveMode) -> notify::Result<()> {
            self.0.push(format!("+{}", path.display()));
            Ok(())
        }

        fn unwatch(&mut self, path: &Path) -> notify::Result<()> {
            self.0.push(format!("-{}", path.display()));
            Ok(())
        }

        fn kind() -> notify::WatcherKind {
            notify::WatcherKind::NullWatcher
        }
    }

    #[test]
    fn a_folder_is_watched_once_until_its_last_user_leaves() {
        let mut folders = Folders::new(Recorder(Vec::new()));
        let set = |names: &str| names.split_whitespace().map(PathBuf::from).collect();
        for (before, after, calls) in [
            ("", "a", "+a"),
            ("a", "a", ""),
            ("", "a b", "+b"),
            ("a", "", ""),
            ("a b", "b", "-a"),
            ("b", "", "-b"),
        ] {
            folders.exchange(&set(before), &set(after));
            assert_eq!(std::mem::take(&mut folders.watcher.0).join(" "), calls);
        }
    }
}
