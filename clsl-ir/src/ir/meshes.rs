//! Completes the outputs of a mesh stage that has just been linked.
//!
//! A function is checked before its shader is known. So its output arrays do not have their real lengths yet, and it
//! assigns an output such as `(point-size)` as a single variable, as any other stage does.

use clsl_base::Span;

use super::outputs::{first_value, in_range, make_private, trimmed_distances};
use super::rewrite::{Rewriter, rewrite};
use super::{BuiltIn, Execution, Global, Interface, Module, Op, Role, Slot, Value, ValueKind};
use crate::types::Type;

/// The number of vertices, and of primitives, that every device allows in one mesh.
pub const MOST_ELEMENTS: u32 = 256;

/// An output that the source assigns like a variable. Its value applies to each vertex or primitive that is set later.
struct Place {
    built_in: BuiltIn,
    /// The private variable that the source assigns.
    private: Value,
    output: Value,
    /// A form that names the output, for the error if a target lacks it.
    span: Span,
}

/// Completes the outputs of a mesh stage, and leaves any other module unchanged. With `clears`, setting the mesh's size
/// also gives each vertex its default values and culls each primitive, so that whatever is never set is defined.
pub fn complete(module: &mut Module, clears: bool) {
    let Some(Execution::Mesh { max_vertices, max_primitives, .. }) =
        module.entry.map(|entry| entry.execution)
    else {
        return;
    };
    let (mut places, mut primitive_id) = (Vec::new(), None);
    for id in module.globals.ids() {
        let Role::Output(mut interface) = module.globals[id].role else { continue };
        let built_in = module.globals[id].built_in();
        interface.per_primitive |= built_in.is_some_and(BuiltIn::is_per_primitive);
        let length = Some(if interface.per_primitive { max_primitives } else { max_vertices });
        match built_in.filter(|built_in| !is_arrayed_in_source(*built_in)) {
            Some(built_in) => {
                let own = trimmed_distances(module, id).unwrap_or(module.globals[id].ty);
                module.globals[id].ty = own;
                let (span, ty) =
                    (module.use_of(id).unwrap_or_default(), module.types.array(own, length));
                let output = Global::new(module.globals[id].name, ty, Role::Output(interface));
                let output = Value::global(module.globals.push(output));
                make_private(module, id);
                places.push(Place { built_in, private: Value::global(id), output, span });
            }
            None => {
                let element = module.types.element(module.globals[id].ty);
                module.globals[id].ty = module.types.array(element, length);
                if built_in == Some(BuiltIn::PrimitiveId) {
                    primitive_id = Some(Value::global(id));
                }
            }
        }
    }
    for id in module.functions.ids() {
        rewrite(module, id, &mut |rewriter, old| {
            let result = rewriter.keep(old);
            if old.instruction.op == Op::SetMeshSize && clears {
                clear(rewriter, old.operands);
            }
            let is_primitive = match stored_element(rewriter, old.instruction.op, old.operands) {
                Some((BuiltIn::Position, index)) => Some((false, index)),
                Some((BuiltIn::PrimitiveIndices, index)) => Some((true, index)),
                _ => None,
            };
            let Some((is_primitive, index)) = is_primitive else { return result };
            if let (true, Some(output)) = (is_primitive, primitive_id) {
                store_element(rewriter, output, index, index);
            }
            for place in places.iter().filter(|one| one.built_in.is_per_primitive() == is_primitive)
            {
                rewriter.span = place.span;
                let written = rewriter.load(place.private);
                let value = in_range(rewriter, place.built_in, written);
                store_element(rewriter, place.output, index, value);
            }
            result
        });
    }
}

/// Whether the checker or the linker has made the output an array of a value for each vertex or primitive.
fn is_arrayed_in_source(built_in: BuiltIn) -> bool {
    use BuiltIn::{CullPrimitive, Position, PrimitiveId, PrimitiveIndices};
    matches!(built_in, Position | PrimitiveIndices | CullPrimitive | PrimitiveId)
}

/// The built-in output and the index, if this instruction of the new function stores to an element of one.
pub fn stored_element(rewriter: &Rewriter, op: Op, operands: &[Value]) -> Option<(BuiltIn, Value)> {
    let pointer = operands.first().filter(|_| op == Op::Store)?.as_instruction()?;
    let access = &rewriter.function.instructions[pointer];
    let &[base, index] = rewriter.function.operands(access) else { return None };
    let ValueKind::Global(id) = base.kind() else { return None };
    Some((rewriter.module.globals[id].built_in()?, index))
}

/// Stores the value of one vertex or one primitive in an output.
pub fn store_element(rewriter: &mut Rewriter, output: Value, index: Value, value: Value) {
    let pointer = rewriter.access(output, rewriter.type_of(value), &[index]);
    rewriter.store(pointer, value);
}

/// Initializes the mesh, with the invocations sharing the work. `size` has the numbers of vertices and primitives.
fn clear(rewriter: &mut Rewriter, size: &[Value]) {
    // If a target lacks an output, the error must not point at the user's code for these stores.
    rewriter.span = Span::default();
    let first = rewriter.module.built_in_input(BuiltIn::LocalInvocationIndex, Type::UINT);
    let (first, step) = (rewriter.load(Value::global(first)), rewriter.invocation_count());
    for (end, is_primitive) in [(size[0], false), (size[1], true)] {
        rewriter.count([first, end, step], &mut |rewriter, index| {
            for id in rewriter.module.globals.ids() {
                let Global { role: Role::Output(interface), ty, .. } = rewriter.module.globals[id]
                else {
                    continue;
                };
                if interface.per_primitive == is_primitive && needs_clearing(interface) {
                    let element = rewriter.module.types.element(ty);
                    let value = first_value(rewriter.module, interface.slot, element);
                    store_element(rewriter, Value::global(id), index, Value::constant(value));
                }
            }
        });
    }
    rewriter.push(Op::SharedBarrier, Type::VOID, &[]);
}

/// Whether an output must be initialized. Most per-primitive outputs need not be, since nothing reads the values of a
/// culled primitive.
fn needs_clearing(Interface { slot, per_primitive, .. }: Interface) -> bool {
    !per_primitive
        || matches!(slot, Slot::BuiltIn(BuiltIn::CullPrimitive | BuiltIn::PrimitiveIndices))
}
