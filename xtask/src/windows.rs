//! Builds the tests that touch files and processes for Windows, and runs them under Wine.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use crate::cross::System;
use crate::{Result, root, run, succeed, tools};

const LINKER: &str = "x86_64-w64-mingw32-gcc";

/// The programs that the system must have.
const PROGRAMS: [&str; 3] = [LINKER, "wine", "xvfb-run"];

/// The packages whose tests run.
const PACKAGES: [&str; 3] = ["clsl-cli", "clsl-rust", "clsl-runtime"];

/// The tests that cannot run under Wine.
const LEFT_OUT: [&str; 5] = [
    // These need builds of `spirv-dis` and of cargo for Windows.
    "it_prints_what_spirv_dis_prints",
    "cargo_finds_the_crate_of_an_import",
    "inline_code_sees_crates",
    // These choose a driver through Khronos's loader, and Wine has a loader of its own.
    "a_portability_driver_is_found",
    "with_no_driver_the_default_device_is_the_cpu",
];

/// The source of a replacement for the DLL that Rust's standard library gets its random numbers from. Wine 8 lacks that
/// DLL.
const RANDOM_LIBRARY: &str = "\
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
";

/// Runs the tests, with `arguments` for their harness.
pub fn test(arguments: &[OsString]) -> Result<ExitCode> {
    if let Some(missing) = PROGRAMS.into_iter().find(|name| tools::find_program(name).is_none()) {
        return Err(format!(
            "`{missing}` is not on the path\n\
             help: on Debian, run `apt install gcc-mingw-w64-x86-64 wine wine64 xvfb xauth`"
        )
        .into());
    }
    let folder = root().join("target/wine");
    fs::create_dir_all(&folder)?;
    build_random_library(&folder)?;

    let mut cargo = System::Windows.cargo("test")?;
    cargo.args(PACKAGES.map(|name| format!("--package={name}")));
    // Microsoft's linker gives the main thread 1 MiB of stack, but this linker would give it 2 MiB.
    cargo.arg(System::Windows.rustflags(&["-Clink-arg=-Wl,--stack,1048576"]));
    cargo.args(["--tests", "--no-fail-fast", "--"]).args(arguments);
    cargo.args(LEFT_OUT.map(|name| format!("--skip={name}")));

    // Wine passes Vulkan on to the tools' driver, but only if it has a display.
    let mut command = tools::command("xvfb-run".as_ref())?;
    command.current_dir(root()).arg("--auto-servernum");
    command.arg(cargo.get_program()).args(cargo.get_args());
    run(command
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", "wine")
        .env("WINEPREFIX", folder.join("prefix"))
        .env("WINEPATH", &folder)
        .env("WINEDEBUG", "-all")
        // Otherwise a new prefix offers to download Mono and Gecko, and adds to the user's menus.
        .env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe="))
}

fn build_random_library(folder: &Path) -> Result<()> {
    fs::write(folder.join("random.c"), RANDOM_LIBRARY)?;
    let arguments = ["-shared", "random.c", "-o", "bcryptprimitives.dll", "-ladvapi32"];
    succeed(Command::new(LINKER).current_dir(folder).args(arguments))
}
