//! The functions that belong to some stages: inputs, vertices, levels and interpolation.

use clsl_base::Id;
use clsl_ir::ir::outputs::CLIP_DISTANCES;
use clsl_ir::ir::{BuiltIn, Global, Interface, Op, Role, Slot, Value};
use clsl_ir::types::{Keywords, Space};

use super::form::Use;
use super::place::{Place, PlaceKind};
use super::special::Site;
use crate::builtins::StageFunction;
use crate::check::definition::Side;
use crate::check::{Checked, Checker, Singleton};
use crate::lower::{Absence, Expression, Typed, Want};
use crate::syntax::Form;
use crate::types::{Qualifiers, Scalar, Type};

impl Checker<'_> {
    pub(super) fn stage_function(
        &mut self,
        site: Site,
        function: StageFunction,
    ) -> Checked<Expression> {
        self.restrict(site.row.stages(), site.row.name, site.form);
        match function {
            StageFunction::InputPosition => return self.input_position(site),
            StageFunction::Interpolate(op) => return self.interpolate(site, op),
            StageFunction::EmitVertex => return self.emit_vertex(site),
            StageFunction::SetTessellationLevels => return self.set_levels(site),
            StageFunction::WorkgroupUniform => return self.workgroup_uniform(site),
            StageFunction::DebugFormat => return self.debug_format(site),
            _ => _ = self.operands::<0>(site)?,
        }
        Ok(match function {
            StageFunction::Input(built_in, ty, _) => self.built_in_input(built_in, ty).into(),
            StageFunction::WorkgroupSize => {
                let size =
                    self.linked_value(Singleton::WorkgroupSize, "workgroup-size", Type::UVEC3);
                self.lower.raw(Op::Load, Type::UVEC3, &[size]).into()
            }
            _ => {
                self.lower.raw(Op::Discard, Type::VOID, &[]);
                Expression::Nothing(Absence::Discarded)
            }
        })
    }

    pub(in crate::check) fn built_in_input(&mut self, built_in: BuiltIn, ty: Type) -> Typed {
        let global = self.singleton(
            Singleton::Input(built_in),
            built_in.name(),
            ty,
            Role::Input(Interface::at(Slot::BuiltIn(built_in))),
        );
        self.lower.raw(Op::Load, ty, &[Value::global(global)])
    }

    fn output_global(&mut self, built_in: BuiltIn, ty: Type) -> Id<Global> {
        let role = Role::Output(Interface::at(Slot::BuiltIn(built_in)));
        self.singleton(Singleton::Output(built_in), built_in.name(), ty, role)
    }

    /// The place of an output. [`clsl_ir::ir::outputs`] gives it its first value.
    pub(super) fn output(&mut self, site: Site, built_in: BuiltIn) -> Checked<Id<Place>> {
        self.restrict(site.row.stages(), site.row.name, site.form);

        let ty = match built_in {
            BuiltIn::ClipDistance => self.lower.array(Type::FLOAT, Some(CLIP_DISTANCES)),
            BuiltIn::SampleMask => self.lower.array(Type::UINT, Some(1)),
            BuiltIn::Layer => Type::UINT,
            _ => Type::FLOAT,
        };
        let global = self.output_global(built_in, ty);
        let whole = self.global_place(global);
        if built_in == BuiltIn::ClipDistance {
            let [index] = self.operands(site)?;
            let index = self.single(index)?;
            return self.element(whole, index);
        }
        let [] = self.operands(site)?;
        if built_in == BuiltIn::FragmentDepth {
            self.context.uses.depth = Some(self.span(site.form));
        }
        Ok(if ty.is_array() { self.fixed_part(whole, 0) } else { whole })
    }

    /// The space of the global that a place is a part of.
    pub(super) fn space_of(&self, place: Id<Place>) -> Option<Space> {
        match self.root(place) {
            PlaceKind::Global(global) => Some(self.lower.module.globals[global].space()),
            _ => None,
        }
    }

    fn workgroup_uniform(&mut self, site: Site) -> Checked<Expression> {
        let [form] = self.operands(site)?;
        let place = self.whole(form, Use::Read(Want::One))?;
        let Place { ty, kind, .. } = self.code.places[place];
        if self.space_of(place) != Some(Space::Workgroup)
            || !matches!(kind, PlaceKind::Global(_) | PlaceKind::Part { .. })
        {
            let message =
                "`workgroup-uniform` reads a shared variable, or an element or a slot of one";
            let help = "store the value in a variable declared after `&shared`, and name that";
            return Err(self.fault(form, message).help(help).into());
        }
        self.context.uses.collective = true;
        Ok(self.through_pointer(place, Op::WorkgroupUniformLoad, ty, &[]).into())
    }

    fn built_in_output(&mut self, built_in: BuiltIn, value: Typed) {
        let global = self.output_global(built_in, value.ty);
        self.lower.raw(Op::Store, Type::VOID, &[Value::global(global), value.value]);
    }

    /// The pointer to a variable whose first value depends on the shader that the code ends up in.
    fn linked_value(&mut self, singleton: Singleton, name: &str, ty: Type) -> Value {
        let zero = self.lower.module.constants.zero(ty.ir());
        Value::global(self.singleton(singleton, name, ty, Role::Private(zero)))
    }

    fn input_position(&mut self, site: Site) -> Checked<Expression> {
        let [index] = self.operands(site)?;
        let written = self.single(index)?;
        let (index, span) = (self.index(written)?, self.span(index));
        if let Some(index) = written.literal().and(self.lower.known_integer(index)) {
            self.context.uses.read_vertex(index, span);
        }
        let (ty, role) = (
            self.lower.array(Type::VEC4, None),
            Role::Input(Interface::at(Slot::BuiltIn(BuiltIn::Position))),
        );
        let (positions, index) = (
            self.singleton(Singleton::InputPositions, "input-positions", ty, role),
            self.lower.reinterpret(index, Scalar::Uint),
        );
        let guard = self.lower.guarded.then(|| {
            let count = self.linked_value(Singleton::InputVertices, "input-vertices", Type::UINT);
            let count = self.lower.raw(Op::Load, Type::UINT, &[count]);
            self.lower.is_below(index, count)
        });
        let (positions, element) = (self.global_place(positions), guard.map(|guard| guard.value));
        let place =
            self.new_place(Type::VEC4, PlaceKind::Part { base: positions, index, guard: element });
        Ok(self.read_place(place, site.form)?.into())
    }

    fn emit_vertex(&mut self, site: Site) -> Checked<Expression> {
        let ([position], rest) = self.leading(site)?;
        let position = self.value_of(position, Type::VEC4, "the position")?;
        let arguments = self.arguments(rest)?;
        let values = arguments
            .iter()
            .map(|argument| self.lower.typed(*argument))
            .collect::<Result<Vec<_>, _>>()?;
        let tuple = self.lower.tuple(&values.iter().map(|value| value.ty).collect::<Vec<_>>());
        let mut next = match self.catalog.singletons.get(&Singleton::Emitted(tuple)) {
            Some(&first) => first,
            None => {
                let (first, mut side) =
                    (Id::new(self.lower.module.globals.len()), Side::outputs(None));
                for (index, (value, argument)) in values.iter().zip(&arguments).enumerate() {
                    let name = self.output_name(index);
                    self.declare_varying(
                        &mut side,
                        name,
                        value.ty,
                        Qualifiers::default(),
                        argument.form,
                    )?;
                }
                *self.catalog.singletons.entry(Singleton::Emitted(tuple)).or_insert(first)
            }
        };
        self.note_emit(tuple, self.span(site.form))?;
        self.note_passed(site.form, rest);
        self.built_in_output(BuiltIn::Position, position);
        values.into_iter().for_each(|value| self.write_varying(&mut next, value, None));
        // Counted even where it is not guarded, for the sake of the calls that are.
        let counter = self.linked_value(Singleton::VerticesLeft, "vertices-left", Type::UINT);
        let left = self.lower.raw(Op::Load, Type::UINT, &[counter]);
        let room = self.lower.guarded.then(|| self.lower.against(Op::NotEqual, left, 0));
        self.lower.guard(room, Type::VOID, |lower| {
            let fewer = lower.against(Op::Subtract, left, 1);
            lower.raw(Op::Store, Type::VOID, &[counter, fewer.value]);
            lower.raw(Op::EmitVertex, Type::VOID, &[]).value
        });
        Ok(Expression::NOTHING)
    }

    fn set_levels(&mut self, site: Site) -> Checked<Expression> {
        let ([outer], inner) = self.with_optional(site, site.rest)?;
        let (outer, inner) =
            (self.levels(outer, 4)?, inner.map_or(Ok(Vec::new()), |inner| self.levels(inner, 2))?);
        self.store_levels([&outer, &inner]);
        let span = self.span(site.form);
        self.context.uses.set_levels([outer.len(), inner.len()], span);
        self.context.uses.collective = true;
        Ok(Expression::NOTHING)
    }

    fn levels(&mut self, form: Form, most: u32) -> Checked<Vec<Typed>> {
        let argument = self.single(form)?;
        let count = argument.ty().map_or(1, |ty| ty.rows().clamp(1, most));
        let levels = self
            .lower
            .expect(argument, Type::vector(Scalar::Float, count), |_| "the levels".to_owned())?;
        Ok((0..count).map(|index| self.lower.component(levels, index)).collect())
    }

    /// Stores the outer and the inner levels, and zero for those not given.
    pub(in crate::check) fn store_levels(&mut self, levels: [&[Typed]; 2]) {
        for (given, (built_in, count)) in levels
            .into_iter()
            .zip([(BuiltIn::TessellationLevelOuter, 4), (BuiltIn::TessellationLevelInner, 2)])
        {
            let mut parts = given.to_vec();
            parts.resize(count as usize, self.lower.zero(Type::FLOAT));
            let ty = self.lower.array(Type::FLOAT, Some(count));
            let array = self.lower.assemble(ty, &parts);
            self.built_in_output(built_in, array);
        }
    }

    fn interpolate(&mut self, site: Site, op: Op) -> Checked<Expression> {
        let ([input], extra) = self.with_optional(site, site.rest)?;
        let place = self.whole(input, Use::Read(Want::One))?;
        let extra = match (op, extra) {
            (Op::InterpolateAtCentroid, None) => None,
            (Op::InterpolateAtOffset, Some(offset)) => {
                Some(self.value_of(offset, Type::VEC2, "the offset")?)
            }
            (Op::InterpolateAtSample, Some(sample)) => {
                let sample = self.single(sample)?;
                Some(self.integers(sample, 1, "the sample")?)
            }
            _ => return Err(self.wrongly_written(site).into()),
        };
        let has_floats =
            self.place_type(place).has(Scalar::Float) && self.place_type(place).columns() == 1;
        let interpolated =
            if has_floats { self.interpolated_place(place, op, extra) } else { None };
        let Some(interpolated) = interpolated else {
            let message = format!(
                "`{}` takes an input of the fragment shader, and this is none",
                site.row.name
            );
            let help = "give it an input, a `:float` or a vector of those, that has not been assigned, or a part of one";
            return Err(self.fault(input, message).help(help).into());
        };
        Ok(self.read_place(interpolated, input)?.into())
    }

    /// The same part of an input, interpolated by `op`. A GPU interpolates whole vectors at constant
    /// indexes, so components and other indexes are taken afterwards.
    fn interpolated_place(
        &mut self,
        place: Id<Place>,
        op: Op,
        extra: Option<Typed>,
    ) -> Option<Id<Place>> {
        let mut part = self.code.places[place];
        match &mut part.kind {
            PlaceKind::Part { base, .. } | PlaceKind::Swizzle { base, .. }
                if self.place_type(*base).is_vector() || self.input_path(place).is_none() =>
            {
                *base = self.interpolated_place(*base, op, extra)?;
                Some(self.code.places.push(part))
            }
            _ => {
                let value = self.interpolated_value(place, op, extra)?;
                Some(self.value_place(value))
            }
        }
    }

    /// All the floats of a part of an input, interpolated. Its other numbers, which are not read, are zero.
    fn interpolated_value(
        &mut self,
        place: Id<Place>,
        op: Op,
        extra: Option<Typed>,
    ) -> Option<Typed> {
        let (ty, (global, indexes)) = (self.place_type(place), self.input_path(place)?);
        if ty.columns() != 1 {
            let count = self.types().part_count(ty)?;
            let parts = (0..count).map(|position| {
                let part = self.fixed_part(place, position);
                self.interpolated_value(part, op, extra)
            });
            let parts = parts.collect::<Option<Vec<_>>>()?;
            return Some(self.lower.assemble(ty, &parts));
        }
        if !ty.has(Scalar::Float) {
            return Some(self.lower.zero(ty));
        }
        let mut pointer = Value::global(global);
        if !indexes.is_empty() {
            let path = [&[pointer], &indexes[..]].concat();
            pointer = self.lower.raw(Op::Access, ty.pointer(Space::Input), &path).value;
        }
        let operands: Vec<Value> =
            [pointer].into_iter().chain(extra.map(|extra| extra.value)).collect();
        Some(self.lower.raw(op, ty, &operands))
    }

    /// The global that holds a part of a fragment shader's input, and the indexes into that.
    fn input_path(&self, place: Id<Place>) -> Option<(Id<Global>, Vec<Value>)> {
        match self.code.places[place].kind {
            PlaceKind::Variable(variable) => {
                let variable = &self.code.variables[variable];
                Some((variable.input.filter(|_| !variable.assigned)?, Vec::new()))
            }
            PlaceKind::Part { base, index, .. } => {
                let ((global, mut indexes), whole) =
                    (self.input_path(base)?, self.place_type(base));
                let parts = self.types().parts(whole);
                let position = usize::try_from(self.lower.known_integer(index)?)
                    .ok()
                    .filter(|position| *position < parts.len())?;
                if !self.is_split(whole) {
                    indexes.push(index.value);
                    return Some((global, indexes));
                }
                let before: usize =
                    parts[..position].iter().map(|part| self.global_count(*part)).sum();
                Some((Id::new(global.index() + before), indexes))
            }
            _ => None,
        }
    }
}
