//! The entry point, which gathers the inputs, calls the shader, and returns the outputs. Only scalars and vectors pass
//! between stages, so the rest are taken apart.

use std::collections::BTreeMap;

use clsl_types::{Feature, Stage};

use super::types::numeric;
use super::{Section, Writer, apply};
use crate::backend::text::{Printed, unsupported};
use crate::ir::{BuiltIn, Execution, Global, Interface, Role, Slot};
use crate::types::{Interpolation, Keywords, Sampling, ScalarKind, Type};

/// A field of a struct of outputs, after its location if it has one.
pub type Field = (Option<u32>, String);

/// The struct that the vertex stage returns, or that holds each vertex of a mesh. It is declared last, because WGSL
/// requires it to say how the fragment stage interpolates.
#[derive(Default)]
pub struct Varyings {
    pub fields: Vec<Field>,
    pub interpolations: BTreeMap<u32, String>,
}

impl Varyings {
    pub fn declaration(&self) -> String {
        let field = |(location, field): &(Option<u32>, String)| match location {
            Some(at) => format!(
                "@location({at}) {}{field}",
                self.interpolations.get(at).map_or("", String::as_str)
            ),
            None => field.clone(),
        };
        outputs_struct(Stage::Vertex, self.fields.iter().map(field))
    }
}

fn outputs_struct(stage: Stage, fields: impl Iterator<Item = String>) -> String {
    let fields: String = fields.map(|field| format!("    {field},\n")).collect();
    if fields.is_empty() {
        fields
    } else {
        format!("\nstruct clsl_{stage}_outputs {{\n{fields}}}\n")
    }
}

pub fn built_in_name(built_in: BuiltIn, stage: Stage) -> Printed<&'static str> {
    let lacks = |help| {
        Err(unsupported(
            None,
            format!("WGSL has no built-in `{}` in a {stage} shader", built_in.name()),
            help,
        ))
    };
    Ok(match built_in {
        BuiltIn::Position | BuiltIn::FragmentCoord => "position",
        BuiltIn::VertexIndex => "vertex_index",
        BuiltIn::InstanceIndex => "instance_index",
        BuiltIn::PrimitiveId => "primitive_index",
        BuiltIn::FrontFacing => "front_facing",
        BuiltIn::SampleIndex => "sample_index",
        BuiltIn::GlobalInvocationId => "global_invocation_id",
        BuiltIn::LocalInvocationId => "local_invocation_id",
        BuiltIn::WorkgroupId => "workgroup_id",
        // wgpu has this built-in here, but reads it in a function where NVIDIA's driver gives it a wrong value.
        BuiltIn::WorkgroupCount if stage != Stage::Compute => {
            return lacks("pass the counts in a uniform, or from a task shader in its payload");
        }
        BuiltIn::WorkgroupCount => "num_workgroups",
        BuiltIn::LocalInvocationIndex => "local_invocation_index",
        BuiltIn::SubgroupSize => "subgroup_size",
        BuiltIn::SubgroupInvocationId => "subgroup_invocation_id",
        BuiltIn::SubgroupId => "subgroup_id",
        BuiltIn::SubgroupCount => "num_subgroups",
        BuiltIn::FragmentDepth => "frag_depth",
        BuiltIn::SampleMask => "sample_mask",
        BuiltIn::ClipDistance => "clip_distances",
        BuiltIn::PrimitiveIndices => "triangle_indices",
        BuiltIn::CullPrimitive => "cull_primitive",
        BuiltIn::ViewIndex => "view_index",
        BuiltIn::DrawIndex => "draw_index",
        BuiltIn::BarycentricCoord => "barycentric",
        BuiltIn::BaseVertex | BuiltIn::BaseInstance => {
            return lacks("pass the number in a uniform");
        }
        BuiltIn::ShadingRate | BuiltIn::PrimitiveShadingRate => {
            return lacks("leave it out for this target, with an option");
        }
        BuiltIn::ViewportIndex => return lacks("draw once for each viewport"),
        BuiltIn::CullDistance => return lacks("use `clip-distance`"),
        BuiltIn::PointCoord | BuiltIn::PointSize => {
            return lacks("a point is one pixel there: draw an instanced quad for each");
        }
        BuiltIn::SamplePosition => return lacks("look the position up by `sample-index`"),
        // A helper invocation covers no sample. WGSL does not promise that, so only our generated code relies on it.
        BuiltIn::HelperInvocation => "sample_mask",
        BuiltIn::Layer => return lacks("draw each layer in a pass of its own"),
        BuiltIn::LaunchId => "ray_invocation_id",
        BuiltIn::LaunchSize => "num_ray_invocations",
        BuiltIn::RayOrigin => "world_ray_origin",
        BuiltIn::RayDirection => "world_ray_direction",
        BuiltIn::ObjectRayOrigin => "object_ray_origin",
        BuiltIn::ObjectRayDirection => "object_ray_direction",
        BuiltIn::InvocationId
        | BuiltIn::TessellationCoord
        | BuiltIn::TessellationLevelOuter
        | BuiltIn::TessellationLevelInner => return lacks("make the vertices in a compute shader"),
    })
}

pub fn interpolation(interface: Interface, ty: Type) -> String {
    let kind = match interface.interpolation {
        _ if interface.per_primitive => return super::meshes::PER_PRIMITIVE.into(),
        Interpolation::Flat => return "@interpolate(flat) ".into(),
        _ if !ty.is_of(ScalarKind::Float) => return "@interpolate(flat) ".into(),
        Interpolation::Smooth => "perspective",
        Interpolation::Linear => "linear",
    };
    match (interface.interpolation, interface.sampling) {
        (Interpolation::Smooth, Sampling::Center) => String::new(),
        (_, sampling) => format!("@interpolate({kind}, {}) ", sampling.name()),
    }
}

/// The parameters and the outputs of an entry point, as they are gathered.
#[derive(Default)]
struct Signature {
    parameters: Vec<String>,
    fields: Vec<Field>,
    values: Vec<String>,
}

impl Writer<'_> {
    /// Declares the entry point, which calls `main`, the shader's own function.
    pub(super) fn declare_entry_point(&mut self, main: &str) -> Printed<()> {
        let (stage, mut signature) = (self.entry.execution.stage(), Signature::default());
        let (mut statements, mut arguments) = (String::new(), Vec::new());
        for (id, global) in self.module.globals.iter() {
            match global.role {
                Role::Input(interface) => {
                    let name = self.use_global(id)?;
                    let value = self.input(global, interface, &name, &mut signature)?;
                    arguments.extend(
                        self.inputs[self.entry.function.index()].contains(&id).then_some(value),
                    );
                }
                Role::Output(_) if stage.facts().sets_outputs_by_index => {}
                Role::Output(interface) => {
                    let name = self.use_global(id)?;
                    self.output(global, interface, &name, &mut signature)?;
                }
                Role::Private(first) if !self.spell_constant(first)?.is_const => {
                    statements += &format!(
                        "    {} = {};\n",
                        self.use_global(id)?,
                        self.spell_constant(first)?.text
                    );
                }
                Role::Uniform(_)
                | Role::Storage(..)
                | Role::Handle(..)
                | Role::Push
                | Role::Specialization { .. }
                | Role::Workgroup { .. }
                | Role::Private(_) => {}
            }
        }
        statements += &format!("    {};\n", apply(main, &arguments).text);
        let Signature { parameters, mut fields, mut values } = signature;
        if stage.facts().is_of_rays {
            self.declare_ray_entry(parameters, &statements);
            return Ok(());
        }
        let mut built_ins = self.module.globals.iter().map(|(_, global)| global.built_in());
        if stage == Stage::Vertex && !built_ins.any(|one| one == Some(BuiltIn::Position)) {
            fields.push((None, "@builtin(position) clsl_position: vec4f".into()));
            values.push("vec4f()".into());
        }
        let mut result = String::new();
        if !values.is_empty() {
            result = format!(" -> clsl_{stage}_outputs");
            statements += &format!("    return clsl_{stage}_outputs({});\n", values.join(", "));
        }
        if stage == Stage::Vertex {
            self.program.varyings.fields = fields;
        } else {
            let is_dual = self.module.modes.dual_source;
            if is_dual {
                self.program.directives.insert("enable dual_source_blending");
                self.need(Feature::DualSourceBlending);
            }
            let field = |(location, field): (Option<u32>, String)| match location {
                Some(source) if is_dual => format!("@location(0) @blend_src({source}) {field}"),
                Some(at) => format!("@location({at}) {field}"),
                None => field,
            };
            self.program.sections[Section::Types as usize] +=
                &outputs_struct(stage, fields.into_iter().map(field));
        }
        let mut parameters: String = parameters.iter().map(|one| format!("\n    {one},")).collect();
        parameters.extend((!parameters.is_empty()).then_some('\n'));
        let mut attributes = format!("@{stage}");
        if stage.facts().task_payload.is_some() {
            let ending;
            [attributes, result, ending] = self.mesh_entry()?;
            statements += &ending;
        }
        attributes += &self.stage_options()?;
        let name = stage.facts().wgsl_entry.unwrap_or_default();
        self.declare(
            Section::Functions,
            name,
            &format!("{attributes}\nfn {name}({parameters}){result} {{\n{statements}}}"),
        );
        Ok(())
    }

    /// The attributes that follow the stage attribute.
    fn stage_options(&mut self) -> Printed {
        let Some(workgroup_size) = self.entry.execution.workgroup_size() else {
            if self.module.modes.early_tests {
                self.need(Feature::EarlyTests);
                return Ok(" @early_depth_test(force)".into());
            }
            return Ok(String::new());
        };
        let sizes =
            self.entry.specialized_size.into_iter().zip(workgroup_size).map(|axis| match axis {
                (Some(global), _) => self.use_global(global),
                (None, count) => Ok(count.to_string()),
            });
        Ok(format!(" @workgroup_size({})", sizes.collect::<Printed<Vec<_>>>()?.join(", ")))
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few built-ins")]
    pub(super) fn built_in(&mut self, built_in: BuiltIn) -> Printed {
        match built_in {
            BuiltIn::PrimitiveId => {
                self.program.directives.insert("enable primitive_index");
                self.need(Feature::PrimitiveIndex);
            }
            BuiltIn::ClipDistance => {
                self.program.directives.insert("enable clip_distances");
                self.need(Feature::ClipDistances);
            }
            BuiltIn::DrawIndex => {
                self.program.directives.insert("enable draw_index");
                self.need(Feature::DrawParameters);
            }
            BuiltIn::ViewIndex => self.need(Feature::Multiview),
            BuiltIn::BarycentricCoord => self.need(Feature::Barycentrics),
            BuiltIn::SampleIndex => self.need(Feature::SampleRateShading),
            BuiltIn::SubgroupSize
            | BuiltIn::SubgroupInvocationId
            | BuiltIn::SubgroupId
            | BuiltIn::SubgroupCount => self.need(Feature::Subgroups),
            _ => {}
        }
        let invariant = if built_in == BuiltIn::Position && self.module.modes.invariant {
            " @invariant"
        } else {
            ""
        };
        Ok(format!(
            "@builtin({}){invariant}",
            built_in_name(built_in, self.entry.execution.stage())?
        ))
    }

    /// Adds the parameters for an input, and returns the expression for its value.
    fn input(
        &mut self,
        global: &Global,
        interface: Interface,
        name: &str,
        signature: &mut Signature,
    ) -> Printed {
        match interface.slot {
            Slot::BuiltIn(built_in @ BuiltIn::HelperInvocation) => {
                signature.parameters.push(format!("{} {name}: u32", self.built_in(built_in)?));
                Ok(format!("{name} == 0u"))
            }
            Slot::BuiltIn(built_in) => {
                signature.parameters.push(format!(
                    "{} {name}: {}",
                    self.built_in(built_in)?,
                    numeric(global.ty)
                ));
                Ok(name.to_owned())
            }
            Slot::Location(mut next) => {
                if interface.sampling == Sampling::Sample {
                    self.need(Feature::SampleRateShading);
                }
                if interface.per_primitive {
                    self.enable_meshes();
                }
                let whole = (global.ty.columns() == 1).then_some(name);
                self.gather(global.ty, interface, whole, &mut next, signature)
            }
        }
    }

    fn gather(
        &mut self,
        ty: Type,
        interface: Interface,
        name: Option<&str>,
        next: &mut u32,
        signature: &mut Signature,
    ) -> Printed {
        if ty.columns() != 1 {
            let (part, count) = self.varying_parts(ty);
            let parts = (0..count)
                .map(|_| self.gather(part, interface, None, next, signature))
                .collect::<Printed<Vec<_>>>()?;
            return Ok(apply(&self.ty(ty)?, &parts).text);
        }
        let name = name.map_or_else(|| format!("clsl_input_{next}"), str::to_owned);
        let mut attribute = String::new();
        if self.entry.execution == Execution::FRAGMENT {
            attribute = interpolation(interface, ty);
            self.program.varyings.interpolations.insert(*next, attribute.clone());
        }
        signature.parameters.push(format!("@location({next}) {attribute}{name}: {}", numeric(ty)));
        *next += 1;
        Ok(name)
    }

    /// The type of the columns of a matrix or of the elements of an array, and their count.
    pub(super) fn varying_parts(&self, ty: Type) -> (Type, u32) {
        (self.module.types.part(ty, 0).unwrap_or(ty), self.module.types.part_count(ty).unwrap_or(0))
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "it picks out a few built-ins")]
    fn output(
        &mut self,
        global: &Global,
        interface: Interface,
        name: &str,
        signature: &mut Signature,
    ) -> Printed<()> {
        let built_in = match interface.slot {
            Slot::BuiltIn(built_in) => built_in,
            Slot::Location(mut next) => {
                self.scatter(global.ty, name, name, &mut next, signature);
                return Ok(());
            }
        };
        let (ty, value) = match built_in {
            BuiltIn::SampleMask => (Type::UINT, format!("{name}[0]")),
            _ => (global.ty, name.to_owned()),
        };
        signature
            .fields
            .push((None, format!("{} {name}: {}", self.built_in(built_in)?, self.ty(ty)?)));
        signature.values.push(value);
        Ok(())
    }

    fn scatter(
        &mut self,
        ty: Type,
        name: &str,
        value: &str,
        next: &mut u32,
        signature: &mut Signature,
    ) {
        if ty.columns() != 1 {
            let (part, count) = self.varying_parts(ty);
            for index in 0..count {
                self.scatter(
                    part,
                    &format!("clsl_output_{next}"),
                    &format!("{value}[{index}]"),
                    next,
                    signature,
                );
            }
            return;
        }
        if self.entry.execution == Execution::VERTEX {
            self.program
                .varyings
                .interpolations
                .insert(*next, interpolation(Interface::at(Slot::Location(*next)), ty));
        }
        signature.fields.push((Some(*next), format!("{name}: {}", numeric(ty))));
        signature.values.push(value.to_owned());
        *next += 1;
    }
}
