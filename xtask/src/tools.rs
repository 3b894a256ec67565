//! Installs the tools that the tests use as oracles, and makes commands that find them.

use std::ffi::OsStr;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs, io, iter};

use crate::Result;

/// The conda-forge packages and their versions.
const PACKAGES: [(&str, &str); 9] = [
    ("glslang", "16.6.0"),
    ("libvulkan-loader", "1.4.357.0"),
    ("mesa-lavapipe", "26.2.3"),
    NODE,
    ("sbcl", "2.6.5"),
    ("shaderc", "2026.3"),
    // Chooses the build of spirv-tools that has the grammar in `grammar/`.
    ("spirv-headers", "1.4.350.0"),
    ("spirv-tools", "2026.2"),
    ("vulkan-validation-layers", "1.4.341.0"),
];

const NODE: (&str, &str) = ("nodejs", "24.16.0");

/// rust-analyzer and the sources that it reads, for a toolchain that lacks them. They go in a separate conda prefix,
/// since their `cargo` and `rustc` must stay off the path.
const EDITOR_PACKAGES: [(&str, &str); 2] = [("rust", "1.95.0"), ("rust-src", "1.95.0")];

/// The packages for headless OpenGL, which conda-forge has only for Linux.
const OPENGL_PACKAGES: [(&str, &str); 2] = [("libegl", "1.7.0"), ("mesa-llvmpipe", "26.2.3")];

/// Makes llvmpipe filter 8-bit textures in floating point, as lavapipe does, instead of in fixed point.
const FLOAT_FILTERS: &str = "no_aos_sampling";

const INSTALLERS: [&str; 3] = ["micromamba", "mamba", "conda"];

/// The programs that must be on the path if there is no conda installer.
const PROGRAMS: [&str; 7] =
    ["glslang", "spirv-val", "spirv-dis", "spirv-as", "glslc", "sbcl", "node"];

/// The npm package of Dawn, which holds Tint, the WGSL compiler of Chromium.
const DAWN: (&str, &str) = ("webgpu", "0.6.2");

/// The subfolder of a prefix that holds the tools which are installed separately.
const APART: &str = "envs";

/// The folder of a toolchain that holds the source of the standard library.
const RUST_SOURCE: &str = "lib/rustlib/src/rust/library";

/// A command for `program` whose environment has the tools, which are installed if need be.
pub fn command(program: &OsStr) -> Result<Command> {
    let prefix = prefix()?;
    let mut command = Command::new(program);
    let opengl = if cfg!(target_os = "linux") { &OPENGL_PACKAGES[..] } else { &[] };
    if provide(&prefix, &[&PACKAGES, opengl].concat(), &[])? {
        activate(&mut command, &prefix)?;
    } else {
        check_system()?;
    }
    let dawn = provide_from_npm(DAWN, &command)?;
    command.env("CLSL_DAWN", dawn);
    // The tests share no file with other programs that use Mesa.
    command.env("MESA_SHADER_CACHE_DIR", crate::root().join("target").join("mesa"));
    if setting("CLSL_RUST_ANALYZER").is_none() && !toolchain_has_editor() {
        let prefix = prefix.join(APART).join("rust-analyzer");
        // Skip their dependencies, a C compiler and a standard library, which nothing here uses.
        if provide(&prefix, &EDITOR_PACKAGES, &["--no-deps"])? {
            command.env("CLSL_RUST_ANALYZER", base(&prefix));
        }
    }
    if let Some(driver) = setting("CLSL_VULKAN_DRIVER") {
        if !driver.is_file() {
            let driver = driver.display();
            return Err(format!("CLSL_VULKAN_DRIVER names `{driver}`, which is no file").into());
        }
        command.env("VK_DRIVER_FILES", path::absolute(driver)?);
    }
    Ok(command)
}

/// Like [`command`], but tuned for many shaders that each run once. Mesa still optimises the shaders but LLVM does not,
/// which halves their time.
pub fn for_tests(program: &OsStr) -> Result<Command> {
    let mut command = command(program)?;
    command.env("GALLIVM_PERF", format!("{FLOAT_FILTERS},nopt"));
    Ok(command)
}

/// A command for Node.js that can require these npm packages, which are installed if necessary.
///
/// Its environment has none of the other tools, since a browser that it starts must use its own libraries and driver.
pub fn node(packages: &[(&str, &str)]) -> Result<Command> {
    let mut node = Command::new("node");
    let own = apart("node")?;
    if find_program("npm").is_none() && provide(&own, &[NODE], &[])? {
        prepend(&mut node, "PATH", if cfg!(windows) { own } else { own.join("bin") })?;
    }
    let mut folders = Vec::new();
    for &package in packages {
        folders.push(provide_from_npm(package, &node)?.join("node_modules"));
    }
    node.env("NODE_PATH", env::join_paths(folders)?);
    Ok(node)
}

/// A command for npm, which is installed with Node.js if need be.
pub fn npm() -> Result<Command> {
    Ok(npm_beside(&node(&[])?))
}

/// A command for the npm that is on the path of `tools`.
fn npm_beside(tools: &Command) -> Command {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.envs(tools.get_envs().filter_map(|(name, value)| Some((name, value?))));
    npm
}

/// A command for the program with the same name as a conda-forge package. The package is installed in its own prefix if
/// necessary.
///
/// If there is no conda installer, the program on the path is used.
pub fn program_apart(package: (&str, &str)) -> Result<Command> {
    let (name, _) = package;
    let prefix = apart(name)?;
    if provide(&prefix, &[package], &[])? {
        return Ok(Command::new(base(&prefix).join("bin").join(name)));
    }
    let help = "help: install it, or install micromamba, mamba or conda, and this task fetches it";
    let found = find_program(name).ok_or_else(|| format!("`{name}` is not on the path\n{help}"))?;
    Ok(Command::new(found))
}

/// The tools' folder.
fn prefix() -> Result<PathBuf> {
    Ok(setting("CLSL_TOOLS").map_or_else(|| Ok(crate::root().join(".tools")), path::absolute)?)
}

/// The folder for a tool that is installed separately from the others.
pub fn apart(name: &str) -> Result<PathBuf> {
    Ok(prefix()?.join(APART).join(name))
}

/// A command for the compiler that cargo uses.
pub fn rustc() -> Command {
    Command::new(setting("RUSTC").unwrap_or_else(|| "rustc".into()))
}

/// The folder of that compiler's toolchain.
pub fn sysroot() -> Result<PathBuf> {
    Ok(crate::output(rustc().args(["--print", "sysroot"]))?.into())
}

/// The source of the standard library of this release of Rust: the toolchain's, or conda-forge's.
pub fn rust_source(release: &str) -> Result<PathBuf> {
    let own = sysroot()?.join(RUST_SOURCE);
    if own.is_dir() {
        return Ok(own);
    }
    let prefix = apart(&format!("rust-src-{release}"))?;
    if !provide(&prefix, &[("rust-src", release)], &["--no-deps"])? {
        return Err("the toolchain lacks this target's standard library, and its source".into());
    }
    Ok(base(&prefix).join(RUST_SOURCE))
}

/// The path in an environment variable, unless that is unset or empty.
pub fn setting(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Finds the file in `folder` whose name starts with `start`.
fn find_file(folder: &Path, start: &str) -> Option<PathBuf> {
    let mut entries = fs::read_dir(folder).ok()?.flatten();
    Some(entries.find(|entry| entry.file_name().to_string_lossy().starts_with(start))?.path())
}

/// Finds a program on the path.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders).map(|folder| folder.join(&file)).find(|path| path.is_file())
}

fn toolchain_has_editor() -> bool {
    sysroot().is_ok_and(|sysroot| {
        find_file(&sysroot.join("bin"), "rust-analyzer").is_some()
            && sysroot.join(RUST_SOURCE).is_dir()
    })
}

/// Installs any missing packages in `prefix`. Returns false if some are missing and there is no installer.
fn provide(prefix: &Path, packages: &[(&str, &str)], flags: &[&str]) -> Result<bool> {
    if !is_installed(prefix, packages) {
        let Some(installer) = INSTALLERS.into_iter().find_map(find_program) else {
            return Ok(false);
        };
        install(&installer, prefix, packages, flags)?;
    }
    Ok(true)
}

fn is_installed(prefix: &Path, packages: &[(&str, &str)]) -> bool {
    let records = prefix.join("conda-meta");
    packages
        .iter()
        .all(|(name, version)| find_file(&records, &format!("{name}-{version}-")).is_some())
}

fn install(
    installer: &Path,
    prefix: &Path,
    packages: &[(&str, &str)],
    flags: &[&str],
) -> Result<()> {
    let records = prefix.join("conda-meta");
    let holds_others = |entries: fs::ReadDir| entries.flatten().any(|one| one.file_name() != APART);
    if !records.is_dir() && fs::read_dir(prefix).is_ok_and(holds_others) {
        let prefix = prefix.display();
        return Err(format!("`{prefix}` holds other files: set CLSL_TOOLS to a new folder").into());
    }
    // The folder may already hold separately installed tools, which the installer's `create` would refuse or delete.
    // Creating this file turns the folder into an empty environment, which `install` then fills.
    fs::create_dir_all(&records)?;
    fs::File::options().create(true).append(true).open(records.join("history"))?;
    eprintln!("installing the test tools in {}", prefix.display());
    let status = Command::new(installer)
        .arg("install")
        .args(["--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"])
        .arg(prefix)
        .args(flags)
        .args(packages.iter().map(|(name, version)| format!("{name}=={version}")))
        .stdout(io::stderr())
        .status()?;
    if !status.success() {
        return Err(format!("`{}` could not install the test tools", installer.display()).into());
    }
    Ok(())
}

/// Returns the folder of an npm package. If necessary, first installs it with the npm on the path of `tools`.
fn provide_from_npm((name, version): (&str, &str), tools: &Command) -> Result<PathBuf> {
    let folder = apart(&format!("{name}-{version}"))?;
    // npm writes this file once the package is in place.
    if folder.join("package-lock.json").is_file() {
        return Ok(folder);
    }
    eprintln!("installing npm's `{name}` in {}", folder.display());
    fs::create_dir_all(&folder)?;
    let status = npm_beside(tools)
        .args(["install", "--silent", "--no-audit", "--no-fund", "--package-lock", "--prefix"])
        .arg(&folder)
        .arg(format!("{name}@{version}"))
        .stdout(io::stderr())
        .status()
        .map_err(|error| format!("cannot run `npm`, which installs `{name}`: {error}"))?;
    if status.success() {
        Ok(folder)
    } else {
        Err(format!("`npm` could not install `{name}`").into())
    }
}

fn check_system() -> Result<()> {
    let missing: Vec<_> =
        PROGRAMS.into_iter().filter(|name| find_program(name).is_none()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(format!(
        "the tests need {}\n\
         help: install micromamba, mamba or conda, and this task fetches every tool\n\
         help: or install SPIRV-Tools, shaderc, SBCL, Node.js, a Vulkan 1.4 driver, Khronos's validation \
         layer, and EGL with OpenGL 4.5 yourself",
        missing.join(", ")
    )
    .into())
}

/// The folder of a prefix that holds `bin` and `lib`.
fn base(prefix: &Path) -> PathBuf {
    if cfg!(windows) { prefix.join("Library") } else { prefix.to_owned() }
}

/// Points `command` at the programs, libraries, driver and layer in `prefix`.
fn activate(command: &mut Command, prefix: &Path) -> Result<()> {
    let base = base(prefix);
    prepend(command, "PATH", base.join("bin"))?;
    if cfg!(target_os = "macos") {
        prepend(command, "DYLD_FALLBACK_LIBRARY_PATH", base.join("lib"))?;
    } else if cfg!(unix) {
        prepend(command, "LD_LIBRARY_PATH", base.join("lib"))?;
    }
    // Windows packages keep their manifests beside their libraries.
    let manifests = |name: &str| {
        if cfg!(windows) { base.join("bin") } else { base.join("share/vulkan").join(name) }
    };
    let driver = find_file(&manifests("icd.d"), "lvp_icd.").ok_or_else(|| {
        format!("`{}` lacks lavapipe's ICD file: delete the folder and run again", prefix.display())
    })?;
    command.env("VK_DRIVER_FILES", driver);
    command.env("VK_LAYER_PATH", manifests("explicit_layer.d"));
    if cfg!(target_os = "linux") {
        command.env(
            "__EGL_VENDOR_LIBRARY_FILENAMES",
            base.join("share/glvnd/egl_vendor.d/50_mesa.json"),
        );
        // This build of llvmpipe has all that our GLSL uses, but claims an earlier version.
        command.env("MESA_GL_VERSION_OVERRIDE", "4.5").env("MESA_GLSL_VERSION_OVERRIDE", "450");
        command.env("GALLIVM_PERF", FLOAT_FILTERS);
    }
    command.env("SBCL_HOME", base.join("lib/sbcl"));
    Ok(())
}

/// Adds `folder` to the front of a path variable in the environment of `command`.
pub fn prepend(command: &mut Command, variable: &str, folder: PathBuf) -> Result<()> {
    let old = setting(variable);
    let folders = iter::once(folder).chain(old.iter().flat_map(env::split_paths));
    command.env(variable, env::join_paths(folders)?);
    Ok(())
}
