//! Each function of `(import :glam)` gives what the glam crate does.

use std::fmt::Write;

use clsl::bytemuck::{cast_slice, pod_collect_to_vec};
use clsl_core::__private::manual;
use clsl_core::Safety;
use fastrand::Rng;

use super::machines::{Machine, load};

const ROUNDS: usize = 16;
/// Room for one call's arguments, and for its results.
const ROOM: usize = 32;

/// Draws the arguments of a call, and keeps them as numbers and as forms that read those.
struct Draw {
    random: Rng,
    numbers: Vec<f64>,
    forms: String,
}

/// What a call takes or gives.
trait Flat {
    /// The numbers of each value, and its columns and rows. A `:bool` has no rows.
    fn flat(&self) -> Vec<(Vec<f64>, usize, usize)>;
}

macro_rules! flat {
    ($($($ty:ident)*: $columns:literal $rows:literal $numbers:ident,)*) => {$($(
        impl Flat for glam::$ty {
            fn flat(&self) -> Vec<(Vec<f64>, usize, usize)> {
                vec![(self.$numbers().map(f64::from).to_vec(), $columns, $rows)]
            }
        }
    )*)*};
}

flat! {
    Vec2 DVec2: 1 2 to_array, Vec3 DVec3: 1 3 to_array, Vec4 DVec4 Quat DQuat: 1 4 to_array,
    Mat2 DMat2: 2 2 to_cols_array, Mat3 DMat3: 3 3 to_cols_array, Mat4 DMat4: 4 4 to_cols_array,
}

macro_rules! flat_others {
    ($([$($generic:ident)*] $ty:ty: |$value:ident| $flat:expr,)*) => {$(
        impl<$($generic: Flat + Default + Copy),*> Flat for $ty {
            fn flat(&self) -> Vec<(Vec<f64>, usize, usize)> {
                let $value = *self;
                $flat
            }
        }
    )*};
}

flat_others! {
    [] f32: |number| f64::from(number).flat(),
    [] f64: |number| vec![(vec![number], 1, 1)],
    [] bool: |truth| vec![(vec![truth.into()], 1, 0)],
    [A] Option<A>: |found| (found.unwrap_or_default(), found.is_some()).flat(),
    [A B] (A, B): |pair| [pair.0.flat(), pair.1.flat()].concat(),
    [A B C] (A, B, C): |triple| ((triple.0, triple.1), triple.2).flat(),
}

impl Draw {
    fn number(&mut self) -> f64 {
        (0.25 + 1.5 * self.random.f64()) * if self.random.bool() { 1.0 } else { -1.0 }
    }

    fn keep<T: Flat>(&mut self, value: T) -> T {
        for (numbers, columns, rows) in value.flat() {
            let start = self.numbers.len();
            let reads: String =
                (start..start + numbers.len()).map(|at| format!(" (argument {at})")).collect();
            self.forms += &match (columns, rows) {
                (1, 1) => reads,
                (1, _) => format!(" ($vec{rows}{reads})"),
                _ => format!(" ($mat{rows}{reads})"),
            };
            self.numbers.extend(numbers);
        }
        value
    }
}

type Values = Vec<(Vec<f64>, usize, usize)>;
/// A function's name with no prefix, and what draws its arguments and asks glam.
type Case = (String, Box<dyn Fn(&mut Draw) -> Values>);

fn case<T: Flat>(name: &str, call: impl Fn(&mut Draw) -> T + 'static) -> Case {
    let name = name.replace(' ', "").replace("::", "-").replace('_', "-").to_lowercase();
    (name, Box::new(move |draw| call(draw).flat()))
}

/// `Type: receiver { method(kind ...) ... }`, where a kind is a function that draws a value.
macro_rules! methods {
    ($cases:ident $ty:ident: $receiver:ident { $($name:ident($($kind:ident)*))* }) => {$(
        $cases.push(case(stringify!($ty::$name), |draw| $receiver(draw).$name($($kind(draw)),*)));
    )*};
}

/// The same for the functions of a type or a module, which `$path` names in Rust.
macro_rules! functions {
    ($cases:ident $prefix:expr, $path:ident { $($name:ident($($kind:ident)*))* }) => {$(
        $cases.push(case(&format!("{}-{}", $prefix, stringify!($name)), |draw| $path::$name($($kind(draw)),*)));
    )*};
}

mod cases;

/// Runs each case for some rounds, and gives what differs from glam.
fn differences(cases: &[&Case], is_double: bool) -> Vec<String> {
    let (d, real, tolerance) =
        if is_double { ("d", ":double", 1e-10) } else { ("", ":float", 1e-3) };
    let (mut arguments, mut expected, mut body) = (Vec::new(), Vec::new(), String::new());
    for (index, (name, call)) in cases.iter().enumerate() {
        for round in 0..ROUNDS {
            let random = Rng::with_seed((index * ROUNDS + round) as u64);
            let mut draw = Draw { random, numbers: Vec::new(), forms: String::new() };
            let values = call(&mut draw);
            draw.numbers.resize(ROOM, 0.0);
            arguments.extend(draw.numbers);
            if round == 0 {
                body += &statement(
                    index,
                    &format!("(glam:{d}{name}{})", draw.forms.replace('$', d)),
                    &values,
                );
            }
            expected.push(values.into_iter().flat_map(|value| value.0).collect::<Vec<_>>());
        }
    }
    let source = format!(
        "(import :glam)
         (define-macro argument (at) `(aref arguments (+ start ,at)))
         (define-shader main (:compute :workgroup-size (1))
             (&uniform (arguments (:array {real}) :storage :read)
                       (results (:array {real}) :storage :read-write))
           (declare (optimize (safety 0)))
           {body})"
    );
    let library = match load(&source, Safety::Guarded) {
        Ok(library) => library,
        Err(error) => return vec![error],
    };
    let singles: Vec<f32> = arguments.iter().map(|number| *number as f32).collect();
    let bytes: &[u8] = if is_double { cast_slice(&arguments) } else { cast_slice(&singles) };
    let mut wrong = Vec::new();
    for machine in Machine::all() {
        let results = machine
            .run(&library, bytes, bytes.len(), ROUNDS)
            .unwrap_or_else(|error| panic!("{error}"));
        let Some(results) = results else {
            assert!(is_double, "{machine:?} refuses floats");
            continue;
        };
        let results: Vec<f64> = match is_double {
            true => pod_collect_to_vec(&results),
            false => pod_collect_to_vec::<u8, f32>(&results).into_iter().map(f64::from).collect(),
        };
        for (index, (actual, expected)) in results.chunks(ROOM).zip(&expected).enumerate() {
            let agree = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs().max(1.0);
            if !actual.iter().zip(expected).all(agree) {
                let (name, actual) = (&cases[index / ROUNDS].0, &actual[..expected.len()]);
                wrong.push(format!("{machine:?}: {d}{name} gave {actual:?}, not {expected:?}"));
            }
        }
    }
    wrong
}

/// The form that stores each number of a call's values.
fn statement(index: usize, call: &str, values: &Values) -> String {
    let (mut names, mut parts) = (String::new(), Vec::new());
    for (at, &(_, columns, rows)) in values.iter().enumerate() {
        _ = write!(names, " v{at}");
        parts.extend((0..columns * rows.max(1)).map(|part| match (columns, rows) {
            (1, 0) => format!("(float (if v{at} 1 0) (argument 0))"),
            (1, 1) => format!("v{at}"),
            (1, _) => format!("(aref v{at} {part})"),
            _ => format!("(aref v{at} {} {})", part / rows, part % rows),
        }));
    }
    let store = |(at, part)| format!(" (aref results (+ start {at})) {part}");
    let stores: String = parts.iter().enumerate().map(store).collect();
    format!(
        "(let ((start (* {ROOM} (+ {} (x (global-invocation-id))))))
           (multiple-value-bind ({names}) {call} (setf{stores})))\n",
        index * ROUNDS
    )
}

#[test]
fn every_function_agrees_with_glam() {
    let mut untried: Vec<String> =
        manual::names().filter(|name| name.starts_with("glam:")).collect();
    let mut wrong = Vec::new();
    for (cases, d) in [(cases::single::all(), ""), (cases::double::all(), "d")] {
        let mut present = Vec::new();
        for case in &cases {
            let name = format!("glam:{d}{}", case.0);
            if let Some(at) = untried.iter().position(|listed| *listed == name) {
                untried.swap_remove(at);
                present.push(case);
            } else {
                let source = format!("(import :glam) (define-function f () ({name}))");
                let error = load(&source, Safety::Guarded).err().unwrap_or_default();
                assert!(error.contains("needs trigonometry"), "{name}: {error}");
            }
        }
        wrong.extend(present.chunks(24).flat_map(|some| differences(some, d == "d")));
    }
    wrong.dedup_by_key(|line| line.split(" gave").next().map(str::to_owned));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(untried.is_empty(), "these have no case: {untried:?}");
}
