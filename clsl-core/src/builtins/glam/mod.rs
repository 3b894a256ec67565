//! The functions of `(import :glam)`: glam's geometry, written in clsl.
//!
//! Each definition starts a line, so that it can be found without parsing the others. It is written once, for
//! `:float`, and its *twin* for `:double` is made by replacing text. A definition with a placeholder such as `$n` in
//! its name is a template, which [`VARIANTS`] fills in. A name that contains `%` is internal.

use clsl_base::FastMap;

pub(crate) const PREFIX: &str = "glam:";
const DEFINITION: &str = "\n(define-function ";

/// The title and the text of each file.
const FILES: [(&str, &str); 4] = [
    ("Vectors", include_str!("vectors.clsl")),
    ("Quaternions", include_str!("quaternions.clsl")),
    ("Matrices", include_str!("matrices.clsl")),
    ("Cameras", include_str!("cameras.clsl")),
];

/// A list of placeholders, and each set of values that they take together.
type Variants = (&'static [&'static str], &'static [&'static [&'static str]]);

const VARIANTS: [Variants; 6] = [
    (&["$n"], &[&["2"], &["3"], &["4"]]),
    (&["$axis", "$along"], &[&["x", "1 0 0"], &["y", "0 1 0"], &["z", "0 0 1"]]),
    (&["$hand", "$ahead"], &[&["rh", "-1"], &["lh", "1"]]),
    (
        &["$api", "$up", "$low"],
        &[&["vulkan", "-1", "0"], &["directx", "1", "0"], &["opengl", "1", "-1"]],
    ),
    (&["$zero-based", "$api"], &[&["vulkan", "vulkan"], &["directx", "directx"]]),
    (
        &["$order", "$one", "$two", "$three", "$i1", "$i2", "$i3", "$parity"],
        &[
            &["xyz", "x", "y", "z", "0", "1", "2", "1"],
            &["yzx", "y", "z", "x", "1", "2", "0", "1"],
            &["zxy", "z", "x", "y", "2", "0", "1", "1"],
            &["xzy", "x", "z", "y", "0", "2", "1", "-1"],
            &["yxz", "y", "x", "z", "1", "0", "2", "-1"],
            &["zyx", "z", "y", "x", "2", "1", "0", "-1"],
        ],
    ),
];

/// Each row has a piece of text, its replacement for `:float`, and its replacement for `:double`.
const PRECISIONS: [[&str; 3]; 4] = [
    [":float", ":float", ":double"],
    ["+epsilon+", "1.1920929e-7", "2.220446049250313d-16"],
    ["+largest+", "3.4028235e38", "1.7976931348623157d308"],
    [" pi)", " 3.1415927)", " pi)"],
];
/// The starts of names that get the prefix `d` in a twin, as `vec3` becomes `dvec3`.
const STEMS: [&str; 8] = ["vec2", "vec3", "vec4", "mat2", "mat3", "mat4", "quat", "camera"];
const TRIGONOMETRY: [&str; 4] = ["(sin ", "(cos ", "(tan ", "(atan "];

/// Why a name has no definition.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Missing {
    Unknown,
    /// The name is a twin that would need trigonometry on doubles.
    Trigonometry,
}

fn first_word(text: &str) -> &str {
    text.split([' ', '\n', ')']).next().unwrap_or(text)
}

/// Fills in a template's placeholders in every possible way. Each text starts at the definition's name.
fn variants(template: &str) -> Vec<String> {
    let (name, mut texts) = (first_word(template), vec![template.trim_end().to_owned()]);
    for (words, sets) in VARIANTS.iter().filter(|(words, _)| name.contains(words[0])) {
        let fill = |text: &String, set: &[&str]| {
            words
                .iter()
                .zip(set)
                .fold(text.clone(), |text, (word, value)| text.replace(word, value))
        };
        texts = texts.iter().flat_map(|text| sets.iter().map(|set| fill(text, set))).collect();
    }
    texts
}

fn single(name: &str) -> Option<String> {
    let may_be = |template: &&str| {
        let pattern = first_word(template);
        let (start, end) = (pattern.split('$').next(), pattern.rsplit('-').next());
        start.is_some_and(|start| name.starts_with(start))
            && end.is_some_and(|end| end.contains('$') || name.ends_with(end))
    };
    let templates = FILES.iter().flat_map(|(_, text)| text.split(DEFINITION).skip(1));
    templates.filter(may_be).flat_map(variants).find(|text| first_word(text) == name)
}

fn needs_trigonometry(text: &str) -> bool {
    let called = text.match_indices(PREFIX).map(|(at, _)| first_word(&text[at..]));
    TRIGONOMETRY.iter().any(|call| text.contains(call))
        || (called.filter(|name| *name != first_word(text)).filter_map(single))
            .any(|callee| needs_trigonometry(&callee))
}

fn in_precision(text: &str, is_double: bool) -> String {
    let precise =
        |text: String, row: &[&str; 3]| text.replace(row[0], row[1 + usize::from(is_double)]);
    let mut text = PRECISIONS.iter().fold(text.to_owned(), precise);
    for stem in STEMS.iter().filter(|_| is_double) {
        for before in ['(', ':'] {
            text = text.replace(&format!("{before}{stem}"), &format!("{before}d{stem}"));
        }
    }
    text
}

/// The name of the `:float` function, if `name` is that of a twin.
pub(crate) fn twin_of(name: &str) -> Option<String> {
    Some(format!("{PREFIX}{}", name.strip_prefix(PREFIX)?.strip_prefix('d')?))
}

/// The text of a function's definition.
pub(crate) fn definition(name: &str) -> Result<String, Missing> {
    let twin = twin_of(name);
    let text = single(twin.as_deref().unwrap_or(name)).ok_or(Missing::Unknown)?;
    if twin.is_some() && needs_trigonometry(&text) {
        return Err(Missing::Trigonometry);
    }
    Ok(format!("(define-function {}", in_precision(&text, twin.is_some())))
}

/// The keyword, with no colon, of the type that a name such as `glam:quat` stands for.
pub(crate) fn type_keyword(name: &str) -> Option<&str> {
    match name.strip_prefix(PREFIX)? {
        "quat" => Some("vec4"),
        "dquat" => Some("dvec4"),
        other => STEMS[..6].contains(&other.strip_prefix('d').unwrap_or(other)).then_some(other),
    }
}

/// A function of `:float` values, as the manual lists it.
pub(crate) struct Entry {
    pub section: &'static str,
    /// The text of the definition, starting at its name.
    pub text: String,
}

impl Entry {
    pub fn name(&self) -> &str {
        first_word(&self.text)
    }

    /// The name of the version for doubles, if there is one.
    pub fn twin(&self) -> Option<String> {
        (!needs_trigonometry(&self.text)).then(|| in_precision(self.name(), true))
    }
}

pub(crate) fn entries() -> impl Iterator<Item = Entry> {
    let of_file = |(section, text): (&'static str, &'static str)| {
        text.split(DEFINITION).skip(1).flat_map(variants).map(move |text| Entry { section, text })
    };
    FILES.into_iter().flat_map(of_file).filter(|entry| !entry.name().contains('%'))
}

pub(crate) fn names() -> impl Iterator<Item = String> {
    entries().flat_map(|entry| [Some(entry.name().to_owned()), entry.twin()]).flatten()
}

/// The names that the package `glam` exports, without their prefix. Every function's twin is listed, even if it does
/// not exist, because finding out which exist is slow.
pub(crate) fn exports() -> FastMap<String, ()> {
    let mut names = vec!["quat".to_owned()];
    for (_, text) in FILES {
        for template in text.split(DEFINITION).skip(1) {
            names.append(&mut variants(first_word(template)));
        }
    }
    let mut exports = FastMap::default();
    for name in names.iter().filter(|name| !name.contains('%')) {
        let name = name.trim_start_matches(PREFIX);
        exports.insert(name.to_owned(), ());
        exports.insert(["d", name].concat(), ());
    }
    exports
}
