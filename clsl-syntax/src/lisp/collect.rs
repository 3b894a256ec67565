//! Frees garbage between two top-level forms, by moving what is still in use to a new heap.

use clsl_base::FastMap;

use super::Interpreter;
use super::machine::Op;
use super::value::{Heap, Kind, Value};

struct Collector {
    from: Heap,
    to: Heap,
    /// The new identity of each object that has been moved.
    moved: FastMap<Kind, Kind>,
    /// The moved objects whose parts are still in the old heap.
    waiting: Vec<Kind>,
}

impl Interpreter {
    /// Collects garbage. No machine may be running, since its stack is not scanned.
    pub(super) fn collect_garbage(&mut self) {
        let from = std::mem::take(&mut self.heap);
        let (moved, waiting) = (FastMap::default(), Vec::new());
        let mut collector = Collector { from, to: Heap::default(), moved, waiting };
        let constants = self.code.ops.iter_mut().filter_map(|(op, _)| match op {
            Op::Constant(value) => Some(value),
            _ => None,
        });
        let functions = self.compiled.values_mut().chain(self.provided.values_mut());
        for root in constants.chain(functions).chain(self.variables.values_mut()) {
            *root = collector.evacuate(*root);
        }
        while let Some(object) = collector.waiting.pop() {
            collector.evacuate_parts(object);
        }
        self.heap = collector.to;
    }
}

impl Collector {
    /// The value as it is in the new heap.
    fn evacuate(&mut self, value: Value) -> Value {
        if let Some(kind) = self.moved.get(&value.kind) {
            return Value { kind: *kind, ..value };
        }
        let Self { from, to, .. } = self;
        let kind = match value.kind {
            Kind::Number(id) => Kind::Number(to.numbers.push(from.numbers[id])),
            Kind::Cons(id) => Kind::Cons(to.conses.push(from.conses[id])),
            Kind::Closure(id) => Kind::Closure(to.closures.push(from.closures[id])),
            Kind::Vector(id) => {
                Kind::Vector(to.vectors.push(std::mem::take(&mut from.vectors[id])))
            }
            Kind::Table(id) => Kind::Table(to.tables.push(std::mem::take(&mut from.tables[id]))),
            _ => return value,
        };
        self.moved.insert(value.kind, kind);
        self.waiting.push(kind);
        Value { kind, ..value }
    }

    fn evacuate_parts(&mut self, object: Kind) {
        match object {
            Kind::Cons(id) => {
                let (first, rest) = self.to.conses[id];
                self.to.conses[id] = (self.evacuate(first), self.evacuate(rest));
            }
            Kind::Closure(id) => self.to.closures[id].1 = self.evacuate(self.to.closures[id].1),
            Kind::Vector(id) => {
                let mut vector = std::mem::take(&mut self.to.vectors[id]);
                for item in vector.items.iter_mut().chain(vector.inactive.iter_mut().flatten()) {
                    *item = self.evacuate(*item);
                }
                self.to.vectors[id] = vector;
            }
            Kind::Table(id) => {
                let mut table = std::mem::take(&mut self.to.tables[id]);
                table.relocate(|value| self.evacuate(value));
                self.to.tables[id] = table;
            }
            _ => {}
        }
    }
}
