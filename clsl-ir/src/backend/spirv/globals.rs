//! Declares global variables, with their locations, built-ins and bindings.

use clsl_spirv::Id;
use clsl_spirv::spirv::{self, Decoration, Op as Spirv};
use clsl_types::Stage;

use super::types::{Placement, storage_class};
use super::{Limit, Writer};
use crate::ir::{BuiltIn, Global, Interface, Role, Slot};
use crate::types::{Interpolation, Layout, Sampling, Space, Type};

impl Writer<'_> {
    pub(super) fn declare_globals(&mut self, stage: Stage) {
        self.limit(self.module.globals.len(), Limit::GLOBALS);
        for (_, global) in self.module.globals.iter() {
            let id = self.declare_global(global, stage);
            self.name(id, Some(global.name));
            self.globals.push(id);
        }
    }

    pub(super) fn variable(
        &mut self,
        space: Space,
        ty: Type,
        layout: Option<Layout>,
        initial: Option<Id>,
    ) -> Id {
        let pointer = self.pointer(space, ty, Placement::of_variable(layout));
        let head = [pointer, self.builder.new_id(), storage_class(space) as u32];
        self.builder.write_parts(Spirv::Variable, &head, initial.as_slice());
        head[1]
    }

    fn declare_global(&mut self, global: &Global, stage: Stage) -> Id {
        if global.task_payload.is_some() {
            return self.declare_payload(global.ty);
        }
        let initial = match global.role {
            Role::Specialization { id, default } => return self.specialization(id, default),
            Role::Private(constant) => Some(self.constant(constant)),
            Role::Workgroup { zeroed: true } => {
                let ty = self.ty(global.ty);
                Some(self.builder.null_constant(ty))
            }
            Role::Workgroup { zeroed: false }
            | Role::Input(_)
            | Role::Output(_)
            | Role::Uniform(_)
            | Role::Push
            | Role::Storage(..)
            | Role::Handle(..) => None,
        };
        if self
            .module
            .types
            .as_array(global.ty)
            .is_some_and(|array| array.length.is_none() && array.specialized.is_none())
        {
            self.require(spirv::Capability::RuntimeDescriptorArray);
        }
        let id = self.variable(global.space(), global.ty, global.layout, initial);
        match global.role {
            Role::Output(Interface { slot: Slot::Location(source), .. })
                if self.module.modes.dual_source =>
            {
                self.decorate(id, Decoration::Location, &[0]);
                self.decorate(id, Decoration::Index, &[source]);
            }
            Role::Input(interface) | Role::Output(interface) => {
                self.decorate_interface(id, interface, global.ty);
                // An integer input must be flat, even if it is a built-in.
                if stage == Stage::Fragment
                    && global.built_in().is_some()
                    && global.ty == Type::UINT
                    && global.space() == Space::Input
                {
                    self.decorate(id, Decoration::Flat, &[]);
                }
            }
            Role::Uniform(binding) | Role::Storage(binding, _) | Role::Handle(binding, _) => {
                self.decorate(id, Decoration::DescriptorSet, &[binding.group]);
                self.decorate(id, Decoration::Binding, &[binding.number]);
                if let Some(index) = global.attachment {
                    self.decorate(id, Decoration::InputAttachmentIndex, &[index]);
                }
            }
            Role::Workgroup { .. }
            | Role::Private(_)
            | Role::Push
            | Role::Specialization { .. } => {}
        }
        id
    }

    fn decorate_interface(&mut self, id: Id, interface: Interface, ty: Type) {
        // A primitive's indices are identified by their built-in alone, without `PerPrimitiveEXT`.
        if interface.per_primitive && interface.slot != Slot::BuiltIn(BuiltIn::PrimitiveIndices) {
            self.require(spirv::Capability::MeshShadingEXT);
            self.decorate(id, Decoration::PerPrimitiveEXT, &[]);
        }
        match interface.slot {
            Slot::Location(location) => self.decorate(id, Decoration::Location, &[location]),
            Slot::BuiltIn(built_in) => {
                let own = spirv_built_in(built_in, self.module.types.element(ty));
                self.decorate(id, Decoration::BuiltIn, &[own as u32]);
                if let BuiltIn::TessellationLevelOuter | BuiltIn::TessellationLevelInner = built_in
                {
                    self.decorate(id, Decoration::Patch, &[]);
                }
                if built_in == BuiltIn::Position && self.module.modes.invariant {
                    self.decorate(id, Decoration::Invariant, &[]);
                }
                // `HelperInvocation` is volatile, because it changes when the invocation is demoted.
                if built_in == BuiltIn::HelperInvocation
                    && self.options.profile.demotes
                    && !self.has_vulkan_model()
                {
                    self.decorate(id, Decoration::Volatile, &[]);
                }
            }
        }
        match interface.interpolation {
            Interpolation::Smooth => {}
            Interpolation::Linear => self.decorate(id, Decoration::NoPerspective, &[]),
            Interpolation::Flat => self.decorate(id, Decoration::Flat, &[]),
        }
        match interface.sampling {
            Sampling::Center => {}
            Sampling::Centroid => self.decorate(id, Decoration::Centroid, &[]),
            Sampling::Sample => self.decorate(id, Decoration::Sample, &[]),
        }
    }
}

/// SPIR-V's name for `built_in`. `element` is the built-in's type, or its element type if it is an array.
fn spirv_built_in(built_in: BuiltIn, element: Type) -> spirv::BuiltIn {
    use spirv::BuiltIn as Spirv;
    match built_in {
        BuiltIn::Position => Spirv::Position,
        BuiltIn::VertexIndex => Spirv::VertexIndex,
        BuiltIn::InstanceIndex => Spirv::InstanceIndex,
        BuiltIn::InvocationId => Spirv::InvocationId,
        BuiltIn::PrimitiveId => Spirv::PrimitiveId,
        BuiltIn::TessellationCoord => Spirv::TessCoord,
        BuiltIn::TessellationLevelOuter => Spirv::TessLevelOuter,
        BuiltIn::TessellationLevelInner => Spirv::TessLevelInner,
        BuiltIn::FragmentCoord => Spirv::FragCoord,
        BuiltIn::FrontFacing => Spirv::FrontFacing,
        BuiltIn::HelperInvocation => Spirv::HelperInvocation,
        BuiltIn::PointCoord => Spirv::PointCoord,
        BuiltIn::SampleIndex => Spirv::SampleId,
        BuiltIn::SamplePosition => Spirv::SamplePosition,
        BuiltIn::GlobalInvocationId => Spirv::GlobalInvocationId,
        BuiltIn::LocalInvocationId => Spirv::LocalInvocationId,
        BuiltIn::WorkgroupId => Spirv::WorkgroupId,
        BuiltIn::WorkgroupCount => Spirv::NumWorkgroups,
        BuiltIn::LocalInvocationIndex => Spirv::LocalInvocationIndex,
        BuiltIn::SubgroupSize => Spirv::SubgroupSize,
        BuiltIn::SubgroupInvocationId => Spirv::SubgroupLocalInvocationId,
        BuiltIn::SubgroupId => Spirv::SubgroupId,
        BuiltIn::SubgroupCount => Spirv::NumSubgroups,
        BuiltIn::LaunchId => Spirv::LaunchIdKHR,
        BuiltIn::LaunchSize => Spirv::LaunchSizeKHR,
        BuiltIn::RayOrigin => Spirv::WorldRayOriginKHR,
        BuiltIn::RayDirection => Spirv::WorldRayDirectionKHR,
        BuiltIn::ObjectRayOrigin => Spirv::ObjectRayOriginKHR,
        BuiltIn::ObjectRayDirection => Spirv::ObjectRayDirectionKHR,
        BuiltIn::FragmentDepth => Spirv::FragDepth,
        BuiltIn::PointSize => Spirv::PointSize,
        BuiltIn::SampleMask => Spirv::SampleMask,
        BuiltIn::ClipDistance => Spirv::ClipDistance,
        BuiltIn::Layer => Spirv::Layer,
        BuiltIn::PrimitiveIndices => super::meshes::indices(element),
        BuiltIn::CullPrimitive => Spirv::CullPrimitiveEXT,
        BuiltIn::ViewIndex => Spirv::ViewIndex,
        BuiltIn::DrawIndex => Spirv::DrawIndex,
        BuiltIn::BaseInstance => Spirv::BaseInstance,
        BuiltIn::BaseVertex => Spirv::BaseVertex,
        BuiltIn::BarycentricCoord => Spirv::BaryCoordKHR,
        BuiltIn::ShadingRate => Spirv::ShadingRateKHR,
        BuiltIn::PrimitiveShadingRate => Spirv::PrimitiveShadingRateKHR,
        BuiltIn::ViewportIndex => Spirv::ViewportIndex,
        BuiltIn::CullDistance => Spirv::CullDistance,
    }
}
