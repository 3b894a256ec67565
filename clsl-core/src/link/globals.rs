//! What each global of a library becomes in one stage of one program.

use clsl_base::{Each, Id, Span, Symbol};
use clsl_ir::analysis::liveness::Life;
use clsl_ir::ir::{
    Binding, BuiltIn, Constant, Execution, Function, Global, Interface, Op, Role, Slot, Value,
    ValueKind,
};
use clsl_ir::types::{Layout, Member, Type};

use super::bindings::Filler;
use super::copy::Copier;
use super::prune::{Live, live_functions};
use crate::check::{Group, Origin, Singleton, Uniform, UniformKind};

#[derive(Clone, Copy)]
pub(super) enum Linked {
    Whole(Id<Global>),
    /// The member, at this constant position, of a buffer's struct.
    Member(Id<Global>, Id<Constant>),
    /// The only member of each of an array of buffers. The constant is its position.
    Members(Id<Global>, Id<Constant>),
    /// A variable whose loads are replaced by this constant.
    Constant(Id<Constant>),
    /// A variable whose loads are replaced by the vector of these constants and specializations.
    Axes([Value; 3]),
}

impl Copier<'_> {
    pub fn global(&mut self, id: Id<Global>) -> Linked {
        if let Some(&linked) = self.globals.get(&id) {
            return linked;
        }
        let (global, catalog) = (self.database.module.globals[id], &self.database.catalog);
        let (execution, input_vertices) = (
            self.shader.map(|shader| shader.execution),
            self.shader.and_then(|shader| shader.input_vertices),
        );
        let linked = match (catalog.origin(id), execution) {
            (Origin::Uniform(uniform), _) => {
                let uniform = &catalog.uniforms[uniform];
                let linked = self.uniform(uniform);
                if let Linked::Whole(copy) | Linked::Member(copy, _) | Linked::Members(copy, _) =
                    linked
                {
                    self.to.globals[copy].attachment = global.attachment;
                    self.to.globals[copy].coherence = global.coherence;
                    if uniform.is_scalar {
                        self.to.globals[copy].layout = Some(Layout::Scalar);
                    }
                }
                linked
            }
            (Origin::Singleton(Singleton::ShaderNumber(name)), _) => {
                let shaders = self.plan.map_or(&[][..], |plan| &plan.shaders);
                Linked::Constant(self.uint(super::rays::shader_number(
                    self.database,
                    shaders,
                    name,
                )))
            }
            (Origin::Singleton(Singleton::InputVertices), _) => {
                Linked::Constant(self.uint(input_vertices.unwrap_or(0)))
            }
            (Origin::Singleton(Singleton::WorkgroupSize), _) => {
                let size = execution.and_then(Execution::workgroup_size).unwrap_or([1; 3]);
                let (parts, axes) = (size.each(|count| self.uint(count)), self.specialized_size());
                match axes {
                    [None, None, None] => {
                        Linked::Constant(self.to.constants.composite(Type::UVEC3, &parts))
                    }
                    _ => Linked::Axes(
                        [0, 1, 2]
                            .each(|at| axes[at].map_or(Value::constant(parts[at]), Value::global)),
                    ),
                }
            }
            (Origin::Singleton(Singleton::InputPositions), _) => {
                let ty = self.to.types.array(Type::VEC4, input_vertices);
                Linked::Whole(self.add(global.name, ty, global.role))
            }
            (
                Origin::Singleton(Singleton::VerticesLeft),
                Some(Execution::Geometry { max_vertices, .. }),
            ) => {
                let role = Role::Private(self.uint(max_vertices));
                Linked::Whole(self.add(global.name, global.ty, role))
            }
            (Origin::Singleton(Singleton::MeshCapacity), Some(execution)) => {
                let primitives = execution.output_primitives().map(|(_, count)| count);
                let parts = [execution.output_vertices(), primitives]
                    .each(|count| self.uint(count.unwrap_or(0)));
                Linked::Constant(self.to.constants.composite(Type::UVEC2, &parts))
            }
            _ => {
                let role = if let Role::Private(first) = global.role {
                    Role::Private(self.constant(first))
                } else {
                    global.role
                };
                let ty = self.ty(global.ty);
                let copy = self.add(global.name, ty, role);
                self.to.globals[copy].task_payload = global.task_payload;
                Linked::Whole(copy)
            }
        };
        self.globals.insert(id, linked);
        linked
    }

    pub fn specialized_size(&mut self) -> [Option<Id<Global>>; 3] {
        let axes = self.shader.map_or([None; 3], |shader| shader.specialized_size);
        axes.each(|axis| match self.global(self.database.catalog.uniforms[axis?].global) {
            Linked::Whole(global) => Some(global),
            Linked::Member(..) | Linked::Members(..) | Linked::Constant(_) | Linked::Axes(_) => {
                None
            }
        })
    }

    fn uint(&mut self, number: u32) -> Id<Constant> {
        self.to.constants.scalar(Type::UINT, number.into())
    }

    fn add(&mut self, name: Symbol, ty: Type, role: Role) -> Id<Global> {
        let name = self.name(name);
        self.to.globals.push(Global::new(name, ty, role))
    }

    fn uniform(&mut self, uniform: &Uniform) -> Linked {
        let bound = uniform.alias.map_or(uniform, |buffer| &self.database.catalog.uniforms[buffer]);
        if uniform.alias.is_some() {
            // Link the aliased buffer too, so that a target with no aliases refuses the program
            // whichever view the code uses.
            self.global(bound.global);
        }
        let number = self
            .plan
            .and_then(|plan| plan.bindings.find(bound.name))
            .map_or(self.to.globals.len() as u32, |entry| entry.number);
        let (binding, ty) =
            (Binding { group: uniform.group.set.unwrap_or(0), number }, self.ty(uniform.ty.ir()));
        match bound.kind {
            UniformKind::Specialization => {
                let default = match uniform.default {
                    Some(default) => self.constant(default),
                    None => self.to.constants.zero(ty),
                };
                let role = self.plan.map_or(Role::Private(default), |_| Role::Specialization {
                    id: number,
                    default,
                });
                Linked::Whole(self.add(uniform.name, ty, role))
            }
            // A function that runs alone has no block.
            UniformKind::Member if self.plan.is_none() => {
                let first = match uniform.default {
                    Some(default) => self.constant(default),
                    None => self.to.constants.zero(ty),
                };
                let (name, member) = (self.name(uniform.name), Member::new(None, ty));
                let holder = self.to.types.add_struct(Some(name), vec![member]);
                let role = Role::Private(self.to.constants.composite(holder, &[first]));
                Linked::Member(self.add(uniform.name, holder, role), self.uint(0))
            }
            UniformKind::Member => Linked::Member(self.block(uniform.group), self.uint(number)),
            UniformKind::Handle(access) => {
                Linked::Whole(self.add(uniform.name, ty, Role::Handle(binding, access)))
            }
            // An array with no length must be a member of the buffer's own struct.
            UniformKind::Storage(access) if ty.is_struct() && !self.to.types.is_sized(ty) => {
                Linked::Whole(self.add_buffers(uniform, ty, Role::Storage(binding, access)))
            }
            UniformKind::Storage(_) | UniformKind::Buffer => {
                let role = match bound.kind {
                    UniformKind::Storage(access) => Role::Storage(binding, access),
                    UniformKind::Member
                    | UniformKind::Buffer
                    | UniformKind::Handle(_)
                    | UniformKind::Specialization => Role::Uniform(binding),
                };
                let name = self
                    .to
                    .names
                    .unique(&[self.database.module.names.name(uniform.name), "-buffer"].concat());
                let member = Member::new(Some(self.name(uniform.name)), ty);
                let ty = self.to.types.add_struct(Some(name), vec![member]);
                let linked =
                    if uniform.buffers.is_some() { Linked::Members } else { Linked::Member };
                linked(self.add_buffers(uniform, ty, role), self.uint(0))
            }
        }
    }

    /// Adds a buffer whose struct is `ty`, or an array of those if `uniform` has a `:count`.
    fn add_buffers(&mut self, uniform: &Uniform, ty: Type, role: Role) -> Id<Global> {
        let whole = uniform.buffers.map_or(ty, |count| self.to.types.array(ty, count.fixed()));
        self.add(uniform.name, whole, role)
    }

    /// The global of a group's block. It has the members of every stage, so that all the stages
    /// give it the same layout.
    fn block(&mut self, group: Group) -> Id<Global> {
        if let Some(&(_, block)) = self.blocks.iter().find(|(name, _)| *name == group.name) {
            return block;
        }
        let (catalog, entries) =
            (&self.database.catalog, self.plan.map_or(&[][..], |plan| &plan.bindings.entries));
        let mut members = Vec::new();
        for entry in entries {
            let uniform = &catalog.uniforms[entry.uniform];
            if uniform.group == group && uniform.kind == UniformKind::Member {
                members.extend(entry.filler.iter().map(|filler| match *filler {
                    Filler::Word => Member::new(None, Type::UINT),
                    Filler::Small(scalar) => Member::new(None, Type::of(scalar)),
                    Filler::Rows(rows) => {
                        Member::new(None, self.to.types.array(Type::VEC4, Some(rows)))
                    }
                }));
                members.push(Member::new(Some(self.name(uniform.name)), self.ty(uniform.ty.ir())));
            }
        }
        let [type_name, name] = ["-block", "-uniforms"].each(|suffix| {
            self.to
                .names
                .unique(&[&self.database.module.names.name(group.name)[1..], suffix].concat())
        });
        let (ty, role) = (
            self.to.types.add_struct(Some(type_name), members),
            group.set.map_or(Role::Push, |group| Role::Uniform(Binding { group, number: 0 })),
        );
        let layout = Some(group.rule());
        let block = self.to.globals.push(Global { layout, ..Global::new(name, ty, role) });
        self.blocks.push((group.name, block));
        block
    }

    /// After a geometry or a mesh shader, a fragment shader can read `primitive-id` only if that shader passes it on.
    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few kinds of operand")]
    pub fn relay_primitive_id(&mut self, fragment: Id<Function>, execution: Execution) {
        let module = &self.database.module;
        let read = live_functions(module, fragment, Default::default(), self.prints(), &[])
            .into_iter()
            .find_map(|Live { function, life, .. }| {
                let mut loads = function
                    .instructions
                    .iter()
                    .zip(life)
                    .filter(|(load, life)| load.op == Op::Load && *life != Life::Dead);
                loads.find_map(|(load, _)| match function.operands(load)[0].kind() {
                    ValueKind::Global(global)
                        if module.globals[global].built_in() == Some(BuiltIn::PrimitiveId) =>
                    {
                        Some(global)
                    }
                    _ => None,
                })
            });
        let Some(read) = read else { return };
        let slot = Slot::BuiltIn(BuiltIn::PrimitiveId);
        if let Some((_, max_primitives)) = execution.output_primitives() {
            let numbers = self.to.types.array(Type::UINT, Some(max_primitives));
            self.add(
                module.globals[read].name,
                numbers,
                Role::Output(Interface::of_primitive(slot)),
            );
        } else if let Linked::Whole(input) = self.global(read) {
            let role = Role::Output(Interface::at(slot));
            self.relay = Some([input, self.add(module.globals[read].name, Type::UINT, role)]);
        }
    }

    pub fn emit_relay(&self, function: &mut Function, span: Span) {
        if let Some([input, output]) = self.relay {
            let number = function.push(Op::Load, Type::UINT, &[Value::global(input)], span);
            function.push(Op::Store, Type::VOID, &[Value::global(output), number], span);
        }
    }
}
