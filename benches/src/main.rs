//! Times source text to SPIR-V words for clsl, naga and glslang. Run it with `cargo xtask bench`.
//!
//! The compilers take turns in short rounds in one process, so that a change in the machine's
//! speed reaches all alike. Each figure is the median of every compilation in every round.

mod build;
mod compilers;
#[cfg(feature = "gpu")]
mod gpu;
mod memory;
mod reload;
mod scaling;
mod shaderc;
mod shapes;
mod workloads;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use shaderc::Shaderc;
use workloads::{WORKLOADS, Workload};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const ROUNDS: usize = 40;
/// The number of consecutive compilations by one compiler. An untimed compilation before them refills the caches.
const RUNS_IN_A_ROUND: usize = 5;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let names: Vec<String> = std::env::args().skip(1).collect();
    match names.split_first().map(|(first, rest)| (first.as_str(), rest)) {
        Some(("reload", [])) => return reload::report(workloads::named("pbr")?),
        Some(("cold", [])) => return build::cold(),
        Some(("edit", [])) => return build::edit(),
        #[cfg(feature = "gpu")]
        Some(("gpu", [])) => return gpu::report(),
        #[cfg(feature = "gpu")]
        Some(("gemm", shapes)) => return gpu::gemm::report(shapes),
        #[cfg(feature = "gpu")]
        Some(("running-sum", [])) => return gpu::running_sum::report(),
        Some(("scaling", words)) => return scaling::report(words),
        Some(("profile", [count])) => return profile(count.parse()?),
        _ => {}
    }
    let mut chosen = names.iter().map(|name| workloads::named(name)).collect::<Result<Vec<_>>>()?;
    if chosen.is_empty() {
        chosen.extend(&WORKLOADS);
    }
    let shaderc = Shaderc::load()?;

    println!(
        "{:8} {:^26}   {:^17}   {:^35}   {:^17}",
        "", "median time, µs", "clsl's speed over", "words", "peak memory, KiB"
    );
    println!(
        "{:8} {:>8} {:>8} {:>8}   {:>8} {:>8}   {:>8} {:>8} {:>8} {:>8}   {:>8} {:>8}",
        "workload",
        "clsl",
        "naga",
        "glslang",
        "naga",
        "glslang",
        "clsl",
        "naga",
        "glslang",
        "glslc -O",
        "clsl",
        "naga"
    );
    let mut ratios = Vec::new();
    let mut totals = [0; 4];
    for workload in chosen {
        let compilers: [&dyn Fn() -> Result<()>; 3] = [
            &|| compilers::clsl(black_box(workload)).map(discard),
            &|| compilers::naga(black_box(workload)).map(discard),
            &|| compilers::glslang(&shaderc, black_box(workload), false).map(discard),
        ];
        let words = count_words(&shaderc, workload)?;
        let peaks = [memory::peak(compilers[0])? / 1024, memory::peak(compilers[1])? / 1024];
        let [clsl, naga, glslang] = medians(compilers)?;
        let ratio = [naga / clsl, glslang / clsl];
        println!(
            "{:8} {clsl:8.1} {naga:8.1} {glslang:8.1}   {}   {:8} {:8}",
            workload.name,
            columns(ratio, words),
            peaks[0],
            peaks[1]
        );
        ratios.push(ratio);
        totals = std::array::from_fn(|index| totals[index] + words[index]);
    }
    println!("{:35}   {}", "geometric mean, and total", columns(geometric_mean(&ratios), totals));
    println!(
        "\nWords are counted without names. clsl and naga guard indexes, and glslang does not."
    );
    Ok(())
}

/// Gives a profiler nothing to see but clsl, compiling every workload `count` times.
fn profile(count: usize) -> Result<()> {
    let mut rounds = (0..count).flat_map(|_| &WORKLOADS);
    rounds.try_for_each(|workload| compilers::clsl(black_box(workload)).map(discard))
}

/// The geometric mean of each column.
fn geometric_mean<const N: usize>(rows: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|column| {
        (rows.iter().map(|row| row[column].ln()).sum::<f64>() / rows.len() as f64).exp()
    })
}

fn discard<T>(output: T) {
    drop(black_box(output));
}

fn columns([over_naga, over_glslang]: [f64; 2], words: [usize; 4]) -> String {
    let words = words.map(|count| format!("{count:8}")).join(" ");
    format!("{over_naga:7.2}x {over_glslang:7.2}x   {words}")
}

/// Each compiler's median time, in microseconds.
fn medians<const N: usize>(compilers: [&dyn Fn() -> Result<()>; N]) -> Result<[f64; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        for (compile, samples) in compilers.iter().zip(&mut samples) {
            compile()?;
            for _ in 0..RUNS_IN_A_ROUND {
                let start = Instant::now();
                compile()?;
                samples.push(start.elapsed());
            }
        }
    }
    Ok(samples.map(|mut samples| {
        samples.sort();
        samples[samples.len() / 2].as_secs_f64() * 1e6
    }))
}

fn count_words(shaderc: &Shaderc, workload: &Workload) -> Result<[usize; 4]> {
    let glslang = |optimize| -> Result<usize> {
        Ok(compilers::glslang(shaderc, workload, optimize)?
            .iter()
            .map(|words| without_names(words))
            .sum())
    };
    let program = compilers::clsl(workload)?;
    let stages = workload.glsl.iter().filter_map(|&(stage, _)| program.spirv(stage));
    let naga = without_names(&compilers::naga(workload)?);
    Ok([stages.map(without_names).sum(), naga, glslang(false)?, glslang(true)?])
}

/// The length of a module, without its debug instructions.
fn without_names(words: &[u32]) -> usize {
    const HEADER: usize = 5;
    // From OpSourceContinued to OpLine.
    const DEBUG: std::ops::RangeInclusive<u32> = 2..=8;
    let (mut offset, mut count) = (HEADER, HEADER);
    while let Some(word) = words.get(offset) {
        let length = (word >> 16).max(1) as usize;
        if !DEBUG.contains(&(word & 0xffff)) {
            count += length;
        }
        offset += length;
    }
    count
}
