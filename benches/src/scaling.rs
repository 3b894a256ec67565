//! Times sources of two sizes, to show that ten times the source costs about ten times as much.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use clsl_core::{Library, Options, Target};
use cpu_time::ThreadTime;

use crate::{Result, discard, memory};

/// The name of a way for a source to grow, and a function that generates the source with a given number of items.
type Shape = (&'static str, fn(usize) -> String);

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| item(index) + "\n").collect()
}

/// Generates a compute shader. Its barrier is in a loop, so that its uniformity is analysed.
fn shader(name: &str, uniforms: &str, body: &str) -> String {
    format!(
        "(define-shader {name} (:compute :workgroup-size (64))
             (&uniform (n :int) (data (:array :int) :storage :read-write) {uniforms})
           (let ((sum 0)) {body} (dotimes (i n) (barrier)) (setf (aref data 0) sum)))"
    )
}

fn main(body: &str) -> String {
    shader("main", "", body)
}

const SHAPES: [Shape; 18] = [
    ("functions", |count| {
        each(count, |i| format!("(define-function f{i} ((n :int)) (if (< n {i}) (* n n) (- n))) "))
            + &main(&each(count, |i| format!("(incf sum (f{i} n))")))
    }),
    ("a chain of calls", |count| {
        each(count, |i| format!("(define-function f{i} ((n :int)) (barrier) (1+ (f{} n)))", i + 1))
            + &format!("(define-function f{count} ((n :int)) n)")
            + &main("(setf sum (f0 n))")
    }),
    ("statements", |count| main(&each(count, |i| format!("(incf sum (aref data (+ n {i})))")))),
    ("variables and branches", |count| {
        main(&each(count, |i| format!("(let ((v n)) (when (< v {i}) (incf v)) (incf sum v))")))
    }),
    ("variables in one scope", |count| {
        let steps = each(count, |i| format!("(when (< n {i}) (incf v{i})) (incf sum v{i})"));
        main(&format!("(let ({}) {steps})", each(count, |i| format!("(v{i} n)"))))
    }),
    ("loops", |count| main(&each(count, |i| format!("(dotimes (i n) (incf sum (* i {i})))")))),
    ("exits from a loop", |count| {
        let exit = |i| format!("(let ((v n)) (incf v) (when (= v {i}) (return)) (incf sum v))");
        main(&format!("(dotimes (i n) {})", each(count, exit)))
    }),
    ("keys of a case", |count| {
        let clause = |i| format!("({i} (let ((v n)) (incf v) (incf sum v)))");
        main(&format!("(case n {})", each(count, clause)))
    }),
    ("clauses of a cond", |count| {
        // Use a quarter of the count, since more clauses would exceed SPIR-V's limits.
        let (count, clause) = (count / 4, |i| format!("((= n {i}) (incf v{i}))"));
        let sums = each(count, |i| format!("(incf sum v{i})"));
        let bindings = each(count, |i| format!("(v{i} n)"));
        main(&format!("(let ({bindings}) (cond {}) {sums})", each(count, clause)))
    }),
    ("local functions", |count| {
        let functions = each(count, |i| format!("(g{i} () (incf sum {i}))"));
        main(&format!("(flet ({functions}) {})", each(count, |i| format!("(g{i})"))))
    }),
    ("programs", |count| {
        each(count, |i| {
            shader(&format!("s{i}"), "", "(incf sum n)")
                + &format!("(define-program p{i} :compute s{i})")
        })
    }),
    ("structs", |count| {
        each(count, |i| format!("(define-struct s{i} (a :int) (b :vec4))"))
            + &main(&each(count, |i| format!("(incf sum (s{i}-a (make-s{i} :a n :b (vec4 0))))")))
    }),
    ("structs in a buffer", |count| {
        let uniforms = each(count, |i| format!("(u{i} s{i})"));
        each(count, |i| format!("(define-struct s{i} (a :int) (b :vec4))"))
            + &shader("main", &uniforms, &each(count, |i| format!("(incf sum (s{i}-a u{i}))")))
    }),
    ("uniforms", |count| {
        let uniforms = each(count, |i| format!("(u{i} :int)"));
        shader("main", &uniforms, &each(count, |i| format!("(incf sum u{i})")))
    }),
    ("atomic slots", |count| {
        let body = each(count, |i| format!("(atomic-incf (counts-c{i} counts))"));
        format!("(define-struct counts {})", each(count, |i| format!("(c{i} :int)")))
            + &shader("main", "(counts counts :storage :read-write)", &body)
    }),
    ("textures", |count| {
        let body = each(count, |i| format!("(incf sum (x (texture-size t{i})))"));
        shader("main", &each(count, |i| format!("(t{i} :sampler2d)")), &body)
    }),
    ("buffers", |count| {
        let uniforms = each(count, |i| format!("(b{i} (:array :int) :storage :read)"));
        shader("main", &uniforms, &each(count, |i| format!("(incf sum (aref b{i} n))")))
    }),
    ("macros", |count| {
        each(count, |i| format!("(define-macro m{i} (form) `(+ ,form {i}))"))
            + &main(&each(count, |i| format!("(incf sum (m{i} n))")))
    }),
];

/// Ways for the input of a REPL to grow.
const SESSIONS: [Shape; 3] = [
    ("definitions", |count| {
        "(define-function f0 ((n :int)) n)\n".to_owned()
            + &each(count, |i| format!("(define-function f{} ((n :int)) (+ (f{i} n) {i}))", i + 1))
    }),
    ("definitions of all kinds", |count| {
        each(count / 5, |i| {
            format!(
                "(defconstant +c{i}+ {i})\n(define-struct s{i} (a :int))\n\
                 (define-macro m{i} (form) `(+ ,form +c{i}+))\n{}\n(define-program p{i} :compute s{i})",
                shader(
                    &format!("s{i}"),
                    "",
                    &format!("(incf sum (m{i} (s{i}-a (make-s{i} :a n))))")
                )
            )
        })
    }),
    ("definitions and calls", |count| {
        each(count, |i| format!("(define-function f{i} ((n :int)) (* n {i}))\n(f{i} 2)"))
    }),
];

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
    let shapes: &[Shape] = if let Subject::Repl(_) = subject { &SESSIONS } else { &SHAPES };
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
