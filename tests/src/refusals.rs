//! Lists each refusal that a target may give in a test, with the cause that the program must contain to justify it.
//!
//! The manual lists the same refusals. The cause is looked for in the program's SPIR-V for Vulkan 1.3, which is
//! independent of the other back ends. So a test fails if a target gives a known refusal to a program that lacks the
//! cause. Refusals because of size are not listed here: the tests that trigger them check their messages directly.

use clsl::{Target, VulkanVersion};
use clsl_runtime::{DiagnosticKind, Error, Options};
use clsl_spirv::read::{Ids, Module};

use crate::versions::Translate;

struct Refusal {
    target: Target,
    /// The start of the refusal's message.
    message: &'static str,
    /// Patterns that must all match the disassembled SPIR-V. A pattern has alternatives, separated by ` | `. It matches
    /// if some line has all the words of one alternative, in order. A word that ends in `*` is a prefix.
    cause: &'static [&'static str],
}

const fn glsl(message: &'static str, cause: &'static [&'static str]) -> Refusal {
    Refusal { target: Target::OpenGl, message, cause }
}

const fn wgsl(message: &'static str, cause: &'static [&'static str]) -> Refusal {
    Refusal { target: Target::WebGpu, message, cause }
}

const PRINTS: &str = "OpExtInstImport \"NonSemantic.DebugPrintf\"";
const DESCRIPTOR_ARRAY: &str =
    "OpTypePointer UniformConstant %_arr_* | OpTypePointer UniformConstant %_runtimearr_*";
const ADDRESS: &str =
    "OpCapability PhysicalStorageBufferAddresses | (:pointer | (:slice | :address*";
const MATRICES: &str = "OpCapability CooperativeMatrixKHR";
const SUBGROUP_SIZE: &str = "asks subgroup-size | :subgroup-size";
const DEPTHS: &str = "OpTypeImage %float 1 0 1 Unknown";
const FENCE: &str = "OpMemoryBarrier";

#[rustfmt::skip]
const REFUSALS: &[Refusal] = &[
    glsl("GLSL for OpenGL has no cooperative matrices", &[MATRICES]),
    glsl("OpenGL cannot choose the size of subgroups", &[SUBGROUP_SIZE]),
    glsl("GLSL for OpenGL cannot print", &[PRINTS]),
    glsl("OpenGL 4.5 cannot index an array of textures or images freely", &[DESCRIPTOR_ARRAY]),
    glsl("OpenGL gives a texture one sampler, and this is its second pairing", &["OpTypeSampler", "OpSampledImage"]),
    glsl("GLSL cannot compare with an array of cubes by `:ddx` and `:ddy`", &["OpTypeImage Cube 1 1 0", "OpImageSampleDrefExplicitLod Grad*"]),
    wgsl("WGSL has no doubles", &["OpTypeFloat 64 | (:var :double"]),
    wgsl("WGSL cannot keep float pairs exact", &["OpDecorate NoContraction"]),
    glsl("GLSL for OpenGL has no scalar layout", &[":layout :scalar*"]),
    wgsl("WGSL has no scalar layout", &[":layout :scalar*"]),
    glsl("GLSL for OpenGL has no pointers", &[ADDRESS]),
    wgsl("WGSL has no pointers", &[ADDRESS]),
    wgsl("WGSL has no second view of a buffer", &["OpDecorate Aliased"]),
    glsl("OpenGL has no image of 64-bit integers", &["OpCapability Int64ImageEXT"]),
    wgsl("WGSL has no 8-bit integers in a buffer", &["OpCapability StorageBuffer8BitAccess | OpCapability UniformAndStorageBuffer8BitAccess | OpCapability StoragePushConstant8"]),
    wgsl("WGSL has no 16-bit numbers among the push constants", &["OpCapability StoragePushConstant16"]),
    wgsl("WGSL has no specialization of 64 bits", &["OpSpecConstant %long | OpSpecConstant %ulong"]),
    wgsl("WGSL has no 64-bit integers between stages", &["OpTypeInt 64", "OpDecorate Location"]),
    wgsl("WGSL has no subgroup operation on 64-bit integers", &["OpTypeInt 64", "OpCapability GroupNonUniform*"]),
    wgsl("WGSL has no atomic on a float outside a storage buffer", &["OpAtomicFAddEXT | OpAtomicExchange %float", "OpVariable Workgroup | OpImageTexelPointer"]),
    wgsl("WGSL has no atomic on a 64-bit texel but", &["OpCapability Int64ImageEXT", "OpImageTexelPointer"]),
    wgsl("WGSL has no image of signed 64-bit integers", &["OpTypeImage R64i"]),
    wgsl("WGSL has a specialized length only for a shared array", &["OpSpecConstantOp"]),
    wgsl("WGSL has no tessellation-", &["OpEntryPoint Tessellation*"]),
    glsl("OpenGL 4.5 has no task shaders", &["OpEntryPoint TaskEXT"]),
    glsl("OpenGL 4.5 has no mesh shaders", &["OpCapability MeshShadingEXT"]),
    glsl("GLSL reads a shadow texture only by comparing", &[DEPTHS, "OpImageFetch | OpImageGather | OpImageSampleImplicitLod | OpImageSampleExplicitLod"]),
    wgsl("WGSL has no built-in that reads a depth with", &[DEPTHS, "OpImageSample* Bias* | OpImageSample* Grad*"]),
    glsl("OpenGL 4.5 cannot index an array of buffers freely", &["OpVariable %_ptr_StorageBuffer__* | OpVariable %_ptr_Uniform__*"]),
    wgsl("WGSL has no array of uniform buffers", &["OpVariable %_ptr_Uniform__*"]),
    wgsl("WGSL has no array of buffers in a group with a uniform block", &["OpVariable %_ptr_StorageBuffer__*"]),
    wgsl("WGSL has no array of samplers in a group with a uniform block", &[DESCRIPTOR_ARRAY]),
    wgsl("WGSL has no storage image without a format", &["OpTypeImage 2 Unknown"]),
    glsl("OpenGL has no subpass inputs", &["OpTypeImage SubpassData"]),
    wgsl("WGSL has no subpass inputs", &["OpTypeImage SubpassData"]),
    glsl("OpenGL 4.5 has no `view-index`", &["BuiltIn ViewIndex"]),
    glsl("OpenGL 4.5 has no `shading-rate`", &["BuiltIn ShadingRateKHR"]),
    glsl("OpenGL 4.5 has no `primitive-shading-rate`", &["BuiltIn PrimitiveShadingRateKHR"]),
    wgsl("WGSL has no built-in `shading-rate`", &["BuiltIn ShadingRateKHR"]),
    wgsl("WGSL has no built-in `primitive-shading-rate`", &["BuiltIn PrimitiveShadingRateKHR"]),
    wgsl("WGSL has no built-in `base-", &["BuiltIn BaseVertex | BuiltIn BaseInstance"]),
    wgsl("WGSL has no built-in `viewport-index`", &["BuiltIn ViewportIndex"]),
    wgsl("WGSL has no built-in `cull-distance`", &["BuiltIn CullDistance"]),
    glsl("OpenGL has no ray tracing", &["OpCapability RayQueryKHR | OpCapability RayTracingKHR"]),
    wgsl("WGSL has no intersection shaders", &["OpEntryPoint IntersectionKHR"]),
    wgsl("WGSL has no callable shaders", &["OpEntryPoint CallableKHR"]),
    wgsl("WGSL's ray pipelines have no `call-shader`", &["OpExecuteCallableKHR"]),
    wgsl("WGSL's ray pipelines have no `ignore-hit`", &["OpIgnoreIntersectionKHR"]),
    wgsl("WGSL's ray pipelines have no `:hit-offset`", &["OpTraceRayKHR"]),
    wgsl("WGSL has no built-in `workgroup-count`", &["OpCapability MeshShadingEXT", "BuiltIn NumWorkgroups"]),
    wgsl("WGSL has no geometry shaders", &["OpEntryPoint Geometry"]),
    wgsl("WGSL has no `debug-format`", &[PRINTS]),
    wgsl("WGSL has no array of textures in a group with a uniform block", &[DESCRIPTOR_ARRAY]),
    wgsl("WGSL has no coherent access to an image", &["OpDecorate Coherent", "OpTypeImage 2"]),
    wgsl("WGSL has no loop that never ends, in a shader with a barrier", &["OpLoopMerge", "OpControlBarrier"]),
    wgsl("WGSL has no texture of the shape of", &[
        // After the dimension come: whether it has depths, is an array, is multisampled, and is for storage (2).
        "OpTypeImage Buffer | OpTypeImage 1D 1 0 0 1 | OpTypeImage 1D 1 0 1 | OpTypeImage 1D 1 0 2 \
         | OpTypeImage Cube 2 | OpTypeImage 2D 0 1 1 1 | OpTypeImage 2D 0 1 2 | declares :sampler1d-array",
    ]),
    wgsl("WGSL has no built-in `point-size`", &["BuiltIn PointSize"]),
    wgsl("WGSL has no built-in `point-coord`", &["BuiltIn PointCoord"]),
    wgsl("WGSL has no built-in `layer`", &["BuiltIn Layer"]),
    wgsl("WGSL has no built-in `sample-position`", &["BuiltIn SamplePosition"]),
    wgsl("WGSL has no built-in `helper-invocation", &["BuiltIn HelperInvocation | OpIsHelperInvocationEXT"]),
    wgsl("WGSL has no built-in `subgroup-invocation-id` in a workgroup of several rows", &["BuiltIn SubgroupLocalInvocationId"]),
    wgsl("WGSL has no built-in `subgroup-id` in a workgroup of several rows", &["BuiltIn SubgroupId"]),
    wgsl("WGSL cannot choose the size of subgroups", &[SUBGROUP_SIZE]),
    wgsl("WGSL has no `subgroup-barrier`", &["OpControlBarrier %uint_3"]),
    wgsl("WGSL has no `subgroup-reduce` with `:cluster`", &["ClusteredReduce"]),
    wgsl("WGSL's cooperative matrices have no", &[MATRICES]),
    wgsl("WGSL has no built-in `memory-barrier", &[FENCE]),
    wgsl("WGSL has no built-in `group-memory-barrier`", &[FENCE]),
    wgsl("WGSL has no built-in that samples a texture of integers", &["OpTypeImage %int | OpTypeImage %uint", "OpImageSample*"]),
    wgsl("WGSL has no built-in that samples a 1D texture with", &[
        "OpTypeImage 1D",
        "OpImageSample* Bias* | OpImageSample* Grad* | OpImageSample* ConstOffset | OpImageSample* Lod|ConstOffset",
    ]),
    wgsl("WGSL has no built-in that compares depths with", &["OpImageSampleDref* Bias* | OpImageSampleDref* Grad* | OpImageSampleDref* Lod*"]),
    wgsl("WGSL has no built-in that gives what a texel held before an atomic", &["OpImageTexelPointer"]),
    wgsl("WGSL has no built-in that tells the level", &["OpImageQueryLod"]),
    wgsl("WGSL has no built-in that interpolates an input at a chosen place", &["OpExtInst InterpolateAt*"]),
];

/// Whether `line` has the words of `pattern`, in their order.
fn has_words(line: &str, pattern: &str) -> bool {
    let mut words = line.split_whitespace();
    pattern.split_whitespace().all(|wanted| {
        words.any(|word| {
            wanted.strip_suffix('*').map_or(word == wanted, |prefix| word.starts_with(prefix))
        })
    })
}

/// Fails unless `error` is a listed refusal of `target`, and the Vulkan code from `translate` contains its cause.
/// `unused` is more text to search, for what SPIR-V leaves out: a hand-written module's text, or a program's resources.
pub(crate) fn expect_refusal(
    target: Target,
    error: &Error,
    options: Options,
    translate: Translate<'_>,
    unused: &str,
) -> Result<(), String> {
    let first = &error.diagnostics()[0];
    let is_named =
        |one: &&Refusal| one.target == target && first.message().starts_with(one.message);
    let refusal =
        REFUSALS.iter().find(is_named).filter(|_| first.kind() == DiagnosticKind::Unsupported);
    let refusal =
        refusal.ok_or_else(|| format!("{error}\nno such refusal of {target} is expected"))?;
    let modules = translate(options.target(Target::Vulkan).vulkan(VulkanVersion::V1_3))
        .map_err(|error| error.to_string())?;
    let mut text = unused.to_owned();
    for module in modules {
        text += &Module::from_words(&module.words)
            .map_err(|error| error.to_string())?
            .disassemble(Ids::Named);
    }
    let is_found = |cause: &str| {
        cause.split(" | ").any(|pattern| text.lines().any(|line| has_words(line, pattern)))
    };
    match refusal.cause.iter().find(|cause| !is_found(cause)) {
        Some(cause) => {
            Err(format!("{text}\n{error}\n{target} refuses too much: the program has no `{cause}`"))
        }
        None => Ok(()),
    }
}
