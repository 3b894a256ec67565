//! The built-ins of particular stages: inputs, outputs, emitted vertices, tessellation levels and interpolation.

use clsl_base::{CollectVec, Id};

use clsl_ir::ir::{BuiltIn, Global, Interface, Op, Role, Slot, Value};
use clsl_ir::types::{Keywords, Space};

use super::place::{Place, PlaceKind};

use crate::builtins::intrinsic::Application;
use crate::check::{Checked, Checker, Singleton};
use crate::interface::{Cursor, Side, globals_before, is_split};
use crate::lower::{Argument, Typed};

use crate::types::{Scalar, Type};

impl Checker<'_> {
    pub(super) fn workgroup_size(&mut self) -> Typed {
        let size = self.linked_value(Singleton::WorkgroupSize, "workgroup-size", Type::UVEC3);
        self.lower.raw(Op::Load, Type::UVEC3, &[size])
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
    pub(super) fn output(
        &mut self,
        call: &Application,
        built_in: BuiltIn,
        length: Option<u32>,
    ) -> Checked<Id<Place>> {
        if built_in == BuiltIn::FragmentDepth {
            self.context.uses.depth = Some(self.span(call.form));
        }
        let ty = if length.is_some() { self.lower.array(call.result, length) } else { call.result };
        let global = self.output_global(built_in, ty);
        let whole = self.global_place(global);
        match call.written[0] {
            Some(index) => self.element(whole, index),
            None if ty.is_array() => Ok(self.fixed_part(whole, 0)),
            None => Ok(whole),
        }
    }

    fn built_in_output(&mut self, built_in: BuiltIn, value: Typed) {
        let global = self.output_global(built_in, value.ty);
        self.lower.raw(Op::Store, Type::VOID, &[Value::global(global), value.value]);
    }

    /// The pointer to a variable whose initial value linking sets, for the shader that the code is linked into.
    pub(super) fn linked_value(&mut self, singleton: Singleton, name: &str, ty: Type) -> Value {
        let zero = self.lower.module.constants.zero(ty.ir());
        Value::global(self.singleton(singleton, name, ty, Role::Private(zero)))
    }

    pub(super) fn input_position(&mut self, call: &Application) -> Checked<Typed> {
        let (index, span) = (call.value(0), self.span(call.form_at(0)));
        if let Some(index) =
            call.written[0].and_then(Argument::literal).and(self.lower.known_integer(index))
        {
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
        self.read_place(place, call.form)
    }

    pub(super) fn emit_vertex(&mut self, call: &Application) -> Checked<()> {
        let (position, rest) = (call.value(0), call.rest);
        let arguments = self.arguments(rest)?;
        let values = arguments
            .iter()
            .map(|argument| self.lower.typed(*argument))
            .collect::<Result<Vec<_>, _>>()?;
        let tuple = self.lower.tuple(&values.iter().map(|value| value.ty).collect_vec());
        let first = match self.catalog.singletons.get(&Singleton::Emitted(tuple)) {
            Some(&first) => first,
            None => {
                let (first, mut side) =
                    (Id::new(self.lower.module.globals.len()), Side::outputs(None));
                for (index, (value, argument)) in values.iter().zip(&arguments).enumerate() {
                    side.declare_output(&mut self.lower, index, value.ty, argument.form)?;
                }
                *self.catalog.singletons.get_or_insert(Singleton::Emitted(tuple), first)
            }
        };
        self.note_emit(tuple, self.span(call.form))?;
        self.note_passed(call.form, rest);
        self.built_in_output(BuiltIn::Position, position);
        let mut next = Cursor(first);
        for value in values {
            next.write(&mut self.lower, value, None);
        }
        // Vertices are counted even in unguarded code, because guarded calls elsewhere read the count.
        let counter = self.linked_value(Singleton::VerticesLeft, "vertices-left", Type::UINT);
        let left = self.lower.raw(Op::Load, Type::UINT, &[counter]);
        let room = self.lower.guarded.then(|| self.lower.against(Op::NotEqual, left, 0));
        self.lower.guard(room, Type::VOID, |lower| {
            let fewer = lower.against(Op::Subtract, left, 1);
            lower.raw(Op::Store, Type::VOID, &[counter, fewer.value]);
            lower.raw(Op::EmitVertex, Type::VOID, &[]).value
        });
        Ok(())
    }

    pub(super) fn set_levels(&mut self, call: &Application) {
        let mut levels = [Vec::new(), Vec::new()];
        for (components, given) in levels.iter_mut().zip(call.values) {
            let Some(given) = given else { continue };
            for index in 0..given.ty.rows() {
                components.push(self.lower.component(given, index));
            }
        }
        let [outer, inner] = &levels;
        self.store_levels([outer, inner]);
        let span = self.span(call.form);
        self.context.uses.set_levels([outer.len(), inner.len()], span);
        self.context.uses.collective = true;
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

    pub(super) fn interpolate(
        &mut self,
        call: &Application,
        op: Op,
        place: Id<Place>,
    ) -> Checked<Typed> {
        let (input, extra) = (call.form_at(0), call.values[1]);
        let has_floats =
            self.place_type(place).has(Scalar::Float) && self.place_type(place).columns() == 1;
        let interpolated =
            if has_floats { self.interpolated_place(place, op, extra) } else { None };
        let Some(interpolated) = interpolated else {
            let message = format!(
                "`{}` takes an input of the fragment shader, and this is none",
                call.row.name
            );
            let help = "give it an input, a `:float` or a vector of those, that has not been assigned, or a part of one";
            return Err(self.fault(input, message).help(help).into());
        };
        self.read_place(interpolated, input)
    }

    /// The part of an input that `place` names, interpolated by `op`. A GPU interpolates only whole vectors at
    /// constant indices, so components and computed indices are selected afterwards.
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

    /// Interpolates all the floats in a part of an input. Any other numbers in it are never read,
    /// and are set to zero.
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
        let (own, ty) = (ty, ty.widened());
        if !ty.has(Scalar::Float) {
            return Some(self.lower.zero(own));
        }
        let mut pointer = Value::global(global);
        if !indexes.is_empty() {
            let path = [&[pointer], &indexes[..]].concat();
            pointer = self.lower.raw(Op::Access, ty.pointer(Space::Input), &path).value;
        }
        let operands: Vec<Value> =
            [pointer].into_iter().chain(extra.map(|extra| extra.value)).collect_vec();
        let floats = self.lower.raw(op, ty, &operands);
        Some(self.lower.resize(floats, own))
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
                if !is_split(self.types(), whole) {
                    indexes.push(index.value);
                    return Some((global, indexes));
                }
                let before = globals_before(self.types(), whole, position);
                self.types()
                    .has_part(whole, position)
                    .then(|| (Id::new(global.index() + before), indexes))
            }
            _ => None,
        }
    }
}
