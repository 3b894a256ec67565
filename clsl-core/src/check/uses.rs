//! What a definition's code, including its callees, requires of the shader that it is linked into.

use clsl_base::{
    CollectVec, FastMap, Fault, Id, Interner, Span, Symbol, known, sort_by_rank, words,
};
use clsl_ir::ir::{FloatKinds, stage_sets};
use clsl_types::{Stage, Stages};

use super::{Catalog, Checked, Checker, Routine, Uniform};
use crate::builtins::Row;
use crate::syntax::{Form, List};
use crate::types::Type;

/// Code that belongs to some stages only.
#[derive(Clone, Copy, Debug)]
struct Restriction {
    stages: Stages,
    row: &'static Row,
    span: Span,
    /// If the code is in a callee, that function's name and the span of the call that leads there.
    through: Option<(Symbol, Span)>,
}

/// A use of something that its `:when` has left out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AbsentUse {
    pub(super) name: Symbol,
    pub(super) span: Span,
    /// The span of the `:when` test.
    pub(super) test: Span,
    /// The call that leads to the use, if that is in another function.
    pub(super) call: Option<Span>,
}

impl AbsentUse {
    #[cold]
    pub fn fault(self, names: &Interner) -> Fault {
        let message =
            format!("`{}` is used here, and its `:when` has left it out", names.name(self.name));
        let fault = Fault::new(self.span, message)
            .help("use it under the same test, as in `(if +option+ ...)`")
            .note(self.test, "this test is false");
        self.call
            .into_iter()
            .fold(fault, |fault, call| fault.note(call, "the use is reached through this call"))
    }
}

/// A trace or a call, which hands a payload to other shaders of a ray program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Handover {
    /// The miss shader or the callable shader that it names.
    pub shader: Symbol,
    pub shader_span: Span,
    /// The stage which that shader must have.
    pub stage: Stage,
    pub payload: Type,
    pub payload_span: Span,
    /// Which hit shaders a trace can run. It is `None` for a call.
    pub hits: Option<Hits>,
}

/// What decides the hit shaders that a trace can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Hits {
    pub offset: u32,
    pub stride: u32,
    pub runs_closest: bool,
    pub runs_any: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Uses {
    /// The first use of something that is left out.
    pub absent: Option<AbsentUse>,
    /// The restrictions on stages. Each rules out a stage that the earlier ones allow.
    restrictions: Vec<Restriction>,
    /// The uniforms of `define-uniform` that this definition's own code reads.
    uniforms: Vec<Id<Uniform>>,
    /// The callees that read such uniforms, directly or through their own callees.
    readers: Vec<Id<Routine>>,
    /// The tuple type of the values that `emit-vertex` passes on, and the span of its first call.
    pub(super) emits: Option<(Type, Span)>,
    /// For each `values` or `emit-vertex` form that gives the next stage its inputs, the name of
    /// each input that is a variable or an element of one.
    pub passed: FastMap<Form, Vec<Option<Symbol>>>,
    /// The largest constant index that is passed to `input-position`.
    pub(super) last_vertex: Option<(i64, Span)>,
    /// How many outer and inner levels each call of `set-tessellation-levels` gives.
    pub levels: Vec<([usize; 2], Span)>,
    pub mesh: super::mesh_uses::MeshUses,
    /// Its traces and its calls of shaders, each once.
    pub handovers: Vec<Handover>,
    /// A use of `fragment-depth`.
    pub(super) depth: Option<Span>,
    /// Whether it has an operation that needs uniform control flow.
    pub(super) collective: bool,
    /// Whether it has an operation that a whole subgroup must run.
    pub(super) whole_subgroup: bool,
    /// A count that goes up at each write to a buffer, an image, a shared variable or an output.
    pub(super) memory_writes: u32,
    /// A count that goes up at each `discard` and each `debug-format`.
    pub(super) other_effects: u32,
    pub signed_zeros: FloatKinds,
}

impl Uses {
    /// The name and the span of a built-in that the code uses and that only some stages have.
    #[cfg(feature = "eval")]
    pub fn of_a_stage(&self) -> Option<(&'static str, Span)> {
        self.restrictions.first().map(|restriction| (restriction.row.name, restriction.span))
    }

    fn restrict(&mut self, restriction: Restriction) {
        let allowed = self
            .restrictions
            .iter()
            .fold(stage_sets::ALL, |all, other| all.intersection(other.stages));
        if allowed.intersection(restriction.stages) != allowed {
            self.restrictions.push(restriction);
        }
    }

    pub(super) fn hand_over(&mut self, handover: Handover) {
        if !self.handovers.contains(&handover) {
            self.handovers.push(handover);
        }
    }

    pub(super) fn set_levels(&mut self, counts: [usize; 2], span: Span) {
        if self.levels.iter().all(|(known, _)| *known != counts) {
            self.levels.push((counts, span));
        }
    }

    pub(super) fn read_vertex(&mut self, index: i64, span: Span) {
        // A negative index counts as too large for any patch.
        if self.last_vertex.is_none_or(|(last, _)| index as u64 > last as u64) {
            self.last_vertex = Some((index, span));
        }
    }

    pub(super) fn read(&mut self, uniform: Id<Uniform>) {
        self.uniforms.push(uniform);
    }

    /// The uniforms of `define-uniform` that are read, in the order of their definitions.
    pub fn all_uniforms(&self, catalog: &Catalog) -> Vec<Id<Uniform>> {
        let (mut uniforms, mut pending) = (self.uniforms.clone(), self.readers.clone());
        let mut seen = FastMap::default();
        while let Some(reader) = pending.pop() {
            if seen.insert(reader, ()).is_none() {
                let uses = &catalog.routines[reader].uses;
                uniforms.extend(&uses.uniforms);
                pending.extend(&uses.readers);
            }
        }
        sort_by_rank(&mut uniforms, |uniform| uniform.index());
        sort_by_rank(&mut uniforms, |&uniform| catalog.uniforms[uniform].rank.1 as usize);
        sort_by_rank(&mut uniforms, |&uniform| catalog.uniforms[uniform].rank.0 as usize);
        uniforms.dedup();
        uniforms
    }
}

impl Checker<'_> {
    pub(super) fn restrict(&mut self, stages: Stages, row: &'static Row, form: Form) {
        if stages == stage_sets::ALL {
            return;
        }
        let span = self.span(form);
        self.context.uses.restrict(Restriction { stages, row, span, through: None });
    }

    /// Adds a callee's requirements to those of the definition being checked.
    pub(super) fn inherit(&mut self, routine: Id<Routine>, call: Form) -> Checked<()> {
        let (span, Routine { built, uses: callee }) =
            (self.span(call), &self.catalog.routines[routine]);
        let (name, uses) =
            (self.lower.module.functions[built.function].name, &mut self.context.uses);
        for restriction in &callee.restrictions {
            let holder = restriction.through.map_or(name, |(holder, _)| holder);
            uses.restrict(Restriction { through: Some((holder, span)), ..*restriction });
        }
        if !callee.uniforms.is_empty() || !callee.readers.is_empty() {
            uses.readers.push(routine);
        }
        callee.last_vertex.into_iter().for_each(|(index, span)| uses.read_vertex(index, span));
        callee.levels.iter().for_each(|&(counts, span)| uses.set_levels(counts, span));
        uses.passed.extend(callee.passed.iter().map(|(form, names)| (*form, names.clone())));
        uses.absent =
            uses.absent.or(callee.absent.map(|found| AbsentUse { call: Some(span), ..found }));
        callee.handovers.iter().for_each(|handover| uses.hand_over(*handover));
        uses.collective |= callee.collective;
        uses.whole_subgroup |= callee.whole_subgroup;
        uses.memory_writes += u32::from(callee.memory_writes > 0);
        uses.other_effects += u32::from(callee.other_effects > 0);
        uses.depth = uses.depth.or(callee.depth);
        self.lower.signed_zeros.float |= callee.signed_zeros.float;
        self.lower.signed_zeros.double |= callee.signed_zeros.double;
        let emits = callee.emits;
        if !callee.mesh.is_empty() {
            self.inherit_mesh(callee.mesh.clone())?;
        }
        emits.map_or(Ok(()), |(tuple, span)| self.note_emit(tuple, span))
    }

    /// Records the names of `values`, which `form` gives the next stage.
    pub(super) fn note_passed(&mut self, form: Form, values: List) {
        if let Some(names) = self.passed_names(values) {
            self.context.uses.passed.insert(form, names);
        }
    }

    /// The name of each of `values` that is a variable or an element of one, if any is.
    pub(super) fn passed_names(&self, values: List) -> Option<Vec<Option<Symbol>>> {
        let name = |value| {
            let array = self.built_in_call(value, known::AREF).and_then(|operands| operands.get(0));
            self.forms().symbol(array.unwrap_or(value))
        };
        let names: Vec<_> = values.iter().map(name).collect_vec();
        names.iter().any(Option::is_some).then_some(names)
    }

    pub(super) fn note_emit(&mut self, tuple: Type, span: Span) -> Checked<()> {
        let (first, first_span) = *self.context.uses.emits.get_or_insert((tuple, span));
        if first == tuple {
            return Ok(());
        }
        let passes = |tuple| self.types().spell_all(&self.types().parts(tuple));
        Err(Fault::new(
            span,
            format!(
                "this vertex passes on {}, and an earlier one {}",
                passes(tuple),
                passes(first)
            ),
        )
        .help("give every `emit-vertex` values of the same types")
        .note(first_span, "the earlier vertex is emitted here")
        .into())
    }

    /// All that the definition being checked needs.
    pub(super) fn take_uses(&mut self) -> Uses {
        Uses { signed_zeros: self.lower.signed_zeros, ..std::mem::take(&mut self.context.uses) }
    }

    /// Refuses code that does not belong in a shader of `stage`.
    pub(super) fn check_stage(&self, stage: Stage) -> Result<(), Fault> {
        self.check_presence()?;
        let restrictions = &self.context.uses.restrictions;
        let Some(found) =
            restrictions.iter().find(|restriction| !restriction.stages.contains(stage))
        else {
            return Ok(());
        };
        let stages = |conjunction| words::join(found.stages.iter().map(Stage::name), conjunction);
        let (manner, help) = match found.row.advice.wrong_stage {
            Some((manner, help)) => (manner, help.to_owned()),
            None => ("", format!("move it to a {} shader", stages("or"))),
        };
        let message = format!(
            "`{}`{manner} belongs to {} shaders, and this is a {} shader",
            found.row.name,
            stages("and"),
            stage.name()
        );
        Err(match found.through {
            None => Fault::new(found.span, message),
            Some((holder, call)) => Fault::new(call, message)
                .note(found.span, format!("`{}` uses it here", self.name(holder))),
        }
        .help(help))
    }
}
