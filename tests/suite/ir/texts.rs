//! The modules in `tests/ir`, each a paragraph that opens with what is expected of it.
//!
//! | Comment | Expects |
//! |---|---|
//! | `;; error: TEXT` | that reading or verifying fails with this in its message |
//! | `;; fails: TEXT` | one failure of uniformity, with this in its message or its notes |
//! | `;; call:` and the other runs of [`super::runs`] | what the evaluator gives |
//! | any other, or none | that it verifies, is uniform, validates, and reads back as it was |

use std::fs;
use std::path::Path;

use clsl::Target;
use clsl_runtime::ir::Module;
use clsl_tests::{read_back, text_verdict, verdict, versions_verdict};

use super::runs::check_runs;

/// Each paragraph, with a name that says where it is.
pub fn cases() -> Vec<(String, String)> {
    cases_in(&["ir", "ir/transforms", "stored"])
}

pub fn cases_in(folders: &[&str]) -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = folders.iter().flat_map(|name| fs::read_dir(folder.join(name)).unwrap());
    let mut paths: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ir"));
    paths.sort();
    let paragraphs = |path: &Path| -> Vec<_> {
        let text = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        let named = |(index, case): (usize, &str)| {
            (format!("{}, case {}", path.display(), index + 1), case.to_owned())
        };
        text.split("\n\n").enumerate().map(named).collect()
    };
    paths.iter().flat_map(|path| paragraphs(path)).collect()
}

fn check(name: &str, text: &str) -> Result<(), String> {
    let expected = |key: &'static str| text.lines().filter_map(move |line| line.strip_prefix(key));
    let module = Module::read(name, text).and_then(|module| module.verify().map(|()| module));
    let module = match (module, expected(";; error: ").next()) {
        (Err(error), Some(wanted)) if error.diagnostics()[0].message().contains(wanted) => {
            return Ok(());
        }
        (Err(error), _) => return Err(error.to_string()),
        (Ok(_), Some(wanted)) => return Err(format!("{name} should fail with: {wanted}")),
        (Ok(module), None) => module,
    };
    let failures = module.uniformity_failures().unwrap();
    let failures: Vec<_> = failures.iter().map(|one| one.diagnostic().to_string()).collect();
    let wanted: Vec<_> = expected(";; fails: ").collect();
    if failures.len() != usize::from(!wanted.is_empty())
        || !wanted.iter().all(|text| failures[0].contains(text))
    {
        return Err(format!("{name} has these failures: {}", failures.concat()));
    }
    check_runs(name, text, &module);
    read_back(&module);
    verdict(module.translate(Target::Vulkan).unwrap().spirv().unwrap())
        .and_then(|()| {
            if failures.is_empty() { text_verdict(&module) } else { versions_verdict(&module) }
        })
        .map_err(|complaint| format!("{name}: {complaint}"))
}

#[test]
fn each_module_does_as_its_comment_says() {
    let cases = cases();
    let faults: Vec<_> = cases.iter().filter_map(|(name, text)| check(name, text).err()).collect();
    assert!(cases.len() > 80 && faults.is_empty(), "{}", faults.join("\n\n"));
}
