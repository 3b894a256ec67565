//! Ray queries. A query tests its ray against every primitive, and then offers the candidates nearest first.

use super::Defined;
use super::invocation::Running;
use super::memory::split;
use super::scene::{Crossing, Line, Primitives, Scene};
use crate::ir::Op;
use crate::ir::rays::{HitField, flags};
use crate::types::Keywords;

#[derive(Clone, Copy)]
struct Hit {
    /// The distance along the ray. For a candidate that is a box, it is where the ray enters the box.
    distance: f64,
    /// Where the ray crosses a triangle. It is `None` for a box.
    crossing: Option<Crossing>,
    is_opaque: bool,
    instance: usize,
    geometry: usize,
    primitive: usize,
}

#[derive(Clone)]
pub(super) struct Query {
    /// The number of the scene's global.
    scene: usize,
    near: f64,
    far: f64,
    ends_at_first: bool,
    /// The candidates that have not been offered yet, with the nearest last.
    waiting: Vec<Hit>,
    candidate: Option<Hit>,
    nearest: Option<Hit>,
}

impl Query {
    fn limit(&self) -> f64 {
        self.nearest.map_or(self.far, |hit| hit.distance)
    }

    fn commit(&mut self, hit: Hit) {
        self.nearest = Some(hit);
        if self.ends_at_first {
            self.waiting.clear();
        }
    }

    fn proceed(&mut self) -> bool {
        self.candidate = None;
        while let Some(hit) = self.waiting.pop().filter(|hit| hit.distance <= self.limit()) {
            if hit.is_opaque && hit.crossing.is_some() {
                self.commit(hit);
            } else {
                self.candidate = Some(hit);
                return true;
            }
        }
        false
    }
}

/// Every primitive that a ray with these flags and this mask hits, with the nearest last, and the
/// number of primitives tested.
fn candidates(
    scene: &Scene,
    line: Line,
    [near, far]: [f64; 2],
    [bits, mask]: [u32; 2],
) -> (Vec<Hit>, usize) {
    let (mut hits, mut tested) = (Vec::new(), 0);
    let seen =
        scene.instances.iter().enumerate().filter(|(_, one)| u32::from(one.mask) & mask != 0);
    for (instance, placed) in seen {
        let line = placed.localize(line);
        for (geometry, own) in placed.geometries.iter().enumerate() {
            let is_opaque =
                bits & flags::OPAQUE != 0 || own.is_opaque && bits & flags::NOT_OPAQUE == 0;
            tested += own.primitives.count();
            hits.extend((0..own.primitives.count()).filter_map(|primitive| {
                let (distance, crossing) = match &own.primitives {
                    Primitives::Boxes(all) => {
                        (line.through_box(all[primitive], [near, far])?, None)
                    }
                    Primitives::Triangles(all) => {
                        let crossing = line.through_triangle(all[primitive])?;
                        let culls =
                            if crossing.is_front { flags::CULL_FRONT } else { flags::CULL_BACK };
                        let distance = f64::from(crossing.distance as f32);
                        let counts = bits & culls == 0 && near < distance && distance < far;
                        (distance, Some(counts.then_some(crossing)?))
                    }
                };
                Some(Hit { distance, crossing, is_opaque, instance, geometry, primitive })
            }));
        }
    }
    hits.sort_by(|one, other| other.distance.total_cmp(&one.distance));
    (hits, tested)
}

impl Running<'_, '_, '_> {
    pub fn ray_query(&mut self) -> Defined<()> {
        let (op, key) = (self.step.op, (self.step.function.index(), self.operand(0).at));
        if op == Op::RayQueryStart {
            let query = self.start_query()?;
            self.lane.queries.insert(key, query);
            return Ok(());
        }
        let distance = if op == Op::RayQueryGenerate { self.number(1, 0) } else { 0.0 };
        let query = self.lane.queries.get_mut(&key).ok_or("this query has not started")?;
        match (op, query.candidate) {
            (Op::RayQueryProceed, _) => {
                let has_candidate = query.proceed();
                self.put(0, has_candidate.into());
            }
            (Op::RayQueryConfirm, Some(hit @ Hit { crossing: Some(_), .. })) => query.commit(hit),
            (Op::RayQueryGenerate, Some(hit @ Hit { crossing: None, .. })) => {
                if !(query.near..=query.limit()).contains(&distance) {
                    return Err(format!("this hit's distance ({distance}) is outside its ray"));
                }
                query.commit(Hit { distance, ..hit });
            }
            (Op::RayQueryCandidate, hit @ Some(_)) => {
                let scene = query.scene;
                self.give_field(scene, hit)?;
            }
            (Op::RayQueryNearest, _) => {
                let (scene, hit) = (query.scene, query.nearest);
                self.give_field(scene, hit)?;
            }
            _ => return Err("this query has no such candidate".into()),
        }
        Ok(())
    }

    fn scene(&self, global: usize) -> Defined<&Scene> {
        Ok(self.world.resources.scene(global).ok_or("this is no acceleration structure")?)
    }

    fn start_query(&mut self) -> Defined<Query> {
        let (scene, bits, mask) =
            (split(self.cell(1, 0)).0, self.cell(2, 0) as u32, self.cell(3, 0) as u32);
        let line = Line { origin: self.numbers(4), direction: self.numbers(6) };
        let (near, far) = (self.number(5, 0), self.number(7, 0));
        let is_finite = line.origin.iter().chain(&line.direction).all(|number| number.is_finite());
        if !(is_finite && 0.0 <= near && near <= far) {
            return Err("this ray is not finite, or its near is not from 0 to its far".into());
        }
        let (waiting, tested) = candidates(self.scene(scene)?, line, [near, far], [bits, mask]);
        self.world.fuel = self.world.fuel.saturating_sub(tested as u64);
        let ends_at_first = bits & flags::FIRST != 0;
        Ok(Query { scene, near, far, ends_at_first, waiting, candidate: None, nearest: None })
    }

    fn give_field(&mut self, scene: usize, hit: Option<Hit>) -> Defined<()> {
        let field = HitField::ALL[self.operand(1).at];
        let Some(hit) = hit else {
            self.put(0, 0);
            return if field == HitField::Found {
                Ok(())
            } else {
                Err("this query has no hit".into())
            };
        };
        let instance = &self.scene(scene)?.instances[hit.instance];
        let (custom_index, columns) = (instance.custom_index, instance.object_to_world);
        let crossing = hit.crossing.ok_or_else(|| format!("a box has no {}", field.name()));
        match field {
            HitField::Found => self.put(0, 1),
            HitField::Triangle => self.put(0, crossing.is_ok().into()),
            HitField::Distance if self.step.op == Op::RayQueryNearest => self.give(&[hit.distance]),
            HitField::Distance => self.give(&[crossing?.distance]),
            HitField::Barycentrics => self.give(&crossing?.barycentrics),
            HitField::FrontFacing => self.put(0, crossing?.is_front.into()),
            HitField::Primitive => self.put(0, hit.primitive as u64),
            HitField::Geometry => self.put(0, hit.geometry as u64),
            HitField::Instance => self.put(0, hit.instance as u64),
            HitField::CustomIndex => self.put(0, custom_index.into()),
            HitField::ObjectToWorld => {
                self.give(columns.map(|column| column.map(f64::from)).as_flattened())
            }
        }
        Ok(())
    }
}
