//! Launching meshes, and setting a mesh's size, its vertices and its primitives.

use clsl_base::{CollectVec, Each, Id, known};
use clsl_ir::ir::launches::{MOST_ALONG_AXIS, MOST_IN_ALL};
use clsl_ir::ir::{BuiltIn, Global, Interface, Op, Role, Slot, Value};
use clsl_ir::types::Keywords;

use crate::builtins::intrinsic::{Application, MeshStep};
use crate::check::mesh_uses::Element;
use crate::check::{Checked, Checker, Singleton};
use crate::interface::{Cursor, Side};
use crate::lower::{Absence, Expression, Typed};
use crate::syntax::{Form, List};
use crate::types::{Scalar, Type};

const UVEC2: Type = Type::vector(Scalar::Uint, 2);

impl Checker<'_> {
    pub(super) fn mesh_step(&mut self, step: MeshStep, call: &Application) -> Checked<Expression> {
        self.context.uses.memory_writes += 1;
        match step {
            MeshStep::Launch => {
                self.launch_meshes(call);
                // Nothing runs after `launch-meshes`, so it can be a branch of any type.
                return Ok(Expression::Nothing(Absence::Discarded));
            }
            MeshStep::Size => self.set_mesh_size(call),
            MeshStep::Vertex => self.set_mesh_vertex(call)?,
            MeshStep::Primitive => self.set_mesh_primitive(call)?,
        }
        Ok(Expression::NOTHING)
    }

    fn launch_meshes(&mut self, call: &Application) {
        let lower = &mut self.lower;
        let mut counts = [0, 1, 2].each(|axis| lower.reinterpret(call.value(axis), Scalar::Uint));
        if lower.guarded {
            let [x, y, z] = counts;
            let longest = lower.binary(Op::Max, y, z);
            let longest = lower.binary(Op::Max, x, longest);
            let is_short = lower.against(Op::LessEqual, longest, MOST_ALONG_AXIS);
            // The product wraps only if one of the counts is already too large.
            let (area, depth) = (lower.binary(Op::Multiply, x, y), lower.against(Op::Max, z, 1));
            let most = lower.constant(Type::UINT, MOST_IN_ALL);
            let most_area = lower.binary(Op::Divide, most, depth);
            let is_small = lower.binary(Op::LessEqual, area, most_area);
            let (fits, none) = (lower.binary(Op::And, is_short, is_small), lower.zero(Type::UINT));
            counts = counts.each(|count| lower.select(fits, count, none));
        }
        lower.statement(Op::LaunchMeshes, &counts.each(|count| count.value));
        self.context.uses.collective = true;
        self.context.uses.mesh.launches = true;
    }

    /// The pointer to the counts of vertices and primitives that the invocation has set.
    fn mesh_size(&mut self) -> Value {
        self.linked_value(Singleton::MeshSize, "mesh-size", UVEC2)
    }

    fn set_mesh_size(&mut self, call: &Application) {
        let mut counts = [call.value(0), call.value(1)];
        let capacity = self.lower.guarded.then(|| {
            let capacity = self.linked_value(Singleton::MeshCapacity, "mesh-capacity", UVEC2);
            self.lower.raw(Op::Load, UVEC2, &[capacity])
        });
        let (size, lower) = (self.mesh_size(), &mut self.lower);
        for (count, position) in counts.iter_mut().zip(0..) {
            if capacity.is_some() && count.ty == Type::INT {
                *count = lower.against(Op::Max, *count, 0);
            }
            *count = lower.reinterpret(*count, Scalar::Uint);
            if let Some(capacity) = capacity {
                let most = lower.component(capacity, position);
                *count = lower.binary(Op::Min, *count, most);
            }
        }
        if capacity.is_some() {
            // Even a primitive that is not drawn must name a vertex.
            let is_empty = lower.against(Op::Equal, counts[0], 0);
            counts[1] = lower.replace(is_empty, 0, counts[1]);
        }
        // The size is stored even in unguarded code, because guarded writes elsewhere read it.
        let both = lower.assemble(UVEC2, &counts);
        lower.statement(Op::Store, &[size, both.value]);
        lower.statement(Op::SetMeshSize, &counts.each(|count| count.value));
        let uses = &mut self.context.uses;
        (uses.collective, uses.mesh.sets_size) = (true, true);
        uses.mesh.clears |= capacity.is_some();
    }

    /// How many vertices or primitives the mesh has, if the code has guards.
    fn mesh_count(&mut self, element: Element) -> Option<Typed> {
        let size = self.lower.guarded.then(|| self.mesh_size())?;
        let both = self.lower.raw(Op::Load, UVEC2, &[size]);
        Some(self.lower.component(both, element as u32))
    }

    fn set_mesh_vertex(&mut self, call: &Application) -> Checked<()> {
        let (first, values) = self.mesh_values(Element::Vertex, call.form, call.rest)?;
        let position = self.mesh_built_in(BuiltIn::Position, Type::VEC4);
        self.write_element(Element::Vertex, call, &[(position, call.value(1))], (first, &values));
        Ok(())
    }

    fn set_mesh_primitive(&mut self, call: &Application) -> Checked<()> {
        let (forms, test) = self.split_cull(call.rest)?;
        let (first, values) = self.mesh_values(Element::Primitive, call.form, forms)?;
        let mut is_culled = self.lower.truth(false);
        if let Some(test) = test {
            let test = self.single(test)?;
            is_culled = self.lower.expect(test, Type::BOOL, |_| "`:cull`".to_owned())?;
        }
        let indices = self.lower.in_32_bits(call.value(1));
        let mut indices = self.lower.reinterpret(indices, Scalar::Uint);
        let span = self.span(call.form_at(1));
        self.context.uses.mesh.indices[indices.ty.rows() as usize - 1].get_or_insert(span);
        if let Some(vertices) = self.mesh_count(Element::Vertex) {
            let vertices = self.lower.spread(vertices, indices.ty);
            let (fits, zero) =
                (self.lower.is_below(indices, vertices), self.lower.zero(indices.ty));
            let misses = self.lower.unary(Op::Not, fits);
            indices = self.lower.select(fits, indices, zero);
            is_culled = self.lower.binary(Op::Or, is_culled, misses);
        }
        let built_ins = [
            (self.mesh_built_in(BuiltIn::PrimitiveIndices, indices.ty), indices),
            (self.mesh_built_in(BuiltIn::CullPrimitive, Type::BOOL), is_culled),
        ];
        self.write_element(Element::Primitive, call, &built_ins, (first, &values));
        Ok(())
    }

    /// The forms of a primitive's values, and the test after `:cull`.
    fn split_cull(&self, forms: List) -> Checked<(List, Option<Form>)> {
        let is_key = |form: Form| self.forms().symbol(form) == Some(known::KEY_CULL);
        let Some((position, key)) = forms.iter().enumerate().find(|(_, form)| is_key(*form)) else {
            return Ok((forms, None));
        };
        if position + 2 != forms.len() {
            let help = "write `(set-mesh-primitive index indices value ... :cull test)`";
            return Err(self.fault(key, "`:cull` and its test must come last").help(help).into());
        }
        Ok((forms.take(position), forms.get(position + 1)))
    }

    /// The array that holds a built-in for each vertex or primitive. Linking gives it its length.
    pub(in crate::check) fn mesh_built_in(&mut self, built_in: BuiltIn, ty: Type) -> Id<Global> {
        let per_primitive = built_in.is_per_primitive();
        let role =
            Role::Output(Interface { per_primitive, ..Interface::at(Slot::BuiltIn(built_in)) });
        let array = self.lower.array(ty, Some(1));
        self.singleton(Singleton::MeshBuiltIn(built_in, ty), built_in.name(), array, role)
    }

    /// Evaluates the values that `call` passes to the fragment shader. Returns the first of their
    /// output globals, and the values.
    fn mesh_values(
        &mut self,
        element: Element,
        call: Form,
        forms: List,
    ) -> Checked<(Id<Global>, Vec<Typed>)> {
        let (arguments, mut values) = (self.arguments(forms)?, Vec::new());
        for argument in &arguments {
            values.push(self.lower.typed(*argument)?);
        }
        let tuple = self.lower.tuple(&values.iter().map(|value| value.ty).collect_vec());
        let key = Singleton::MeshValues(element, tuple);
        let first = match self.catalog.singletons.get(&key) {
            Some(&first) => first,
            None => {
                let (first, mut side) =
                    (Id::new(self.lower.module.globals.len()), Side::outputs(Some(1)));
                side.per_primitive = element == Element::Primitive;
                for (index, (value, argument)) in values.iter().zip(&arguments).enumerate() {
                    side.declare_output(&mut self.lower, index, value.ty, argument.form)?;
                }
                *self.catalog.singletons.get_or_insert(key, first)
            }
        };
        self.note_mesh_values(element, tuple, self.span(call))?;
        match (element, self.passed_names(forms)) {
            (Element::Vertex, Some(names)) => _ = self.context.uses.passed.insert(call, names),
            (Element::Primitive, Some(names)) => {
                _ = self.context.uses.mesh.passed.insert(call, names)
            }
            (_, None) => {}
        }
        Ok((first, values))
    }

    /// Writes the vertex or the primitive whose index is the first argument of `call`, if that index is in range.
    fn write_element(
        &mut self,
        element: Element,
        call: &Application,
        built_ins: &[(Id<Global>, Typed)],
        (first, values): (Id<Global>, &[Typed]),
    ) {
        let index = self.lower.reinterpret(call.value(0), Scalar::Uint);
        let is_inside = self.mesh_count(element).map(|count| self.lower.is_below(index, count));
        self.lower.guard(is_inside, Type::VOID, |lower| {
            for &(output, value) in built_ins {
                Cursor(output).write(lower, value, Some(index));
            }
            let mut next = Cursor(first);
            values.iter().for_each(|value| next.write(lower, *value, Some(index)));
            index.value
        });
    }
}
