//! What checking has found out about each definition.

use clsl_base::{Arena, FastMap, Fault, Id, Span, Symbol, known};
use clsl_ir::analysis::uniformity;
use clsl_ir::ir::{BuiltIn, Constant, Execution, Function, Global, Modes, Role};
use clsl_ir::types::Layout;
use clsl_types::{Access, Stages, VertexFormat};

use super::code::{Built, PassedGlobals};
use super::schedule::{Instance, Operand};
use super::uses::Uses;
use super::{BuildOption, Variant};
use crate::definitions::Definition;
use crate::lower::{Count, Lower, Single};
use crate::syntax::Form;
use crate::types::Type;

#[derive(Clone, Debug, Default)]
pub(crate) struct Catalog {
    /// Each variable that has been bound: the span of the form that binds it, its name and its type. These are
    /// recorded only for an editor.
    pub bound: Option<Vec<(Span, Symbol, Type)>>,
    pub(super) instances: Arena<Instance>,
    /// The first instance for each definition and list of operands. Instances for other values of
    /// options are chained to it.
    pub(super) instance_ids: FastMap<(Id<Definition>, Vec<Operand>), Id<Instance>>,
    /// How many instances of the user's generic functions there are.
    pub(super) generic_instances: usize,
    /// How many instances there are that take a large array as a place.
    pub(super) lent_instances: usize,
    pub(super) passed_globals: PassedGlobals,
    /// The pairs of a function and a global such that neither the function nor its callees change the global.
    pub(super) unchanging: FastMap<(Id<Function>, Id<Global>), ()>,
    /// How many instructions all the functions have.
    pub operations: usize,
    /// The dependencies: each pair is an instance that was checked, and an instance that it needed.
    pub(super) needs: Vec<(Id<Instance>, Id<Instance>)>,
    /// The errors that were found in each instance itself.
    pub failures: FastMap<Id<Instance>, Vec<Fault>>,
    pub routines: Arena<Routine>,
    pub shaders: Arena<Shader>,
    pub programs: Arena<Program>,
    pub uniforms: Arena<Uniform>,
    pub groups: Arena<FixedGroup>,
    pub options: Arena<BuildOption>,
    /// The functions that compute constants from specializations.
    pub(super) derived: FastMap<Id<Function>, ()>,
    /// For each array of textures or images whose length is a specialization, that specialization.
    pub(super) specialized_lengths: FastMap<Id<Global>, Id<Uniform>>,
    /// Whether any uniform is a subpass input.
    pub(super) has_subpass_inputs: bool,
    /// The constants whose value is the `length` of a float vector.
    pub(super) counts: FastMap<Id<Definition>, Count>,
    /// What each global of the module stands for, by index. A global past the end of this list stands for itself.
    pub(super) origins: Vec<Origin>,
    pub(super) singletons: FastMap<Singleton, Id<Global>>,
    pub(super) uniformity: uniformity::Analysis,
    /// The struct `ray-hit`, once it has been needed.
    pub(super) ray_hit: Option<Type>,
}

/// The result of checking a definition.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Resolved {
    Function(Id<Routine>),
    /// A generic function, which has code only for the argument types of a particular call.
    Generic,
    Shader(Id<Shader>),
    Program(Id<Program>),
    Type(Type),
    Uniform(Id<Uniform>),
    Group(Id<FixedGroup>),
    Constant(Single),
    /// A constant that is derived from specializations, as the function that computes it.
    Derived(Id<Routine>),
    /// The global of a `define-variable` or a `define-shared`.
    Global(Id<Global>),
    SymbolMacro(Form),
    Option(Id<BuildOption>),
    /// Macro code, which is only checked when it runs.
    Lisp,
}

/// One copy of a top-level function.
#[derive(Clone, Debug)]
pub(crate) struct Routine {
    pub built: Built,
    pub uses: Uses,
}

/// A value that a shader takes from the stage before, or from a vertex buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Varying {
    pub name: Symbol,
    /// The type of the value for one vertex.
    pub ty: Type,
    pub location: u32,
    pub span: Span,
    /// How a vertex buffer holds the input, if it is a vertex shader's.
    pub feed: Feed,
    /// One past the last location that the input takes.
    pub end: u32,
    /// Whether `:location` has placed it.
    pub is_pinned: bool,
    /// Whether the input's `:when` is false, so that it only reserves its locations.
    pub is_absent: bool,
}

/// How a vertex buffer holds an input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Feed {
    pub per_instance: bool,
    pub format: Option<VertexFormat>,
    /// The input's `:buffer` option.
    pub buffer: Option<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Shader {
    pub definition: Id<Definition>,
    pub execution: Execution,
    pub modes: Modes,
    /// The number of vertices in the patch or the primitive that the shader takes.
    pub input_vertices: Option<u32>,
    /// For each axis of the workgroup, the specialization that gives its size, if one does.
    pub specialized_size: [Option<Id<Uniform>>; 3],
    pub function: Id<Function>,
    pub inputs: Vec<Varying>,
    /// The types of the values that the shader passes to the next stage, after the position.
    pub outputs: Vec<Type>,
    /// The first location of each output.
    pub output_locations: Vec<u32>,
    /// The span of the form that gives the outputs.
    pub outputs_span: Span,
    pub mesh: MeshInterface,
    /// The globals of its inputs and outputs, which are linked even where nothing reads them.
    pub interface: Vec<Id<Global>>,
    /// The type and the span of the parameter after `&payload`, in a stage of a ray pipeline.
    pub ray_payload: Option<(Type, Span)>,
    /// The parameters after `&uniform`.
    pub uniforms: Vec<Id<Uniform>>,
    pub uses: Uses,
    pub documentation: Option<Form>,
}

impl Shader {
    /// Whether the shader can be a program by itself. For example, a mesh shader with a payload needs a task shader.
    pub fn can_run_alone(&self) -> bool {
        self.execution.stage().facts().needs.is_empty()
            && self.mesh.payload.is_empty()
            && self.uses.handovers.is_empty()
    }
}

/// The inputs and outputs that a shader has only in a program with a mesh shader.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeshInterface {
    /// The parameters after `&payload` in a task or a mesh shader.
    pub payload: Vec<PayloadSlot>,
    /// The size of the payload in bytes, in the std430 layout.
    pub payload_size: u32,
    /// A fragment shader's inputs with `:per-primitive`. Until linking, their locations count from 0.
    pub inputs: Vec<Varying>,
    /// The types of the values that a mesh shader gives for each primitive.
    pub outputs: Vec<Type>,
    /// The first location of each per-primitive output.
    pub output_locations: Vec<u32>,
    /// How many locations the values of a vertex take.
    pub vertex_locations: u32,
    /// The span of the form that gives the per-primitive outputs.
    pub outputs_span: Span,
}

/// One variable of a task's payload.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PayloadSlot {
    pub name: Symbol,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Program {
    /// The options that `:variants` lists.
    pub options: Vec<Id<BuildOption>>,
    /// The program's variants, of which there is at least one.
    pub variants: Vec<Variant>,
    /// The span of the test of `:only`, or else of the list of `:variants`.
    pub variants_span: Span,
    /// The shaders of each group after a ray program's `:hit`.
    pub hit_groups: Vec<Vec<Id<Shader>>>,
    pub documentation: Option<Form>,
}

/// A bind group, or the push constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Group {
    /// The group's keyword.
    pub name: Symbol,
    /// The number of the descriptor set, or `None` for the push constants.
    pub set: Option<u32>,
    /// Whether the group has `:layout :scalar`, which applies to its block and its buffers.
    pub is_scalar: bool,
}

impl Group {
    pub const PUSH: Self = Self { name: known::KEY_PUSH, set: None, is_scalar: false };

    /// The predefined group that `name` names, such as `:frame`, if there is one.
    pub fn standard(name: Symbol) -> Option<Self> {
        let set = [known::KEY_FRAME, known::KEY_MATERIAL, known::KEY_DRAW]
            .iter()
            .position(|own| *own == name);
        set.map(|set| Self { name, set: Some(set as u32), is_scalar: false })
            .or((name == known::KEY_PUSH).then_some(Self::PUSH))
    }

    /// The layout of the group's block.
    pub fn rule(self) -> Layout {
        match self.set {
            _ if self.is_scalar => Layout::Scalar,
            Some(_) => Layout::Std140,
            None => Layout::Std430,
        }
    }
}

/// A group whose contents a `define-group` has fixed.
#[derive(Clone, Debug)]
pub(crate) struct FixedGroup {
    pub group: Group,
    pub members: Vec<Id<Uniform>>,
    pub documentation: Option<Form>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UniformKind {
    /// A member of its group's uniform block.
    Member,
    Storage(Access),
    /// A uniform buffer of its own.
    Buffer,
    /// A texture, whose access is `Read`, or a storage image.
    Handle(Access),
    /// A specialization constant. It is in no group, and has the layout of a push constant.
    Specialization,
}

impl UniformKind {
    pub fn is_writable(self) -> bool {
        matches!(self, Self::Storage(access) | Self::Handle(access) if access.writes())
    }
}

/// The length of an array of buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BufferCount {
    Fixed(u32),
    Specialized(Id<Uniform>),
}

impl BufferCount {
    /// The length, or `None` if the host chooses it.
    pub fn fixed(self) -> Option<u32> {
        if let Self::Fixed(count) = self { Some(count) } else { None }
    }
}

/// Something that a shader reads from a bind group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Uniform {
    pub name: Symbol,
    pub span: Span,
    /// The sort key that orders the uniforms of `define-uniform`.
    pub rank: (u32, u32),
    pub ty: Type,
    pub group: Group,
    /// The `define-group` that it is a member of.
    pub fixed: Option<Id<FixedGroup>>,
    pub kind: UniformKind,
    /// Whether it is a buffer with the scalar layout.
    pub is_scalar: bool,
    /// The storage buffer that this uniform is an alias of. That buffer is never an alias itself.
    pub alias: Option<Id<Uniform>>,
    /// The `:count`, if the uniform is an array of buffers. `ty` is then the type of one buffer.
    pub buffers: Option<BufferCount>,
    /// The number that `:binding` has fixed, or `:id` for a specialization.
    pub pinned: Option<u32>,
    /// Whether its buffer is bound with a dynamic offset.
    pub dynamic: bool,
    /// False for a texture or a sampler with `:filterable nil`.
    pub is_filterable: bool,
    /// The `:stages` of a member of a group.
    pub stages: Option<Stages>,
    /// The span of the uniform's `:when` test, if that test is false.
    pub absence: Option<Span>,
    /// Whether the uniform only reserves its position: its `:when` is false, or options rule out every use of it.
    pub is_absent: bool,
    /// The global that stands for the uniform in the library's module. The linker assigns its binding.
    pub global: Id<Global>,
    pub default: Option<Id<Constant>>,
    pub documentation: Option<Form>,
    pub metadata: Option<Form>,
}

/// A global that all functions of a library share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Singleton {
    Input(BuiltIn),
    Output(BuiltIn),
    /// The array of the input vertices' positions. Linking sets its length.
    InputPositions,
    /// The number of input vertices. Linking replaces each load of it by a constant.
    InputVertices,
    WorkgroupSize,
    /// How many more vertices a geometry shader may emit. Linking sets its initial value.
    VerticesLeft,
    /// The index of the miss shader or the callable shader of this name. Linking replaces each load by a constant.
    ShaderNumber(Symbol),
    /// A constant that is indexed at run time.
    Table(Id<Constant>),
    /// Stands for any place of this type, in code that is only checked.
    StandIn(Type),
    /// The first of the outputs that `emit-vertex` writes, when its values have the types in this tuple.
    Emitted(Type),
    /// The counts that `set-mesh-size` has set.
    MeshSize,
    /// The maximum counts of vertices and primitives. Linking replaces each load by a constant.
    MeshCapacity,
    /// A mesh's array of this built-in output, with an element of this type for each vertex or primitive.
    MeshBuiltIn(BuiltIn, Type),
    /// The first of a mesh's outputs for vertices or for primitives, when their values have the types in this tuple.
    MeshValues(super::mesh_uses::Element, Type),
}

/// What a global of the library's module stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Origin {
    /// An ordinary global, which linking copies unchanged.
    Itself,
    Uniform(Id<Uniform>),
    Singleton(Singleton),
}

impl Catalog {
    pub fn origin(&self, global: Id<Global>) -> Origin {
        self.origins.get(global.index()).copied().unwrap_or(Origin::Itself)
    }

    /// The uniform that a global stands for, if it stands for one.
    pub(super) fn uniform_of(&self, global: Id<Global>) -> Option<Id<Uniform>> {
        if let Origin::Uniform(uniform) = self.origin(global) { Some(uniform) } else { None }
    }

    pub(super) fn add_global(
        &mut self,
        lower: &mut Lower,
        name: Symbol,
        ty: Type,
        role: Role,
        origin: Origin,
    ) -> Id<Global> {
        let global = lower.add_global(name, ty, role);
        self.origins.resize(global.index(), Origin::Itself);
        self.origins.push(origin);
        global
    }

    /// The result of checking a definition, if it has been checked and has no error.
    pub fn resolved(&self, definition: Id<Definition>) -> Option<Resolved> {
        self.instances[self.plain_instance(definition)?].resolved()
    }

    /// The instance of a definition for the library's own option values. If only variants with other values have
    /// needed the definition, this is the first of their instances.
    pub(super) fn plain_instance(&self, definition: Id<Definition>) -> Option<Id<Instance>> {
        let first = *self.instance_ids.get(&(definition, Vec::new()))?;
        Some(self.current_instance(first).unwrap_or(first))
    }

    /// The options that a definition has read, directly or through its dependencies.
    pub fn options_read(&self, definition: Id<Definition>) -> &[(Id<BuildOption>, u32)] {
        self.plain_instance(definition).map_or(&[], |id| &self.instances[id].options)
    }
}
