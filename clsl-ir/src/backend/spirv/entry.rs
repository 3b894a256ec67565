//! Ends a module: its entry point, execution modes, capabilities and device features.

use clsl_base::{Each, sort_by_rank};
use clsl_spirv::spirv::{
    BuiltIn as SpirvBuiltIn, Capability, Decoration, ExecutionMode as Mode, MemoryModel,
    Op as Spirv,
};
use clsl_spirv::{Id, Version};
use clsl_types::{Feature, Stage};

use super::{Code, Error, Limit, Writer};
use crate::ir::{BuiltIn, Depth};
use crate::ir::{
    Domain, EntryPoint, Execution, InputPrimitive, OutputPrimitive, Role, Spacing, Winding,
};
use crate::types::Type;

/// The capabilities that a module may declare, each with the optional Vulkan feature that it needs, if any. Where
/// either of two would do, the earlier one is declared.
const CAPABILITIES: &[(Capability, Option<Feature>)] = &[
    (Capability::Shader, None),
    (Capability::Geometry, Some(Feature::GeometryShaders)),
    (Capability::Tessellation, Some(Feature::TessellationShaders)),
    (Capability::Float64, Some(Feature::Float64)),
    (Capability::Float16, Some(Feature::Float16)),
    (Capability::Int8, Some(Feature::Int8)),
    (Capability::Int16, Some(Feature::Int16)),
    (Capability::Int64, Some(Feature::Int64)),
    (Capability::StorageBuffer8BitAccess, Some(Feature::StorageBuffer8Bit)),
    (Capability::UniformAndStorageBuffer8BitAccess, Some(Feature::UniformBuffer8Bit)),
    (Capability::StoragePushConstant8, Some(Feature::PushConstant8Bit)),
    (Capability::StorageBuffer16BitAccess, Some(Feature::StorageBuffer16Bit)),
    (Capability::UniformAndStorageBuffer16BitAccess, Some(Feature::UniformBuffer16Bit)),
    (Capability::StoragePushConstant16, Some(Feature::PushConstant16Bit)),
    (Capability::Int64ImageEXT, Some(Feature::ImageInt64Atomics)),
    (Capability::DotProduct, Some(Feature::IntegerDotProduct)),
    (Capability::DotProductInput4x8BitPacked, None),
    (Capability::StorageImageMultisample, Some(Feature::MultisampleStorageTextures)),
    (Capability::ImageMSArray, Some(Feature::MultisampleStorageTextures)),
    (Capability::SampleRateShading, Some(Feature::SampleRateShading)),
    (Capability::InterpolationFunction, Some(Feature::SampleRateShading)),
    (Capability::SampledCubeArray, Some(Feature::CubeArrays)),
    (Capability::ImageCubeArray, Some(Feature::CubeArrays)),
    (Capability::StorageImageExtendedFormats, Some(Feature::ExtendedStorageFormats)),
    (Capability::ImageGatherExtended, Some(Feature::ImageGatherExtended)),
    (Capability::ClipDistance, Some(Feature::ClipDistances)),
    (Capability::ShaderLayer, Some(Feature::OutputLayer)),
    (Capability::ShaderViewportIndexLayerEXT, Some(Feature::ViewportIndexLayer)),
    (Capability::VulkanMemoryModel, Some(Feature::VulkanMemoryModel)),
    (Capability::GeometryPointSize, Some(Feature::TessellationAndGeometryPointSize)),
    (Capability::TessellationPointSize, Some(Feature::TessellationAndGeometryPointSize)),
    (Capability::GroupNonUniform, None),
    (Capability::GroupNonUniformVote, Some(Feature::SubgroupVote)),
    (Capability::GroupNonUniformArithmetic, Some(Feature::SubgroupArithmetic)),
    (Capability::GroupNonUniformBallot, Some(Feature::SubgroupBallot)),
    (Capability::GroupNonUniformShuffle, Some(Feature::SubgroupShuffle)),
    (Capability::GroupNonUniformClustered, Some(Feature::SubgroupClustered)),
    (Capability::GroupNonUniformQuad, Some(Feature::SubgroupQuad)),
    (Capability::CooperativeMatrixKHR, Some(Feature::CooperativeMatrices)),
    (Capability::SampledImageArrayDynamicIndexing, Some(Feature::TextureIndexing)),
    (Capability::StorageImageArrayDynamicIndexing, Some(Feature::ImageIndexing)),
    (Capability::SampledImageArrayNonUniformIndexing, Some(Feature::NonUniformTextureIndexing)),
    (Capability::StorageImageArrayNonUniformIndexing, Some(Feature::NonUniformImageIndexing)),
    (Capability::RuntimeDescriptorArray, Some(Feature::RuntimeDescriptorArrays)),
    (Capability::PhysicalStorageBufferAddresses, Some(Feature::BufferDeviceAddress)),
    (Capability::StorageBufferArrayDynamicIndexing, Some(Feature::StorageBufferIndexing)),
    (Capability::UniformBufferArrayDynamicIndexing, Some(Feature::UniformBufferIndexing)),
    (
        Capability::StorageBufferArrayNonUniformIndexing,
        Some(Feature::NonUniformStorageBufferIndexing),
    ),
    (
        Capability::UniformBufferArrayNonUniformIndexing,
        Some(Feature::NonUniformUniformBufferIndexing),
    ),
    (Capability::StorageImageReadWithoutFormat, Some(Feature::UnformattedImageReads)),
    (Capability::StorageImageWriteWithoutFormat, Some(Feature::UnformattedImageWrites)),
    (Capability::MultiView, Some(Feature::Multiview)),
    (Capability::DrawParameters, Some(Feature::DrawParameters)),
    (Capability::FragmentBarycentricKHR, Some(Feature::Barycentrics)),
    (Capability::FragmentShadingRateKHR, Some(Feature::ShadingRates)),
    (Capability::MultiViewport, Some(Feature::MultipleViewports)),
    (Capability::ShaderViewportIndex, Some(Feature::OutputViewportIndex)),
    (Capability::CullDistance, Some(Feature::CullDistances)),
    (Capability::MeshShadingEXT, Some(Feature::MeshShaders)),
    (Capability::InputAttachment, None),
    (Capability::RayQueryKHR, Some(Feature::RayQueries)),
    (Capability::RayTracingKHR, Some(Feature::RayPipelines)),
    (Capability::Sampled1D, None),
    (Capability::Image1D, None),
    (Capability::SampledBuffer, None),
    (Capability::ImageBuffer, None),
    (Capability::ImageQuery, None),
    (Capability::DerivativeControl, None),
    (Capability::DemoteToHelperInvocation, None),
    // The features of these two depend on the float width, which the execution mode gives.
    (Capability::RoundingModeRTE, None),
    (Capability::SignedZeroInfNanPreserve, None),
];

const ALLOWED: [Capability; CAPABILITIES.len()] = {
    let (mut all, mut index) = ([Capability::Shader; CAPABILITIES.len()], 0);
    while index < all.len() {
        all[index] = CAPABILITIES[index].0;
        index += 1;
    }
    all
};

impl Writer<'_> {
    pub(super) fn finish(mut self, entry: &EntryPoint) -> Result<Code, Error> {
        self.span = None;
        let (main, stage) = (self.functions[entry.function.index()], entry.execution.stage());
        self.builder.write(Spirv::Capability, &[Capability::Shader as u32]);
        let memory =
            if self.has_vulkan_model() { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        let addressing = self.finish_addresses();
        self.builder.write(Spirv::MemoryModel, &[addressing as u32, memory as u32]);
        let mut variables = Vec::with_capacity(self.globals.len());
        for ((_, global), id) in self.module.globals.iter().zip(&self.globals) {
            // Before version 1.4, an entry point lists only its inputs and outputs.
            let is_listed = match global.role {
                Role::Input(_) | Role::Output(_) => true,
                role @ (Role::Uniform(_)
                | Role::Storage(..)
                | Role::Handle(..)
                | Role::Push
                | Role::Specialization { .. }
                | Role::Workgroup { .. }
                | Role::Private(_)) => {
                    !matches!(role, Role::Specialization { .. })
                        && self.version >= Version::new(1, 4)
                }
            };
            variables.extend(is_listed.then_some(*id));
        }
        variables.extend(self.rays.variables());
        self.builder.write_text(
            Spirv::EntryPoint,
            &[stage.facts().execution_model, main],
            "main",
            &variables,
        );
        let is_specialized = entry.specialized_size != [None; 3];
        match entry.execution.workgroup_size() {
            Some(defaults) if is_specialized => {
                let size = [0, 1, 2].each(|axis| match entry.specialized_size[axis] {
                    Some(global) => self.globals[global.index()],
                    None => self.uint(defaults[axis]),
                });
                self.specialized_size(main, defaults, size);
            }
            Some(size) => self.mode(main, Mode::LocalSize, &size),
            None => {}
        }
        self.execution_modes(main, entry.execution);
        self.output_modes(main, stage);

        let mut features = self.float_controls(main, entry)?;
        self.interface_features(stage, &mut features);
        features.extend(
            (is_specialized && self.has_size_ids()).then_some(Feature::SpecializedWorkgroups),
        );
        if self.debugging.prints() && self.version < Version::new(1, 6) {
            features.push(Feature::NonSemanticInfo);
        }
        if self.addresses.needs_scalar_layout
            || self.module.globals.iter().any(|(_, global)| self.module.needs_scalar_layout(global))
        {
            features.push(Feature::ScalarBlockLayout);
        }
        if self.module.modes.subgroup_size.is_some() {
            features.extend([Feature::SubgroupSizeControl, Feature::FullSubgroups]);
        }
        // From SPIR-V 1.6 on, subgroups are full whenever their size divides the workgroup's size along x.
        if !self.module.types.cooperatives.is_empty() && self.version < Version::new(1, 6) {
            features.push(Feature::FullSubgroups);
        }
        if self.decorate_usage() {
            features.extend(stage.facts().stores);
        }
        features.extend(self.number_features(main));
        let internal = |error: clsl_spirv::Error| Error::Internal(error.to_string());
        self.builder.declare_requirements(&ALLOWED).map_err(internal)?;
        for declared in self.builder.capabilities() {
            features
                .extend(CAPABILITIES.iter().find(|row| row.0 == declared).and_then(|row| row.1));
        }
        if let Some(property) = stage.facts().subgroup_property
            && self.builder.has_capability(Capability::GroupNonUniform)
        {
            features.push(property);
        }
        features.extend(stage.facts().feature);
        sort_by_rank(&mut features, |feature| *feature as usize);
        features.dedup();

        self.limit(self.builder.bound() as usize, Limit::IDS);
        if let Some(refusal) = self.refusal {
            return Err(refusal);
        }
        Ok(Code { words: self.builder.finish().map_err(internal)?, features, ..Code::default() })
    }

    /// Whether the mode `LocalSizeId` is available. It came with Vulkan 1.3, which has SPIR-V 1.6.
    fn has_size_ids(&self) -> bool {
        self.version >= Version::new(1, 6)
    }

    /// Declares a specialized workgroup size. `sizes` are the ids of the three sizes, some of which are
    /// specialization constants.
    fn specialized_size(&mut self, main: Id, defaults: [u32; 3], sizes: [Id; 3]) {
        if self.has_size_ids() {
            return self.builder.write_parts(
                Spirv::ExecutionModeId,
                &[main, Mode::LocalSizeId as u32],
                &sizes,
            );
        }
        // The constant that is the built-in `WorkgroupSize` overrides the mode.
        self.mode(main, Mode::LocalSize, &defaults);
        let head = [self.ty(Type::UVEC3), self.builder.new_id()];
        self.builder.write_parts(Spirv::SpecConstantComposite, &head, &sizes);
        self.decorate(head[1], Decoration::BuiltIn, &[SpirvBuiltIn::WorkgroupSize as u32]);
    }

    pub(super) fn mode(&mut self, main: Id, mode: Mode, operands: &[u32]) {
        self.builder.write_parts(Spirv::ExecutionMode, &[main, mode as u32], operands);
    }

    /// The modes and the capabilities that follow from a stage's built-in outputs.
    fn output_modes(&mut self, main: Id, stage: Stage) {
        let module = self.module;
        if module.modes.early_tests {
            self.mode(main, Mode::EarlyFragmentTests, &[]);
        }
        for built_in in module.globals.iter().filter_map(|(_, global)| global.built_in()) {
            let capabilities: &[Capability] = match (built_in, stage) {
                (BuiltIn::FragmentDepth, _) => {
                    self.mode(main, Mode::DepthReplacing, &[]);
                    match module.modes.depth {
                        Depth::Any => {}
                        Depth::Greater => self.mode(main, Mode::DepthGreater, &[]),
                        Depth::Less => self.mode(main, Mode::DepthLess, &[]),
                    }
                    continue;
                }
                // The stage's own capability is implied, but is declared anyway so that its feature is reported.
                (BuiltIn::PointSize, Stage::Geometry) => {
                    &[Capability::Geometry, Capability::GeometryPointSize]
                }
                (BuiltIn::PointSize, Stage::TessellationEvaluation) => {
                    &[Capability::Tessellation, Capability::TessellationPointSize]
                }
                (BuiltIn::Layer, _)
                    if stage != Stage::Geometry && stage.facts().places_vertices =>
                {
                    match self.version >= Version::new(1, 5) {
                        true => &[Capability::ShaderLayer],
                        false => &[Capability::ShaderViewportIndexLayerEXT],
                    }
                }
                (BuiltIn::ViewportIndex, Stage::Geometry) => {
                    &[Capability::Geometry, Capability::MultiViewport]
                }
                (BuiltIn::ViewportIndex, _) if self.version >= Version::new(1, 5) => {
                    &[Capability::MultiViewport, Capability::ShaderViewportIndex]
                }
                (BuiltIn::ViewportIndex, _) => {
                    &[Capability::MultiViewport, Capability::ShaderViewportIndexLayerEXT]
                }
                _ => continue,
            };
            for capability in capabilities {
                if !self.builder.capabilities().any(|declared| declared == *capability) {
                    self.builder.write(Spirv::Capability, &[*capability as u32]);
                }
            }
        }
    }

    /// Adds the features that a stage's inputs and outputs need, and that no capability stands for.
    fn interface_features(&self, stage: Stage, features: &mut Vec<Feature>) {
        features.extend(self.module.modes.dual_source.then_some(Feature::DualSourceBlending));
        for built_in in self.module.globals.iter().filter_map(|(_, global)| global.built_in()) {
            features.extend_from_slice(match (built_in, stage) {
                (BuiltIn::ViewIndex, Stage::Geometry) => &[Feature::GeometryMultiview],
                (
                    BuiltIn::ViewIndex,
                    Stage::TessellationControl | Stage::TessellationEvaluation,
                ) => &[Feature::TessellationMultiview],
                (BuiltIn::PrimitiveShadingRate, Stage::Mesh) => {
                    &[Feature::PrimitiveShadingRates, Feature::MeshShadingRates]
                }
                (BuiltIn::PrimitiveShadingRate, _) => &[Feature::PrimitiveShadingRates],
                _ => continue,
            });
        }
    }

    fn execution_modes(&mut self, main: Id, execution: Execution) {
        if let Some(capability) = execution.stage().facts().capability
            && !self.builder.capabilities().any(|declared| declared as u32 == capability)
        {
            self.builder.write(Spirv::Capability, &[capability]);
        }
        match execution {
            Execution::FRAGMENT => self.mode(main, Mode::OriginUpperLeft, &[]),
            Execution::Plain(_) | Execution::Workgroups(..) => {}
            Execution::Mesh { output, max_vertices, max_primitives, .. } => {
                self.mesh_modes(main, output, [max_vertices, max_primitives])
            }
            Execution::TessellationControl { output_vertices } => {
                self.mode(main, Mode::OutputVertices, &[output_vertices])
            }
            Execution::TessellationEvaluation { domain, spacing, winding, point_mode } => {
                let domain = match domain {
                    Domain::Triangles => Mode::Triangles,
                    Domain::Quads => Mode::Quads,
                    Domain::Isolines => Mode::Isolines,
                };
                let spacing = match spacing {
                    Spacing::Equal => Mode::SpacingEqual,
                    Spacing::FractionalEven => Mode::SpacingFractionalEven,
                    Spacing::FractionalOdd => Mode::SpacingFractionalOdd,
                };
                let winding = match winding {
                    Winding::CounterClockwise => Mode::VertexOrderCcw,
                    Winding::Clockwise => Mode::VertexOrderCw,
                };
                for mode in [domain, spacing, winding]
                    .into_iter()
                    .chain(point_mode.then_some(Mode::PointMode))
                {
                    self.mode(main, mode, &[]);
                }
            }
            Execution::Geometry { input, output, max_vertices, invocations } => {
                let input = match input {
                    InputPrimitive::Points => Mode::InputPoints,
                    InputPrimitive::Lines => Mode::InputLines,
                    InputPrimitive::LinesAdjacency => Mode::InputLinesAdjacency,
                    InputPrimitive::Triangles => Mode::Triangles,
                    InputPrimitive::TrianglesAdjacency => Mode::InputTrianglesAdjacency,
                };
                let output = match output {
                    OutputPrimitive::Points => Mode::OutputPoints,
                    OutputPrimitive::LineStrip => Mode::OutputLineStrip,
                    OutputPrimitive::TriangleStrip => Mode::OutputTriangleStrip,
                };
                self.mode(main, input, &[]);
                self.mode(main, output, &[]);
                self.mode(main, Mode::OutputVertices, &[max_vertices]);
                self.mode(main, Mode::Invocations, &[invocations]);
            }
        }
    }

    /// Writes the modes of floats, and returns the features that they need.
    fn float_controls(&mut self, main: Id, entry: &EntryPoint) -> Result<Vec<Feature>, Error> {
        let (round, preserve) = (entry.round_to_nearest, entry.preserve_specials);
        if round.double {
            let message = "no device feature is known that rounds doubles to the nearest".into();
            return Err(Error::Unsupported { help: None, message, span: None });
        }
        let mut features = Vec::new();
        for (is_asked, mode, width, feature) in [
            (round.float, Mode::RoundingModeRTE, 32, Feature::RoundingModeRteFloat32),
            (
                preserve.float,
                Mode::SignedZeroInfNanPreserve,
                32,
                Feature::SignedZeroInfNanPreserveFloat32,
            ),
            (
                preserve.double,
                Mode::SignedZeroInfNanPreserve,
                64,
                Feature::SignedZeroInfNanPreserveFloat64,
            ),
        ] {
            if is_asked {
                self.mode(main, mode, &[width]);
                features.push(feature);
            }
        }
        Ok(features)
    }
}
