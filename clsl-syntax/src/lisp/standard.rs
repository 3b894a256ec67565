//! Common Lisp's own constants and special variables.

use super::Lisp;
use super::trouble::{Run, Trouble};
use super::value::Value;

/// The constants that macro code can read, each with the text of its value.
const CONSTANTS: &[(&str, &str)] = &[
    ("pi", "3.141592653589793d0"),
    ("most-positive-fixnum", "4611686018427387903"),
    ("most-negative-fixnum", "-4611686018427387904"),
    ("most-positive-single-float", "3.4028235e38"),
    ("most-negative-single-float", "-3.4028235e38"),
    ("most-positive-double-float", "1.7976931348623157d308"),
    ("most-negative-double-float", "-1.7976931348623157d308"),
    ("least-positive-normalized-single-float", "1.1754944e-38"),
    ("single-float-epsilon", "5.960465e-8"),
    ("double-float-epsilon", "1.1102230246251568d-16"),
    (
        "lambda-list-keywords",
        "'(&allow-other-keys &aux &body &environment &key &optional &rest &whole)",
    ),
];

/// The standard's other constants, but for those that describe a kind of float.
const OTHER_CONSTANTS: &str = "array-dimension-limit array-rank-limit array-total-size-limit \
    boole-1 boole-2 boole-and boole-andc1 boole-andc2 boole-c1 boole-c2 boole-clr boole-eqv \
    boole-ior boole-nand boole-nor boole-orc1 boole-orc2 boole-set boole-xor call-arguments-limit \
    char-code-limit internal-time-units-per-second lambda-parameters-limit multiple-values-limit";

/// The special variables that would change how a function of macro code behaves. The interpreter always acts as if
/// each had one fixed value, whose text is given here.
const SETTINGS: &[(&str, &str)] = &[
    ("*print-array*", "t"),
    ("*print-base*", "10"),
    ("*print-case*", ":upcase"),
    ("*print-circle*", "nil"),
    ("*print-escape*", "t"),
    ("*print-gensym*", "t"),
    ("*print-length*", "nil"),
    ("*print-level*", "nil"),
    ("*print-lines*", "nil"),
    ("*print-miser-width*", "nil"),
    ("*print-pretty*", "nil"),
    ("*print-radix*", "nil"),
    ("*print-readably*", "nil"),
    ("*print-right-margin*", "nil"),
    ("*read-default-float-format*", "'single-float"),
];

/// More such special variables, whose values macro code cannot even read.
const HIDDEN_SETTINGS: &[&str] = &[
    "*gensym-counter*",
    "*macroexpand-hook*",
    "*package*",
    "*print-pprint-dispatch*",
    "*readtable*",
];

/// The types that macro code knows, and that are not also the names of functions.
const TYPES: &str = "array base-char base-string bit boolean double-float fixnum hash-table integer \
    keyword long-float number ratio real sequence short-float signed-byte simple-array \
    satisfies simple-string simple-vector single-float symbol unsigned-byte character complex rational";

/// The standard's constants, variables and types that macro code knows.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    CONSTANTS.iter().chain(SETTINGS).map(|(name, _)| *name).chain(TYPES.split(' '))
}

/// The text of the value of a standard constant or variable, if macro code can read it.
pub(super) fn value_of(name: &str) -> Option<&'static str> {
    CONSTANTS.iter().chain(SETTINGS).find(|(known, _)| *known == name).map(|(_, text)| *text)
}

/// Whether the standard defines a constant of this name.
pub(super) fn is_constant(name: &str) -> bool {
    let describes_floats = |kind: &str| {
        matches!(
            name.split_once(kind),
            Some(
                ("", "-epsilon" | "-negative-epsilon")
                    | ("most-positive-" | "most-negative-", "")
                    | ("least-positive-" | "least-positive-normalized-", "")
                    | ("least-negative-" | "least-negative-normalized-", "")
            )
        )
    };
    CONSTANTS.iter().any(|(known, _)| *known == name)
        || OTHER_CONSTANTS.split(' ').any(|known| known == name)
        || ["short-float", "single-float", "double-float", "long-float"]
            .into_iter()
            .any(describes_floats)
}

/// Whether this is a special variable of the standard's that the interpreter does not obey.
pub(super) fn is_setting(name: &str) -> bool {
    name.starts_with('*')
        && (SETTINGS.iter().any(|(known, _)| *known == name) || HIDDEN_SETTINGS.contains(&name))
}

/// The refusal to change a setting.
pub(super) fn fixed_setting(name: &str) -> Trouble {
    let help = match name {
        "*print-case*" => Some("convert the case in `format`, as `~(~a~)` does"),
        "*print-base*" | "*print-radix*" => {
            Some("print the integer with `~b`, `~o`, `~x` or `~3r`")
        }
        "*print-escape*" => Some("write `princ-to-string`, or `~a` in `format`"),
        "*package*" => Some("give `intern` the package, as in `(intern \"NAME\" :noise)`"),
        _ => None,
    };
    Trouble::new(format!("macro code has no way to change `{name}`")).help(help.map(str::to_owned))
}

impl Lisp<'_> {
    /// Returns `value` if it is the fixed value of the setting `name`, and refuses any other.
    pub(super) fn check_setting(&mut self, value: Value, name: Value) -> Run<Value> {
        let fixed = value_of(self.name(name)).map(|text| text.trim_start_matches('\''));
        match fixed.map(|text| self.template(text, &[])).transpose()? {
            Some(fixed) if fixed.kind == value.kind => Ok(value),
            _ => Err(fixed_setting(self.name(name))),
        }
    }
}
