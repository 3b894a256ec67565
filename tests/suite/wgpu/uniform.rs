//! What clsl's uniformity analysis accepts, Tint and naga accept too.
//!
//! The programs are random, and most of what they compute is uniform, so that many stand at the edge of
//! what is allowed. None is run. `cargo xtask uniform COUNT [SEED]` checks more of them.

use std::env;

use clsl::Target;
use clsl_runtime::Library;
use clsl_tests::program_verdict;
use fastrand::Rng;

/// How many programs that clsl accepts are checked, unless a count is given.
const QUICK: u64 = 400;

const DEFINITIONS: &str = "
(defconstant +steps+ (vector 1 2 4 8))
(define-specialization +rounds+ :int 2)
(define-struct queue (head :int) (tail :int) (marks (:array :int 2)))
(define-variable *own* :int 0)
(define-function add ((place :int :inout t) (n :int)) (incf place n))
(define-function pair ((a :int) (b :int)) (if (> count 0) (values a b) (values (1+ a) 2)))
(define-uniform count :int)
(define-uniform pushed (:array :int 2) :group :push)
(define-uniform given (:array :int) :storage :read)
(define-uniform out (:array :int) :storage :read-write)
";

/// Integers that the whole workgroup shares.
const UNIFORM: [&str; 7] = [
    "count",
    "+rounds+",
    "(aref pushed 1)",
    "(int (x (workgroup-id)))",
    "(int (length out))",
    "(int (x (workgroup-size)))",
    "1",
];

/// Integers that may differ between invocations.
const VARYING: [&str; 4] = [
    "(incf *own*)",
    "(int (local-invocation-index))",
    "(aref out 0)",
    "(atomic-incf (aref out 1))",
];

#[derive(Clone, Default)]
struct Scope {
    /// Integers that can be assigned.
    places: Vec<String>,
    counters: Vec<String>,
    /// Each takes an integer and gives one.
    functions: Vec<String>,
    /// The forms that leave a loop, a block or a function, where `$` stands for an integer.
    exits: Vec<String>,
    sees_shared: bool,
}

struct Generator {
    random: Rng,
    scope: Scope,
    names: u32,
    /// One leaf in so many may differ between invocations.
    rarity: u32,
}

impl Generator {
    fn program(seed: u64) -> String {
        let mut random = Rng::with_seed(seed);
        let rarity = random.u32(3..20);
        let mut generator = Self { random, scope: Scope::default(), names: 0, rarity };
        let mut source = DEFINITIONS.to_owned();
        for _ in 0..generator.random.usize(..3) {
            source += &format!("(define-function {})\n", generator.function(2));
        }
        generator.scope.sees_shared = true;
        generator.scope.exits.push("(return-from main)".into());
        let depth = generator.random.u32(2..5);
        let body = generator.with_variables(&mut |generator| generator.statements(depth));
        source
            + &format!(
                "(define-shader main (:compute :workgroup-size (4)) (&shared (work queue) (plain :int))
                   {body} (values))"
            )
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn pick(&mut self, choices: fn(&Scope) -> &Vec<String>) -> Option<String> {
        self.random.choice(choices(&self.scope)).cloned()
    }

    fn scoped(&mut self, make: &mut dyn FnMut(&mut Self) -> String) -> String {
        let outer = self.scope.clone();
        let made = make(self);
        self.scope = outer;
        made
    }

    /// Puts a new function in scope, and gives its definition from the name on.
    fn function(&mut self, depth: u32) -> String {
        let (name, parameter) = (self.name("f"), self.name("p"));
        let body = self.scoped(&mut |generator| {
            generator.scope.places.push(parameter.clone());
            generator.scope.exits.push(format!("(return-from {name} $)"));
            format!("{} {}", generator.statements(depth), generator.value(1))
        });
        self.scope.functions.push(name.clone());
        format!("{name} (({parameter} :int)) {body}")
    }

    /// Binds an integer and an array around `body`, and then shows whether they are still uniform.
    fn with_variables(&mut self, body: &mut dyn FnMut(&mut Self) -> String) -> String {
        let (number, pair, index) = (self.name("v"), self.name("a"), self.value(0));
        let bindings =
            format!("({number} {}) ({pair} (vector 1 {}))", self.value(1), self.value(0));
        self.scoped(&mut |generator| {
            let places =
                [number.clone(), number.clone(), format!("(aref {pair} (logand 1 {index}))")];
            generator.scope.places.extend(places);
            let (body, last) = (body(generator), generator.statement(0));
            format!("(let ({bindings})\n{body}\n{last} (incf (aref out 2) {number}))")
        })
    }

    fn value(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        let made = match self.random.u32(..if depth == 0 { 6 } else { 19 }) {
            _ if self.random.u32(..self.rarity) == 0 => self.random.choice(VARYING).map(Into::into),
            0..3 => self.pick(|scope| &scope.places),
            3 => self.pick(|scope| &scope.counters),
            4 | 5 => None,
            6 => Some(format!("(+ {} {})", self.value(inner), self.value(inner))),
            7 => Some(format!("(aref +steps+ (logand 3 {}))", self.value(inner))),
            8 => Some(format!("(aref given (abs {}))", self.value(inner))),
            9 => Some(format!(
                "(if {} {} {})",
                self.test(inner),
                self.value(inner),
                self.value(inner)
            )),
            10 | 11 => {
                let function = self.pick(|scope| &scope.functions);
                function.map(|name| format!("({name} {})", self.value(inner)))
            }
            12 if self.scope.sees_shared => {
                let reads = ["(queue-tail (workgroup-uniform work))", "(workgroup-uniform plain)"];
                self.random.choice(reads).map(Into::into)
            }
            13 => {
                let (key, parts) = (self.value(inner), [self.value(inner), self.value(inner)]);
                Some(format!(
                    "(case {key} (0 {} {}) (t {}))",
                    self.statement(inner),
                    parts[0],
                    parts[1]
                ))
            }
            14 => Some(self.scoped(&mut |generator| {
                let name = generator.name("b");
                generator.scope.exits.push(format!("(return-from {name} $)"));
                format!("(block {name} {} {})", generator.statements(inner), generator.value(0))
            })),
            15 => {
                let place = self.pick(|scope| &scope.places);
                place.map(|place| format!("(add {place} {})", self.value(inner)))
            }
            16 | 17 => {
                let (which, both) =
                    (self.random.u32(..2), [self.value(inner), self.value(0)].join(" "));
                let test = self.test(0);
                Some(format!("(nth-value {which} (if {test} (pair {both}) (values count 3)))"))
            }
            _ => Some(format!("(truncate {} (+ count {}))", self.value(inner), self.value(inner))),
        };
        made.unwrap_or_else(|| UNIFORM[self.random.usize(..UNIFORM.len())].into())
    }

    fn test(&mut self, depth: u32) -> String {
        match self.random.u32(..8) {
            0 if depth > 0 => format!("(and {} {})", self.test(depth - 1), self.test(depth - 1)),
            1 if depth > 0 => format!("(or {} {})", self.test(depth - 1), self.test(depth - 1)),
            _ => format!("(< {} {})", self.value(depth.min(1)), self.value(0)),
        }
    }

    fn statements(&mut self, depth: u32) -> String {
        let all: Vec<_> = (0..self.random.usize(1..4)).map(|_| self.statement(depth)).collect();
        all.join("\n")
    }

    /// Statements that may end by leaving something.
    fn clause(&mut self, depth: u32) -> String {
        let statement = self.statement(depth);
        // The innermost exits are the likeliest.
        let count = self.scope.exits.len();
        let position = self.random.usize(..count).max(self.random.usize(..count));
        match self.random.bool() {
            true => {
                let value = self.value(0);
                format!("{statement} {}", self.scope.exits[position].replace('$', &value))
            }
            false => statement,
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.random.u32(..if depth == 0 { 8 } else { 24 }) {
            0 => "(barrier)".into(),
            1 => format!("(when {} (barrier))", self.test(0)),
            2..6 => {
                let place = self.pick(|scope| &scope.places).unwrap_or("(aref out 3)".into());
                let operator = if self.random.bool() { "setf" } else { "incf" };
                format!("({operator} {place} {})", self.value(depth.min(2)))
            }
            6 if self.scope.sees_shared => "(atomic-incf (queue-tail work))".into(),
            6 | 7 => format!("(setf (aref out 3) {})", self.value(1)),
            8..11 => format!("(when {} {})", self.test(1), self.clause(inner)),
            11 | 12 => {
                let clause = |_| format!("({} {})", self.test(1), self.clause(inner));
                let clauses: String = (0..2).map(clause).collect();
                format!("(cond {clauses} (t {}))", self.clause(inner))
            }
            13..16 => {
                let keys =
                    &["0", "(1 5)", "2", "t"][self.random.usize(..3)..self.random.usize(3..=4)];
                let clauses: String =
                    keys.iter().map(|key| format!("({key} {})", self.clause(inner))).collect();
                format!("(case {} {clauses})", self.value(1))
            }
            16..20 => self.scoped(&mut |generator| generator.repeat(inner)),
            20 => self.with_variables(&mut |generator| generator.statements(inner)),
            21 => self.scoped(&mut |generator| {
                let name = generator.name("b");
                generator.scope.exits.push(format!("(return-from {name})"));
                format!("(block {name} {} (values))", generator.statements(inner))
            }),
            _ => self.scoped(&mut |generator| {
                let functions = [generator.function(inner.min(1)), generator.function(inner)];
                format!(
                    "(labels (({})) {})",
                    functions.join(") ("),
                    generator.statements(depth - 1)
                )
            }),
        }
    }

    fn repeat(&mut self, depth: u32) -> String {
        let (counter, first) = (self.name("i"), self.value(0));
        // An inner loop hides the `return` of an outer one.
        self.scope.exits.retain(|exit| exit != "(return)");
        let (test, step) = (self.test(0), self.value(0));
        let head = match self.random.u32(..5) {
            0 | 1 => format!("dotimes ({counter} (int {first}))"),
            2 => format!("loop for {counter} = (int {first}) then {step} while {test} do"),
            3 => format!("do (({counter} (int {first}) {step})) ({test})"),
            _ => "loop".into(),
        };
        self.scope.counters.extend((head != "loop").then_some(counter));
        self.scope.exits.push("(return)".into());
        let body = self.statements(depth);
        let end = if head == "loop" { format!("(when {test} (return))") } else { String::new() };
        format!("({head} {body} {end})")
    }
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().expect("a count or a seed is a number"))
}

#[test]
fn browsers_take_each_program_that_is_accepted() {
    let (count, first) = (setting("CLSL_RANDOM_COUNT", QUICK), setting("CLSL_RANDOM_SEED", 0));
    let (mut accepted, mut not_uniform, mut others) = (0, 0, 0);
    for seed in first.. {
        let (source, mut library) = (Generator::program(seed), Library::new());
        let loaded = library.load("uniform.clsl", &source);
        match loaded.and_then(|()| library.compile("main", Target::WebGpu)) {
            Ok(program) => {
                if let Err(complaint) = program_verdict(&program) {
                    panic!("the seed {seed}:\n{source}\n{complaint}");
                }
                accepted += u64::from(program.browser_source().unwrap().contains("Barrier"));
            }
            Err(error) if error.diagnostics()[0].message().contains("may not reach") => {
                not_uniform += 1
            }
            Err(error) => {
                // Such as a literal index out of range. The target itself may refuse nothing here.
                assert!(library.programs().is_empty(), "the seed {seed}:\n{source}\n{error}");
                println!("{}", error.diagnostics()[0].message());
                others += 1;
            }
        }
        if accepted == count {
            break;
        }
    }
    println!(
        "{accepted} accepted with a barrier, {not_uniform} not uniform, {others} refused otherwise"
    );
    assert!(count < QUICK || not_uniform > count / 4 && others < count / 4);
}
