//! Signatures with keywords and places, for the built-ins of textures, stages, atomics and subgroups.
//!
//! An [`Intrinsic`] has one signature. The type of its first argument is `T`, and the other
//! parameters and the result may depend on that. The checker binds a call's forms to the
//! parameters and refuses what does not fit, so a lowering sees only well-typed arguments.

use std::ops::RangeInclusive;

use clsl_base::{Fault, Symbol, known};
use clsl_ir::ir::{BuiltIn, Op, stage_sets};
use clsl_types::{Access, Stages};

use super::Row;
use crate::lower::{Argument, Handle, Lower, Typed};
use crate::syntax::{Form, List};
use crate::types::{Scalar, Type};

#[derive(Clone, Copy)]
pub(crate) struct Intrinsic {
    /// The positional parameters come first.
    pub parameters: &'static [Parameter],
    pub gives: Gives,
    /// The stages in which at least some calls of the built-in are allowed.
    pub stages: Stages,
    pub action: Action,
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    /// What a message calls the argument, as in "the coordinates".
    pub role: &'static str,
    pub passing: Passing,
    pub takes: Takes,
    /// Checks whether the argument, or its absence, suits the texture or the image that the call reads.
    pub objection: Option<Objection>,
}

/// A check that receives the form of the call, and the form of the argument if the call has one.
pub(crate) type Objection = fn(&Lower, Handle, Form, Option<Form>) -> Option<Fault>;

/// How an argument is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passing {
    Required,
    Optional,
    /// An optional argument, whose default is this integer.
    Defaulted(i32),
    /// An optional argument that follows this keyword.
    Key(Symbol),
    /// An optional argument that is passed either by position or after this keyword.
    OptionalOrKey(Symbol),
    /// All the remaining forms of the call, which the action evaluates itself.
    Rest,
}

/// What an argument must be.
#[derive(Clone, Copy)]
pub(crate) enum Takes {
    Is(Type),
    /// A value of the type of the first argument.
    T,
    /// A value of any type that meets the bound.
    Any(&'static Bound),
    Floats(Width),
    /// A `:float`, or a vector of at most this many.
    FloatsUpTo(u32),
    /// Signed or unsigned integers, which the action gets as `:int` values.
    Integers(Width),
    /// Signed or unsigned integers that must be constants within the limits.
    Constants(Width, &'static Limits),
    /// One signed or unsigned integer, which keeps its type.
    Index,
    /// A texture or an image that meets every requirement, and whose declaration allows this access to texels.
    Handle(&'static [Requirement], Option<Access>),
    /// The vector of four that the first argument's texels are read as.
    Texel,
    /// The kind of sampler that goes with the first argument.
    Sampler,
    Place(Memory),
    /// A function that a subgroup can combine values with.
    Combiner,
    /// A value that the call's combiner takes.
    Combined,
    /// The literal `t` or `nil`.
    Switch,
    /// One of these keywords, as a literal. The action gets its index in the list, as a `:uint`.
    Keyword(&'static [&'static str]),
    /// The type of a cooperative matrix, which is then `T`.
    CooperativeType,
    /// A `ray-hit`.
    RayHit,
    /// A function, which the action reads from its form.
    Function,
    /// The name of a shader, which the action reads from its form.
    Shader,
    /// A string, which the action reads from its form.
    Text,
    /// Values that the action checks one at a time.
    Values,
}

/// How many components an argument has.
#[derive(Clone, Copy)]
pub(crate) enum Width {
    One,
    /// One for each axis of the texture.
    Axes,
    /// One for each axis, and one for an array's layer.
    Coordinates,
    /// As many as the coordinates of one texel have.
    TexelCoordinates,
}

/// The kind of memory that a place argument must be in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Memory {
    /// A number that other invocations can see: in a storage buffer, a shared variable or an image.
    Atomic,
    Shared,
    /// An array of numbers in a storage buffer or a shared variable, which must allow this access.
    Tiles(Access),
    /// Any assignable place, which is passed to other shaders as their payload.
    Payload,
    /// An input of a fragment shader.
    Input,
}

/// The types that an argument may have.
pub(crate) struct Bound {
    pub holds: fn(Type) -> bool,
    /// The word for those types in the manual.
    pub word: &'static str,
    pub help: &'static str,
}

/// The range of a constant argument, and the wording of its errors.
pub(crate) struct Limits {
    pub range: RangeInclusive<i64>,
    /// What the error calls the argument, if the argument is not a constant.
    pub subject: &'static str,
    /// The error's message if the argument is out of range.
    pub message: &'static str,
    pub help: &'static str,
}

/// Something that must be true of a texture or an image.
pub(crate) struct Requirement {
    /// Whether a subpass input is allowed. A parameter refuses one unless at least one of its requirements allows it.
    pub takes_subpass_inputs: bool,
    pub holds: fn(Handle) -> bool,
    /// A message that replaces the general one, which only says that the built-in cannot take the type.
    pub message: Option<&'static str>,
    pub help: &'static str,
}

/// The type of a call's value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gives {
    Nothing,
    Is(Type),
    /// The type of the first argument that is a value or a place.
    T,
    /// A `ray-hit`, whose type only the checker knows.
    RayHit,
    /// The type of the last argument.
    Last,
    /// The vector of four that a texel is read as.
    Texel,
    /// A texel, or the `:float` that a shadow texture's comparison gives.
    Filtered,
    /// One component of a texel.
    Channel,
    /// An `:int` for each axis, and one for an array's layers.
    Size,
}

/// What a call does, once its arguments fit.
#[derive(Clone, Copy)]
pub(crate) enum Action {
    /// Calls the function. The slice lists the operations that it builds and that an error may have
    /// to trace back to this built-in.
    With(Build, &'static [Op]),
    /// Reads an input of the stage.
    Input(BuiltIn),
    /// Names the place of an output. If there is a length, the output is an array and the place is one element.
    Output(BuiltIn, Option<u32>),
    /// Applies an operation to the place that is the first argument, and to the other arguments.
    OnPlace(Op),
    /// Loads or stores a cooperative matrix, in the array that is the second argument.
    Tile(Op),
    /// Interpolates the first argument, which is an input, at another position.
    Interpolate(Op),
    /// Names the place of a texel, for an atomic.
    TexelPlace,
    InputPosition,
    WorkgroupSize,
    Discard,
    EmitVertex,
    SetTessellationLevels,
    Mesh(MeshStep),
    DebugFormat,
    Ray(super::rays::RayAction),
}

/// The steps by which task and mesh shaders build a mesh.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MeshStep {
    Launch,
    Size,
    Vertex,
    Primitive,
}

pub(crate) type Build = fn(&mut dyn Caller<'_>, &Application) -> Result<Typed, Fault>;

/// What an action may ask of the checker.
pub(crate) trait Caller<'a> {
    fn lower(&mut self) -> &mut Lower<'a>;

    /// Reads an input of whichever stage the code ends up in.
    fn input(&mut self, built_in: BuiltIn, ty: Type) -> Typed;

    /// Builds the operation that gives a call's result, and records the stages and the control
    /// flow that it needs.
    fn finish(&mut self, call: &Application, op: Op, operands: &[Typed]) -> Typed;
}

/// The largest number of parameters that any intrinsic has.
pub(crate) const MOST_PARAMETERS: usize = 14;

/// A call of an intrinsic, with an entry in each array for each parameter.
pub(crate) struct Application {
    pub row: &'static Row,
    pub parameters: &'static [Parameter],
    pub form: Form,
    /// The form of each argument that is written.
    pub forms: [Option<Form>; MOST_PARAMETERS],
    /// Each argument as it was evaluated, before it was fitted.
    pub written: [Option<Argument>; MOST_PARAMETERS],
    pub values: [Option<Typed>; MOST_PARAMETERS],
    /// The forms of a parameter that takes the rest.
    pub rest: List,
    /// The type of the first argument that is a value or a place.
    pub t: Type,
    pub handle: Handle,
    /// The row of the function that a subgroup combines with.
    pub combiner: Option<&'static Row>,
    pub result: Type,
}

impl Application {
    /// The value of a required parameter.
    pub fn value(&self, position: usize) -> Typed {
        self.values[position].unwrap_or(Typed::NOTHING)
    }

    /// The form of a required parameter's argument.
    pub fn form_at(&self, position: usize) -> Form {
        self.forms[position].unwrap_or(self.form)
    }

    /// The form after this keyword, if it is given.
    pub fn key_form(&self, key: Symbol) -> Option<Form> {
        self.forms[self.parameters.iter().position(|parameter| parameter.key() == Some(key))?]
    }

    /// The value of the parameter that has this keyword, if it is given.
    pub fn key(&self, key: Symbol) -> Option<Typed> {
        for (position, parameter) in self.parameters.iter().enumerate() {
            if parameter.key() == Some(key) {
                return self.values[position];
            }
        }
        None
    }
}

impl Parameter {
    pub const fn new(role: &'static str, takes: Takes) -> Self {
        Self { role, passing: Passing::Required, takes, objection: None }
    }

    pub const fn passed(self, passing: Passing) -> Self {
        Self { passing, ..self }
    }

    pub const fn keyed(self, key: Symbol) -> Self {
        self.passed(Passing::Key(key))
    }

    pub const fn objection(self, objection: Objection) -> Self {
        Self { objection: Some(objection), ..self }
    }

    pub fn key(&self) -> Option<Symbol> {
        match self.passing {
            Passing::Key(key) | Passing::OptionalOrKey(key) => Some(key),
            Passing::Required | Passing::Optional | Passing::Defaulted(_) | Passing::Rest => None,
        }
    }

    fn describe(&self) -> String {
        let takes = match self.takes {
            Takes::Is(ty) => &format!("{ty:?}"),
            Takes::T | Takes::Combined => "T",
            Takes::Any(bound) => bound.word,
            Takes::Floats(Width::One) => ":float",
            Takes::Floats(_) | Takes::FloatsUpTo(_) => "floats",
            Takes::Integers(Width::One) | Takes::Index => "integer",
            Takes::Integers(_) => "integers",
            Takes::Constants(Width::One, _) => "constant-integer",
            Takes::Constants(..) => "constant-integers",
            Takes::Handle(..) => self.role.trim_start_matches("the "),
            Takes::Texel => "texel",
            Takes::Sampler => "sampler",
            Takes::Place(Memory::Tiles(_)) => "array",
            Takes::Place(_) => "place-of-T",
            Takes::Keyword(_) => "keyword",
            Takes::CooperativeType => "T",
            Takes::Combiner | Takes::Function => "function",
            Takes::Shader => "shader",
            Takes::RayHit => "ray-hit",
            Takes::Switch => "t-or-nil",
            Takes::Text => "string",
            Takes::Values => "value",
        };
        match self.passing {
            Passing::Required => takes.to_owned(),
            Passing::Optional | Passing::Defaulted(_) | Passing::OptionalOrKey(_) => {
                format!("[{takes}]")
            }
            Passing::Key(key) => format!("[{} {takes}]", known::name(key)),
            Passing::Rest => format!("{takes} ..."),
        }
    }
}

impl Width {
    pub fn of(self, handle: Handle) -> u32 {
        match self {
            Self::One => 1,
            Self::Axes => handle.shape.axes(),
            Self::Coordinates => handle.shape.coordinates(),
            Self::TexelCoordinates => handle.shape.texel_coordinates(),
        }
    }
}

impl Gives {
    pub fn ty(self, call: &Application) -> Type {
        let handle = call.handle;
        match self {
            Self::Nothing | Self::RayHit => Type::VOID,
            Self::Is(ty) => ty,
            Self::T => call.t,
            Self::Last => call.value(call.parameters.len() - 1).ty,
            Self::Filtered if handle.is_shadow => Type::FLOAT,
            Self::Texel | Self::Filtered => handle.texel,
            Self::Channel => handle.texel.component(),
            Self::Size => Type::vector(Scalar::Int, handle.shape.size_components()),
        }
    }
}

impl Intrinsic {
    /// Whether the built-in is an atomic operation, which cannot be passed as a function.
    pub fn is_atomic(&self) -> bool {
        matches!(self.parameters, [Parameter { takes: Takes::Place(Memory::Atomic), .. }, ..])
    }

    pub fn writes_memory(&self) -> bool {
        self.is_atomic()
            || matches!(
                self.parameters,
                [Parameter { takes: Takes::Handle(_, Some(Access::Write)), .. }, ..]
                    | [_, Parameter { takes: Takes::Place(Memory::Tiles(Access::Write)), .. }, ..]
            )
    }

    /// Whether a call of this built-in can build the operation `op`.
    pub(super) fn builds(&self, op: Op) -> bool {
        if let [Parameter { takes: Takes::Combiner, .. }, ..] = self.parameters {
            return super::rows().any(|row| matches!(row.combines(), Some((own, _)) if own == op));
        }
        match self.action {
            Action::With(_, operations) => operations.contains(&op),
            Action::Ray(action) => action.builds(op),
            Action::Tile(own) => op == own,
            Action::Mesh(MeshStep::Launch) => op == Op::LaunchMeshes,
            Action::Mesh(MeshStep::Size) => op == Op::SetMeshSize,
            Action::OnPlace(own) | Action::Interpolate(own) => op == own || op == own.on_texel(),
            _ => false,
        }
    }

    /// Its signature for the manual, as in "`(atomic-min place-of-T T)` gives `T`".
    pub fn describe(&self, name: &str) -> String {
        let mut text = format!("`({name}");
        for parameter in self.parameters {
            text = text + " " + &parameter.describe();
        }
        let result = match self.gives {
            Gives::Nothing => return text + ")`",
            Gives::Is(ty) => &format!("`{ty:?}`"),
            Gives::RayHit => "`ray-hit`",
            Gives::T => "`T`",
            Gives::Last => "the type of its last argument",
            Gives::Texel => "`texel`",
            Gives::Filtered => "`texel`, or of a shadow texture `:float`",
            Gives::Channel => "`integer`",
            Gives::Size => "`integers`",
        };
        let verb = match self.action {
            Action::Output(..) | Action::TexelPlace => "is a place of",
            _ => "gives",
        };
        format!("{text})` {verb} {result}")
    }
}

impl Row {
    /// An intrinsic that every stage has.
    pub const fn intrinsic(
        usage: &'static str,
        documentation: &'static str,
        parameters: &'static [Parameter],
        gives: Gives,
        action: Action,
    ) -> Self {
        assert!(parameters.len() <= MOST_PARAMETERS);
        let intrinsic = Intrinsic { parameters, gives, stages: stage_sets::ALL, action };
        Self::new(usage, documentation, super::Kind::Intrinsic(intrinsic))
    }

    /// Limits an intrinsic to some stages. This runs in const evaluation, so a misuse fails the build.
    pub const fn only_in(mut self, stages: Stages) -> Self {
        match &mut self.kind {
            super::Kind::Intrinsic(intrinsic) => intrinsic.stages = stages,
            _ => panic!("this option is for intrinsics"),
        }
        self
    }
}
