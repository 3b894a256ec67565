//! The built-ins of ray pipelines: tracing a ray, calling a shader, and reporting a hit.

use clsl_base::{Fault, Id, known};
use clsl_ir::ir::rays::flags;
use clsl_ir::ir::{Op, Value};
use clsl_ir::types::ScalarSet;
use clsl_types::Stage;

use super::place::Place;
use super::rays::EXPONENT;
use crate::builtins::intrinsic::Application;
use crate::check::{Checked, Checker, Handover, Hits, Singleton};
use crate::lower::{Argument, Typed};
use crate::syntax::Form;
use crate::types::Type;

impl Checker<'_> {
    /// The place that a trace or a call passes as its payload.
    pub(super) fn payload_place(&mut self, form: Form) -> Checked<Id<Place>> {
        let place = self.assignable(form)?;
        self.check_payload_type(self.place_type(place), form)?;
        Ok(place)
    }

    /// Refuses a payload type that different stages of a ray program could represent differently.
    pub(in crate::check) fn check_payload_type(&self, ty: Type, form: Form) -> Result<(), Fault> {
        self.lower.check_value_type(ty, form, "a payload")?;
        self.lower.check_no_cooperative(ty, form, "a payload")?;
        self.lower.check_unspecialized(ty, form, "a payload")?;
        if !self.lower.module.types.scalars(ty.ir()).meets(ScalarSet::SMALL) {
            return Ok(());
        }
        let message =
            format!("a payload holds no number of 8 or 16 bits, and {} does", self.lower.spell(ty));
        Err(self
            .fault(form, message)
            .help("use 32 bits, or pack the small numbers into a `:uint` with `bit-cast`"))
    }

    pub(super) fn trace_ray(&mut self, call: &Application, place: Id<Place>) -> Checked<Typed> {
        let Some(miss) = call.key_form(known::KEY_MISS) else {
            let help = "name the shader that runs if the ray hits nothing, as in `:miss sky`";
            return Err(self.fault(call.form, "this trace needs a `:miss`").help(help).into());
        };
        let number = |key, default| {
            call.key(key).and_then(|given| self.lower.known_integer(given)).unwrap_or(default)
        };
        let hits = Hits {
            offset: number(known::KEY_HIT_OFFSET, 0) as u32,
            stride: number(known::KEY_HIT_STRIDE, 0) as u32,
            runs_closest: number(known::KEY_CLOSEST, 1) == 1,
            runs_any: number(known::KEY_OPAQUE, 0) == 0,
        };
        let mut bits = if number(known::KEY_FIRST, 0) == 1 { flags::FIRST } else { 0 };
        bits |= if hits.runs_closest { 0 } else { flags::SKIP_CLOSEST };
        bits |= if hits.runs_any { 0 } else { flags::OPAQUE };
        let mut operands = self.ray(call, bits).operands.to_vec();
        operands.push(self.lower.constant(Type::UINT, hits.offset).value);
        operands.push(self.lower.constant(Type::UINT, hits.stride).value);
        self.hand_over((Op::TraceRay, operands), (miss, Some(hits)), (place, call.form_at(3)))
    }

    pub(super) fn call_shader(&mut self, call: &Application, place: Id<Place>) -> Checked<Typed> {
        self.hand_over(
            (Op::CallShader, Vec::new()),
            (call.form_at(0), None),
            (place, call.form_at(1)),
        )
    }

    /// Builds a trace or a call. It appends the index of the shader that `named` names, and the payload, to the
    /// operands. Afterwards it stores the returned payload in the payload's place.
    fn hand_over(
        &mut self,
        (op, mut operands): (Op, Vec<Value>),
        (named, hits): (Form, Option<Hits>),
        (place, form): (Id<Place>, Form),
    ) -> Checked<Typed> {
        let definition = self.shader_definition(named)?;
        let shader = self.definitions.all[definition].name;
        let payload = self.read_place(place, form)?;
        self.context.uses.hand_over(Handover {
            shader,
            shader_span: self.span(named),
            stage: if hits.is_some() { Stage::Miss } else { Stage::Callable },
            payload: payload.ty,
            payload_span: self.span(form),
            hits,
        });
        let number =
            self.linked_value(Singleton::ShaderNumber(shader), "shader-number", Type::UINT);
        operands.extend([self.lower.raw(Op::Load, Type::UINT, &[number]).value, payload.value]);
        let left = self.lower.raw(op, payload.ty, &operands);
        self.context.uses.memory_writes += 1;
        self.store(place, form, Argument::of(left, form))?;
        Ok(Typed::NOTHING)
    }

    pub(super) fn report_hit(&mut self, call: &Application) -> Typed {
        let (lower, distance) = (&mut self.lower, call.value(0));
        let attributes = call.values[1].unwrap_or_else(|| lower.zero(Type::VEC2));
        let is_on_a_ray = lower.guarded.then(|| {
            let rank = lower.rank(distance);
            lower.against(Op::LessEqual, rank, EXPONENT)
        });
        lower.guard(is_on_a_ray, Type::BOOL, |lower| {
            lower.op(Op::ReportHit, Type::BOOL, [distance, attributes]).value
        })
    }
}
