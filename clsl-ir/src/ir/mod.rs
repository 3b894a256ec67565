//! The intermediate representation: structured SSA. This comment is its specification, together with the comments on
//! the operations in [`op`].
//!
//! # Modules
//!
//! A [`Module`] owns its names, types, constants, globals and functions. A linked module is one
//! stage of a program: it has an [`EntryPoint`], holds only what that stage reaches, and has no
//! [`Op::Nop`]. Only linked modules
//! are verified, translated and evaluated. The checker keeps every function of a library in one
//! module with no entry point, from which linking copies.
//!
//! A function calls only functions that come before it in the module, so none recurses.
//!
//! # Values
//!
//! A [`Value`] is the result of an instruction, a parameter, a constant, or a pointer to a global
//! or to a local variable. Two more kinds are operands only: the function of a call, and a
//! literal index. [`Module::type_of`] gives a value's type.
//!
//! # Control flow
//!
//! A function's instructions are one flat list, which is a *block*: statements, then exactly one
//! terminator. A *construct* is a statement that is followed at once by its own blocks:
//!
//! | Construct | Operands | Blocks |
//! |---|---|---|
//! | `If` | a `:bool` | then, else |
//! | `Loop` | none, or the literal 1 to ask that it be unrolled | body, continuing |
//! | `Switch` | an integer; the number of blocks, a literal; then pairs of a constant key and a literal block number | that many; the last is the default, and has no keys |
//!
//! After the terminator of a construct's last block, the enclosing block continues. So a pass needs only a stack, never
//! recursion. A construct's type is `VOID`, or that of the value that each of its exits gives.
//!
//! | Terminator | Stands in | Does |
//! |---|---|---|
//! | `Exit [value]` | a block of an `If` or a `Switch` | leaves that construct |
//! | `ExitLoop [value]` | a loop's body, at any depth of `If` and `Switch` | leaves the innermost loop |
//! | `Continue` | a loop's body, at any depth of `If` and `Switch` | goes to the loop's continuing block |
//! | `NextIteration` | a continuing block itself | runs the body again |
//! | `BreakIf condition [value]` | a continuing block itself | leaves the loop if true, else runs the body again |
//! | `Return [value]` | any block that is not inside a continuing block | returns |
//! | `Unreachable` | any block that is not inside a continuing block | is never reached |
//!
//! A construct that no exit leaves never completes, and only `Unreachable` follows it.
//! An instruction's result may be used after it in its own block, and in the blocks inside that.
//! A continuing block is not inside the body.
//!
//! # Memory
//!
//! Variables are pointers, which `Load`, `Store` and `Access` operate on. A local variable lives for one call of its
//! function. It starts with its `initial` value, or is undefined if it has none. A call passes pointers only to whole
//! variables: a local, a texture's global, or a pointer parameter. An operation on a texture or an image takes a
//! handle, which a `Load` reads from its pointer in the same block as the operation or in an enclosing one.
//!
//! An `:address` is an ordinary value: an 8-byte device address, which carries no type for its target. `AtAddress`
//! turns it into a pointer. That pointer may alias any other such pointer, and any writable storage buffer.
//!
//! # Cooperative matrices
//!
//! The invocations of a subgroup hold a cooperative matrix together, in a local or a private variable of
//! a compute stage. All of them must run each instruction that takes or gives one, with the same other
//! operands. `Add`, `Subtract`, `Multiply`, `Negate`, `MatrixTimesScalar`, `Splat`, `Convert` to floats
//! and `Divide` of floats work on its elements. `Select` does not take one.
//!
//! An array's length may be a formula of specialization constants. Such an array is a value, and a variable may hold
//! it, but a named struct, a buffer, an input or an output may not. Only `Access` can select its elements.
//!
//! # Undefined results
//!
//! Where SPIR-V leaves a result undefined, so does the IR: an integer divided by zero, the least
//! signed integer divided by -1, a shift by its width or more, an index or a texel out of range, a float
//! converted to an integer that cannot hold it. The language guards each case.

mod builder;
mod constant;
mod entry;
mod fold;
mod function;
mod global;
pub mod launches;
pub mod lengths;
pub mod meaning;
pub mod meshes;
pub mod op;
#[cfg(feature = "verify")]
mod operation;
pub mod outputs;
pub mod rays;
pub mod rewrite;
#[cfg(test)]
pub mod sketch;
pub mod stage_sets;
mod structure;
#[cfg(feature = "text")]
pub mod text;
#[cfg(feature = "verify")]
pub mod verify;

pub use builder::{Builder, Construct};
pub use constant::{Constant, ConstantData, Constants};
pub use entry::{Depth, Domain, InputPrimitive, OutputPrimitive, Spacing, Winding};
pub use entry::{EntryPoint, Execution, FloatKinds, LARGEST_SUBGROUP, Modes};
pub use fold::fold;
pub use function::{Function, Instruction, Local, Parameter, Value, ValueKind};
pub use global::{Binding, Coherence, Global, Interface, Role};
pub use global::{BuiltIn, Slot};
pub use op::{Effect, Op, OpSet, Sweep};
pub use structure::{Structure, Uses, uses};

use clsl_base::{Arena, FastMap, Id, Interner};

use crate::types::{Keywords, Layout, Space, Type, Types};

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub names: Interner,
    pub types: Types,
    pub constants: Constants,
    pub globals: Arena<Global>,
    pub functions: Arena<Function>,
    pub entry: Option<EntryPoint>,
    pub modes: Modes,
    /// Which invocations see an invocation's writes to memory that is accessed by address.
    pub address_coherence: Coherence,
    /// For each format string of a `DebugPrint`, the pieces of text around its values.
    pub formats: Vec<Vec<String>>,
}

impl Module {
    /// The type of a value of `function`. A literal and a function have the type `VOID`.
    #[inline(always)]
    pub fn type_of(&self, function: &Function, value: Value) -> Type {
        match value.kind() {
            ValueKind::Instruction(index) => function.instructions[index].ty,
            ValueKind::Parameter(index) => function.parameters[index].ty,
            ValueKind::Local(index) => function.locals[index].ty.pointer(Space::Function),
            ValueKind::Constant(id) => self.constants[id].ty,
            ValueKind::Global(id) => self.globals[id].pointer_type(),
            ValueKind::Function(_) | ValueKind::Literal(_) => Type::VOID,
        }
    }

    /// `size`, with each specialized axis replaced by the default of its specialization constant.
    #[cfg(feature = "eval")]
    pub fn specialized_size(&self, size: [u32; 3]) -> [u32; 3] {
        let specialized = |axis: usize| match self.globals[self.entry?.specialized_size[axis]?].role
        {
            Role::Specialization { default, .. } => self.constants.bits(default),
            Role::Input(_)
            | Role::Output(_)
            | Role::Uniform(_)
            | Role::Storage(..)
            | Role::Handle(..)
            | Role::Push
            | Role::Workgroup { .. }
            | Role::Private(_) => None,
        };
        [0, 1, 2].map(|axis| specialized(axis).map_or(size[axis], |bits| bits as u32))
    }

    /// The layout of the buffer that `pointer` points into, if it points into one.
    #[inline]
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few operations")]
    pub fn layout_at(&self, function: &Function, pointer: Value) -> Option<Layout> {
        match function.pointer_root(pointer).kind() {
            ValueKind::Global(id) => self.globals[id].layout,
            ValueKind::Instruction(index) => match function.instructions[index].op {
                Op::AtAddress => Some(Layout::Std430),
                Op::AtScalarAddress => Some(Layout::Scalar),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether `global` has the scalar layout, and that layout places some number differently from the default layout.
    pub fn needs_scalar_layout(&self, global: &Global) -> bool {
        global.layout == Some(Layout::Scalar)
            && Global::usual_layout(global.role).is_some_and(|usual| {
                !self.types.is_like_scalar(self.types.element(global.ty), usual)
            })
    }

    /// Each storage buffer that shares its binding with an earlier one, paired with the first buffer at that binding.
    pub fn aliases(&self) -> Vec<(Id<Global>, Id<Global>)> {
        let (mut firsts, mut aliases) = (FastMap::default(), Vec::new());
        for (id, global) in self.globals.iter() {
            if let Role::Storage(binding, _) = global.role {
                let first = *firsts.get_or_insert(binding, id);
                aliases.extend((first != id).then_some((id, first)));
            }
        }
        aliases
    }

    /// The set of operations that the module's functions use.
    pub fn operations(&self) -> OpSet {
        let mut all = OpSet::default();
        for (_, function) in self.functions.iter() {
            for instruction in &function.instructions {
                all.insert(instruction.op);
            }
        }
        all
    }

    /// The global of a built-in input of the type `ty`, which is added if the module lacks it.
    pub fn built_in_input(&mut self, built_in: BuiltIn, ty: Type) -> Id<Global> {
        let is_wanted =
            |global: &Global| global.built_in() == Some(built_in) && global.space() == Space::Input;
        let found = self.globals.iter().find(|(_, global)| is_wanted(global)).map(|(id, _)| id);
        found.unwrap_or_else(|| {
            let role = Role::Input(Interface::at(Slot::BuiltIn(built_in)));
            let name = self.names.unique(built_in.name());
            self.globals.push(Global::new(name, ty, role))
        })
    }

    /// Whether `value` is the global of an array of buffers.
    pub fn is_buffer_array(&self, value: Value) -> bool {
        matches!(value.kind(), ValueKind::Global(id) if self.globals[id].is_buffer_array())
    }

    /// A form that uses `global`, for an error to point at. It is a function's last such form, since an entry point
    /// starts by storing defaults that the user did not write.
    pub fn use_of(&self, global: Id<Global>) -> Option<clsl_base::Span> {
        self.functions.iter().find_map(|(_, function)| {
            let written =
                function.instructions.iter().rev().filter(|one| one.span != Default::default());
            let mut uses = written
                .filter(|one| function.operands(one).first() == Some(&Value::global(global)));
            uses.next().map(|one| one.span)
        })
    }

    /// The variable that a task stage hands to its meshes.
    pub fn task_payload(&self) -> Option<Id<Global>> {
        self.globals.ids().find(|id| self.globals[*id].task_payload.is_some())
    }

    /// Whether `pointer` points into the task payload.
    pub fn is_in_task_payload(&self, function: &Function, pointer: Value) -> bool {
        matches!(function.pointer_root(pointer).kind(),
            ValueKind::Global(id) if self.globals[id].task_payload.is_some())
    }

    /// The type as source spells it.
    pub fn spell(&self, ty: Type) -> String {
        self.types.spell(ty, &self.names)
    }
}
