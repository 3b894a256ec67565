//! Calls the built-ins whose signatures have keywords and places.

use clsl_base::{CollectVec, Fault, Id, known};
use clsl_ir::ir::{BuiltIn, Op, Role, Value, ValueKind};
use clsl_ir::types::Space;
use clsl_types::Access;

use super::form::{Located, Use};
use super::place::{Place, PlaceKind};
use super::special::Site;
use crate::builtins::intrinsic::{Action, Application, Caller, Intrinsic, Limits, MOST_PARAMETERS};
use crate::builtins::intrinsic::{Gives, Memory, Parameter, Passing, Requirement, Takes};
use crate::builtins::{self, Row};
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Absence, Argument, Expression, Handle, Lower, Single, Typed, Want};
use crate::syntax::{Form, List, Literal};
use crate::types::{Scalar, Type};

impl<'a> Caller<'a> for Checker<'a> {
    fn lower(&mut self) -> &mut Lower<'a> {
        &mut self.lower
    }

    fn input(&mut self, built_in: BuiltIn, ty: Type) -> Typed {
        self.built_in_input(built_in, ty)
    }

    fn finish(&mut self, call: &Application, op: Op, operands: &[Typed]) -> Typed {
        self.operation(op, call.row, call.form, call.result, operands)
    }
}

impl Checker<'_> {
    pub(super) fn call_intrinsic(
        &mut self,
        site: Site,
        intrinsic: &Intrinsic,
        usage: Use,
    ) -> Checked<Located> {
        self.restrict(intrinsic.stages, site.row, site.form);
        if matches!(intrinsic.action, Action::TexelPlace) && usage != Use::Assign {
            return Err(self.only_for_atomics(site.form).into());
        }
        let mut call = Application {
            row: site.row,
            parameters: intrinsic.parameters,
            form: site.form,
            forms: [None; MOST_PARAMETERS],
            written: [None; MOST_PARAMETERS],
            values: [None; MOST_PARAMETERS],
            rest: List::default(),
            t: Type::VOID,
            handle: Handle::NONE,
            combiner: None,
            result: Type::VOID,
        };
        let positional = self.match_forms(site, &mut call)?;
        let place = self.bind_positional(&mut call, positional)?;
        if positional < call.parameters.len() {
            self.bind_keywords(&mut call, positional)?;
        }
        self.context.uses.memory_writes += u32::from(intrinsic.writes_memory());
        call.result = if intrinsic.gives == Gives::RayHit {
            self.ray_hit_type()
        } else {
            intrinsic.gives.ty(&call)
        };
        self.perform(intrinsic.action, &call, place)
    }

    /// Performs an intrinsic's action. `place` is the first argument, if that is a place.
    fn perform(
        &mut self,
        action: Action,
        call: &Application,
        place: Option<Id<Place>>,
    ) -> Checked<Located> {
        let value = match action {
            Action::With(build, _) => build(self, call)?,
            Action::Input(built_in) => {
                if built_in == BuiltIn::DrawIndex {
                    self.context.uses.mesh.draw_index = Some(self.span(call.form));
                }
                self.built_in_input(built_in, call.result)
            }
            Action::Output(built_in, length) => {
                return self.output(call, built_in, length).map(Located::Place);
            }
            Action::OnPlace(op) => self.on_place(call, op, place.ok_or(Stop::Silent)?),
            Action::Interpolate(op) => self.interpolate(call, op, place.ok_or(Stop::Silent)?)?,
            Action::Tile(op) => self.tile(call, op, place.ok_or(Stop::Silent)?)?,
            Action::TexelPlace => return Ok(Located::Place(self.texel_place(call))),
            Action::InputPosition => self.input_position(call)?,
            Action::WorkgroupSize => self.workgroup_size(),
            Action::Discard => {
                self.context.uses.other_effects += 1;
                self.lower.statement(Op::Discard, &[]);
                return Ok(Expression::Nothing(Absence::Discarded).into());
            }
            Action::EmitVertex => self.emit_vertex(call).map(|()| Typed::NOTHING)?,
            Action::SetTessellationLevels => {
                self.set_levels(call);
                Typed::NOTHING
            }
            Action::Mesh(step) => return self.mesh_step(step, call).map(Located::from),
            Action::Ray(action) => self.on_rays(action, call, place)?,
            Action::DebugFormat => self.debug_format(call).map(|()| Typed::NOTHING)?,
        };
        Ok(if call.result == Type::VOID { Expression::NOTHING.into() } else { value.into() })
    }

    /// Matches the call's forms to the parameters. Returns the number of positional parameters.
    fn match_forms(&self, site: Site, call: &mut Application) -> Result<usize, Fault> {
        let mut rest = site.rest;
        let mut positional = 0;
        for parameter in call.parameters {
            match parameter.passing {
                Passing::Required if rest.is_empty() => return Err(self.wrongly_written(site)),
                Passing::Key(_) => break,
                Passing::OptionalOrKey(_) if rest.len() > 1 => break,
                Passing::Rest => call.rest = std::mem::take(&mut rest),
                Passing::Required
                | Passing::Optional
                | Passing::Defaulted(_)
                | Passing::OptionalOrKey(_) => {
                    if let Some((form, after)) = rest.split_first() {
                        call.forms[positional] = Some(form);
                        rest = after;
                    }
                }
            }
            positional += 1;
        }
        match &call.parameters[positional..] {
            _ if rest.is_empty() => {}
            [] => return Err(self.wrongly_written(site)),
            keyed => self.match_keys(
                rest,
                &["`", site.row.name, "`"].concat(),
                &mut call.forms[positional..positional + keyed.len()],
                &|index, key| keyed[index].key() == Some(key),
                &|index| keyed[index].key().map_or("", known::name).to_owned(),
            )?,
        }
        Ok(positional)
    }

    /// Evaluates and fits the first `count` arguments. Gives the place among them, if there is one.
    fn bind_positional(
        &mut self,
        call: &mut Application,
        count: usize,
    ) -> Checked<Option<Id<Place>>> {
        let mut place = None;
        for position in 0..count {
            let parameter = &call.parameters[position];
            match (call.forms[position], parameter.takes, parameter.passing) {
                (Some(form), Takes::Place(memory), _) => {
                    let found = self.place_argument(call.row, memory, form)?;
                    if call.t == Type::VOID {
                        call.t = self.place_type(found);
                    }
                    place = Some(found);
                }
                (Some(form), Takes::Combiner, _) => {
                    call.combiner = Some(self.combiner(call.row, form)?)
                }
                (Some(form), Takes::CooperativeType, _) => call.t = self.matrix_type(form)?,
                (Some(form), Takes::Keyword(names), _) => {
                    call.written[position] =
                        Some(self.keyword_argument(form, names, parameter.role)?);
                }
                (Some(_), Takes::Text | Takes::Shader, _) => {}
                (Some(form), ..) => call.written[position] = Some(self.single(form)?),
                (None, _, Passing::Defaulted(integer)) => {
                    let single = Single::Literal(Literal::Integer(integer));
                    call.written[position] = Some(Argument { single, form: call.form });
                }
                (None, ..) => {}
            }
            self.fit_argument(call, position)?;
        }
        Ok(place)
    }

    /// Evaluates the arguments from `first` on in the order that they are written, and fits them.
    fn bind_keywords(&mut self, call: &mut Application, first: usize) -> Checked<()> {
        let mut computed = [None; MOST_PARAMETERS];
        for (position, parameter) in call.parameters.iter().enumerate().skip(first) {
            let Some(form) = call.forms[position] else { continue };
            call.written[position] = match parameter.takes {
                Takes::Constants(_, limits) => Some(self.constant(form, limits.subject)?),
                Takes::Keyword(names) => {
                    Some(self.keyword_argument(form, names, parameter.role)?)
                }
                Takes::Function | Takes::Shader => continue,
                Takes::Switch => {
                    let key = parameter.key().map_or(parameter.role, known::name);
                    let is_on = self.switch_option(Some(form), key)?;
                    Some(Argument::of(self.lower.truth(is_on), form))
                }
                _ => {
                    computed[position] = Some(form);
                    continue;
                }
            };
        }
        if computed != [None; MOST_PARAMETERS] {
            self.evaluate_in_order(&computed, &mut call.written)?;
        }
        for position in first..call.parameters.len() {
            self.fit_argument(call, position)?;
        }
        Ok(())
    }

    /// Gives an evaluated argument the type that its parameter takes.
    fn fit_argument(&mut self, call: &mut Application, position: usize) -> Checked<()> {
        let Parameter { role, takes, objection, .. } = call.parameters[position];
        let handle = call.handle;
        if let Some(objection) = objection
            && let Some(fault) = objection(&self.lower, handle, call.form, call.forms[position])
        {
            return Err(fault.into());
        }
        let Some(argument) = call.written[position] else { return Ok(()) };
        let expect = |lower: &mut Lower, ty| lower.expect(argument, ty, |_| role.to_owned());
        let value = match takes {
            Takes::Is(ty) => expect(&mut self.lower, ty)?,
            Takes::T => expect(&mut self.lower, call.t)?,
            Takes::Texel => expect(&mut self.lower, handle.texel)?,
            Takes::Sampler => {
                let compares = builtins::sampler_compares(&self.lower, call, argument)?;
                expect(&mut self.lower, Type::sampler(compares))?
            }
            Takes::Floats(width) => {
                expect(&mut self.lower, Type::vector(Scalar::Float, width.of(handle)))?
            }
            Takes::FloatsUpTo(most) => {
                let count = argument.ty().map_or(1, |ty| ty.rows().clamp(1, most));
                expect(&mut self.lower, Type::vector(Scalar::Float, count))?
            }
            Takes::Integers(width) => self.integers(argument, width.of(handle), role)?,
            Takes::Constants(width, limits) => {
                let integers = self.integers(argument, width.of(handle), role)?;
                self.check_limits(integers, argument.form, limits)?
            }
            Takes::RayHit => {
                let ty = self.ray_hit_type();
                expect(&mut self.lower, ty)?
            }
            Takes::Index => self.index(argument)?,
            Takes::Handle(requirements, access) => {
                call.handle = self.handle_argument(call.row, argument, requirements)?;
                self.check_access(call.row, call.handle, argument.form, access)?;
                call.handle.pointer
            }
            Takes::Any(bound) => {
                let value = self.lower.typed(argument)?;
                if !(bound.holds)(value.ty) {
                    return Err(self
                        .cannot_take(call.row, value, argument.form)
                        .help(bound.help)
                        .into());
                }
                value
            }
            Takes::Combined => self.combined(call.combiner.ok_or(Stop::Silent)?, argument)?,
            Takes::Switch
            | Takes::Keyword(_)
            | Takes::CooperativeType
            | Takes::Place(_)
            | Takes::Combiner
            | Takes::Text
            | Takes::Function
            | Takes::Shader
            | Takes::Values => self.lower.typed(argument)?,
        };
        if call.t == Type::VOID {
            call.t = value.ty;
        }
        call.values[position] = Some(value);
        Ok(())
    }

    /// The index in `names` of the keyword at `form`. `what` names the argument in errors, such as "an order".
    fn keyword_argument(
        &mut self,
        form: Form,
        names: &[&str],
        what: &str,
    ) -> Result<Argument, Fault> {
        let name =
            self.forms().symbol(form).and_then(|symbol| self.lower.module.names.keyword(symbol));
        match names.iter().position(|known| Some(*known) == name) {
            Some(position) => {
                Ok(Argument::of(self.lower.constant(Type::UINT, position as u32), form))
            }
            None => Err(self.unknown_keyword(
                form,
                what,
                names.iter().map(|name| format!(":{name}")).collect_vec(),
            )),
        }
    }

    /// Fits `count` integers of any type, and gives them as `:int` values.
    fn integers(&mut self, argument: Argument, count: u32, role: &str) -> Result<Typed, Fault> {
        let own = argument.ty().filter(|ty| ty.component().is_integer() && ty.rows() == count);
        let ty = own.unwrap_or(Type::vector(Scalar::Int, count));
        let typed = self.lower.expect(argument, ty, |_| role.to_owned())?;
        let words = self.lower.in_32_bits(typed);
        Ok(self.lower.reinterpret(words, Scalar::Int))
    }

    fn check_limits(
        &mut self,
        integers: Typed,
        form: Form,
        limits: &Limits,
    ) -> Result<Typed, Fault> {
        for index in 0..integers.ty.rows() {
            let component = self.lower.component(integers, index);
            if !self
                .lower
                .known_integer(component)
                .is_some_and(|known| limits.range.contains(&known))
            {
                return Err(self.fault(form, limits.message).help(limits.help));
            }
        }
        Ok(integers)
    }

    #[cold]
    fn cannot_take(&self, row: &Row, value: Typed, form: Form) -> Fault {
        self.fault(form, format!("`{}` cannot take {}", row.name, self.lower.spell(value.ty)))
    }

    fn handle_argument(
        &mut self,
        row: &Row,
        argument: Argument,
        requirements: &[Requirement],
    ) -> Result<Handle, Fault> {
        let pointer = self.lower.typed(argument)?;
        let Some(handle) = Handle::new(pointer) else {
            let help = "its first argument is a texture or an image, declared after `&uniform`, as in `(picture :sampler2d)`";
            return Err(self.cannot_take(row, pointer, argument.form).help(help));
        };
        if handle.is_subpass_input && !requirements.iter().any(|one| one.takes_subpass_inputs) {
            return Err(self
                .cannot_take(row, pointer, argument.form)
                .help("read a subpass input with `subpass-load`"));
        }
        for requirement in requirements {
            if !(requirement.holds)(handle) {
                let fault = match requirement.message {
                    Some(message) => self.fault(argument.form, message),
                    None => self.cannot_take(row, pointer, argument.form),
                };
                return Err(fault.help(requirement.help));
            }
        }
        Ok(handle)
    }

    /// Refuses an image whose declaration forbids what the built-in does with its texels.
    fn check_access(
        &self,
        row: &Row,
        handle: Handle,
        form: Form,
        needed: Option<Access>,
    ) -> Result<(), Fault> {
        if let Some(needed) = needed
            && let ValueKind::Global(global) =
                self.lower.builder.function.pointer_root(handle.pointer.value).kind()
            && let Role::Handle(_, access) = self.lower.module.globals[global].role
            && ![needed, Access::ReadWrite].contains(&access)
        {
            let message = format!(
                "`{}` has `:access :{}`, so `{}` cannot take it",
                self.lower.brief(form),
                access.name(),
                row.name
            );
            return Err(self.fault(form, message).help("declare it with `:access :read-write`"));
        }
        Ok(())
    }

    /// The row of the function that `form` names, if a subgroup can combine values with it.
    fn combiner(&self, row: &Row, form: Form) -> Checked<&'static Row> {
        match self.row_of(self.designated(form)?) {
            Some(combiner) if combiner.combines().is_some() => Ok(combiner),
            _ => Err(builtins::not_a_combiner(&self.lower, row, form).into()),
        }
    }

    fn combined(&mut self, combiner: &Row, argument: Argument) -> Result<Typed, Fault> {
        let value = self.lower.typed(argument)?;
        match combiner.combines() {
            Some((_, types)) if types.contains(value.ty) => Ok(value),
            _ => Err(builtins::not_combinable(&self.lower, combiner, value.ty, argument.form)),
        }
    }

    fn place_argument(&mut self, row: &Row, memory: Memory, form: Form) -> Checked<Id<Place>> {
        match memory {
            Memory::Atomic => self.atomic_place(row, form),
            Memory::Payload => self.payload_place(form),
            Memory::Shared => self.shared_place(row, form),
            Memory::Tiles(access) => self.tiled_array(row, form, access),
            // Whether the place is an input is checked later, when its path is followed.
            Memory::Input => self.whole(form, Use::Read(Want::One)),
        }
    }

    fn shared_place(&mut self, row: &Row, form: Form) -> Checked<Id<Place>> {
        let place = self.whole(form, Use::Read(Want::One))?;
        if self.space_of(place) == Some(Space::Workgroup)
            && matches!(self.code.places[place].kind, PlaceKind::Global(_) | PlaceKind::Part { .. })
        {
            return Ok(place);
        }
        let message =
            format!("`{}` reads a shared variable, or an element or a slot of one", row.name);
        let help = "store the value in a variable declared after `&shared`, and name that";
        Err(self.fault(form, message).help(help).into())
    }

    fn atomic_place(&mut self, row: &Row, form: Form) -> Checked<Id<Place>> {
        let Located::Place(place) = self.locate(form, Use::Assign)? else {
            return Err(self.not_a_place(form).into());
        };
        let Place { ty, kind, .. } = self.code.places[place];
        if matches!(kind, PlaceKind::Texel { .. }) {
            self.check_atomic_type(row, ty, form)?;
            return Ok(place);
        }
        self.check_writable(place, form)?;
        let name = row.name;
        if !matches!(self.space_of(place), Some(Space::Storage | Space::Device | Space::Workgroup))
            || matches!(kind, PlaceKind::Byte { .. })
        {
            let message = format!(
                "`{name}` changes a whole integer of a storage buffer or a shared variable"
            );
            let help = "no other invocation sees a variable: change it with `incf` or `setf`";
            return Err(self.fault(form, message).help(help).into());
        }
        self.check_atomic_type(row, ty, form)?;
        Ok(place)
    }

    fn check_atomic_type(&self, row: &Row, ty: Type, form: Form) -> Result<(), Fault> {
        let takes_floats = [Op::AtomicAdd, Op::AtomicSubtract, Op::AtomicExchange]
            .into_iter()
            .any(|op| row.builds(op));
        if ty.is_integer() && ty.width() >= 32 || takes_floats && ty == Type::FLOAT {
            return Ok(());
        }
        let floats = if takes_floats { ", or a `:float`" } else { "" };
        let message = format!(
            "`{}` changes an integer of 32 or 64 bits{floats}, and this is {}",
            row.name,
            self.lower.spell(ty)
        );
        let help = match ty.is_integer() {
            true => "keep the number in an `:int` or a `:uint`",
            false => "keep the number as an integer, in fixed point if need be",
        };
        Err(self.fault(form, message).help(help))
    }

    /// The address space of the global, or of the memory behind a pointer, that contains a place.
    pub(super) fn space_of(&self, place: Id<Place>) -> Option<Space> {
        match self.root(place) {
            PlaceKind::Global(global) => Some(self.lower.module.globals[global].space()),
            PlaceKind::Pointee { .. } | PlaceKind::Elements { .. } => Some(Space::Device),
            _ => None,
        }
    }

    fn on_place(&mut self, call: &Application, mut op: Op, place: Id<Place>) -> Typed {
        let mut values: [Value; 2] = [call.value(1).value, call.value(2).value];
        // No API has an atomic subtraction of floats.
        if op == Op::AtomicSubtract && call.result == Type::FLOAT {
            (op, values[0]) = (Op::AtomicAdd, self.lower.unary(Op::Negate, call.value(1)).value);
        }
        let values = &values[..call.parameters.len() - 1];
        self.context.uses.collective |= op.is_collective();
        let PlaceKind::Texel { operands, guard } = self.code.places[place].kind else {
            return self.through_pointer(place, op, call.result, values);
        };
        let operands = [&operands, values].concat();
        self.lower.guard(guard, call.result, |lower| {
            lower.raw(op.on_texel(), call.result, &operands).value
        })
    }

    fn texel_place(&mut self, call: &Application) -> Id<Place> {
        let (handle, texel, sample) = (call.handle, call.value(1), call.key(known::KEY_SAMPLE));
        let loaded = self.lower.unary(Op::Load, handle.pointer);
        let guard = self.lower.has_texel(handle, [loaded, texel], None, sample);
        let sample = sample.unwrap_or_else(|| self.lower.zero(Type::INT));
        let operands = [handle.pointer.value, texel.value, sample.value];
        self.new_place(call.result, PlaceKind::Texel { operands, guard })
    }

    #[cold]
    pub(super) fn only_for_atomics(&self, form: Form) -> Fault {
        self.fault(form, "`image-texel` names a place for an atomic only")
            .help("read a texel with `image-load`, and write it with `image-store`")
    }
}
