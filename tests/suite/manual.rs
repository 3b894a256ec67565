//! The language reference is what the compiler's tables say, and its examples are true.

use std::path::Path;

use clsl_core::__private::manual::{self, Example};
use clsl_core::{Library, Target};
use clsl_tests::validate;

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
        for block in std::fs::read_to_string(&page).unwrap().split("```lisp\n").skip(1) {
            let (mut library, mut rest) = (Library::new(), block.split("```").next().unwrap());
            while let Some((form, after)) = rest.split_once(";; => ") {
                let values;
                (values, rest) = after.split_once('\n').unwrap();
                assert_eq!(library.eval(form).unwrap(), values, "in {}", page.display());
            }
            library.load(&page.display().to_string(), rest).unwrap();
            for program in library.programs() {
                validate(&library.compile(&program, Target::Vulkan).unwrap());
            }
            blocks += 1;
        }
    }
    assert!(blocks > 0);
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
