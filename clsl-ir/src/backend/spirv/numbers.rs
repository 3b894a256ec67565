//! The capabilities and the features that 8-, 16- and 64-bit numbers need.

use clsl_spirv::Id;
use clsl_spirv::spirv::{
    Capability, Decoration, ExecutionMode, FPRoundingMode, Op as Spirv, PackedVectorFormat,
};
use clsl_types::Feature;

use super::Writer;
use crate::analysis::numbers;
use crate::ir::{Instruction, Value};
use crate::types::{Scalar, ScalarKind, ScalarSet, Space, Type};

impl Writer<'_> {
    /// Declares what a buffer in `space` needs to hold a `ty`.
    pub(super) fn require_storage(&mut self, space: Space, ty: Type) {
        let scalars = self.module.types.scalars(ty);
        if !scalars.meets(ScalarSet::SMALL) {
            return;
        }
        let (bytes, shorts) = match space {
            Space::Storage | Space::Device => {
                (Capability::StorageBuffer8BitAccess, Capability::StorageBuffer16BitAccess)
            }
            Space::Uniform => (
                Capability::UniformAndStorageBuffer8BitAccess,
                Capability::UniformAndStorageBuffer16BitAccess,
            ),
            Space::Push => (Capability::StoragePushConstant8, Capability::StoragePushConstant16),
            Space::Function
            | Space::Private
            | Space::Workgroup
            | Space::Input
            | Space::Output
            | Space::Handle => return,
        };
        if scalars.meets(ScalarSet::INTEGERS_8) {
            self.declare_capability(bytes);
        }
        if scalars.meets(ScalarSet::INTEGERS_16.or(ScalarSet::HALF)) {
            self.declare_capability(shorts);
        }
    }

    /// Declares a capability even if another implies it, since each stands for a feature of its own.
    fn declare_capability(&mut self, capability: Capability) {
        if !self.builder.capabilities().any(|declared| declared == capability) {
            self.builder.write(Spirv::Capability, &[capability as u32]);
        }
    }

    /// Converts floats to halves. [`Self::number_features`] later sets the rounding mode.
    pub(super) fn halves(&mut self, ty: Type, operands: &[Value]) -> Id {
        let id = self.emit(Spirv::FConvert, ty, operands);
        self.rounded_halves.push(id);
        id
    }

    pub(super) fn dot_of_bytes(&mut self, ty: Type, operands: &[Value]) -> Id {
        self.require(Capability::DotProductInput4x8BitPacked);
        let format = Value::literal(PackedVectorFormat::PackedVectorFormat4x8Bit as u32);
        let op = if ty.is_of(ScalarKind::Signed) { Spirv::SDot } else { Spirv::UDot };
        self.emit(op, ty, &[operands[0], operands[1], format])
    }

    /// Records what an atomic on a float or a 64-bit integer needs, given the memory that `pointer` points into.
    pub(super) fn require_atomic(&mut self, op: Spirv, ty: Type, pointer: Value) {
        use Feature::*;
        let [buffer, shared, image] = match ty.scalar() {
            Some(Scalar::Float) if op == Spirv::AtomicExchange => {
                [BufferFloat32Atomics, SharedFloat32Atomics, ImageFloat32Atomics]
            }
            Some(Scalar::Float) => {
                self.require(Capability::AtomicFloat32AddEXT);
                [BufferFloat32AtomicAdd, SharedFloat32AtomicAdd, ImageFloat32AtomicAdd]
            }
            Some(scalar) if scalar.width() == 64 => {
                // `Int64Atomics` implies `Int64`, but `Int64` is declared too because it has a feature of its own.
                self.declare_capability(Capability::Int64);
                self.require(Capability::Int64Atomics);
                [BufferInt64Atomics, SharedInt64Atomics, ImageInt64Atomics]
            }
            Some(_) | None => return,
        };
        let space = self.type_of(pointer).space();
        let feature = if space == Some(Space::Workgroup) {
            shared
        } else if space == Some(Space::Handle) {
            image
        } else {
            buffer
        };
        if !self.atomic_features.contains(&feature) {
            self.atomic_features.push(feature);
        }
    }

    /// Declares the capabilities for computing with 8-, 16- and 64-bit numbers. Returns the required
    /// features that have no capability.
    pub(super) fn number_features(&mut self, main: Id) -> Vec<Feature> {
        let mut features = std::mem::take(&mut self.atomic_features);
        let extended = ScalarSet::SMALL.or(ScalarSet::INTEGERS_64);
        if !self.types.declared_scalars().meets(extended) {
            return features;
        }
        let computed = numbers::computed(self.module);
        for (scalars, capability) in [
            (ScalarSet::HALF, Capability::Float16),
            (ScalarSet::INTEGERS_8, Capability::Int8),
            (ScalarSet::INTEGERS_16, Capability::Int16),
        ] {
            if computed.meets(scalars) {
                self.require(capability);
            }
        }

        if !computed.meets(ScalarSet::HALF) {
            // These halves are only stored, so each conversion can have a rounding decoration, which needs no feature.
            for id in std::mem::take(&mut self.rounded_halves) {
                self.decorate(id, Decoration::FPRoundingMode, &[FPRoundingMode::RTE as u32]);
            }
        } else if !self.rounded_halves.is_empty() {
            self.builder
                .write(Spirv::ExecutionMode, &[main, ExecutionMode::RoundingModeRTE as u32, 16]);
            features.push(Feature::RoundingModeRteFloat16);
        }

        let is_extended =
            |one: &Instruction| one.ty.own_scalars().meets(extended) && numbers::is_exchanged(one);
        if self
            .module
            .functions
            .iter()
            .any(|(_, function)| function.instructions.iter().any(is_extended))
        {
            features.push(Feature::SubgroupExtendedTypes);
        }
        features
    }
}
