//! Widens 8- and 16-bit numbers to 32 bits, everywhere but in buffers.
//!
//! Vulkan's storage features only let a module load, convert and store such a number: it cannot be a constant, a
//! variable or a branch's value. So a type that the module does not compute with is widened at each load and narrowed
//! at each store, and needs no other feature. The same is done for a target that lacks a type's arithmetic: each result
//! is computed with 32 bits, and then wraps or is rounded.

use clsl_base::{FastMap, Id};

use super::copies::{Copier, Order, too_many_slots};
use super::halves::nearest_half;
use crate::analysis::numbers::{computed, of_cooperatives, only_moves};
use crate::ir::rewrite::{NO_VALUE, Old, Rewriter, rewrite};
use crate::ir::{
    Constant, ConstantData, Function, Instruction, Local, Module, Op, Role, Value, uses,
};
use crate::profile::Numbers;
use crate::refusal::Error;
use crate::types::{Array, Member, Scalar, ScalarKind, ScalarSet, Space, Type, Types};

/// The 32-bit replacements for the types and the constants that contain small numbers.
struct Twins {
    /// The scalars that are held in 32 bits.
    widened: ScalarSet,
    types: FastMap<Type, Type>,
    constants: FastMap<Id<Constant>, Id<Constant>>,
    copier: Copier,
}

/// Widens the module's small numbers. `present` is the set of scalar types that the module uses.
pub(super) fn widen(
    module: &mut Module,
    present: ScalarSet,
    numbers: Numbers,
) -> Result<(), Error> {
    // A cooperative matrix keeps its component type. A target that lacks that type rejects the matrix.
    let widened = present.without(of_cooperatives(module)).and(match numbers {
        Numbers::All => ScalarSet::SMALL.without(computed(module)),
        Numbers::Halves => ScalarSet::SMALL_INTEGERS,
        Numbers::NoSmall => ScalarSet::SMALL,
    });
    if widened == ScalarSet::NONE {
        return Ok(());
    }
    let mut twins = Twins {
        widened,
        types: FastMap::default(),
        constants: FastMap::default(),
        copier: Copier::new(Order::Rising),
    };
    twins.widen_globals(module);

    for id in module.functions.ids() {
        // Only SPIR-V can say how the conversion before a store rounds.
        let is_only_stored = if numbers == Numbers::All {
            only_stored(module, &module.functions[id])
        } else {
            Vec::new()
        };
        twins.widen_variables(module, id);
        rewrite(module, id, &mut |rewriter, old| {
            twins.instruction(rewriter, old, is_only_stored.get(old.index) == Some(&true))
        });
    }
    twins.copier.overflow.map_or(Ok(()), |span| {
        Err(too_many_slots("a buffer's struct of small numbers is copied", span))
    })
}

/// Whether the pointees in this space are widened. Those in a buffer are not, since the host fixes their layout.
fn is_widened_in(space: Space) -> bool {
    matches!(space, Space::Function | Space::Private | Space::Workgroup)
}

/// For each instruction, whether its result is used only by stores to buffers.
fn only_stored(module: &Module, function: &Function) -> Vec<bool> {
    let mut others = Vec::with_capacity(function.instructions.len());
    for own in uses(function) {
        others.push(own.count);
    }
    for instruction in &function.instructions {
        if let (Op::Store, &[pointer, value]) = (instruction.op, function.operands(instruction))
            && let Some(index) = value.as_instruction()
            && !module.type_of(function, pointer).space().is_some_and(is_widened_in)
        {
            others[index] -= 1;
        }
    }
    others.into_iter().map(|count| count == 0).collect()
}

impl Twins {
    /// The widened version of `ty`. It recurses as deep as types nest, which the language limits.
    fn ty(&mut self, types: &mut Types, ty: Type) -> Type {
        if let Some(space) = ty.space() {
            return if is_widened_in(space) {
                self.ty(types, ty.pointee()).pointer(space)
            } else {
                ty
            };
        } else if !types.scalars(ty).meets(self.widened) {
            return ty;
        } else if let Some(scalar) = ty.scalar() {
            return ty.with_scalar(scalar.in_32_bits());
        } else if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let twin = if let Some(record) = types.as_struct(ty).cloned() {
            let mut members = Vec::with_capacity(record.members.len());
            for member in record.members {
                members.push(Member { ty: self.ty(types, member.ty), ..member });
            }
            types.add_struct(record.name, members)
        } else if let Some(&Array { element, length, specialized, .. }) = types.as_array(ty) {
            let element = self.ty(types, element);
            match specialized {
                Some(length) => types.specialized_array(element, length.written),
                None => types.array(element, length),
            }
        } else {
            ty
        };
        self.types.insert(ty, twin);
        twin
    }

    /// The widened version of a constant. It recurses as deep as types nest.
    fn constant(&mut self, module: &mut Module, id: Id<Constant>) -> Id<Constant> {
        let Constant { ty: own, data } = module.constants[id];
        let ty = self.ty(&mut module.types, own);
        if ty == own {
            return id;
        } else if let Some(&known) = self.constants.get(&id) {
            return known;
        }
        let twin = match (data, own.scalar()) {
            (ConstantData::Scalar(bits), Some(Scalar::Half)) => {
                module.constants.scalar(ty, Scalar::Float.round(Scalar::Half.float(bits)))
            }
            (ConstantData::Scalar(bits), Some(scalar)) => {
                module.constants.scalar(ty, Scalar::Uint.wrap(scalar.integer(bits)))
            }
            (ConstantData::Composite { .. }, _) => {
                let mut parts = module.constants.parts(id).to_vec();
                for part in &mut parts {
                    *part = self.constant(module, *part);
                }
                module.constants.composite(ty, &parts)
            }
            (ConstantData::Scalar(_) | ConstantData::Zero, _) => module.constants.zero(ty),
        };
        self.constants.insert(id, twin);
        twin
    }

    fn widen_globals(&mut self, module: &mut Module) {
        for id in module.globals.ids() {
            let mut global = module.globals[id];
            global.ty = self.ty(&mut module.types, global.pointer_type()).pointee();
            if let Role::Private(first) | Role::Specialization { default: first, .. } =
                &mut global.role
            {
                *first = self.constant(module, *first);
            }
            module.globals[id] = global;
        }
    }

    /// Widens a function's parameters, its variables, its result and the constants that it takes.
    fn widen_variables(&mut self, module: &mut Module, id: Id<Function>) {
        let empty = Function::new(module.functions[id].name);
        let mut function = std::mem::replace(&mut module.functions[id], empty);
        function.result = self.ty(&mut module.types, function.result);
        for parameter in &mut function.parameters {
            parameter.ty = self.ty(&mut module.types, parameter.ty);
        }
        for local in &mut function.locals {
            local.ty = self.ty(&mut module.types, local.ty);
            local.initial = local.initial.map(|first| self.constant(module, first));
        }
        for operand in &mut function.pool {
            if let Some(constant) = operand.as_constant() {
                *operand = Value::constant(self.constant(module, constant));
            }
        }
        module.functions[id] = function;
    }

    fn instruction(&mut self, rewriter: &mut Rewriter, old: Old, is_only_stored: bool) -> Value {
        let Instruction { op, ty: own, .. } = *old.instruction;
        let ty = self.ty(&mut rewriter.module.types, own);
        let narrow = own.scalar().filter(|_| ty != own);
        let first = old.operands.first().map_or(Type::VOID, |first| rewriter.type_of(*first));
        match (op, old.operands) {
            (Op::Load, &[pointer]) if first.pointee() != ty => {
                let value = self.load(rewriter, pointer, ty);
                return rewriter.name_like(value, old);
            }
            (Op::Store, &[pointer, value]) if first.pointee() != rewriter.type_of(value) => {
                self.store(rewriter, pointer, value);
                return NO_VALUE;
            }
            (Op::Convert, &[value]) if first == ty => {
                return narrow
                    .filter(|_| !is_only_stored)
                    .map_or(value, |scalar| narrowed(rewriter, value, scalar));
            }
            _ => {}
        }
        let value = rewriter.keep(old);
        rewriter.function.instructions[value.index()].ty = ty;
        match narrow {
            // With no numbers to combine, these give a limit of the 32-bit range, so clamp to the small type's range.
            Some(scalar)
                if scalar.is_integer() && matches!(op, Op::SubgroupMin | Op::SubgroupMax) =>
            {
                let (least, most) = scalar.range().unwrap_or_default();
                let (op, end) =
                    if op == Op::SubgroupMin { (Op::Min, most) } else { (Op::Max, least) };
                rewriter.against(op, value, Scalar::Uint.wrap(end))
            }
            Some(scalar) if !stays_in_range(op, scalar) => narrowed(rewriter, value, scalar),
            Some(_) | None => value,
        }
    }

    /// Loads from a buffer, and gives a value of the widened type `ty`.
    fn load(&mut self, rewriter: &mut Rewriter, pointer: Value, ty: Type) -> Value {
        if ty.columns() == 1 {
            let stored = rewriter.load(pointer);
            return rewriter.push(Op::Convert, ty, &[stored]);
        }
        let whole = rewriter.local(Local { name: None, ty, initial: None });
        self.copier.copy(rewriter, whole, pointer);
        rewriter.load(whole)
    }

    /// Stores a value of a widened type in a buffer.
    fn store(&mut self, rewriter: &mut Rewriter, pointer: Value, value: Value) {
        let ty = rewriter.type_of(value);
        if ty.columns() == 1 {
            let stored = rewriter.push(Op::Convert, rewriter.type_of(pointer).pointee(), &[value]);
            return rewriter.store(pointer, stored);
        }
        let whole = rewriter.local(Local { name: None, ty, initial: None });
        rewriter.store(whole, value);
        self.copier.copy(rewriter, pointer, whole);
    }
}

/// Whether `op` always gives a value in the range of `scalar`, when its operands are in that range.
fn stays_in_range(op: Op, scalar: Scalar) -> bool {
    only_moves(op)
        || matches!(op, Op::Min | Op::Max | Op::Clamp | Op::Sign | Op::Transpose)
        || matches!(op, Op::LogAnd | Op::LogIor | Op::LogXor | Op::ShiftRight)
        || matches!(op, Op::Floor | Op::Ceiling | Op::Truncate | Op::Round)
        || matches!(op, Op::Negate | Op::Abs) && scalar.is_float()
}

/// Wraps or rounds 32-bit numbers to the values that `scalar` can hold, and keeps them in 32 bits.
fn narrowed(rewriter: &mut Rewriter, value: Value, scalar: Scalar) -> Value {
    let ty = rewriter.type_of(value);
    if ty.is_matrix() {
        let mut columns = Vec::new();
        for index in 0..ty.columns() {
            let column = rewriter.push(Op::Extract, ty.column(), &[value, Value::literal(index)]);
            columns.push(nearest_half(rewriter, column));
        }
        return rewriter.push(Op::Construct, ty, &columns);
    }
    match scalar.kind() {
        ScalarKind::Float => nearest_half(rewriter, value),
        ScalarKind::Signed => {
            let unused = u64::from(32 - scalar.width());
            let raised = rewriter.against(Op::ShiftLeft, value, unused);
            rewriter.against(Op::ShiftRight, raised, unused)
        }
        ScalarKind::Unsigned | ScalarKind::Bool => {
            rewriter.against(Op::LogAnd, value, scalar.wrap(-1))
        }
    }
}
