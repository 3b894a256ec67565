//! One whole compilation by each compiler, from text to words, with nothing cached between compilations.

use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::Result;
use crate::shaderc::Shaderc;
use crate::workloads::Workload;

/// Compiles with clsl. Names are stripped from the module, as they are for naga.
pub fn clsl(workload: &Workload) -> Result<clsl_types::Program> {
    let mut library = clsl_core::Library::new();
    library.load(workload.name, workload.clsl)?;
    Ok(library
        .compile(workload.name, clsl_core::Options::new(clsl_core::Target::Vulkan).strip(true))?)
}

/// Asks naga for the guards that clsl gives, and for no other work.
pub fn naga(workload: &Workload) -> Result<Vec<u32>> {
    let module = naga::front::wgsl::parse_str(workload.wgsl)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    let guard = BoundsCheckPolicy::ReadZeroSkipWrite;
    let options = spv::Options {
        lang_version: (1, 6),
        flags: spv::WriterFlags::empty(),
        bounds_check_policies: BoundsCheckPolicies {
            index: guard,
            buffer: guard,
            image_load: guard,
            binding_array: guard,
        },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Native,
        force_loop_bounding: false,
        ..spv::Options::default()
    };
    Ok(spv::write_vec(&module, &info, &options, None)?)
}

/// Compiles with glslang. The compiler object is reused, as in an engine, so glslang builds its built-ins only once.
pub fn glslang(shaderc: &Shaderc, workload: &Workload, optimize: bool) -> Result<Vec<Vec<u32>>> {
    workload.glsl.iter().map(|&(stage, source)| shaderc.compile(stage, source, optimize)).collect()
}
