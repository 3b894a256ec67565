//! Pieces of messages: lists, counts, and "did you mean".

use std::fmt::Display;

use crate::CollectVec;
use crate::{Help, Span};

/// Joins items into a list, as in "a", "a or b" and "a, b or c".
pub fn join(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let mut texts = Vec::new();
    for item in items {
        texts.push(item.to_string());
    }
    join_texts(texts, conjunction)
}

fn join_texts(mut items: Vec<String>, conjunction: &str) -> String {
    match items.pop() {
        None => String::new(),
        Some(last) if items.is_empty() => last,
        Some(last) => format!("{} {conjunction} {last}", items.join(", ")),
    }
}

/// Formats a count, as in "no values", "1 value" and "2 values".
pub fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}

/// Returns "did you mean `x`?", if `name` looks like a typo for one of the candidates.
pub fn suggest<S: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<String> {
    Some(correct(name, None, candidates)?.text)
}

/// As [`suggest`], with an edit if `name` is written at a `place` that can be edited.
pub fn correct<S: AsRef<str>>(
    name: &str,
    place: Option<Span>,
    candidates: impl IntoIterator<Item = S>,
) -> Option<Help> {
    // This generic function is instantiated for each caller, so it does as little as it can.
    let mut nearest = Nearest::new(name)?;
    for candidate in candidates {
        nearest.offer(candidate.as_ref());
    }
    nearest.suggestion(place)
}

/// How many letters must be added, removed, changed or swapped with a neighbour to turn one text into the other.
fn edits_between(one: &str, other: &str) -> usize {
    let (one, other) = (one.chars().collect_vec(), other.chars().collect_vec());
    let width = other.len() + 1;
    // The entry at `i * width + j` is for the first `i` letters of `one`, and the first `j` of `other`.
    let mut table = (0..width).collect_vec();
    for i in 1..=one.len() {
        table.push(i);
        for j in 1..width {
            let at = i * width + j;
            let changed = table[at - width - 1] + usize::from(one[i - 1] != other[j - 1]);
            let mut least = changed.min(table[at - width] + 1).min(table[at - 1] + 1);
            if i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1] {
                least = least.min(table[at - 2 * width - 2] + 1);
            }
            table.push(least);
        }
    }
    table[table.len() - 1]
}

/// The search for the candidate that is fewest edits away from a name.
struct Nearest<'a> {
    name: &'a str,
    /// The name with its accents masked, if it is not ASCII.
    masked: Option<String>,
    /// The first of the nearest candidates so far, and its distance.
    best: Option<(usize, String)>,
}

impl<'a> Nearest<'a> {
    fn new(name: &'a str) -> Option<Self> {
        let masked = (!name.is_ascii()).then(|| accents_masked(name));
        // Nobody mistypes a name this long, and the distance takes quadratic time.
        (name.len() <= 100).then_some(Self { name, masked, best: None })
    }

    /// Whether `text` differs from the name only in how its accents are encoded.
    fn is_twin(&self, text: &str) -> bool {
        text.contains(is_combining) != self.name.contains(is_combining)
            && self.masked.as_ref().is_some_and(|masked| *masked == accents_masked(text))
    }

    fn offer(&mut self, text: &str) {
        let name = self.name;
        let allowed = if name.len() < 3 { 0 } else { name.len().div_ceil(4) };
        if text == name || text.len().abs_diff(name.len()) > allowed + 2 {
            return;
        }
        // A different operator, or a name with different digits, is not a typo: it means something else.
        let digits = |text: &'_ str| text.chars().filter(char::is_ascii_digit).collect::<String>();
        let has_digit = |text: &str| text.contains(|letter: char| letter.is_ascii_digit());
        let has_other_numbers = has_digit(name) && has_digit(text) && digits(name) != digits(text);
        if has_other_numbers || !name.contains(char::is_alphabetic) {
            return;
        }
        let undecorated = text.trim_matches(['*', '+', ':']) == name.trim_matches(['*', '+', ':']);
        let edits = if undecorated || self.is_twin(text) { 0 } else { edits_between(name, text) };
        if edits <= allowed && self.best.as_ref().is_none_or(|(least, _)| edits < *least) {
            self.best = Some((edits, text.to_owned()));
        }
    }

    fn suggestion(&self, place: Option<Span>) -> Option<Help> {
        let (_, best) = self.best.as_ref()?;
        let cause = match self.is_twin(best) {
            true => {
                " One of the two has an accent saved as a character of its own: type both again"
            }
            false => "",
        };
        let edits = place.map(|place| (place, best.clone())).into_iter().collect();
        Some(Help { text: format!("did you mean `{best}`?{cause}"), edits })
    }
}

fn is_combining(character: char) -> bool {
    matches!(character, '\u{300}'..='\u{36f}')
}

/// Replaces each accented letter in `name` with `?`, whether the letter is one character or several.
fn accents_masked(name: &str) -> String {
    let mut masked = String::new();
    for character in name.chars() {
        if is_combining(character) {
            masked.pop();
        }
        masked.push(if character.is_ascii() { character } else { '?' });
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_near_names() {
        let names = ["normalize", "norm", "*sun*", "x"];
        let check = |name, expected: Option<&str>| {
            assert_eq!(suggest(name, names), expected.map(|n| format!("did you mean `{n}`?")));
        };
        check("normalise", Some("normalize"));
        check("nrom", Some("norm"));
        check("sun", Some("*sun*"));
        assert_eq!([suggest("+=", ["="]), suggest("log10", ["log2"])], [None, None]);
        check("q", None);
        check("texture", None);
    }

    #[test]
    fn edits_are_counted_as_strsim_counts_them() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || -> String {
            (0..random.usize(..8)).map(|_| ['a', 'b', 'c', 'é'][random.usize(..4)]).collect()
        };
        for _ in 0..2000 {
            let (one, other) = (word(), word());
            assert_eq!(
                super::edits_between(&one, &other),
                strsim::osa_distance(&one, &other),
                "{one} {other}"
            );
        }
    }
}
