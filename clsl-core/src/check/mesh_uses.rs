//! How a definition's code, including its callees, uses the built-ins of meshes.

use clsl_base::{FastMap, Fault, Span, Symbol};

use super::{Checked, Checker};
use crate::syntax::Form;
use crate::types::Type;

/// A vertex or a primitive. The order is that of the arguments of `set-mesh-size`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Element {
    Vertex,
    Primitive,
}

impl Element {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::Primitive => "primitive",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct MeshUses {
    pub(super) launches: bool,
    pub(super) sets_size: bool,
    /// Whether a guarded `set-mesh-size` is called, which initializes the mesh.
    pub clears: bool,
    /// A form that reads `draw-index`.
    pub draw_index: Option<Span>,
    /// For each [`Element`], the tuple type of the values that it passes on, and the first call that sets one.
    pub(super) values: [Option<(Type, Span)>; 2],
    /// The first form that gives a primitive one vertex, the first that gives two, and the first that gives three.
    pub(super) indices: [Option<Span>; 3],
    /// For each `set-mesh-primitive`, the name of each of its values that is a variable or an element of one.
    pub passed: FastMap<Form, Vec<Option<Symbol>>>,
}

impl Checker<'_> {
    /// Adds a callee's uses to those of the definition being checked.
    pub(super) fn inherit_mesh(&mut self, callee: MeshUses) -> Checked<()> {
        let own = &mut self.context.uses.mesh;
        own.launches |= callee.launches;
        own.sets_size |= callee.sets_size;
        own.clears |= callee.clears;
        own.draw_index = own.draw_index.or(callee.draw_index);
        own.indices = [0, 1, 2].map(|at| own.indices[at].or(callee.indices[at]));
        own.passed.extend(callee.passed);
        for element in [Element::Vertex, Element::Primitive] {
            if let Some((tuple, span)) = callee.values[element as usize] {
                self.note_mesh_values(element, tuple, span)?;
            }
        }
        Ok(())
    }

    pub(super) fn note_mesh_values(
        &mut self,
        element: Element,
        tuple: Type,
        span: Span,
    ) -> Checked<()> {
        let (first, first_span) =
            *self.context.uses.mesh.values[element as usize].get_or_insert((tuple, span));
        if first == tuple {
            return Ok(());
        }
        let (noun, passes) =
            (element.noun(), |tuple| self.types().spell_all(&self.types().parts(tuple)));
        let message = format!(
            "this {noun} passes on {}, and an earlier one {}",
            passes(tuple),
            passes(first)
        );
        Err(Fault::new(span, message)
            .help(format!("give every `set-mesh-{noun}` values of the same types"))
            .note(first_span, format!("the earlier {noun} is set here"))
            .into())
    }
}

impl MeshUses {
    pub(super) fn is_empty(&self) -> bool {
        self.draw_index.is_none()
            && !self.launches
            && !self.sets_size
            && self.values[0].is_none()
            && self.values[1].is_none()
    }
}
