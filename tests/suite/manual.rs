//! The language reference is what the compiler's tables say, and the manual's examples are true.

// Most examples are only compiled, and many show a value without using it.
#[allow(dead_code, unused_variables)]
mod items;
#[allow(dead_code, unused_variables)]
mod large_shaders;
#[allow(dead_code, unused_variables)]
mod runtime;
#[allow(dead_code, unused_variables)]
mod vulkan;

use std::path::{Path, PathBuf};

use clsl_core::__private::manual::{self, Example};
use clsl_core::{Library, Target};
use clsl_tests::{Scratch, validate, validate_texts};

/// The result of an example that uses `?`.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Pages that quote their Rust from source files, each with those files. The suite compiles the files
/// under `tests`. `cargo xtask hosts` and `cargo xtask browser` compile those under `hosts`.
const QUOTING_PAGES: &[(&str, &[&str])] = &[
    ("docs/bevy.md", &["hosts/bevy/src/pond.rs"]),
    ("docs/browser.md", &["hosts/browser/src/lib.rs"]),
    ("docs/cpu.md", &["tests/suite/manual/runtime.rs"]),
    ("docs/egui.md", &["hosts/egui/src/ripples.rs"]),
    ("docs/large-shaders.md", &["tests/suite/manual/large_shaders.rs"]),
    ("docs/live.md", &["tests/suite/manual/runtime.rs"]),
    ("docs/packing.md", &["tests/suite/manual/runtime.rs"]),
    ("docs/runner.md", &["tests/suite/manual/runtime.rs"]),
    ("docs/rust.md", &["tests/suite/manual/items.rs", "tests/suite/convert.rs"]),
    ("docs/targets.md", &["tests/suite/manual/items.rs"]),
    ("docs/vulkan.md", &["tests/suite/manual/vulkan.rs"]),
    ("docs/vulkano.md", &["hosts/vulkano/src/gpu.rs", "hosts/vulkano/src/triangle.rs"]),
    ("docs/wgpu.md", &["tests/suite/wgpu/manual.rs"]),
];

/// Pages whose Rust is compiled straight from the page, each with the file whose test or doctest does so.
const COMPILED_PAGES: &[(&str, &str)] = &[
    ("README.md", "tests/suite/manual.rs"),
    ("clsl-runtime/README.md", "clsl-runtime/src/lib.rs"),
    ("docs/libraries.md", "tests/suite/building/libraries.rs"),
    ("docs/rays.md", "tests/suite/manual.rs"),
    ("docs/tutorial.md", "tests/suite/manual.rs"),
    ("src/README.md", "src/lib.rs"),
];

/// The text of each of a page's blocks of code in this language.
pub fn fenced<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fence = format!("```{language}\n");
    page.split(fence.as_str()).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The path from the root of every page of the manual, and of the README of every top-level folder.
fn all_pages() -> Vec<String> {
    let names = |folder: &str| -> Vec<String> {
        let entries = std::fs::read_dir(root().join(folder)).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    };
    let mut paths = names("");
    paths.extend(names("").iter().map(|folder| format!("{folder}/README.md")));
    for folder in ["docs", "docs/language"] {
        paths.extend(names(folder).iter().map(|name| format!("{folder}/{name}")));
    }
    paths.retain(|path| path.ends_with(".md") && root().join(path).is_file());
    paths
}

/// The opening fence and the code of each Rust block on a page, even one that is indented or ignored.
fn rust_blocks(page: &str) -> Vec<(&str, String)> {
    let (mut blocks, mut lines) = (Vec::new(), page.lines());
    while let Some(fence) = lines.next() {
        let Some(language) = fence.trim_start().strip_prefix("```") else { continue };
        let code: Vec<_> = lines.by_ref().take_while(|line| line.trim() != "```").collect();
        if language.starts_with("rust") || language.starts_with("rs") {
            blocks.push((fence, code.join("\n")));
        }
    }
    blocks
}

/// Removes what rustfmt may change: white space, and a comma before a closing bracket.
fn squeeze(code: &str) -> String {
    let code: String = code.split_whitespace().collect();
    code.replace(",)", ")").replace(",]", "]").replace(",}", "}")
}

#[test]
fn every_block_of_rust_is_compiled() {
    let mut faults = Vec::new();
    for path in all_pages() {
        let quoting = QUOTING_PAGES.iter().find(|(page, _)| *page == path);
        let files = quoting.map_or(&[][..], |(_, files)| *files);
        let quoted = squeeze(&files.iter().map(|file| read(file)).collect::<String>());
        let is_compiled = COMPILED_PAGES.iter().any(|(page, _)| *page == path);
        for (fence, code) in rust_blocks(&read(&path)) {
            // The tests that compile a page take only the blocks that have a plain fence.
            let is_covered =
                (is_compiled && fence == "```rust") || quoted.contains(&squeeze(&code));
            if !is_covered {
                faults.push(format!("{path}, which may quote {files:?}:\n{fence}\n{code}"));
            }
        }
    }
    assert!(
        faults.is_empty(),
        "nothing compiles this Rust; copy it to a file that `QUOTING_PAGES` lists for its page\n\n{}",
        faults.join("\n\n")
    );
}

#[test]
fn the_lists_of_pages_with_rust_are_true() {
    let quoting = QUOTING_PAGES.iter().map(|(page, _)| *page);
    for page in quoting.chain(COMPILED_PAGES.iter().map(|(page, _)| *page)) {
        assert!(!rust_blocks(&read(page)).is_empty(), "{page} has no Rust");
    }
    for (page, file) in COMPILED_PAGES {
        let ending = format!("{}\")", page.rsplit('/').next().unwrap());
        let is_included =
            read(file).lines().any(|line| line.contains("include_str!") && line.contains(&ending));
        assert!(is_included, "{file} does not include {page}");
    }
}

#[test]
fn every_example_holds() {
    let (mut library, mut wrong) = (Library::new(), Vec::new());
    for (name, example) in manual::examples() {
        match example {
            Example::Gives(form, values) => match library.eval(form) {
                Ok(given) if given == values => {}
                other => {
                    wrong.push(format!("{name}: {form} should give {values}, and gives {other:?}"))
                }
            },
            Example::Source(source) => {
                let mut library = Library::new();
                library.load(name, source).unwrap();
                for program in library.programs() {
                    validate(&library.compile(&program, Target::Vulkan).unwrap());
                    validate_texts(&library, &program, Target::Vulkan);
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// A block is definitions, or forms that are each followed by `;; => VALUES`.
#[test]
fn the_lisp_in_the_manual_holds() {
    let root = root();
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut blocks = 0;
    for page in
        pages.chain([root.join("README.md")]).filter(|path| path.extension() == Some("md".as_ref()))
    {
        for block in fenced(&std::fs::read_to_string(&page).unwrap(), "lisp") {
            // These are the files of crates, which `building::libraries` builds.
            if page.ends_with("libraries.md") {
                break;
            }
            let (mut library, mut rest) = (Library::new(), block);
            while let Some((form, after)) = rest.split_once(";; => ") {
                let values;
                (values, rest) = after.split_once('\n').unwrap();
                assert_eq!(library.eval(form).unwrap(), values, "in {}", page.display());
            }
            library.load(&page.display().to_string(), rest).unwrap();
            for program in library.programs() {
                validate(&library.compile(&program, Target::Vulkan).unwrap());
                validate_texts(&library, &program, Target::Vulkan);
            }
            blocks += 1;
        }
    }
    assert!(blocks > 0);
}

/// A comment before a table is a source, in which `PHRASE` stands for each piece of code in that
/// table's last column, and in those of the tables up to the next comment.
#[test]
fn every_phrase_compiles() {
    let page = include_str!("../../docs/phrase-book.md");
    let names = fenced(page, "lisp").pop().unwrap();
    let mut phrases = 0;
    for part in page.split("<!-- ").skip(1) {
        let (frame, tables) = part.split_once(" -->").unwrap();
        for row in tables.lines().filter(|line| line.starts_with("| ")) {
            let cell = row.rsplit(" | ").next().unwrap();
            for phrase in cell.split('`').skip(1).step_by(2) {
                let source = format!("{names}{}", frame.replace("PHRASE", phrase));
                let mut library = Library::new();
                library.load("phrase-book.md", &source).unwrap_or_else(|error| panic!("{error}"));
                for program in library.programs() {
                    library.compile(&program, Target::Vulkan).expect(phrase);
                }
                phrases += 1;
            }
        }
    }
    assert!(phrases > 0);
}

#[test]
fn the_rust_of_the_readme_the_tutorial_and_the_page_of_rays_builds_and_passes() {
    let tutorial = include_str!("../../docs/tutorial.md");
    let scratch = Scratch::new(env!("CARGO_TARGET_TMPDIR"), "tutorial");
    let dependencies = "clsl.path = 'CHECKOUT'\n\
        clsl-runtime = { path = 'CHECKOUT/clsl-runtime', default-features = false, features = ['eval'] }";
    scratch.workspace().member("tutorial", 2024, dependencies);
    for name in ["rings", "fall"] {
        let head = format!("(define-shader {name} ");
        let latest = fenced(tutorial, "lisp").into_iter().rfind(|block| block.contains(&head));
        scratch.write(&format!("crates/tutorial/{name}.clsl"), latest.unwrap());
    }
    let readme = fenced(include_str!("../../README.md"), "rust").concat();
    let main = format!("{}fn readme() {{\n{readme}}}", fenced(tutorial, "rust").concat());
    let rays = fenced(include_str!("../../docs/rays.md"), "rust").concat();
    let rays =
        format!("#[test] fn rays() -> Result<(), Box<dyn std::error::Error>> {{\n{rays}Ok(()) }}");
    scratch.write("crates/tutorial/src/main.rs", main + &rays);
    assert!(scratch.cargo("", &["test"]).succeeded().output.contains("2 passed"));
}

/// `cargo xtask manual` runs this with the variable set.
#[test]
fn the_pages_are_fresh() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/language");
    let pages = manual::pages();
    if std::env::var_os("CLSL_WRITE_MANUAL").is_some() {
        _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
        pages.iter().for_each(|(file, text)| std::fs::write(folder.join(file), text).unwrap());
    }
    assert_eq!(
        std::fs::read_dir(&folder).unwrap().count(),
        pages.len(),
        "run `cargo xtask manual`"
    );
    for (file, text) in pages {
        let stored = std::fs::read_to_string(folder.join(&file)).unwrap_or_default();
        assert!(stored == text, "{file} is stale: run `cargo xtask manual`");
    }
}
