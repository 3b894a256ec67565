//! Times `cargo check` of a crate that uses clsl: from nothing, and after an edit to a shader.
//!
//! Cargo runs one job at a time, so the elapsed time equals the processor time.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use crate::Result;
use crate::workloads::{self, WORKLOADS};

const COLD_ROUNDS: usize = 3;
const EDITS: usize = 21;

/// The peer's build script, which only writes the bindings. Checking them too would add wgpu to the peer's time.
const PEER_SCRIPT: &str = r#"
fn main() {
    let source = include_str!("src/scan.wgsl");
    let text = wgsl_to_wgpu::create_shader_module(source, "scan.wgsl", Default::default());
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/scan.rs", text.unwrap()).unwrap();
}
"#;

struct Crate(PathBuf);

impl Crate {
    fn new(folder: PathBuf, dependencies: &str) -> Result<Self> {
        fs::create_dir_all(folder.join("src"))?;
        // Cargo builds a dependency incrementally only if it is given by a path, as clsl is here.
        let manifest = "[package]\nname = 'user'\nedition = '2024'\n[workspace]\n\
                        [profile.dev.package.'*']\nincremental = false\n";
        let this = Self(folder);
        this.write("Cargo.toml", &format!("{manifest}{dependencies}"))?;
        this.write("src/lib.rs", "")?;
        this.cargo(&["fetch"])?;
        Ok(this)
    }

    fn with_clsl(folder: PathBuf) -> Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        Self::new(folder, &format!("[dependencies]\nclsl.path = '{}'", root.display()))
    }

    fn write(&self, file: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.0.join(file), text)?)
    }

    /// Runs cargo, and returns its output.
    fn cargo(&self, arguments: &[&str]) -> Result<String> {
        let output = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
            .current_dir(&self.0)
            .env("CARGO_TARGET_DIR", self.0.join("target"))
            .args(["--color", "never"])
            .args(arguments)
            .output()?;
        let said = String::from_utf8(output.stderr)?;
        if output.status.success() { Ok(said) } else { Err(said.into()) }
    }

    /// The seconds that a check takes, and how many crates it builds beside this one.
    fn check(&self) -> Result<(f64, usize)> {
        self.check_with(&[])
    }

    fn check_with(&self, arguments: &[&str]) -> Result<(f64, usize)> {
        let start = Instant::now();
        let said = self.cargo(&[&["check", "--offline", "--jobs", "1"], arguments].concat())?;
        let seconds = start.elapsed().as_secs_f64();
        let built: BTreeSet<_> = (said.lines().map(str::trim))
            .filter_map(|line| line.strip_prefix("Compiling").or(line.strip_prefix("Checking")))
            .collect();
        Ok((seconds, built.len().checked_sub(1).ok_or("cargo found nothing to check")?))
    }

    fn check_cold(&self) -> Result<(f64, usize)> {
        self.cargo(&["clean"])?;
        self.check()
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

pub fn cold() -> Result<()> {
    let (folder, scan) = (tempfile::tempdir()?, workloads::named("scan")?);
    let ours = Crate::with_clsl(folder.path().join("ours"))?;
    ours.write("src/scan.clsl", scan.clsl)?;
    ours.write("src/lib.rs", r#"clsl::include_clsl!("src/scan.clsl");"#)?;
    let peer =
        Crate::new(folder.path().join("peer"), "[build-dependencies]\nwgsl_to_wgpu = '0.19'")?;
    // wgsl_to_wgpu accepts only groups that are numbered from 0.
    peer.write("src/scan.wgsl", &scan.wgsl.replace("@group(1)", "@group(0)"))?;
    peer.write("build.rs", PEER_SCRIPT)?;

    let rounds = (0..COLD_ROUNDS).map(|_| Ok([ours.check_cold()?, peer.check_cold()?]));
    let rounds = rounds.collect::<Result<Vec<_>>>()?;
    let seconds = [0, 1].map(|side| median(rounds.iter().map(|both| both[side].0).collect()));
    for (side, name) in ["clsl", "wgsl_to_wgpu"].into_iter().enumerate() {
        println!("{name:12} {:5.1} s {:3} crates", seconds[side], rounds[0][side].1);
    }
    println!("{:12} {:5.2}", "ratio", seconds[0] / seconds[1]);
    Ok(())
}

pub fn edit() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let full = Crate::with_clsl(folder.path().join("full"))?;
    let empty = Crate::with_clsl(folder.path().join("empty"))?;
    let mut includes = String::new();
    for workload in &WORKLOADS {
        full.write(&format!("src/{}.clsl", workload.name), workload.clsl)?;
        includes += &format!("clsl::include_clsl!(\"src/{}.clsl\");\n", workload.name);
    }
    full.write("src/lib.rs", &includes)?;
    full.check()?;
    empty.check()?;

    let sdf = workloads::named("sdf")?.clsl;
    let edited = |edit: usize| sdf.replace("0.4545", &format!("0.45{edit:02}"));
    let time = |name: &str, file: &str, text: &dyn Fn(usize) -> String| -> Result<()> {
        let mut samples = [Vec::new(), Vec::new()];
        for edit in 0..EDITS {
            full.write(file, &text(edit))?;
            samples[0].push(full.check()?.0);
            empty.write("src/lib.rs", &format!("// {name} {edit}"))?;
            samples[1].push(empty.check()?.0);
        }
        let [six, none] = samples.map(|side| median(side) * 1e3);
        println!("{name:24} {six:4.0} ms, empty {none:4.0} ms, ratio {:4.2}", six / none);
        Ok(())
    };
    time("an edit to a file", "src/sdf.clsl", &edited)?;
    let others: String =
        includes.split_inclusive('\n').filter(|line| !line.contains("sdf")).collect();
    time("an edit to inline code", "src/lib.rs", &|edit| {
        let code: String = edited(edit)
            .lines()
            .flat_map(|line| [line.split(';').next().unwrap_or(line), "\n"])
            .collect();
        // Inline code is Rust's tokens, so it has no `;` comment and no `#'`.
        format!("{others}clsl::clsl! {{\n{}}}", code.replace("#'<", "(function <)"))
    })?;
    variants(&full)
}

/// The processor seconds that the finished children of this process have used. This works only on Linux, which counts
/// in hundredths of a second.
fn children_seconds() -> Option<f64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let fields = stat.rsplit_once(')')?.1.split_whitespace().skip(13).take(2);
    Some(fields.filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / 100.0)
}

/// Times `pbr` with 64 variants beside the same source with one, after an edit that changes the
/// fragment shader of every variant. The two are examples of `user`, whose dependencies are built.
fn variants(user: &Crate) -> Result<()> {
    let pbr = workloads::named("pbr")?.clsl;
    let between = |start: &str, end: &str| Some(&pbr[pbr.find(start)?..pbr.find(end)?]);
    let structs = between("(define-struct", "(define-shader").ok_or("pbr has no structs")?;
    let functions =
        between("(define-function", "(define-shader pbr-fragment").ok_or("pbr has no functions")?;
    let source = [structs, functions, include_str!("pbr-options.clsl")].concat();
    let sides = [
        ("one", ""),
        ("many", ":variants (+skinned+ +normal-mapped+ +shadowed+ +punctual+ +ambient+ +masked+)"),
    ];
    user.write("src/lib.rs", "")?;
    fs::create_dir_all(user.0.join("examples"))?;
    for (name, _) in sides {
        user.write(
            &format!("examples/{name}.rs"),
            &format!("clsl::include_clsl!(\"{name}.clsl\");\nfn main() {{}}"),
        )?;
    }
    let (mut samples, mut processor) = ([Vec::new(), Vec::new()], [Some(0.0); 2]);
    for edit in 0..=EDITS {
        for (side, (name, variants)) in sides.into_iter().enumerate() {
            let program = format!(
                "(define-program pbr :vertex pbr-vertex :fragment pbr-fragment {variants})"
            );
            user.write(
                &format!("{name}.clsl"),
                &(source.replace("2.51", &format!("2.5{edit:02}")) + &program),
            )?;
            let before = children_seconds();
            let seconds = user.check_with(&["--example", name])?.0;
            // Skip the first check of each example, which has nothing to reuse.
            if edit > 0 {
                samples[side].push(seconds);
                let used = children_seconds().zip(before).map(|(after, before)| after - before);
                processor[side] =
                    processor[side].zip(used).map(|(sum, used)| sum + used / EDITS as f64);
            }
        }
    }
    let [one, many] = samples.map(median);
    println!("\none variant   {:4.0} ms\n64 variants   {:4.0} ms", one * 1e3, many * 1e3);
    println!("ratio         {:4.2}", many / one);
    if let [Some(one), Some(many)] = processor {
        println!(
            "by the processor's mean time: {:.0} ms and {:.0} ms, ratio {:4.2}",
            one * 1e3,
            many * 1e3,
            many / one
        );
    }
    Ok(())
}
