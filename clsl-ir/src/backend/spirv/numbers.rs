//! The capabilities and the features of small and wide numbers.

use clsl_spirv::spirv::Capability;

use super::Writer;
use crate::types::{ScalarSet, Space, Type};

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
            self.require(bytes);
        }
        if scalars.meets(ScalarSet::INTEGERS_16.or(ScalarSet::HALF)) {
            self.require(shorts);
        }
    }

    /// Declares what computing with small numbers needs.
    pub(super) fn require_arithmetic(&mut self) {
        let computed = self.types.declared_scalars();
        for (scalars, capability) in [
            (ScalarSet::HALF, Capability::Float16),
            (ScalarSet::INTEGERS_8, Capability::Int8),
            (ScalarSet::INTEGERS_16, Capability::Int16),
        ] {
            if computed.meets(scalars) {
                self.require(capability);
            }
        }
    }
}
