//! Writes the compute shader that makes some calls, and judges what it leaves.
//!
//! Each buffer is an array of structs, with a slot for each argument or result of each call.
//! Workgroup n runs the case n of every call that has so many.

use std::fmt::Write;

use clsl_core::__private::listing::{Category, Instance, Listed, Role, Shape};

use super::machines::Machine;
use super::oracle::Case;
use super::value::{Kind, Slot, constant, is_scalar, literal};

/// Where an argument comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Buffer,
    /// A variable that has a type, and a value that the compiler knows.
    Constant,
    Literal,
}

#[derive(Clone)]
pub struct Call<'a> {
    pub listed: &'a Listed,
    pub instance: &'a Instance,
    pub sources: Vec<Source>,
    /// Just one, unless every argument is in the buffer.
    pub cases: Vec<&'a Case>,
}

impl Call<'_> {
    pub fn has_doubles_or_pairs(&self) -> bool {
        let Instance { parameters, results, .. } = self.instance;
        let mut shapes = parameters.iter().map(|(shape, _)| shape).chain(results);
        shapes.any(|shape| {
            matches!(Kind::of(*shape), Kind::Double | Kind::DoubleComplex | Kind::Pair)
        })
    }

    fn form(&self, mut arguments: Vec<String>) -> String {
        if self.listed.category == Category::Constant {
            return self.listed.name.to_owned();
        }
        for (argument, (shape, role)) in arguments.iter_mut().zip(&self.instance.parameters) {
            if *role == Role::Type {
                *argument = format!(":{}", shape.keyword());
            }
        }
        if let Some(at) = self.listed.byte {
            let position = arguments.remove(at + 1);
            arguments[at] = format!("(byte {} {position})", arguments[at]);
        }
        format!("({} {})", self.listed.name, arguments.join(" "))
    }

    fn show(&self, case: &Case) -> String {
        let arguments = self.instance.parameters.iter().zip(&case.arguments);
        let form =
            self.form(arguments.map(|((shape, _), reals)| constant(*shape, reals)).collect());
        format!("{form} from {:?}", self.sources)
    }
}

/// A struct that grows a slot at a time.
#[derive(Default)]
struct Record {
    definition: String,
    slots: Vec<Slot>,
    /// Whether numbers of 8 and 16 bits are stored with 32.
    is_widened: bool,
}

impl Record {
    /// Adds a slot, and gives the place that it is in this workgroup's element of `buffer`.
    fn add(&mut self, shape: Shape, buffer: &str) -> String {
        let number = self.slots.len();
        let mut kind = Kind::of(shape);
        let mut keyword = shape.keyword().replace("bool", "uint").replace("bvec", "uvec");
        if let Some((wide, scalar, prefix)) = self.widened(shape) {
            let form = keyword.find("vec").or(keyword.find("mat"));
            (kind, keyword) =
                (wide, form.map_or(scalar.into(), |at| format!("{prefix}{}", &keyword[at..])));
        }
        self.slots.push(Slot::new(shape, kind, self.slots.last().map_or(0, |last| last.end())));
        _ = write!(self.definition, " (s{number} :{keyword})");
        format!("(slot-value (aref {buffer} row) 's{number})")
    }

    fn widened(&self, shape: Shape) -> Option<(Kind, &'static str, &'static str)> {
        Kind::of(shape).widened().filter(|_| self.is_widened)
    }

    /// With a last slot of a `:uint`, so that the struct is never empty.
    fn size(&self) -> usize {
        let alignment = self.slots.iter().map(|slot| slot.alignment).fold(4, usize::max);
        (self.slots.last().map_or(0, |last| last.end()).next_multiple_of(4) + 4)
            .next_multiple_of(alignment)
    }
}

pub struct Shader<'a> {
    pub source: String,
    pub arguments: Vec<u8>,
    /// The most cases that a call has.
    pub rows: usize,
    calls: &'a [Call<'a>],
    results: Record,
}

impl<'a> Shader<'a> {
    /// With `is_widened`, the buffers have 32 bits for each number of 8 or 16, which not every API stores.
    pub fn new(calls: &'a [Call<'a>], is_widened: bool) -> Self {
        let [mut inputs, mut results] =
            [(); 2].map(|()| Record { is_widened, ..Record::default() });
        let mut statements: Vec<(usize, String)> = (calls.iter())
            .map(|call| (call.cases.len(), statement(call, &mut inputs, &mut results)))
            .collect();
        statements.sort_by_key(|(count, _)| *count);
        let mut body = String::new();
        for group in statements.chunk_by(|a, b| a.0 == b.0) {
            let lines: String = group.iter().map(|(_, statement)| &**statement).collect();
            _ = writeln!(body, "(when (< row {})\n{lines})", group[0].0);
        }
        let source = format!(
            "(define-struct input{} (end :uint))
             (define-struct output{} (end :uint))
             (define-shader main (:compute :workgroup-size (1))
                 (&uniform (arguments (:array input) :storage :read)
                           (results (:array output) :storage :read-write))
               (let ((row (x (workgroup-id))))\n{body}))",
            inputs.definition, results.definition
        );
        let rows = statements.last().map_or(0, |(count, _)| *count);
        Self { source, arguments: fill(calls, &inputs, rows), rows, calls, results }
    }

    pub fn results_size(&self) -> usize {
        self.rows * self.results.size()
    }

    /// The first wrong case of each call.
    pub fn faults(&self, machine: Machine, results: &[u8]) -> Vec<String> {
        let (mut slots, size) = (&self.results.slots[..], self.results.size());
        let first_fault = |call: &Call| {
            let own;
            (own, slots) = slots.split_at(call.instance.results.len());
            call.cases.iter().zip(results.chunks(size)).find_map(|(case, bytes)| {
                let actual: Vec<f64> = own.iter().flat_map(|slot| slot.read(bytes)).collect();
                let mut both = case.results.iter().flatten().zip(&actual).enumerate();
                let (at, (expected, _)) =
                    both.find(|(_, (expected, actual))| !expected.admits(machine, **actual))?;
                let (call, value, error) = (call.show(case), expected.value, expected.error(machine));
                Some(format!(
                    "{machine:?}: {call} gives {actual:?}, and at {at} Lisp has {value:?} ± {error:.1e}"
                ))
            })
        };
        self.calls.iter().filter_map(first_fault).collect()
    }
}

/// The bytes of the buffer of arguments.
fn fill(calls: &[Call], inputs: &Record, rows: usize) -> Vec<u8> {
    let size = inputs.size();
    let mut bytes = vec![0; rows * size];
    let unknown = calls.iter().flat_map(|call| {
        let positions = (0..call.sources.len()).filter(|at| call.sources[*at] == Source::Buffer);
        positions.map(move |at| (call, at))
    });
    for ((call, at), slot) in unknown.zip(&inputs.slots) {
        for (case, bytes) in call.cases.iter().zip(bytes.chunks_mut(size)) {
            slot.write(&case.arguments[at], bytes);
        }
    }
    bytes
}

/// Makes one call, and stores its values. The slots' types check those of the results.
fn statement(call: &Call, inputs: &mut Record, results: &mut Record) -> String {
    let (mut bindings, mut arguments) = (String::new(), Vec::new());
    for (at, &(shape, _)) in call.instance.parameters.iter().enumerate() {
        let (reals, kind) = (&call.cases[0].arguments[at], Kind::of(shape));
        let value = match call.sources[at] {
            Source::Literal => {
                arguments.push(literal(kind, reals));
                continue;
            }
            Source::Constant => constant(shape, reals),
            Source::Buffer if kind == Kind::Bool => {
                by_component(shape, "bvec", "(lambda (n) (= n 1))", &inputs.add(shape, "arguments"))
            }
            Source::Buffer if inputs.widened(shape).is_some() => {
                format!("({} {})", shape.component().keyword(), inputs.add(shape, "arguments"))
            }
            Source::Buffer => inputs.add(shape, "arguments"),
        };
        _ = write!(bindings, "(a{at} {value})");
        arguments.push(format!("a{at}"));
    }
    let (mut names, mut stores) = (String::new(), String::new());
    for (at, &shape) in call.instance.results.iter().enumerate() {
        let mut value = format!("r{at}");
        _ = write!(names, " {value}");
        if Kind::of(shape) == Kind::Bool {
            value = by_component(shape, "uvec", "(lambda (b) (uint (if b 1 0)))", &value);
        } else if let Some((_, conversion, _)) = results.widened(shape) {
            value = format!("({conversion} (the :{} {value}))", shape.keyword());
        }
        _ = write!(stores, " {} {value}", results.add(shape, "results"));
    }
    let form = call.form(arguments);
    format!("(let ({bindings})\n  (multiple-value-bind ({names}) {form}\n    (setf{stores})))\n")
}

/// `function` of a scalar, or of each component to make a vector whose type starts with `prefix`.
fn by_component(shape: Shape, prefix: &str, function: &str, value: &str) -> String {
    match is_scalar(shape) {
        true => format!("({function} {value})"),
        false => format!("(map :{prefix}{} {function} {value})", shape.rows()),
    }
}
