//! Finds where a mesh stage may set the mesh's size a second time, or after it has written an output.

use clsl_base::{CollectVec, FastMap, Id, Span, sort_by_rank};

use super::reach::marks_ahead;
use crate::ir::{Function, Instruction, Module, Op};
use crate::types::Space;

/// A call of `set-mesh-size` that may come too late.
#[derive(Clone, Copy, Debug)]
pub struct LateSize {
    /// The form that sets the size, or a call that leads to one.
    pub size: Span,
    /// The form that may run before the size is set.
    pub earlier: Span,
    /// Whether the earlier form also sets the size. Otherwise it writes an output.
    pub is_repeated: bool,
}

/// What an instruction may do, itself or through its callee.
#[derive(Clone, Copy, Default)]
struct Doings {
    sets_size: bool,
    writes: bool,
}

/// The first late size in `entry` or the functions that it calls. Conditions are ignored: any branch may run.
pub fn late_size(module: &Module, entry: Id<Function>) -> Option<LateSize> {
    let mut known: FastMap<usize, Doings> = FastMap::default();
    for id in reached(module, entry) {
        let function = &module.functions[id];
        let doings = |one: &Instruction| match function.operands(one).first() {
            Some(callee) if one.op == Op::Call => known[&callee.index()],
            Some(&first) => Doings {
                sets_size: one.op == Op::SetMeshSize,
                writes: one.op == Op::Store
                    && first.as_instruction().is_some_and(|at| is_element(module, function, at)),
            },
            None => Doings::default(),
        };
        let all = function.instructions.iter().map(doings).collect_vec();
        // Each of the first 63 instructions that set the size has its own bit, and all the others share the last bit.
        let (mut marks, mut sizes) = (vec![0; all.len()], Vec::new());
        for index in (0..all.len()).filter(|index| all[*index].sets_size) {
            marks[index] = 1 << sizes.len().min(63);
            sizes.push(function.instructions[index].span);
        }
        let ahead = marks_ahead(function, &marks);
        for (index, own) in all.iter().enumerate() {
            if (own.sets_size || own.writes) && ahead[index + 1] != 0 {
                return Some(LateSize {
                    size: sizes[ahead[index + 1].trailing_zeros() as usize],
                    earlier: function.instructions[index].span,
                    is_repeated: own.sets_size,
                });
            }
        }
        let writes = all.iter().any(|own| own.writes);
        known.insert(id.index(), Doings { sets_size: !sizes.is_empty(), writes });
    }
    None
}

/// Whether the instruction at `index` points to a mesh's position or to its indices, which every
/// vertex and every primitive has. A place such as `(clip-distance 0)` may be assigned at any time.
fn is_element(module: &Module, function: &Function, index: usize) -> bool {
    use crate::ir::BuiltIn::{Position, PrimitiveIndices};
    let access = &function.instructions[index];
    access.op == Op::Access
        && access.ty.space() == Some(Space::Output)
        && matches!(
            module.globals[Id::new(function.operands(access)[0].index())].built_in(),
            Some(Position | PrimitiveIndices)
        )
}

/// `entry` and every function that it calls, callees first.
fn reached(module: &Module, entry: Id<Function>) -> Vec<Id<Function>> {
    let (mut all, mut seen, mut next) = (vec![entry], FastMap::default(), 0);
    while let Some(&id) = all.get(next) {
        let function = &module.functions[id];
        for call in function.instructions.iter().filter(|one| one.op == Op::Call) {
            let callee = function.operands(call)[0].index();
            if seen.insert(callee, ()).is_none() {
                all.push(Id::new(callee));
            }
        }
        next += 1;
    }
    sort_by_rank(&mut all, |id| id.index());
    all
}
