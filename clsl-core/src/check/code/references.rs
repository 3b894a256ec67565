//! Passes places as arguments.
//!
//! The IR can pass a pointer only to a whole variable of a function, and no target can pass one to shared memory or
//! to a buffer. So a function is checked once for each *route*, the path from a variable to the argument's place.
//! That copy of the function names a global directly, and receives the indices and the guards as values. Two
//! arguments in the same variable share one pointer, so that no two pointers alias.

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
    /// The same variable as an earlier `Pointer` of the call. The number counts the call's `Pointer` links.
    Again(u32),
    /// A variable, by its id, that the called local function can see itself.
    Visible(u32),
    /// A part at this position, or else at an index that is passed.
    Part {
        position: Option<u32>,
        is_guarded: bool,
    },
    /// The value at a device address. The address is passed, and has the type `pointer`.
    Pointee {
        pointer: Type,
        layout: Layout,
        is_guarded: bool,
    },
    Swizzle([u8; 4]),
    /// The routes to the high and the low half follow.
    Pair,
    /// A bit field: the built-in that reads it, and the types of its size and its position, which are passed.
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

/// The operands that remain while the parameters of a function's copy are being bound.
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
                // An array's index is passed as a value even if it is a constant, or each constant
                // would make a copy of the callee.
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

    /// The place of a texture or an image, or `None` for a texture that was received as a parameter.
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

    /// Whether a parameter of this type must be passed as a place, because no variable can hold such a value.
    pub(super) fn is_only_a_place(&self, ty: Type) -> bool {
        matches!(ty.kind(), TypeKind::Image(_))
            || !self.types().is_sized(ty)
            || ty.is_array() && self.types().element(ty).is_handle()
    }

    /// A placeholder place of the type `ty`, which allows everything that a caller's place might. A function is
    /// checked once with it, so that its errors are reported even if it is never called. That copy never runs.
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
        // There is one placeholder for each type, so functions that pass it on share the copies of their callees.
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
    /// A shader is checked again after a dependency that it waited for, and for each variant. A function's copy that
    /// names one of the shader's parameters can be reused only if the parameter keeps the same global.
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

/// The type without an image's format, as a function's parameter declares it.
pub(super) fn without_format(ty: Type) -> Type {
    match ty.kind() {
        TypeKind::Image(image) => Type::plain(Image { format: None, ..image }.ty()),
        _ => ty,
    }
}
