//! Copies what an entry point reaches from a library's module into one of its own, leaving out
//! dead code.

use clsl_base::{Arena, CollectVec, Each, FastMap, Id, Pool, Symbol};
use clsl_ir::analysis::liveness::Life;
use clsl_ir::analysis::ranges::WorkgroupSize;
use clsl_ir::ir::{Constant, ConstantData, EntryPoint, Execution, FloatKinds, Function, Global};
use clsl_ir::ir::{Instruction, Local, Module, Op, Parameter, Role, Value, ValueKind};
use clsl_ir::types::{Formula, Member, Scalar, Step, Type, TypeKind};

use super::Plan;
use super::globals::Linked;
use super::prune::{Live, live_functions};
use crate::check::{Database, Shader, Uniform};

pub(super) struct Copier<'a> {
    pub database: &'a Database,
    pub plan: Option<&'a Plan>,
    pub shader: Option<&'a Shader>,
    pub to: Module,
    types: FastMap<Type, Type>,
    constants: FastMap<Id<Constant>, Id<Constant>>,
    parts: Pool<Id<Constant>>,
    functions: FastMap<Id<Function>, Id<Function>>,
    pub globals: FastMap<Id<Global>, Linked>,
    /// The uniform block of each group, once it is needed.
    pub blocks: Vec<(Symbol, Id<Global>)>,
    /// The input and the output through which a geometry shader passes on its primitive's id.
    pub relay: Option<[Id<Global>; 2]>,
    /// With no plan, the specializations whose defaults have sized an array.
    in_lengths: Vec<Id<Uniform>>,
    round_to_nearest: FloatKinds,
    preserve_specials: FloatKinds,
}

/// The state of copying one function, with the new id of each value and each local.
struct Renumbering<'a> {
    from: &'a Function,
    to: Function,
    values: Vec<Value>,
    locals: Vec<Option<Value>>,
}

/// The module of the stage at `position` of a program.
pub(crate) fn link_stage(database: &Database, plan: &Plan, position: usize) -> Module {
    let shader = &database.catalog.shaders[plan.shaders[position]];
    let mut copier = Copier::new(database, Some(plan), Some(shader), shader.uses.signed_zeros);
    let untaken = plan.untaken_outputs(database, position);
    for &global in &shader.interface {
        if !untaken.contains(&global) {
            copier.global(global);
        }
    }
    let next = plan.shaders.get(position + 1).map(|next| &database.catalog.shaders[*next]);
    if let Some(next) = next.filter(|_| shader.execution.stage().facts().relays_primitive_id) {
        copier.relay_primitive_id(next.function, shader.execution);
    }
    let function = copier.reachable(shader.function, &untaken);
    let mut module = copier.finish(function, shader.execution);
    super::meshes::place_primitive_values(&mut module, shader, next);
    module
}

/// A uniform, and its global if the linked code reads it.
#[cfg(feature = "eval")]
type LinkedUniform = (Id<Uniform>, Option<Id<Global>>);

/// Links `routine`, which must use no resource, into a compute module whose entry point does nothing. Each uniform
/// that the routine reads becomes a private global. Those are listed in the order of its uses, except for the
/// specializations that size an array, which keep their defaults.
#[cfg(feature = "eval")]
pub(crate) fn link_function(
    database: &Database,
    routine: &crate::check::Routine,
) -> (Module, Id<Function>, Vec<LinkedUniform>) {
    use clsl_ir::types::Space;

    let mut copier = Copier::new(database, None, None, routine.uses.signed_zeros);
    let function = copier.reachable(routine.built.function, &[]);
    for index in 0..copier.to.functions.len() {
        let instructions = copier.to.functions[Id::new(index)].instructions.iter_mut();
        for instruction in
            instructions.filter(|one| matches!(one.ty.space(), Some(Space::Uniform | Space::Push)))
        {
            instruction.ty = instruction.ty.pointee().pointer(Space::Private);
        }
    }
    let linked = |uniform| match copier.globals.get(&database.catalog.uniforms[uniform].global)? {
        Linked::Member(global, _) | Linked::Whole(global) => Some(*global),
        Linked::Members(..) | Linked::Constant(_) | Linked::Axes(_) => None,
    };
    let mut uniforms = routine.uses.all_uniforms(&database.catalog);
    uniforms.retain(|uniform| !copier.in_lengths.contains(uniform));
    let globals = uniforms.into_iter().map(|uniform| (uniform, linked(uniform))).collect_vec();
    let mut entry = Function::new(clsl_base::known::MAIN);
    entry.push(Op::Return, Type::VOID, &[], Default::default());
    let entry = copier.to.functions.push(entry);
    (
        copier.finish(entry, Execution::Workgroups(clsl_types::Stage::Compute, [1; 3])),
        function,
        globals,
    )
}

impl<'a> Copier<'a> {
    fn new(
        database: &'a Database,
        plan: Option<&'a Plan>,
        shader: Option<&'a Shader>,
        preserve_specials: FloatKinds,
    ) -> Self {
        let mut to = Module { globals: Arena::with_capacity(16), ..Module::default() };
        to.names.reserve_unique();
        Self {
            database,
            plan,
            shader,
            to,
            types: FastMap::default(),
            constants: FastMap::default(),
            parts: Pool::default(),
            functions: FastMap::default(),
            globals: FastMap::with_capacity(14),
            blocks: Vec::new(),
            relay: None,
            in_lengths: Vec::new(),
            round_to_nearest: FloatKinds::default(),
            preserve_specials,
        }
    }

    fn finish(mut self, function: Id<Function>, execution: Execution) -> Module {
        let specialized_size = self.specialized_size();
        let Self { round_to_nearest, preserve_specials, .. } = self;
        self.to.entry = Some(EntryPoint {
            function,
            specialized_size,
            execution,
            round_to_nearest,
            preserve_specials,
        });
        self.to
    }

    pub fn prints(&self) -> bool {
        self.plan.is_some_and(|plan| plan.prints)
    }

    fn reachable(&mut self, entry: Id<Function>, untaken: &[Id<Global>]) -> Id<Function> {
        let mut size = WorkgroupSize::default();
        if let Some(shader) = self.shader
            && let Some(workgroup_size) = shader.execution.workgroup_size()
        {
            let fixed = |axis: usize| {
                shader.specialized_size[axis].is_none().then_some(workgroup_size[axis])
            };
            size =
                WorkgroupSize { axes: [0, 1, 2].each(fixed), subgroup: shader.modes.subgroup_size };
        }
        for Live { id, function, life, .. } in
            live_functions(&self.database.module, entry, size, self.prints(), untaken)
        {
            let function = self.function(&function, &life);
            self.functions.insert(id, self.to.functions.push(function));
        }
        Id::new(self.to.functions.len() - 1)
    }

    pub fn name(&mut self, name: Symbol) -> Symbol {
        self.to.names.unique(self.database.module.names.name(name))
    }

    #[inline(always)]
    pub fn ty(&mut self, ty: Type) -> Type {
        let bare = ty.pointee();
        if let Some(matrix) = bare.as_cooperative() {
            self.to.types.cooperative(matrix);
        }
        let copy = if bare.is_array() || bare.is_struct() {
            self.types.get(&bare).copied().unwrap_or_else(|| self.aggregate(bare))
        } else if bare.is_address() {
            Type::ADDRESS
        } else {
            return ty;
        };
        ty.space().map_or(copy, |space| copy.pointer(space))
    }

    fn aggregate(&mut self, ty: Type) -> Type {
        let types = &self.database.module.types;
        let copy = match ty.kind() {
            TypeKind::Array(id) => {
                let element = self.ty(types.arrays[id].element);
                match types.arrays[id].specialized {
                    Some(length) if self.plan.is_some() => {
                        let written = self.formula(length.written);
                        self.to.types.specialized_array(element, written)
                    }
                    _ => {
                        self.in_lengths.extend(
                            types.specializations(ty).iter().map(|(id, _)| Id::new(*id as usize)),
                        );
                        self.to.types.array(element, types.arrays[id].length)
                    }
                }
            }
            TypeKind::Void
            | TypeKind::Address
            | TypeKind::Scalar(_)
            | TypeKind::Vector(..)
            | TypeKind::Matrix { .. }
            | TypeKind::Cooperative(_)
            | TypeKind::Texture(_)
            | TypeKind::Image(_)
            | TypeKind::Sampler { .. }
            | TypeKind::Scene
            | TypeKind::Struct(_)
            | TypeKind::Pointer(..) => {
                let copy = |member: &Member| {
                    Member::new(member.name.map(|name| self.name(name)), self.ty(member.ty))
                };
                let members: Vec<Member> = types.members(ty).iter().map(copy).collect_vec();
                match types.as_struct(ty).and_then(|record| record.name).map(|name| self.name(name))
                {
                    None => {
                        self.to.types.tuple(&members.iter().map(|member| member.ty).collect_vec())
                    }
                    name => self.to.types.add_struct(name, members),
                }
            }
        };
        self.types.insert(ty, copy);
        copy
    }

    /// In a library's module, a specialization's id is its index among the uniforms.
    fn formula(&mut self, formula: Formula) -> Formula {
        match self.database.module.types.formulas.step(formula) {
            Step::Number(number) => self.to.types.formulas.number(number),
            Step::Specialization { id, default } => {
                let own = self.database.catalog.uniforms[Id::new(id as usize)].global;
                if let Linked::Whole(global) = self.global(own)
                    && let Role::Specialization { id, .. } = self.to.globals[global].role
                {
                    return self.to.types.formulas.specialization(id, default);
                }
                self.to.types.formulas.number(default)
            }
            Step::Apply(operator, a, b) => {
                let (a, b) = (self.formula(a), self.formula(b));
                self.to.types.formulas.apply(operator, a, b)
            }
        }
    }

    pub fn constant(&mut self, id: Id<Constant>) -> Id<Constant> {
        let constants = &self.database.module.constants;
        let Constant { ty, data } = constants[id];
        if let ConstantData::Scalar(bits) = data {
            return self.to.constants.scalar(ty, bits);
        }
        if let Some(&copy) = self.constants.get(&id) {
            return copy;
        }
        let (ty, mut parts) = (self.ty(ty), self.parts.take());
        for part in constants.parts(id) {
            parts.push(self.constant(*part));
        }
        let copy = match data {
            ConstantData::Zero => self.to.constants.zero(ty),
            ConstantData::Scalar(_) | ConstantData::Composite { .. } => {
                self.to.constants.composite(ty, &parts)
            }
        };
        self.parts.give(parts);
        self.constants.insert(id, copy);
        copy
    }

    fn function(&mut self, from: &Function, life: &[Life]) -> Function {
        let mut to = Function::new(self.name(from.name));
        to.result = self.ty(from.result);
        let parameter = |parameter: &Parameter| Parameter {
            name: parameter.name.map(|name| self.name(name)),
            ty: self.ty(parameter.ty),
        };
        to.parameters = from.parameters.iter().map(parameter).collect_vec();
        to.instructions.reserve(from.instructions.len());
        to.pool.reserve(from.pool.len());
        to.locals.reserve(from.locals.len());
        let mut function = Renumbering {
            from,
            to,
            values: vec![Value::literal(0); life.len()],
            locals: vec![None; from.locals.len()],
        };
        for (index, instruction) in
            from.instructions.iter().enumerate().filter(|(index, _)| life[*index] != Life::Dead)
        {
            function.values[index] = self.instruction(&mut function, instruction, life[index]);
        }
        function.to
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
    fn instruction(
        &mut self,
        function: &mut Renumbering,
        instruction: &Instruction,
        life: Life,
    ) -> Value {
        let (op, mut ty, mut operands) =
            (instruction.op, instruction.ty, function.from.operands(instruction));
        match op {
            Op::If | Op::Loop | Op::Switch if life == Life::Runs => ty = Type::VOID,
            Op::Exit | Op::ExitLoop | Op::BreakIf if life == Life::Runs => {
                operands = &operands[..usize::from(op == Op::BreakIf)]
            }
            Op::IsNan | Op::IsInf => {
                match self.database.module.type_of(function.from, operands[0]).has(Scalar::Double) {
                    true => self.preserve_specials.double = true,
                    false => self.preserve_specials.float = true,
                }
            }
            Op::EmitVertex => self.emit_relay(&mut function.to, instruction.span),
            _ => {}
        }
        let first = function.to.pool.len();
        if let (Op::DebugPrint, [format, values @ ..]) = (op, operands) {
            function.to.pool.push(Value::literal(self.to.formats.len() as u32));
            self.to.formats.push(self.database.module.formats[format.index()].clone());
            operands = values;
        }
        if let Some(ValueKind::Global(global)) = operands.first().map(|root| root.kind()) {
            operands = &operands[1..];
            match self.global(global) {
                Linked::Constant(constant) => return Value::constant(constant),
                Linked::Axes(axes) => {
                    let (to, span) = (&mut function.to, instruction.span);
                    let load = |axis: Value| match axis.kind() {
                        ValueKind::Global(_) => to.push(Op::Load, Type::UINT, &[axis], span),
                        _ => axis,
                    };
                    let parts = axes.each(load);
                    return function.to.push(Op::Construct, Type::UVEC3, &parts, span);
                }
                Linked::Member(block, position) if op == Op::Access => {
                    function.to.pool.extend([Value::global(block), Value::constant(position)])
                }
                Linked::Members(buffers, position) if op == Op::Access => {
                    let chosen = self.operand(function, operands[0]);
                    function.to.pool.extend([
                        Value::global(buffers),
                        chosen,
                        Value::constant(position),
                    ]);
                    operands = &operands[1..];
                }
                Linked::Member(global, _) | Linked::Members(global, _) | Linked::Whole(global) => {
                    function.to.pool.push(Value::global(global))
                }
            }
        }
        for operand in operands {
            let operand = self.operand(function, *operand);
            function.to.pool.push(operand);
        }
        let (ty, name) = (self.ty(ty), instruction.name.map(|name| self.name(name)));
        let value = function.to.push_pooled(op, ty, first, instruction.span);
        let copy = &mut function.to.instructions[value.index()];
        (copy.name, copy.precise) = (name.filter(|_| ty != Type::VOID), instruction.precise);
        self.round_to_nearest.float |= instruction.precise;
        value
    }

    fn operand(&mut self, function: &mut Renumbering, operand: Value) -> Value {
        match operand.kind() {
            ValueKind::Instruction(index) => function.values[index],
            ValueKind::Parameter(_) | ValueKind::Literal(_) => operand,
            ValueKind::Constant(id) => Value::constant(self.constant(id)),
            ValueKind::Function(id) => {
                self.functions.get(&id).map_or(operand, |copy| Value::function(*copy))
            }
            ValueKind::Global(id) => match self.global(id) {
                Linked::Whole(global) | Linked::Member(global, _) | Linked::Members(global, _) => {
                    Value::global(global)
                }
                Linked::Constant(constant) => Value::constant(constant),
                // Such a global is only ever loaded, and its loads are replaced.
                Linked::Axes(axes) => axes[0],
            },
            ValueKind::Local(index) => *function.locals[index].get_or_insert_with(|| {
                let Local { name, ty, initial } = function.from.locals[index];
                let (name, initial) =
                    (name.map(|name| self.name(name)), initial.map(|id| self.constant(id)));
                function.to.locals.push(Local { name, ty: self.ty(ty), initial });
                Value::local(function.to.locals.len() - 1)
            }),
        }
    }
}
