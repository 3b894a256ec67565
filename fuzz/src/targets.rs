//! What is done with an input, and what must then hold.

use clsl_core::__private::ir::Module;
use clsl_core::{DefinitionKind, Diagnostic, DiagnosticKind, Error, Library, Options, Target};
use clsl_edit::Bodies;
use clsl_spirv::read::{self, Ids};
use clsl_syntax::syntax::{Piece, pieces};

use crate::validator::{assert_valid, bytes_of, complaint, hash};

/// Steps for a function on the CPU.
const FUEL: u64 = 10_000;

/// A diagnostic has a place, can be printed, and owns to no fault of the compiler's.
fn check_diagnostic(diagnostic: &Diagnostic) {
    let text = diagnostic.to_string();
    assert_ne!(diagnostic.kind(), DiagnosticKind::Internal, "{text}");
    let is_of_a_target = diagnostic.kind() == DiagnosticKind::Unsupported;
    let is_of_a_module = diagnostic.kind() == DiagnosticKind::Ir;
    assert!(diagnostic.location().is_some() || is_of_a_target || is_of_a_module, "{text}");
}

fn accepted<T>(result: Result<T, Error>) -> Option<T> {
    let error = match result {
        Ok(value) => return Some(value),
        Err(error) => error,
    };
    assert!(!error.diagnostics().is_empty(), "an error says nothing");
    error.diagnostics().iter().for_each(check_diagnostic);
    None
}

/// The bytes of a source file. Each program that compiles is valid, and its IR reads back.
pub fn source(bytes: &[u8]) {
    let Some(text) = accepted(clsl_core::decode("input", bytes)) else { return };
    let mut library = Library::new();
    if accepted(library.load("input", &text)).is_none() {
        return;
    }
    library.warnings().iter().for_each(check_diagnostic);
    // Printing keeps code alive that would be dropped.
    let debug = text.contains("debug-format") || hash(&text).is_multiple_of(8);
    let options = Options::new(Target::Vulkan).debug(debug).strip(hash(&text) % 8 != 1);
    for name in library.programs() {
        let Some(program) = accepted(library.compile(&name, options)) else { continue };
        program
            .stages()
            .iter()
            .filter_map(|stage| program.spirv(stage))
            .for_each(|words| assert_valid(words, program.features()));
        accepted(library.compile(&name, Target::OpenGl));
        accepted(library.compile(&name, Target::WebGpu));
        accepted(library.ir(&name)).iter().flatten().for_each(read_back);
    }
    for (_, name) in library.definitions().filter(|(kind, _)| *kind == DefinitionKind::Function) {
        let function = accepted(library.cpu_function(name));
        if let Some(function) = function.filter(|function| function.parameters.is_empty()) {
            // Running out of fuel, and the like, need have no place.
            let error = function.call(&[], &[], &[], FUEL).err();
            let mut all = error.iter().flat_map(Error::diagnostics);
            assert!(all.all(|one| one.kind() != DiagnosticKind::Internal), "{error:?}");
        }
    }
}

/// The body of a macro, whose expansion is then checked as code.
pub fn macros(bytes: &[u8]) {
    let Ok(body) = str::from_utf8(bytes) else { return };
    let text = format!(
        "(defparameter *depth* 0)
         (defconstant +width+ 8)
         (defun depth () *depth*)
         (define-macro twice (form) `(progn ,form ,form))
         (define-macro it (&whole whole a &rest more)\n{body}\n)
         (define-shader main :fragment ((n :int)) (it n (1+ n) 2.5 \"text\") (vec4 n))"
    );
    source(text.as_bytes());
}

/// The text of a source file. Formatting it changes only white space, none of it in a token, and a second
/// formatting changes nothing.
pub fn format(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let format = |text: &str| clsl_edit::format("input", text, &Bodies::default());
    let formatted = match format(text) {
        Ok(formatted) => formatted,
        Err(diagnostics) => {
            assert!(!diagnostics.is_empty(), "an error says nothing");
            return diagnostics.iter().for_each(check_diagnostic);
        }
    };
    let tokens = |text: &str| -> Vec<String> {
        let spelling = |piece: Piece| match piece.kind.is_comment() {
            true => text[piece.range].trim_end().to_owned(),
            false => text[piece.range].to_owned(),
        };
        pieces(text).into_iter().map(spelling).collect()
    };
    assert_eq!(tokens(&formatted), tokens(text));
    assert_eq!(format(&formatted).ok(), Some(formatted));
}

fn read_back(module: &Module) {
    let printed = module.to_string();
    match Module::read("printed", &printed) {
        Ok(again) => assert_eq!(again.to_string(), printed),
        Err(error) => panic!("{printed}\n{error}"),
    }
}

/// The text of a module. One that verifies reads back, and its SPIR-V is valid.
pub fn ir(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let Some(module) = accepted(Module::read("input", text)) else { return };
    let Some(failures) = accepted(module.uniformity_failures()) else {
        return drop(module.to_string());
    };
    failures.iter().for_each(|failure| check_diagnostic(failure.diagnostic()));
    read_back(&module);
    let translation = accepted(module.translate(Options::new(Target::Vulkan)));
    if let Some(code) = translation
        && let Some(words) = code.spirv()
    {
        assert_valid(words, code.features());
    }
    accepted(module.translate(Target::OpenGl));
    accepted(module.translate(Target::WebGpu));
}

/// The bytes of a `.spv` file. The reader is no validator, so this holds it to the converse: what is
/// valid is read, and emitted as it was. What is emitted is read and emitted the same again.
pub fn spirv(bytes: &[u8]) {
    let emit = |module: &read::Module| module.to_builder().ok()?.finish().ok();
    let module = read::Module::from_bytes(bytes);
    let emitted = module.as_ref().ok().and_then(emit);
    match &module {
        Ok(module) => {
            assert!(read::capabilities(module.words()).is_ok());
            for ids in [Ids::Named, Ids::Raw] {
                assert!(module.write_assembly(ids, std::io::sink()).is_ok());
            }
        }
        Err(error) => assert!(error.offset() <= bytes.len() / 4, "{error}"),
    }
    let mut is_kept =
        module.as_ref().is_ok_and(|module| emitted.as_deref() == Some(module.words()));
    if let (Ok(module), Some(words), false) = (&module, emitted, is_kept) {
        assert_eq!(words.len() * 4, bytes.len());
        let again = read::Module::from_bytes(&bytes_of(&words)).expect("it should be read again");
        assert_eq!(emit(&again), Some(words));
        // What pads a string must be zero, and is made so. The validator lets any bytes pass.
        is_kept = again.disassemble(Ids::Raw) == module.disassemble(Ids::Raw);
    }
    // The header's last word must be zero, and the validator lets any pass.
    let has_schema = bytes.get(16..20).is_some_and(|word| word != [0; 4]);
    // The validator is far slower than the reader, so it sees a sample.
    if !is_kept
        && !has_schema
        && bytes.starts_with(&0x0723_0203_u32.to_le_bytes())
        && hash(bytes).is_multiple_of(64)
    {
        let refusal = module.and_then(|module| module.to_builder()).err();
        assert!(complaint(bytes).is_some(), "a valid module is refused or changed: {refusal:?}");
    }
}
