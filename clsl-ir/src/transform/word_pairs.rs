//! Keeps each 64-bit number of an indexed variable in a `:uvec2`.
//!
//! NVIDIA's OpenGL driver gives 32 bits to each number of an invocation's own variable, if an index that is
//! not a constant reaches an array or a matrix in it. A double then loses half its digits, and a 64-bit
//! integer fails to compile.
//!
//! A vector becomes an array of pairs, and a matrix an array of those, so every access keeps its indexes.

use clsl_base::{CollectVec, FastMap, FastSet, Id, Span};

use super::components::path;
use super::copies::MOST_INSTRUCTIONS;
use super::twins::Twins;
use crate::ir::rewrite::{NO_VALUE, Old, Rewriter, rewrite};
use crate::ir::{Constant, ConstantData, Function, Module, Op, Role, Value};
use crate::refusal::Error;
use crate::types::{ScalarSet, Space, Type, Types};

struct Pairs {
    twins: Twins,
    constants: FastMap<Id<Constant>, Id<Constant>>,
    /// How many more parts may be converted.
    room: usize,
    /// The first form that reads or writes a whole variable which cannot be converted.
    refused: Option<Span>,
}

pub(super) fn split_variables(module: &mut Module) -> Result<(), Error> {
    // A call passes a whole variable, so a parameter agrees with its argument if the choice is made by type.
    let indexed = indexed_types(module);
    if indexed.is_empty() {
        return Ok(());
    }
    let twins = Twins::new(ScalarSet::WIDE, pairs_of);
    let mut pairs =
        Pairs { twins, constants: FastMap::default(), room: MOST_INSTRUCTIONS, refused: None };
    for id in module.globals.ids() {
        let ty = module.globals[id].ty;
        if let (Role::Private(first), true) = (module.globals[id].role, indexed.contains(&ty)) {
            module.globals[id].role = Role::Private(pairs.constant(module, first));
            module.globals[id].ty = pairs.twins.of(&mut module.types, ty);
        }
    }
    for id in module.functions.ids() {
        for at in 0..module.functions[id].locals.len() {
            let mut local = module.functions[id].locals[at];
            if indexed.contains(&local.ty) {
                local.initial = local.initial.map(|first| pairs.constant(module, first));
                local.ty = pairs.twins.of(&mut module.types, local.ty);
                module.functions[id].locals[at] = local;
            }
        }
        for parameter in &mut module.functions[id].parameters {
            let ty = parameter.ty.pointee();
            if let Some(space) = own_space(parameter.ty).filter(|_| indexed.contains(&ty)) {
                parameter.ty = pairs.twins.of(&mut module.types, ty).pointer(space);
            }
        }
        rewrite(module, id, &mut |rewriter, old| pairs.instruction(rewriter, old));
    }
    let Some(span) = pairs.refused else { return Ok(()) };
    Err(Error::Unsupported {
        message: "GLSL copies this array of 64-bit numbers one by one, so it must be short and of a fixed length"
            .into(),
        span: Some(span),
        help: Some("read and write its elements in a loop".into()),
    })
}

fn own_space(pointer: Type) -> Option<Space> {
    pointer.space().filter(|space| matches!(space, Space::Function | Space::Private))
}

fn pairs_of(types: &mut Types, ty: Type) -> Type {
    if ty.is_scalar() {
        return Type::UVEC2;
    }
    let column = types.array(Type::UVEC2, Some(ty.rows()));
    if ty.is_matrix() { types.array(column, Some(ty.columns())) } else { column }
}

/// The types of the variables that the driver would get wrong.
fn indexed_types(module: &Module) -> FastSet<Type> {
    let mut found = FastSet::default();
    for (_, function) in module.functions.iter() {
        for (index, one) in function.instructions.iter().enumerate() {
            if one.op == Op::Access && own_space(one.ty).is_some() {
                let path = path(function, Value::instruction(index));
                let whole = module.type_of(function, path[0]).pointee();
                if module.types.scalars(whole).meets(ScalarSet::WIDE)
                    && indexes_at_run_time(module, function, &path).is_some()
                {
                    found.insert(whole);
                }
            }
        }
    }
    found
}

/// `Some` if an index of `path` that is no constant chooses an element or a column.
fn indexes_at_run_time(module: &Module, function: &Function, path: &[Value]) -> Option<()> {
    let mut whole = module.type_of(function, path[0]).pointee();
    for index in &path[1..] {
        match index.as_constant().and_then(|id| module.constants.bits(id)) {
            Some(position) => whole = module.types.part(whole, position as u32)?,
            None => return (!whole.is_vector()).then_some(()),
        }
    }
    None
}

impl Pairs {
    fn instruction(&mut self, rewriter: &mut Rewriter, old: Old) -> Value {
        let (op, pointer) = (old.instruction.op, old.operands.first().copied().unwrap_or(NO_VALUE));
        if !matches!(op, Op::Access | Op::Load | Op::Store) {
            return rewriter.keep(old);
        }
        let Some(space) = own_space(rewriter.type_of(pointer)) else { return rewriter.keep(old) };
        let held = rewriter.type_of(pointer).pointee();
        if op == Op::Access {
            // The part is a twin only if the variable has become one.
            let ty = old.instruction.ty.pointee();
            if rewriter.module.types.scalars(held).meets(ScalarSet::WIDE) {
                return rewriter.keep(old);
            }
            let part = self.twins.of(&mut rewriter.module.types, ty);
            return rewriter.push(op, part.pointer(space), old.operands);
        }
        if op == Op::Store {
            let value = match old.operands[1].as_constant() {
                _ if rewriter.type_of(old.operands[1]) == held => return rewriter.keep(old),
                Some(id) => Value::constant(self.constant(rewriter.module, id)),
                None => self.convert(rewriter, old.operands[1], held),
            };
            rewriter.store(pointer, value);
            return NO_VALUE;
        }
        if old.instruction.ty == held {
            return rewriter.keep(old);
        }
        let words = rewriter.load(pointer);
        let value = self.convert(rewriter, words, old.instruction.ty);
        rewriter.name_like(value, old)
    }

    /// Converts a value to its twin type, or back. It makes no loop, since that would index a variable again.
    fn convert(&mut self, rewriter: &mut Rewriter, value: Value, to: Type) -> Value {
        let from = rewriter.type_of(value);
        if from == to {
            return value;
        }
        if from.is_scalar() || to.is_scalar() {
            return rewriter.push(Op::Bitcast, to, &[value]);
        }
        let count = rewriter.module.types.part_count(to).unwrap_or(0);
        self.room = self.room.saturating_sub(3 * count as usize);
        if self.room == 0 || rewriter.module.types.is_specialized(to) {
            self.refused.get_or_insert(rewriter.span);
            return rewriter.push(Op::Construct, to, &[]);
        }
        let part = |position| {
            let types = &rewriter.module.types;
            let (from, to) = types.part(from, position).zip(types.part(to, position))?;
            let part = rewriter.push(Op::Extract, from, &[value, Value::literal(position)]);
            Some(self.convert(rewriter, part, to))
        };
        let parts = (0..count).filter_map(part).collect_vec();
        rewriter.push(Op::Construct, to, &parts)
    }

    fn constant(&mut self, module: &mut Module, id: Id<Constant>) -> Id<Constant> {
        let Constant { ty, data } = module.constants[id];
        let twin = self.twins.of(&mut module.types, ty);
        if twin == ty {
            return id;
        }
        if let Some(&known) = self.constants.get(&id) {
            return known;
        }
        let parts = match data {
            ConstantData::Zero => return module.constants.zero(twin),
            ConstantData::Scalar(bits) => {
                let word = |word| module.constants.scalar(Type::UINT, word);
                [bits & 0xFFFF_FFFF, bits >> 32].into_iter().map(word).collect_vec()
            }
            ConstantData::Composite { .. } => {
                let parts = module.constants.parts(id).to_vec();
                parts.into_iter().map(|part| self.constant(module, part)).collect_vec()
            }
        };
        let made = module.constants.composite(twin, &parts);
        self.constants.insert(id, made);
        made
    }
}
