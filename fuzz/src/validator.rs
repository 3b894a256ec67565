//! Asks Khronos's validator about a module.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::process::{Command, Stdio};

use clsl_types::Feature;

pub fn hash(what: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    what.hash(&mut hasher);
    hasher.finish()
}

/// The validator's error message, or `None` if the module is valid.
pub fn complaint(bytes: &[u8]) -> Option<String> {
    complaint_with(bytes, &[])
}

/// The validator's error message for a device with these features.
fn complaint_with(bytes: &[u8], features: &[Feature]) -> Option<String> {
    let mut child = Command::new("spirv-val")
        .args(features.contains(&Feature::ScalarBlockLayout).then_some("--scalar-block-layout"))
        .args(["--target-env", "vulkan1.4", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .expect("`spirv-val` should be on the path: use `cargo xtask`");
    // The validator reads all its input before it writes anything, so this cannot deadlock.
    let written = child.stdin.take().map(|mut input| input.write_all(bytes));
    written.transpose().expect("`spirv-val` should read its input");
    let output = child.wait_with_output().expect("`spirv-val` should end");
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

pub fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Panics if the module is invalid. Each module is checked only once, since starting the validator takes longer than
/// running many inputs.
pub fn assert_valid(words: &[u32], features: &[Feature]) {
    thread_local!(static SEEN: RefCell<HashSet<u64>> = RefCell::default());
    if SEEN.with_borrow_mut(|seen| seen.insert(hash(words)))
        && let Some(complaint) = complaint_with(&bytes_of(words), features)
    {
        panic!("the module is invalid: {complaint}");
    }
}
