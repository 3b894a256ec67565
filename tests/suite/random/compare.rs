//! Runs programs in SBCL, on the evaluator and through each API, and finds where they part.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};

use clsl::bytemuck::{cast_slice, cast_slice_mut};
use clsl::{Stage, Target};
use clsl_runtime::__private::eval::Bound;
use clsl_runtime::vulkan::Resources;
use clsl_runtime::{Error, Library};
use clsl_tests::{Api, sbcl, verdict};

use super::form::Language;
use super::generator::{INVOCATIONS, Program};
use super::memory::{MOST_BYTES, Memory};
use super::types::{digests, shared_definitions};

/// Each program's arguments: two `:int`s, a `:uint`'s bits and a float's quarters. They run side
/// by side in one workgroup, so that its invocations diverge.
const ROWS: [[i32; 4]; INVOCATIONS] = [
    [0, 1, 2, 0],
    [1, 0, 1, 6],
    [2, 3, 0, -10],
    [-7, 2, 5, 3],
    [5, -3, 33, 17],
    [i32::MIN, -1, -1, -1],
    [i32::MAX, 32, i32::MIN, 40],
    [123_456_789, -40, 0x4049_0fdb, -33],
];

/// The evaluator's steps for one program. One that wrongly never ends should fail soon.
const FUEL: u64 = 5_000_000;

/// The cases with a defined result that the prelude counts.
pub const GUARDS: [&str; 13] = [
    "overflow",
    "saturation",
    "zero divisor",
    "least integer by -1",
    "NaN to integer",
    "float too large",
    "isqrt of a negative",
    "long shift left",
    "long shift right",
    "negative byte",
    "byte past bit 31",
    "read out of range",
    "write out of range",
];

/// How often SBCL came to each form and guard.
pub type Reached = BTreeMap<String, u64>;

/// One program's result for each row, or the error that SBCL signalled.
pub type Expected = Result<Vec<u32>, String>;

/// In the order in which they are looked for.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Fault {
    Panicked,
    Refused,
    Invalid,
    Undefined,
    Signalled,
    EvaluatorDiffers,
    DeviceFailed,
    DeviceDiffers,
}

#[derive(Debug)]
pub struct Failure {
    pub fault: Fault,
    pub detail: String,
}

fn failure(fault: Fault, detail: impl ToString) -> Failure {
    Failure { fault, detail: detail.to_string() }
}

/// What one SBCL makes of the programs.
pub fn expect(programs: &[Program], reached: &mut Reached) -> Vec<Expected> {
    let rows = ROWS.map(|[a, b, u, f]| format!("({a} {b} {} {:?})", u as u32, f as f32 / 4.0));
    let mut script = [include_str!("prelude.lisp"), &shared_definitions()].concat();
    for Program { name, definitions } in programs {
        let definitions = definitions.print(Language::Lisp);
        script += &format!("(run '{name} '({}) '({definitions}))\n", rows.concat());
    }
    let output = sbcl(&(script + "(report)"));
    let mut lines = output.lines();
    let results = |line: &str| {
        line.split(' ').map(str::parse).collect::<Result<_, _>>().map_err(|_| line.to_owned())
    };
    let expected: Vec<_> = lines.by_ref().take(programs.len()).map(results).collect();
    assert_eq!(expected.len(), programs.len(), "SBCL should print a line for each program");
    for line in lines {
        let (count, label) = line.split_once(' ').expect("a count and a label");
        *reached.entry(label.into()).or_default() += count.parse::<u64>().expect("a count");
    }
    expected
}

/// One shader, in which each workgroup runs one of the programs.
fn source(programs: &[Program]) -> String {
    let (mut source, mut clauses) = (String::new(), String::new());
    for (index, Program { name, definitions }) in programs.iter().enumerate() {
        // Only code that a macro wrote may have an argument that always leaves.
        source += &format!("(rewritten {})", definitions.print(Language::Shader));
        clauses += &format!("({index} ({name} (x row) (y row) (uint (z row)) quarters))");
    }
    let memories = Memory::ALL.map(|memory| memory.definition(&source)).concat();
    let source = [shared_definitions(), digests(&source), memories, source].concat();
    format!(
        "(define-macro rewritten (&rest forms) (cons 'progn (copy-tree forms)))
         {source}
         (define-shader batch (:compute :workgroup-size ({0}))
             (&uniform (rows (:array :ivec4) :storage :read)
                       (results (:array :uint) :storage :read-write)
                       (buffer-cells (:array buffer-slots) :storage :read-write)
              &shared (shared-cells (:array shared-slots {0}) :zeroed nil))
           (let* ((row (aref rows (x (local-invocation-id))))
                  (quarters (* 0.25 (float (w row)))))
             (setf (aref results (x (global-invocation-id)))
                   (case (x (workgroup-id)) {clauses} (otherwise 0)))))",
        ROWS.len()
    )
}

/// Programs as one valid module, with what the evaluator got.
pub struct Compiled {
    library: Library,
    evaluated: Vec<u32>,
    groups: [u32; 3],
}

pub fn compile(programs: &[Program]) -> Result<Compiled, Failure> {
    caught(Fault::Panicked, || compile_or_panic(programs))
}

/// Makes a panic a failure, which can be shrunk.
fn caught<T>(fault: Fault, run: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
        Err(failure(fault, panic.downcast_ref::<String>().map_or("", String::as_str)))
    })
}

fn compile_or_panic(programs: &[Program]) -> Result<Compiled, Failure> {
    let first = |fault| move |error: Error| failure(fault, error.diagnostics()[0].message());
    let mut library = Library::new();
    library.load("random.clsl", &source(programs)).map_err(first(Fault::Refused))?;
    let program = library.compile("batch", Target::Vulkan).map_err(first(Fault::Refused))?;
    let words = program.spirv(Stage::Compute).expect("the program is a compute shader");
    verdict(words).map_err(|complaint| failure(Fault::Invalid, complaint))?;
    let (groups, mut evaluated) =
        ([programs.len() as u32, 1, 1], vec![0; programs.len() * ROWS.len()]);
    let mut cells = vec![0; evaluated.len() * MOST_BYTES];
    let run = library.cpu_program("batch").and_then(|cpu| {
        let mut bindings = cpu.bindings();
        bindings.resource("rows", Bound::Bytes(cast_slice(&ROWS)))?;
        bindings.resource("results", Bound::BytesMut(cast_slice_mut(&mut evaluated)))?;
        bindings.resource("buffer-cells", Bound::BytesMut(&mut cells))?;
        cpu.dispatch(groups, bindings.fuel(FUEL))
    });
    run.map_err(first(Fault::Undefined))?;
    Ok(Compiled { library, evaluated, groups })
}

impl Compiled {
    /// Looks for each kind of fault up to `last`.
    pub fn compare(&self, expected: &[Expected], last: Fault) -> Result<(), Failure> {
        self.compare_on(&Api::ALL, expected, last)
    }

    pub fn compare_on(
        &self,
        apis: &[Api],
        expected: &[Expected],
        last: Fault,
    ) -> Result<(), Failure> {
        let expected = expected.iter().cloned().collect::<Result<Vec<_>, _>>();
        let expected = expected.map_err(|error| failure(Fault::Signalled, error))?.concat();
        agree(&self.evaluated, &expected, Fault::EvaluatorDiffers)?;
        if last < Fault::DeviceFailed {
            return Ok(());
        }
        let resources = Resources::new()
            .buffer("rows", &ROWS)
            .buffer("results", &vec![0u32; expected.len()])
            .buffer("buffer-cells", &vec![0u8; expected.len() * MOST_BYTES]);
        apis.iter().try_for_each(|api| {
            let results = caught(Fault::DeviceFailed, || {
                let program =
                    api.compile(&self.library, "batch").expect("every target has these forms");
                Ok(api.dispatch(&program, resources.clone(), self.groups).read("results").unwrap())
            });
            (results.and_then(|results| agree(&results, &expected, Fault::DeviceDiffers)))
                .map_err(|one| failure(one.fault, format!("{api:?}: {}", one.detail)))
        })
    }
}

fn agree(actual: &[u32], expected: &[u32], fault: Fault) -> Result<(), Failure> {
    let Some(at) = (0..expected.len()).find(|&at| actual[at] != expected[at]) else {
        return Ok(());
    };
    let (row, actual, expected) = (ROWS[at % ROWS.len()], actual[at], expected[at]);
    Err(failure(fault, format!("the row {row:?} gives {actual}, and in SBCL {expected}")))
}

pub fn check(programs: &[Program], expected: &[Expected]) -> Result<(), Failure> {
    compile(programs)?.compare(expected, Fault::DeviceDiffers)
}
