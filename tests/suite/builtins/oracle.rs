//! Asks SBCL for the cases of each signature.

use std::fmt::Write;

use clsl_core::__private::listing::{Instance, Listed, Shape};
use clsl_tests::sbcl;

use super::machines::Machine;
use super::value::real_count;

pub const EXPECTATIONS: [&str; 6] = [
    include_str!("lisp/precision.lisp"),
    include_str!("lisp/widths.lisp"),
    include_str!("lisp/cases.lisp"),
    include_str!("lisp/pools.lisp"),
    include_str!("lisp/numbers.lisp"),
    include_str!("lisp/vocabulary.lisp"),
];

/// Arguments and results, each as its real numbers, column by column.
pub struct Case {
    /// Whether it needs none of the language's defined results, so that it may be all literals.
    pub is_plain: bool,
    pub arguments: Vec<Vec<f64>>,
    pub results: Vec<Vec<Expected>>,
}

#[derive(Clone, Copy)]
pub struct Expected {
    pub value: f64,
    /// On the evaluator, and on a device. It is infinite where nothing is promised.
    errors: [f64; 2],
}

impl Expected {
    pub fn error(self, machine: Machine) -> f64 {
        self.errors[usize::from(machine != Machine::Evaluator)]
    }

    pub fn admits(self, machine: Machine, actual: f64) -> bool {
        self.error(machine) == f64::INFINITY
            || actual == self.value
            || (actual.is_nan() && self.value.is_nan())
            || (actual - self.value).abs() <= self.error(machine)
    }
}

/// The cases of each instance of each built-in, in order.
pub fn cases(built_ins: &[Listed]) -> Vec<Vec<Case>> {
    let instances =
        || built_ins.iter().flat_map(|row| row.instances.iter().map(|each| (row.name, each)));
    let mut script = EXPECTATIONS.join("\n") + "(print-cases '(";
    for (name, instance) in instances() {
        let parameters = types(instance.parameters.iter().map(|(shape, _)| *shape));
        let results = types(instance.results.iter().copied());
        _ = writeln!(script, "({name:?} ({parameters}) ({results}))");
    }
    let printed = sbcl(&(script + "))"));
    let mut lines = printed.lines();
    let read = |(name, instance)| {
        let lines = lines.by_ref().take_while(|line| *line != "end");
        let cases: Vec<Case> = lines.map(|line| case(instance, line)).collect();
        let binds = |case: &&Case| {
            case.results[0][0].error(Machine::Device(clsl_tests::Api::Vulkan)).is_finite()
        };
        let binding = cases.iter().filter(binds).count();
        assert!(binding * 5 > cases.len(), "`{name}` promises too little for {instance:?}");
        cases
    };
    instances().map(read).collect()
}

fn types(shapes: impl Iterator<Item = Shape>) -> String {
    let one = |shape: Shape| {
        format!("(:{} {} {})", shape.component().keyword(), shape.columns(), shape.rows())
    };
    shapes.map(one).collect()
}

/// Each number of a line is the high and the low word of a double, in hexadecimal.
fn case(instance: &Instance, line: &str) -> Case {
    let mut words = line.split_ascii_whitespace().map(|word| u64::from_str_radix(word, 16));
    let mut word = || words.next().and_then(Result::ok).expect("the line should have the number");
    let mut real = || f64::from_bits(word() << 32 | word());
    let is_plain = real() == 1.0;
    let arguments = (instance.parameters.iter())
        .map(|(shape, _)| (0..real_count(*shape)).map(|_| real()).collect())
        .collect();
    let mut expected = || Expected { value: real(), errors: [real(), real()] };
    let results = (instance.results.iter())
        .map(|shape| (0..real_count(*shape)).map(|_| expected()).collect())
        .collect();
    assert!(words.next().is_none(), "Lisp gives more than {instance:?} has");
    Case { is_plain, arguments, results }
}
