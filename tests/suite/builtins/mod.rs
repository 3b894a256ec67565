//! Every signature of every built-in gives what SBCL gives, on the evaluator and on the device.
//!
//! The files in `lisp/` say what is expected, and within what error. Set `CLSL_BUILT_INS` to some
//! names, apart by spaces, to walk those alone.

mod forms;
mod machines;
mod oracle;
mod shader;
mod value;

use std::sync::Mutex;
use std::{env, thread};

use clsl_core::__private::listing::{Category, Instance, Listed, Role, built_ins};

use machines::Machine;
use oracle::Case;
use shader::{Call, Shader, Source};
use value::{Kind, is_scalar};

/// Drivers take more than linear time over a shader, so none has more calls than this.
const CALLS_IN_A_SHADER: usize = 96;

#[test]
fn every_signature_gives_what_lisp_gives() {
    let chosen = env::var("CLSL_BUILT_INS").ok();
    let mut all = built_ins();
    all.retain(|listed| match listed.category {
        Category::Function | Category::Constant => true,
        // `forms` has a case of each.
        Category::Generic => false,
        // These have no value that their arguments decide, and have tests of their own.
        Category::Special | Category::Texture | Category::Stage => false,
    });
    all.retain(|listed| {
        chosen.as_ref().is_none_or(|names| names.split(' ').any(|name| name == listed.name))
    });
    let cases = oracle::cases(&all);
    let instances = all.iter().flat_map(|listed| {
        assert!(!listed.instances.is_empty(), "`{}` has no signature", listed.name);
        listed.instances.iter().map(move |instance| (listed, instance))
    });
    let calls: Vec<Call> = (instances.zip(&cases))
        .flat_map(|((listed, instance), cases)| calls(listed, instance, cases))
        .collect();
    assert!(!calls.is_empty(), "no built-in has such a name");

    // A call that asks for NaNs or for rounding to the nearest must not lend that to another.
    let shaders = calls.chunk_by(|a, b| a.listed.name == b.listed.name);
    let queue = Mutex::new(shaders.flat_map(|calls| calls.chunks(CALLS_IN_A_SHADER)));
    let next = || queue.lock().expect("no thread fails with the lock").next();
    let work = || std::iter::from_fn(next).flat_map(faults).collect::<Vec<_>>();
    let faults: Vec<String> = thread::scope(|scope| {
        let count = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a shader failed")).collect()
    });
    assert!(faults.is_empty(), "{} calls are wrong:\n{}", faults.len(), faults.join("\n"));
}

/// All the cases from a buffer, and a sample in each way that the compiler may know arguments.
fn calls<'a>(listed: &'a Listed, instance: &'a Instance, cases: &'a [Case]) -> Vec<Call<'a>> {
    let parameters = &instance.parameters;
    let call = |sources, cases| Call { listed, instance, sources, cases };
    let is_written = parameters.iter().any(|(_, role)| *role == Role::Written);
    let mut calls = Vec::new();
    if !is_written {
        calls.push(call(vec![Source::Buffer; parameters.len()], cases));
    }
    let kinds = || parameters.iter().map(|(shape, _)| Kind::of(*shape));
    let are_scalars = parameters.iter().all(|(shape, _)| is_scalar(*shape));
    let samples = match parameters.len() {
        0 => 0,
        _ if is_written => 8,
        _ if !are_scalars => usize::from(!kinds().any(|kind| kind == Kind::Pair)),
        // Only integers are folded, and only their guards depend on what is known.
        _ if kinds().all(Kind::is_integer) => 12,
        _ => 3,
    };
    let mut random = fastrand::Rng::with_seed(seed(listed.name, cases));
    for _ in 0..samples {
        let case = random.usize(..cases.len());
        let unknown = random.choice((0..=parameters.len()).collect::<Vec<_>>()).unwrap_or(0);
        let sources = (0..parameters.len()).map(|at| source(instance, &cases[case], unknown, at));
        if !is_written || cases[case].is_plain {
            calls.push(call(sources.collect(), &cases[case..=case]));
        }
    }
    // By itself a literal is never a pair, and is a `:uint` only if it is large.
    if are_scalars && !kinds().any(|kind| matches!(kind, Kind::Uint | Kind::Pair)) {
        let plain = (0..cases.len()).filter(|case| cases[*case].is_plain);
        for case in random.choose_multiple(plain, samples) {
            calls.push(call(vec![Source::Literal; parameters.len()], &cases[case..=case]));
        }
    }
    calls
}

/// Differs between signatures, so that their samples do.
fn seed(name: &str, cases: &[Case]) -> u64 {
    let arguments = cases.iter().flat_map(|case| case.arguments.iter().flatten());
    let words = name.bytes().map(u64::from).chain(arguments.map(|number| number.to_bits()));
    words.fold(0, |seed, word| seed.rotate_left(7) ^ word)
}

/// Where an argument comes from, in a call whose argument `unknown`, if any, is in the buffer.
fn source(instance: &Instance, case: &Case, unknown: usize, at: usize) -> Source {
    let (shape, role) = instance.parameters[at];
    let has_type = instance.parameters.get(unknown).is_some_and(|(other, other_role)| {
        *other_role == Role::Operand && (role == Role::Count || other.component() == shape)
    });
    match role {
        Role::Written => Source::Literal,
        _ if at == unknown => Source::Buffer,
        // Two leading literals would be combined exactly, to a number that may not fit.
        _ if at == 0 && unknown > 1 => Source::Constant,
        _ if has_type && is_scalar(shape) && case.is_plain => Source::Literal,
        _ => Source::Constant,
    }
}

/// The first wrong case of each call, on each machine.
fn faults(calls: &[Call]) -> Vec<String> {
    let shader = Shader::new(calls);
    let compiled = match machines::Compiled::new(&shader.source) {
        Ok(compiled) => compiled,
        Err(error) => return vec![error],
    };
    let mut faults = Vec::new();
    for machine in Machine::ALL {
        match compiled.run(machine, &shader.arguments, shader.results_size(), shader.rows) {
            Ok(results) => faults.extend(shader.faults(machine, &results)),
            Err(error) => faults.push(error),
        }
    }
    faults
}
