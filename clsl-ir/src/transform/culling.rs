//! Hides a mesh's culled primitives by their indices, since Mesa's lavapipe (26.2) crashes on the output that culls one.
//!
//! A line or a triangle collapses to its first vertex. A point moves to an extra vertex, which is far outside the view.

use clsl_base::Id;
use clsl_types::MeshOutput;

use crate::ir::meshes::{MOST_ELEMENTS, store_element, stored_element};
use crate::ir::rewrite::{Rewriter, rewrite};
use crate::ir::{BuiltIn, Effect, Execution, Function, Global, Module, Op, Role, Value};
use crate::types::Type;

pub(super) fn hide_by_indices(module: &mut Module) {
    let find =
        |wanted| module.globals.ids().find(|id| module.globals[*id].built_in() == Some(wanted));
    let (
        Some(Execution::Mesh { output, max_vertices, .. }),
        [Some(positions), Some(indices), Some(cull)],
    ) = (
        module.entry.map(|entry| entry.execution),
        [BuiltIn::Position, BuiltIn::PrimitiveIndices, BuiltIn::CullPrimitive].map(find),
    )
    else {
        return;
    };
    let spare = (output == MeshOutput::Points).then_some(max_vertices);
    let outputs = [indices, cull].map(Value::global);
    if spare >= Some(MOST_ELEMENTS)
        || !module.functions.iter().all(|(_, one)| is_paired(one, outputs))
    {
        return;
    }
    if spare.is_some() {
        add_vertex(module);
    }
    for id in module.functions.ids() {
        let mut waiting = None;
        rewrite(module, id, &mut |rewriter, old| {
            let (op, operands) = (old.instruction.op, old.operands);
            if let Some((BuiltIn::PrimitiveIndices, _)) = stored_element(rewriter, op, operands) {
                waiting = Some([operands[0], operands[1]]);
                return operands[0];
            }
            if operands.first() == Some(&outputs[1]) {
                if let Some([pointer, shown]) = waiting.take_if(|_| op == Op::Store) {
                    let hidden = hidden_indices(rewriter, shown, spare);
                    let chosen = rewriter.push(
                        Op::Select,
                        rewriter.type_of(shown),
                        &[operands[1], hidden, shown],
                    );
                    rewriter.store(pointer, chosen);
                }
                // Replace an access with the whole output, so that the store through it is recognized here too.
                return outputs[1];
            }
            match spare.filter(|_| op == Op::SetMeshSize) {
                Some(spare) => set_size_with(rewriter, spare, positions, operands[1]),
                None => rewriter.keep(old),
            }
        });
    }
    let unused = Role::Private(module.constants.zero(Type::BOOL));
    module.globals[cull] = Global::new(module.globals[cull].name, Type::BOOL, unused);
}

/// Whether each store of a primitive's indices is followed at once by one that says if it is culled, as the checker
/// writes them. IR that is written by hand may do otherwise.
fn is_paired(function: &Function, [indices, cull]: [Value; 2]) -> bool {
    let mut waiting = None;
    function.instructions.iter().all(|one| {
        let pointer = function.operands(one).first().filter(|_| one.op == Op::Store);
        let access = pointer.and_then(|pointer| pointer.as_instruction());
        match access.map(|at| function.operands(&function.instructions[at])) {
            Some(&[output, index]) if output == indices => waiting.replace(index).is_none(),
            Some(&[output, index]) if output == cull => waiting.take() == Some(index),
            _ => {
                waiting.is_none()
                    || !matches!(one.op.effect(), Effect::Construct | Effect::Terminator)
            }
        }
    })
}

fn add_vertex(module: &mut Module) {
    let Some(Execution::Mesh { max_vertices, .. }) =
        module.entry.as_mut().map(|entry| &mut entry.execution)
    else {
        return;
    };
    *max_vertices += 1;
    let length = Some(*max_vertices);
    for id in module.globals.ids() {
        if matches!(module.globals[id].role, Role::Output(output) if !output.per_primitive) {
            let element = module.types.element(module.globals[id].ty);
            module.globals[id].ty = module.types.array(element, length);
        }
    }
}

fn hidden_indices(rewriter: &mut Rewriter, shown: Value, spare: Option<u32>) -> Value {
    if let Some(spare) = spare {
        return rewriter.uint(spare);
    }
    let first = rewriter.push(Op::Extract, Type::UINT, &[shown, Value::literal(0)]);
    rewriter.push(Op::Splat, rewriter.type_of(shown), &[first])
}

/// Sets a mesh size that includes the vertex `spare`, and puts that vertex outside the view.
fn set_size_with(
    rewriter: &mut Rewriter,
    spare: u32,
    positions: Id<Global>,
    primitives: Value,
) -> Value {
    let [index, vertices] = [spare, spare + 1].map(|number| rewriter.uint(number));
    let size = rewriter.push(Op::SetMeshSize, Type::VOID, &[vertices, primitives]);
    let parts =
        [1e6, 1e6, -1.0, 1f32].map(|part| rewriter.splat(Type::FLOAT, part.to_bits().into()));
    let far = rewriter.push(Op::Construct, Type::VEC4, &parts);
    store_element(rewriter, Value::global(positions), index, far);
    size
}
