//! Device addresses, which are held as two words so that they need no 64-bit integers.

use clsl_spirv::Id;
use clsl_spirv::spirv::{
    AddressingModel, Capability, Decoration, MemoryAccess, Op as Spirv, SelectionControl,
};

use super::Writer;
use super::types::Placement;
use crate::ir::{Coherence, Op, Value};
use crate::types::{Layout, Scalar, Space, Type};

/// What a module's code does with addresses.
#[derive(Default)]
pub(super) struct Addresses {
    /// The block type at each address, and its number of members. A block may be listed more than once.
    blocks: Vec<(Id, u32)>,
    pub needs_scalar_layout: bool,
    /// Whether the module guards any address. It is computed when a load first needs it.
    has_guards: Option<bool>,
    /// The struct of two words that extended-precision arithmetic returns.
    pair: Option<Id>,
}

impl Addresses {
    pub fn are_reached(&self) -> bool {
        !self.blocks.is_empty()
    }
}

impl Writer<'_> {
    pub(super) fn at_address(&mut self, ty: Type, layout: Layout, address: Value) -> Id {
        let (block, types) = (ty.pointee(), &self.module.types);
        self.addresses.needs_scalar_layout |=
            layout == Layout::Scalar && !types.is_like_scalar(block, Layout::Std430);
        let id = self.laid_out(block, Placement::Block(layout));
        self.addresses.blocks.push((id, types.members(block).len() as u32));
        let pointer = self.pointer(Space::Device, block, Placement::Block(layout));
        let address = self.operand(address);
        self.builder.value(Spirv::Bitcast, pointer, &[address])
    }

    pub(super) fn same_address(&mut self, operands: &[Value]) -> Id {
        let words = self.emit(Spirv::IEqual, Type::UVEC2.with_scalar(Scalar::Bool), operands);
        self.stack.push(words);
        self.emit(Spirv::All, Type::BOOL, &[])
    }

    /// Tests whether `address` is above 1, which is true of all real memory. A plain test for null could repeat a
    /// loop's own test, and a driver would then drop the guard. [`Self::load_by_address`] needs the guard to stay.
    pub(super) fn is_reachable(&mut self, address: Value) -> Id {
        self.is_above(address, 1)
    }

    fn is_above(&mut self, address: Value, bound: u32) -> Id {
        let (words, parts) = (self.ty(Type::UVEC2), [self.uint(bound), self.uint(0)]);
        let operands = [self.operand(address), self.builder.composite_constant(words, &parts)];
        let booleans = self.ty(Type::UVEC2.with_scalar(Scalar::Bool));
        let above = self.builder.value(Spirv::UGreaterThan, booleans, &operands);
        self.stack.push(above);
        self.emit(Spirv::Any, Type::BOOL, &[])
    }

    /// Lavapipe (Mesa 26.2) runs a short branch even when no invocation takes it, and then crashes on a
    /// load from a null address that all invocations share. It does skip a branch that holds another,
    /// so a guarded load by address goes in a second branch, which is always taken.
    pub(super) fn load_by_address(&mut self, ty: Type, pointer: Value) -> Id {
        let module = self.module;
        let has_guards = || module.operations().contains(Op::IsReachable);
        let has_guards = *self.addresses.has_guards.get_or_insert_with(has_guards);
        let root = self.function.pointer_root(pointer).as_instruction().filter(|_| has_guards);
        let (Some(root), Some(before)) = (root, self.block_in_if()) else {
            return self.load(ty, pointer);
        };
        let address = self.function.operands(&self.function.instructions[root])[0];
        let (always, own) = (self.is_above(address, 2), self.ty(ty));
        // If this value were zero instead of undefined, a driver would merge the two branches into one.
        let unused = self.builder.value(Spirv::Undef, own, &[]);
        let (inner, merge) = (self.builder.new_id(), self.builder.new_id());
        self.builder.write(Spirv::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
        self.builder.write(Spirv::BranchConditional, &[always, inner, merge]);
        self.start_block(inner);
        let loaded = self.load(ty, pointer);
        self.builder.write(Spirv::Branch, &[merge]);
        self.start_block(merge);
        self.builder.value(Spirv::Phi, own, &[loaded, inner, unused, before])
    }

    /// Adds `index * stride` to an address. The product has 64 bits, so a slice may exceed the 4 GiB
    /// that an access chain can reach.
    pub(super) fn offset_address(&mut self, operands: &[Value]) -> Id {
        let (word, words) = (self.ty(Type::UINT), self.ty(Type::UVEC2));
        let [address, index, stride] = [0, 1, 2].map(|at| self.operand(operands[at]));
        let builder = &mut self.builder;
        let pair = *self
            .addresses
            .pair
            .get_or_insert_with(|| builder.new_type(Spirv::TypeStruct, &[word, word]));
        let split = |builder: &mut clsl_spirv::Builder, whole: Id| {
            [0, 1].map(|at| builder.value(Spirv::CompositeExtract, word, &[whole, at]))
        };
        let offset = builder.value(Spirv::UMulExtended, pair, &[index, stride]);
        let ([low, high], [added_low, added_high]) =
            (split(builder, address), split(builder, offset));
        let sum = builder.value(Spirv::IAddCarry, pair, &[low, added_low]);
        let [low, carry] = split(builder, sum);
        let high = builder.value(Spirv::IAdd, word, &[high, added_high]);
        let high = builder.value(Spirv::IAdd, word, &[high, carry]);
        builder.value(Spirv::CompositeConstruct, words, &[low, high])
    }

    /// Adds the alignment that a load or a store by address must state. Its memory operands, if it has
    /// any, are on the stack from `start` on.
    pub(super) fn push_alignment(&mut self, pointer: Value, start: usize) {
        let ty = self.type_of(pointer);
        if ty.space() != Some(Space::Device) {
            return;
        }
        let layout = self.module.layout_at(self.function, pointer).unwrap_or(Layout::Scalar);
        self.stack.resize(self.stack.len().max(start + 1), 0);
        self.stack[start] |= MemoryAccess::ALIGNED.bits();
        self.stack.insert(start + 1, self.module.types.alignment(ty.pointee(), layout));
    }

    /// Declares what reaching memory by address needs, and gives the module's addressing model.
    pub(super) fn finish_addresses(&mut self) -> AddressingModel {
        if !self.addresses.are_reached() {
            return AddressingModel::Logical;
        }
        self.require(Capability::PhysicalStorageBufferAddresses);
        if self.version < clsl_spirv::Version::new(1, 5) {
            // Use the KHR extension, because the EXT extension of the same name can cast only 64-bit
            // integers to pointers.
            self.builder.write_text(Spirv::Extension, &[], "SPV_KHR_physical_storage_buffer", &[]);
        }
        if self.module.address_coherence != Coherence::None && !self.has_vulkan_model() {
            let mut blocks = self.addresses.blocks.clone();
            clsl_base::sort_by_rank(&mut blocks, |(id, _)| *id as usize);
            blocks.dedup();
            for (id, members) in blocks {
                for member in 0..members {
                    self.builder
                        .write(Spirv::MemberDecorate, &[id, member, Decoration::Coherent as u32]);
                }
            }
        }
        AddressingModel::PhysicalStorageBuffer64
    }
}
