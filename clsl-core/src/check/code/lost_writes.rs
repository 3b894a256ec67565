//! Refuses a write to part of a parameter that nothing reads afterwards. A parameter is a copy,
//! so such a write was meant for the caller, who never sees it.
//!
//! Reads and writes are recorded as they are checked, each with its position among the
//! instructions of the parameter's function. They are compared when that function is done.
#![warn(clippy::wildcard_enum_match_arm)]

use clsl_base::{CollectVec, FastMap, Fault, Id};
use clsl_ir::analysis::reach::marks_ahead;
use clsl_ir::ir::{Effect, Function, Instruction, Op};

use super::frame::Variable;
use super::place::{Place, PlaceKind};
use crate::check::{Checked, Checker};
use crate::lower::{Expression, Want};
use crate::syntax::Form;

/// A parameter, or one slot of a parameter that is a struct. Elements are not told apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Part {
    variable: Id<Variable>,
    slot: Option<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Access {
    part: Part,
    /// The position of the next instruction of the parameter's function.
    position: usize,
    kind: AccessKind,
}

#[derive(Clone, Copy, PartialEq)]
enum AccessKind {
    Read,
    /// A read in a local function, which may be called after any write.
    CapturedRead,
    /// A write to the place that this form names.
    Write(Form),
}

impl Checker<'_> {
    /// The part of a parameter that contains `place`, if there is one.
    fn parameter_part(&self, mut place: Id<Place>) -> Option<Part> {
        let mut slot = None;
        loop {
            place = match self.code.places[place].kind {
                PlaceKind::Variable(variable) if self.code.variables[variable].is_parameter => {
                    return Some(Part { variable, slot });
                }
                PlaceKind::Part { base, index, .. } => {
                    let position = self.lower.known_integer(index).map(|position| position as u32);
                    slot = position.filter(|_| self.place_type(base).is_struct());
                    base
                }
                PlaceKind::Swizzle { base, .. }
                | PlaceKind::Byte { base, .. }
                | PlaceKind::Pair { high: base, .. } => base,
                PlaceKind::Variable(_)
                | PlaceKind::Global(_)
                | PlaceKind::Pointee { .. }
                | PlaceKind::Elements { .. }
                | PlaceKind::Value(_)
                | PlaceKind::Texel { .. } => return None,
            };
        }
    }

    fn note_access(&mut self, part: Part, kind: AccessKind) {
        let owner = self.code.variables[part.variable].frame;
        let builder = self.builder_of(owner);
        // A local function that is defined in unreachable code is never called.
        if builder.is_reachable() {
            let position = builder.function.instructions.len();
            self.frame_of(owner).accesses.push(Access { part, position, kind });
        }
    }

    #[inline]
    pub(super) fn note_read(&mut self, place: Id<Place>) {
        // A read that cannot follow any write need not be recorded.
        let PlaceKind::Variable(variable) = self.root(place) else { return };
        if self.holds_first(variable) || !self.lower.builder.is_reachable() {
            return;
        }
        if let Some(part) = self.parameter_part(place) {
            let is_captured = self.code.variables[variable].frame != self.code.frame.id;
            self.note_access(
                part,
                if is_captured { AccessKind::CapturedRead } else { AccessKind::Read },
            );
        }
    }

    /// Records the write that was just made to `place`, which `form` names.
    pub(super) fn note_write(&mut self, place: Id<Place>, form: Form) {
        let is_whole = matches!(self.code.places[place].kind, PlaceKind::Variable(_));
        if is_whole || !self.lower.builder.is_reachable() {
            return;
        }
        if let Some(part) = self.parameter_part(place) {
            // The store may have been folded away, and earlier reads must lie before this position.
            self.lower.builder.reserve();
            self.note_access(part, AccessKind::Write(form));
        }
    }

    /// Checks an assignment such as `incf`. If it only computes a part of a parameter from that same part, its reads
    /// are not recorded. In a loop, they would hide that every write is lost.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub(super) fn assignment(
        &mut self,
        want: Want,
        check: &mut dyn FnMut(&mut Self) -> Checked<Expression>,
    ) -> Checked<Expression> {
        let (first, start) =
            (self.code.frame.accesses.len(), self.lower.builder.function.instructions.len());
        let values = check(self);
        let mut accesses = self.code.frame.accesses[first..].iter();
        let Some(&Access { part, .. }) =
            accesses.rfind(|access| matches!(access.kind, AccessKind::Write(_)))
        else {
            return values;
        };
        let (function, local) =
            (&self.lower.builder.function, self.code.variables[part.variable].local);
        let is_quiet = |instruction: &Instruction| match instruction.op {
            Op::Store => function.pointer_root(function.operands(instruction)[0]) == local,
            Op::If | Op::Switch | Op::Exit => true,
            op => matches!(op.effect(), Effect::Pure | Effect::Reads),
        };
        let writes_another =
            accesses.any(|other| matches!(other.kind, AccessKind::Write(_)) && other.part != part);
        if want.is_nothing()
            && !writes_another
            && function.instructions[start..].iter().all(is_quiet)
        {
            let mut own = self.code.frame.accesses.split_off(first);
            own.retain(|access| access.kind != AccessKind::Read || access.part != part);
            self.code.frame.accesses.append(&mut own);
        }
        values
    }

    /// Reports the first lost write to each parameter of a completed function.
    pub(super) fn report_lost_writes(&mut self, accesses: &[Access], function: &Function) {
        // A form with an error may have contained a read.
        if self.is_in_doubt() {
            return;
        }
        let (mut parts, mut seen) = (Vec::new(), FastMap::default());
        for access in accesses.iter().filter(|access| matches!(access.kind, AccessKind::Write(_))) {
            if seen.insert(access.part, ()).is_none() {
                parts.push(access.part);
            }
        }
        let mut reported = FastMap::default();
        for parts in parts.chunks(u64::BITS as usize) {
            for (variable, form) in lost_writes(parts, accesses, function) {
                if reported.insert(variable, ()).is_none() {
                    self.report(self.lost_write(variable, form));
                }
            }
        }
    }

    #[cold]
    fn lost_write(&self, variable: Id<Variable>, form: Form) -> Fault {
        let name = self.name(self.code.variables[variable].name);
        let message = format!(
            "this write is lost: the parameter `{name}` is a copy, and nothing reads it afterwards"
        );
        self.fault(form, message).help(format!(
            "to assign the caller's place, add `:inout t` to the parameter, as in `({name} {} :inout t)`",
            self.types().spell(self.code.variables[variable].first.ty)
        ))
    }
}

/// The writes to `parts` from which control cannot reach a read. There may be at most 64 parts.
fn lost_writes(
    parts: &[Part],
    accesses: &[Access],
    function: &Function,
) -> Vec<(Id<Variable>, Form)> {
    let bits = |touched: Part| {
        let overlaps = |part: &Part| {
            part.variable == touched.variable
                && (touched.slot.is_none() || touched.slot == part.slot)
        };
        parts
            .iter()
            .enumerate()
            .filter(|(_, part)| overlaps(part))
            .fold(0, |bits, (bit, _)| bits | 1 << bit)
    };
    let (mut reads, mut captured) = (vec![0u64; function.instructions.len() + 1], 0);
    for access in accesses {
        match access.kind {
            AccessKind::Read => reads[access.position] |= bits(access.part),
            AccessKind::CapturedRead => captured |= bits(access.part),
            AccessKind::Write(_) => {}
        }
    }
    let ahead = marks_ahead(function, &reads);
    let lost = |access: &Access| match access.kind {
        AccessKind::Write(form)
            if bits(access.part) & !(ahead[access.position] | captured) != 0 =>
        {
            Some((access.part.variable, form))
        }
        AccessKind::Read | AccessKind::CapturedRead | AccessKind::Write(_) => None,
    };
    accesses.iter().filter_map(lost).collect_vec()
}
