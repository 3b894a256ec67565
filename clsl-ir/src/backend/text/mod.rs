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
    /// Whether it has an operator outside any brackets.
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
    /// As it stands in a list of arguments.
    pub fn bare(&self) -> &str {
        &self.expression.text
    }
}

/// As it stands beside an operator.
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
    /// Whether loops have WGSL's `continuing`, and cases its lists of keys.
    const IS_WGSL: bool;

    fn module(&self) -> &'a Module;

    fn names(&mut self) -> &mut Names;

    /// Whether the target's compiler will check the printed code for uniform control flow. Then the
    /// code may join no paths that the IR keeps apart, as a flag that is tested later would.
    fn checks_uniformity(&self) -> bool {
        false
    }

    fn constant(&mut self, constant: Id<Constant>) -> Printed<Expression>;

    /// A value of the type with nothing but zeros in it.
    fn zero(&mut self, ty: Type) -> Printed;

    /// What a global's pointer points to.
    fn global(&mut self, global: Id<Global>) -> Expression;

    /// A parameter of this name and type; or what it points to, if it is a pointer.
    fn parameter(&mut self, name: &str, ty: Type) -> Expression;

    /// The name of an earlier function.
    fn function(&mut self, function: Id<Function>) -> Expression;

    /// The statement that declares a variable.
    fn variable(&mut self, name: &str, ty: Type, initial: Option<&str>) -> Printed;

    /// The statement that names an instruction's result.
    fn binding(&mut self, name: &str, instruction: &Instruction, value: &str) -> Printed;

    /// The keyword that names each constant among these operands, if the language must be kept from
    /// evaluating the operation as it compiles.
    fn run_time_keyword(&self, _: &Function, _: &Instruction) -> Option<&'static str> {
        None
    }

    /// The instruction at `index`, which is no construct and no terminator: its value, or else its
    /// whole statement.
    /// A value uses the text of each operand at most once.
    fn operation(
        &mut self,
        function: &Function,
        index: usize,
        operands: &[Operand],
    ) -> Printed<Expression>;
}

/// How GLSL and WGSL both end the name of a subgroup's arithmetic.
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
