//! Checks global variables: the type of each, and that no two share a location, a built-in or a binding.

use clsl_types::{Access, Stage, Stages};

use super::{Checked, Verifier, VerifyError, at, require};
use crate::ir::outputs::CLIP_DISTANCES;
use crate::ir::{BuiltIn, Execution, Global, Interface, Role, Slot, stage_sets};
use crate::types::{Interpolation, Keywords, Layout, Sampling, Scalar, Space, Type, TypeKind};

/// A namespace in which globals are numbered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Numbering {
    Locations { is_input: bool },
    BuiltIns { is_input: bool },
    Bindings { group: u32 },
    Specializations,
    Push,
    TaskPayload,
}

/// A numbering, the first number that a global takes in it, and how many numbers the global takes.
type Claim = (Numbering, u64, u64);

impl Verifier<'_> {
    pub(super) fn globals(&mut self) -> Result<(), VerifyError> {
        let module = self.module;
        let name = |id| module.names.name(module.globals[id].name);
        let place = |id| format!("the global `{}`", name(id));
        let mut claims = Vec::with_capacity(module.globals.len());
        for (id, global) in module.globals.iter() {
            let claim = self.global(global).map_err(|message| at(place(id), message))?;
            claims.extend(claim.map(|claim| (claim, id)));
        }
        claims.sort_unstable_by_key(|&(claim, id)| (claim, id.index()));
        for (alias, first) in module.aliases() {
            let [own, other] = [alias, first].map(|id| &module.globals[id]);
            if (own.role, own.coherence) != (other.role, other.coherence) {
                let message =
                    format!("`{}` has its binding already, with other options", name(first));
                return Err(at(place(alias), message));
            }
        }
        claims.dedup_by(|(claim, id), (earlier, other)| {
            claim == earlier
                && [id, other].iter().all(|id| module.globals[**id].space() == Space::Storage)
        });
        for (&((numbering, start, count), first), &(next, second)) in
            claims.iter().zip(claims.iter().skip(1))
        {
            if numbering == next.0 && next.1 < start.saturating_add(count) {
                let what = match numbering {
                    Numbering::Locations { .. } => "location",
                    Numbering::BuiltIns { .. } => "built-in",
                    Numbering::Bindings { .. } => "binding",
                    Numbering::Specializations => "id",
                    Numbering::Push => "push constants",
                    Numbering::TaskPayload => "role as the payload",
                };
                return Err(at(place(second), format!("`{}` has its {what} already", name(first))));
            }
        }
        Ok(())
    }

    fn global(&mut self, global: &Global) -> Checked<Option<Claim>> {
        let ty = global.ty;
        require(
            global.coherence == crate::ir::Coherence::None
                || global.space() == Space::Storage
                || matches!(self.module.types.element(ty).kind(), TypeKind::Image(_)),
            "only a storage buffer or image is `:coherent`",
        )?;
        require(
            matches!(global.space(), Space::Private | Space::Workgroup)
                || !self.module.types.is_specialized(ty),
            "only a variable holds an array whose length is specialized",
        )?;
        let usual = Global::usual_layout(global.role);
        require(
            global.layout == usual || usual.is_some() && global.layout == Some(Layout::Scalar),
            "only a buffer has a `:layout`, which is `:scalar` or the usual one for its space",
        )?;
        require(
            matches!(global.role, Role::Private(_)) || !self.module.types.has_cooperative(ty),
            "only a local or a private variable holds cooperative matrices",
        )?;
        require(
            global.attachment.is_some() == ty.is_subpass_input(),
            "a subpass input has an `:attachment`, and nothing else does",
        )?;
        self.task_payload(global)?;
        let binding = match global.role {
            Role::Input(interface) | Role::Output(interface) => {
                self.data_type(ty)?;
                return self.interface(ty, interface, global.space() == Space::Input).map(Some);
            }
            Role::Workgroup { .. } => {
                require(
                    self.stage.facts().has_workgroup,
                    "only a compute, a task or a mesh stage has a workgroup",
                )?;
                let claim = global.task_payload.map(|_| (Numbering::TaskPayload, 0, 1));
                return self.data_type(ty).map(|()| claim);
            }
            Role::Private(initial) => return self.initial_value(initial, ty).map(|()| None),
            Role::Specialization { id, default } => {
                require(ty.is_scalar(), "a specialization must be a scalar")?;
                return self
                    .initial_value(default, ty)
                    .map(|()| Some((Numbering::Specializations, id.into(), 1)));
            }
            Role::Push => {
                self.buffer(ty)?;
                return self.data_type(ty).map(|()| Some((Numbering::Push, 0, 1)));
            }
            Role::Uniform(binding) => {
                self.buffers(ty)?;
                self.data_type(self.module.types.element(ty))?;
                binding
            }
            Role::Storage(binding, _) => {
                self.buffers(ty)?;
                binding
            }
            Role::Handle(binding, access) => {
                if let Some(array) = self.module.types.as_array(ty) {
                    require(
                        array.length != Some(0) && array.element.makes_arrays(),
                        "an array of handles holds at least one, and neither a buffer's texels nor a subpass input",
                    )?;
                }
                let ty = self.module.types.element(ty);
                self.handle_type(ty)?;
                let is_image = matches!(ty.kind(), TypeKind::Image(_));
                require(is_image || access == Access::Read, "a texture's access must be `:read`")?;
                binding
            }
        };
        Ok(Some((Numbering::Bindings { group: binding.group }, binding.number.into(), 1)))
    }

    /// Checks the type of one buffer, or of an array of them.
    fn buffers(&mut self, ty: Type) -> Checked {
        let types = &self.module.types;
        require(
            types.as_array(ty).is_none_or(|array| array.length != Some(0)),
            "an array needs at least one element",
        )?;
        self.buffer(types.element(ty))
    }

    fn buffer(&mut self, ty: Type) -> Checked {
        require(ty.is_struct(), "a buffer must hold a struct")?;
        self.aggregate_type(ty)?;
        require(
            !self.module.types.contains(ty, Scalar::Bool),
            "a `:bool` has no layout: use a `:uint`",
        )
    }

    pub(super) fn handle_type(&self, ty: Type) -> Checked {
        match ty.kind() {
            TypeKind::Texture(_) | TypeKind::Sampler { .. } | TypeKind::Scene => Ok(()),
            TypeKind::Image(image) => require(
                image.format.is_none_or(|format| format.kind() == image.kind),
                "a storage image needs a format of its kind of components",
            ),
            TypeKind::Void
            | TypeKind::Address
            | TypeKind::Scalar(_)
            | TypeKind::Vector(..)
            | TypeKind::Matrix { .. }
            | TypeKind::Cooperative(_)
            | TypeKind::Array(_)
            | TypeKind::Struct(_)
            | TypeKind::Pointer(..) => {
                Err(format!("a handle holds a texture or an image, not a {}", self.spell(ty)))
            }
        }
    }

    /// The type of a variable for one vertex or one primitive, if the stage has an array with one value for each.
    fn for_one_vertex(&self, ty: Type, interface: Interface, is_input: bool) -> Checked<Type> {
        let facts = self.stage.facts();
        if !if is_input { facts.takes_arrays } else { facts.gives_arrays } {
            return Ok(ty);
        }
        let execution = self.entry.execution;
        if let Some((_, count)) = execution.output_primitives().filter(|_| interface.per_primitive)
        {
            let array = self.module.types.as_array(ty).filter(|array| array.length == Some(count));
            return Ok(array.ok_or("it must be an array of a value for each primitive")?.element);
        }
        let count = match (execution, is_input) {
            (_, false) => execution.output_vertices(),
            (Execution::Geometry { input, .. }, true) => Some(input.vertices()),
            // The pipeline sets the size of a patch.
            _ => None,
        };
        let array =
            self.module.types.as_array(ty).filter(|array| count.is_none() || array.length == count);
        Ok(array.ok_or("it must be an array of a value for each vertex")?.element)
    }

    fn interface(&self, ty: Type, interface: Interface, is_input: bool) -> Checked<Claim> {
        let is_interpolated = self.stage == Stage::Fragment
            && is_input
            && matches!(interface.slot, Slot::Location(_));
        require(
            is_interpolated
                || (interface.interpolation, interface.sampling)
                    == (Interpolation::Smooth, Sampling::Center),
            "only a fragment stage's input at a location has an interpolation or a sampling",
        )?;
        let is_of_mesh = self.stage.facts().sets_outputs_by_index && !is_input;
        require(
            match interface.slot {
                Slot::Location(_) => !interface.per_primitive || is_of_mesh || is_interpolated,
                Slot::BuiltIn(own) => {
                    interface.per_primitive == (is_of_mesh && own.is_per_primitive())
                }
            },
            "`:per-primitive` is for what a mesh stage gives each primitive, and for a fragment stage's input of that",
        )?;
        let location = match interface.slot {
            Slot::Location(location) => location,
            Slot::BuiltIn(built_in) => {
                self.built_in(ty, interface, built_in, is_input)?;
                return Ok((Numbering::BuiltIns { is_input }, built_in as u64, 1));
            }
        };
        if !self.stage.facts().has_locations {
            return Err(format!("a {} stage has no locations", self.stage));
        }
        require(
            !self.stage.facts().sets_outputs_by_index || is_of_mesh,
            "a mesh stage has no inputs at locations",
        )?;
        let (mut inner, mut count) = (self.for_one_vertex(ty, interface, is_input)?, 1u64);
        while let Some(array) = self.module.types.as_array(inner) {
            (inner, count) =
                (array.element, count.saturating_mul(array.length.unwrap_or(1).into()));
        }
        let is_wide = inner.scalar().is_some_and(|scalar| scalar.width() == 64);
        require(
            inner.scalar().is_some_and(|scalar| scalar != Scalar::Bool && !scalar.is_small()),
            "a location holds numbers of 32 or 64 bits, a vector or a matrix of them, or arrays of those",
        )?;
        require(
            !is_interpolated
                || inner.has(Scalar::Float)
                || interface.interpolation == Interpolation::Flat,
            "integers and doubles must be `:flat`",
        )?;
        require(
            self.stage != Stage::Fragment || is_input || !(is_wide || inner.is_matrix()),
            "a render target takes no numbers of 64 bits and no matrix",
        )?;
        let each = inner.columns() * if is_wide && inner.rows() > 2 { 2 } else { 1 };
        Ok((Numbering::Locations { is_input }, location.into(), count.saturating_mul(each.into())))
    }

    fn built_in(
        &self,
        ty: Type,
        interface: Interface,
        built_in: BuiltIn,
        is_input: bool,
    ) -> Checked {
        const NONE: Stages = Stages::NONE;
        const MIDDLE: Stages =
            stage_sets::CONTROL.union(stage_sets::EVALUATION).union(stage_sets::GEOMETRY);
        // The type, or an array's element type and length; then the stages that read it, and those that write it.
        let (element, length, readers, writers) = match built_in {
            BuiltIn::Position => (Type::VEC4, None, MIDDLE, MIDDLE.union(stage_sets::PLACING)),
            BuiltIn::ViewIndex => (Type::UINT, None, stage_sets::VIEWING, NONE),
            BuiltIn::DrawIndex => (Type::UINT, None, stage_sets::FIRST, NONE),
            BuiltIn::BaseVertex => (Type::INT, None, stage_sets::VERTEX, NONE),
            BuiltIn::BarycentricCoord => (Type::VEC3, None, stage_sets::FRAGMENT, NONE),
            BuiltIn::PrimitiveShadingRate => (Type::UINT, None, NONE, stage_sets::RATING),
            BuiltIn::VertexIndex | BuiltIn::InstanceIndex | BuiltIn::BaseInstance => {
                (Type::UINT, None, stage_sets::VERTEX, NONE)
            }
            BuiltIn::InvocationId => {
                (Type::UINT, None, stage_sets::CONTROL.union(stage_sets::GEOMETRY), NONE)
            }
            BuiltIn::PrimitiveId => {
                let writers = stage_sets::GEOMETRY.union(stage_sets::MESH);
                (Type::UINT, None, MIDDLE.union(stage_sets::FRAGMENT), writers)
            }
            BuiltIn::TessellationCoord => (Type::VEC3, None, stage_sets::EVALUATION, NONE),
            BuiltIn::TessellationLevelOuter => {
                (Type::FLOAT, Some(4), stage_sets::EVALUATION, stage_sets::CONTROL)
            }
            BuiltIn::TessellationLevelInner => {
                (Type::FLOAT, Some(2), stage_sets::EVALUATION, stage_sets::CONTROL)
            }
            BuiltIn::LaunchId | BuiltIn::LaunchSize => (Type::UVEC3, None, stage_sets::RAYS, NONE),
            BuiltIn::RayOrigin | BuiltIn::RayDirection => {
                (Type::VEC3, None, stage_sets::ON_A_RAY, NONE)
            }
            BuiltIn::ObjectRayOrigin | BuiltIn::ObjectRayDirection => {
                (Type::VEC3, None, stage_sets::HITS, NONE)
            }
            BuiltIn::FragmentCoord => (Type::VEC4, None, stage_sets::FRAGMENT, NONE),
            BuiltIn::FrontFacing | BuiltIn::HelperInvocation => {
                (Type::BOOL, None, stage_sets::FRAGMENT, NONE)
            }
            BuiltIn::PointCoord | BuiltIn::SamplePosition => {
                (Type::VEC2, None, stage_sets::FRAGMENT, NONE)
            }
            BuiltIn::SampleIndex | BuiltIn::ShadingRate => {
                (Type::UINT, None, stage_sets::FRAGMENT, NONE)
            }
            BuiltIn::GlobalInvocationId
            | BuiltIn::LocalInvocationId
            | BuiltIn::WorkgroupId
            | BuiltIn::WorkgroupCount => (Type::UVEC3, None, stage_sets::WORKGROUPS, NONE),
            BuiltIn::LocalInvocationIndex | BuiltIn::SubgroupId | BuiltIn::SubgroupCount => {
                (Type::UINT, None, stage_sets::WORKGROUPS, NONE)
            }
            BuiltIn::SubgroupSize | BuiltIn::SubgroupInvocationId => {
                (Type::UINT, None, stage_sets::SUBGROUPS, NONE)
            }
            BuiltIn::FragmentDepth => (Type::FLOAT, None, NONE, stage_sets::FRAGMENT),
            BuiltIn::SampleMask => (Type::UINT, Some(1), NONE, stage_sets::FRAGMENT),
            BuiltIn::PointSize => (Type::FLOAT, None, NONE, stage_sets::PLACING),
            BuiltIn::Layer | BuiltIn::ViewportIndex => {
                (Type::UINT, None, NONE, stage_sets::PLACING)
            }
            BuiltIn::ClipDistance | BuiltIn::CullDistance => {
                let own = if self.stage.facts().sets_outputs_by_index {
                    self.module.types.element(ty)
                } else {
                    ty
                };
                let length = self.module.types.part_count(own).unwrap_or(1).min(CLIP_DISTANCES);
                (Type::FLOAT, Some(length), NONE, stage_sets::PLACING)
            }
            BuiltIn::PrimitiveIndices => {
                let count =
                    self.entry.execution.output_primitives().map_or(1, |(kind, _)| kind.vertices());
                (Type::vector(Scalar::Uint, count), None, NONE, stage_sets::MESH)
            }
            BuiltIn::CullPrimitive => (Type::BOOL, None, NONE, stage_sets::MESH),
        };
        let (stages, direction) = if is_input { (readers, "input") } else { (writers, "output") };
        if !stages.contains(self.stage) {
            return Err(format!(
                "`{}` is no {direction} of a {} stage",
                built_in.name(),
                self.stage
            ));
        }
        let is_arrayed =
            built_in == BuiltIn::Position || self.stage.facts().sets_outputs_by_index && !is_input;
        let own = if is_arrayed { self.for_one_vertex(ty, interface, is_input)? } else { ty };
        let shape = self
            .module
            .types
            .as_array(own)
            .map_or((own, None), |array| (array.element, array.length));
        if shape == (element, length) {
            return Ok(());
        }
        let expected =
            length.map_or(self.spell(element), |length| format!("(:array {element:?} {length})"));
        Err(format!("`{}` is a {expected}, not a {}", built_in.name(), self.spell(own)))
    }
}
