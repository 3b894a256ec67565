//! Checks the forms in the body of a function or a shader.

mod accessors;
mod addresses;
mod apply;
mod arguments;
mod assign;
mod bindings;
mod blocks;
mod call;
mod clauses;
mod conditional;
mod construct;
mod conversions;
mod cooperative;
mod counts;
mod debug;
mod descriptors;
mod enums;
mod exits;
mod form;
mod frame;
mod functions;
mod generic;
mod intrinsics;
mod iteration;
mod lambda_list;
mod lending;
mod loops;
mod lost_writes;
mod meshes;
mod options;
mod parameters;
mod place;
mod ray_pipelines;
mod ray_queries;
mod rays;
mod reduce;
mod references;
mod scope;
mod sequences;
mod slips;
mod special;
mod stages;
mod typecase;
mod values;

pub(super) use bindings::Declarations;
pub(crate) use functions::Built;
pub(super) use options::ReadCounts;
pub(crate) use references::Link;
pub(super) use references::PassedGlobals;
pub(super) use scope::{Meaning, NameKind, Scope, Seen};
pub(crate) use values::lost_values;

use clsl_base::{Arena, Pool, SymbolMap};
use clsl_ir::ir::{Builder, Construct, Value};

use crate::builtins::Row;
use crate::lower::{Argument, Arm, Typed};
use crate::syntax::List;

/// What is known of the code around the form being checked.
#[derive(Default)]
pub(super) struct State {
    pub scope: Scope,
    pub variables: Arena<frame::Variable>,
    places: Arena<place::Place>,
    targets: Arena<exits::Target>,
    far_exits: Arena<exits::FarExit>,
    local_functions: Arena<functions::LocalFunction>,
    /// The function being built. `outer` holds the enclosing functions, whose building it interrupts.
    pub frame: frame::Frame,
    outer: Vec<(frame::Frame, Builder)>,
    frames_made: u32,
    /// The bindings of the `let` whose values are being checked, and how many are done.
    pending_let: Option<(List, usize)>,
    /// A counter that is incremented at anything that may change a variable.
    pub writes: u32,
    arguments: Pool<Argument>,
    operands: Pool<Value>,
    parts: Pool<Typed>,
    arms: Pool<Arm>,
    /// The open `If`s of a `cond`, each with its test's value, if that is known, and its first exit.
    constructs: Pool<(Construct, Option<i64>, Option<Arm>)>,
    /// The built-in that each symbol names, once that has been looked up.
    rows: SymbolMap<Option<&'static Row>>,
}

/// The state at the start of a definition.
pub(super) struct Mark {
    floor: usize,
    lengths: [usize; 5],
    writes: u32,
}

impl State {
    pub fn begin_definition(&mut self) -> Mark {
        if self.frames_made == 0 {
            self.variables = Arena::with_capacity(32);
            self.places = Arena::with_capacity(128);
        }
        let lengths = [
            self.variables.len(),
            self.places.len(),
            self.targets.len(),
            self.far_exits.len(),
            self.local_functions.len(),
        ];
        Mark { floor: self.scope.hide_all(), lengths, writes: self.writes }
    }

    pub fn end_definition(&mut self, Mark { floor, lengths, writes }: Mark) {
        // Assignments in another definition do not count here, even if it was checked in the middle of this one.
        self.writes = writes;
        self.scope.reveal(floor);
        self.variables.truncate(lengths[0]);
        self.places.truncate(lengths[1]);
        self.targets.truncate(lengths[2]);
        self.far_exits.truncate(lengths[3]);
        self.local_functions.truncate(lengths[4]);
    }
}
