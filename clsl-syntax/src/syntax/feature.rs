//! Decides the test of `#+` and `#-`.

use clsl_base::{DiagnosticKind, Fault, Interner};

use super::{Datum, Forms, Node};

/// Whether a feature expression holds. `clsl` is the one feature that is present, and `nil` the one
/// that is known to be absent. The recursion is as deep as the form, which the reader bounds.
pub(super) fn is_present(test: Node, forms: &Forms, names: &Interner) -> Result<bool, Fault> {
    let word = |symbol| names.name(symbol).trim_start_matches(':');
    let fault = |message: String| Fault::new(test.span, message).kind(DiagnosticKind::Read);
    let malformed = || {
        fault("this is no test of features".to_owned())
            .help("write `nil` or `clsl`, or an `and`, an `or` or a `not` of those")
    };
    let (operator, operands) = match test.datum {
        Datum::Symbol(feature) => {
            return match word(feature) {
                "clsl" => Ok(true),
                "nil" => Ok(false),
                other => Err(fault(format!("clsl has no feature `{other}`")).help(
                    "write `#+nil` to leave a form out; for code that a build chooses, test a `define-option` with `if`",
                )),
            };
        }
        Datum::List(list) => list.split_first().ok_or_else(malformed)?,
        _ => return Err(malformed()),
    };
    let mut present = 0;
    for operand in operands.iter() {
        present += usize::from(is_present(forms.node(operand), forms, names)?);
    }
    match forms.symbol(operator).map(word) {
        Some("and") => Ok(present == operands.len()),
        Some("or") => Ok(present > 0),
        Some("not") if operands.len() == 1 => Ok(present == 0),
        _ => Err(malformed()),
    }
}
