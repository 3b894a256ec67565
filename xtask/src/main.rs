//! Tasks for working on clsl, run as `cargo xtask TASK`.

mod browser;
mod cross;
mod editors;
mod fuzz;
mod grammar;
mod hosts;
mod keystrokes;
mod package;
mod playground;
mod tools;
mod versions;
mod web;
mod windows;

use std::env;
use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "\
usage: cargo xtask TASK

  test [ARGUMENT...]   `cargo test --workspace` with the test tools; arguments replace `--workspace`
  run -- COMMAND...    any command with the test tools
  random COUNT [SEED]  compare random programs in SBCL, on the evaluator and on the device
  uniform COUNT [SEED] have Tint and naga check random programs with barriers
  widths               walk the built-ins at every width and shape, on every API
  versions             test the helpers on each version of wgpu and of glam alone
  fuzz [SECONDS [TARGET...]]
                       fuzz each target, or those named, for 600 seconds or so many
  bench [WORKLOAD...]  time clsl beside naga and glslang, and count their words
  bench scaling [opengl|webgpu|command|macro|repl] [WORD...]
                       time sources of two sizes, one ten times the other
  bench profile COUNT  compile each workload COUNT times with clsl alone, for a profiler
  bench gpu            time the compute workloads on a device, as each compiler builds them
  bench gemm [SHAPE...]
                       time a product of matrices on tensor cores, beside its GLSL twin
  bench running-sum    time a sum by subgroup scans, with and without guards and zeroing
  bench cold           time a first `cargo check` beside wgsl_to_wgpu's
  bench edit           time `cargo check` after an edit to a shader, beside an empty crate's
  bench reload         time hot reload, from a save to the new program
  bench keystroke      time the language server, from a keystroke to its diagnostics
  hosts [NAME...]      build the demos under hosts/, and have each draw to out/hosts/NAME.png
  browser [--serve]    draw the browser demo in Chromium and check its pixels, or only serve it
  wasm [--release]     compare what the compiler gives in Chromium with what it gives here
  playground [build]   build the playground and serve it, or only build it
  playground test [--short]
                       test the playground in Chromium; the short test takes an unoptimised build
  playground measure   give the playground's size, and its time from a keystroke to the picture
  windows [FILTER...]  run the tests of the command and of hot reload under Wine
  editors              test the support for VS Code, Neovim and Emacs, and write out/clsl.vsix
  package              build each feature alone, package the crates, and use them from outside
  manual               write docs/language from the compiler's table of built-ins
  grammar              write clsl-spirv's tables from the files in grammar/

  CLSL_TOOLS           the folder the tools are installed in (default: .tools)
  CLSL_CHROMIUM        Chromium's program, if it is not on the path
  CLSL_VULKAN_DRIVER   the ICD file of a Vulkan driver to use instead of lavapipe";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    dispatch(&arguments).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn dispatch(arguments: &[OsString]) -> Result<ExitCode> {
    let (task, rest) = arguments.split_first().ok_or(USAGE)?;
    match task.to_str() {
        Some("test") if rest.is_empty() => {
            // Some tests build crates offline, with features that no member of the workspace has on.
            run(Command::new(cargo_program()).arg("fetch"))?;
            cargo(&["test", "--workspace"], rest)
        }
        Some("test") => cargo(&["test"], rest),
        Some("run") => {
            let command = rest.strip_prefix(&["--".into()]).unwrap_or(rest);
            let (program, arguments) = command.split_first().ok_or(USAGE)?;
            run(tools::command(program)?.args(arguments))
        }
        Some("random") => seeded("random::programs_agree", rest),
        Some("uniform") => seeded("wgpu::uniform::browsers_take", rest),
        Some("widths") => {
            let test = ["test", "--package", "clsl-tests", "--config", "env.CLSL_EVERY_WIDTH='1'"];
            cargo(&test, &["builtins::".into()])
        }
        Some("versions") => versions::test_alone(),
        Some("fuzz") => fuzz::fuzz(rest),
        Some("bench") if rest == ["keystroke"] => keystrokes::report().map(|()| ExitCode::SUCCESS),
        Some("bench") => bench(rest),
        Some("manual") => {
            let test = ["test", "--package", "clsl-tests", "--config", "env.CLSL_WRITE_MANUAL='1'"];
            cargo(&test, &["the_pages_are_fresh".into()])
        }
        Some("hosts") => hosts::check(rest).map(|()| ExitCode::SUCCESS),
        Some("editors") => editors::check().map(|()| ExitCode::SUCCESS),
        Some("package") => package::check().map(|()| ExitCode::SUCCESS),
        Some("browser") => browser::demo(rest),
        Some("wasm") => browser::compiler(rest),
        Some("playground") => playground::task(rest),
        Some("windows") => windows::test(rest),
        Some("grammar") => grammar::write().map(|()| ExitCode::SUCCESS),
        Some("help" | "--help" | "-h") => {
            println!("{USAGE}");
            Ok(ExitCode::SUCCESS)
        }
        _ => Err(format!("no task is called `{}`\n\n{USAGE}", task.display()).into()),
    }
}

/// The root of the workspace.
fn root() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.parent().unwrap_or(package)
}

fn cargo_program() -> OsString {
    env::var_os("CARGO").unwrap_or_else(|| "cargo".into())
}

fn cargo(first: &[&str], rest: &[OsString]) -> Result<ExitCode> {
    run(tools::for_tests(&cargo_program())?.args(first).args(rest))
}

fn bench(arguments: &[OsString]) -> Result<ExitCode> {
    let on_device = arguments
        .first()
        .is_some_and(|first| ["gpu", "gemm", "running-sum"].iter().any(|name| first == name));
    let features = if on_device { "--features=gpu" } else { "--features=" };
    run(tools::command(&cargo_program())?
        .args(["run", "--release", "--package", "clsl-benches", features, "--"])
        .args(arguments)
        // The validation layer refuses the strides that naga gives to shared arrays.
        .env("VK_LOADER_LAYERS_DISABLE", "*validation"))
}

/// Runs one of the suite's property tests, with a count and an optional first seed.
fn seeded(test: &str, arguments: &[OsString]) -> Result<ExitCode> {
    let number = |text: &OsString| text.to_str().and_then(|text| text.parse::<u64>().ok());
    if !(1..=2).contains(&arguments.len()) || !arguments.iter().all(|text| number(text).is_some()) {
        return Err(USAGE.into());
    }
    run(tools::for_tests(&cargo_program())?
        .args(["test", "--workspace", "--test", "suite", test, "--", "--nocapture"])
        .envs(["CLSL_RANDOM_COUNT", "CLSL_RANDOM_SEED"].into_iter().zip(arguments)))
}

/// Runs a command, and returns its exit code.
fn run(command: &mut Command) -> Result<ExitCode> {
    let status = command
        .status()
        .map_err(|error| format!("cannot run `{}`: {error}", command.get_program().display()))?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Prints a command, runs it, and fails if it does.
fn succeed(command: &mut Command) -> Result<()> {
    let words: Vec<_> = command.get_args().map(OsStr::to_string_lossy).collect();
    let line = format!(
        "{} {}",
        Path::new(command.get_program()).file_stem().unwrap_or_default().display(),
        words.join(" ")
    );
    eprintln!("{line}");
    if command.status()?.success() { Ok(()) } else { Err(format!("`{line}` failed").into()) }
}

/// Runs a command, and gives what it prints.
fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run `{program}`: {error}"))?;
    if !output.status.success() {
        return Err(format!("`{program}` failed").into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
