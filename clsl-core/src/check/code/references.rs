//! Places as arguments.
//!
//! The IR passes pointers only to whole variables of a function, and no target passes one to shared
//! memory or to a buffer. So a function is checked once for each route that its arguments take from
//! their variables: a global is named in that copy itself, and indexes and guards are passed as values.
//! Two arguments in one variable share one pointer, so that no two pointers alias.

use clsl_base::{FastMap, Id, Symbol};
use clsl_ir::ir::{Binding, Global, Role, Value, ValueKind};
use clsl_ir::types::{Image, Layout, Space};
use clsl_types::{Access, ImageFormat};

use super::frame::Variable;
use super::place::{Place, PlaceKind};
use crate::check::schedule::Operand;
use crate::check::{Checked, Checker, Singleton, Stop};
use crate::definitions::DefinitionKind;
use crate::lower::{Argument, Typed};
use crate::syntax::Form;
use crate::types::{Type, TypeKind};

/// One step of the route to a place. A route lists the place first, and its variable last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Link {
    Global(Id<Global>),
    /// A variable whose pointer is passed.
    Pointer,
    /// The variable of an earlier `Pointer` of the call, by its number among those.
    Again(u32),
    /// A variable that the local function which is called can see, by its id.
    Visible(u32),
    /// A part at this position, or else at an index that is passed.
    Part {
        position: Option<u32>,
        is_guarded: bool,
    },
    /// What lies at an address of the type `pointer`, which is passed.
    Pointee {
        pointer: Type,
        layout: Layout,
        is_guarded: bool,
    },
    Swizzle([u8; 4]),
    /// The routes to the high and the low half follow.
    Pair,
    /// The built-in that reads the byte, and the types of its size and its position, which are passed.
    Byte(&'static str, Type, Type),
}

/// What a call passes.
#[derive(Default)]
pub(super) struct Routes {
    pub operands: Vec<Operand>,
    /// The call's arguments in the IR.
    pub values: Vec<Value>,
    pointers: Vec<Id<Variable>>,
    /// The callee can see the variables whose ids are below this.
    pub visible: usize,
}

/// The operands of a function that is being checked, as its parameters use them up.
pub(super) struct Arrivals<'a> {
    pub operands: &'a [Operand],
    pub pointers: Vec<Id<Variable>>,
}

/// For each shader and name, the parameter that the shader has passed as a place.
pub(in crate::check) type PassedGlobals = FastMap<(Symbol, Symbol), Id<Global>>;

impl Arrivals<'_> {
    pub fn next(&mut self) -> Operand {
        let Some((first, rest)) = self.operands.split_first() else { return Operand::Plain };
        self.operands = rest;
        *first
    }
}

impl Routes {
    pub fn seeing(visible: usize) -> Self {
        Self { visible, ..Self::default() }
    }
}

impl Checker<'_> {
    /// Adds the route to `place`, and the values that it needs, to a call.
    pub(super) fn send(&mut self, place: Id<Place>, routes: &mut Routes) -> Checked<()> {
        let Place { ty, frame, kind } = self.code.places[place];
        let (link, base) = match kind {
            PlaceKind::Global(global) => {
                self.remember_passed(global);
                (Link::Global(global), None)
            }
            PlaceKind::Variable(id) => (self.send_variable(id, routes), None),
            PlaceKind::Part { base, index, guard } => {
                // Constant indexes of an array's numbers would each make a copy of the callee.
                let is_fixed = ty.is_handle() || !self.place_type(base).is_array();
                let known = self.lower.known_integer(index).filter(|_| is_fixed && guard.is_none());
                let passed = [Some(index.value).filter(|_| known.is_none()), guard];
                for value in passed.into_iter().flatten() {
                    routes.values.push(self.import(frame, value));
                }
                let position = known.map(|position| position as u32);
                (Link::Part { position, is_guarded: guard.is_some() }, Some(base))
            }
            PlaceKind::Pointee { address, layout, guard } => {
                let address = self.import(frame, address);
                routes.values.push(address);
                routes.values.extend(guard.map(|guard| self.import(frame, guard)));
                let pointer =
                    Type::plain(self.lower.module.type_of(&self.lower.builder.function, address));
                (Link::Pointee { pointer, layout, is_guarded: guard.is_some() }, None)
            }
            PlaceKind::Swizzle { base, components } => (Link::Swizzle(components), Some(base)),
            PlaceKind::Pair { high, low } => {
                routes.operands.push(Operand::Place(ty, Link::Pair));
                self.send(high, routes)?;
                return self.send(low, routes);
            }
            PlaceKind::Byte { base, size, position, row } => {
                let [size, position] = self.byte_here(place, [size, position]);
                let (size, position) = (self.lower.typed(size)?, self.lower.typed(position)?);
                routes.values.extend([size.value, position.value]);
                (Link::Byte(row.name, size.ty, position.ty), Some(base))
            }
            // The caller has refused these, which cannot be assigned.
            PlaceKind::Value(_) | PlaceKind::Texel { .. } | PlaceKind::Elements { .. } => {
                return Err(Stop::Silent);
            }
        };
        routes.operands.push(Operand::Place(ty, link));
        base.map_or(Ok(()), |base| self.send(base, routes))
    }

    fn send_variable(&mut self, id: Id<Variable>, routes: &mut Routes) -> Link {
        if id.index() < routes.visible {
            return Link::Visible(id.index() as u32);
        }
        if let Some(earlier) = routes.pointers.iter().position(|other| *other == id) {
            return Link::Again(earlier as u32);
        }
        routes.pointers.push(id);
        let variable = &mut self.code.variables[id];
        variable.addressed = true;
        let (frame, local) = (variable.frame, variable.local);
        routes.values.push(self.import(frame, local));
        Link::Pointer
    }

    /// The place that a texture or an image is. A parameter's texture has none.
    pub(super) fn place_of_handle(&mut self, handle: Typed) -> Option<Id<Place>> {
        if let ValueKind::Global(global) = handle.value.kind() {
            return Some(self.global_place(global));
        }
        let (_, &[array, index]) = self.lower.origin(handle.value)? else { return None };
        let ValueKind::Global(array) = array.kind() else { return None };
        let (base, index) = (self.global_place(array), Typed { value: index, ty: Type::UINT });
        Some(self.new_place(handle.ty, PlaceKind::Part { base, index, guard: None }))
    }

    /// Makes the place whose route starts with `link`, and the parameters that it needs. `form` is the
    /// parameter's name, and `name` its symbol.
    pub(super) fn receive(
        &mut self,
        (ty, link): (Type, Link),
        arrivals: &mut Arrivals,
        (form, name): (Form, Symbol),
    ) -> Checked<Id<Place>> {
        let mut parameter =
            |ty: Type| Typed { value: self.lower.builder.parameter(None, ty.ir()), ty };
        let mut base = |checker: &mut Self| match arrivals.next() {
            Operand::Place(ty, link) => checker.receive((ty, link), arrivals, (form, name)),
            _ => Err(Stop::Silent),
        };
        let kind = match link {
            Link::Global(global) => PlaceKind::Global(global),
            Link::Pointer => {
                let pointer = ty.pointer(Space::Function).ir();
                let pointer = self.lower.builder.parameter(Some(name), pointer);
                let variable = self.pointed_variable(name, pointer, ty);
                arrivals.pointers.push(variable);
                PlaceKind::Variable(variable)
            }
            Link::Again(number) => PlaceKind::Variable(arrivals.pointers[number as usize]),
            Link::Visible(id) => PlaceKind::Variable(Id::new(id as usize)),
            Link::Part { position, is_guarded } => {
                let index = position.is_none().then(|| parameter(Type::UINT));
                let guard = is_guarded.then(|| parameter(Type::BOOL).value);
                let fixed = self.lower.constant(Type::UINT, position.unwrap_or(0));
                PlaceKind::Part { index: index.unwrap_or(fixed), guard, base: base(self)? }
            }
            Link::Pointee { pointer, layout, is_guarded } => PlaceKind::Pointee {
                address: parameter(pointer).value,
                layout,
                guard: is_guarded.then(|| parameter(Type::BOOL).value),
            },
            Link::Swizzle(components) => PlaceKind::Swizzle { base: base(self)?, components },
            Link::Pair => PlaceKind::Pair { high: base(self)?, low: base(self)? },
            Link::Byte(row, size, position) => PlaceKind::Byte {
                size: Argument::of(parameter(size), form),
                position: Argument::of(parameter(position), form),
                base: base(self)?,
                row: self.row_named(row)?,
            },
        };
        Ok(self.new_place(ty, kind))
    }

    /// Whether a parameter of this type is always the caller's place: no variable can hold one.
    pub(super) fn is_only_a_place(&self, ty: Type) -> bool {
        matches!(ty.kind(), TypeKind::Image(_))
            || !self.types().is_sized(ty)
            || ty.is_array() && self.types().element(ty).is_handle()
    }

    /// A place of the type `ty` that allows all that any caller's may. A function is checked with it
    /// once, so that its mistakes show whether or not it is called. No call runs that code.
    pub(super) fn stand_in(&mut self, name: Symbol, mut ty: Type) -> Id<Place> {
        let mut role = match self.types().is_sized(ty) {
            true => Role::Workgroup { zeroed: true },
            false => Role::Storage(Binding::default(), Access::ReadWrite),
        };
        if let TypeKind::Image(image) = ty.kind() {
            let with_atomics = [ImageFormat::R32Float, ImageFormat::R32Sint, ImageFormat::R32Uint];
            let format = with_atomics.into_iter().find(|format| format.kind() == image.kind);
            ty = Type::plain(Image { format, ..image }.ty());
            role = Role::Handle(Binding::default(), Access::ReadWrite);
        }
        // With one for each type, such code shares the copies of the functions that it passes it to.
        let name = self.name(name).to_owned();
        let global = self.singleton(Singleton::StandIn(ty), &name, ty, role);
        self.global_place(global)
    }

    fn remember_passed(&mut self, global: Id<Global>) {
        let Some(instance) = self.context.instance else { return };
        let owner = &self.definitions.all[self.catalog.instances[instance].definition];
        if owner.kind == DefinitionKind::Shader {
            let name = self.lower.module.globals[global].name;
            self.catalog.passed_globals.insert((owner.name, name), global);
        }
    }

    /// The global to use for a shader's parameter, for which `new` has just been made.
    ///
    /// A shader is checked again after what it waits for, and for each variant. The copies of functions
    /// that name one of its parameters serve again only if that keeps its global.
    pub(in crate::check) fn lasting_global(&mut self, new: Id<Global>) -> Id<Global> {
        let globals = &self.lower.module.globals;
        let key = self.context.name.filter(|_| !self.catalog.passed_globals.is_empty());
        let old =
            key.and_then(|shader| self.catalog.passed_globals.get(&(shader, globals[new].name)));
        let Some(&old) = old.filter(|old| globals[**old] == globals[new]) else { return new };
        match (self.catalog.uniform_of(old), self.catalog.uniform_of(new)) {
            (None, None) => old,
            (Some(before), Some(now))
                if self.catalog.uniforms[before].span == self.catalog.uniforms[now].span =>
            {
                self.catalog.uniforms[now].global = old;
                old
            }
            _ => new,
        }
    }
}

/// A type as a parameter writes it, which leaves an image's format open.
pub(super) fn without_format(ty: Type) -> Type {
    match ty.kind() {
        TypeKind::Image(image) => Type::plain(Image { format: None, ..image }.ty()),
        _ => ty,
    }
}
