//! Textures that are given their samplers apart, and the elements of arrays of descriptors.

use clsl_spirv::Id;
use clsl_spirv::spirv::{Capability, Decoration, Op as Spirv};

use super::Writer;
use crate::analysis::uniformity::indexes::varying;
use crate::ir::{Op, Value};
use crate::types::{Space, Type, TypeKind};

impl Writer<'_> {
    /// Writes a texture with its sampler where it is used, as it must be in that very block.
    pub(super) fn combine(&mut self, handle: Value) {
        let Some(index) = handle.as_instruction() else { return };
        let instruction = &self.function.instructions[index];
        if instruction.op == Op::TextureWithSampler {
            let operands = self.function.operands(instruction);
            self.results[index] = self.emit(Spirv::SampledImage, instruction.ty, operands);
            self.mark_varying(handle, self.results[index]);
        }
    }

    /// Says of `id`, which is made of a handle or its pointer, that it varies if that does.
    pub(super) fn mark_varying(&mut self, handle: Value, id: Id) {
        if handle.as_instruction().is_some_and(|index| self.varying.get(index) == Some(&true)) {
            self.decorate(id, Decoration::NonUniform, &[]);
        }
    }

    /// The `Access` at `index`, of an array of descriptors.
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

    /// If the access with these operands leads into an array of buffers, declares what its choice of one needs,
    /// and says of its pointer `id` that it varies if that choice does.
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

    /// Declares a capability that no instruction asks for by the grammar.
    pub(super) fn require(&mut self, capability: Capability) {
        if !self.builder.has_capability(capability) {
            self.builder.write(Spirv::Capability, &[capability as u32]);
        }
    }
}
