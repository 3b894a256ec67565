//! Constants, and how to keep WGSL from evaluating expressions that it would reject at compile time.

use clsl_base::Id;

use super::types::numeric;
use super::{Section, Writer, apply};
use crate::backend::text::Printed;
use crate::ir::{Constant, ConstantData, Function, Instruction, Op, Value, ValueKind};
use crate::types::{Scalar, ScalarKind, Type};

/// The most elements that WGSL lets an array's constructor have.
pub const MOST_ELEMENTS: usize = 2047;

#[derive(Clone)]
pub struct Spelled {
    pub text: String,
    /// Whether WGSL treats the text as a constant expression.
    pub is_const: bool,
}

/// The literal for a scalar, or `None` if no WGSL literal is guaranteed to have that value.
pub fn literal(ty: Type, bits: u64) -> Option<String> {
    let float = f32::from_bits(bits as u32);
    match ty.scalar()? {
        Scalar::Bool => Some((bits != 0).to_string()),
        Scalar::Int if bits as i32 == i32::MIN => Some("i32(-2147483648)".into()),
        Scalar::Int => Some(format!("{}i", bits as i32)),
        Scalar::Uint => Some(format!("{bits}u")),
        Scalar::Float => (float.is_normal() || bits == 0).then(|| float_literal(float)),
        Scalar::Half => {
            let half = Scalar::Half.float(bits);
            (half.is_finite() && half.abs() >= 2f64.powi(-14) || bits == 0)
                .then(|| format!("{half:?}h"))
        }
        Scalar::Int16 => Some(format!("i16({})", bits as i16)),
        Scalar::Uint16 => Some(format!("u16({bits})")),
        Scalar::Int64 if bits as i64 == i64::MIN => Some("i64(-9223372036854775807 - 1)".into()),
        Scalar::Int64 => Some(format!("{}li", bits as i64)),
        Scalar::Uint64 => Some(format!("{bits}lu")),
        Scalar::Double | Scalar::Int8 | Scalar::Uint8 => None,
    }
}

/// Prints a float with the fewest digits, unless parsing those as a double first would change the float or overflow.
pub fn float_literal(float: f32) -> String {
    let short = format!("{float:?}");
    let is_safe = |wide: f64| wide as f32 == float && wide.abs() <= f32::MAX.into();
    if short.parse().is_ok_and(is_safe) { short + "f" } else { format!("{:?}f", f64::from(float)) }
}

impl Writer<'_> {
    pub(super) fn spell_constant(&mut self, id: Id<Constant>) -> Printed<Spelled> {
        if let Some(known) = self.aggregates.get(&id) {
            return Ok(known.clone());
        }
        let Constant { ty, data } = self.module.constants[id];
        let (name, mut parts) = (self.ty(ty)?, self.module.constants.parts(id));
        if let ConstantData::Scalar(bits) = data {
            return Ok(match literal(ty, bits) {
                Some(text) => Spelled { text, is_const: true },
                None => Spelled { text: self.float_of_bits(ty, bits)?, is_const: false },
            });
        }
        if ty.is_vector() && parts.iter().all(|part| *part == parts[0]) {
            parts = &parts[..1];
        }
        let parts =
            parts.iter().map(|part| self.spell_constant(*part)).collect::<Printed<Vec<_>>>()?;
        let is_const = parts.len() <= MOST_ELEMENTS && parts.iter().all(|part| part.is_const);
        let parts: Vec<_> = parts.into_iter().map(|part| part.text).collect();
        let value = apply(&name, &parts).text;
        // Parts may be shared, so each array and struct is spelled once.
        let text = if ty.scalar().is_some() || parts.is_empty() {
            value
        } else if is_const {
            let table = self.program.names.own(value.clone(), "table");
            self.declare(Section::Constants, &table, &format!("const {table} = {value};"));
            table
        } else if parts.len() <= MOST_ELEMENTS {
            self.helper("table", ty, &[], &format!("return {value};"))? + "()"
        } else {
            let stores =
                parts.iter().enumerate().map(|(at, part)| format!("clsl_all[{at}] = {part};\n"));
            let statements =
                format!("var clsl_all: {name};\n{}return clsl_all;", stores.collect::<String>());
            self.helper("table", ty, &[], &statements)? + "()"
        };
        let spelled = Spelled { text, is_const };
        self.aggregates.insert(id, spelled.clone());
        Ok(spelled)
    }

    /// Prints a float from its bits. A constant expression cannot be an infinity or a NaN, and may lose a subnormal or
    /// the sign of a zero.
    pub(super) fn float_of_bits(&mut self, ty: Type, bits: u64) -> Printed {
        if ty == Type::HALF {
            let float =
                self.float_of_bits(Type::FLOAT, Scalar::Float.round(Scalar::Half.float(bits)))?;
            return Ok(format!("f16({float})"));
        }
        let name = self.helper(
            "float",
            Type::FLOAT,
            &[numeric(Type::UINT)],
            "return bitcast<f32>(clsl_a);",
        )?;
        Ok(format!("{name}({bits:#x}u)"))
    }

    /// The bits of each component of a constant scalar or vector; none for any other value.
    pub(super) fn components(&self, value: Value) -> Vec<u64> {
        let (constants, id) = (&self.module.constants, value.as_constant());
        let all = id.iter().chain(id.iter().flat_map(|id| constants.parts(*id)));
        all.filter_map(|id| constants.bits(*id)).collect()
    }

    /// The keyword that stops WGSL from folding this instruction, if one is needed. WGSL rejects a constant expression
    /// that overflows, and certain constant operands on their own, even where a guard keeps them from running.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn keep_from_folding(
        &self,
        function: &Function,
        instruction: &Instruction,
    ) -> Option<&'static str> {
        let operands = function.operands(instruction);
        let is_fixed =
            |value: &Value| matches!(value.kind(), ValueKind::Constant(_) | ValueKind::Literal(_));
        let is_refused = match instruction.op {
            Op::Divide | Op::Mod | Op::Rem if !instruction.ty.is_of(ScalarKind::Float) => {
                self.components(operands[1]).contains(&0)
            }
            Op::ShiftLeft | Op::ShiftRight => self
                .components(operands[1])
                .iter()
                .any(|count| *count >= instruction.ty.scalar().map_or(32, Scalar::width).into()),
            Op::SubgroupBroadcast | Op::SubgroupShuffle | Op::SubgroupShuffleXor => {
                self.components(operands[1]).iter().any(|source| *source >= 128)
            }
            Op::Clamp | Op::Smoothstep => {
                let edges = &operands[usize::from(instruction.op == Op::Clamp)..];
                let number =
                    |bits| instruction.ty.scalar().map_or(0.0, |scalar| scalar.float(bits));
                let mut pairs =
                    self.components(edges[0]).into_iter().zip(self.components(edges[1]));
                pairs.any(|(low, high)| number(low) >= number(high))
            }
            _ => false,
        };
        let is_constant =
            instruction.op.effect() == crate::ir::Effect::Pure && operands.iter().all(is_fixed);
        // naga sees through a `let` for the rejected operands, and for all operands when it sets overrides.
        match is_refused || is_constant && self.layout.specializations().next().is_some() {
            true => Some("var"),
            false => is_constant.then_some("let"),
        }
    }
}
