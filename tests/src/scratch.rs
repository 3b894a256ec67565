//! Crates that a test writes and then builds with cargo, as a user would.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// A folder that holds a separate cargo workspace. All such workspaces share one target folder, so that clsl is built
/// only once for them.
pub struct Scratch {
    root: PathBuf,
    target: PathBuf,
}

/// What cargo printed.
pub struct Printed {
    /// Whether cargo succeeded.
    pub success: bool,
    /// Its standard output.
    pub output: String,
    /// Its standard error.
    pub messages: String,
}

impl Printed {
    /// Fails the test, with cargo's messages, unless cargo succeeded.
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert!(self.success, "cargo failed:\n{}{}", self.messages, self.output);
        self
    }
}

/// The root of clsl's own workspace.
fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are in a workspace")
}

impl Scratch {
    /// Empties the folder `name` under `temporary`, which is a test's `CARGO_TARGET_TMPDIR`.
    pub fn new(temporary: &str, name: &str) -> Self {
        let root = Path::new(temporary).join(name);
        if root.exists() {
            fs::remove_dir_all(&root).expect("the old folder should be removed");
        }
        let scratch = Self { root, target: Path::new(temporary).join("scratch-target") };
        // Use the main workspace's dependency versions, since those are available offline.
        let versions = fs::read(checkout().join("Cargo.lock")).expect("there is a lock file");
        scratch.write("Cargo.lock", versions);
        scratch
    }

    /// Where `file` is.
    pub fn path(&self, file: &str) -> PathBuf {
        self.root.join(file)
    }

    /// Writes `file`, and makes its folders.
    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap_or(&self.root)).expect("a folder should be made");
        fs::write(path, contents).expect("the file should be written");
        self
    }

    /// Copies all that is in the folder `from` into `folder`.
    pub fn copy(&self, from: &Path, folder: &str) -> &Self {
        for entry in fs::read_dir(from).expect("the folder should be read").flatten() {
            let inner = format!("{folder}/{}", entry.file_name().to_string_lossy());
            match fs::read(entry.path()) {
                Ok(bytes) => self.write(&inner, bytes),
                Err(_) => self.copy(&entry.path(), &inner),
            };
        }
        self
    }

    /// Writes the workspace's manifest, whose members are the folders in `crates`.
    pub fn workspace(&self) -> &Self {
        let manifest = "[workspace]\nresolver = '3'\nmembers = ['crates/*']\n\
                        [profile.dev]\ndebug = false\nincremental = false\n";
        self.write("Cargo.toml", manifest)
    }

    /// Writes the manifest of `crates/NAME`. In `dependencies`, `CHECKOUT` stands for clsl's folder.
    pub fn member(&self, name: &str, edition: u32, dependencies: &str) -> &Self {
        let dependencies = dependencies.replace("CHECKOUT", &checkout().to_string_lossy());
        let manifest = format!(
            "[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '{edition}'\n[dependencies]\n{dependencies}\n"
        );
        self.write(&format!("crates/{name}/Cargo.toml"), manifest)
    }

    /// Runs cargo in `folder`.
    pub fn cargo(&self, folder: &str, arguments: &[&str]) -> Printed {
        let result = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
            .args(arguments)
            .current_dir(self.path(folder))
            .env("CARGO_TARGET_DIR", &self.target)
            .envs([("CARGO_NET_OFFLINE", "true"), ("CARGO_TERM_COLOR", "never")])
            .output()
            .expect("cargo should run");
        let [output, messages] = [result.stdout, result.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Printed { success: result.status.success(), output, messages }
    }
}
