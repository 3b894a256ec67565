//! Translates an expression of GLSL, WGSL or HLSL into a form. What is already a form inside it stays as it is.

use crate::builtins::foreign::{self, Foreign};

/// What the translation needs to know about the names in the user's code.
pub trait Names {
    /// Whether `word` may be a variable here.
    fn is_variable(&self, word: &str) -> bool;
    fn is_function(&self, word: &str) -> bool;
    /// The accessor of the slot with this name, if exactly one struct has such a slot.
    fn accessor(&self, slot: &str) -> Option<String>;
}

/// Each operator between two operands, longest first, with its precedence and its function.
#[rustfmt::skip]
const BINARY: &[(&str, u8, &str)] = &[
    ("+=", 1, "incf"), ("-=", 1, "decf"), ("*=", 1, "*"), ("/=", 1, "/"), ("||", 3, "or"), ("&&", 4, "and"),
    ("==", 8, "="), ("!=", 8, "/="), ("<=", 9, "<="), (">=", 9, ">="), ("<<", 10, "ash"), (">>", 10, "ash"),
    ("=", 1, "setf"), ("?", 2, "if"), ("^", 6, "logxor"), ("&", 7, "logand"), ("<", 9, "<"), (">", 9, ">"),
    ("+", 11, "+"), ("-", 11, "-"), ("*", 12, "*"), ("/", 12, "/"), ("%", 12, "rem"),
];
const UNARY: u8 = 13;
const DEEPEST: u8 = 40;

pub fn is_operator(word: &str) -> bool {
    word == ":" || BINARY.iter().any(|(sign, ..)| *sign == word)
}

/// The form for `text`, if all of it is one expression. In a test, a single `=` compares.
pub fn translate(text: &str, is_test: bool, names: &dyn Names) -> Option<String> {
    let mut parser = Parser { rest: text, names, is_test, depth: 0 };
    let form = parser.expression(0)?;
    parser.rest.trim().is_empty().then_some(form)
}

struct Parser<'a> {
    rest: &'a str,
    names: &'a dyn Names,
    is_test: bool,
    depth: u8,
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl<'a> Parser<'a> {
    /// Consumes `sign` if it comes next, after any white space.
    fn take(&mut self, sign: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(sign);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    /// An expression whose operators have at least the precedence `least`.
    fn expression(&mut self, least: u8) -> Option<String> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth < DEEPEST)?;
        let (mut left, mut last) = (self.operand()?, "");
        while let Some(&(sign, precedence, function)) =
            BINARY.iter().find(|(sign, ..)| self.rest.trim_start().starts_with(sign))
            && precedence >= least
        {
            self.take(sign);
            // Assignments and `?:` are right-associative.
            let right = self.expression(precedence + u8::from(precedence > 2))?;
            left = match sign {
                "?" => format!(
                    "(if {left} {right} {})",
                    self.take(":").then(|| self.expression(precedence))??
                ),
                "=" if self.is_test => format!("(= {left} {right})"),
                "*=" | "/=" => format!("(setf {left} ({function} {left} {right}))"),
                ">>" if right.parse::<u32>().is_ok() => format!("(ash {left} -{right})"),
                ">>" => format!("(ash {left} (- {right}))"),
                "+" | "-" | "*" | "&&" | "||" if sign == last => {
                    format!("{} {right})", &left[..left.len() - 1])
                }
                _ => format!("({function} {left} {right})"),
            };
            last = sign;
        }
        self.depth -= 1;
        Some(left)
    }

    fn operand(&mut self) -> Option<String> {
        self.rest = self.rest.trim_start();
        for (sign, function) in [("++", "incf"), ("--", "decf"), ("-", "-"), ("!", "not")] {
            if self.take(sign) {
                let inner = self.expression(UNARY)?;
                let is_number =
                    sign == "-" && inner.starts_with(|first: char| first.is_ascii_digit());
                return Some(if is_number {
                    format!("-{inner}")
                } else {
                    format!("({function} {inner})")
                });
            }
        }
        let mut form = match self.rest.as_bytes() {
            [b'(', ..] => self.group()?,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number()?,
            _ => self.named()?,
        };
        loop {
            form = match self.rest.as_bytes() {
                [b'.', ..] => {
                    self.advance(1);
                    let part = self.word();
                    self.part(&form, &part.to_lowercase())?
                }
                [b'[', ..] => {
                    self.advance(1);
                    let index = self.expression(0)?;
                    self.take("]").then(|| format!("(aref {form} {index})"))?
                }
                [b'+', b'+', ..] | [b'-', b'-', ..] => {
                    format!("({} {form})", if self.advance(2) == "++" { "incf" } else { "decf" })
                }
                _ => return Some(form),
            };
        }
    }

    /// The length of the list that comes next.
    fn list_length(&self) -> Option<usize> {
        let mut depth = 0;
        let is_last = |letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth == 0
        };
        Some(self.rest.find(is_last)? + 1)
    }

    /// Translates text in parentheses, which is either a grouped expression or already a form.
    fn group(&mut self) -> Option<String> {
        let whole = self.advance(self.list_length()?);
        let inside = &whole[1..whole.len() - 1];
        let is_call =
            self.names.is_function(inside.trim()) && !self.names.is_variable(inside.trim());
        Some(self.inner(inside).filter(|_| !is_call).unwrap_or_else(|| whole.to_owned()))
    }

    fn inner(&self, text: &str) -> Option<String> {
        let mut parser = Parser { rest: text, ..*self };
        parser.expression(0).filter(|_| parser.rest.trim().is_empty())
    }

    fn number(&mut self) -> Option<String> {
        let mut last = ' ';
        let is_past = |letter: char| {
            let is_exponent = matches!(std::mem::replace(&mut last, letter), 'e' | 'E')
                && matches!(letter, '+' | '-');
            !(letter.is_ascii_alphanumeric() || letter == '.' || is_exponent)
        };
        let length = self.rest.find(is_past).unwrap_or(self.rest.len());
        let written = self.advance(length).to_lowercase();
        if let Some(digits) = written.strip_prefix("0x") {
            return Some(format!("#x{}", digits.trim_end_matches(['u', 'i'])));
        }
        let digits = written.trim_end_matches(['f', 'u', 'i', 'h']);
        digits.parse::<f64>().ok()?;
        let is_float = written.ends_with(['f', 'h', '.']) && !digits.contains('e');
        Some(match digits.split_once('.') {
            Some((whole, "")) => format!("{whole}.0"),
            None if is_float => format!("{digits}.0"),
            _ => digits.to_owned(),
        })
    }

    /// A name. A hyphen is part of it, unless it stands between variables or numbers.
    fn word(&mut self) -> &'a str {
        let inside = |letter: char| is_name_letter(letter) || matches!(letter, '-' | ':');
        let long = self.rest[..self.rest.find(|letter| !inside(letter)).unwrap_or(self.rest.len())]
            .trim_end_matches(['-', ':']);
        let is_operand = |part: &str| part.parse::<f64>().is_ok() || self.names.is_variable(part);
        let is_known = self.names.is_variable(long) || self.names.is_function(long);
        match long.split_once('-') {
            Some((first, _)) if !is_known && long.split('-').all(is_operand) => {
                self.advance(first.len())
            }
            _ => self.advance(long.len()),
        }
    }

    /// A variable, or a call.
    fn named(&mut self) -> Option<String> {
        // A global's name may stand between two stars or two plus signs.
        if let Some(mark) = self.rest.chars().next().filter(|first| matches!(first, '*' | '+')) {
            let name = self.advance(self.rest[1..].find(mark)? + 2);
            return self.names.is_variable(name).then(|| name.to_owned());
        }
        let (start, mut name) = (self.rest, self.word());
        // A type of WGSL may have another between angle brackets.
        if let Some(length) =
            self.rest.find(">(").filter(|length| self.rest.starts_with('<') && *length < 6)
        {
            name = &start[..name.len() + self.advance(length + 1).len()];
        }
        let lower = Some(name.to_lowercase()).filter(|name| !name.is_empty())?;
        let same = |foreign| match foreign {
            Some(Foreign::Same(text)) => Some(text),
            _ => None,
        };
        if !self.rest.starts_with('(') {
            let is_own = self.names.is_variable(&lower);
            return Some(
                same(foreign::variable(&lower).filter(|_| !is_own))
                    .unwrap_or_else(|| name.to_owned()),
            );
        }
        let function = match lower.as_str() {
            // These three mean something else in Lisp.
            "length" => "norm".to_owned(),
            "floor" | "round" => format!("f{lower}"),
            "texture" => "sample".to_owned(),
            own if self.names.is_function(own) => name.to_owned(),
            other => same(foreign::function(other)).unwrap_or_else(|| name.to_owned()),
        };
        let whole = self.advance(self.list_length()?);
        let inside = whole[1..whole.len() - 1].trim();
        let arguments = self.arguments(inside).unwrap_or_else(|| inside.to_owned());
        Some(format!("({function}{}{arguments})", if arguments.is_empty() { "" } else { " " }))
    }

    fn arguments(&self, text: &str) -> Option<String> {
        let (mut parser, mut all) = (Parser { rest: text, is_test: false, ..*self }, Vec::new());
        while all.is_empty() || parser.take(",") {
            all.push(parser.expression(0)?);
        }
        parser.rest.trim().is_empty().then(|| all.join(" "))
    }

    /// The form that reads the swizzle or the slot `name` of `whole`.
    fn part(&self, whole: &str, name: &str) -> Option<String> {
        let axes = ["xyzw", "rgba", "stpq"].into_iter().find_map(|letters| {
            let axis = |letter| Some(char::from(b"xyzw"[letters.find(letter)?]));
            name.chars().map(axis).collect::<Option<String>>().filter(|axes| axes.len() <= 4)
        });
        Some(match (self.names.accessor(name), axes) {
            _ if name.is_empty() => return None,
            (Some(function), _) => format!("({function} {whole})"),
            (None, Some(axes)) if axes.len() == 1 || axes == "xy" => format!("({axes} {whole})"),
            (None, Some(axes)) => format!("(swizzle {whole} :{axes})"),
            (None, None) => format!("(slot-value {whole} '{name})"),
        })
    }
}
