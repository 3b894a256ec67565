//! Declares global variables, at their locations and binding points.

use clsl_base::FastMap;
use clsl_types::{Access, ImageFormat, Stage};

use super::Writer;
use super::types::scalar;
use crate::backend::text::{Operand, Printed, unsupported};
use crate::ir::{
    Binding, BuiltIn, Coherence, Function, Global, Interface, Op, Role, Slot, Value, ValueKind,
};
use crate::types::{Image, Interpolation, Layout, Sampling, Space, Type, TypeKind};

fn qualifiers(global: &Global, access: Access) -> String {
    let access = match access {
        Access::Read => "readonly ",
        Access::Write => "writeonly ",
        Access::ReadWrite => "",
    };
    format!("{}{access}", if global.coherence == Coherence::None { "" } else { "coherent " })
}

/// `rgba8-unorm` is `rgba8`, `r32-uint` is `r32ui`, and so on.
fn image_format(format: ImageFormat) -> String {
    let (channels, kind) = format.name().split_once('-').unwrap_or_default();
    let suffix = match kind {
        "snorm" => "_snorm",
        "uint" => "ui",
        "sint" => "i",
        "float" => "f",
        "ufloat" => return "r11f_g11f_b10f".into(),
        _ => "",
    };
    channels.replace("10a2", "10_a2") + suffix
}

fn varying(interface: Interface, direction: &str, ty: &str, name: &str) -> String {
    let Interface { slot: Slot::Location(location), interpolation, sampling, .. } = interface
    else {
        return String::new();
    };
    let interpolation = match interpolation {
        Interpolation::Smooth => "",
        Interpolation::Linear => "noperspective ",
        Interpolation::Flat => "flat ",
    };
    let sampling = match sampling {
        Sampling::Center => "",
        Sampling::Centroid => "centroid ",
        Sampling::Sample => "sample ",
    };
    format!("\nlayout(location = {location}) {interpolation}{sampling}{direction} {ty} {name};\n")
}

impl Writer<'_> {
    pub(super) fn declare_globals(&mut self) -> Printed<()> {
        let mut views = FastMap::default();
        for (id, global) in self.module.globals.iter() {
            let expression = match global.built_in() {
                Some(built_in) => self.built_in(built_in, global),
                None => {
                    let name = self.module.names.name(global.name);
                    let key = match global.role {
                        Role::Uniform(at) | Role::Handle(at, _) => format!("{at:?}"),
                        // A buffer may have several views, and their names need not differ.
                        Role::Storage(at, _) => {
                            let count = views.get_or_insert((at, name), 0);
                            *count += 1;
                            format!("{at:?} {name} {count}")
                        }
                        Role::Push => "push".into(),
                        Role::Input(_)
                        | Role::Output(_)
                        | Role::Specialization { .. }
                        | Role::Workgroup { .. }
                        | Role::Private(_) => {
                            format!("global {} {}", self.entry.execution.stage(), id.index())
                        }
                    };
                    let name = self.names.outer(key, Some(name));
                    let declaration = self.declare_global(global, &name)?;
                    self.declarations += &declaration;
                    name
                }
            };
            self.globals.push(expression);
        }
        Ok(())
    }

    fn point(&self, at: Binding) -> u32 {
        self.points.at(at.group, at.number).unwrap_or(at.number)
    }

    fn declare_global(&mut self, global: &Global, name: &str) -> Printed {
        let ty = self.ty(global.ty)?;
        let (point, keyword) = match global.role {
            Role::Input(Interface { per_primitive: true, .. }) => {
                let message = "OpenGL 4.5 has no mesh shaders, and so no `:per-primitive` inputs";
                return Err(unsupported(None, message.into(), "make the input `:flat`"));
            }
            // A per-vertex input of a patch is as long as the largest patch, so it is declared without a length.
            Role::Input(interface) if self.takes_patch() && global.ty.is_array() => {
                let element = self.ty(self.module.types.element(global.ty))?;
                return Ok(varying(interface, "in", &element, &format!("{name}[]")));
            }
            Role::Input(interface) => return Ok(varying(interface, "in", &ty, name)),
            Role::Output(Interface { slot: Slot::Location(source), .. })
                if self.module.modes.dual_source =>
            {
                return Ok(format!("\nlayout(location = 0, index = {source}) out {ty} {name};\n"));
            }
            Role::Output(interface) => return Ok(varying(interface, "out", &ty, name)),
            Role::Workgroup { .. } => return Ok(format!("\nshared {ty} {name};\n")),
            Role::Private(first) => {
                return Ok(format!("\n{ty} {name} = {};\n", self.spell_constant(first)?));
            }
            Role::Specialization { id, .. } => {
                // A double may be written as its bits, which glslang does not take for a constant.
                let qualifier = if global.ty == Type::DOUBLE { "" } else { "const " };
                return Ok(format!("\n{qualifier}{ty} {name} = {ty}(CLSL_SPECIALIZATION_{id});\n"));
            }
            // An array of descriptors is rejected at its first use.
            Role::Handle(..) if global.ty.is_array() => return Ok(String::new()),
            Role::Handle(..) if matches!(global.ty.kind(), TypeKind::Sampler { .. }) => {
                return Ok(format!("\nconst int {name} = 0;\n"));
            }
            Role::Handle(at, access) => {
                let (format, access) = match global.ty.kind() {
                    TypeKind::Image(Image { format: Some(format), .. }) => {
                        (image_format(format) + ", ", qualifiers(global, access))
                    }
                    TypeKind::Image(_) => {
                        self.extensions
                            .extend(access.reads().then_some("GL_EXT_shader_image_load_formatted"));
                        (String::new(), qualifiers(global, access))
                    }
                    TypeKind::Void
                    | TypeKind::Address
                    | TypeKind::Scalar(_)
                    | TypeKind::Vector(..)
                    | TypeKind::Matrix { .. }
                    | TypeKind::Cooperative(_)
                    | TypeKind::Texture(_)
                    | TypeKind::Sampler { .. }
                    | TypeKind::Scene
                    | TypeKind::Array(_)
                    | TypeKind::Struct(_)
                    | TypeKind::Pointer(..) => Default::default(),
                };
                return Ok(format!(
                    "\nlayout({format}binding = {}) uniform {access}{ty} {name};\n",
                    self.point(at)
                ));
            }
            Role::Uniform(at) => (self.point(at), "uniform".to_owned()),
            Role::Storage(at, access) => {
                (self.point(at), format!("{}buffer", qualifiers(global, access)))
            }
            // Push constants use a storage buffer, because a uniform block cannot have the std430 layout.
            Role::Push => {
                (self.layout.push_binding_point().unwrap_or(0), "readonly buffer".to_owned())
            }
        };
        // A scalar layout that differs from the default layout has already been rejected.
        let layout = Global::usual_layout(global.role).unwrap_or(Layout::Std430);
        let members = self.structs[&global.ty].1.clone();
        let (block, fields) = (
            self.names.own(format!("block {name}"), &format!("{name}_block")),
            self.fields(global.ty, &members)?,
        );
        Ok(format!(
            "\nlayout({layout}, binding = {point}) {keyword} {block} {{\n{fields}}} {name};\n"
        ))
    }

    fn takes_patch(&self) -> bool {
        matches!(
            self.entry.execution.stage(),
            Stage::TessellationControl | Stage::TessellationEvaluation
        )
    }

    fn built_in(&mut self, built_in: BuiltIn, global: &Global) -> String {
        let (is_input, stage) = (global.space() == Space::Input, self.entry.execution.stage());
        match built_in {
            BuiltIn::Position if !global.ty.is_array() => "gl_Position",
            BuiltIn::Position if is_input => "gl_in",
            BuiltIn::Position => "gl_out",
            BuiltIn::VertexIndex => "uint(gl_VertexID)",
            BuiltIn::InstanceIndex => self.of_draw("uint(gl_InstanceID + gl_BaseInstanceARB)"),
            BuiltIn::DrawIndex => self.of_draw("uint(gl_DrawIDARB)"),
            BuiltIn::BaseVertex => self.of_draw("gl_BaseVertexARB"),
            BuiltIn::BaseInstance => self.of_draw("uint(gl_BaseInstanceARB)"),
            BuiltIn::BarycentricCoord => {
                self.extensions.insert("GL_NV_fragment_shader_barycentric");
                "gl_BaryCoordNV"
            }
            BuiltIn::InvocationId => "uint(gl_InvocationID)",
            BuiltIn::PrimitiveId if !is_input => "gl_PrimitiveID",
            BuiltIn::PrimitiveId if stage == Stage::Geometry => "uint(gl_PrimitiveIDIn)",
            BuiltIn::PrimitiveId => "uint(gl_PrimitiveID)",
            BuiltIn::TessellationCoord => "gl_TessCoord",
            BuiltIn::TessellationLevelOuter => "gl_TessLevelOuter",
            BuiltIn::TessellationLevelInner => "gl_TessLevelInner",
            BuiltIn::FragmentCoord => "gl_FragCoord",
            BuiltIn::FrontFacing => "gl_FrontFacing",
            BuiltIn::HelperInvocation => "gl_HelperInvocation",
            BuiltIn::PointCoord => "gl_PointCoord",
            BuiltIn::SampleIndex => "uint(gl_SampleID)",
            BuiltIn::SamplePosition => "gl_SamplePosition",
            BuiltIn::GlobalInvocationId => "gl_GlobalInvocationID",
            BuiltIn::LocalInvocationId => "gl_LocalInvocationID",
            BuiltIn::WorkgroupId => "gl_WorkGroupID",
            BuiltIn::WorkgroupCount => "gl_NumWorkGroups",
            BuiltIn::LocalInvocationIndex => "gl_LocalInvocationIndex",
            BuiltIn::SubgroupSize => self.of_subgroup("gl_SubgroupSize"),
            BuiltIn::SubgroupInvocationId => self.of_subgroup("gl_SubgroupInvocationID"),
            BuiltIn::SubgroupId => self.of_subgroup("gl_SubgroupID"),
            BuiltIn::SubgroupCount => self.of_subgroup("gl_NumSubgroups"),
            BuiltIn::FragmentDepth => "gl_FragDepth",
            BuiltIn::PointSize => "gl_PointSize",
            BuiltIn::ClipDistance => self.distances("gl_ClipDistance", global),
            BuiltIn::CullDistance => self.distances("gl_CullDistance", global),
            // These built-ins, or their stages, have already been rejected.
            BuiltIn::PrimitiveIndices
            | BuiltIn::CullPrimitive
            | BuiltIn::LaunchId
            | BuiltIn::LaunchSize
            | BuiltIn::RayOrigin
            | BuiltIn::RayDirection
            | BuiltIn::ObjectRayOrigin
            | BuiltIn::ObjectRayDirection
            | BuiltIn::ViewIndex
            | BuiltIn::ShadingRate
            | BuiltIn::PrimitiveShadingRate => "",
            BuiltIn::SampleMask => {
                self.declarations += "\nuint[1] clsl_sample_mask;\n";
                self.handover += "gl_SampleMask[0] = int(clsl_sample_mask[0]);\n";
                "clsl_sample_mask"
            }
            BuiltIn::Layer => self.destination("clsl_layer", "gl_Layer"),
            BuiltIn::ViewportIndex => self.destination("clsl_viewport", "gl_ViewportIndex"),
        }
        .to_owned()
    }

    fn of_draw(&mut self, text: &'static str) -> &'static str {
        self.extensions.insert("GL_ARB_shader_draw_parameters");
        text
    }

    fn distances(&mut self, name: &'static str, global: &Global) -> &'static str {
        let count = self.module.types.part_count(global.ty).unwrap_or(1);
        self.declarations += &format!("\nout float {name}[{count}];\n");
        name
    }

    /// Declares the unsigned variable `own`, which is later copied to GLSL's signed layer or viewport `output`.
    fn destination(&mut self, own: &'static str, output: &str) -> &'static str {
        let is_in_core = self.entry.execution.stage() == Stage::Geometry;
        self.extensions.extend((!is_in_core).then_some("GL_ARB_shader_viewport_layer_array"));
        self.declarations += &format!("\nuint {own};\n");
        self.handover += &format!("{output} = int({own});\n");
        own
    }

    /// The default of each specialization, for a host that does not define it.
    pub(super) fn specializations(&self) -> String {
        let defaults = self.module.globals.iter().filter_map(|(_, global)| {
            let Role::Specialization { id, default } = global.role else { return None };
            let value = scalar(global.ty, self.module.constants.bits(default)?);
            Some(format!("#ifndef CLSL_SPECIALIZATION_{id}\n#define CLSL_SPECIALIZATION_{id} {value}\n#endif\n"))
        });
        defaults.collect()
    }
}

/// How code reaches the inputs and outputs.
impl Writer<'_> {
    pub(super) fn built_in_at(&self, pointer: Value) -> Option<BuiltIn> {
        let ValueKind::Global(id) = pointer.kind() else { return None };
        self.module.globals[id].built_in()
    }

    pub(super) fn loaded_built_in(
        &self,
        function: &Function,
        operand: &Operand,
    ) -> Option<BuiltIn> {
        let load = &function.instructions[operand.value.as_instruction()?];
        self.built_in_at(*function.operands(load).first().filter(|_| load.op == Op::Load)?)
    }

    /// Whether `pointer` is a global with an element for each vertex of a patch or a primitive.
    pub(super) fn is_by_vertex(&self, pointer: &Operand) -> bool {
        let (facts, space) = (self.entry.execution.stage().facts(), pointer.ty.space());
        let is_arrayed = facts.takes_arrays && space == Some(Space::Input)
            || facts.gives_arrays && space == Some(Space::Output);
        is_arrayed
            && matches!(pointer.value.kind(), ValueKind::Global(_))
            && pointer.ty.pointee().is_array()
            && matches!(self.built_in_at(pointer.value), None | Some(BuiltIn::Position))
    }

    pub(super) fn of_vertex(&self, pointer: &Operand, index: &str) -> String {
        let member = if self.built_in_at(pointer.value).is_some() { ".gl_Position" } else { "" };
        format!("{pointer}[{index}]{member}")
    }
}
