//! Converts Lisp names to identifiers that clash with no keyword, no built-in and no other name.

use std::collections::{HashMap, HashSet};

/// The prefix of the names that a back end generates. No user name has this prefix.
const OWN: &str = "clsl_";

/// The longest identifier that is kept whole. GLSL allows 1,024 characters.
const LONGEST: usize = 200;

/// The names of one program. Its stages share them, so that one thing has the same name in all stages.
pub(in crate::backend) struct Names {
    reserved: HashSet<&'static str>,
    strip: bool,
    /// The module-scope names, keyed by what they name.
    keyed: HashMap<String, String>,
    outer: HashSet<String>,
    /// The module-scope names that a local name must not shadow. With `None`, it may shadow none.
    visible: Option<HashSet<String>>,
    /// The names in the function or the struct being written.
    inner: HashSet<String>,
    /// The last number that each stem was given, in each of the two scopes.
    numbers: [HashMap<String, u32>; 2],
    /// For a numbered module-scope name, the first later number known not to be taken at module scope. Each function
    /// restarts its numbering, and uses this map to skip the taken numbers.
    skips: HashMap<String, u32>,
}

impl Names {
    /// `reserved` lists the language's reserved words, separated by white space.
    pub fn new(reserved: &'static str, strip: bool) -> Self {
        let (keyed, outer, inner, numbers) = Default::default();
        Self {
            reserved: reserved.split_whitespace().collect(),
            strip,
            keyed,
            outer,
            visible: None,
            inner,
            numbers,
            skips: HashMap::new(),
        }
    }

    fn stem(&self, name: Option<&str>) -> String {
        let name = name
            .filter(|_| !self.strip)
            .unwrap_or_default()
            .replace("->", "-to-")
            .replace('?', "-p");
        let words = name
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let mut stem = words.collect::<Vec<_>>().join("_").to_ascii_lowercase();
        stem.truncate(LONGEST);
        let stem = stem.trim_end_matches('_');
        let is_kept = |start: &&str| format!("{stem}_").starts_with(start);
        if stem.is_empty() {
            "v".to_owned()
        } else if stem.starts_with(|first: char| first.is_ascii_digit())
            || [OWN, "gl_"].iter().any(is_kept)
        {
            format!("v_{stem}")
        } else {
            stem.to_owned()
        }
    }

    fn free(&mut self, stem: String, is_inner: bool, sees_outer: bool) -> String {
        let Self { reserved, outer, visible, inner, numbers, skips, .. } = self;
        let visible = visible.as_ref().filter(|_| is_inner);
        let is_outer = |name: &String| sees_outer && visible.unwrap_or(outer).contains(name);
        let number = numbers[usize::from(is_inner)].entry(stem.clone()).or_default();
        let mut name = stem.clone();
        while reserved.contains(name.as_str())
            || is_outer(&name)
            || is_inner && inner.contains(&name)
        {
            *number += 1;
            name = format!("{stem}_{number}");
            if visible.is_none() && is_outer(&name) {
                let end = skips.entry(name).or_insert(*number);
                while is_outer(&format!("{stem}_{end}")) {
                    *end += 1;
                }
                *number = *end;
                name = format!("{stem}_{number}");
            }
        }
        if is_inner { inner } else { outer }.insert(name.clone());
        name
    }

    /// The module-scope name of the item that `key` identifies. Every such name that a function uses must be requested
    /// before the function is started.
    pub fn outer(&mut self, key: String, name: Option<&str>) -> String {
        self.keyed(key, self.stem(name))
    }

    /// As [`Self::outer`], for an item that the back end generates. It may be called at any time.
    pub fn own(&mut self, key: String, stem: &str) -> String {
        self.keyed(key, format!("{OWN}{stem}"))
    }

    /// As [`Self::outer`], with a capitalized name. It may be called at any time, since no other name has a capital.
    #[cfg(feature = "webgpu")]
    pub fn capitalized(&mut self, key: String, name: &str) -> String {
        let stem = self.stem(Some(name));
        let words = stem.split('_').map(|word| word[..1].to_ascii_uppercase() + &word[1..]);
        self.keyed(key, words.collect())
    }

    /// Lets the local names of later functions shadow any module-scope name except those in `used`.
    #[cfg(feature = "webgpu")]
    pub fn hide_all_but(&mut self, used: HashSet<String>) {
        self.visible = Some(used);
    }

    fn keyed(&mut self, key: String, stem: String) -> String {
        if let Some(name) = self.keyed.get(&key) {
            return name.clone();
        }
        let name = self.free(stem, false, true);
        self.keyed.insert(key, name.clone());
        name
    }

    /// Starts a function.
    pub fn enter(&mut self) {
        self.inner.clear();
        self.numbers[1].clear();
    }

    /// A new name in the function.
    pub fn inner(&mut self, name: Option<&str>) -> String {
        self.free(self.stem(name), true, true)
    }

    /// The names of a struct's members, which depend on nothing else. None is one of `taken`.
    pub fn members<'n>(
        &mut self,
        names: impl Iterator<Item = Option<&'n str>>,
        taken: HashSet<String>,
    ) -> Vec<String> {
        let outside =
            (std::mem::replace(&mut self.inner, taken), std::mem::take(&mut self.numbers[1]));
        let members = names.map(|name| self.free(self.stem(name), true, false)).collect();
        (self.inner, self.numbers[1]) = outside;
        members
    }
}
