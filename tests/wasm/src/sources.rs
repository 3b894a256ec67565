//! The subjects that are compiled: the repository's shaders, the manual's examples, and sources at the limits.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use clsl_runtime::__private::manual::{self, Example};
use clsl_runtime::{Error, Import, Library, Options, Target};

use crate::{Subject, inputs, nesting};

type Files = Arc<BTreeMap<String, Vec<u8>>>;

pub fn subjects(repository: BTreeMap<String, String>) -> Vec<Subject> {
    let mut subjects = Vec::new();
    let files = repository.iter().map(|(path, text)| (path.clone(), text.clone().into()));
    let files: Files = Arc::new(files.collect());
    for (path, text) in &repository {
        match path.starts_with("tests/cases/") {
            true => subjects.extend(text.split(";;; case: ").skip(1).map(|case| {
                let (title, source) = case.split_once('\n').unwrap_or((case, ""));
                of_text(format!("{path}: {title}"), source)
            })),
            false => subjects.push(of_file(path, path, files.clone())),
        }
    }
    subjects.extend(manual::examples().map(|(name, example)| match example {
        Example::Gives(form, _) => {
            Subject::new(form, move || format!("{:?}", Library::new().eval(form)))
        }
        Example::Source(source) => of_text(format!("the example of `{name}`"), source),
    }));
    let refused = inputs::past_limits().into_iter().chain(inputs::saved_badly()).map(|one| one.0);
    for input in inputs::within_limits().into_iter().chain(inputs::saved_well()).chain(refused) {
        subjects.push(of_file(
            input.name,
            "main.clsl",
            Arc::new(input.files.into_iter().collect()),
        ));
    }
    let deepest = nesting::to_the_limit().into_iter().map(|(source, ..)| source);
    for source in deepest.chain(nesting::without_end()) {
        subjects.push(of_text(source.chars().take(80).collect(), &(source + nesting::SHADER)));
    }
    subjects
}

pub fn of_text(name: String, source: &str) -> Subject {
    of_file(&name, "main.clsl", Arc::new([("main.clsl".to_owned(), source.into())].into()))
}

fn of_file(name: &str, main: &str, files: Files) -> Subject {
    let main = main.to_owned();
    Subject::new(name, move || {
        load(&main, files.clone())
            .map_or_else(|error| error.to_string(), |library| report(&library))
    })
}

fn load(main: &str, files: Files) -> Result<Library, Error> {
    let text = Import::new(main, files[main].clone()).text()?;
    let folder = main[..main.rfind('/').map_or(0, |slash| slash + 1)].to_owned();
    let mut library = Library::new();
    library.set_resolver(move |_: &str, path: &str| {
        let bytes = files.get(&format!("{folder}{path}")).ok_or(io::ErrorKind::NotFound)?;
        Ok(Import::new(path, bytes.clone()))
    });
    library.load(main, &text).map(|()| library)
}

/// The warnings, and for each program and each target its code and reflection, or its refusal.
fn report(library: &Library) -> String {
    let mut lines: Vec<_> = library.warnings().iter().map(ToString::to_string).collect();
    for name in library.programs() {
        for &target in Target::ALL {
            lines.push(match library.compile(&name, Options::new(target).debug(true)) {
                Ok(program) => {
                    format!(
                        "program {}",
                        serde_json::to_string(&program).expect("a program's JSON")
                    )
                }
                Err(error) => error.to_string(),
            });
        }
    }
    lines.join("\n")
}
