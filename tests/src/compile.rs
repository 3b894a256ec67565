//! Compiles a test's source, and has two other projects read every module that comes of it.

use clsl::{Program, Target};
use clsl_runtime::{Error, Library, Options};

use crate::tools;

/// What messages call a test's source.
const FILE: &str = "test.clsl";

#[track_caller]
fn load(source: &str) -> Library {
    let mut library = Library::new();
    library.load(FILE, source).expect("the source should load");
    library
}

/// Compiles and validates the only program of `source`.
#[track_caller]
pub fn compile(source: &str) -> Program {
    let mut library = load(source);
    let names = library.programs();
    assert_eq!(names.len(), 1, "the source should have one program, and has {names:?}");
    finish(&mut library, &names[0], Options::new(Target::Vulkan))
}

/// Compiles and validates the program `name` of `source`.
#[track_caller]
pub fn compile_named(source: &str, name: &str) -> Program {
    compile_with(source, name, Options::new(Target::Vulkan))
}

/// As [`compile_named`], with options.
#[track_caller]
pub fn compile_with(source: &str, name: &str, options: Options) -> Program {
    finish(&mut load(source), name, options)
}

#[track_caller]
fn finish(library: &mut Library, name: &str, options: Options) -> Program {
    let program = library.compile(name, options).expect("the program should compile");
    validate(&program);
    program
}

/// The error that `source` gives, when it is loaded or when its programs are compiled.
#[track_caller]
pub fn refusal(source: &str) -> Error {
    let mut library = Library::new();
    let result = library.load(FILE, source).and_then(|()| {
        let names = library.programs();
        names.iter().try_for_each(|name| library.compile(name, Target::Vulkan).map(drop))
    });
    result.expect_err("the source should be refused")
}

/// Puts each module of `program` through Khronos's validator and rspirv's parser.
#[track_caller]
pub fn validate(program: &Program) {
    for stage in program.stages().iter() {
        let words = program.spirv(stage).expect("each stage should have a module");
        if let Err(complaint) = verdict(words) {
            let (name, assembly) = (program.name(), tools::disassemble(words));
            panic!("{assembly}\nthe {stage} shader of `{name}` is invalid: {complaint}");
        }
    }
}

/// The complaint of Khronos's validator or of rspirv's parser, if either has one.
pub fn verdict(words: &[u32]) -> Result<(), String> {
    tools::validate(words)?;
    rspirv::dr::load_words(words).map(drop).map_err(|error| format!("rspirv: {error}"))
}
