//! Splits the conversions and the bitcasts of 8-, 16- and 64-bit numbers into steps that every target has.
//!
//! An 8- or 16-bit number then converts only to and from the 32-bit type of the same kind, which is all that Vulkan's
//! storage features allow. An integer changes its width and its signedness in separate steps. Outside SPIR-V, a bitcast
//! of such numbers to another shape, or a bitcast of halves, goes through 32-bit words.

use crate::ir::rewrite::{Rewriter, rewrite};
use crate::ir::{Instruction, Module, Op, Value};
use crate::profile::Numbers;
use crate::types::{Scalar, ScalarSet, Type};

#[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
pub(super) fn split(module: &mut Module, numbers: Numbers) {
    let is_cast = |instruction: &Instruction| matches!(instruction.op, Op::Convert | Op::Bitcast);
    for id in module.functions.ids() {
        if !module.functions[id].instructions.iter().any(is_cast) {
            continue;
        }
        rewrite(module, id, &mut |rewriter, old| {
            let (&[value], true) = (old.operands, is_cast(old.instruction)) else {
                return rewriter.keep(old);
            };
            let (from, to) = (rewriter.type_of(value), old.instruction.ty);
            let (Some(own), Some(scalar)) = (from.scalar(), to.scalar()) else {
                return rewriter.keep(old);
            };
            let scalars = ScalarSet::of(own).or(ScalarSet::of(scalar));
            let changes_only_sign =
                own.is_integer() && scalar.is_integer() && from.rows() == to.rows();
            let result = match old.instruction.op {
                _ if !scalars.meets(ScalarSet::SMALL.or(ScalarSet::INTEGERS_64)) => {
                    return rewriter.keep(old);
                }
                Op::Convert => convert(rewriter, value, scalar),
                // Write this as a conversion through 32 bits, which needs no feature for small arithmetic.
                Op::Bitcast if changes_only_sign && own.is_small() => {
                    convert(rewriter, value, scalar)
                }
                Op::Bitcast if changes_only_sign || numbers == Numbers::All => {
                    return rewriter.keep(old);
                }
                _ => {
                    let words = to_words(rewriter, value);
                    from_words(rewriter, &words, to)
                }
            };
            if result == value { value } else { rewriter.name_like(result, old) }
        });
    }
}

fn scalar_of(rewriter: &Rewriter, value: Value) -> Scalar {
    rewriter.type_of(value).scalar().unwrap_or(Scalar::Uint)
}

/// Converts `value` as `Convert` does, but also between integers of the same width.
fn convert(rewriter: &mut Rewriter, mut value: Value, to: Scalar) -> Value {
    let at_least_32 = |scalar: Scalar| if scalar.is_small() { scalar.in_32_bits() } else { scalar };
    let (from, wide) = (at_least_32(scalar_of(rewriter, value)), at_least_32(to));
    value = rewriter.cast(Op::Convert, value, from);
    if from.is_integer() && wide.is_integer() {
        value =
            rewriter.cast(Op::Convert, value, Scalar::integer_of(from.is_signed(), wide.width()));
        value = rewriter.cast(Op::Bitcast, value, wide);
    }
    value = rewriter.cast(Op::Convert, value, wide);
    rewriter.cast(Op::Convert, value, to)
}

fn component(rewriter: &mut Rewriter, value: Value, index: u32) -> Value {
    let ty = rewriter.type_of(value);
    if ty.is_scalar() {
        value
    } else {
        rewriter.push(Op::Extract, ty.component(), &[value, Value::literal(index)])
    }
}

/// The bits of a scalar or a vector in `:uint` values, the lowest first.
fn to_words(rewriter: &mut Rewriter, value: Value) -> Vec<Value> {
    let (scalar, mut words) = (scalar_of(rewriter, value), Vec::new());
    for index in 0..rewriter.type_of(value).rows() {
        let number = component(rewriter, value, index);
        if scalar == Scalar::Double {
            let both = rewriter.push(Op::Bitcast, Type::UVEC2, &[number]);
            words.extend([component(rewriter, both, 0), component(rewriter, both, 1)]);
            continue;
        } else if scalar.width() == 64 {
            let high = rewriter.against(Op::ShiftRight, number, 32);
            words.extend([
                convert(rewriter, number, Scalar::Uint),
                convert(rewriter, high, Scalar::Uint),
            ]);
            continue;
        }

        let mut bits = rewriter.cast(Op::Convert, number, scalar.in_32_bits());
        if scalar == Scalar::Half {
            let zero = rewriter.splat(Type::FLOAT, 0);
            let two = rewriter.push(Op::Construct, Type::VEC2, &[bits, zero]);
            bits = rewriter.push(Op::PackHalf2x16, Type::UINT, &[two]);
        }
        bits = rewriter.cast(Op::Bitcast, bits, Scalar::Uint);
        if scalar.is_small() && scalar.is_signed() {
            bits = rewriter.against(Op::LogAnd, bits, scalar.wrap(-1));
        }
        match (index * scalar.width() % 32, words.last_mut()) {
            (position @ 1.., Some(word)) => {
                let placed = rewriter.against(Op::ShiftLeft, bits, position.into());
                *word = rewriter.push(Op::LogIor, Type::UINT, &[*word, placed]);
            }
            _ => words.push(bits),
        }
    }
    words
}

/// Builds a scalar or a vector of the type `ty` from the bits in `words`.
fn from_words(rewriter: &mut Rewriter, words: &[Value], ty: Type) -> Value {
    let (scalar, mut parts) = (ty.scalar().unwrap_or(Scalar::Uint), Vec::new());
    for index in 0..ty.rows() {
        let (words, position) =
            (&words[(index * scalar.width() / 32) as usize..], index * scalar.width() % 32);
        let bits = if position == 0 {
            words[0]
        } else {
            rewriter.against(Op::ShiftRight, words[0], position.into())
        };
        parts.push(if scalar == Scalar::Double {
            let both = rewriter.push(Op::Construct, Type::UVEC2, &words[..2]);
            rewriter.push(Op::Bitcast, Type::DOUBLE, &[both])
        } else if scalar.width() == 64 {
            let (low, high) =
                (convert(rewriter, bits, scalar), convert(rewriter, words[1], scalar));
            let high = rewriter.against(Op::ShiftLeft, high, 32);
            rewriter.push(Op::LogIor, ty.component(), &[low, high])
        } else if scalar == Scalar::Half {
            let two = rewriter.push(Op::UnpackHalf2x16, Type::VEC2, &[bits]);
            let float = component(rewriter, two, 0);
            convert(rewriter, float, scalar)
        } else if scalar == Scalar::Float {
            rewriter.cast(Op::Bitcast, bits, scalar)
        } else {
            convert(rewriter, bits, scalar)
        });
    }
    if let [only] = parts[..] { only } else { rewriter.push(Op::Construct, ty, &parts) }
}
