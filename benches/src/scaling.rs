//! Times sources of two sizes, to show that ten times the source costs about ten times as much.

use std::time::Instant;

use clsl_core::{Library, Target};

use crate::{Result, discard, memory};

const SMALL: usize = 400;
const ROUNDS: usize = 15;

/// A way for a source to grow, and the source that has so many items.
type Shape = (&'static str, fn(usize) -> String);

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| item(index) + "\n").collect()
}

/// Its barrier is in a loop, so that its uniformity is analysed.
fn shader(name: &str, uniforms: &str, body: &str) -> String {
    format!(
        "(define-shader {name} (:compute :workgroup-size (64))
             (&uniform (n :int) (data (:array :int) :storage :read-write) {uniforms})
           (let ((sum 0)) {body} (dotimes (i n) (barrier)) (setf (aref data 0) sum)))"
    )
}

fn main(body: &str) -> String {
    shader("main", "", body)
}

const SHAPES: [Shape; 12] = [
    ("functions", |count| {
        each(count, |i| format!("(define-function f{i} ((n :int)) (if (< n {i}) (* n n) (- n))) "))
            + &main(&each(count, |i| format!("(incf sum (f{i} n))")))
    }),
    ("a chain of calls", |count| {
        each(count, |i| format!("(define-function f{i} ((n :int)) (barrier) (1+ (f{} n)))", i + 1))
            + &format!("(define-function f{count} ((n :int)) n)")
            + &main("(setf sum (f0 n))")
    }),
    ("statements", |count| main(&each(count, |i| format!("(incf sum (aref data (+ n {i})))")))),
    ("variables and branches", |count| {
        main(&each(count, |i| format!("(let ((v n)) (when (< v {i}) (incf v)) (incf sum v))")))
    }),
    ("variables in one scope", |count| {
        let steps = each(count, |i| format!("(when (< n {i}) (incf v{i})) (incf sum v{i})"));
        main(&format!("(let ({}) {steps})", each(count, |i| format!("(v{i} n)"))))
    }),
    ("loops", |count| main(&each(count, |i| format!("(dotimes (i n) (incf sum (* i {i})))")))),
    ("exits from a loop", |count| {
        let exit = |i| format!("(let ((v n)) (incf v) (when (= v {i}) (return)) (incf sum v))");
        main(&format!("(dotimes (i n) {})", each(count, exit)))
    }),
    ("keys of a case", |count| {
        let clause = |i| format!("({i} (let ((v n)) (incf v) (incf sum v)))");
        main(&format!("(case n {})", each(count, clause)))
    }),
    ("programs", |count| {
        each(count, |i| {
            shader(&format!("s{i}"), "", "(incf sum n)")
                + &format!("(define-program p{i} :compute s{i})")
        })
    }),
    ("structs", |count| {
        each(count, |i| format!("(define-struct s{i} (a :int) (b :vec4))"))
            + &main(&each(count, |i| format!("(incf sum (s{i}-a (make-s{i} :a n :b (vec4 0))))")))
    }),
    ("uniforms", |count| {
        let uniforms = each(count, |i| format!("(u{i} :int)"));
        shader("main", &uniforms, &each(count, |i| format!("(incf sum u{i})")))
    }),
    ("macros", |count| {
        each(count, |i| format!("(define-macro m{i} (form) `(+ ,form {i}))"))
            + &main(&each(count, |i| format!("(incf sum (m{i} n))")))
    }),
];

fn compile(source: &str) -> Result<()> {
    let mut library = Library::new();
    library.load("scaling.clsl", source)?;
    let mut programs = library.programs();
    if programs.is_empty() {
        programs.push("main".to_owned());
    }
    programs.iter().try_for_each(|name| Ok(discard(library.compile(name, Target::Vulkan)?)))
}

/// Of the shapes whose names have one of `words`, or of all.
pub fn report(words: &[String]) -> Result<()> {
    println!("{:24} {:>9} {:>9} {:>8} {:>8}", "more", "small, ms", "large, ms", "time", "memory");
    for (name, source) in SHAPES {
        if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
            continue;
        }
        let sources = [source(SMALL), source(SMALL * 10)];
        let mut fastest = [f64::INFINITY; 2];
        for _ in 0..ROUNDS {
            for (source, fastest) in sources.iter().zip(&mut fastest) {
                let start = Instant::now();
                compile(source)?;
                *fastest = fastest.min(start.elapsed().as_secs_f64() * 1e3);
            }
        }
        let [small, large] = fastest;
        let peak = |source| memory::peak(&|| compile(source)).map(|bytes| bytes as f64);
        let (time, memory) = (large / small, peak(&sources[1])? / peak(&sources[0])?);
        println!("{name:24} {small:9.2} {large:9.2} {time:7.1}x {memory:7.1}x");
    }
    println!("\nSmall has {SMALL} items, and large ten times as many. Times are the least seen.");
    Ok(())
}
