//! The forms that name a part of a vector, a matrix, an array, a struct or an integer.

use clsl_base::{Fault, Id, Span, words};
use clsl_ir::ir::{Op, Value};
use clsl_ir::types::Layout;

use super::form::{Located, Use};
use super::place::{Place, PlaceKind};
use super::special::Site;
use super::{Declarations, Meaning};
use crate::builtins::{self, Accessor};
use crate::check::{BufferCount, Checked, Checker, Uniform};
use crate::lower::{Argument, Expression, Single, Typed, Want};
use crate::syntax::{Datum, Form, List, Node};
use crate::types::{Scalar, Type};

impl Checker<'_> {
    /// Evaluates `form` as a place. A form that only gives a value becomes a read-only place.
    pub(super) fn whole(&mut self, form: Form, usage: Use) -> Checked<Id<Place>> {
        match self.locate(form, if usage == Use::Assign { usage } else { Use::Read(Want::One) })? {
            Located::Place(place) => Ok(place),
            Located::Values(values) => {
                let value = self.lower.typed(self.first_value(values, form)?)?;
                Ok(self.value_place(value))
            }
        }
    }

    pub(super) fn accessor(
        &mut self,
        site: Site,
        accessor: Accessor,
        usage: Use,
    ) -> Checked<Id<Place>> {
        if let Accessor::Component(component) = accessor {
            let [vector] = self.operands(site)?;
            let base = self.whole(vector, usage)?;
            return self.components(site, base, &[component]);
        }
        if accessor == Accessor::Letters {
            let [vector] = self.operands(site)?;
            let (components, count) = builtins::swizzle(self.head_name(site)).unwrap_or_default();
            let base = self.whole(vector, usage)?;
            return self.components(site, base, &components[..count]);
        }
        if accessor == Accessor::Deref {
            return self.deref(site);
        }
        if accessor == Accessor::Aref {
            let ([whole, _], _) = self.leading(site)?;
            let base = self.whole(whole, usage);
            // After a fault the other indexes are still checked.
            let part = |base, index| self.aref(base, whole, index, usage);
            return site.rest.skip(1).iter().fold(base, part);
        }
        let [whole, selector] = self.operands(site)?;
        let base = self.whole(whole, usage);
        match accessor {
            Accessor::SlotValue => {
                let name =
                    self.forms().quoted(selector).ok_or_else(|| self.wrongly_written(site))?;
                let (place, absence) = self.slot_place(base?, whole, name)?;
                if let (Some(test), Some(slot)) = (absence, self.forms().symbol(name)) {
                    self.use_absent(slot, site.form, test);
                }
                Ok(place)
            }
            _ => {
                let base = base?;
                let (components, count) = self.swizzle_letters(selector)?;
                self.components(site, base, &components[..count])
            }
        }
    }

    fn swizzle_letters(&self, form: Form) -> Result<([u8; 4], usize), Fault> {
        let letters =
            self.forms().symbol(form).and_then(|symbol| self.lower.module.names.keyword(symbol));
        letters.and_then(builtins::swizzle).ok_or_else(|| {
            self.fault(form, format!("`{}` names no components", self.lower.brief(form)))
                .help("write a keyword of one to four of x, y, z and w, or of r, g, b and a, as in `:zyx`")
        })
    }

    fn components(&mut self, site: Site, base: Id<Place>, components: &[u8]) -> Checked<Id<Place>> {
        let Place { ty, kind, .. } = self.code.places[base];
        if !ty.is_vector() || components.iter().any(|component| u32::from(*component) >= ty.rows())
        {
            return Err(self.no_such_component(site, ty).into());
        }
        let (base, inner) = match (kind, components) {
            (_, [only]) => return Ok(self.fixed_part(base, (*only).into())),
            (PlaceKind::Swizzle { base, components }, _) => (base, components),
            _ => (base, [0, 1, 2, 3]),
        };
        let ty = Type::vector(ty.scalar().unwrap_or(Scalar::Float), components.len() as u32);
        let components = std::array::from_fn(|at| {
            components.get(at).map_or(0, |component| inner[usize::from(*component)])
        });
        Ok(self.new_place(ty, PlaceKind::Swizzle { base, components }))
    }

    #[cold]
    fn no_such_component(&self, site: Site, ty: Type) -> Fault {
        let spelled = self.lower.spell(ty);
        if ty.is_vector() {
            let letters =
                words::join(["`x`", "`y`", "`z`"].into_iter().take(ty.rows() as usize), "and");
            return self
                .fault(site.form, format!("{spelled} has no such component"))
                .help(format!("it has {letters}"));
        }
        let help = match ty.scalar() {
            Some(Scalar::Complex | Scalar::DoubleComplex) => "write `realpart` or `imagpart`",
            Some(_) if ty.is_scalar() => {
                "use the scalar as it is, or make a vector of it, as in `(vec3 s)`"
            }
            _ if ty.is_struct() => "read a slot with its accessor, or with `slot-value`",
            _ => "read a column or an element with `aref`",
        };
        self.fault(
            site.form,
            format!("`{}` takes a vector, and this is {spelled}", self.head_name(site)),
        )
        .help(help)
    }

    pub(super) fn check_sequence(&self, ty: Type, form: Form, function: &str) -> Result<(), Fault> {
        if ty.is_array() || ty.rows() > 1 {
            return Ok(());
        }
        let help = if self.types().is_slice(ty) {
            "go through a slice with `reduce`, or with `loop` and `across`"
        } else if ty.is_address() {
            "read what a pointer reaches with `deref`, or make it a `(:slice type)`"
        } else if ty.is_struct() {
            "read a slot with its accessor, or with `slot-value`"
        } else {
            "make an array with `vector` or `make-array`"
        };
        Err(self
            .fault(
                form,
                format!(
                    "`{function}` takes an array, a vector or a matrix, and this is {}",
                    self.lower.spell(ty)
                ),
            )
            .help(help))
    }

    fn aref(
        &mut self,
        base: Checked<Id<Place>>,
        whole: Form,
        index: Form,
        usage: Use,
    ) -> Checked<Id<Place>> {
        let base = base.and_then(|base| self.through_slice(base, whole));
        let base = self.recover(base);
        // The sequence is evaluated before the index. If the index assigns the sequence's variable,
        // the old value is used.
        let before = match (base.map(|base| self.root(base)), self.forms().datum(index)) {
            (Some(PlaceKind::Variable(variable)), Datum::List(_) | Datum::Symbol(_))
                if usage != Use::Assign =>
            {
                Some((self.read_variable(variable), self.code.writes))
            }
            _ => None,
        };
        let index = self.single(index)?;
        let mut base = base.ok_or(crate::check::Stop::Silent)?;
        if let Some((value, _)) = before.filter(|(_, writes)| *writes != self.code.writes) {
            self.note_read(base);
            let root = self.value_place(value);
            base = self.rebased(base, root);
        }
        self.check_sequence(self.place_type(base), whole, "aref")?;
        self.element(base, index)
    }

    pub(super) fn element(&mut self, base: Id<Place>, index: Argument) -> Checked<Id<Place>> {
        let ty = self.place_type(base);
        let buffers = self.buffers_of(base);
        let count = self.types().part_count(ty).or(buffers.and_then(BufferCount::fixed));
        let (typed, written) = (self.index(index)?, index.form);
        if let (Single::Literal(_), Some(position)) =
            (index.single, self.lower.known_integer(typed))
            && !(0..count.map_or(1 << 31, i64::from)).contains(&position)
        {
            let help = count.map_or("an index runs from 0".to_owned(), |count| {
                format!("its indexes run from 0 to {}", count - 1)
            });
            return Err(self
                .fault(
                    index.form,
                    match buffers {
                        Some(_) => {
                            format!("this array of buffers has nothing at the index {position}")
                        }
                        None => {
                            format!("{} has nothing at the index {position}", self.lower.spell(ty))
                        }
                    },
                )
                .help(help)
                .into());
        }
        let bound = self
            .code
            .frame
            .counters
            .iter()
            .find(|(counter, _)| *counter == typed.value)
            .map(|(_, bound)| *bound);
        let index = self.lower.reinterpret(typed, Scalar::Uint);
        if buffers.is_some() || self.types().element(ty).is_handle() {
            return self.descriptor(base, index, written);
        }
        let is_inside = bound
            .or(self.lower.known_integer(index).map(|position| position + 1))
            .zip(count)
            .is_some_and(|(bound, count)| bound <= count.into());
        // A constant index is guarded even in unguarded code, since one out of range would make the module invalid.
        let is_guarded =
            self.lower.guarded || (count.is_some() && index.value.as_constant().is_some());
        let guard = (is_guarded && !is_inside).then(|| {
            let length = self.place_length(base);
            self.lower.is_below(index, length)
        });
        Ok(self.part_place(base, index, guard))
    }

    /// Converts an index of any integer type to `:int` or `:uint`. A value too large for 32 bits stays out of range.
    pub(super) fn index(&mut self, argument: Argument) -> Checked<Typed> {
        let typed = self.lower.typed(argument)?;
        match (typed.ty, argument.literal()) {
            (Type::INT | Type::UINT, _) => Ok(typed),
            (ty, Some(literal)) if ty.is_integer() => {
                Ok(self.lower.fit(literal, Type::UINT, argument.form)?)
            }
            (ty, None) if ty.is_integer() && self.lower.guarded => Ok(self.lower.in_32_bits(typed)),
            (ty, None) if ty.is_integer() => Ok(self.lower.wrap_to(typed, Scalar::Uint)),
            _ => Err(self.lower.mismatch(argument, Type::INT, "an index").into()),
        }
    }

    /// How many parts a sequence has, as a `:uint`.
    pub(super) fn place_length(&mut self, place: Id<Place>) -> Typed {
        match self.buffers_of(place) {
            Some(BufferCount::Fixed(count)) => return self.lower.constant(Type::UINT, count),
            Some(BufferCount::Specialized(count)) => return self.specialized_length(count),
            None => {}
        }
        if let Some(length) = self.usable_length(self.place_type(place)) {
            return length;
        }
        match (self.types().part_count(self.place_type(place)), self.root(place)) {
            (None, PlaceKind::Global(array))
                if self.catalog.specialized_lengths.contains_key(&array) =>
            {
                self.specialized_length(self.catalog.specialized_lengths[&array])
            }
            (None, PlaceKind::Elements { count, .. }) => {
                Typed { value: self.import(self.code.places[place].frame, count), ty: Type::UINT }
            }
            (None, PlaceKind::Global(buffer)) => {
                let length = match self.chosen_buffer(place) {
                    Some(index) => {
                        self.lower.raw(Op::ArrayLength, Type::UINT, &[Value::global(buffer), index])
                    }
                    None => self.lower.raw(Op::ArrayLength, Type::UINT, &[Value::global(buffer)]),
                };
                // A device treats an index as signed. Only an array of single bytes can be longer than `i32::MAX`.
                let element = self.types().element(self.place_type(place));
                match self.types().size(element, Layout::Std430) {
                    1 => self.lower.against(Op::Min, length, i32::MAX),
                    _ => length,
                }
            }
            (count, _) => self.lower.constant(Type::UINT, count.unwrap_or(0)),
        }
    }

    fn specialized_length(&mut self, count: Id<Uniform>) -> Typed {
        self.context.uses.read(count);
        self.lower.raw(Op::Load, Type::UINT, &[Value::global(self.catalog.uniforms[count].global)])
    }

    /// The place of a struct's slot, and the span of the slot's `:when` test if that test is false.
    fn slot_place(
        &mut self,
        base: Id<Place>,
        whole: Form,
        name: Form,
    ) -> Checked<(Id<Place>, Option<Span>)> {
        let ty = self.place_type(base);
        if !ty.is_struct() || self.types().is_slice(ty) {
            let help = match ty.is_address() {
                true => "read what a pointer reaches with `deref`",
                false => {
                    "read a vector with `x`, `y`, `z`, `w` or `swizzle`, and an array with `aref`"
                }
            };
            return Err(self
                .fault(
                    whole,
                    format!("only a struct has slots, and this is {}", self.lower.spell(ty)),
                )
                .help(help)
                .into());
        }
        let (members, symbol) = (self.types().members(ty), self.forms().symbol(name));
        let Some(position) = members.iter().position(|member| member.name == symbol) else {
            let (written, slots) = (
                self.lower.brief(name),
                members.iter().filter_map(|member| Some(self.name(member.name?))),
            );
            let listed = || {
                format!(
                    "it has {}",
                    words::join(slots.clone().take(20).map(|slot| format!("`{slot}`")), "and")
                )
            };
            let namesake = members
                .iter()
                .filter_map(|member| member.name)
                .find(|slot| self.name(*slot) == written);
            let help = match namesake {
                Some(slot) => self.definitions.advice_for(
                    &self.lower.module.names,
                    slot,
                    self.span(name).start,
                ),
                None => words::suggest(&written, slots.clone()).unwrap_or_else(listed),
            };
            return Err(self
                .fault(name, format!("{} has no slot `{written}`", self.lower.spell(ty)))
                .help(help)
                .into());
        };
        let absence = members[position].qualifiers.absence;
        Ok((self.fixed_part(base, position as u32), absence))
    }

    pub(super) fn with_slots(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let ([slots, whole], body) = self.leading(site)?;
        let slots = self.list_in(site, slots)?;
        let base = self.assignable_whole(whole);
        let (base, seen) = (self.recover(base), self.code.scope.seen());
        for slot in slots.iter() {
            let [name, slot_name] =
                self.forms().list(slot).and_then(List::exactly).unwrap_or([slot, slot]);
            let bound = self.variable_name(name, Some(seen)).map_err(Into::into).and_then(|name| {
                let (place, absence) =
                    self.slot_place(base.ok_or(crate::check::Stop::Silent)?, whole, slot_name)?;
                self.bind(
                    name,
                    absence.map_or(Meaning::Place(place), |test| Meaning::Absent(place, test)),
                );
                Ok(())
            });
            self.recover_binding(name, bound);
        }
        self.declared_body(body, want)
    }

    pub(super) fn with_accessors(&mut self, site: Site, want: Want) -> Checked<Expression> {
        let ([entries, whole], body) = self.leading(site)?;
        let entries = self.list_in(site, entries)?;
        let base = self.assignable_whole(whole);
        // The generated accessor calls refer to the value by a unique symbol, which user code cannot name.
        let (base, object) = (self.recover(base), self.lower.brief(whole));
        let object = self.lower.module.names.unique(&object);
        self.bind(object, base.map_or(Meaning::Failed, Meaning::Place));
        let seen = self.code.scope.seen();
        for entry in entries.iter() {
            let [name, accessor] =
                self.operands(Site { form: entry, rest: self.list_in(site, entry)?, ..site })?;
            let operand = Node::made(Datum::Symbol(object), self.span(whole));
            let nodes = [self.forms().node(accessor), operand];
            let call = self.lower.forms.add_list(&nodes);
            let call = Node::made(call, self.span(entry));
            let call = self.lower.forms.add_one(call);
            self.bind(self.variable_name(name, Some(seen))?, Meaning::SymbolMacro(call));
        }
        self.declared_body(body, want)
    }

    /// Evaluates `form` as a place. A value that is not a place is put in a new variable, so that its parts can be
    /// assigned as a Lisp object's can.
    pub(super) fn assignable_whole(&mut self, form: Form) -> Checked<Id<Place>> {
        let place = self.whole(form, Use::Assign)?;
        if !matches!(self.root(place), PlaceKind::Value(_)) {
            return Ok(place);
        }
        let (value, name) =
            (self.read_place(place, form)?, self.lower.module.names.unique("slots"));
        let variable =
            self.bind_value(name, Argument::of(value, form), &Declarations::default())?;
        Ok(self.variable_place(variable))
    }

    pub(super) fn byte_place(&mut self, site: Site) -> Checked<Located> {
        let [byte, integer] = self.operands(site)?;
        let [size, position] = self.byte_forms(site, byte)?;
        let (size, position, base) =
            (self.single(size)?, self.single(position)?, self.assignable(integer)?);
        let place = self.new_place(
            self.place_type(base),
            PlaceKind::Byte { base, size, position, row: site.row },
        );
        // Read the place now, so that a wrong type is reported here and not at the value to store.
        self.read_place(place, site.form)?;
        Ok(Located::Place(place))
    }
}
