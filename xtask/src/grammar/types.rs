//! Writes the opcodes and enumerants as Rust types, in calls of clsl-spirv's macros.

use std::fmt::Write;

use jzon::JsonValue;

use super::{BANNER, names, sorted};
use crate::Result;

pub fn generate(core: &JsonValue, glsl: &JsonValue) -> Result<String> {
    let mut out = format!("{BANNER}\nuse super::*;\n");
    let head = "opcodes! { Op, \"An instruction of SPIR-V, without its `Op`.\", Instruction::named";
    call(&mut out, head, &core["instructions"], ["opname", "opcode"], |name| name[2..].into())?;
    let head = "opcodes! { GlslStd450Op, \"An instruction of GLSL.std.450.\", glsl_named";
    call(&mut out, head, &glsl["instructions"], ["opname", "opcode"], str::to_owned)?;
    for kind in core["operand_kinds"].members() {
        let (name, entries, keys) = (&kind["kind"], &kind["enumerants"], ["enumerant", "value"]);
        if kind["category"] == "BitEnum" {
            call(&mut out, &format!("set! {{ {name}"), entries, keys, constant_name)?;
        } else if kind["category"] == "ValueEnum" {
            // `1D` is not a valid identifier, so all the enumerants of `Dim` get a prefix.
            let prefix = if name == "Dim" { "Dim" } else { "" };
            let head = format!("enumerants! {{ {name}");
            call(&mut out, &head, entries, keys, |name| format!("{prefix}{name}"))?;
        }
    }
    Ok(out)
}

/// Writes `head`, then each entry as `name | alias = number`.
fn call(
    out: &mut String,
    head: &str,
    entries: &JsonValue,
    [name_key, number_key]: [&str; 2],
    spell: impl Fn(&str) -> String,
) -> Result<()> {
    writeln!(out, "\n{head};")?;
    for (number, entry) in sorted(entries, number_key)? {
        let spellings: Vec<_> = names(entry, name_key).split(' ').map(&spell).collect();
        writeln!(out, "    {} = {number},", spellings.join(" | "))?;
    }
    Ok(writeln!(out, "}}")?)
}

/// Converts a name to a constant's name: `ConstOffset` becomes `CONST_OFFSET`, and `NotNaN` becomes `NOT_NAN`.
fn constant_name(name: &str) -> String {
    let letters: Vec<char> = name.replace("NaN", "Nan").chars().collect();
    let mut constant = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let is_edge = match index.checked_sub(1).map(|before| letters[before]) {
            None => letter.is_ascii_digit(),
            Some(before) => {
                let starts_word = letters.get(index + 1).is_some_and(char::is_ascii_lowercase);
                letter.is_ascii_uppercase() && (!before.is_ascii_uppercase() || starts_word)
            }
        };
        constant.extend(is_edge.then_some('_'));
        constant.push(letter.to_ascii_uppercase());
    }
    constant
}
