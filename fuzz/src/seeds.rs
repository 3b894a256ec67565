//! Builds each fuzz target's seed inputs and dictionary from the tests, the examples and the manual.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use clsl_core::__private::manual::{self, Example};
use clsl_core::{Library, Options, Target};

use crate::mutate::forms;
use crate::validator::{bytes_of, hash};

/// The text of each file with the extension in these folders of the workspace, at any depth.
fn texts(folders: &[&str], extension: &str) -> io::Result<Vec<String>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut pending: Vec<_> = folders.iter().map(|folder| root.join(folder)).collect();
    let mut found = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path)?.flatten().map(|entry| entry.path()));
        } else if path.extension() == Some(extension.as_ref()) {
            found.push(fs::read_to_string(path)?);
        }
    }
    Ok(found)
}

fn uncommented(text: &str) -> String {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with(';'));
    lines.collect::<Vec<_>>().join("\n")
}

/// Splits each text at `separator`, and removes the comments from the parts.
fn parts(texts: &[String], separator: &str) -> Vec<String> {
    let parts = texts.iter().flat_map(|text| text.split(separator));
    // The rest of a separator's line is a comment too.
    parts.map(|part| uncommented(&format!("{separator}{part}"))).collect()
}

fn sources() -> io::Result<Vec<String>> {
    let mut sources = parts(&texts(&["tests", "benches", "examples"], "clsl")?, ";;; case:");
    sources.extend(manual::examples().map(|(_, example)| match example {
        Example::Source(source) => source.to_owned(),
        Example::Gives(form, _) => format!(
            "(define-shader s :fragment ((n :int) (u :uint) (x :float) (v :vec3))
               (debug-format \"~a\" {form}) (vec4 x))"
        ),
    }));
    for page in texts(&["docs"], "md")? {
        let blocks = page.split("```lisp").skip(1).filter_map(|rest| rest.split("```").next());
        sources.extend(blocks.filter(|block| block.contains("(define-")).map(uncommented));
    }
    Ok(sources)
}

/// Each form of the interpreter's tests and of its prelude, and each macro's body.
fn macro_bodies(sources: &[String]) -> io::Result<Vec<String>> {
    let (lisp, mut bodies) = (texts(&["clsl-syntax/src/lisp"], "lisp")?, Vec::new());
    for text in lisp.iter().chain(sources).map(|text| uncommented(text)) {
        let is_shader_code = text.contains("(define-function") || text.contains("(define-shader");
        for (place, _) in forms(text.as_bytes()).into_iter().filter(|(_, depth)| *depth == 0) {
            let form = &text[place];
            if let Some(rest) = form.strip_prefix("(define-macro ") {
                let name = rest.split(' ').next().unwrap_or_default();
                bodies.push(format!("(macrolet (({rest}) ({name} a))"));
            } else if let Some(rest) = form.strip_prefix("(defun ") {
                let name = rest.split(' ').next().unwrap_or_default();
                bodies.push(format!("(labels (({rest}) ({name} more))"));
            } else if !is_shader_code {
                bodies.push(format!("(length (prin1-to-string {form}))"));
            }
        }
    }
    Ok(bodies)
}

/// The IR and the SPIR-V of each stage of each source that compiles.
fn modules(sources: &[String]) -> (Vec<String>, Vec<Vec<u8>>) {
    let (mut texts, mut binaries) = (Vec::new(), Vec::new());
    for source in sources {
        let mut library = Library::new();
        if library.load("seed", source).is_err() {
            continue;
        }
        for name in library.programs() {
            let stages = library.ir(&name).into_iter().flatten();
            texts.extend(stages.map(|module| uncommented(&module.to_string())));
            let options = Options::new(Target::Vulkan).debug(source.contains("debug-format"));
            if let Ok(program) = library.compile(&name, options) {
                let stages = program.stages().iter();
                binaries.extend(stages.filter_map(|stage| program.spirv(stage)).map(bytes_of));
            }
        }
    }
    (texts, binaries)
}

/// The atoms of the texts, in libFuzzer's syntax.
fn dictionary(texts: &[String]) -> String {
    let atoms = texts.iter().flat_map(|text| text.split([' ', '\n', '(', ')']));
    let atoms: BTreeSet<_> = atoms.filter(|atom| (2..40).contains(&atom.len())).collect();
    atoms.into_iter().map(|atom| entry(atom.as_bytes())).collect()
}

fn entry(bytes: &[u8]) -> String {
    let escaped: Vec<_> = bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect();
    format!("\"{}\"\n", escaped.concat())
}

fn write_target(folder: &Path, seeds: &[impl AsRef<[u8]>], dictionary: &str) -> io::Result<()> {
    fs::create_dir_all(folder.join("corpus"))?;
    fs::create_dir_all(folder.join("seeds"))?;
    for seed in seeds {
        fs::write(folder.join("seeds").join(format!("{:016x}", hash(seed.as_ref()))), seed)?;
    }
    fs::write(folder.join("dictionary"), dictionary)
}

/// Writes a subfolder of `folder` for each fuzz target. Each holds `seeds`, `dictionary`, and a `corpus` for the inputs
/// that the fuzzer finds.
pub fn write(folder: &Path) -> io::Result<()> {
    let sources = sources()?;
    let (bodies, (mut ir, spirv)) = (macro_bodies(&sources)?, modules(&sources));
    ir.extend(parts(&texts(&["tests"], "ir")?, "\n\n"));
    // The formatter gets whole files too, for their comments and their indentation.
    let commented = [texts(&["benches", "examples", "demos"], "clsl")?, sources.clone()].concat();
    for (target, seeds) in
        [("source", &sources), ("macros", &bodies), ("format", &commented), ("ir", &ir)]
    {
        write_target(&folder.join(target), seeds, &dictionary(seeds))?;
    }
    let words: BTreeSet<_> = spirv.iter().flat_map(|module| module.chunks(4)).collect();
    write_target(&folder.join("spirv"), &spirv, &words.into_iter().map(entry).collect::<String>())
}
