//! Makes each point of a mesh one pixel wide if the stage gives it no size, which Vulkan leaves undefined.

use clsl_types::MeshOutput;

use crate::ir::meshes::{store_element, stored_element};
use crate::ir::rewrite::rewrite;
use crate::ir::{BuiltIn, Execution, Global, Interface, Module, Role, Slot, Value};
use crate::types::{Keywords, Type};

pub(super) fn give_size(module: &mut Module) {
    let Some(Execution::Mesh { output: MeshOutput::Points, max_vertices, .. }) =
        module.entry.map(|entry| entry.execution)
    else {
        return;
    };
    if module.globals.iter().any(|(_, global)| global.built_in() == Some(BuiltIn::PointSize)) {
        return;
    }
    let sizes = Global::new(
        module.names.unique(BuiltIn::PointSize.name()),
        module.types.array(Type::FLOAT, Some(max_vertices)),
        Role::Output(Interface::at(Slot::BuiltIn(BuiltIn::PointSize))),
    );
    let sizes = Value::global(module.globals.push(sizes));
    for id in module.functions.ids() {
        rewrite(module, id, &mut |rewriter, old| {
            let stored = stored_element(rewriter, old.instruction.op, old.operands);
            if let Some((BuiltIn::Position, index)) = stored {
                let one = rewriter.splat(Type::FLOAT, 1f32.to_bits().into());
                store_element(rewriter, sizes, index, one);
            }
            rewriter.keep(old)
        });
    }
}
