//! The subjects whose sizes and indexes do not fit in a `usize` of 32 bits, or whose products do not.

use clsl_runtime::{Library, Resources, cpu};

use crate::Subject;
use crate::sources::of_text;

const NUMBERS: [u64; 4] = [(1 << 30) + 1, (1 << 31) - 1, (1 << 32) - 1, (1 << 32) + 1];

/// Macro code, in which `N` stands for a number.
const MACRO_CODE: [&str; 11] = [
    "(nth N '(1 2 3))",
    "(aref #(1 2 3) N)",
    "(length (make-list N))",
    "(length (make-string N))",
    "(length (make-array '(N 4)))",
    "(length (subseq \"abc\" N))",
    "(length (last '(1 2 3) N))",
    "(length (replace (list 1 2) '(3 4) :start1 N :end2 N))",
    "(length (format nil \"~N,N,N,'xa\" 1))",
    "(length (format nil \"~N,N,Nf ~N*\" 1.5))",
    "(ash 1 N)",
];

/// Definitions, in which `N` stands for a number.
const DEFINITIONS: [&str; 4] = [
    "(define-uniform u (:array :vec4 N) :storage :read) (define-shader s :fragment () (aref u 1))",
    "(define-uniform u (:array (:array :int 4) N)) (define-shader s :fragment () (aref (aref u 1) 1))",
    "(define-shader s :fragment ((a (:array :mat4 N))) (aref (aref a 0) 0))",
    "(define-shader s (:compute :workgroup-size (N N 4)) () (barrier))",
];

/// Loads a tile with no guard, so that the evaluator must find that it is out of range.
const TILE: &str = "
    (define-shader tile (:compute :workgroup-size (32) :subgroup-size 32)
        (&uniform (stride :uint) (a (:array :float) :storage :read-write))
      (declare (optimize (safety 0)))
      (cooperative-store (cooperative-load (:cooperative :float 8 8 :accumulator) a 0 stride) a 0 8))";

pub fn subjects() -> Vec<Subject> {
    let in_macro = |code| format!("(define-macro m () {code}) (define-shader s :fragment () (m))");
    let mut subjects = Vec::new();
    for template in MACRO_CODE.map(in_macro).into_iter().chain(DEFINITIONS.map(str::to_owned)) {
        let sources = NUMBERS.map(|number| template.replace('N', &number.to_string()));
        subjects.extend(sources.map(|source| of_text(source.clone(), &source)));
    }
    let options: Vec<_> = (0..40).map(|index| format!("+o{index}+")).collect();
    let defined = options.iter().map(|name| format!("(define-option {name} nil)"));
    let program = format!(
        "(define-shader s (:compute :workgroup-size (1)) () (barrier))
         (define-program p :compute s :variants ({}))",
        options.join(" ")
    );
    subjects
        .push(of_text("2⁴⁰ variants".to_owned(), &defined.chain([program]).collect::<String>()));
    subjects.push(Subject::new("a tile with a vast stride", vast_stride));
    subjects
}

fn vast_stride() -> String {
    let mut library = Library::new();
    library.load("tile.clsl", TILE).expect("the shader of a tile");
    let program = cpu::Program::new(&library, "tile").expect("a program for the CPU");
    let mut resources = Resources::new().uniform("stride", &(1u32 << 30)).buffer("a", &[0f32; 64]);
    program.dispatch(&mut resources, [1, 1, 1]).expect_err("the tile is out of range").to_string()
}
