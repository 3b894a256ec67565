//! `#![shared(..)]`: which definitions have their Rust items in another module already.

use std::collections::HashMap;

use clsl_core::{Library, Named};
use proc_macro2::TokenStream;

/// The module of each file whose items are reused, by the file's name.
#[derive(Default)]
pub struct Homes(HashMap<String, TokenStream>);

impl Homes {
    /// Says that `module` has the items of `file`, and so of all that that imports. Each of `links` is
    /// an importer, a path and what that names.
    pub fn add(&mut self, file: String, module: &TokenStream, links: &[(String, String, String)]) {
        self.0.insert(file.clone(), module.clone());
        let mut pending = vec![file];
        while let Some(file) = pending.pop() {
            for (_, _, imported) in links.iter().filter(|(importer, ..)| *importer == file) {
                if !self.0.contains_key(imported) {
                    self.0.insert(imported.clone(), module.clone());
                    pending.push(imported.clone());
                }
            }
        }
    }

    pub fn of(&self, library: &Library, what: Named<'_>) -> Option<&TokenStream> {
        if self.0.is_empty() { None } else { self.0.get(library.locate(what)?.file()) }
    }
}
