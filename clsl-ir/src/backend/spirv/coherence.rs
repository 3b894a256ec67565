//! Writes scopes, barriers and coherence in the profile's memory model.
//!
//! Under GLSL's model, a coherent variable is decorated. Under Vulkan's model, each access to a coherent or a shared
//! variable states the scope to which it is made available or visible.

use clsl_spirv::Id;
use clsl_spirv::spirv::{
    Capability, ImageOperands, MemoryAccess, MemorySemantics, Op as Spirv, Scope,
};

use super::Writer;
use crate::ir::{BuiltIn, Coherence, Value, ValueKind};
use crate::profile::MemoryModel;
use crate::types::Space;

pub(super) const BUFFERS: MemorySemantics = MemorySemantics::UNIFORM_MEMORY;
pub(super) const IMAGES: MemorySemantics = MemorySemantics::IMAGE_MEMORY;
pub(super) const SHARED: MemorySemantics = MemorySemantics::WORKGROUP_MEMORY;

impl Writer<'_> {
    pub(super) fn has_vulkan_model(&self) -> bool {
        self.options.profile.memory_model == MemoryModel::Vulkan
    }

    /// Whether coherent memory is volatile too. Otherwise lavapipe (26.2) reuses a buffer's value across a trace, despite the fences.
    pub(super) fn is_coherence_volatile(&self) -> bool {
        self.module.entry.is_some_and(|entry| entry.execution.stage().facts().is_of_rays)
    }

    /// The id of the constant for `scope`. In Vulkan's model the device scope needs an extra feature, so this uses the
    /// queue family scope, which also covers every invocation of a dispatch or a draw.
    pub(super) fn scope(&mut self, scope: Scope) -> Id {
        let is_family = scope == Scope::Device && self.has_vulkan_model();
        self.uint(if is_family { Scope::QueueFamily } else { scope } as u32)
    }

    pub(super) fn memory_barrier(&mut self, scope: Scope, memory: MemorySemantics) -> Id {
        self.push_ordering(scope, memory);
        self.emit_statement(Spirv::MemoryBarrier, &[])
    }

    pub(super) fn control_barrier(&mut self, scope: Scope, memory: MemorySemantics) -> Id {
        if scope == Scope::Subgroup {
            self.require(Capability::GroupNonUniform);
        }
        let waiting = self.scope(scope);
        self.stack.push(waiting);
        self.push_ordering(scope, memory);
        self.emit_statement(Spirv::ControlBarrier, &[])
    }

    fn push_ordering(&mut self, scope: Scope, memory: MemorySemantics) {
        let semantics = memory | MemorySemantics::ACQUIRE_RELEASE;
        let operands = [self.scope(scope), self.uint(semantics.bits())];
        self.stack.extend(operands);
    }

    /// The scope that an access through `root`, a variable or a parameter, must reach.
    fn visible_to(&mut self, root: Value) -> Option<Id> {
        let globals = &self.module.globals;
        let coherence = match (root.kind(), self.type_of(root).space()) {
            // SPIR-V does not allow these memory operands on an access to a task payload.
            (ValueKind::Global(id), _) if globals[id].task_payload.is_some() => Coherence::None,
            (_, Some(Space::Workgroup)) => Coherence::Workgroup,
            (_, Some(Space::Device)) => self.module.address_coherence,
            (ValueKind::Global(id), _) => globals[id].coherence,
            // The caller may pass any image, so use the widest coherence of any global.
            _ if self.type_of(root).pointee().is_handle() => {
                globals.iter().map(|(_, one)| one.coherence).max()?
            }
            _ => Coherence::None,
        };
        match coherence {
            Coherence::None => None,
            Coherence::Workgroup => Some(self.scope(Scope::Workgroup)),
            Coherence::Device => Some(self.scope(Scope::Device)),
        }
    }

    /// Pushes the memory operands of a load or a store through `pointer`, in Vulkan's model.
    pub(super) fn push_visibility(&mut self, pointer: Value, is_store: bool) {
        let root = self.function.pointer_root(pointer);
        if let Some(scope) = self.visible_to(root) {
            let made = if is_store {
                MemoryAccess::MAKE_POINTER_AVAILABLE
            } else {
                MemoryAccess::MAKE_POINTER_VISIBLE
            };
            let mut access = made | MemoryAccess::NON_PRIVATE_POINTER;
            if self.is_coherence_volatile() {
                access |= MemoryAccess::VOLATILE;
            }
            self.stack.extend([access.bits(), scope]);
        } else if let ValueKind::Global(id) = root.kind()
            && self.module.globals[id].built_in() == Some(BuiltIn::HelperInvocation)
        {
            self.stack.push(MemoryAccess::VOLATILE.bits());
        }
    }

    /// Adds the visibility operands to the image operands on the stack, which so far are a sample index or nothing.
    pub(super) fn push_texel_visibility(&mut self, image: Value, has_sample: bool, is_store: bool) {
        let root = self.function.pointer_root(self.function.handle_root(image));
        let Some(scope) = self.has_vulkan_model().then(|| self.visible_to(root)).flatten() else {
            return;
        };
        let made = if is_store {
            ImageOperands::MAKE_TEXEL_AVAILABLE
        } else {
            ImageOperands::MAKE_TEXEL_VISIBLE
        };
        let added = (made | ImageOperands::NON_PRIVATE_TEXEL).bits();
        match self.stack.len().checked_sub(2).filter(|_| has_sample) {
            Some(at) => self.stack[at] |= added,
            None => self.stack.push(added),
        }
        self.stack.push(scope);
    }
}
