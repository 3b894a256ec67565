//! Gives every value of a module its cells, and every jump its target.

use std::ops::Range;

use clsl_base::{DiagnosticKind, FastMap, Fault, Id, Span};

use super::Evaluated;
use super::steps::Action;
use crate::ir::{
    Constant, ConstantData, Effect, Function, Module, Op, Role, Structure, Value, ValueKind,
    stage_sets,
};
use crate::types::{Layout, Space, Type, Types};

/// The maximum total number of cells of the invocations that run together.
pub(super) const CELLS: usize = 64 << 20;
/// A pointer into a buffer holds a byte offset in this many low bits, and its global's number in the bits above.
pub(super) const OFFSET_BITS: u32 = 40;

/// A value's cells. A literal or a function has no cells, and `at` is then its number.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cells {
    pub at: usize,
    pub size: usize,
    pub ty: Type,
}

impl Cells {
    pub fn range(self) -> Range<usize> {
        self.at..self.at + self.size
    }
}

/// What an index does to a pointer, or to a position in a composite.
#[derive(Clone, Copy)]
pub(super) enum Hop {
    Member {
        offset: usize,
    },
    Element {
        stride: usize,
        length: Option<u32>,
    },
    /// The index chooses one of an array of buffers.
    Buffer,
}

pub(super) struct Step {
    pub op: Op,
    pub action: Action,
    /// The layout of the buffer that its first operand points into, if it points into one.
    pub layout: Option<Layout>,
    pub result: Cells,
    pub operands: Box<[Cells]>,
    /// One for each index of an `Access`, an `Extract` or an `Insert`.
    pub hops: Box<[Hop]>,
    /// The construct that the step opens, leaves or repeats.
    pub construct: usize,
    pub function: Id<Function>,
    pub span: Span,
}

pub(super) struct Construct {
    pub result: Cells,
    /// The first step of each block, and then the step after the last.
    pub starts: Vec<usize>,
}

pub(super) struct Routine {
    pub entry: usize,
    pub parameters: Vec<Cells>,
    pub result: Cells,
    /// The cells of the function's variables, which each call resets.
    pub locals: Range<usize>,
}

/// A module that is ready to run. Any number of threads may run it at once.
pub struct Executable {
    pub module: Module,
    /// The function where running starts, and its name in messages.
    pub(super) root: Option<(Id<Function>, Option<String>)>,
    pub(super) steps: Vec<Step>,
    pub(super) constructs: Vec<Construct>,
    pub(super) routines: Vec<Routine>,
    /// The cells of each global. A workgroup's variable is in the shared cells, and a resource has no cells.
    pub(super) globals: Vec<Cells>,
    /// The initial values of an invocation's cells, and which of the cells hold a value from the start.
    pub(super) cells: Vec<u64>,
    pub(super) defined: Vec<bool>,
    /// The number of cells that the globals take. They come first.
    pub(super) global_cells: usize,
    pub(super) shared_cells: usize,
    /// Whether any step needs the derivatives of the inputs.
    pub(super) interpolates: bool,
    pub(super) has_subgroups: bool,
    /// Whether the outputs are among the shared cells, as those of a mesh stage are.
    pub(super) shares_outputs: bool,
}

/// The error for a module that needs too much memory. No single form is at fault, so it points at the end of the
/// outermost function.
pub(super) fn too_large(module: &Module) -> Fault {
    let all = module.functions.iter().flat_map(|(_, function)| &function.instructions);
    let last = all.map(|one| one.span).rfind(|span| *span != Span::default());
    Fault::new(
        last.unwrap_or_default(),
        "running this on the CPU needs more than the limit of 512 MiB",
    )
    .kind(DiagnosticKind::Limit)
    .help("keep large arrays in storage buffers")
}

struct Preparer<'a> {
    module: &'a Module,
    out: Executable,
    sizes: FastMap<Type, usize>,
    constants: FastMap<Value, Cells>,
}

impl Executable {
    pub fn new(module: Module) -> Evaluated<Self> {
        let prepared = Self::prepared(&module)?;
        Ok(Self { module, ..prepared })
    }

    /// All that running `module` needs, apart from the module itself.
    pub(super) fn prepared(module: &Module) -> Evaluated<Self> {
        let (steps, constructs, routines, globals, cells, defined) = Default::default();
        let out = Self {
            module: Module::default(),
            root: None,
            steps,
            constructs,
            routines,
            globals,
            cells,
            defined,
            global_cells: 0,
            shared_cells: 0,
            interpolates: false,
            has_subgroups: false,
            shares_outputs: module
                .entry
                .is_some_and(|entry| entry.execution.stage().facts().has_workgroup),
        };
        let (sizes, constants) = Default::default();
        let mut preparer = Preparer { module, out, sizes, constants };
        preparer.globals()?;
        for (id, function) in module.functions.iter() {
            preparer.function(id, function)?;
        }
        let mut out = preparer.out;
        out.interpolates = out.steps.iter().any(|step| step.op == Op::InterpolateAtOffset);
        out.has_subgroups = out.steps.iter().any(|step| {
            step.op.stages() == stage_sets::SUBGROUPS || step.op.needs_whole_subgroup()
        });
        Ok(out)
    }

    /// Sets the name of `function` in messages, replacing its name in the IR. With `None`, messages give no name.
    pub fn rooted(self, function: Id<Function>, name: Option<&str>) -> Self {
        Self { root: Some((function, name.map(str::to_owned))), ..self }
    }
}

/// The number of cells in a `ty`. The recursion is as deep as the type, which the limit on nesting bounds.
fn cell_count(types: &Types, known: &mut FastMap<Type, usize>, ty: Type) -> usize {
    if let Some(matrix) = ty.as_cooperative() {
        return (matrix.rows * matrix.columns) as usize;
    } else if !ty.is_array() && !ty.is_struct() {
        return ((ty.rows() * ty.columns()) as usize).max(usize::from(ty != Type::VOID));
    } else if let Some(size) = known.get(&ty) {
        return *size;
    }
    let size = match types.as_array(ty) {
        Some(array) => {
            let length = array.length.unwrap_or(0) as usize;
            cell_count(types, known, array.element).saturating_mul(length)
        }
        None => (types.members(ty).iter())
            .fold(0usize, |sum, member| sum.saturating_add(cell_count(types, known, member.ty))),
    };
    known.insert(ty, size);
    size
}

impl Preparer<'_> {
    fn size(&mut self, ty: Type) -> usize {
        cell_count(&self.module.types, &mut self.sizes, ty)
    }

    fn allocate(&mut self, ty: Type, initial: Option<Id<Constant>>) -> Evaluated<Cells> {
        let place = Cells { at: self.out.cells.len(), size: self.size(ty), ty };
        if place.at.saturating_add(place.size) > CELLS {
            return Err(too_large(self.module));
        }
        let (constants, mut waiting) = (&self.module.constants, Vec::from_iter(initial));
        while let Some(id) = waiting.pop() {
            match constants[id].data {
                ConstantData::Scalar(bits) => self.out.cells.push(bits),
                ConstantData::Composite { .. } => waiting.extend(constants.parts(id).iter().rev()),
                ConstantData::Zero => {
                    let size = self.size(constants[id].ty);
                    self.out.cells.extend(std::iter::repeat_n(0, size));
                }
            }
        }
        self.out.cells.resize(place.range().end, 0);
        self.out.defined.resize(place.range().end, initial.is_some());
        Ok(place)
    }

    fn pointer(&mut self, ty: Type, address: u64) -> Evaluated<Cells> {
        let place = self.allocate(ty, None)?;
        self.out.cells[place.at] = address;
        self.out.defined[place.at] = true;
        Ok(place)
    }

    fn globals(&mut self) -> Evaluated<()> {
        for (_, global) in self.module.globals.iter() {
            let place = match global.role {
                Role::Input(_) => self.allocate(global.ty, None)?,
                Role::Output(_) if !self.out.shares_outputs => self.allocate(global.ty, None)?,
                Role::Private(initial) | Role::Specialization { default: initial, .. } => {
                    self.allocate(global.ty, Some(initial))?
                }
                Role::Uniform(_) | Role::Storage(..) | Role::Handle(..) | Role::Push => {
                    Cells { at: 0, size: 0, ty: global.ty }
                }
                Role::Workgroup { .. } | Role::Output(_) => {
                    let (at, size) = (self.out.shared_cells, self.size(global.ty));
                    self.out.shared_cells = at.saturating_add(size);
                    Cells { at, size, ty: global.ty }
                }
            };
            self.out.globals.push(place);
        }
        self.out.global_cells = self.out.cells.len();
        if self.out.shared_cells > CELLS { Err(too_large(self.module)) } else { Ok(()) }
    }

    /// The cells of a constant, or of a pointer to a global.
    fn fixed(&mut self, value: Value) -> Evaluated<Cells> {
        if let Some(place) = self.constants.get(&value) {
            return Ok(*place);
        }
        let place = match value.as_constant() {
            Some(id) => self.allocate(self.module.constants[id].ty, Some(id))?,
            None => {
                let (index, global) = (value.index(), &self.module.globals[Id::new(value.index())]);
                let is_resource = matches!(
                    global.space(),
                    Space::Uniform | Space::Storage | Space::Handle | Space::Push
                );
                let at = self.out.globals[index].at as u64;
                let address = if is_resource { (index as u64) << OFFSET_BITS } else { at };
                self.pointer(global.pointer_type(), address)?
            }
        };
        self.constants.insert(value, place);
        Ok(place)
    }

    fn function(&mut self, id: Id<Function>, function: &Function) -> Evaluated<()> {
        let first = self.out.cells.len();
        let variables = function.locals.iter().map(|local| self.allocate(local.ty, local.initial));
        let variables = variables.collect::<Evaluated<Vec<_>>>()?;
        let locals = first..self.out.cells.len();
        let pointers =
            variables.iter().map(|at| self.pointer(at.ty.pointer(Space::Function), at.at as u64));
        let pointers = pointers.collect::<Evaluated<Vec<_>>>()?;
        let parameters =
            function.parameters.iter().map(|parameter| self.allocate(parameter.ty, None));
        let parameters = parameters.collect::<Evaluated<Vec<_>>>()?;
        let (entry, result) = (self.out.steps.len(), self.allocate(function.result, None)?);
        let structure = Structure::new(function);
        for (index, instruction) in function.instructions.iter().enumerate() {
            let op = instruction.op;
            let values = if op == Op::Nop { &[] } else { function.operands(instruction) };
            let operands = values.iter().map(|value| match value.kind() {
                ValueKind::Instruction(index) => Ok(self.out.steps[entry + index].result),
                ValueKind::Parameter(index) => Ok(parameters[index]),
                ValueKind::Local(index) => Ok(pointers[index]),
                ValueKind::Constant(_) | ValueKind::Global(_) => self.fixed(*value),
                ValueKind::Function(_) | ValueKind::Literal(_) => {
                    Ok(Cells { at: value.index(), size: 0, ty: Type::VOID })
                }
            });
            let operands = operands.collect::<Evaluated<Box<[_]>>>()?;
            let (result, next) = (self.allocate(instruction.ty, None)?, self.out.steps.len() + 1);
            let number = |construct: usize| self.out.steps[entry + construct].construct;
            let (parent, mut construct) = (structure.parent(index).map(number), 0);
            if op.effect() == Effect::Construct {
                construct = self.out.constructs.len();
                self.out.constructs.push(Construct { result, starts: vec![next] });
            } else if let (Effect::Terminator, Some(parent)) = (op.effect(), parent) {
                let innermost_loop = structure.innermost_loop(index).map_or(0, number);
                construct = if op == Op::Exit { parent } else { innermost_loop };
                self.out.constructs[parent].starts.push(next);
            }
            let layout = values.first().and_then(|first| self.module.layout_at(function, *first));
            let (mut hops, span) = (self.hops(op, &operands, layout), instruction.span);
            if op == Op::Access && self.module.is_buffer_array(values[0]) {
                hops[0] = Hop::Buffer;
            }
            let action = Action::of(op, result, &operands, &hops);
            self.out.steps.push(Step {
                op,
                action,
                layout,
                result,
                operands,
                hops,
                construct,
                function: id,
                span,
            });
        }
        self.out.routines.push(Routine { entry, parameters, result, locals });
        Ok(())
    }

    fn hops(&mut self, op: Op, operands: &[Cells], layout: Option<Layout>) -> Box<[Hop]> {
        if !matches!(op, Op::Access | Op::Extract | Op::Insert) {
            return Box::default();
        }
        let types = &self.module.types;
        let mut ty = operands[0].ty.pointee();
        let hop = |index: &Cells| {
            let position =
                if index.size == 0 { index.at } else { self.out.cells[index.at] as usize };
            let whole = ty;
            ty = types.part(whole, position as u32).unwrap_or(Type::VOID);
            if whole.is_struct() {
                let before = types.members(whole).iter().take(position);
                let offset = match layout {
                    Some(layout) => {
                        types.offsets(whole, layout).nth(position).unwrap_or(0) as usize
                    }
                    None => before.map(|member| self.size(member.ty)).sum(),
                };
                return Hop::Member { offset };
            }
            let stride = match layout {
                Some(layout) if whole.is_vector() => types.size(ty, layout) as usize,
                Some(layout) => types.stride(ty, layout) as usize,
                None => self.size(ty),
            };
            Hop::Element { stride, length: types.default_count(whole) }
        };
        operands[if op == Op::Insert { 2 } else { 1 }..].iter().map(hop).collect()
    }
}
