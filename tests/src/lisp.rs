//! Runs SBCL, which says what a form means in Common Lisp.

use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs, process};

use crate::tools;

/// Runs `script`, and returns what it prints. An error that the script does not handle fails the test.
#[track_caller]
pub fn sbcl(script: &str) -> String {
    // Use a file, because a script on standard input ends silently at an unbalanced parenthesis.
    static SCRIPTS: AtomicU32 = AtomicU32::new(0);
    let number = SCRIPTS.fetch_add(1, Ordering::Relaxed);
    let path = env::temp_dir().join(format!("clsl-{}-{number}.lisp", process::id()));
    fs::write(&path, script).expect("the script should be written");
    let printed = tools::pipe("sbcl", &["--script", &path.to_string_lossy()], &[]);
    fs::remove_file(&path).expect("the script should be removed");
    match printed {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(complaint) => panic!("{complaint}"),
    }
}
