//! The lengths of arrays that depend on specializations.

use clsl_base::FastMap;
pub use clsl_types::__private::{Operator, Term};

use super::{Layout, Type, Types};

/// The maximum size in bytes of an array whose length is specialized. A longer array is truncated to fit.
pub const SPECIALIZED_BYTES: u32 = 1 << 18;

/// The most terms of a length's formula when it is written out, and how deep they may nest.
pub const FORMULA_TERMS: u32 = 1024;
pub const FORMULA_DEPTH: u32 = 64;

/// A `:uint` that is computed from specializations. Two formulas with the same structure are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Formula(u32);

/// The length of an array, as a formula.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Length {
    pub written: Formula,
    /// The length that code may index. It is `written`, but 0 if that is negative as an `:int`, and
    /// limited to what fits.
    pub usable: Formula,
    /// The length that the array is declared with. It is at least 1, since no target has empty arrays.
    pub declared: Formula,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    term: Term,
    /// The node's value when each specialization constant has its default.
    value: u32,
    /// How many terms it has when it is written out, and how deep they nest.
    size: u32,
    depth: u32,
}

/// The terms of all of a module's formulas, each after its operands.
#[derive(Clone, Debug, Default)]
pub struct Formulas {
    nodes: Vec<Node>,
    known: FastMap<(Term, u32), Formula>,
}

/// A [`Term`] whose operands are formulas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Number(u32),
    Specialization { id: u32, default: u32 },
    Apply(Operator, Formula, Formula),
}

impl Formulas {
    fn add(&mut self, node: Node) -> Formula {
        let next = Formula(self.nodes.len() as u32);
        let formula = *self.known.get_or_insert((node.term, node.value), next);
        if formula == next {
            self.nodes.push(node);
        }
        formula
    }

    pub fn number(&mut self, value: u32) -> Formula {
        self.add(Node { term: Term::Number(value), value, size: 1, depth: 0 })
    }

    pub fn specialization(&mut self, id: u32, default: u32) -> Formula {
        self.add(Node { term: Term::Specialization(id), value: default, size: 1, depth: 0 })
    }

    /// Applies `operator`, and simplifies the result where it can. A divisor of 0 becomes 1, and a shift uses the low 5
    /// bits of its count.
    pub fn apply(&mut self, operator: Operator, mut a: Formula, mut b: Formula) -> Formula {
        use Operator::*;
        match operator {
            Divide => b = self.with(Max, b, 1),
            ShiftLeft | ShiftRight => b = self.with(And, b, 31),
            Subtract => {}
            Add | Multiply | And | Or | Xor | Min | Max => {
                if self.as_number(a).is_some() {
                    (a, b) = (b, a);
                }
            }
        }
        let (first, second) = (self.nodes[a.0 as usize], self.nodes[b.0 as usize]);
        let value = operator.apply(first.value, second.value);
        match (operator, self.step(a), self.as_number(b)) {
            (_, Step::Number(_), Some(_)) | (Multiply | And | Min, _, Some(0)) => {
                self.number(value)
            }
            (_, _, Some(0)) | (Multiply | Divide, _, Some(1)) => a,
            (And | Max, Step::Apply(inner, _, last), _) if (inner, last) == (operator, b) => a,
            // Negating a condition twice, or flipping a sign bit twice, changes nothing.
            (Xor, Step::Apply(Xor, own, last), _) if last == b => own,
            _ => self.add(Node {
                term: Term::Apply(operator, a.0, b.0),
                value,
                size: first.size.saturating_add(second.size).saturating_add(1),
                depth: first.depth.max(second.depth) + 1,
            }),
        }
    }

    /// [`Self::apply`], where the second operand is a number.
    pub fn with(&mut self, operator: Operator, a: Formula, number: u32) -> Formula {
        let b = self.number(number);
        self.apply(operator, a, b)
    }

    pub fn step(&self, formula: Formula) -> Step {
        let Node { term, value, .. } = self.nodes[formula.0 as usize];
        match term {
            Term::Number(number) => Step::Number(number),
            Term::Specialization(id) => Step::Specialization { id, default: value },
            Term::Apply(operator, a, b) => Step::Apply(operator, Formula(a), Formula(b)),
        }
    }

    pub fn as_number(&self, formula: Formula) -> Option<u32> {
        if let Step::Number(number) = self.step(formula) { Some(number) } else { None }
    }

    /// The formula's value when each specialization constant has its default.
    pub fn value(&self, formula: Formula) -> u32 {
        self.nodes[formula.0 as usize].value
    }

    /// Whether the formula is small enough to be a length. Code that walks a length can then safely recurse.
    pub fn is_within_limits(&self, formula: Formula) -> bool {
        let Node { size, depth, .. } = self.nodes[formula.0 as usize];
        size <= FORMULA_TERMS && depth <= FORMULA_DEPTH
    }

    /// The formula and all that it is made of, each once and after its operands.
    pub fn parts(&self, formula: Formula) -> Vec<Formula> {
        let (mut parts, mut waiting, mut seen) = (Vec::new(), vec![formula], FastMap::default());
        while let Some(part) = waiting.pop() {
            if seen.insert(part, ()).is_none() {
                parts.push(part);
                if let Step::Apply(_, a, b) = self.step(part) {
                    waiting.extend([a, b]);
                }
            }
        }
        clsl_base::sort_by_rank(&mut parts, |part| part.0 as usize);
        parts
    }

    /// The formula as a self-contained list of terms.
    pub fn terms(&self, formula: Formula) -> Vec<Term> {
        let parts = self.parts(formula);
        let position = |own: u32| parts.partition_point(|part| part.0 < own) as u32;
        let mut terms = Vec::with_capacity(parts.len());
        for part in &parts {
            terms.push(match self.nodes[part.0 as usize].term {
                Term::Apply(operator, a, b) => Term::Apply(operator, position(a), position(b)),
                leaf @ (Term::Number(_) | Term::Specialization(_)) => leaf,
            });
        }
        terms
    }

    /// The formula in Lisp's syntax. `name` spells a specialization, from its id and its default.
    pub fn spell(&self, formula: Formula, name: &dyn Fn(u32, u32) -> String) -> String {
        match self.step(formula) {
            Step::Number(number) => number.to_string(),
            Step::Specialization { id, default } => name(id, default),
            Step::Apply(operator, a, b) => {
                format!("({operator} {} {})", self.spell(a, name), self.spell(b, name))
            }
        }
    }
}

impl Types {
    pub(super) fn length(&mut self, element: Type, written: Formula) -> Length {
        use Operator::*;
        let each = self.bytes(element, Layout::Std430);
        let formulas = &mut self.formulas;
        let room = formulas.number(SPECIALIZED_BYTES);
        let most = formulas.apply(Divide, room, each);
        let is_negative = formulas.with(ShiftRight, written, 31);
        let (cut, is_kept) =
            (formulas.apply(Min, written, most), formulas.with(Xor, is_negative, 1));
        let usable = formulas.apply(Multiply, cut, is_kept);
        Length { written, usable, declared: formulas.with(Max, usable, 1) }
    }

    /// The bytes that a value takes as the element of an array.
    pub fn bytes(&mut self, ty: Type, layout: Layout) -> Formula {
        match self.as_array(ty).filter(|_| self.is_specialized(ty)).cloned() {
            Some(array) => {
                let each = self.bytes(array.element, layout);
                match array.specialized {
                    Some(length) => self.formulas.apply(Operator::Multiply, length.declared, each),
                    None => self.formulas.with(Operator::Multiply, each, array.length.unwrap_or(0)),
                }
            }
            None => {
                let stride = self.stride(ty, layout);
                self.formulas.number(stride)
            }
        }
    }

    /// A formula for each array whose length is specialized. It gives the length if that is too long, and otherwise 0.
    pub fn excess_formulas(&mut self) -> Vec<Vec<Term>> {
        use Operator::*;
        let (formulas, mut all) = (&mut self.formulas, Vec::new());
        for Length { written, usable, .. } in
            self.arrays.iter().filter_map(|(_, array)| array.specialized)
        {
            let is_negative = formulas.with(ShiftRight, written, 31);
            let (lost, is_kept) =
                (formulas.apply(Xor, written, usable), formulas.with(Xor, is_negative, 1));
            let is_cut = formulas.apply(Min, lost, is_kept);
            let excess = formulas.apply(Multiply, written, is_cut);
            all.push(formulas.terms(excess));
        }
        all
    }

    /// The largest std430 size in bytes that a value can have, over all values of the specialization constants.
    pub fn largest_size(&self, ty: Type) -> u64 {
        let Some(array) = self.as_array(ty).filter(|_| self.is_specialized(ty)) else {
            return self.size(ty, Layout::Std430);
        };
        let each = self.largest_size(array.element);
        match array.specialized {
            Some(_) => each.max(SPECIALIZED_BYTES.into()),
            None => each.saturating_mul(array.length.unwrap_or(0).into()),
        }
    }

    /// The id and the default of each specialization that the lengths inside an array depend on.
    pub fn specializations(&self, mut ty: Type) -> Vec<(u32, u32)> {
        let mut found = Vec::new();
        while let Some(array) = self.as_array(ty).filter(|_| self.is_specialized(ty)) {
            for part in
                array.specialized.map(|own| self.formulas.parts(own.written)).unwrap_or_default()
            {
                if let Step::Specialization { id, default } = self.formulas.step(part) {
                    found.push((id, default));
                }
            }
            ty = array.element;
        }
        found
    }

    /// Sets the arrays' lengths for a run on the CPU. `bits` gives the value of each specialization constant from its
    /// id. The arrays' sizes in bytes are not updated, since no buffer holds such an array.
    #[cfg(feature = "eval")]
    pub fn specialize(&mut self, bits: &dyn Fn(u32) -> Option<u64>) {
        let nodes = &mut self.formulas.nodes;
        for index in 0..nodes.len() {
            nodes[index].value = match nodes[index].term {
                Term::Number(number) => number,
                Term::Specialization(id) => bits(id).map_or(nodes[index].value, |bits| bits as u32),
                Term::Apply(operator, a, b) => {
                    operator.apply(nodes[a as usize].value, nodes[b as usize].value)
                }
            };
        }
        for id in self.arrays.ids() {
            if let Some(length) = self.arrays[id].specialized {
                self.arrays[id].length = Some(self.formulas.value(length.declared));
            }
        }
    }
}
