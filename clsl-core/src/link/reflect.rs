//! Builds a program's reflection.

use std::borrow::Cow;

use clsl_base::{Each, FastMap, Id, Symbol, sort_by_rank};
use clsl_ir::ir::{Constant, ConstantData, Execution};
use clsl_ir::types::{SampleKind, Shape};
use clsl_types::__private::{self as parts, InputParts, ProgramParts, ResourceParts, ShaderParts};
use clsl_types::__private::{
    AliasParts, EnumParts, GroupParts, SpecializationParts, TargetParts, Text, TypeRef, TypeTable,
    UniformParts, VariantParts,
};
use clsl_types::{Access, OwnedType, Program, Stage, Step, Target, TextureShape};

use super::{Plan, shader_name};
use crate::check::{BufferCount, Database, Resolved, UniformKind};
use crate::definitions::Namespace;
use crate::syntax::Form;
use crate::types::{
    EnumKind, Enumeration, Referent, Scalar, Target as AddressTarget, Type, TypeKind,
};

/// A documentation string, without the indentation that its lines have in the source.
pub(crate) fn documentation(database: &Database, form: Option<Form>) -> Option<String> {
    let text = database.forms.string(form?)?;
    if !text.contains('\n') {
        return Some(text.to_owned());
    }
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let common = text
        .split('\n')
        .skip(1)
        .filter(|line| !line.trim().is_empty())
        .map(indentation)
        .min()
        .unwrap_or(0);
    let lines = text
        .split('\n')
        .enumerate()
        .map(|(index, line)| &line[if index == 0 { 0 } else { common.min(indentation(line)) }..]);
    Some(lines.collect::<Vec<_>>().join("\n"))
}

struct Describer<'a> {
    database: &'a Database,
    table: TypeTable,
    described: FastMap<Type, TypeRef>,
    /// The structs that pointers reach and that have not been described yet, each with the index of its target.
    pending: Vec<(Type, usize)>,
}

/// The reflection of everything that any variant of a program has. It has no code yet, and so no features.
pub(crate) fn reflect(
    database: &Database,
    plan: &Plan,
    (name, about): (&str, Option<Form>),
    target: Target,
) -> Program {
    let mut describer = Describer::new(database);
    let shaders = || plan.shaders.iter().map(|&shader| &database.catalog.shaders[shader]);
    let vertex_inputs = shaders()
        .filter(|shader| shader.execution == Execution::VERTEX)
        .flat_map(|shader| &shader.inputs);
    let inputs = vertex_inputs.map(|input| InputParts {
        name: describer.text(input.name),
        ty: describer.ty(input.ty),
        location: input.location,
        step: if input.feed.per_instance { Step::Instance } else { Step::Vertex },
        format: input.feed.format,
        buffer: input.feed.buffer,
    });
    let inputs = Cow::Owned(inputs.collect());
    let (groups, keywords) = describer.groups(plan);
    let (uniforms, resources) = describer.bindings(plan, &keywords);
    let stage = |shader: &crate::check::Shader| ShaderParts {
        stage: shader.execution.stage(),
        name: Cow::Owned(shader_name(database, shader).to_owned()),
        spirv: Cow::default(),
        source: Cow::default(),
    };
    parts::program(ProgramParts {
        name: Cow::Owned(name.to_owned()),
        documentation: documentation(database, about).map(Cow::Owned),
        target,
        vulkan: None,
        clip_space: Default::default(),
        shaders: shaders().map(stage).collect(),
        workgroup_size: None,
        subgroups: parts::SubgroupParts::NONE,
        rays: plan.rays.clone(),
        patch_size: None,
        mesh: None,
        shared_size: None,
        shared_formula: Cow::default(),
        excess_formulas: Cow::default(),
        varying_count: None,
        features: Cow::default(),
        inputs,
        groups: Cow::Owned(groups),
        specializations: Cow::Owned(describer.specializations(plan)),
        uniforms: Cow::Owned(uniforms),
        resources: Cow::Owned(resources),
        types: describer.table,
        variant: VariantParts::NONE,
    })
}

/// Narrows `whole`, the result of [`reflect`], to the one variant that `plan` describes.
pub(crate) fn describe_variant(database: &Database, plan: &Plan, whole: Program) -> Program {
    let (mut parts, mut absent_inputs) = (parts::into_parts(whole), Vec::new());
    for &shader in &plan.shaders {
        let shader = &database.catalog.shaders[shader];
        parts.subgroups.size = shader.modes.subgroup_size;
        parts.workgroup_size = parts.workgroup_size.or(shader.execution.workgroup_size());
        if shader.execution == Execution::VERTEX {
            let absent = shader.inputs.iter().filter(|input| input.is_absent);
            absent_inputs.extend(absent.map(|input| input.name));
        }
        if let Execution::TessellationControl { .. } = shader.execution {
            parts.patch_size = shader.input_vertices;
        }
    }
    parts.mesh =
        super::meshes::describe(plan.shaders.iter().map(|one| &database.catalog.shaders[*one]));
    let sorted = |symbols: Vec<Symbol>, are_uniforms: bool| {
        let mut names: Vec<Text> = Vec::with_capacity(symbols.len());
        for symbol in symbols {
            let name = if are_uniforms {
                plan.uniform_name(database, symbol)
            } else {
                database.module.names.name(symbol)
            };
            names.insert(
                names.partition_point(|other| **other < *name),
                Cow::Owned(name.to_owned()),
            );
        }
        Cow::Owned(names)
    };
    let settings = database.settings(&plan.options, &plan.values).into_iter();
    parts.variant = VariantParts {
        options: settings.map(|(name, value)| (name.into(), value.into())).collect(),
        absent_inputs: sorted(absent_inputs, false),
        absent_uniforms: sorted(plan.bindings.absent(&database.catalog, &plan.shaders), true),
    };
    parts::program(parts)
}

/// A program that has nothing but these structs and enums, and those inside them.
pub(crate) fn describe_structs(database: &Database, structs: &[Type]) -> Program {
    let mut describer = Describer::new(database);
    structs.iter().for_each(|ty| _ = describer.ty(*ty));
    let empty = reflect(database, &Plan::of_group(database, &[]), ("", None), Target::Vulkan);
    parts::program(ProgramParts { types: describer.table, ..parts::parts_of(&empty).clone() })
}

/// Describes a single type, or a struct of several types, such as the values of a function.
pub(crate) fn describe_types(database: &Database, types: &[Type]) -> OwnedType {
    let mut describer = Describer::new(database);
    let described: Vec<_> = types.iter().map(|ty| describer.ty(*ty)).collect();
    let whole = match described[..] {
        [one] => one,
        _ => {
            let spelled = types.iter().map(|ty| format!(" {}", database.types().spell(*ty)));
            let name = format!("(values{})", spelled.collect::<String>());
            let slots = described
                .iter()
                .zip(0..)
                .map(|(ty, index)| (Cow::Owned(format!("{index}")), *ty, None));
            describer.table.add_struct(Cow::Owned(name), None, slots)
        }
    };
    parts::owned_type(describer.table, whole)
}

/// All the numbers of a constant of the type `ty`.
pub(crate) fn constant_numbers(database: &Database, ty: Type, constant: Id<Constant>) -> Vec<f64> {
    let describer = Describer::new(database);
    describer.numbers(ty, Some(constant), Vec::new())
}

fn texture_shape(shape: Shape, kind: SampleKind, shadow: bool) -> TextureShape {
    TextureShape {
        dimension: shape.dimension(),
        kind,
        arrayed: shape.is_array(),
        multisampled: shape.is_multisampled(),
        shadow,
    }
}

/// The reflection's scalar for `scalar`. For a complex number, that is the scalar of its parts.
pub(super) fn public_scalar(scalar: Scalar) -> clsl_types::Scalar {
    match scalar {
        Scalar::Bool => clsl_types::Scalar::Bool,
        Scalar::Int => clsl_types::Scalar::Int,
        Scalar::Uint | Scalar::Enum => clsl_types::Scalar::Uint,
        Scalar::Float | Scalar::Complex => clsl_types::Scalar::Float,
        Scalar::Double | Scalar::DoubleComplex => clsl_types::Scalar::Double,
        Scalar::Pair => clsl_types::Scalar::FloatPair,
        Scalar::Half => clsl_types::Scalar::Half,
        Scalar::Int8 => clsl_types::Scalar::Int8,
        Scalar::Uint8 => clsl_types::Scalar::Uint8,
        Scalar::Int16 => clsl_types::Scalar::Int16,
        Scalar::Uint16 => clsl_types::Scalar::Uint16,
        Scalar::Int64 => clsl_types::Scalar::Int64,
        Scalar::Uint64 => clsl_types::Scalar::Uint64,
    }
}

impl<'a> Describer<'a> {
    fn new(database: &'a Database) -> Self {
        Self {
            database,
            table: TypeTable::default(),
            described: FastMap::default(),
            pending: Vec::new(),
        }
    }

    fn text(&self, name: Symbol) -> Text {
        Cow::Owned(self.database.module.names.name(name).to_owned())
    }

    /// The program's groups in the order of their sets, with the push constants last, and the keyword of each.
    fn groups(&self, plan: &Plan) -> (Vec<GroupParts>, Vec<Symbol>) {
        let (catalog, mut groups) = (&self.database.catalog, Vec::<(GroupParts, Symbol)>::new());
        let uniforms = plan.bindings.entries.iter().map(|entry| &catalog.uniforms[entry.uniform]);
        for uniform in uniforms.filter(|one| one.kind != UniformKind::Specialization) {
            let (group, dynamic) =
                (uniform.group, uniform.dynamic && uniform.kind == UniformKind::Member);
            let is_scalar = group.is_scalar && uniform.kind == UniformKind::Member;
            if let Some((known, _)) = groups.iter_mut().find(|(_, name)| *name == group.name) {
                known.dynamic |= dynamic;
                known.is_scalar |= is_scalar;
                continue;
            }
            let about = uniform.fixed.and_then(|fixed| catalog.groups[fixed].documentation);
            let (name, documentation) = (
                Cow::Owned(self.database.module.names.name(group.name)[1..].into()),
                documentation(self.database, about).map(Cow::Owned),
            );
            groups.push((
                GroupParts {
                    name,
                    set: group.set,
                    fixed: uniform.fixed.is_some(),
                    dynamic,
                    is_scalar,
                    documentation,
                },
                group.name,
            ));
        }
        sort_by_rank(&mut groups, |(group, _)| group.set.map_or(usize::MAX, |set| set as usize));
        groups.into_iter().unzip()
    }

    fn specializations(&self, plan: &Plan) -> Vec<SpecializationParts> {
        let catalog = &self.database.catalog;
        let axes = plan
            .shaders
            .first()
            .map_or([None; 3], |shader| catalog.shaders[*shader].specialized_size);
        let entries =
            plan.bindings.entries.iter().map(|entry| (entry, &catalog.uniforms[entry.uniform]));
        let own = entries.filter(|(_, uniform)| uniform.kind == UniformKind::Specialization);
        let mut all: Vec<_> = own
            .map(|(entry, uniform)| {
                let default = self.numbers(uniform.ty, uniform.default, Vec::new());
                SpecializationParts {
                    name: Cow::Owned(plan.uniform_name(self.database, uniform.name).to_owned()),
                    scalar: public_scalar(uniform.ty.scalar().unwrap_or(Scalar::Uint)),
                    id: entry.number,
                    offset: entry.offset,
                    default: default.first().copied().unwrap_or_default(),
                    default_rest: default.get(1).map_or(0, |rest| *rest as i32),
                    axes: axes.each(|axis| axis == Some(entry.uniform)),
                    documentation: documentation(self.database, uniform.documentation)
                        .map(Cow::Owned),
                }
            })
            .collect();
        sort_by_rank(&mut all, |one| one.id as usize);
        all
    }

    /// The other views of each buffer that has some, by the buffer's name.
    fn aliases(&mut self, plan: &Plan) -> FastMap<Symbol, Vec<AliasParts>> {
        let (database, mut aliases) = (self.database, FastMap::<_, Vec<_>>::default());
        for entry in &plan.bindings.entries {
            let view = &database.catalog.uniforms[entry.uniform];
            let Some(buffer) = view.alias else { continue };
            aliases.get_or_default(database.catalog.uniforms[buffer].name).push(AliasParts {
                name: Cow::Owned(plan.uniform_name(database, view.name).to_owned()),
                ty: self.ty(view.ty),
                is_scalar: view.is_scalar,
            });
        }
        aliases
    }

    fn bindings(
        &mut self,
        plan: &Plan,
        keywords: &[Symbol],
    ) -> (Vec<UniformParts>, Vec<ResourceParts>) {
        let (database, mut uniforms, mut resources) = (self.database, Vec::new(), Vec::new());
        let mut aliases = self.aliases(plan);
        for entry in &plan.bindings.entries {
            let uniform = &database.catalog.uniforms[entry.uniform];
            let group =
                keywords.iter().take_while(|name| **name != uniform.group.name).count() as u32;
            let name = Cow::Owned(plan.uniform_name(database, uniform.name).to_owned());
            let (ty, stages) = (self.ty(uniform.ty), entry.stages);
            let documentation = documentation(database, uniform.documentation).map(Cow::Owned);
            match uniform.kind {
                UniformKind::Specialization => {}
                UniformKind::Storage(_) if uniform.alias.is_some() => {}
                UniformKind::Member => {
                    let default = uniform
                        .default
                        .map(|value| Cow::Owned(self.numbers(uniform.ty, Some(value), Vec::new())));
                    let metadata = uniform
                        .metadata
                        .map(|form| Cow::Owned(database.forms.print(form, &database.module.names)));
                    uniforms.push(UniformParts {
                        name,
                        ty,
                        group,
                        offset: entry.offset,
                        stages,
                        default,
                        documentation,
                        metadata,
                    });
                }
                UniformKind::Storage(_) | UniformKind::Buffer | UniformKind::Handle(_) => {
                    let access = match uniform.kind {
                        UniformKind::Storage(access) | UniformKind::Handle(access) => access,
                        UniformKind::Member | UniformKind::Buffer | UniformKind::Specialization => {
                            Access::Read
                        }
                    };
                    let attachment = database.module.globals[uniform.global].attachment;
                    resources.push(ResourceParts {
                        name,
                        ty,
                        group,
                        binding: entry.number,
                        dynamic: uniform.dynamic,
                        access,
                        is_uniform: uniform.kind == UniformKind::Buffer,
                        is_scalar: uniform.is_scalar,
                        aliases: aliases.remove(&uniform.name).unwrap_or_default().into(),
                        is_filterable: uniform.is_filterable,
                        buffers: uniform.buffers.map(BufferCount::fixed),
                        attachment: attachment.unwrap_or(0),
                        sampler: None,
                        // Vulkan lets only the fragment stage see a subpass input, even in a group
                        // that all the stages share.
                        stages: attachment.map_or(stages, |_| Stage::Fragment.into()),
                        documentation,
                    });
                }
            }
        }
        sort_by_rank(&mut uniforms, |uniform| uniform.group as usize);
        sort_by_rank(&mut resources, |resource| resource.binding as usize);
        sort_by_rank(&mut resources, |resource| resource.group as usize);
        (uniforms, resources)
    }

    /// Describes a type, and every type that its pointers reach.
    fn ty(&mut self, ty: Type) -> TypeRef {
        let described = self.part(ty);
        while let Some((target, index)) = self.pending.pop() {
            self.table.targets.to_mut()[index].ty = self.part(target);
        }
        described
    }

    /// The index of the type that a pointer or a slice points to. A struct is described later,
    /// since it may contain that pointer.
    fn target(&mut self, Referent { target, layout, ty, .. }: Referent) -> u32 {
        let Database { definitions, catalog, .. } = self.database;
        let (ty, later) = match (target, ty) {
            (AddressTarget::Other(ty), _) => (self.part(ty), None),
            (AddressTarget::Struct(name), known) => {
                let resolved =
                    definitions.find(Namespace::Type, name).and_then(|id| catalog.resolved(id));
                let plain = if let Some(Resolved::Type(ty)) = resolved { Some(ty) } else { None };
                (TypeRef::Scalar(clsl_types::Scalar::Uint), known.or(plain))
            }
        };
        let (index, is_scalar) = (self.table.targets.len(), layout == clsl_types::Layout::Scalar);
        self.table.targets.to_mut().push(TargetParts { ty, is_scalar });
        self.pending.extend(later.map(|ty| (ty, index)));
        index as u32
    }

    fn part(&mut self, ty: Type) -> TypeRef {
        let types = self.database.types();
        if let Some(&described) = self.described.get(&ty) {
            return described;
        }
        if let Some(referent) = types.referent(ty) {
            let make = if ty.is_address() { TypeRef::Pointer } else { TypeRef::Slice };
            let described = make(self.target(referent));
            self.described.insert(ty, described);
            return described;
        }
        let described = match ty.kind() {
            TypeKind::Scalar(Scalar::Enum) => match types.enumeration(ty) {
                Some(Enumeration {
                    kind: kind @ (EnumKind::Enum(name) | EnumKind::Flags(name)),
                    members,
                    ..
                }) => {
                    let keyword = |member: &Symbol| {
                        Cow::Owned(self.database.module.names.name(*member)[1..].to_owned())
                    };
                    self.table.add_enum(EnumParts {
                        name: self.type_name(Some(*name)),
                        documentation: self.type_documentation(Some(*name)),
                        is_flags: matches!(kind, EnumKind::Flags(_)),
                        members: members.iter().map(keyword).collect(),
                    })
                }
                // No source can write such a type, so no host meets it.
                Some(Enumeration { kind: EnumKind::Keywords, .. }) | None => {
                    return TypeRef::Scalar(clsl_types::Scalar::Uint);
                }
            },
            TypeKind::Scalar(scalar) if scalar.is_complex() => {
                return TypeRef::Complex(public_scalar(scalar));
            }
            TypeKind::Scalar(scalar) => return TypeRef::Scalar(public_scalar(scalar)),
            TypeKind::Vector(scalar, size) => return TypeRef::Vector(public_scalar(scalar), size),
            TypeKind::Matrix { scalar, columns, rows } => {
                return TypeRef::Matrix(public_scalar(scalar), columns, rows);
            }
            TypeKind::Scene => return TypeRef::AccelerationStructure,
            TypeKind::Sampler { compares } => return TypeRef::Sampler(compares),
            TypeKind::Texture(input) if input.subpass => {
                return TypeRef::SubpassInput(texture_shape(input.shape, input.kind, false));
            }
            TypeKind::Texture(clsl_ir::types::Texture {
                shape, kind, shadow, apart: true, ..
            }) => {
                return TypeRef::SeparateTexture(texture_shape(shape, kind, shadow));
            }
            TypeKind::Texture(texture) => {
                return TypeRef::Texture(texture_shape(
                    texture.shape,
                    texture.kind,
                    texture.shadow,
                ));
            }
            TypeKind::Image(image) => {
                let shape = texture_shape(image.shape, image.kind, false);
                return image.format.map_or(TypeRef::UnformattedImage(shape), |format| {
                    TypeRef::Image(shape, format)
                });
            }
            // No uniform and no input has one of these.
            TypeKind::Cooperative(_) | TypeKind::Address | TypeKind::Void | TypeKind::Pointer => {
                return TypeRef::Scalar(clsl_types::Scalar::Bool);
            }
            TypeKind::Array => {
                let element = self.part(types.element(ty));
                self.table.add_array(element, types.default_count(ty))
            }
            TypeKind::Struct => {
                let slots: Vec<_> = types
                    .members(ty)
                    .iter()
                    .map(|slot| {
                        (
                            slot.name.map(|name| self.text(name)).unwrap_or_default(),
                            self.part(slot.ty),
                            slot.qualifiers.format,
                        )
                    })
                    .collect();
                let about = self.type_documentation(types.name(ty));
                self.table.add_struct(self.type_name(types.name(ty)), about, slots)
            }
        };
        self.described.insert(ty, described);
        described
    }

    /// The name by which the host knows the struct or the enum of this name.
    fn type_name(&self, name: Option<Symbol>) -> Text {
        let definition =
            name.and_then(|name| self.database.definitions.find(Namespace::Type, name));
        Cow::Owned(definition.map_or("", |id| self.database.public_name(id)).to_owned())
    }

    /// The documentation string of the struct or the enum of this name.
    fn type_documentation(&self, name: Option<Symbol>) -> Option<Text> {
        let definitions = &self.database.definitions;
        let definition = &definitions.all[definitions.find(Namespace::Type, name?)?];
        documentation(self.database, definition.rest.get(0)).map(Cow::Owned)
    }

    /// Appends all the numbers of a constant. If `constant` is `None`, they are zeros.
    fn numbers(&self, ty: Type, constant: Option<Id<Constant>>, mut numbers: Vec<f64>) -> Vec<f64> {
        let module = &self.database.module;
        let part = |index: u32| {
            constant.and_then(|id| module.constants.parts(id).get(index as usize).copied())
        };
        if ty.has(Scalar::Pair) {
            let halves = self.numbers(ty.erased(), constant, Vec::new());
            let (high, low) = halves.split_at(halves.len() / 2);
            numbers.extend(high.iter().zip(low).map(|(high, low)| high + low));
            return numbers;
        }
        let Some(count) = self.database.types().part_count(ty.erased()) else {
            let bits = if let Some(ConstantData::Scalar(bits)) =
                constant.map(|id| module.constants[id].data)
            {
                bits
            } else {
                0
            };
            let scalar = ty.scalar().unwrap_or(Scalar::Uint).part();
            let nearest = scalar.float(bits);
            numbers.push(nearest);
            if ty.is_integer() && ty.width() == 64 {
                numbers.push((scalar.integer(bits) - nearest as i128) as f64);
            }
            return numbers;
        };
        (0..count).fold(numbers, |numbers, index| {
            self.numbers(
                self.database.types().part(ty.erased(), index).unwrap_or(ty),
                part(index),
                numbers,
            )
        })
    }
}
