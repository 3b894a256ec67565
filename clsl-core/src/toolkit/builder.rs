//! Builds a module. The ids that the builder returns are valid only in that module.
#![warn(clippy::wildcard_enum_match_arm)]

use std::fmt;

use clsl_base::{DiagnosticKind, Error, Fault, Faults, Span, limits};
use clsl_ir::ir::verify::fitting_type;
use clsl_ir::ir::{self, Builder, Local, Role, ValueKind};
use clsl_ir::types::{self, Member, Space};

use super::{Effect, EntryPoint, Global, Module, Number, Operation};

/// A type, which is valid only in the module that created it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(types::Type);

impl Type {
    /// The type of a function or a construct that gives no value.
    pub const VOID: Self = Self(types::Type::VOID);

    /// The type of a pointer to a local variable of this type. For a texture or an image, it points to a handle.
    #[must_use]
    pub fn pointer(self) -> Self {
        let pointee = self.0.pointee();
        Self(pointee.pointer(if pointee.is_handle() { Space::Handle } else { Space::Function }))
    }
}

/// An operand, which is valid only in the module or the function that created it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(super) ir::Value);

impl Value {
    /// An index into a composite, as an operand of [`Operation::Extract`] and similar operations.
    pub fn position(index: u32) -> Self {
        Self(ir::Value::literal(index.min((1 << 29) - 1)))
    }
}

/// Builds a [`Module`]. Operations on constants are folded where the result is exact.
///
/// Mistakes are reported by [`Self::finish`].
///
/// ```
/// # use clsl_core::__private::ir::{EntryPoint, Global, ModuleBuilder, Operation, Slot, Type};
/// let mut builder = ModuleBuilder::new();
/// let float = builder.ty(":float");
/// let level = builder.global("level", float, Global::input(Slot::Location(0)));
/// let sign = builder.global("sign", float, Global::output(Slot::Location(0)));
/// let [minus, zero, plus] = [-1.0, 0.0, 1.0].map(|number| builder.constant(float, &[number]));
/// let main = builder.function("main", &[], Type::VOID, |body, _| {
///     let level = body.build(Operation::Load, &[level]);
///     let is_negative = body.build(Operation::Less, &[level, zero]);
///     let chosen = body.build_if(
///         is_negative,
///         float,
///         |block| _ = block.build(Operation::Exit, &[minus]),
///         |block| _ = block.build(Operation::Exit, &[plus]),
///     );
///     body.build(Operation::Store, &[sign, chosen]);
///     body.build(Operation::Return, &[]);
/// });
/// let module = builder.finish(main, EntryPoint::fragment())?;
/// assert!(module.to_string().contains("(:exit-if (:float -1.0))"));
/// # Ok::<(), clsl_core::Error>(())
/// ```
pub struct ModuleBuilder {
    module: Module,
    faults: Faults,
}

/// The place in a function where instructions are being added.
pub struct Block<'a> {
    module: &'a mut ModuleBuilder,
    builder: Builder,
}

impl Default for ModuleBuilder {
    fn default() -> Self {
        Self::new()
    }
}

impl ModuleBuilder {
    /// A module with nothing in it.
    pub fn new() -> Self {
        Self {
            module: Module { inner: ir::Module::default(), sources: Default::default() },
            faults: Faults::default(),
        }
    }

    fn refuse<T>(&mut self, message: &str, stand_in: T) -> T {
        self.faults.push(Fault::new(Span::default(), message).kind(DiagnosticKind::Ir));
        stand_in
    }

    /// Checks that a type exists in this module. An id from another module may be out of range.
    fn own(&mut self, Type(ty): Type) -> types::Type {
        let types = &self.module.inner.types;
        let exists = match ty.pointee().kind() {
            types::TypeKind::Array(id) => id.index() < types.arrays.len(),
            types::TypeKind::Struct(id) => id.index() < types.structs.len(),
            types::TypeKind::Void
            | types::TypeKind::Address
            | types::TypeKind::Scalar(_)
            | types::TypeKind::Vector(..)
            | types::TypeKind::Matrix { .. }
            | types::TypeKind::Cooperative(_)
            | types::TypeKind::Texture(_)
            | types::TypeKind::Image(_)
            | types::TypeKind::Sampler { .. }
            | types::TypeKind::Scene
            | types::TypeKind::Pointer(..) => true,
        };
        match exists && types.depth(ty.pointee()) <= limits::NESTING + 1 {
            true => ty,
            false => self
                .refuse("a type is of another module, or nests past the limit", types::Type::VOID),
        }
    }

    /// Parses a type in the IR's external form, such as `:vec3`, `(:image2d :r32-float)` or `(:tuple :uint :uint)`.
    pub fn ty(&mut self, designator: &str) -> Type {
        let Module { inner, sources } = &mut self.module;
        super::text::read_type(inner, sources, designator, &mut self.faults)
            .map_or(Type::VOID, Type)
    }

    /// An array type. One with no length can be the last member of a storage buffer.
    pub fn array(&mut self, element: Type, length: Option<u32>) -> Type {
        let element = self.own(element);
        Type(self.module.inner.types.array(element, length))
    }

    /// A new struct.
    pub fn add_struct(&mut self, name: &str, members: &[(&str, Type)]) -> Type {
        let members = members.iter().map(|(name, ty)| {
            Member::new(Some(self.module.inner.names.intern(name)), self.own(*ty))
        });
        let (members, inner) = (members.collect(), &mut self.module.inner);
        Type(inner.types.add_struct(Some(inner.names.intern(name)), members))
    }

    /// A scalar, a vector or a matrix of these numbers, column by column. A float type takes the nearest
    /// value that it has. Any other type must hold each number exactly.
    pub fn constant(&mut self, Type(ty): Type, numbers: &[impl Copy + Into<Number>]) -> Value {
        let bits = |number: &_| Into::<Number>::into(*number).to_bits(ty.scalar()?);
        let bits: Option<Vec<u64>> = numbers.iter().map(bits).collect();
        let Some(bits) = bits.filter(|bits| {
            ty.scalar().is_some() && bits.len() == (ty.rows() * ty.columns()) as usize
        }) else {
            return self.refuse(
                "a constant needs a number that fits for each component of its type",
                Value::position(0),
            );
        };
        let constants = &mut self.module.inner.constants;
        let mut parts: Vec<_> =
            bits.iter().map(|bits| constants.scalar(ty.component(), *bits)).collect();
        for (whole, count) in [(ty.column(), ty.rows()), (ty, ty.columns())] {
            if count > 1 {
                parts = parts
                    .chunks(count as usize)
                    .map(|parts| constants.composite(whole, parts))
                    .collect();
            }
        }
        Value(ir::Value::constant(parts[0]))
    }

    /// The all-zero constant of any data type.
    pub fn zero(&mut self, ty: Type) -> Value {
        let ty = self.own(ty);
        Value(ir::Value::constant(self.module.inner.constants.zero(ty)))
    }

    /// Adds the pieces of text around the values of an [`Operation::DebugPrint`], and gives its
    /// first operand.
    pub fn format(&mut self, pieces: &[&str]) -> Value {
        let formats = &mut self.module.inner.formats;
        formats.push(pieces.iter().map(|piece| piece.replace('\0', "")).collect());
        Value::position(formats.len() as u32 - 1)
    }

    /// Adds a global variable that holds `ty`, and gives the pointer to it.
    pub fn global(&mut self, name: &str, ty: Type, place: Global) -> Value {
        let (ty, inner) = (self.own(ty), &mut self.module.inner);
        if matches!(place.role, Some(Role::Specialization { default, .. }) if default.index() >= inner.constants.len())
        {
            return self.refuse("a default is of another module", Value::position(0));
        }
        let role = place.role.unwrap_or_else(|| Role::Private(inner.constants.zero(ty)));
        Value(ir::Value::global(
            inner.globals.push(ir::Global {
                coherence: ir::Coherence::declared(place.is_coherent),
                task_payload: place.task_payload,
                attachment: place.attachment,
                layout: place
                    .is_scalar
                    .then_some(clsl_types::Layout::Scalar)
                    .or(ir::Global::usual_layout(role)),
                ..ir::Global::new(inner.names.intern(name), ty, role)
            }),
        ))
    }

    /// Adds a function, which later ones may call. `body` is given its parameters.
    pub fn function(
        &mut self,
        name: &str,
        parameters: &[(&str, Type)],
        result: Type,
        body: impl FnOnce(&mut Block<'_>, &[Value]),
    ) -> Value {
        let mut builder = Builder::new(self.module.inner.names.intern(name), 0);
        builder.function.result = self.own(result);
        let mut parameter = |(name, ty): &(&str, Type)| {
            Value(builder.parameter(Some(self.module.inner.names.intern(name)), self.own(*ty)))
        };
        let parameters: Vec<_> = parameters.iter().map(&mut parameter).collect();
        let mut block = Block { module: self, builder };
        block.block(|block| body(block, &parameters));
        let function = block.builder.function;
        Value(ir::Value::function(self.module.inner.functions.push(function)))
    }

    /// The module whose entry point is `function`.
    ///
    /// # Errors
    ///
    /// The mistakes made while building, or else as [`Module::verify`].
    pub fn finish(mut self, function: Value, entry: EntryPoint) -> Result<Module, Error> {
        let EntryPoint { execution, modes, specialized_size, round_to_nearest, preserve_specials } =
            entry;
        self.module.inner.modes = modes;
        let specialized_size =
            specialized_size.map(|axis| axis.map(|global| clsl_base::Id::new(global.0.index())));
        if let ValueKind::Function(function) = function.0.kind() {
            self.module.inner.entry = Some(ir::EntryPoint {
                function,
                specialized_size,
                execution,
                round_to_nearest,
                preserve_specials,
            });
        }
        self.faults.finish(&self.module.sources)?;
        self.module.verify().map(|()| self.module)
    }
}

impl Block<'_> {
    /// The module, for its types and constants.
    pub fn module(&mut self) -> &mut ModuleBuilder {
        self.module
    }

    /// A pointer to a new variable of the function. It is undefined until it is stored to.
    pub fn variable(&mut self, name: &str, ty: Type) -> Value {
        let (ty, name) = (self.module.own(ty), Some(self.module.module.inner.names.intern(name)));
        Value(self.builder.local(Local { name, ty, initial: None }))
    }

    /// Adds an instruction whose type follows from its operands, or a terminator.
    pub fn build(&mut self, operation: Operation, operands: &[Value]) -> Value {
        self.build_typed(operation, Type::VOID, operands)
    }

    /// Adds an instruction that [takes a type](Operation::takes_a_type).
    pub fn build_typed(&mut self, operation: Operation, ty: Type, operands: &[Value]) -> Value {
        let own = self.module.own(ty);
        let Some(operands) = self.operands(operands) else { return Value::position(0) };
        if operation.effect() == Effect::Construct {
            return self.module.refuse(
                "a construct has a method of its own, such as `build_if`",
                Value::position(0),
            );
        }
        let module = &mut self.module.module.inner;
        Value(match fitting_type(module, &self.builder.function, operation, own, &operands) {
            Some(ty) => self.builder.build(module, operation, ty, &operands),
            // The invalid instruction is kept, so that the verifier can explain what is wrong.
            None => self.builder.push(operation, own, &operands),
        })
    }

    /// The type that [`Self::build_typed`] would give, if the operands fit the operation.
    pub fn result_type(
        &mut self,
        operation: Operation,
        ty: Type,
        operands: &[Value],
    ) -> Option<Type> {
        let (own, operands) = (self.module.own(ty), self.operands(operands)?);
        fitting_type(&self.module.module.inner, &self.builder.function, operation, own, &operands)
            .map(Type)
    }

    fn operands(&mut self, operands: &[Value]) -> Option<Vec<ir::Value>> {
        let (module, function) = (&self.module.module.inner, &self.builder.function);
        let exists = |value: &Value| {
            value.0.index()
                < match value.0.kind() {
                    ValueKind::Instruction(_) => function.instructions.len(),
                    ValueKind::Parameter(_) => function.parameters.len(),
                    ValueKind::Local(_) => function.locals.len(),
                    ValueKind::Constant(_) => module.constants.len(),
                    ValueKind::Global(_) => module.globals.len(),
                    ValueKind::Function(_) => module.functions.len(),
                    ValueKind::Literal(_) => usize::MAX,
                }
        };
        if !self.builder.is_reachable() {
            return self.module.refuse("nothing may follow a block's terminator", None);
        }
        match operands.iter().all(exists) {
            true => Some(operands.iter().map(|value| value.0).collect()),
            false => {
                self.module.refuse("an operand is of another module or another function", None)
            }
        }
    }

    /// Names an instruction's result, in the external form and in the target's code.
    pub fn name(&mut self, value: Value, name: &str) {
        if self.operands(&[value]).is_some() {
            self.builder.name(value.0, self.module.module.inner.names.intern(name));
        }
    }

    /// Sets whether the float arithmetic that is built from now on is precise, which forbids fusing
    /// and reordering it.
    pub fn set_precise(&mut self, precise: bool) {
        self.builder.precise = precise;
    }

    fn block(&mut self, build: impl FnOnce(&mut Self)) {
        build(self);
        if self.builder.is_reachable() {
            self.module.refuse("a block must end in a terminator, such as `Return` or `Exit`", ());
        }
    }

    fn construct(
        &mut self,
        op: Operation,
        ty: Type,
        operands: &[Value],
        blocks: impl FnOnce(&mut Self, ir::Construct),
    ) -> Value {
        let ty = self.module.own(ty);
        let Some(operands) = self.operands(operands) else { return Value::position(0) };
        let construct = self.builder.open(op, &operands);
        blocks(self, construct);
        self.builder.close(construct, ty, true);
        Value(construct.value())
    }

    fn two_blocks(
        &mut self,
        op: Operation,
        ty: Type,
        operands: &[Value],
        first: impl FnOnce(&mut Self),
        second: impl FnOnce(&mut Self),
    ) -> Value {
        self.construct(op, ty, operands, |this, construct| {
            this.block(first);
            this.builder.next_block(construct);
            this.block(second);
        })
    }

    /// Adds an `If`, whose exits give a value of `ty`.
    pub fn build_if(
        &mut self,
        condition: Value,
        ty: Type,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) -> Value {
        self.two_blocks(Operation::If, ty, &[condition], then, otherwise)
    }

    /// Adds a `Loop`, whose exits give a value of `ty`.
    pub fn build_loop(
        &mut self,
        ty: Type,
        body: impl FnOnce(&mut Self),
        continuing: impl FnOnce(&mut Self),
    ) -> Value {
        self.two_blocks(Operation::Loop, ty, &[], body, continuing)
    }

    /// Adds a `Switch` with one block for each list of constant keys, and then a default block. `block` is called to
    /// build each, with the index of its list, or with `None` for the default.
    pub fn build_switch(
        &mut self,
        selector: Value,
        ty: Type,
        cases: &[&[Value]],
        mut block: impl FnMut(&mut Self, Option<usize>),
    ) -> Value {
        let mut operands = vec![selector, Value::position(cases.len() as u32 + 1)];
        for (index, keys) in (0..).zip(cases) {
            operands.extend(keys.iter().flat_map(|key| [*key, Value::position(index)]));
        }
        self.construct(Operation::Switch, ty, &operands, |this, construct| {
            for case in (0..cases.len()).map(Some).chain([None]) {
                this.builder.next_block(construct);
                this.block(|this| block(this, case));
            }
        })
    }
}

impl fmt::Debug for ModuleBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModuleBuilder").finish_non_exhaustive()
    }
}

impl fmt::Debug for Block<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Block").finish_non_exhaustive()
    }
}
