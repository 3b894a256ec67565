//! What 8-, 16- and 64-bit numbers need in WGSL, and which uses of them WGSL rejects.
//!
//! After the transforms, 8- and 16-bit integers remain only in buffers and in conversions.

use clsl_types::Feature;

use super::Writer;
use super::types::numeric;
use crate::analysis::numbers::is_exchanged;
use crate::backend::text::{Operand, Printed, unsupported};
use crate::ir::{Function, Global, Instruction, Module, Op, Role};
use crate::types::{ImageFormat, Scalar, ScalarSet, Space, Type, TypeKind};

fn lacks(what: &str, help: &str) -> Printed<()> {
    Err(unsupported(None, format!("WGSL has no {what}"), help))
}

/// Rejects an atomic or a subgroup operation on a type for which wgpu lacks it.
pub(super) fn check_instruction(
    module: &Module,
    function: &Function,
    instruction: &Instruction,
) -> Printed<()> {
    let is_wide = instruction.ty.own_scalars().meets(ScalarSet::INTEGERS_64);
    if is_wide && is_exchanged(instruction) {
        return lacks(
            "subgroup operation on 64-bit integers",
            "exchange their words, which `(bit-cast :uvec2 n)` gives",
        );
    } else if !instruction.op.is_atomic() {
        return Ok(());
    }
    let space = module.type_of(function, function.operands(instruction)[0]).space();
    if instruction.ty == Type::FLOAT && space != Some(Space::Storage) {
        lacks(
            "atomic on a float outside a storage buffer",
            "keep the number in a storage buffer, or in fixed point",
        )
    } else if is_wide
        && space == Some(Space::Handle)
        && !matches!(instruction.op, Op::ImageAtomicMin | Op::ImageAtomicMax)
    {
        lacks(
            "atomic on a 64-bit texel but `atomic-min` and `atomic-max`",
            "keep the numbers in a storage buffer",
        )
    } else {
        Ok(())
    }
}

pub(super) fn check_format(format: ImageFormat) -> Printed<()> {
    match format == ImageFormat::R64Sint {
        true => lacks("image of signed 64-bit integers", "write `:uimage2d :format :r64-uint`"),
        false => Ok(()),
    }
}

impl Writer<'_> {
    /// Enables the scalar type of `ty`.
    pub(super) fn need_scalar(&mut self, ty: Type) -> Printed<()> {
        let Some(scalar) = ty.scalar() else { return Ok(()) };
        match scalar {
            Scalar::Bool | Scalar::Int | Scalar::Uint | Scalar::Float | Scalar::Double => {}
            Scalar::Half => {
                self.program.directives.insert("enable f16");
                self.need(Feature::Float16);
            }
            Scalar::Int16 | Scalar::Uint16 => {
                self.program.directives.insert("enable wgpu_int16");
                self.need(Feature::Int16);
            }
            Scalar::Int64 | Scalar::Uint64 => self.need(Feature::Int64),
            Scalar::Int8 | Scalar::Uint8 => {
                let help =
                    "keep four in a `:uint`, and take them out with `(bit-cast :u8vec4 word)`";
                return lacks("8-bit integers in a buffer or a block", help);
            }
        }
        Ok(())
    }

    /// A shift's count, which WGSL takes as `u32`. naga cannot convert a constant of 64 bits.
    pub(super) fn shift_count(&self, count: &Operand) -> String {
        let name = numeric(count.ty.with_scalar(Scalar::Uint));
        let known = self.components(count.value);
        let is_wide = count.ty.own_scalars().meets(ScalarSet::INTEGERS_64);
        if is_wide && count.value.as_constant().is_some() && known.iter().all(|one| *one < 64) {
            format!("{name}({})", Vec::from_iter(known.iter().map(u64::to_string)).join(", "))
        } else {
            format!("{name}({})", count.bare())
        }
    }

    /// Notes what an atomic on the type `ty` needs in `space`.
    pub(super) fn need_atomic(&mut self, op: Op, ty: Type, space: Option<Space>) {
        let is_wide = ty.own_scalars().meets(ScalarSet::INTEGERS_64);
        if ty == Type::FLOAT {
            self.need(if op == Op::AtomicAdd {
                Feature::BufferFloat32AtomicAdd
            } else {
                Feature::BufferFloat32Atomics
            });
        } else if is_wide && space == Some(Space::Workgroup) {
            self.need(Feature::SharedInt64Atomics);
        } else if is_wide && space == Some(Space::Storage) {
            self.need(Feature::BufferInt64Atomics);
        }
    }

    /// Refuses a global that holds numbers which WGSL cannot have there, and notes what its image needs.
    pub(super) fn check_numbers_of(&mut self, global: &Global) -> Printed<()> {
        if let TypeKind::Image(image) = self.module.types.element(global.ty).kind()
            && let Some(format) = image.format.filter(|format| format.is_64_bit())
        {
            self.need(Feature::Int64);
            self.need(Feature::ImageInt64Atomics);
            return check_format(format);
        }
        let scalars = self.module.types.scalars(global.ty);
        let is_wide = scalars.meets(ScalarSet::INTEGERS_64);
        if global.role == Role::Push && scalars.meets(ScalarSet::HALF.or(ScalarSet::INTEGERS_16)) {
            lacks(
                "16-bit numbers among the push constants",
                "give them 32 bits, or put them in another `:group`",
            )
        } else if is_wide && matches!(global.role, Role::Specialization { .. }) {
            lacks("specialization of 64 bits", "define one for each of its two words")
        } else if is_wide && matches!(global.role, Role::Input(_) | Role::Output(_)) {
            lacks(
                "64-bit integers between stages",
                "pass their words, which `(bit-cast :uvec2 n)` gives",
            )
        } else {
            Ok(())
        }
    }
}
