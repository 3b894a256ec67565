//! Separate textures and samplers, and the elements of arrays of descriptors.

use clsl_spirv::Id;
use clsl_spirv::spirv::{Capability, Decoration, Op as Spirv};

use super::Writer;
use crate::analysis::uniformity::indexes::varying;
use crate::ir::{Op, Value};
use crate::types::{Space, Type, TypeKind};

impl Writer<'_> {
    /// Gives a texture, an image or a sampler an id in the current block. SPIR-V requires each to be loaded, and
    /// combined with its sampler, in the block that uses it.
    pub(super) fn bring_handle(&mut self, handle: Value) {
        let Some(index) = handle.as_instruction() else { return };
        let instruction = &self.function.instructions[index];
        let operands = self.function.operands(instruction);
        if instruction.op == Op::TextureWithSampler {
            operands.iter().for_each(|part| self.bring_handle(*part));
            self.results[index] = self.emit(Spirv::SampledImage, instruction.ty, operands);
            self.mark_varying(handle, self.results[index]);
        } else if instruction.op == Op::Load && !self.is_of_this_block(self.results[index]) {
            self.results[index] = self.load_handle(instruction.ty, operands[0]);
        }
    }

    pub(super) fn load_handle(&mut self, ty: Type, pointer: Value) -> Id {
        let loaded = self.load(ty, pointer);
        self.mark_varying(pointer, loaded);
        loaded
    }

    /// Decorates `id` as `NonUniform` if `handle` is non-uniform. `id` is derived from that handle or handle pointer.
    pub(super) fn mark_varying(&mut self, handle: Value, id: Id) {
        if handle.as_instruction().is_some_and(|index| self.varying.get(index) == Some(&true)) {
            self.decorate(id, Decoration::NonUniform, &[]);
        }
    }

    /// Writes the `Access` at `index`, which selects an element of an array of descriptors.
    pub(super) fn element(&mut self, index: usize, ty: Type, operands: &[Value]) -> Id {
        self.find_varying();
        let (dynamic, non_uniform) = match ty.pointee().kind() {
            TypeKind::Image(_) => (
                Capability::StorageImageArrayDynamicIndexing,
                Capability::StorageImageArrayNonUniformIndexing,
            ),
            TypeKind::Void
            | TypeKind::Address
            | TypeKind::Scalar(_)
            | TypeKind::Vector(..)
            | TypeKind::Matrix { .. }
            | TypeKind::Cooperative(_)
            | TypeKind::Texture(_)
            | TypeKind::Sampler { .. }
            | TypeKind::Scene
            | TypeKind::Array(_)
            | TypeKind::Struct(_)
            | TypeKind::Pointer(..) => (
                Capability::SampledImageArrayDynamicIndexing,
                Capability::SampledImageArrayNonUniformIndexing,
            ),
        };
        if operands[1].as_constant().is_none() {
            self.require(dynamic);
        }
        if self.varying[index] {
            self.require(non_uniform);
        }
        let id = self.emit(Spirv::AccessChain, ty, operands);
        self.mark_varying(Value::instruction(index), id);
        id
    }

    fn find_varying(&mut self) {
        if self.varying.is_empty() {
            self.varying = varying(self.module, self.function);
        }
    }

    /// If an access with these operands indexes an array of buffers, declares the capabilities that the indexing needs.
    /// It also decorates the resulting pointer `id` as `NonUniform` if the index is non-uniform.
    pub(super) fn mark_chosen_buffer(&mut self, operands: &[Value], id: Id) {
        let (function, mut path) = (self.function, operands);
        while let Some(earlier) = path[0].as_instruction() {
            path = function.operands(&function.instructions[earlier]);
        }
        if !self.module.is_buffer_array(path[0]) || path[1].as_constant().is_some() {
            return;
        }
        let [dynamic, non_uniform] = match self.type_of(path[0]).space() == Some(Space::Storage) {
            true => [
                Capability::StorageBufferArrayDynamicIndexing,
                Capability::StorageBufferArrayNonUniformIndexing,
            ],
            false => [
                Capability::UniformBufferArrayDynamicIndexing,
                Capability::UniformBufferArrayNonUniformIndexing,
            ],
        };
        self.require(dynamic);
        self.find_varying();
        if path[1].as_instruction().is_none_or(|index| self.varying[index]) {
            self.require(non_uniform);
            self.decorate(id, Decoration::NonUniform, &[]);
        }
    }

    /// Declares a capability that the grammar does not derive from any instruction.
    pub(super) fn require(&mut self, capability: Capability) {
        if !self.builder.has_capability(capability) {
            self.builder.write(Spirv::Capability, &[capability as u32]);
        }
    }
}
