//! Passes a large argument as a place instead of a copy, where the callee cannot observe the difference.

use std::ops::Range;

use clsl_base::{Id, limits};
use clsl_ir::ir::{Effect, Function, Global, Module, Op, Role, Value, ValueKind};
use clsl_ir::types::{Layout, Space};

use super::functions::Built;
use super::place::{Place, PlaceKind};
use crate::check::{Checker, Origin, Singleton};
use crate::types::Type;

/// An array of more bytes than this is large.
const LARGE_ARRAY: u64 = 64;
/// A struct of more bytes than this is large. A smaller one stays in registers.
const LARGE_STRUCT: u64 = 256;

/// The place that a large argument was read from.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub place: Id<Place>,
    /// The position of the first instruction after that read.
    pub read_at: usize,
}

impl Checker<'_> {
    pub(super) fn is_large(&self, ty: Type) -> bool {
        let size = || self.types().size(ty, Layout::Std430);
        ty.is_array() && size() > LARGE_ARRAY || ty.is_struct() && size() > LARGE_STRUCT
    }

    /// The place to pass for the parameter at `position` of `callee`, if the place is certain to keep its value until
    /// the call ends. `assignable` lists the places that the call passes as `:inout`.
    pub(super) fn lendable(
        &mut self,
        Source { place, read_at }: Source,
        (callee, position): (&Built, usize),
        assignable: &[Id<Place>],
    ) -> Option<Id<Place>> {
        if !callee.only_reads(position) || self.catalog.lent_instances >= limits::INSTANCES {
            return None;
        }
        match self.root(place) {
            PlaceKind::Value(value) => {
                let (constant, ty) = (value.as_constant()?, self.root_type(place));
                let role = Role::Private(constant);
                let table = self.singleton(Singleton::Table(constant), "table", ty, role);
                let table = self.global_place(table);
                Some(self.rebased(place, table))
            }
            PlaceKind::Variable(id) => {
                let is_shared = |other: &Id<Place>| matches!(self.root(*other), PlaceKind::Variable(own) if own == id);
                let (frame, local) = (self.code.variables[id].frame, self.code.variables[id].local);
                if assignable.iter().any(is_shared) || callee.captures.contains(&(frame, local)) {
                    return None;
                }
                let pointer = self.import(frame, local);
                let function = &self.lower.builder.function;
                let changes = |index: usize| {
                    let instruction = &function.instructions[index];
                    let mut operands = function.operands(instruction).iter();
                    matches!(instruction.op, Op::Store | Op::Call)
                        && operands.any(|operand| function.pointer_root(*operand) == pointer)
                };
                (!(read_at..function.instructions.len()).any(changes)).then_some(place)
            }
            PlaceKind::Global(global) => {
                let is_still = match self.lower.module.globals[global].space() {
                    Space::Uniform => true,
                    Space::Workgroup | Space::Storage | Space::Private => {
                        self.stays(global, read_at, callee.function)
                    }
                    // Push constants are copied anyway when they are indexed, and the other spaces
                    // hold nothing large.
                    Space::Push
                    | Space::Input
                    | Space::Output
                    | Space::Function
                    | Space::Device
                    | Space::Handle => false,
                };
                is_still.then_some(place)
            }
            _ => None,
        }
    }

    /// The type of the variable or the value that a place is a part of.
    fn root_type(&self, mut place: Id<Place>) -> Type {
        while let PlaceKind::Part { base, .. } = self.code.places[place].kind {
            place = base;
        }
        self.place_type(place)
    }

    /// Whether nothing changes `global` from the position `start` of the function being built, to the
    /// end of a call of `callee`.
    fn stays(&mut self, global: Id<Global>, start: usize, callee: Id<Function>) -> bool {
        let (module, function) = (&*self.lower.module, &self.lower.builder.function);
        let mut pending = vec![callee];
        let (origins, uniforms) = (&self.catalog.origins, &self.catalog.uniforms);
        // The aliases of a buffer are identified by that buffer's name.
        let buffer = |id: Id<Global>| match origins.get(id.index()) {
            Some(&Origin::Uniform(own)) => Some(uniforms[uniforms[own].alias.unwrap_or(own)].name),
            _ => None,
        };
        let overlaps = |other| {
            other == global || buffer(other).is_some_and(|name| Some(name) == buffer(global))
        };
        let memory = (global, &overlaps as &dyn Fn(Id<Global>) -> bool);
        if changes(module, function, start..function.instructions.len(), memory, &mut pending) {
            return false;
        }
        // Each function is assumed not to change the global from when it is first visited, until
        // one is found that does.
        let (known, mut met) = (&mut self.catalog.unchanging, Vec::new());
        while let Some(id) = pending.pop() {
            if known.insert((id, global), ()).is_some() {
                continue;
            }
            met.push(id);
            let function = &module.functions[id];
            if changes(module, function, 0..function.instructions.len(), memory, &mut pending) {
                for id in met {
                    known.remove(&(id, global));
                }
                return false;
            }
        }
        true
    }
}

/// Whether the instructions in `range` write `global`, or make another invocation's writes to it visible. `overlaps`
/// says which globals share its bytes. The functions that the instructions call are added to `callees`.
fn changes(
    module: &Module,
    function: &Function,
    range: Range<usize>,
    (global, overlaps): (Id<Global>, &dyn Fn(Id<Global>) -> bool),
    callees: &mut Vec<Id<Function>>,
) -> bool {
    let others_write = match module.globals[global].role {
        Role::Storage(_, access) => access.writes(),
        role => matches!(role, Role::Workgroup { .. }),
    };
    for instruction in &function.instructions[range] {
        let first = function.operands(instruction).first().copied();
        let is_change = match (instruction.op, first.map(Value::kind)) {
            (op, _) if op.effect() != Effect::Writes => false,
            (Op::Call, Some(ValueKind::Function(callee))) => {
                callees.push(callee);
                false
            }
            // Any such operation with no operand is a barrier or a fence, or ends a fragment or a vertex.
            (Op::WorkgroupUniformLoad, _) | (_, None) => others_write,
            // A device address may point into any writable storage buffer.
            _ if first.is_some_and(|first| module.type_of(function, first).space() == Some(Space::Device)) => {
                others_write && module.globals[global].space() == Space::Storage
            }
            _ => first.is_some_and(|first| {
                matches!(function.pointer_root(first).kind(), ValueKind::Global(root) if overlaps(root))
            }),
        };
        if is_change {
            return true;
        }
    }
    false
}
