//! `ray-closest` and `ray-blocked-p`: a query's loop, with the user's functions inside it.

use clsl_base::{Symbol, known};
use clsl_ir::ir::rays::{HitField, flags};
use clsl_ir::ir::{Local, Op, Value};

use super::rays::Ray;
use crate::builtins::intrinsic::Application;
use crate::check::{Checked, Checker};
use crate::lower::{Argument, Expression, Lower, Typed, Want};
use crate::syntax::Form;
use crate::types::Type;

/// A query's candidate or its nearest hit, as `op` reads it.
#[derive(Clone, Copy)]
struct Hit {
    query: Value,
    op: Op,
}

impl Hit {
    fn field(self, lower: &mut Lower, field: HitField) -> Typed {
        lower.raw(self.op, Type::plain(field.ty()), &[self.query, field.literal()])
    }

    /// A field that is zero unless `condition` holds.
    fn field_if(self, lower: &mut Lower, condition: Typed, field: HitField) -> Typed {
        lower
            .guard(Some(condition), Type::plain(field.ty()), |lower| self.field(lower, field).value)
    }
}

impl Checker<'_> {
    pub(super) fn closest_hit(&mut self, call: &Application) -> Checked<Typed> {
        let nearest = self.search(call, 0)?;
        let found = nearest.field(&mut self.lower, HitField::Found);
        let construct = self.lower.builder.open(Op::If, &[found.value]);
        let distance = nearest.field(&mut self.lower, HitField::Distance);
        let hit = self.whole_hit(nearest, distance);
        self.lower.statement(Op::Exit, &[hit.value]);
        self.lower.builder.next_block(construct);
        let miss = self.lower.zero(hit.ty);
        self.lower.statement(Op::Exit, &[miss.value]);
        self.lower.close(construct, hit.ty, true);
        Ok(Typed { value: construct.value(), ty: hit.ty })
    }

    pub(super) fn is_blocked(&mut self, call: &Application) -> Checked<Typed> {
        Ok(self.search(call, flags::FIRST)?.field(&mut self.lower, HitField::Found))
    }

    fn whole_hit(&mut self, hit: Hit, distance: Typed) -> Typed {
        let is_triangle = hit.field(&mut self.lower, HitField::Triangle);
        self.make_hit(&mut |lower, field| match field {
            HitField::Distance => distance,
            HitField::Barycentrics | HitField::FrontFacing => {
                hit.field_if(lower, is_triangle, field)
            }
            _ => hit.field(lower, field),
        })
    }

    /// The function after the keyword `key`, if there is one.
    fn function_after(&self, call: &Application, key: Symbol) -> Checked<Option<Form>> {
        call.key_form(key).map(|form| self.designated(form)).transpose()
    }

    /// Runs a call's ray query to completion. `bits` are ray flags to add to those of the call.
    fn search(&mut self, call: &Application, bits: u32) -> Checked<Hit> {
        let accept = self.function_after(call, known::KEY_ACCEPT)?;
        let intersect = self.function_after(call, known::KEY_INTERSECT)?;
        let ray =
            self.ray(call, bits | if accept.is_some() { flags::NOT_OPAQUE } else { flags::OPAQUE });
        // The instruction's position identifies the query, since no two queries in a function start at the same one.
        let query = Value::literal(self.lower.builder.function.instructions.len() as u32);
        self.lower.statement(Op::RayQueryStart, &[&[query], &ray.operands[..]].concat());

        let opened = self.open_loop(Want::Nothing, false);
        let has_candidate = self.lower.raw(Op::RayQueryProceed, Type::BOOL, &[query]);
        let test = self.lower.builder.open(Op::If, &[has_candidate.value]);
        self.lower.statement(Op::Exit, &[]);
        self.lower.builder.next_block(test);
        self.leave(opened.1, Some(Expression::NOTHING), call.form);
        self.lower.close(test, Type::VOID, true);
        if accept.or(intersect).is_some() {
            self.judge_candidate(query, &ray, [accept, intersect], call.form);
        }
        self.close_loop(opened, None, call.form)?;
        Ok(Hit { query, op: Op::RayQueryNearest })
    }

    /// Commits the candidate as the nearest hit, if the user's functions accept it.
    fn judge_candidate(
        &mut self,
        query: Value,
        ray: &Ray,
        [accept, intersect]: [Option<Form>; 2],
        form: Form,
    ) {
        let candidate = Hit { query, op: Op::RayQueryCandidate };
        let is_triangle = candidate.field(&mut self.lower, HitField::Triangle);
        let mut distance = candidate.field_if(&mut self.lower, is_triangle, HitField::Distance);
        let mut counts = is_triangle;
        if let Some(intersect) = intersect {
            let variable =
                self.lower.builder.local(Local { name: None, ty: Type::FLOAT.ir(), initial: None });
            self.lower.statement(Op::Store, &[variable, distance.value]);
            counts = self.short_circuit(is_triangle, false, form, &mut |checker| {
                let hit = checker.whole_hit(candidate, distance);
                let answer = checker.intersection(intersect, hit);
                let Some((is_hit, distance)) = checker.recover(answer) else {
                    return checker.lower.truth(false);
                };
                checker.lower.statement(Op::Store, &[variable, distance.value]);
                let is_nearer = is_on_ray(&mut checker.lower, query, ray, distance);
                checker.lower.binary(Op::And, is_hit, is_nearer)
            });
            distance = self.lower.raw(Op::Load, Type::FLOAT, &[variable]);
        }
        if let Some(accept) = accept {
            counts = self.short_circuit(counts, true, form, &mut |checker| {
                let hit = checker.whole_hit(candidate, distance);
                let answer = checker.acceptance(accept, hit);
                checker.recover(answer).unwrap_or_else(|| checker.lower.truth(false))
            });
        }
        self.lower.guard(Some(counts), Type::VOID, |lower| {
            if intersect.is_none() {
                return lower.statement(Op::RayQueryConfirm, &[query]);
            }
            let kind = lower.builder.open(Op::If, &[is_triangle.value]);
            lower.statement(Op::RayQueryConfirm, &[query]);
            lower.statement(Op::Exit, &[]);
            lower.builder.next_block(kind);
            lower.statement(Op::RayQueryGenerate, &[query, distance.value]);
            lower.statement(Op::Exit, &[]);
            lower.close(kind, Type::VOID, true);
            kind.value()
        });
    }

    fn acceptance(&mut self, function: Form, hit: Typed) -> Checked<Typed> {
        let values =
            self.call_with(function, function, &[Argument::of(hit, function)], Want::One)?;
        let value = self.first_value(values, function)?;
        Ok(self.lower.expect(value, Type::BOOL, |_| "the value of `:accept`".to_owned())?)
    }

    /// Calls the `:intersect` function. Returns whether the box's content is hit, and at what distance.
    fn intersection(&mut self, function: Form, hit: Typed) -> Checked<(Typed, Typed)> {
        let values =
            self.call_with(function, function, &[Argument::of(hit, function)], Want::All)?;
        let [is_hit, distance, ..] = self.lower.each_value(values, function)[..] else {
            let fault = self.fault(function, "the function of `:intersect` must give two values");
            return Err(fault
                .help("end it with `(values hit-p distance)`, in every branch")
                .into());
        };
        let role = |which: &str| format!("the {which} value of `:intersect`");
        Ok((
            self.lower.expect(is_hit, Type::BOOL, |_| role("first"))?,
            self.lower.expect(distance, Type::FLOAT, |_| role("second"))?,
        ))
    }
}

/// Whether `distance` lies between the ray's near limit and its nearest hit so far. This test is part of the meaning
/// and not a guard, so it stays at safety 0.
fn is_on_ray(lower: &mut Lower, query: Value, ray: &Ray, distance: Typed) -> Typed {
    let nearest = Hit { query, op: Op::RayQueryNearest };
    let found = nearest.field(lower, HitField::Found);
    let so_far = nearest.field_if(lower, found, HitField::Distance);
    let limit = lower.select(found, so_far, ray.far);
    let (least, own, most) = (lower.rank(ray.near), lower.rank(distance), lower.rank(limit));
    let (is_past, is_before) =
        (lower.binary(Op::LessEqual, least, own), lower.binary(Op::LessEqual, own, most));
    lower.binary(Op::And, is_past, is_before)
}
