//! Builds text one token at a time, and converts Rust's literals to Lisp's syntax.

/// A place in a Rust file. Both numbers start at 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column, in characters.
    pub column: usize,
}

/// Text that is built one token at a time, with each token at its original position where possible.
pub struct Page {
    pub text: String,
    /// Where `text` ends.
    cursor: Position,
}

impl Default for Page {
    fn default() -> Self {
        Self { text: String::new(), cursor: Position { line: 1, column: 1 } }
    }
}

impl Page {
    /// Writes white space up to `place`, if that is ahead of the cursor. Always writes at least one space or line
    /// break.
    pub fn move_to(&mut self, place: Position) {
        if place.line > self.cursor.line {
            self.write(&"\n".repeat(place.line - self.cursor.line));
        } else {
            self.write(" ");
        }
        if place.line == self.cursor.line {
            self.write(&" ".repeat(place.column.saturating_sub(self.cursor.column)));
        }
    }

    pub fn write(&mut self, text: &str) {
        self.text.push_str(text);
        for character in text.chars() {
            let Position { line, column } = self.cursor;
            self.cursor = match character {
                '\n' => Position { line: line + 1, column: 1 },
                _ => Position { line, column: column + 1 },
            };
        }
    }

    /// Checks the literal `text`, which has just been written, for a float suffix. Lisp would silently read `1.0f32` as
    /// 1.0e32. If there is such a suffix, this replaces it with spaces and returns an error message.
    pub fn refuse_suffix(&mut self, text: &str) -> Option<String> {
        let number = text.strip_suffix("f32").or_else(|| text.strip_suffix("f64"));
        let number = number.filter(|number| number.parse::<f64>().is_ok())?;
        // The literal may be the end of a name.
        let before = self.text[..self.text.len() - text.len()].trim_end_matches(['-', '+']);
        if !before.ends_with([' ', '\n', '(']) {
            return None;
        }
        self.text.replace_range(self.text.len() - 3.., "   ");
        let exponent = &text[number.len() + 1..];
        Some(format!(
            "in Lisp `f` starts an exponent, so `{text}` means {number}e{exponent}\n\
             help: a number has no suffix: write `{number}`, or `{number}d0` for a double"
        ))
    }
}

/// Quotes a string in Lisp's syntax, and removes the indentation that rustfmt gives to the lines after the first.
pub fn lisp_string(value: &str) -> String {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let later = value.split('\n').skip(1);
    let common = later.filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    let lines: Vec<_> = (value.split('\n').enumerate())
        .map(|(index, line)| if index == 0 { line } else { &line[common.min(indentation(line))..] })
        .collect();
    format!("\"{}\"", lines.join("\n").replace('\\', "\\\\").replace('"', "\\\""))
}

#[cfg(test)]
mod tests {
    use super::lisp_string;

    #[test]
    fn strings_lose_common_indentation_and_gain_escapes() {
        assert_eq!(lisp_string(" a\n    b\n\n      c"), "\" a\nb\n\n  c\"");
        assert_eq!(lisp_string(r#"a "b" \"#), r#""a \"b\" \\""#);
    }
}
