//! Pieces of messages: lists, counts, and "did you mean".

use std::fmt::Display;

use clsl_spirv::__private::distance;

/// "a", "a or b", "a, b or c".
pub(crate) fn join(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.pop() {
        None => String::new(),
        Some(last) if items.is_empty() => last,
        Some(last) => format!("{} {conjunction} {last}", items.join(", ")),
    }
}

/// "no values", "1 value", "2 values".
pub(crate) fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}

/// "did you mean `x`?", where a candidate is a slip of the fingers away from `name`.
pub fn suggest<S: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<String> {
    // Nobody mistypes a name this long, and the distance takes quadratic time.
    if name.len() > 100 {
        return None;
    }
    let plain = (!name.is_ascii()).then(|| accents_masked(name));
    let allowed = if name.len() < 3 { 0 } else { name.len().div_ceil(4) };
    let has_marks = |text: &str| text.contains(is_combining);
    let is_twin = |text: &str| {
        plain.as_ref().is_some_and(|plain| {
            has_marks(text) != has_marks(name) && *plain == accents_masked(text)
        })
    };
    let near = candidates.into_iter().filter_map(|candidate| {
        let text = candidate.as_ref();
        if text == name || text.len().abs_diff(name.len()) > allowed + 2 {
            return None;
        }
        let undecorated = text.trim_matches(['*', '+', ':']) == name.trim_matches(['*', '+', ':']);
        let edits = if undecorated || is_twin(text) {
            0
        } else {
            distance(name.as_bytes(), text.as_bytes())
        };
        (edits <= allowed).then_some((edits, candidate))
    });
    let (_, best) = near.min_by_key(|(edits, _)| *edits)?;
    let cause = match is_twin(best.as_ref()) {
        true => " One of the two has an accent saved as a character of its own: type both again",
        false => "",
    };
    Some(format!("did you mean `{}`?{cause}", best.as_ref()))
}

fn is_combining(character: char) -> bool {
    matches!(character, '\u{300}'..='\u{36f}')
}

/// A name with `?` for each accented letter, whether that is one character or several.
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
        check("q", None);
        check("texture", None);
    }
}
