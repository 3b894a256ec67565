//! Reports all that clsl gives for many sources. `cargo xtask wasm` builds this for a browser and
//! natively, and wants the same text from both.

#[path = "../../suite/limits/inputs.rs"]
mod inputs;
#[path = "../../suite/limits/nesting.rs"]
mod nesting;
mod running;
mod sources;
mod wide;

use std::collections::BTreeMap;

#[cfg(target_family = "wasm")]
use wasm_bindgen::prelude::*;

/// Something to report on.
struct Subject {
    name: String,
    report: Box<dyn Fn() -> String>,
}

impl Subject {
    fn new(name: impl Into<String>, report: impl Fn() -> String + 'static) -> Self {
        Self { name: name.into(), report: Box::new(report) }
    }
}

/// Every subject, in an order that is the same on each system.
#[cfg_attr(target_family = "wasm", wasm_bindgen)]
pub struct Subjects(Vec<Subject>);

#[cfg_attr(target_family = "wasm", wasm_bindgen)]
impl Subjects {
    /// `files` is a JSON object that has the text of each of the repository's shaders under its path.
    pub fn of(files: &str) -> Self {
        #[cfg(target_family = "wasm")]
        console_error_panic_hook::set_once();
        let files: BTreeMap<String, String> = serde_json::from_str(files).expect("JSON of files");
        let subjects = running::subjects().into_iter().chain(wide::subjects());
        Self(subjects.chain(sources::subjects(files)).collect())
    }

    /// The name of each subject.
    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|subject| subject.name.clone()).collect()
    }

    /// Works out the report of the subject at this index.
    pub fn report(&self, index: usize) -> String {
        (self.0[index].report)()
    }
}
