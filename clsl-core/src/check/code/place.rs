//! Places: variables and their parts, read and written with their guards.
//!
//! Making a place evaluates its indexes, once. Nothing is loaded until it is read.

use clsl_base::{Each, Fault, Id};
use clsl_ir::ir::{Global, Local, Op, Role, Value};
use clsl_ir::types::{Layout, Space};

use super::frame::{FrameId, Variable};
use crate::builtins::Row;
use crate::check::{Checked, Checker, Origin, Singleton, UniformKind};
use crate::lower::{Argument, Single, Typed};
use crate::syntax::Form;
use crate::types::{Scalar, Type};

#[derive(Clone, Copy)]
pub(in crate::check) struct Place {
    pub ty: Type,
    /// The function that the place's IR values belong to.
    pub(super) frame: FrameId,
    pub kind: PlaceKind,
}

#[derive(Clone, Copy)]
pub(in crate::check) enum PlaceKind {
    Variable(Id<Variable>),
    Global(Id<Global>),
    /// A value that is not in a variable, and so is read-only.
    Value(Value),
    /// A part of another place. It exists only where `guard` is true.
    Part {
        base: Id<Place>,
        index: Typed,
        guard: Option<Value>,
    },
    /// The value at a device address. It exists only where `guard` is true.
    Pointee {
        address: Value,
        layout: Layout,
        guard: Option<Value>,
    },
    /// The elements of a slice. This place can only be measured or indexed, and each element is a `Pointee`.
    Elements {
        address: Value,
        layout: Layout,
        count: Value,
    },
    /// One component of a vector of pairs.
    Pair {
        high: Id<Place>,
        low: Id<Place>,
    },
    /// A swizzle. It uses as many of `components` as the place's type has.
    Swizzle {
        base: Id<Place>,
        components: [u8; 4],
    },
    /// A texel of a storage image, for an atomic. It exists only where `guard` is true.
    Texel {
        /// The image's pointer, the texel and the sample.
        operands: [Value; 3],
        guard: Option<Typed>,
    },
    /// A bit field. `row` is the built-in that reads it.
    Byte {
        base: Id<Place>,
        size: Argument,
        position: Argument,
        row: &'static Row,
    },
}

/// The access chain from a variable to one of its parts.
pub(super) struct Path {
    /// The variable's pointer, then the indexes.
    operands: Vec<Value>,
    /// For a path that starts at an address instead of a variable: the operation that turns the address into a
    /// pointer, and the struct that it points to.
    pointing: Option<(Op, Type)>,
    pub space: Space,
    pub guard: Option<Typed>,
}

impl Checker<'_> {
    pub(super) fn new_place(&mut self, ty: Type, kind: PlaceKind) -> Id<Place> {
        self.code.places.push(Place { ty, frame: self.code.frame.id, kind })
    }

    pub(super) fn variable_place(&mut self, variable: Id<Variable>) -> Id<Place> {
        self.new_place(self.code.variables[variable].first.ty, PlaceKind::Variable(variable))
    }

    pub(in crate::check) fn global_place(&mut self, global: Id<Global>) -> Id<Place> {
        let ty = self.types().of_global(global);
        self.use_lengths(ty);
        self.new_place(ty, PlaceKind::Global(global))
    }

    pub(super) fn value_place(&mut self, typed: Typed) -> Id<Place> {
        self.new_place(typed.ty, PlaceKind::Value(typed.value))
    }

    pub(super) fn place_type(&self, place: Id<Place>) -> Type {
        self.code.places[place].ty
    }

    /// The variable, the global or the value that a place is a part of.
    pub(super) fn root(&self, mut place: Id<Place>) -> PlaceKind {
        loop {
            place = match self.code.places[place].kind {
                PlaceKind::Part { base, .. }
                | PlaceKind::Swizzle { base, .. }
                | PlaceKind::Byte { base, .. } => base,
                PlaceKind::Pair { high, .. } => high,
                root => return root,
            };
        }
    }

    /// A copy of `place` that is the same part of a different root.
    pub(super) fn rebased(&mut self, place: Id<Place>, root: Id<Place>) -> Id<Place> {
        let mut copy = self.code.places[place];
        match &mut copy.kind {
            PlaceKind::Part { base, .. }
            | PlaceKind::Swizzle { base, .. }
            | PlaceKind::Byte { base, .. } => *base = self.rebased(*base, root),
            PlaceKind::Pair { high, low } => {
                (*high, *low) = (self.rebased(*high, root), self.rebased(*low, root))
            }
            PlaceKind::Variable(_)
            | PlaceKind::Global(_)
            | PlaceKind::Pointee { .. }
            | PlaceKind::Elements { .. }
            | PlaceKind::Value(_)
            | PlaceKind::Texel { .. } => return root,
        }
        self.code.places.push(copy)
    }

    /// The part of `base` at a constant position, which must be in range.
    pub(in crate::check) fn fixed_part(&mut self, base: Id<Place>, position: u32) -> Id<Place> {
        let index = self.lower.constant(Type::UINT, position);
        self.part_place(base, index, None)
    }

    /// The part of `base` at `index`, which is a `:uint`.
    pub(super) fn part_place(
        &mut self,
        base: Id<Place>,
        index: Typed,
        guard: Option<Typed>,
    ) -> Id<Place> {
        let whole = self.code.places[base];
        let index = self.index_within(whole.ty, index);
        let position = self.lower.known_integer(index);
        if let Some(element) = self.slice_element(whole, index, guard) {
            return element;
        }
        if let PlaceKind::Swizzle { base, components } = whole.kind {
            // Wherever masking changes the index to keep it in range, the guard is false.
            let parts = components.each(|component| self.lower.constant(Type::UINT, component));
            let index = match position {
                Some(position) => parts[position as usize % 4],
                None => {
                    let (table, index) = (
                        self.lower.assemble(Type::vector(Scalar::Uint, 4), &parts),
                        self.lower.against(Op::LogAnd, index, 3),
                    );
                    self.lower.op(Op::ExtractDynamic, Type::UINT, [table, index])
                }
            };
            return self.part_place(base, index, guard);
        }
        if whole.ty.has(Scalar::Pair) {
            let [high, low] = [0, 1].each(|half| {
                let (half, ty) =
                    (self.lower.constant(Type::UINT, half), whole.ty.with_scalar(Scalar::Float));
                let half = self.new_place(ty, PlaceKind::Part { base, index: half, guard: None });
                self.part_place(half, index, guard)
            });
            return self.new_place(Type::PAIR, PlaceKind::Pair { high, low });
        }
        let ty = self.types().part(whole.ty, position.unwrap_or(0) as u32).unwrap_or(whole.ty);
        self.new_place(ty, PlaceKind::Part { base, index, guard: guard.map(|guard| guard.value) })
    }

    pub(super) fn read_place(&mut self, place: Id<Place>, form: Form) -> Checked<Typed> {
        self.note_read(place);
        self.read_part(place, form)
    }

    /// Reads a place, which may be one that contains the place that the user named.
    fn read_part(&mut self, place: Id<Place>, form: Form) -> Checked<Typed> {
        let Place { ty, frame, kind } = self.code.places[place];
        let span = self.span(form);
        let outer = std::mem::replace(&mut self.lower.builder.span, span);
        let read = match kind {
            PlaceKind::Variable(variable) => Ok(self.read_variable(variable)),
            PlaceKind::Value(value) => Ok(Typed { value: self.import(frame, value), ty }),
            PlaceKind::Global(global) if ty.is_handle() => {
                Ok(Typed { value: Value::global(global), ty })
            }
            PlaceKind::Global(_) | PlaceKind::Part { .. }
                if self.types().element(ty).is_handle() =>
            {
                self.read_descriptor(place, form)
            }
            PlaceKind::Texel { .. } => Err(self.only_for_atomics(form).into()),
            PlaceKind::Part { .. } if self.is_in_registers(place) => self.extract(place, form),
            PlaceKind::Global(_)
            | PlaceKind::Part { .. }
            | PlaceKind::Pointee { .. }
            | PlaceKind::Elements { .. } => self.load(place, form),
            PlaceKind::Pair { .. } | PlaceKind::Swizzle { .. } | PlaceKind::Byte { .. } => {
                self.read_made_up(place, form)
            }
        };
        self.lower.builder.span = outer;
        read
    }

    fn read_made_up(&mut self, place: Id<Place>, form: Form) -> Checked<Typed> {
        let Place { ty, kind, .. } = self.code.places[place];
        match kind {
            PlaceKind::Pair { high, low } => {
                let halves = [self.read_part(high, form)?, self.read_part(low, form)?];
                Ok(self.lower.op(Op::Construct, ty, halves))
            }
            PlaceKind::Swizzle { base, components } => {
                let vector = self.read_part(base, form)?;
                Ok(self.lower.swizzle(vector, &components[..ty.rows() as usize]))
            }
            PlaceKind::Byte { base, size, position, row } => {
                let integer = Argument::of(self.read_part(base, form)?, form);
                let [size, position] = self.byte_here(place, [size, position]);
                self.apply_for_value(row, form, &[size, position, integer])
            }
            _ => self.read_part(place, form),
        }
    }

    /// Imports the size and the position of the bit field `place` into the function being built.
    pub(super) fn byte_here(&mut self, place: Id<Place>, mut both: [Argument; 2]) -> [Argument; 2] {
        for argument in &mut both {
            if let Single::Value(typed) = &mut argument.single {
                typed.value = self.import(self.code.places[place].frame, typed.value);
            }
        }
        both
    }

    /// Whether a place is best read by taking a value apart, with no pointer.
    fn is_in_registers(&self, place: Id<Place>) -> bool {
        let Place { ty, kind, .. } = self.code.places[place];
        match kind {
            PlaceKind::Variable(variable) => {
                self.holds_first(variable)
                    || !(self.code.variables[variable].assigned || ty.is_array())
            }
            PlaceKind::Global(_)
            | PlaceKind::Texel { .. }
            | PlaceKind::Pointee { .. }
            | PlaceKind::Elements { .. } => false,
            PlaceKind::Part { base, index, .. } => {
                (index.value.as_constant().is_some() || self.place_type(base).is_vector())
                    && self.is_in_registers(base)
            }
            PlaceKind::Value(_)
            | PlaceKind::Pair { .. }
            | PlaceKind::Swizzle { .. }
            | PlaceKind::Byte { .. } => true,
        }
    }

    /// Imports a part's index and guard into the function being built.
    fn step(
        &mut self,
        frame: FrameId,
        index: Typed,
        guard: Option<Value>,
    ) -> (Typed, Option<Typed>) {
        let guard = guard.map(|guard| Typed { value: self.import(frame, guard), ty: Type::BOOL });
        (Typed { value: self.import(frame, index.value), ..index }, guard)
    }

    fn extract(&mut self, place: Id<Place>, form: Form) -> Checked<Typed> {
        let Place { ty, frame, kind: PlaceKind::Part { base, index, guard } } =
            self.code.places[place]
        else {
            return self.read_part(place, form);
        };
        let (whole, (index, guard)) =
            (self.read_part(base, form)?.erased(), self.step(frame, index, guard));
        Ok(self.lower.guard(guard, ty, |lower| match lower.known_integer(index) {
            Some(position) => lower.part(whole, position as u32).value,
            None => lower.op(Op::ExtractDynamic, ty, [whole, index]).value,
        }))
    }

    fn load(&mut self, place: Id<Place>, form: Form) -> Checked<Typed> {
        let ty = self.place_type(place);
        if !self.types().is_sized(ty) {
            if self.buffers_of(place).is_some() {
                let fault = self.fault(form, "an array of buffers is no value");
                return Err(fault.help("name one of them with `aref`").into());
            }
            let message = format!(
                "{} has as many elements as its buffer holds, so it is no value",
                self.lower.spell(ty)
            );
            return Err(self
                .fault(form, message)
                .help("read it a part at a time, with `aref` and `length`")
                .into());
        }
        if ty.columns() != 1 || !self.has_fixed_lengths(place) {
            return Ok(self.through_pointer(place, Op::Load, ty, &[]));
        }
        // With its indices clamped the load is safe, so the guard can be a select instead of a branch.
        let mut path = self.path(place, true);
        let guard = path.guard.take();
        let loaded = self.along(path, ty, Op::Load, ty, &[]);
        Ok(guard.map_or(loaded, |guard| {
            let zero = self.lower.zero(ty);
            self.lower.select(guard, loaded, zero)
        }))
    }

    /// Whether the root of a place always exists, and every array on its path has at least one element.
    fn has_fixed_lengths(&self, place: Id<Place>) -> bool {
        let base = match self.code.places[place].kind {
            PlaceKind::Part { base, .. } => base,
            root => return !matches!(root, PlaceKind::Pointee { guard: Some(_), .. }),
        };
        self.types().part_count(self.place_type(base)).is_some() && self.has_fixed_lengths(base)
    }

    /// Applies `op` to a place's pointer and `operands`. The result is zero where the place's guard is false.
    pub(super) fn through_pointer(
        &mut self,
        place: Id<Place>,
        op: Op,
        result: Type,
        operands: &[Value],
    ) -> Typed {
        let path = self.path(place, false);
        // The workgroup must wait even where the guard skips the read.
        if op == Op::WorkgroupUniformLoad && path.guard.is_some() {
            self.lower.raw(Op::Barrier, Type::VOID, &[]);
        }
        self.along(path, self.place_type(place), op, result, operands)
    }

    /// Applies `op` to the pointer at the end of `path`, under the path's guard. `ty` is the type that it points to.
    fn along(
        &mut self,
        mut path: Path,
        ty: Type,
        op: Op,
        result: Type,
        operands: &[Value],
    ) -> Typed {
        let value = self.lower.guard(path.guard, result, |lower| {
            if let Some((op, holder)) = path.pointing {
                path.operands[0] =
                    lower.builder.push(op, holder.pointer(Space::Device).ir(), &path.operands[..1]);
            }
            // Linking finds the uses of a buffer's contents by their `Access`.
            let pointer = match path.operands[..] {
                [root] if !matches!(path.space, Space::Uniform | Space::Storage | Space::Push) => {
                    root
                }
                _ => lower.builder.push(Op::Access, ty.pointer(path.space).ir(), &path.operands),
            };
            let mut all = [pointer; 4];
            all[1..=operands.len()].copy_from_slice(operands);
            lower.builder.push(op, result.ir(), &all[..=operands.len()])
        });
        self.code.operands.give(path.operands);
        value
    }

    /// The access chain of a place. With `clamps`, each guarded index is also clamped into range.
    fn path(&mut self, place: Id<Place>, clamps: bool) -> Path {
        let Place { ty, frame, kind } = self.code.places[place];
        let (root, space) = match kind {
            PlaceKind::Part { base, index, guard } => {
                let (mut path, (mut index, guard)) =
                    (self.path(base, clamps), self.step(frame, index, guard));
                let whole = self.place_type(base);
                // Vulkan allows only a uniform index into an array in the push constants, so the
                // array is copied first.
                if path.space == Space::Push
                    && whole.is_array()
                    && index.value.as_constant().is_none()
                {
                    let outer = path.guard.take();
                    let copy = self.along(path, whole, Op::Load, whole, &[]);
                    let (root, space) = self.spill(self.code.frame.id, copy);
                    path = Path { operands: vec![root], pointing: None, space, guard: outer };
                }
                if let (true, Some(_), Some(count)) =
                    (clamps, guard, self.types().part_count(self.place_type(base)))
                {
                    index = self.lower.against(Op::Min, index, count - 1);
                }
                path.operands.push(index.value);
                path.guard = self.lower.both(path.guard, guard);
                return path;
            }
            PlaceKind::Global(global) => {
                (Value::global(global), self.lower.module.globals[global].space())
            }
            PlaceKind::Variable(variable) => {
                let variable = &mut self.code.variables[variable];
                variable.addressed = true;
                let (frame, local) = (variable.frame, variable.local);
                (self.import(frame, local), Space::Function)
            }
            PlaceKind::Pointee { address, layout, guard } => {
                // As in a buffer, the value is wrapped in a struct, which gives a matrix its layout.
                let (holder, first) = (self.lower.tuple(&[ty]), self.lower.zero(Type::UINT));
                let op = if layout == Layout::Scalar { Op::AtScalarAddress } else { Op::AtAddress };
                let (address, guard) = self.step(frame, Typed { value: address, ty }, guard);
                let operands = vec![address.value, first.value];
                return Path {
                    operands,
                    pointing: Some((op, holder)),
                    space: Space::Device,
                    guard,
                };
            }
            // `part_place` resolves a slice's elements itself, and they cannot be read as one value.
            PlaceKind::Elements { address, .. } => (address, Space::Device),
            PlaceKind::Value(value) => self.spill(frame, Typed { value, ty }),
            PlaceKind::Texel { operands: [image, ..], .. } => (image, Space::Handle),
            // These are never the base of a `Part`, because `part_place` resolves them itself.
            PlaceKind::Pair { high: base, .. }
            | PlaceKind::Swizzle { base, .. }
            | PlaceKind::Byte { base, .. } => return self.path(base, clamps),
        };
        let mut operands = self.code.operands.take();
        operands.push(root);
        Path { operands, pointing: None, space, guard: None }
    }

    /// Puts a value in memory, so that it can be indexed at run time.
    fn spill(&mut self, frame: FrameId, typed: Typed) -> (Value, Space) {
        if let Some(constant) = typed.value.as_constant() {
            return (
                Value::global(self.singleton(
                    Singleton::Table(constant),
                    "table",
                    typed.ty,
                    Role::Private(constant),
                )),
                Space::Private,
            );
        }
        let (value, local) = (
            self.import(frame, typed.value),
            self.lower.builder.local(Local { name: None, ty: typed.ty.ir(), initial: None }),
        );
        self.lower.statement(Op::Store, &[local, value]);
        (local, Space::Function)
    }

    pub(super) fn singleton(
        &mut self,
        singleton: Singleton,
        name: &str,
        ty: Type,
        role: Role,
    ) -> Id<Global> {
        if let Some(&global) = self.catalog.singletons.get(&singleton) {
            return global;
        }
        let name = self.lower.module.names.unique(name);
        let global =
            self.catalog.add_global(&mut self.lower, name, ty, role, Origin::Singleton(singleton));
        self.catalog.singletons.insert(singleton, global);
        global
    }

    /// Refuses a place that cannot be written.
    pub(super) fn check_writable(&self, place: Id<Place>, form: Form) -> Result<(), Fault> {
        let (message, help) = match self.root(place) {
            PlaceKind::Variable(variable) if self.code.variables[variable].counts => (
                format!(
                    "`{}` is the variable of `dotimes`, which cannot be assigned",
                    self.name(self.code.variables[variable].name)
                ),
                "count with a variable of your own, in a `loop`",
            ),
            PlaceKind::Variable(variable) if self.code.variables[variable].is_stepped => (
                format!(
                    "`{}` is counted by its `for`, so it cannot be assigned",
                    self.name(self.code.variables[variable].name)
                ),
                "write `for variable = first then next`, whose variable can be",
            ),
            PlaceKind::Variable(_) | PlaceKind::Pointee { .. } => {
                return self.check_distinct(place, form);
            }
            PlaceKind::Global(global)
                if self.lower.module.globals[global]
                    .task_payload
                    .is_some_and(|one| !one.writes()) =>
            {
                (
                    "a mesh shader can only read its payload".to_owned(),
                    "copy it with `let`, or keep what changes after `&shared`",
                )
            }
            PlaceKind::Global(global) => {
                let Origin::Uniform(uniform) = self.catalog.origin(global) else {
                    return self.check_distinct(place, form);
                };
                let name = self.name(self.catalog.uniforms[uniform].name);
                match self.catalog.uniforms[uniform].kind {
                    UniformKind::Storage(access) if access.writes() => {
                        return self.check_distinct(place, form);
                    }
                    UniformKind::Storage(_) => (
                        format!("the storage buffer `{name}` can only be read"),
                        "declare it with `:storage :read-write`",
                    ),
                    UniformKind::Member | UniformKind::Buffer => (
                        format!("`{name}` is a uniform, which can only be read"),
                        "copy it with `let`, or declare it with `:storage :read-write`",
                    ),
                    UniformKind::Specialization => (
                        format!("`{name}` is a specialization, which can only be read"),
                        "copy it with `let`",
                    ),
                    UniformKind::Handle(_) => (
                        format!("`{name}` is a texture or an image, which is no place"),
                        "write a storage image's texel with `image-store`",
                    ),
                }
            }
            PlaceKind::Texel { .. } => return Err(self.only_for_atomics(form)),
            _ => return Err(self.not_a_place(form)),
        };
        Err(self.fault(form, message).help(help))
    }

    fn check_distinct(&self, place: Id<Place>, form: Form) -> Result<(), Fault> {
        let Place { ty, kind: PlaceKind::Swizzle { components, .. }, .. } = self.code.places[place]
        else {
            return Ok(());
        };
        let named = components[..ty.rows() as usize]
            .iter()
            .fold(0u32, |named, component| named | 1 << component);
        if named.count_ones() == ty.rows() {
            return Ok(());
        }
        Err(self
            .fault(form, "this swizzle names a component twice, so it cannot be assigned")
            .help("name each component once"))
    }

    #[cold]
    pub(super) fn not_a_place(&self, form: Form) -> Fault {
        self.fault(
            form,
            format!("`{}` is not a place, so it cannot be assigned", self.lower.brief(form)),
        )
        .help("a place is a variable, or a component, an element, a slot or a byte of a place")
    }

    /// Stores a value of the place's type in a place that can be written.
    pub(super) fn write_place(
        &mut self,
        place: Id<Place>,
        value: Typed,
        form: Form,
    ) -> Checked<()> {
        match self.code.places[place].kind {
            PlaceKind::Pair { high, low } => {
                for (half, place) in [(0, high), (1, low)] {
                    let half = self.lower.part(value.erased(), half);
                    self.write_place(place, half, form)?;
                }
            }
            // Write one component at a time, since another invocation may be writing the others.
            PlaceKind::Swizzle { .. } => {
                for position in 0..value.ty.rows() {
                    let (place, component) =
                        (self.fixed_part(place, position), self.lower.part(value, position));
                    self.write_place(place, component, form)?;
                }
            }
            PlaceKind::Byte { base, size, position, row } => {
                let old = Argument::of(self.read_part(base, form)?, form);
                let new = Argument { single: Single::Value(value), form };
                let [size, position] = self.byte_here(place, [size, position]);
                let whole = self.apply_for_value(
                    self.storing_row(row)?,
                    form,
                    &[new, size, position, old],
                )?;
                self.write_place(base, whole, form)?;
            }
            _ => {
                if let PlaceKind::Variable(variable) = self.root(place) {
                    self.code.variables[variable].assigned = true;
                    self.code.writes += 1;
                } else {
                    self.context.uses.memory_writes += 1;
                }
                self.through_pointer(place, Op::Store, Type::VOID, &[value.value]);
            }
        }
        Ok(())
    }
}
