//! Writes finite floats as Lisp's printer does, with the fewest digits that read back the same.

/// Formats a float, as in `1.5` or `1.0e10`.
pub fn single(value: f32) -> String {
    spell(value.to_string(), &format!("{value:e}"), 'e')
}

/// Formats a double, as in `1.5d0` or `1.0d10`.
pub fn double(value: f64) -> String {
    spell(value.to_string(), &format!("{value:e}"), 'd')
}

/// Chooses between plain and scientific notation. Lisp uses plain notation from 0.001 up to ten million.
fn spell(plain: String, scientific: &str, marker: char) -> String {
    let (digits, exponent) = match scientific.split_once('e') {
        Some((_, "-3" | "-2" | "-1" | "0" | "1" | "2" | "3" | "4" | "5" | "6")) | None => {
            (plain.as_str(), "0")
        }
        Some(parts) => parts,
    };
    let fraction = if digits.contains('.') { "" } else { ".0" };
    match (marker, exponent) {
        ('e', "0") => format!("{digits}{fraction}"),
        _ => format!("{digits}{fraction}{marker}{exponent}"),
    }
}
