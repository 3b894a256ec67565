//! The OpenGL extensions that 8-, 16- and 64-bit numbers need.
//!
//! After the transforms, 8- and 16-bit numbers remain only in buffers and in conversions.

use std::collections::HashSet;

use super::Writer;
use crate::backend::text::{Expression, Operand, Printed};
use crate::ir::{Module, Op};
use crate::types::{Keywords, Scalar, ScalarSet, Type};

const NVIDIA_TYPES: &str = "GL_NV_gpu_shader5";
const AMD_HALVES: &str = "GL_AMD_gpu_shader_half_float";

/// The structs with 8- or 16-bit numbers that no buffer holds. They have been replaced by their 32-bit versions.
pub(super) fn replaced_structs(module: &Module) -> HashSet<Type> {
    let types = &module.types;
    let mut replaced: HashSet<_> =
        types.all_structs().filter(|ty| types.scalars(*ty).meets(ScalarSet::SMALL)).collect();
    let mut held: Vec<_> = module.globals.iter().map(|(_, global)| global.ty).collect();
    while let Some(ty) = held.pop() {
        held.extend(types.as_array(ty).map(|array| array.element));
        if replaced.remove(&ty) {
            held.extend(types.members(ty).iter().map(|member| member.ty));
        }
    }
    replaced
}

impl Writer<'_> {
    /// Asks for the extension that has the scalar, the vector or the matrix `ty`.
    pub(super) fn extend_for_type(&mut self, ty: Type) {
        let Some(scalar) = ty.scalar() else { return };
        match scalar {
            Scalar::Bool | Scalar::Int | Scalar::Uint | Scalar::Float | Scalar::Double => {}
            Scalar::Int64 | Scalar::Uint64 => self.extensions.extend(["GL_ARB_gpu_shader_int64"]),
            Scalar::Int8 | Scalar::Uint8 => self.extensions.extend([NVIDIA_TYPES]),
            Scalar::Half if ty.is_matrix() => self.extensions.extend([AMD_HALVES]),
            Scalar::Half => self.alternatives.extend([NVIDIA_TYPES, AMD_HALVES]),
            Scalar::Int16 | Scalar::Uint16 => {
                self.alternatives.extend([NVIDIA_TYPES, "GL_AMD_gpu_shader_int16"])
            }
        }
    }

    /// Asks for the extension that has atomics on the type `ty`.
    pub(super) fn extend_for_atomic(&mut self, ty: Type) {
        if ty == Type::FLOAT {
            self.alternatives.extend(["GL_NV_shader_atomic_float", "GL_EXT_shader_atomic_float"]);
        } else if ty.own_scalars().meets(ScalarSet::INTEGERS_64) {
            self.extensions.insert("GL_NV_shader_atomic_int64");
            // NVIDIA's driver keeps three of the atomics on a `uint64_t` in this extension.
            self.alternatives.insert("GL_NV_gpu_shader5");
        }
    }

    /// Prints `min`, `max` or `clamp` of 64-bit integers as a helper function. Mesa's compiler crashes when it merges
    /// two calls of GLSL's built-in versions.
    pub(super) fn wide_extreme(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Operand],
    ) -> Printed<Expression> {
        let take = |bound: &str, [less, more]: [&str; 2]| match ty.is_vector() {
            true => format!("clsl_a = mix(clsl_a, {bound}, lessThan({less}, {more}));\n    "),
            false => format!("if ({less} < {more}) clsl_a = {bound};\n    "),
        };
        let raise = take("clsl_b", ["clsl_a", "clsl_b"]);
        let lower = |bound| take(bound, [bound, "clsl_a"]);
        let statements = if op == Op::Min {
            lower("clsl_b")
        } else if op == Op::Max {
            raise
        } else {
            raise + &lower("clsl_c")
        };
        self.through(op.name(), ty, operands, &(statements + "return clsl_a;"))
    }

    pub(super) fn dot_of_bytes(&mut self, ty: Type, operands: &[Operand]) -> Printed<Expression> {
        let product =
            |at| format!("bitfieldExtract(clsl_a, {at}, 8) * bitfieldExtract(clsl_b, {at}, 8)");
        self.through(
            "dot_4x8",
            ty,
            operands,
            &format!("return {};", [0, 8, 16, 24].map(product).join(" + ")),
        )
    }
}
