//! `import`, through a resolver.

use std::{fs, io};

use clsl_runtime::{DiagnosticKind, Error, Files, Import, Library, Target};

type Sources = &'static [(&'static str, &'static [u8])];

/// Loads the first of some sources that import each other by name.
fn load(sources: Sources) -> Result<Library, Error> {
    let mut library = Library::new();
    library.set_resolver(move |_: &str, path: &str| {
        let found =
            sources.iter().find(|(name, _)| *name == path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Import::new(path, found.1))
    });
    library.load(sources[0].0, str::from_utf8(sources[0].1).unwrap()).map(|()| library)
}

#[test]
fn a_file_is_read_once_and_comes_before_its_importer() {
    let library = load(&[
        (
            "main",
            b"(define-uniform *main* :float) (import \"left\") (progn (import \"right\"))
                   (define-shader all :fragment () (vec4 *main* *right* *left* *base*))",
        ),
        ("left", b"(import \"base\") (define-uniform *left* :float)"),
        ("right", b"(import \"base\") (define-uniform *right* :float)"),
        ("base", b"\xEF\xBB\xBF(define-uniform *base* :float)"),
    ]);
    let program = library.unwrap().compile("all", Target::Vulkan).unwrap();
    let names: Vec<_> = program.uniforms().map(|uniform| uniform.name()).collect();
    assert_eq!(names, ["*base*", "*left*", "*right*", "*main*"]);
}

#[test]
fn mistakes_are_reported_where_they_are() {
    let cases: [(Sources, &str, &str); 7] = [
        (&[("a", b"\n(import \"b\")")], "a:2:1", "cannot import `b`"),
        (&[("a", b"(import \"a\")")], "a:1:1", "`a` imports `a`"),
        (
            &[("a", b"(import \"b\")"), ("b", b" (import \"a\")")],
            "b:1:2",
            "`a` imports `b` imports `a`",
        ),
        (&[("a", b"(import \"b\")"), ("b", b"\n \xFF")], "b:2:2", "not UTF-8"),
        (&[("a", b"(import \"b\")"), ("b", b"(defconstant c (nope))")], "b:1:17", "`nope`"),
        (&[("a", b"(import b)")], "a:1:1", "not how an import is written"),
        (
            &[("a", b"(define-macro m () '(import \"b\"))\n(m)"), ("b", b"")],
            "a:2:1",
            "a macro cannot",
        ),
    ];
    for (sources, place, message) in cases {
        let error = load(sources).unwrap_err();
        let [only] = error.diagnostics() else { panic!("{error}") };
        assert_eq!(only.location().unwrap().to_string(), place, "{error}");
        assert!(only.message().contains(message), "{error}");
    }
}

#[test]
fn imports_without_end_meet_the_limit() {
    let mut library = Library::new();
    let text = "(import \"more\")";
    let kinds = |error: Error| error.diagnostics().iter().map(|one| one.kind()).collect::<Vec<_>>();
    assert_eq!(kinds(library.load("a", text).unwrap_err()), [DiagnosticKind::Import]);
    library.set_resolver(move |from: &str, _: &str| Ok(Import::new(format!("{from}+"), text)));
    assert_eq!(kinds(library.load("a", text).unwrap_err()), [DiagnosticKind::Limit]);
}

#[test]
fn a_file_is_one_however_its_path_is_spelled() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("inner")).unwrap();
    for (name, text) in [
        ("base.clsl", "(defconstant +one+ 1)"),
        ("inner/two.clsl", "(import \"../base.clsl\") (defconstant +two+ (* 2 +one+))"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let mut library = Library::new();
    library.set_resolver(Files::in_folder(folder.path()));
    library.load("text", "(import \"inner/two.clsl\") (import \"./base.clsl\")").unwrap();
    assert_eq!(library.eval("(+ +one+ +two+)").unwrap(), "3");
}

#[test]
fn a_later_import_of_a_file_loads_it_only_if_it_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    save("outer", "(import \"inner\") (define-function level () 0.25)");
    save("inner", "(defconstant +count+ 1)");
    let mut library = Library::new();
    library.set_resolver(Files::in_folder(folder.path()));
    library
        .define("a", "(import \"outer\") (define-shader a :fragment () (vec4 (level)))")
        .unwrap();
    library.define("live", "(define-function level () 0.75)").unwrap();
    let before = library.dependencies("a");

    save("inner", "(defconstant +count+ 2)");
    library.define("b", "(import \"outer\")").unwrap();
    assert_eq!(library.eval("(values (level) +count+)").unwrap(), "0.75 2");
    assert_eq!(library.dependencies("a"), before);
}

#[test]
fn the_texts_that_are_given_are_the_ones_loaded() {
    let mut library = Library::new();
    library.set_resolver(|_: &str, path: &str| Ok(Import::new(path, "(defconstant +b+ 0)")));
    let sources = [
        ("", "(import \"b\") (defconstant +a+ 1)"),
        ("b", "(defconstant +b+ 2)"),
        ("", "(defconstant +c+ 3)"),
    ];
    library.load_all(&sources).unwrap();
    assert_eq!(library.eval("(values +a+ +b+ +c+)").unwrap(), "1 2 3");
}

#[test]
fn a_file_has_the_same_name_on_every_system() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("shaders/parts")).unwrap();
    fs::write(folder.path().join("shaders/main.clsl"), "(import \"parts/bad.clsl\")").unwrap();
    fs::write(folder.path().join("shaders/parts/bad.clsl"), "(defconstant c (nope))").unwrap();
    let files = Files::in_folder(folder.path()).named_from(folder.path().into());
    let main = files.read("shaders/main.clsl").unwrap();
    let mut library = Library::new();
    library.set_resolver(files);
    let error = library.load(main.name(), &main.text().unwrap()).unwrap_err();
    let place = error.diagnostics()[0].location().unwrap().to_string();
    assert_eq!([main.name(), &place], ["shaders/main.clsl", "shaders/parts/bad.clsl:1:17"]);
}

#[cfg(windows)]
#[test]
fn a_file_is_one_in_each_of_the_spellings_of_windows() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("inner")).unwrap();
    fs::write(folder.path().join("inner/one.clsl"), "(defconstant +one+ 1)").unwrap();
    // The canonical path starts with `\\?\`, after which Windows understands neither `/` nor `..`.
    for start in [folder.path().to_owned(), folder.path().canonicalize().unwrap()] {
        let mut library = Library::new();
        library.set_resolver(Files::in_folder(start));
        let imports = r#"(import "inner/one.clsl") (import "INNER\\One.CLSL") (import "inner/../inner/one.clsl")"#;
        library.load("text", imports).unwrap();
        assert_eq!(library.eval("+one+").unwrap(), "1");
    }
}
