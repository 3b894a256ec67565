//! Keeps a user's first build from growing unnoticed, by counts that do not depend on a clock.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

const MOST_CRATES: usize = 18;

/// A budget for the libraries that are compiled for the macros, which is a little above their size today.
/// Their size follows the time of the build. Before you raise it, put what the macros never call behind a feature.
const MOST_BYTES: u64 = 78_000_000;

#[test]
fn a_first_build_stays_within_its_budget() {
    let scratch = super::workspace("first-build");
    scratch.member("user", 2024, "clsl.path = 'CHECKOUT'").write("crates/user/src/lib.rs", "");
    let printed = scratch.cargo("", &["check", "--message-format=json"]).succeeded();
    let messages = printed.output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let (mut packages, mut bytes) = (BTreeSet::new(), 0);
    for built in messages.filter(|message| message["reason"] == "compiler-artifact") {
        packages.insert(built["package_id"].to_string());
        let files = built["filenames"].as_array().unwrap().iter().filter_map(Value::as_str);
        let libraries = files.filter(|file| file.ends_with(".rlib"));
        bytes += libraries.map(|file| fs::metadata(file).unwrap().len()).sum::<u64>();
    }
    // One of the packages is the user's own.
    assert!(packages.len() - 1 <= MOST_CRATES, "{packages:#?}");
    assert!((1..=MOST_BYTES).contains(&bytes), "the libraries have {bytes} bytes");
}
