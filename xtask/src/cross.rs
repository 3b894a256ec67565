//! Makes cargo commands that build for another system.
//!
//! If the toolchain has the system's standard library, from `rustup target add`, that library is used. Otherwise the
//! library is built once from source, and kept in the tools' folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, output, succeed, tools};

/// A system that the tasks build for.
#[derive(Clone, Copy)]
pub enum System {
    Browser,
    Windows,
}

impl System {
    /// Rust's name for the system.
    pub fn triple(self) -> &'static str {
        match self {
            Self::Browser => "wasm32-unknown-unknown",
            Self::Windows => "x86_64-pc-windows-gnu",
        }
    }

    /// The features that Rust's own releases give its standard library.
    fn std_features(self) -> &'static str {
        match self {
            Self::Browser => "panic-unwind,compiler-builtins-mem",
            Self::Windows => "panic-unwind,backtrace",
        }
    }

    /// The cargo argument that passes these flags to rustc when building for the system.
    pub fn rustflags(self, flags: &[&str]) -> String {
        format!("--config=target.{}.rustflags={}", self.triple(), jzon::stringify(flags))
    }

    /// The folder of its standard library in a sysroot.
    fn libraries(self, sysroot: &Path) -> PathBuf {
        sysroot.join("lib/rustlib").join(self.triple()).join("lib")
    }

    /// A command for `cargo VERB --target …`.
    pub fn cargo(self, verb: &str) -> Result<Command> {
        let mut command = Command::new(crate::cargo_program());
        command.current_dir(crate::root()).args([verb, "--target", self.triple()]);
        if !self.libraries(&tools::sysroot()?).is_dir() {
            let sysroot = self.provide_sysroot()?;
            command.arg(self.rustflags(&["--sysroot", &sysroot.to_string_lossy()]));
            // Either of these variables would override that flag.
            command.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
        }
        Ok(command)
    }

    /// Returns a sysroot that holds only the system's standard library, and builds it first if necessary.
    fn provide_sysroot(self) -> Result<PathBuf> {
        let about = output(tools::rustc().arg("-vV"))?;
        let release = about.lines().find_map(|line| line.strip_prefix("release: "));
        let release = release.ok_or("`rustc -vV` names no release")?;
        let sysroot = tools::apart(&format!("std-{release}-{}", self.triple()))?;
        let libraries = self.libraries(&sysroot);
        if libraries.is_dir() {
            return Ok(sysroot);
        }
        let help = |error| format!("{error}\nhelp: run `rustup target add {}`", self.triple());
        let source = tools::rust_source(release).map_err(help)?;
        eprintln!("building the standard library in {}", sysroot.display());
        let build = sysroot.join("build");
        succeed(
            Command::new(crate::cargo_program())
                .args(["build", "--quiet", "--release", "--locked", "--target", self.triple()])
                .args(["--features", self.std_features(), "--manifest-path"])
                .arg(source.join("sysroot/Cargo.toml"))
                .arg("--target-dir")
                .arg(&build)
                // The standard library uses unstable features, and must hide its own dependencies.
                .env("RUSTC_BOOTSTRAP", "1")
                .env("RUSTFLAGS", "-Zforce-unstable-if-unmarked -Cembed-bitcode=yes")
                .env_remove("CARGO_ENCODED_RUSTFLAGS"),
        )
        .map_err(help)?;
        fs::create_dir_all(libraries.parent().unwrap_or(&sysroot))?;
        fs::rename(build.join(self.triple()).join("release/deps"), libraries)?;
        fs::remove_dir_all(build)?;
        Ok(sysroot)
    }
}
