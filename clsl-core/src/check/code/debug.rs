//! `debug-format`, which linking drops unless the option `debug` is given.

use clsl_base::Fault;
use clsl_ir::ir::{Op, Value};

use crate::builtins::intrinsic::Application;
use crate::check::{Checked, Checker};
use crate::lower::{Argument, Typed};
use crate::syntax::Form;
use crate::types::{Scalar, Type};

/// The most values that one call prints.
const MOST: usize = 64;

impl Checker<'_> {
    pub(super) fn debug_format(&mut self, call: &Application) -> Checked<()> {
        self.context.uses.other_effects += 1;
        let (format, rest) = (call.form_at(0), call.rest);
        let pieces = self.pieces(format)?;
        if pieces.len() != rest.len() + 1 || rest.len() > MOST {
            let message =
                format!("this string prints {} values, and has {}", pieces.len() - 1, rest.len());
            let help = format!("write one `~a` for each value, and at most {MOST}");
            return Err(self.fault(format, message).help(help).into());
        }
        let mut operands = vec![Value::literal(0)];
        for argument in self.arguments(rest)? {
            operands.push(self.printable(argument)?.value);
        }
        operands[0] = Value::literal(self.lower.module.formats.len() as u32);
        self.lower.module.formats.push(pieces);
        self.lower.raw(Op::DebugPrint, Type::VOID, &operands);
        Ok(())
    }

    /// Splits the format string into the pieces of text between its `~a` directives.
    fn pieces(&self, form: Form) -> Result<Vec<String>, Fault> {
        let text = self.forms().string(form).ok_or_else(|| {
            self.fault(form, "`debug-format` takes a string first")
                .help("write it as in `(debug-format \"x is ~a\" x)`")
        })?;
        let (mut pieces, mut piece) = (Vec::new(), String::new());
        let mut characters = text.chars().filter(|character| *character != '\0');
        while let Some(character) = characters.next() {
            match (character == '~').then(|| characters.next()) {
                None | Some(Some('~')) => piece.push(character),
                Some(Some('%')) => piece.push('\n'),
                Some(Some('a' | 'A')) => pieces.push(std::mem::take(&mut piece)),
                Some(other) => {
                    let message =
                        format!("`debug-format` has no directive `~{}`", String::from_iter(other));
                    return Err(self.fault(form, message).help("write `~a`, `~%` or `~~`"));
                }
            }
        }
        pieces.push(piece);
        Ok(pieces)
    }

    fn printable(&mut self, argument: Argument) -> Result<Typed, Fault> {
        let value = self.lower.typed(argument)?.erased();
        if value.ty.columns() != 1 {
            let message = format!("`debug-format` cannot print {}", self.lower.spell(value.ty));
            return Err(self
                .fault(argument.form, message)
                .help("print a scalar or a vector at a time"));
        }
        Ok(match value.ty.scalar() {
            Some(Scalar::Double) => {
                self.lower.op(Op::Convert, value.ty.with_scalar(Scalar::Float), [value])
            }
            Some(Scalar::Bool) => {
                let zero = self.lower.zero(value.ty.with_scalar(Scalar::Uint));
                self.lower.replace(value, 1, zero)
            }
            _ => self.lower.widen(value),
        })
    }
}
