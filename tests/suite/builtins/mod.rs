//! Every signature of every built-in gives what SBCL gives, on the evaluator and on the device.
//!
//! The files in `lisp/` say what is expected, and within what error. Set `CLSL_BUILT_INS` to some
//! names, apart by spaces, to walk those alone.
//!
//! Small and wide numbers have three times the signatures of the others. So they are walked as scalars, on
//! the evaluator and on Vulkan, unless built-ins are chosen by name or `cargo xtask widths` asks for all.

mod control;
mod conveniences;
mod exhaustive;
mod forms;
mod glam;
mod machines;
mod oracle;
mod shader;
mod value;

use std::sync::{LazyLock, Mutex};
use std::{env, iter, thread};

use clsl_core::__private::listing::{Category, Instance, Listed, Role, Shape, built_ins};
use clsl_core::Safety;
use clsl_tests::Api;

use machines::Machine;
use oracle::Case;
use shader::{Call, Shader, Source};
use value::{Kind, is_scalar};

/// Drivers take more than linear time over a shader, so none has more calls than this.
const CALLS_IN_A_SHADER: usize = 96;

/// The built-ins that have signatures, and the cases of each of their instances.
static CASES: LazyLock<(Vec<Listed>, Vec<Vec<Case>>)> = LazyLock::new(|| {
    let mut all = built_ins();
    all.retain(|listed| match listed.category {
        Category::Function | Category::Constant => true,
        // `forms` has a case of each.
        Category::Generic => false,
        // These have no value that their arguments decide, and have tests of their own.
        Category::Special | Category::Texture | Category::Stage => false,
    });
    if let Ok(chosen) = env::var("CLSL_BUILT_INS") {
        all.retain(|listed| chosen.split(' ').any(|name| name == listed.name));
    }
    for listed in all.iter_mut().filter(|_| !walks_every_width()) {
        let rows = |instance: &Instance| shapes(instance).map(Shape::rows).max();
        let has = |count| listed.instances.iter().any(|one| is_sized(one) && rows(one) == count);
        let kept = [1, 3, 2, 4].into_iter().find(|count| has(Some(*count)));
        listed.instances.retain(|one| !is_sized(one) || rows(one) == kept);
    }
    let cases = oracle::cases(&all);
    (all, cases)
});

fn walks_every_width() -> bool {
    ["CLSL_EVERY_WIDTH", "CLSL_BUILT_INS"].into_iter().any(|name| env::var_os(name).is_some())
}

fn shapes(instance: &Instance) -> impl Iterator<Item = Shape> {
    instance.parameters.iter().map(|(shape, _)| shape).chain(&instance.results).copied()
}

/// Whether it takes or gives a half, or an integer that has not 32 bits.
fn is_sized(instance: &Instance) -> bool {
    shapes(instance).any(|shape| Kind::of(shape).is_sized())
}

#[test]
fn every_signature_gives_what_lisp_gives() {
    walk(&Machine::all(), Safety::Guarded, calls);
}

/// What the compiler works out is no different on a device, so the evaluator tries all of it.
#[test]
fn what_is_worked_out_in_compiling_is_what_lisp_gives() {
    walk(&[Machine::Evaluator], Safety::Guarded, |listed, instance, cases| {
        let kinds = || instance.parameters.iter().map(|(shape, _)| Kind::of(*shape));
        // Of values that have types, only integers are folded.
        let is_folded =
            are_scalars(instance) && kinds().all(Kind::is_integer) && !is_written(instance);
        let call = |source, case| Call {
            listed,
            instance,
            sources: vec![source; instance.parameters.len()],
            cases: vec![case],
        };
        let constants = cases.iter().filter(|_| is_folded).map(|case| call(Source::Constant, case));
        let literals = cases.iter().filter(|case| case.is_plain && takes_literals(instance));
        constants.chain(literals.map(|case| call(Source::Literal, case))).collect()
    });
}

/// The evaluator fails at what is undefined, so this shows that such cases need no guard.
#[test]
fn ordinary_arguments_give_the_same_with_no_guards() {
    walk(&[Machine::Evaluator], Safety::Unguarded, |listed, instance, cases| {
        let is_ordinary = |case: &&Case| {
            let mut arguments = instance.parameters.iter().zip(&case.arguments);
            case.is_plain
                && arguments.all(|((_, role), reals)| {
                    *role == Role::Operand || reals.iter().all(|count| count.abs() < 32.0)
                })
        };
        let cases: Vec<&Case> = cases.iter().filter(is_ordinary).collect();
        let has_guards = shapes(instance).map(Kind::of).any(Kind::is_integer);
        let is_tried = has_guards && !is_written(instance) && !cases.is_empty();
        let sources = vec![Source::Buffer; instance.parameters.len()];
        Vec::from_iter(is_tried.then_some(Call { listed, instance, sources, cases }))
    });
}

fn walk(
    machines: &[Machine],
    safety: Safety,
    calls: impl Fn(&'static Listed, &'static Instance, &'static [Case]) -> Vec<Call<'static>>,
) {
    let (all, cases) = &*CASES;
    let instances = all.iter().flat_map(|listed| {
        assert!(!listed.instances.is_empty(), "`{}` has no signature", listed.name);
        listed.instances.iter().map(move |instance| (listed, instance))
    });
    let calls: Vec<Call> = (instances.zip(cases))
        .flat_map(|((listed, instance), cases)| calls(listed, instance, cases))
        .collect();
    assert!(!all.is_empty(), "no built-in has such a name");

    // A call that asks for NaNs or for rounding to the nearest must not lend that to another.
    let shaders = calls.chunk_by(|a, b| a.listed.name == b.listed.name);
    let queue = Mutex::new(shaders.flat_map(|calls| calls.chunks(CALLS_IN_A_SHADER)));
    let next = || queue.lock().expect("no thread fails with the lock").next();
    let work = || {
        iter::from_fn(next).flat_map(|calls| faults(machines, safety, calls)).collect::<Vec<_>>()
    };
    let faults: Vec<String> = thread::scope(|scope| {
        let count = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a shader failed")).collect()
    });
    assert!(faults.is_empty(), "{} calls are wrong:\n{}", faults.len(), faults.join("\n"));
}

fn are_scalars(instance: &Instance) -> bool {
    instance.parameters.iter().all(|(shape, _)| is_scalar(*shape))
}

fn is_written(instance: &Instance) -> bool {
    instance.parameters.iter().any(|(_, role)| *role == Role::Written)
}

/// By itself a literal is never a pair or a small number, and is unsigned or wide only if it is large.
fn takes_literals(instance: &Instance) -> bool {
    let is_natural = |&(shape, role): &(Shape, Role)| {
        role == Role::Type
            || !(matches!(Kind::of(shape), Kind::Integer(false, _) | Kind::Pair)
                || Kind::of(shape).is_sized())
    };
    are_scalars(instance) && instance.parameters.iter().all(is_natural)
}

/// All the cases from a buffer, and a sample in each way that the compiler may know arguments.
fn calls<'a>(listed: &'a Listed, instance: &'a Instance, cases: &'a [Case]) -> Vec<Call<'a>> {
    let parameters = &instance.parameters;
    let call = |sources, cases| Call { listed, instance, sources, cases };
    let is_written = is_written(instance);
    let mut calls = Vec::new();
    if !is_written {
        calls.push(call(vec![Source::Buffer; parameters.len()], cases.iter().collect()));
    }
    let kinds = || parameters.iter().map(|(shape, _)| Kind::of(*shape));
    let samples = match parameters.len() {
        0 => 0,
        // A literal is no prototype of a half.
        2 if listed.name == "float" && Kind::of(parameters[1].0) == Kind::Half => 0,
        _ if is_sized(instance) && !walks_every_width() => 2,
        _ if is_written => 6,
        // Vectors of three stand for all.
        _ if !are_scalars(instance) => {
            let is_tried =
                |(shape, _): &(Shape, _)| shape.rows() % 2 == 1 && Kind::of(*shape) != Kind::Pair;
            usize::from(parameters.iter().all(is_tried))
        }
        // Only integers are folded, and only their guards depend on what is known.
        _ if kinds().all(Kind::is_integer) => 12,
        _ => 3,
    };
    let mut random = fastrand::Rng::with_seed(seed(listed.name, cases));
    for _ in 0..samples {
        let case = random.usize(..cases.len());
        let unknown = random.usize(..=parameters.len());
        let sources = (0..parameters.len()).map(|at| source(instance, &cases[case], unknown, at));
        if !is_written || cases[case].is_plain {
            calls.push(call(sources.collect(), vec![&cases[case]]));
        }
    }
    if takes_literals(instance) {
        let plain = (0..cases.len()).filter(|case| cases[*case].is_plain);
        for case in random.choose_multiple(plain, samples.min(2)) {
            calls.push(call(vec![Source::Literal; parameters.len()], vec![&cases[case]]));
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
fn faults(machines: &[Machine], safety: Safety, calls: &[Call]) -> Vec<String> {
    let (mut whole, mut faults) = (Vec::new(), Vec::new());
    for &machine in machines {
        let Machine::Device(api @ (Api::OpenGl | Api::WebGpu | Api::Vulkan11)) = machine else {
            whole.push(machine);
            continue;
        };
        // WGSL has no doubles and no pairs, and must take all the other calls.
        let is_tried =
            |call: &&Call| is_sampled(call) && (api != Api::WebGpu || !call.has_doubles_or_pairs());
        let own: Vec<_> = calls.iter().filter(is_tried).cloned().collect();
        faults.extend(faults_of_all(&[machine], safety, &own));
    }
    [faults, faults_of_all(&whole, safety, calls)].concat()
}

/// `ir::operations` has every operation at every size on every API. So unless built-ins are chosen by
/// name, the targets that take text, and Vulkan 1.1, get only scalars and threes, of a built-in that has those.
fn is_sampled(call: &Call) -> bool {
    if is_sized(call.instance) && !walks_every_width() {
        return false;
    }
    let is_odd =
        |instance: &Instance| instance.parameters.iter().all(|(shape, _)| shape.rows() % 2 == 1);
    is_odd(call.instance)
        || !call.listed.instances.iter().any(is_odd)
        || env::var_os("CLSL_BUILT_INS").is_some()
}

fn faults_of_all(machines: &[Machine], safety: Safety, calls: &[Call]) -> Vec<String> {
    if machines.is_empty() || calls.is_empty() {
        return Vec::new();
    }
    let takes_text = matches!(machines, [Machine::Device(Api::OpenGl | Api::WebGpu)]);
    let shader = Shader::new(calls, takes_text);
    let library = match machines::load(&shader.source, safety) {
        Ok(library) => library,
        Err(error) => return vec![error],
    };
    let on = |&machine: &Machine| {
        let results = machine.run(&library, &shader.arguments, shader.results_size(), shader.rows);
        match results {
            Ok(Some(results)) => shader.faults(machine, &results),
            Ok(None) => vec![format!("{machine:?} refuses `{}`", calls[0].listed.name)],
            Err(error) => vec![error],
        }
    };
    machines.iter().flat_map(on).collect()
}
