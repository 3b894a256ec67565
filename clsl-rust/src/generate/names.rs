//! Converts Lisp names to Rust names, and finds the names that collide as a result.

use clsl_base::FastMap;
use clsl_core::{Library, Location, Named};
use proc_macro2::{Ident, Span};

/// The keywords, from every edition, that can be written as raw identifiers.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub \
    ref return static struct trait true try type typeof unsafe unsized use virtual where while yield";

/// The words that cannot be written as raw identifiers.
const RESERVED: [&str; 5] = ["_", "crate", "self", "Self", "super"];

#[derive(Clone, Copy)]
pub enum Case {
    Snake,
    Upper,
    Camel,
}

impl Case {
    pub fn spell(self, name: &str) -> String {
        let (package, own) = name.split_at(name.len() - bare(name).len());
        let earmuffed = |mark| own.strip_prefix(mark)?.strip_suffix(mark);
        let plain = earmuffed('*').or_else(|| earmuffed('+')).filter(|plain| !plain.is_empty());
        let words =
            ([package, plain.unwrap_or(own)].concat().replace('?', "-p").replace("->", "-to-"))
                .replace(|character| !unicode_ident::is_xid_continue(character), "_");
        let mut spelled = match self {
            Self::Snake => words.to_lowercase(),
            Self::Upper => words.to_uppercase(),
            Self::Camel => words.split('_').map(capitalize).collect(),
        };
        if !spelled.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first)) {
            spelled.insert(0, '_');
        }
        if RESERVED.contains(&spelled.as_str()) {
            spelled.push('_');
        }
        spelled
    }
}

/// Removes the package prefix that the reflection gives to an ambiguous name.
pub fn bare(name: &str) -> &str {
    match name.split_once(':') {
        Some((package, rest)) if !package.is_empty() && !rest.is_empty() => rest,
        _ => name,
    }
}

fn capitalize(word: &str) -> String {
    let mut characters = word.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

pub fn identifier(spelled: &str) -> Ident {
    if KEYWORDS.split(' ').any(|keyword| keyword == spelled) {
        Ident::new_raw(spelled, Span::call_site())
    } else {
        Ident::new(spelled, Span::call_site())
    }
}

/// One of the user's names, and where it is defined.
#[derive(Clone)]
pub struct Claim {
    pub name: String,
    pub location: Option<Location>,
}

/// Two of the user's names that become the same name in Rust.
pub struct Clash {
    pub rust: String,
    pub first: Claim,
    pub second: Claim,
}

impl std::fmt::Display for Clash {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (rust, first, second) = (&self.rust, &self.first.name, &self.second.name);
        write!(
            formatter,
            "`{first}` and `{second}` would both be `{rust}` in Rust\nhelp: rename one of them"
        )
    }
}

/// The names in one Rust namespace. The user's names are added first, so that generated names give way to them.
#[derive(Default)]
pub struct Scope<'a>(FastMap<String, Option<(&'a str, Named<'a>)>>);

impl Scope<'_> {
    /// Reserves the name `wanted`, after appending as many underscores as it takes to make the name unique.
    pub fn invent(&mut self, mut wanted: String) -> Ident {
        while self.0.contains_key(&wanted) {
            wanted.push('_');
        }
        let name = identifier(&wanted);
        self.0.insert(wanted, None);
        name
    }
}

pub struct Names<'a> {
    library: &'a Library,
    clashes: Vec<Clash>,
}

impl<'a> Names<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, clashes: Vec::new() }
    }

    pub fn into_clashes(self) -> Vec<Clash> {
        self.clashes
    }

    /// Reserves the Rust spelling of `name`, which is the user's name for `what`.
    pub fn claim<'n>(
        &mut self,
        scope: &mut Scope<'n>,
        case: Case,
        name: &'n str,
        what: Named<'n>,
    ) -> Ident {
        self.claim_as(scope, case.spell(name), name, what)
    }

    /// Like [`Self::claim`], for a definition. The package prefix is left out, since each package has its own module.
    pub fn claim_definition<'n>(
        &mut self,
        scope: &mut Scope<'n>,
        case: Case,
        what: Named<'n>,
    ) -> Ident {
        self.claim_as(scope, case.spell(bare(what.name())), what.name(), what)
    }

    fn claim_as<'n>(
        &mut self,
        scope: &mut Scope<'n>,
        rust: String,
        name: &'n str,
        what: Named<'n>,
    ) -> Ident {
        let claimed = identifier(&rust);
        if let Some(first) = *scope.0.get_or_insert(rust.clone(), Some((name, what)))
            && first.0 != name
        {
            let [first, second] = [first, (name, what)].map(|(name, what)| Claim {
                name: name.to_owned(),
                location: self.library.locate(what),
            });
            self.clashes.push(Clash { rust, first, second });
        }
        claimed
    }
}

#[cfg(test)]
mod tests {
    use super::{Case, identifier};

    #[test]
    fn every_name_has_a_spelling() {
        for (name, case, expected) in [
            ("light-count", Case::Snake, "light_count"),
            ("*sun*", Case::Snake, "sun"),
            ("sky:+fog+", Case::Snake, "sky_fog"),
            ("+tile+", Case::Upper, "TILE"),
            ("type", Case::Snake, "r#type"),
            ("gen", Case::Snake, "r#gen"),
            ("self", Case::Snake, "self_"),
            ("self", Case::Camel, "Self_"),
            ("2d-size", Case::Snake, "_2d_size"),
            ("2d-size", Case::Camel, "_2dSize"),
            ("lit?", Case::Snake, "lit_p"),
            ("world->view", Case::Snake, "world_to_view"),
            ("größe", Case::Camel, "Größe"),
            ("%", Case::Snake, "__"),
            ("**", Case::Camel, "__"),
        ] {
            assert_eq!(identifier(&case.spell(name)).to_string(), expected);
        }
    }
}
