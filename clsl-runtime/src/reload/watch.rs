//! Waits until the contents of some files change.
//!
//! Editors save by writing a file, by renaming another file over it, or by renaming it away. So this
//! module watches folders, and an event only prompts it to compare the files' contents. It also polls
//! slowly, for file systems that send no events.
//!
//! An event about any other file is ignored. That file may be an editor's temporary copy, and Windows would refuse to
//! rename it over a source that is being read.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};
use std::{fs, thread};

use notify::{Event, RecommendedWatcher};

use super::folders::{self, Folders};

/// How long a file must stay as it is for its save to count as finished.
const SETTLED: Duration = Duration::from_millis(5);
/// How long a file may be missing or empty in the middle of a save.
const GAP: Duration = Duration::from_millis(100);
const CLOCK: Duration = Duration::from_millis(500);

/// Files, each with its bytes if it could be read.
pub type Contents = Vec<(PathBuf, Option<Vec<u8>>)>;

enum Signal {
    /// Something has happened to these paths. An empty list means that any path may be affected.
    Look(Vec<PathBuf>),
    Stop,
}

/// The single watcher that all reloaders share, since Linux allows a user only 128 watchers.
struct Hub {
    folders: Option<Folders<RecommendedWatcher>>,
    listeners: Arc<Mutex<Vec<Sender<Signal>>>>,
}

impl Hub {
    fn shared() -> Arc<Mutex<Self>> {
        static HUB: Mutex<Weak<Mutex<Hub>>> = Mutex::new(Weak::new());
        let mut weak = HUB.lock().unwrap_or_else(PoisonError::into_inner);
        let hub = weak.upgrade().unwrap_or_else(|| Arc::new(Mutex::new(Self::new())));
        *weak = Arc::downgrade(&hub);
        hub
    }

    fn new() -> Self {
        let listeners = Arc::<Mutex<Vec<Sender<Signal>>>>::default();
        let told = Arc::clone(&listeners);
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Ignore access events, which our own reads cause too.
            if !event.as_ref().is_ok_and(|event| event.kind.is_access()) {
                let paths = event.map(|event| event.paths).unwrap_or_default();
                let mut told = told.lock().unwrap_or_else(PoisonError::into_inner);
                told.retain(|listener| listener.send(Signal::Look(paths.clone())).is_ok());
            }
        });
        Self { folders: watcher.ok().map(Folders::new), listeners }
    }
}

/// Waits for files to change.
pub struct Watch {
    hub: Arc<Mutex<Hub>>,
    signals: Receiver<Signal>,
    contents: Contents,
    /// The folders that the hub watches for this `Watch`.
    folders: HashSet<PathBuf>,
    /// The name of each file, and of each folder on the way to one, in lower case.
    names: HashSet<OsString>,
    /// Whether the next wait must end whatever the files contain.
    is_forgotten: bool,
}

/// Ends the wait of its [`Watch`] when it is dropped.
#[derive(Debug)]
pub struct Stop(Sender<Signal>);

impl Drop for Stop {
    fn drop(&mut self) {
        _ = self.0.send(Signal::Stop);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.follow(Vec::new());
    }
}

impl Watch {
    /// Creates a watch that follows no file yet.
    pub fn new() -> (Self, Stop) {
        let (hub, (sender, signals)) = (Hub::shared(), mpsc::channel());
        let listeners = Arc::clone(&hub.lock().unwrap_or_else(PoisonError::into_inner).listeners);
        listeners.lock().unwrap_or_else(PoisonError::into_inner).push(sender.clone());
        (
            Self {
                hub,
                signals,
                contents: Vec::new(),
                folders: HashSet::new(),
                names: HashSet::new(),
                is_forgotten: false,
            },
            Stop(sender),
        )
    }

    /// From now on, waits for these files to differ from these contents.
    pub fn follow(&mut self, contents: Contents) {
        let folders = contents.iter().flat_map(|(path, _)| folders::of_file(path)).collect();
        if let Some(all) = &mut self.hub.lock().unwrap_or_else(PoisonError::into_inner).folders {
            all.exchange(&self.folders, &folders);
        }
        self.folders = folders;
        self.names.clear();
        for path in contents.iter().flat_map(|(path, _)| folders::spellings(path)) {
            self.names.extend(path.iter().map(OsStr::to_ascii_lowercase));
        }
        (self.contents, self.is_forgotten) = (contents, false);
    }

    /// Makes the next wait end even if the files go back to what they were.
    pub fn forget(&mut self) {
        self.is_forgotten = true;
    }

    fn read(&self) -> Vec<Option<Vec<u8>>> {
        self.contents.iter().map(|(path, _)| fs::read(path).ok()).collect()
    }

    /// Whether any file differs now.
    pub fn has_changed(&self) -> bool {
        !self.read().iter().eq(self.contents.iter().map(|(_, bytes)| bytes))
    }

    /// Waits until a file changes. Returns false once the watch is told to stop.
    pub fn wait_for_change(&self) -> bool {
        while !self.is_forgotten && !self.has_changed() {
            if !self.wait_for_prompt() {
                return false;
            }
        }
        self.settle();
        true
    }

    /// Waits for an event about the watched files, or for the next poll. Returns false once the watch is told to stop.
    fn wait_for_prompt(&self) -> bool {
        let deadline = Instant::now() + CLOCK;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            match self.signals.recv_timeout(left) {
                Ok(Signal::Look(paths)) if !self.is_concerned(&paths) => {}
                Ok(Signal::Look(_)) | Err(RecvTimeoutError::Timeout) => break,
                Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return false,
            }
        }
        !self.signals.try_iter().any(|signal| matches!(signal, Signal::Stop))
    }

    fn is_concerned(&self, paths: &[PathBuf]) -> bool {
        let mut names = paths.iter().filter_map(|path| path.file_name());
        paths.is_empty() || names.any(|name| self.names.contains(&name.to_ascii_lowercase()))
    }

    fn settle(&self) {
        let mut before = self.read();
        for _ in 0..GAP.as_millis() / SETTLED.as_millis() {
            thread::sleep(SETTLED);
            let now = self.read();
            let is_blank = |bytes: &Option<Vec<u8>>| bytes.as_ref().is_none_or(Vec::is_empty);
            let emptied = now
                .iter()
                .zip(&self.contents)
                .any(|(now, (_, then))| is_blank(now) && !is_blank(then));
            if now == before && !emptied {
                return;
            }
            before = now;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_editors_draft_prompts_no_look() {
        let (mut watch, _stop) = Watch::new();
        watch.follow(vec![("shaders/Sky.clsl".into(), None)]);
        for (paths, is_concerned) in [
            ("shaders/Sky.clsl.tmp", false),
            ("shaders/Sky.clsl.tmp shaders/Sky.clsl", true),
            ("SHADERS/SKY.CLSL", true),
            ("shaders", true),
            ("", true),
        ] {
            let paths: Vec<_> = paths.split_whitespace().map(PathBuf::from).collect();
            assert_eq!(watch.is_concerned(&paths), is_concerned, "{paths:?}");
        }
    }
}
