//! Compiles a test's source, and checks every resulting module with other projects' tools and with clsl's own.

use clsl::bytemuck::cast_slice;
use clsl::{Feature, Program, Target, VulkanVersion};
use clsl_runtime::{Error, Library, Options, ir};
use clsl_spirv::read::{Ids, Module, words_from_bytes};

use crate::{handles, tools, validator, versions};

/// The name of a test's source in messages.
const FILE: &str = "test.clsl";

#[track_caller]
pub(crate) fn load(source: &str) -> Library {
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

/// Like [`compile_named`], with options.
#[track_caller]
pub fn compile_with(source: &str, name: &str, options: Options) -> Program {
    finish(&mut load(source), name, options)
}

#[track_caller]
fn finish(library: &mut Library, name: &str, options: Options) -> Program {
    let program = library.compile(name, options).expect("the program should compile");
    validate(&program);
    crate::validate_texts(library, name, options);
    library.ir(name).expect("the program should link").iter().for_each(read_back);
    program
}

/// Asserts that printing and then reading a module gives the same text, and the same words.
#[track_caller]
pub fn read_back(module: &ir::Module) {
    let again = ir::Module::read("printed", &module.to_string());
    let again = again.unwrap_or_else(|error| panic!("{module}\n{error}"));
    assert_eq!(again, *module);
    let [first, second] = [module, &again].map(|one| one.translate(Target::Vulkan).ok());
    assert!(first == second, "the words changed:\n{module}");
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

/// Puts each module of `program` through Khronos's validator, rspirv's parser, and our reader
/// and disassembler.
#[track_caller]
pub fn validate(program: &Program) {
    for shader in program.shaders() {
        let (stage, words) =
            (shader.stage(), shader.spirv().expect("each shader should have a module"));
        if let Err(complaint) =
            verdict_for(words, program.features(), program.vulkan_version().unwrap_or_default())
        {
            let (name, assembly) = (program.name(), tools::disassemble(words));
            panic!("{assembly}\nthe {stage} shader of `{name}` is invalid: {complaint}");
        }
        // The validator accepts vendor extensions, but no clsl feature enables one on a device, so check for them here.
        let text = String::from_utf8_lossy(cast_slice(words));
        let is_known = |(at, _): (usize, &str)| {
            ["KHR_", "EXT_"].iter().any(|own| text[at + "SPV_".len()..].starts_with(own))
        };
        assert!(text.match_indices("SPV_").all(is_known), "{}", tools::disassemble(words));
    }
}

/// Runs the tools that [`validate`] uses on one module, and returns the first error.
pub fn verdict(words: &[u32]) -> Result<(), String> {
    verdict_for(words, &[], VulkanVersion::default())
}

fn verdict_for(words: &[u32], features: &[Feature], version: VulkanVersion) -> Result<(), String> {
    let module = validator::Spirv::new(words, features);
    validator::validate(&module, &versions::environment(&module, version))?;
    handles::check(words)?;
    read_words(words).map_err(|error| format!("clsl-spirv: {error}"))
}

/// Checks that reading and emitting a module gives the same words, that its disassembly matches that of `spirv-dis`,
/// and that `spirv-as` assembles that text to the same words.
fn read_words(words: &[u32]) -> Result<(), Box<dyn std::error::Error>> {
    let module = Module::from_words(words)?;
    if module.to_builder()?.finish()? != words {
        return Err("reading and emitting changes the words".into());
    }
    let (named, raw) = (module.disassemble(Ids::Named), module.disassemble(Ids::Raw));
    for (ours, arguments) in [(&named, &[][..]), (&raw, &["--raw-id"])] {
        let theirs = String::from_utf8(tools::pipe("spirv-dis", arguments, cast_slice(words))?)?;
        // On Windows, the tool's lines end in CR LF.
        if *ours != theirs && (!cfg!(windows) || !ours.lines().eq(theirs.lines())) {
            let difference = ours.lines().zip(theirs.lines()).find(|(ours, theirs)| ours != theirs);
            return Err(format!("our text and spirv-dis's differ: {difference:?}").into());
        }
    }
    let version = format!("spv{}", module.header().version);
    let arguments = ["--preserve-numeric-ids", "--target-env", &version, "-o", "-"];
    let mut assembled = words_from_bytes(&tools::pipe("spirv-as", &arguments, raw.as_bytes())?)?;
    // The text does not record the generator or the id bound, which includes unused ids. So copy those header words.
    assembled[2..4].copy_from_slice(&words[2..4]);
    if assembled != words {
        return Err("spirv-as makes other words of our text".into());
    }
    Ok(())
}
