//! What checking has found out about each definition.

use clsl_types::Access;

use super::Definition;
use super::schedule::Instance;
use super::uses::Uses;
use crate::analysis::uniformity;
use crate::base::{Arena, FastMap, Fault, Id, Span, Symbol};
use crate::ir::{BuiltIn, Constant, Execution, Function, Global, Module};
use crate::lower::{Joined, Single};
use crate::syntax::Form;
use crate::types::{Type, keywords};

#[derive(Clone, Debug, Default)]
pub(crate) struct Catalog {
    pub(super) instances: Arena<Instance>,
    pub(super) instance_ids: FastMap<(Id<Definition>, Vec<Type>), Id<Instance>>,
    /// Each pair is something that was checked, and what it needed.
    pub(super) needs: Vec<(Id<Instance>, Id<Instance>)>,
    /// The errors that were found in each instance itself.
    pub failures: FastMap<Id<Instance>, Vec<Fault>>,
    pub routines: Arena<Routine>,
    pub shaders: Arena<Shader>,
    pub programs: Arena<Program>,
    pub uniforms: Arena<Uniform>,
    /// For each global of the module.
    origins: Vec<Origin>,
    pub(super) singletons: FastMap<Singleton, Id<Global>>,
    pub(super) uniformity: uniformity::Analysis,
}

/// What a definition came to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Resolved {
    Function(Id<Routine>),
    Shader(Id<Shader>),
    Program(Id<Program>),
    Type(Type),
    Uniform(Id<Uniform>),
    Constant(Single),
    /// Lisp code, which means something only when it runs.
    Lisp,
}

/// A shader function, for one set of parameter types.
#[derive(Clone, Debug)]
pub(crate) struct Routine {
    pub function: Id<Function>,
    pub parameters: Vec<(Symbol, Type)>,
    pub results: Joined,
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
}

#[derive(Clone, Debug)]
pub(crate) struct Shader {
    pub definition: Id<Definition>,
    pub execution: Execution,
    /// How many vertices the patch or the primitive that it takes has.
    pub input_vertices: Option<u32>,
    pub function: Id<Function>,
    pub inputs: Vec<Varying>,
    /// The parameter list.
    pub inputs_span: Span,
    /// What it gives the next stage, after the position.
    pub outputs: Vec<Type>,
    /// The form that gives them.
    pub outputs_span: Span,
    /// The globals of its inputs and outputs, which are linked even where nothing reads them.
    pub interface: Vec<Id<Global>>,
    /// Those after `&uniform`.
    pub uniforms: Vec<Id<Uniform>>,
    pub uses: Uses,
    pub documentation: Option<Form>,
}

#[derive(Clone, Debug)]
pub(crate) struct Program {
    /// In the order that they run, each with the place that names it.
    pub shaders: Vec<(Id<Shader>, Span)>,
    pub documentation: Option<Form>,
}

keywords! {
    /// A bind group. Its position is its descriptor set.
    enum Group { Frame "frame", Material "material", Draw "draw" }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UniformKind {
    /// Of its group's uniform block.
    Member,
    Storage(Access),
    /// A texture, whose access is `Read`, or a storage image.
    Handle(Access),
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
    pub kind: UniformKind,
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
    /// A constant that is indexed as the shader runs.
    Table(Id<Constant>),
    /// The first of the outputs for `emit-vertex` with the members of this tuple.
    Emitted(Type),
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
        self.origins[global.index()]
    }

    pub(super) fn add_global(
        &mut self,
        module: &mut Module,
        global: Global,
        origin: Origin,
    ) -> Id<Global> {
        if self.origins.is_empty() {
            self.origins.reserve(16);
            module.globals = Arena::with_capacity(16);
        }
        self.origins.push(origin);
        module.globals.push(global)
    }

    /// What a definition came to, if it has been checked and has no fault.
    pub fn resolved(&self, definition: Id<Definition>) -> Option<Resolved> {
        self.instances[self.plain_instance(definition)?].resolved()
    }

    pub(super) fn plain_instance(&self, definition: Id<Definition>) -> Option<Id<Instance>> {
        self.instance_ids.get(&(definition, Vec::new())).copied()
    }
}
