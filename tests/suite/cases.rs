//! Runs the text files in `tests/cases`, whose format its README gives.

use std::path::{Path, PathBuf};

use clsl_core::{Diagnostic, Library, Options, Target};
use clsl_tests::{validate, validate_texts};

/// A diagnostic that a case marks.
#[derive(Debug)]
struct Mark<'a> {
    line: usize,
    column: usize,
    width: usize,
    is_warning: bool,
    message: &'a str,
    help: Vec<&'a str>,
    notes: Vec<&'a str>,
}

fn marks(case: &str) -> Vec<Mark<'_>> {
    let (mut marks, mut code_line) = (Vec::<Mark>::new(), 0);
    for (line, number) in case.lines().zip(1..) {
        let Some(comment) = line.strip_prefix(";;").map(str::trim_start) else {
            code_line = number;
            continue;
        };
        if comment.starts_with('^') {
            let (carets, rest) =
                comment.split_once(' ').expect("a message should follow the carets");
            let (level, message) =
                rest.split_once(':').expect("`error:` or `warning:` should follow the carets");
            let (column, is_warning) = (line.len() - comment.len() + 1, level.trim() == "warning");
            marks.push(Mark {
                line: code_line,
                column,
                width: carets.len(),
                is_warning,
                message: message.trim(),
                help: vec![],
                notes: vec![],
            });
        } else if let (Some((kind, text)), Some(mark)) =
            (comment.split_once(": "), marks.last_mut())
        {
            match kind {
                "help" => mark.help.push(text.trim()),
                "note" => mark.notes.push(text.trim()),
                _ => {}
            }
        }
    }
    marks
}

fn matches(mark: &Mark, diagnostic: &Diagnostic) -> bool {
    let Some(at) = diagnostic.location() else { return false };
    let width = at.form().lines().next().unwrap_or_default().chars().count();
    let mut notes = diagnostic.notes().iter();
    (at.line(), at.column(), width, diagnostic.is_warning())
        == (mark.line, mark.column, mark.width, mark.is_warning)
        && diagnostic.message().contains(mark.message)
        && mark.help.iter().all(|help| diagnostic.help().is_some_and(|found| found.contains(help)))
        && mark.notes.iter().all(|note| notes.any(|found| found.message().contains(note)))
}

pub fn diagnostics(name: &str, case: &str) -> Vec<Diagnostic> {
    let mut library = Library::new();
    if let Err(error) = library.load(name, case) {
        return error.diagnostics().to_vec();
    }
    let mut diagnostics = library.warnings().to_vec();
    for program in library.programs() {
        match library.compile_variants(&program, Target::Vulkan) {
            Ok(variants) => variants.iter().for_each(|variant| {
                validate(variant);
                let define = |options: Options, (name, value)| options.define(name, value);
                validate_texts(
                    &library,
                    &program,
                    variant.variant().fold(Target::Vulkan.into(), define),
                );
            }),
            Err(error) => diagnostics.extend_from_slice(error.diagnostics()),
        }
    }
    diagnostics
}

/// What is wrong, if the error `one` is still there after its suggestion has been applied. `all` are the case's errors.
fn unanswered(name: &str, case: &str, all: &[Diagnostic], one: &Diagnostic) -> Option<String> {
    let mut mended = case.to_owned();
    for edit in one.suggestions().first()?.edits().iter().rev() {
        mended.replace_range(edit.location().range(), edit.text());
    }
    let left = match Library::new().load(name, &mended) {
        Ok(()) => return None,
        Err(error) => error,
    };
    let count =
        |all: &[Diagnostic]| all.iter().filter(|other| other.message() == one.message()).count();
    // A case of a habit has no other mistake, so its suggestion must leave none.
    let is_left =
        count(left.diagnostics()) >= count(all) || name.starts_with("habits") && all.len() == 1;
    is_left.then(|| format!("{name}: after its suggestion:\n{left}"))
}

fn run(folder: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases").join(folder);
    let mut files: Vec<PathBuf> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let (mut count, mut wrong) = (0, Vec::new());
    for file in files {
        for case in std::fs::read_to_string(&file).unwrap().split(";;; case:").skip(1) {
            let (title, case) = case.split_once('\n').unwrap();
            let name = format!("{}:{title}", file.file_name().unwrap().display());
            let mut found = diagnostics(&name, case);
            // Each says how to go on, but for the words of a macro's own `error`.
            let unhelpful =
                found.iter().filter(|one| one.help().is_none() && one.notes().is_empty());
            wrong.extend(unhelpful.map(|one| format!("{name}: no help:\n{one}")));
            wrong.extend(found.iter().filter_map(|one| unanswered(&name, case, &found, one)));
            for mark in marks(case) {
                match found.iter().position(|diagnostic| matches(&mark, diagnostic)) {
                    Some(index) => _ = found.remove(index),
                    None => wrong.push(format!("{name}: missing {mark:?}")),
                }
            }
            wrong.extend(
                found.iter().map(|diagnostic| format!("{name}: not marked:\n{diagnostic}")),
            );
            count += 1;
        }
    }
    assert!(count > 0 && wrong.is_empty(), "of {count} cases:\n{}", wrong.join("\n"));
}

#[test]
fn each_refusal_has_its_message_and_place() {
    run("refusals");
}

#[test]
fn accepted_programs_validate() {
    run("accepted");
}
