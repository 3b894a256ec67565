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
    /// If an editor wants them: each variable that has been bound, after the form that binds it, with its type.
    pub bound: Option<Vec<(Span, Symbol, Type)>>,
    pub(super) instances: Arena<Instance>,
    /// The first instance of each definition and types. Those for other values of options follow it.
    pub(super) instance_ids: FastMap<(Id<Definition>, Vec<Operand>), Id<Instance>>,
    /// How many instances of the user's generic functions there are.
    pub(super) generic_instances: usize,
    /// How many instances there are that take a large array as a place.
    pub(super) lent_instances: usize,
    pub(super) passed_globals: PassedGlobals,
    /// Each function that is known to leave a global as it is, as do all that it calls.
    pub(super) unchanging: FastMap<(Id<Function>, Id<Global>), ()>,
    /// How many instructions all the functions have.
    pub operations: usize,
    /// Each pair is something that was checked, and what it needed.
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
    /// The specialization that is the length of an array of textures or images.
    pub(super) specialized_lengths: FastMap<Id<Global>, Id<Uniform>>,
    /// Whether any uniform is a subpass input.
    pub(super) has_subpass_inputs: bool,
    /// The constants that are the count of a float vector's components.
    pub(super) counts: FastMap<Id<Definition>, Count>,
    /// What each global of the module stands for. Those past the end stand for themselves.
    pub(super) origins: Vec<Origin>,
    pub(super) singletons: FastMap<Singleton, Id<Global>>,
    pub(super) uniformity: uniformity::Analysis,
    /// The struct `ray-hit`, once it has been needed.
    pub(super) ray_hit: Option<Type>,
}

/// What a definition came to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Resolved {
    Function(Id<Routine>),
    /// A function that means something only for the types of a call.
    Generic,
    Shader(Id<Shader>),
    Program(Id<Program>),
    Type(Type),
    Uniform(Id<Uniform>),
    Group(Id<FixedGroup>),
    Constant(Single),
    /// A constant that is derived from specializations, as the function that computes it.
    Derived(Id<Routine>),
    /// Of `define-variable` or `define-shared`.
    Global(Id<Global>),
    SymbolMacro(Form),
    Option(Id<BuildOption>),
    /// Lisp code, which means something only when it runs.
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
    /// Of one vertex's value.
    pub ty: Type,
    pub location: u32,
    pub span: Span,
    /// Of a vertex shader's input.
    pub feed: Feed,
    /// The location after its last.
    pub end: u32,
    /// Whether `:location` has placed it.
    pub is_pinned: bool,
    /// Whether its `:when` is false, so that it only keeps its place.
    pub is_absent: bool,
}

/// How a vertex buffer holds an input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Feed {
    pub per_instance: bool,
    pub format: Option<VertexFormat>,
    /// Its `:buffer`.
    pub buffer: Option<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Shader {
    pub definition: Id<Definition>,
    pub execution: Execution,
    pub modes: Modes,
    /// How many vertices the patch or the primitive that it takes has.
    pub input_vertices: Option<u32>,
    /// The specialization that is its workgroup's size along each axis.
    pub specialized_size: [Option<Id<Uniform>>; 3],
    pub function: Id<Function>,
    pub inputs: Vec<Varying>,
    /// What it gives the next stage, after the position.
    pub outputs: Vec<Type>,
    /// The first location of each of those.
    pub output_locations: Vec<u32>,
    /// The form that gives them.
    pub outputs_span: Span,
    pub mesh: MeshInterface,
    /// The globals of its inputs and outputs, which are linked even where nothing reads them.
    pub interface: Vec<Id<Global>>,
    /// The type and the place of what stands after `&payload`, in a stage of a ray pipeline.
    pub ray_payload: Option<(Type, Span)>,
    /// Those after `&uniform`.
    pub uniforms: Vec<Id<Uniform>>,
    pub uses: Uses,
    pub documentation: Option<Form>,
}

impl Shader {
    /// Whether it is a program by itself. A mesh shader with a payload needs a task shader.
    pub fn can_run_alone(&self) -> bool {
        self.execution.stage().facts().needs.is_empty()
            && self.mesh.payload.is_empty()
            && self.uses.handovers.is_empty()
    }
}

/// What a shader takes and gives only in a program of meshes.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeshInterface {
    /// What stands after `&payload` in a task or a mesh shader.
    pub payload: Vec<PayloadSlot>,
    /// The bytes of that, by std430.
    pub payload_size: u32,
    /// A fragment shader's inputs with `:per-primitive`. Until linking, their locations count from 0.
    pub inputs: Vec<Varying>,
    /// What a mesh shader gives for each primitive.
    pub outputs: Vec<Type>,
    /// The first location of each of those.
    pub output_locations: Vec<u32>,
    /// How many locations the values of a vertex take.
    pub vertex_locations: u32,
    /// The form that gives them.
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
    /// Those after `:variants`.
    pub options: Vec<Id<BuildOption>>,
    /// There is at least one.
    pub variants: Vec<Variant>,
    /// The place of the test of `:only`, or else of the list of `:variants`.
    pub variants_span: Span,
    /// The shaders of each group after a ray program's `:hit`.
    pub hit_groups: Vec<Vec<Id<Shader>>>,
    pub documentation: Option<Form>,
}

/// A bind group, or the push constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Group {
    /// A keyword.
    pub name: Symbol,
    /// None for the push constants.
    pub set: Option<u32>,
    /// Whether it has `:layout :scalar`, which its block and its buffers then have.
    pub is_scalar: bool,
}

impl Group {
    pub const PUSH: Self = Self { name: known::KEY_PUSH, set: None, is_scalar: false };

    /// The group that needs no definition, if `name` is of one.
    pub fn standard(name: Symbol) -> Option<Self> {
        let set = [known::KEY_FRAME, known::KEY_MATERIAL, known::KEY_DRAW]
            .iter()
            .position(|own| *own == name);
        set.map(|set| Self { name, set: Some(set as u32), is_scalar: false })
            .or((name == known::KEY_PUSH).then_some(Self::PUSH))
    }

    /// How its block is laid out.
    pub fn rule(self) -> Layout {
        match self.set {
            _ if self.is_scalar => Layout::Scalar,
            Some(_) => Layout::Std140,
            None => Layout::Std430,
        }
    }
}

/// Of `define-group`.
#[derive(Clone, Debug)]
pub(crate) struct FixedGroup {
    pub group: Group,
    pub members: Vec<Id<Uniform>>,
    pub documentation: Option<Form>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UniformKind {
    /// Of its group's uniform block.
    Member,
    Storage(Access),
    /// A uniform buffer of its own.
    Buffer,
    /// A texture, whose access is `Read`, or a storage image.
    Handle(Access),
    /// It is in no group, and is laid out as a push constant is.
    Specialization,
}

impl UniformKind {
    pub fn is_writable(self) -> bool {
        matches!(self, Self::Storage(access) | Self::Handle(access) if access.writes())
    }
}

/// How many buffers an array of them has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BufferCount {
    Fixed(u32),
    Specialized(Id<Uniform>),
}

impl BufferCount {
    /// `None` if the host chooses.
    pub fn fixed(self) -> Option<u32> {
        if let Self::Fixed(count) = self { Some(count) } else { None }
    }
}

/// Something that a shader reads from a bind group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Uniform {
    pub name: Symbol,
    pub span: Span,
    /// Orders those of `define-uniform`.
    pub rank: (u32, u32),
    pub ty: Type,
    pub group: Group,
    /// The `define-group` that it is a member of.
    pub fixed: Option<Id<FixedGroup>>,
    pub kind: UniformKind,
    /// Whether it is a buffer with the scalar layout.
    pub is_scalar: bool,
    /// The storage buffer that it is another view of, which is no such view itself.
    pub alias: Option<Id<Uniform>>,
    /// Its `:count`, if it is an array of buffers. Its `ty` is then that of each.
    pub buffers: Option<BufferCount>,
    /// Its `:binding`.
    pub pinned: Option<u32>,
    /// Whether its buffer is bound with a dynamic offset.
    pub dynamic: bool,
    /// False for a texture or a sampler with `:filterable nil`.
    pub is_filterable: bool,
    /// The `:stages` of a member of a group.
    pub stages: Option<Stages>,
    /// The place of the test of its `:when`, if that is false.
    pub absence: Option<Span>,
    /// Whether it only keeps its place: its `:when` is false, or options rule out all that reads it.
    pub is_absent: bool,
    /// Stands for it in the library's module. Its binding is the linker's to give.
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
    /// An array whose length linking gives.
    InputPositions,
    /// That length. Linking makes each load of it a constant, as it does of the next.
    InputVertices,
    WorkgroupSize,
    /// How many more vertices a geometry shader may emit. Linking gives its first value.
    VerticesLeft,
    /// The number of the miss shader or the callable shader of this name. Linking makes each load of it a constant.
    ShaderNumber(Symbol),
    /// A constant that is indexed as the shader runs.
    Table(Id<Constant>),
    /// Stands for any place of this type, in code that is only checked.
    StandIn(Type),
    /// The first of the outputs for `emit-vertex` with the members of this tuple.
    Emitted(Type),
    /// The counts that `set-mesh-size` has set.
    MeshSize,
    /// The most that those may be. Linking makes each load of it a constant.
    MeshCapacity,
    /// The output of a mesh that has this built-in, of this type, for each vertex or primitive.
    MeshBuiltIn(BuiltIn, Type),
    /// The first of the outputs for a mesh's vertices or primitives with the members of this tuple.
    MeshValues(super::mesh_uses::Element, Type),
}

/// What a global of the library's module stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Origin {
    /// Linking copies it as it is.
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

    /// What a definition came to, if it has been checked and has no fault.
    pub fn resolved(&self, definition: Id<Definition>) -> Option<Resolved> {
        self.instances[self.plain_instance(definition)?].resolved()
    }

    /// The instance of a definition for the library's options. If only variants with other values
    /// have needed the definition, it is the first of theirs.
    pub(super) fn plain_instance(&self, definition: Id<Definition>) -> Option<Id<Instance>> {
        let first = *self.instance_ids.get(&(definition, Vec::new()))?;
        Some(self.current_instance(first).unwrap_or(first))
    }

    /// The options that a definition has read, itself or through what it needs.
    pub fn options_read(&self, definition: Id<Definition>) -> &[(Id<BuildOption>, u32)] {
        self.plain_instance(definition).map_or(&[], |id| &self.instances[id].options)
    }
}
