//! Times sources of two sizes, to show that ten times the source costs about ten times as much.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use clsl_core::{Library, Options, Target};
use cpu_time::ThreadTime;

use crate::shapes::{SESSIONS, SHAPES};
use crate::{Result, discard, memory};

fn compile(source: &str, options: Options) -> Result<()> {
    let mut library = Library::new();
    library.load("scaling.clsl", source)?;
    let mut programs = library.programs();
    if programs.is_empty() {
        programs.push("main".to_owned());
    }
    Ok(programs.iter().try_for_each(|name| library.compile(name, options).map(discard))?)
}

/// The tool that compiles the sources.
#[expect(clippy::large_enum_variant, reason = "a run has one")]
enum Subject {
    Library(Options),
    /// `clsl check`, in a release build.
    Command(PathBuf),
    /// rustc, checking a crate that includes the source. This is the folder of a debug build.
    Macro(PathBuf),
    /// `clsl repl`, in a debug build, with the source piped to it.
    Repl(PathBuf),
}

/// Builds a package of the workspace, and gives the folder that has it.
fn build(package: &str, profile: &str, folder: &str) -> Result<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args(["build", "--package", package, "--profile", profile]);
    if !cargo.current_dir(env!("CARGO_MANIFEST_DIR")).status()?.success() {
        return Err(format!("`{package}` does not build").into());
    }
    let benchmark = env::current_exe()?;
    Ok(benchmark.ancestors().nth(2).ok_or("this is in no target folder")?.join(folder))
}

/// The CPU seconds and the peak bytes of a program that runs in `folder`.
/// `time` counts hundredths, so a quick program is run several times.
fn cost_of(program: &Command, folder: &Path, runs: u32) -> Result<[f64; 2]> {
    let script = format!("for run in $(seq {runs}); do \"$0\" \"$@\" || exit; done");
    let mut time = Command::new("time");
    time.args(["--format", "%U %S %M", "sh", "-c", &script]);
    time.arg(program.get_program()).args(program.get_args());
    let output = time.current_dir(folder).env("CARGO_MANIFEST_DIR", folder).output();
    let output = output.map_err(|error| format!("cannot run GNU `time`: {error}"))?;
    let printed = String::from_utf8_lossy(&output.stderr);
    let numbers = printed.lines().last().unwrap_or_default().split(' ').map(str::parse);
    match numbers.collect::<std::result::Result<Vec<f64>, _>>().as_deref() {
        Ok([user, system, kilobytes]) if output.status.success() => {
            Ok([(user + system) / f64::from(runs), kilobytes * 1024.0])
        }
        _ => Err(printed.into()),
    }
}

impl Subject {
    /// The CPU seconds and the peak bytes of one run.
    fn cost(&self, source: &str) -> Result<[f64; 2]> {
        let program = match self {
            &Self::Library(options) => {
                let (bytes, start) =
                    (memory::peak(&|| compile(source, options))?, ThreadTime::now());
                compile(source, options)?;
                return Ok([start.elapsed().as_secs_f64(), bytes as f64]);
            }
            Self::Command(built) => {
                let mut clsl = Command::new(built.join("clsl"));
                clsl.args(["check", "scaling.clsl"]);
                clsl
            }
            Self::Repl(built) => {
                let mut shell = Command::new("sh");
                shell.args(["-c", "\"$0\" repl < scaling.clsl"]).arg(built.join("clsl"));
                shell
            }
            Self::Macro(built) => {
                let mut rustc = Command::new("rustc");
                rustc.args(["lib.rs", "--edition=2024", "--crate-type=lib", "--emit=metadata"]);
                rustc.arg(format!("--extern=clsl={}", built.join("libclsl.rlib").display()));
                rustc.arg("-L").arg(built.join("deps"));
                rustc
            }
        };
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("scaling.clsl"), source)?;
        fs::write(folder.path().join("lib.rs"), "clsl::include_clsl!(\"scaling.clsl\");")?;
        let runs = match self {
            Self::Command(_) => 20,
            Self::Repl(_) => 5,
            Self::Library(_) | Self::Macro(_) => 1,
        };
        cost_of(&program, folder.path(), runs)
    }
}

/// Times the library for Vulkan, unless the first word is `opengl`, `webgpu`, `command`, `macro` or `repl`.
/// It times the shapes whose names have one of the other words, or all of them.
pub fn report(words: &[String]) -> Result<()> {
    let (subject, words) = match words.split_first().map(|(first, rest)| (first.as_str(), rest)) {
        Some(("command", rest)) => {
            (Subject::Command(build("clsl-cli", "release", "release")?), rest)
        }
        Some(("macro", rest)) => (Subject::Macro(build("clsl", "dev", "debug")?), rest),
        Some(("repl", rest)) => (Subject::Repl(build("clsl-cli", "dev", "debug")?), rest),
        Some(("opengl", rest)) => {
            (Subject::Library(Options::new(Target::OpenGl).strip(true)), rest)
        }
        Some(("webgpu", rest)) => (Subject::Library(Target::WebGpu.into()), rest),
        _ => (Subject::Library(Target::Vulkan.into()), words),
    };
    let (small, rounds) = match subject {
        Subject::Library(_) => (400, 15),
        Subject::Command(_) => (400, 2),
        Subject::Macro(_) | Subject::Repl(_) => (100, 2),
    };
    let shapes = if let Subject::Repl(_) = subject { SESSIONS } else { SHAPES };
    println!("{:24} {:>9} {:>9} {:>8} {:>8}", "more", "small, ms", "large, ms", "time", "memory");
    for (name, source) in shapes {
        if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
            continue;
        }
        let sources = [source(small), source(small * 10)];
        // A target has limits of its own, such as WGSL's on the clauses of a `cond`.
        if let Subject::Library(options) = subject
            && options != Target::Vulkan.into()
            && let Err(refusal) = compile(&sources[1], options)
        {
            println!("{name:24} {}", refusal.to_string().lines().next().unwrap_or_default());
            continue;
        }
        let mut least = [[f64::INFINITY; 2]; 2];
        for _ in 0..rounds {
            for (source, [seconds, bytes]) in sources.iter().zip(&mut least) {
                let cost = subject.cost(source)?;
                (*seconds, *bytes) = (seconds.min(cost[0]), bytes.min(cost[1]));
            }
        }
        let [small, large] = least.map(|[seconds, _]| seconds * 1e3);
        let (time, memory) = (large / small, least[1][1] / least[0][1]);
        println!("{name:24} {small:9.2} {large:9.2} {time:7.1}x {memory:7.1}x");
    }
    println!(
        "\nSmall has {small} items, and large ten times as many. CPU times are the least seen."
    );
    Ok(())
}
