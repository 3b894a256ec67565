//! Loads, stores and atomics, and the decorations that follow from how memory is used.

use clsl_spirv::Id;
use clsl_spirv::spirv::{Decoration, MemorySemantics, Op as Spirv, Scope, StorageClass};
use clsl_types::Access;

use super::types::Placement;
use super::{Limit, Writer};
use crate::ir::{Coherence, Function, Module, Role, Value, ValueKind};
use crate::types::{Space, Type, TypeKind};

/// Whether a storage buffer or a storage image is read, and whether it is written.
#[derive(Clone, Copy, Default)]
pub(super) struct Use {
    reads: bool,
    writes: bool,
}

impl Use {
    pub const READ: Self = Self { reads: true, writes: false };
    pub const WRITE: Self = Self { reads: false, writes: true };
}

pub(super) struct Usage {
    globals: Vec<Use>,
    /// The use of all the memory that is accessed by address.
    addressed: Use,
    /// The use of each parameter of every function so far, so that a call can apply it to the arguments.
    parameters: Vec<Use>,
    /// For each function, the index of its first entry in `parameters`.
    first_parameters: Vec<usize>,
}

impl Usage {
    pub fn new(module: &Module) -> Self {
        Self {
            globals: vec![Use::default(); module.globals.len()],
            addressed: Use::default(),
            parameters: Vec::new(),
            first_parameters: Vec::with_capacity(module.functions.len()),
        }
    }

    pub fn enter(&mut self, function: &Function) {
        self.first_parameters.push(self.parameters.len());
        self.parameters.resize(self.parameters.len() + function.parameters.len(), Use::default());
    }
}

impl Writer<'_> {
    /// Records a use of the memory that `value` points into, or of the image `value`.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
    pub(super) fn note(&mut self, value: Value, done: Use) {
        let function = self.function;
        let Usage { globals, addressed, parameters, .. } = &mut self.usage;
        let own_parameters = parameters.len() - function.parameters.len();
        let known = match function.pointer_root(function.handle_root(value)).kind() {
            ValueKind::Global(global) => &mut globals[global.index()],
            ValueKind::Parameter(index) => &mut parameters[own_parameters + index],
            ValueKind::Instruction(index)
                if function.instructions[index].ty.space() == Some(Space::Device) =>
            {
                addressed
            }
            _ => return,
        };
        known.reads |= done.reads;
        known.writes |= done.writes;
    }

    pub(super) fn call(&mut self, ty: Type, operands: &[Value]) -> Id {
        let first = self.usage.first_parameters[operands[0].index()];
        for (index, &argument) in operands[1..].iter().enumerate() {
            let done = self.usage.parameters[first + index];
            if done.reads || done.writes {
                self.note(argument, done);
            }
        }
        self.emit(Spirv::FunctionCall, ty, operands)
    }

    /// The pointee type of `pointer`, if that has a buffer's explicit layout and so differs from the type of a value.
    fn buffer_type(&mut self, pointer: Value, done: Use) -> Option<Id> {
        let ty = self.type_of(pointer);
        let space = ty.space()?;
        if matches!(space, Space::Storage | Space::Device) {
            self.note(pointer, done);
        }
        if ty.pointee().scalar().is_some() || ty.pointee().is_address() {
            return None;
        }
        let placement = Placement::Block(self.module.layout_at(self.function, pointer)?);
        let is_whole = self.function.pointer_root(pointer) == pointer;
        Some(self.laid_out(ty.pointee(), if is_whole { placement } else { placement.of_parts() }))
    }

    /// An `Access`, whose result points to a type with the offsets of its buffer.
    pub(super) fn access(&mut self, ty: Type, operands: &[Value]) -> Id {
        self.limit(operands.len() - 1, Limit::INDEXES);
        let placement =
            Placement::of_variable(self.module.layout_at(self.function, operands[0])).of_parts();
        let space = ty.space().unwrap_or(Space::Function);
        let pointer = if space == Space::Workgroup
            && self.module.is_in_task_payload(self.function, operands[0])
        {
            self.payload_pointer(ty.pointee())
        } else {
            self.pointer(space, ty.pointee(), placement)
        };
        self.push(operands);
        let id = self.builder.value(Spirv::AccessChain, pointer, &self.stack);
        self.stack.clear();
        if matches!(space, Space::Storage | Space::Uniform) {
            self.mark_chosen_buffer(operands, id);
        }
        id
    }

    pub(super) fn load(&mut self, ty: Type, pointer: Value) -> Id {
        if let ValueKind::Global(id) = pointer.kind()
            && let Role::Specialization { .. } = self.module.globals[id].role
        {
            let (ty, constant) = (self.ty(ty), self.operand(pointer));
            return self.builder.value(Spirv::CopyObject, ty, &[constant]);
        }
        let stored = self.buffer_type(pointer, Use::READ);
        let (ty, address) = (self.ty(ty), self.operand(pointer));
        self.stack.push(address);
        if self.has_vulkan_model() && !self.type_of(pointer).pointee().is_handle() {
            self.push_visibility(pointer, false);
        }
        self.push_alignment(pointer, 1);
        let loaded = self.builder.value(Spirv::Load, stored.unwrap_or(ty), &self.stack);
        self.stack.clear();
        stored.map_or(loaded, |_| self.builder.value(Spirv::CopyLogical, ty, &[loaded]))
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) -> Id {
        let mut value = self.operand(value);
        if let Some(stored) = self.buffer_type(pointer, Use::WRITE) {
            value = self.builder.value(Spirv::CopyLogical, stored, &[value]);
        }
        let address = self.operand(pointer);
        self.stack.extend([address, value]);
        if self.has_vulkan_model() {
            self.push_visibility(pointer, true);
        }
        self.push_alignment(pointer, 2);
        self.emit_statement(Spirv::Store, &[])
    }

    pub(super) fn array_length(&mut self, operands: &[Value]) -> Id {
        let buffer = self.module.types.element(self.type_of(operands[0]).pointee());
        let pointer = match operands {
            [only] => self.operand(*only),
            _ => {
                let placement =
                    Placement::of_variable(self.module.layout_at(self.function, operands[0]));
                let ty = self.pointer(Space::Storage, buffer, placement);
                let path = [self.operand(operands[0]), self.operand(operands[1])];
                let chosen = self.builder.value(Spirv::AccessChain, ty, &path);
                self.mark_chosen_buffer(operands, chosen);
                chosen
            }
        };
        let (ty, last) = (self.ty(Type::UINT), self.module.types.members(buffer).len() - 1);
        self.builder.value(Spirv::ArrayLength, ty, &[pointer, last as u32])
    }

    /// Writes an atomic operation, either through a pointer or on an image's texel.
    pub(super) fn atomic(&mut self, op: Spirv, ty: Type, operands: &[Value]) -> Id {
        let count = 1 + usize::from(op == Spirv::AtomicCompareExchange);
        let ((place, values), pointer) = (operands.split_at(operands.len() - count), operands[0]);
        self.note(pointer, Use::WRITE);
        let is_shared = self.type_of(pointer).space() == Some(Space::Workgroup);
        let scope = self.scope(if is_shared { Scope::Workgroup } else { Scope::Device });
        let relaxed = self.uint(MemorySemantics::RELAXED.bits());
        self.push(place);
        if self.type_of(pointer).space() == Some(Space::Handle) {
            let integer = self.ty(ty);
            let ty = self.builder.pointer_type(StorageClass::Image, integer);
            let texel = self.builder.value(Spirv::ImageTexelPointer, ty, &self.stack);
            self.stack.clear();
            self.mark_varying(pointer, texel);
            self.stack.push(texel);
        }
        self.stack.extend([scope, relaxed]);
        if let [expected, new] = *values {
            self.stack.push(relaxed);
            return self.emit(op, ty, &[new, expected]);
        }
        self.emit(op, ty, values)
    }

    /// Decorates the buffers that are views of the same buffer as aliased. If one view is written, all count as
    /// written, since a driver may read an unwritten buffer through a cache that misses writes.
    fn decorate_aliases(&mut self) {
        let (aliases, mut is_aliased) = (self.module.aliases(), vec![false; self.globals.len()]);
        for (alias, first) in &aliases {
            self.usage.globals[first.index()].writes |= self.usage.globals[alias.index()].writes;
        }
        for (alias, first) in aliases {
            self.usage.globals[alias.index()].writes = self.usage.globals[first.index()].writes;
            (is_aliased[alias.index()], is_aliased[first.index()]) = (true, true);
        }
        for (id, global) in self.module.globals.iter().filter(|_| self.addresses.are_reached()) {
            // An address may point into any writable buffer.
            if matches!(global.role, Role::Storage(_, access) if access.writes()) {
                is_aliased[id.index()] = true;
                self.usage.globals[id.index()].writes |= self.usage.addressed.writes;
            }
        }
        for (index, is_aliased) in is_aliased.into_iter().enumerate() {
            if is_aliased {
                self.decorate(self.globals[index], Decoration::Aliased, &[]);
            }
        }
    }

    /// Decorates storage buffers and images by their use, and says whether any is written.
    pub(super) fn decorate_usage(&mut self) -> bool {
        let mut is_any_written = self.usage.addressed.writes;
        self.decorate_aliases();
        for (index, global) in self.module.globals.iter() {
            let access = match (global.role, self.module.types.element(global.ty).kind()) {
                (Role::Storage(_, access), _) | (Role::Handle(_, access), TypeKind::Image(_)) => {
                    access
                }
                _ => continue,
            };
            let (id, done) = (self.globals[index.index()], self.usage.globals[index.index()]);
            is_any_written |= done.writes;
            // Go by actual use, not by declared access: a graphics stage needs a feature for any
            // variable that is not `NonWritable`.
            if !done.writes {
                self.decorate(id, Decoration::NonWritable, &[]);
            }
            // An image with no format needs a feature for reading unless it is `NonReadable`.
            let is_unformatted = matches!(self.module.types.element(global.ty).kind(), TypeKind::Image(image) if image.format.is_none());
            if access == Access::Write || is_unformatted && !done.reads {
                self.decorate(id, Decoration::NonReadable, &[]);
            }
            if global.coherence != Coherence::None && !self.has_vulkan_model() {
                self.decorate(id, Decoration::Coherent, &[]);
                if self.is_coherence_volatile() {
                    self.decorate(id, Decoration::Volatile, &[]);
                }
            }
        }
        is_any_written
    }
}
