//! Finds the invocations of clsl's macros in a Rust file. The file need not compile, or even have balanced brackets.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Invocation {
    /// A `clsl!`, with the byte range of the code that follows its options.
    Inline { code: Range<usize>, is_string: bool, start: usize },
    /// An `include_clsl!`, with its paths.
    Files(Vec<String>),
}

/// If a comment, a string or a character literal starts at `at`, returns its end. For a string, also returns the range
/// of its contents.
fn literal(text: &str, at: usize) -> Option<(usize, Option<Range<usize>>)> {
    let rest = &text[at..];
    let after = |from: usize, closer: &str| {
        rest[from..].find(closer).map_or(rest.len(), |length| from + length + closer.len())
    };
    let length = match rest.as_bytes() {
        [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
        [b'/', b'*', ..] => {
            let (mut depth, mut end) = (1, 2);
            while let (true, Some(pair)) = (depth > 0, rest.as_bytes().get(end..end + 2)) {
                let step = i32::from(pair == b"/*") - i32::from(pair == b"*/");
                (depth, end) = (depth + step, end + if step == 0 { 1 } else { 2 });
            }
            if depth > 0 { rest.len() } else { end }
        }
        [b'"', ..] => {
            let mut is_escaped = true;
            let length = rest.find(|letter| {
                let is_end = letter == '"' && !is_escaped;
                is_escaped = letter == '\\' && !is_escaped;
                is_end
            });
            // A string that is being typed must not swallow the rest of the file.
            return length.map(|length| (at + length + 1, Some(at + 1..at + length)));
        }
        [b'r', b'"' | b'#', ..] => {
            let marks = rest[1..].len() - rest[1..].trim_start_matches('#').len();
            rest[1 + marks..].strip_prefix('"')?;
            let end = after(marks + 2, &format!("\"{}", "#".repeat(marks)));
            return Some((
                at + end,
                Some(at + marks + 2..at + end.saturating_sub(marks + 1).max(marks + 2))
                    .filter(|inside| text.get(inside.clone()).is_some()),
            ));
        }
        [b'\'', b'\\', _, ..] if rest.is_char_boundary(3) => after(3, "'"),
        [b'\'', _, b'\'', ..] => 3,
        _ => return None,
    };
    Some((at + length, None))
}

/// The end of the word, the literal or the other character at `at`.
fn step(text: &str, at: usize) -> usize {
    let rest = &text[at..];
    let word = rest.len()
        - rest.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_').len();
    let other = || at + word.max(rest.chars().next().map_or(1, char::len_utf8));
    literal(text, at).map_or_else(other, |(end, _)| end)
}

/// The position of the first character at or after `at` that is neither white space nor part of a comment.
fn skip_space(text: &str, mut at: usize) -> usize {
    loop {
        at = text.len() - text[at..].trim_start().len();
        match literal(text, at).filter(|_| text[at..].starts_with('/')) {
            Some((end, _)) => at = end,
            None => return at,
        }
    }
}

/// The range that the bracket at `at` encloses. Only brackets of the same kind are counted.
fn inside(text: &str, mut at: usize) -> Option<Range<usize>> {
    let (opener, closer) = [(b'{', b'}'), (b'(', b')'), (b'[', b']')]
        .into_iter()
        .find(|pair| text.as_bytes().get(at) == Some(&pair.0))?;
    let (start, mut depth) = (at + 1, 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        depth += i32::from(byte == opener) - i32::from(byte == closer);
        if depth == 0 {
            break;
        }
        at = step(text, at);
    }
    Some(start..at)
}

pub fn invocations(text: &str) -> Vec<Invocation> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let start = at;
        at = step(text, start);
        let name = &text[start..at];
        if !matches!(name, "clsl" | "include_clsl") || !text[at..].starts_with('!') {
            continue;
        }
        let Some(Range { start: mut first, end }) = inside(text, skip_space(text, at + 1)) else {
            continue;
        };
        let body = &text[..end];
        while body[skip_space(body, first)..].starts_with("#![") {
            first = inside(body, skip_space(body, first) + 2)
                .map_or(end, |option| end.min(option.end + 1));
        }
        let mut strings = Vec::new();
        at = skip_space(body, first);
        while let Some((after, Some(contents))) = literal(body, at) {
            strings.push(contents);
            at = skip_space(body, after);
            at = skip_space(body, at + usize::from(body[at..].starts_with(',')));
        }
        // Skip code that contains `macro_rules!` variables or string escapes, since the macro receives different text.
        let mut tokens =
            std::iter::successors(Some(first), |at| (*at < end).then(|| step(body, *at)));
        let has_escapes = strings.iter().any(|one| {
            text[one.clone()].contains('\\')
                && text[..one.start].trim_end_matches(['"', '#']).ends_with(|last| last != 'r')
        });
        if name == "clsl" && (has_escapes || tokens.any(|at| body[at..].starts_with('$'))) {
            at = end;
            continue;
        }
        found.push(match &strings[..] {
            _ if name == "include_clsl" => {
                Invocation::Files(strings.into_iter().map(|path| text[path].into()).collect())
            }
            [only] if at == end => {
                Invocation::Inline { code: only.clone(), is_string: true, start }
            }
            _ => Invocation::Inline { code: first..end, is_string: false, start },
        });
        at = end;
    }
    found
}

/// Returns the text up to the end of `code`, with everything before `code` blanked out. Each form therefore keeps its
/// offset, line and column.
pub fn only_code(text: &str, code: &Range<usize>) -> String {
    let blank =
        |byte: &u8| if matches!(byte, b'\n' | b'\r' | b'\t') { char::from(*byte) } else { ' ' };
    text.as_bytes()[..code.start].iter().map(blank).collect::<String>() + &text[code.clone()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_macros_among_comments_strings_and_options() {
        let text = "// clsl! { no }\nconst A: &str = \"clsl!{ \\\" }\"; const B: char = '\"';\n\
                    clsl::clsl! { #![target(webgpu)] (a \"}\" ((b }\n\
                    include_clsl!(#![strip] \"a.clsl\", /* \"no\" */ r\"b.clsl\",);\nclsl!{ (f $x) } clsl!(\"\\\"\"); clsl!(r#\"(c \"d\")\"#);";
        let found = invocations(text).into_iter().map(|one| match one {
            Invocation::Inline { code, .. } => text[code].trim().to_owned(),
            Invocation::Files(paths) => paths.join(" "),
        });
        assert_eq!(found.collect::<Vec<_>>(), ["(a \"}\" ((b", "a.clsl b.clsl", "(c \"d\")"]);
        for (end, _) in text.char_indices() {
            assert!(invocations(&text[..end]).len() <= 4);
        }
    }
}
