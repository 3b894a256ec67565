//! Random programs give the same results in SBCL, on the evaluator and on the device.
//!
//! `cargo xtask random COUNT [SEED]` runs more of them. Each program has a seed of its own, so
//! `cargo xtask random 1 SEED` runs one again.
//!
//! Where only the device differs, the driver may be at fault. Lavapipe 26.2 gets about one program in
//! 10,000 wrong, and the same module right under `GALLIVM_PERF=nopt` or `LP_NATIVE_VECTOR_WIDTH=128`.
//! Mesa's OpenGL driver never finishes linking about one in 4,000, in its function `gl_nir_opts`.
//! NVIDIA's 580.178 crashes in its own compiler on about as many valid modules.

mod compare;
mod form;
mod generator;
mod memory;
mod regressions;
mod rules;
mod shrink;
mod types;

use std::{env, slice};

use clsl_tests::Api;

use compare::{Expected, Fault, GUARDS, Reached, check, compile, expect};
use form::{Form, Language, form};
use generator::Program;
use shrink::shrink;
use types::Type;

/// Enough programs to reach every form and guard.
const QUICK: u64 = 500;
const IN_ONE_SBCL: usize = 500;
/// A driver's time grows faster than a module's size.
const IN_ONE_MODULE: usize = 5;
/// Unless a count is asked for, only one module in so many goes to OpenGL and wgpu too.
const SAMPLED: usize = 5;
/// Shrinking is slow, and one fault fails many programs.
const MOST_FAILURES: usize = 5;

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().expect("a count or a seed is a number"))
}

/// A report on each program that fails.
fn failures(programs: &[Program], expected: &[Expected], apis: &[Api]) -> Vec<String> {
    let compare = |all: compare::Compiled| all.compare_on(apis, expected, Fault::DeviceDiffers);
    let Err(together) = compile(programs).and_then(compare) else { return Vec::new() };
    let alone = |(program, expected): (&Program, _)| {
        let failure = check(slice::from_ref(program), slice::from_ref(expected)).err()?;
        let (Program { name, definitions }, failure) = shrink(program.clone(), failure);
        Some(format!("{name}: {failure:?}\n{}", definitions.print(Language::Shader)))
    };
    let reports: Vec<_> = programs.iter().zip(expected).filter_map(alone).collect();
    if reports.is_empty() {
        return vec![format!(
            "{} and those after it, only together: {together:?}",
            programs[0].name
        )];
    }
    reports
}

#[test]
fn programs_agree() {
    let (count, first) = (setting("CLSL_RANDOM_COUNT", QUICK), setting("CLSL_RANDOM_SEED", 0));
    let is_quick =
        env::var_os("CLSL_RANDOM_COUNT").is_none() || env::var_os("CLSL_RANDOM_SAMPLED").is_some();
    let seeds: Vec<u64> = (0..count).map(|index| first.wrapping_add(index)).collect();
    let (mut reached, mut failed, mut ran) = (Reached::new(), 0, 0);
    for seeds in seeds.chunks(IN_ONE_SBCL) {
        let programs: Vec<_> = seeds.iter().map(|seed| Program::new(*seed)).collect();
        let expected = expect(&programs, &mut reached);
        for (programs, expected) in
            programs.chunks(IN_ONE_MODULE).zip(expected.chunks(IN_ONE_MODULE))
        {
            let is_sampled = (ran / IN_ONE_MODULE).is_multiple_of(SAMPLED) || !is_quick;
            let apis = if is_sampled { &Api::ALL[..] } else { &[Api::Vulkan] };
            failed +=
                failures(programs, expected, apis).iter().inspect(|it| println!("{it}")).count();
            ran += programs.len();
            assert!(failed < MOST_FAILURES, "{failed} of the first {ran} programs failed");
        }
        println!("{ran} programs ran, and {failed} failed");
    }
    assert_eq!(failed, 0, "programs failed");
    println!("reached: {reached:?}");
    let labels = rules::labels().chain(GUARDS.map(String::from));
    let missed: Vec<_> = labels.filter(|label| !reached.contains_key(label)).collect();
    assert!(missed.is_empty() || count < QUICK, "no program reached {missed:?}");
}

#[test]
fn a_planted_difference_is_found_and_shrunk() {
    let Program { name, definitions } = Program::new(1);
    let uint = |form: Form| form.giving(&[Type::Uint]);
    let sum =
        form!("(logxor $ $)", uint(form!("({name} a b u f)")), uint(form!("(uint [1]<|2|>)")));
    let mut planted = Program::written("planted", uint(sum));
    planted.definitions = Form::row(vec![definitions, planted.definitions]);
    let programs = [planted];
    let failure = check(&programs, &expect(&programs, &mut Reached::new())).unwrap_err();
    assert_eq!(failure.fault, Fault::EvaluatorDiffers);

    let (shrunk, _) = shrink(programs[0].clone(), failure);
    let [before, after] = [&programs[0], &shrunk].map(|it| it.definitions.print(Language::Shader));
    assert!(after.contains("(f :float)) (uint 1))"), "{after}");
    assert!(after.len() < before.len() * 2 / 3, "{before}\n{after}");
}
