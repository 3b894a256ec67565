//! What the back ends that print source share: names, the choice of what to inline, and the walk that
//! turns a function's blocks into statements. Each supplies a [`Dialect`].

mod body;
mod buffers;
mod chains;
mod constructs;
mod inlining;
mod lengths;
mod names;

pub(super) use body::body;
pub(super) use buffers::{check_buffers, no_addresses};
pub(super) use lengths::spell_formula;
pub(super) use names::Names;

use clsl_base::{Id, Span};

use super::Error;
use crate::ir::{Constant, Function, Global, Instruction, Module, Value};
use crate::types::Type;

pub(super) type Printed<T = String> = Result<T, Error>;

/// The text of a value, or of what a pointer points to.
#[derive(Clone, Default)]
pub(super) struct Expression {
    pub text: String,
    /// Whether the text has an operator outside any brackets, and so needs parentheses as an operand.
    is_loose: bool,
}

impl Expression {
    /// A name, a call, or an access.
    pub fn tight(text: String) -> Self {
        Self { is_loose: text.starts_with('-'), text }
    }

    pub fn loose(text: String) -> Self {
        Self { text, is_loose: true }
    }
}

#[derive(Clone)]
pub(super) struct Operand {
    pub expression: Expression,
    pub value: Value,
    pub ty: Type,
}

impl Operand {
    /// The operand's text without parentheses, for a list of arguments.
    pub fn bare(&self) -> &str {
        &self.expression.text
    }
}

/// Prints the operand for use beside an operator, with parentheses if it needs them.
impl std::fmt::Display for Operand {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.expression.is_loose {
            write!(f, "({})", self.bare())
        } else {
            f.write_str(self.bare())
        }
    }
}

#[cfg(feature = "opengl")]
pub(super) fn call(name: &str, operands: &[Operand]) -> Expression {
    let arguments: Vec<_> = operands.iter().map(Operand::bare).collect();
    Expression::tight(format!("{name}({})", arguments.join(", ")))
}

#[cold]
pub(super) fn unsupported(span: Option<Span>, message: String, help: &str) -> Error {
    Error::Unsupported { message, span, help: Some(help.to_owned()) }
}

/// A target's language, for one stage.
pub(super) trait Dialect<'a> {
    /// Whether the language is WGSL, whose loops have `continuing` and whose cases take lists of keys.
    const IS_WGSL: bool;

    fn module(&self) -> &'a Module;

    fn names(&mut self) -> &mut Names;

    /// Whether the target's compiler will check the printed code for uniform control flow. If so, the code must not
    /// merge paths that are separate in the IR, as setting a flag and testing it later would.
    fn checks_uniformity(&self) -> bool {
        false
    }

    fn constant(&mut self, constant: Id<Constant>) -> Printed<Expression>;

    /// The zero value of `ty`.
    fn zero(&mut self, ty: Type) -> Printed;

    /// The expression for the contents of a global.
    fn global(&mut self, global: Id<Global>) -> Expression;

    /// The expression for a parameter with this name and type. For a pointer, it is the expression for the pointee.
    fn parameter(&mut self, name: &str, ty: Type) -> Expression;

    /// The name of an earlier function.
    fn function(&mut self, function: Id<Function>) -> Expression;

    /// The statement that declares a variable.
    fn variable(&mut self, name: &str, ty: Type, initial: Option<&str>) -> Printed;

    /// The statement that names an instruction's result.
    fn binding(&mut self, name: &str, instruction: &Instruction, value: &str) -> Printed;

    /// The keyword with which to bind each constant operand to a name, if the target's compiler must be kept from
    /// evaluating the operation at compile time.
    fn run_time_keyword(&self, _: &Function, _: &Instruction) -> Option<&'static str> {
        None
    }

    /// Prints the instruction at `index`, which is neither a construct nor a terminator. The result is an expression,
    /// or a whole statement if the instruction has no value. An expression uses the text of each operand at most once.
    fn operation(
        &mut self,
        function: &Function,
        index: usize,
        operands: &[Operand],
    ) -> Printed<Expression>;
}

/// The suffix that GLSL and WGSL both use in the name of a subgroup reduction or scan.
#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub fn combining_name(op: crate::ir::Op) -> &'static str {
    use crate::ir::Op;
    match op {
        Op::SubgroupAdd => "Add",
        Op::SubgroupMultiply => "Mul",
        Op::SubgroupMin => "Min",
        Op::SubgroupMax => "Max",
        Op::SubgroupAnd => "And",
        Op::SubgroupOr => "Or",
        _ => "Xor",
    }
}

/// The help where a target has no subpass inputs.
pub const FETCH_INSTEAD: &str =
    "declare a `:texture2d`, and `fetch` its texel at `(fragment-coord)`";

/// The help for a target that has no `:subgroup-size`.
pub const ANY_SUBGROUP_SIZE: &str =
    "remove `:subgroup-size`, and read `(subgroup-size)` as the shader runs";
