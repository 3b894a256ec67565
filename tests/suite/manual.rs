//! The language reference is what the compiler's tables say, and the manual's examples are true.

use std::path::Path;

use clsl_core::__private::manual::{self, Example};
use clsl_core::{Library, Target};
use clsl_tests::{Scratch, validate, validate_texts};

/// The text of each of a page's blocks of code in this language.
pub fn fenced<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fence = format!("```{language}\n");
    page.split(fence.as_str()).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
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
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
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
