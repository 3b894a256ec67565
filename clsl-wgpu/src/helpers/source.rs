//! A program's WGSL, as this version of wgpu takes it.

use alloc::borrow::Cow;

use clsl_types::{Program, Target};

use super::{LACKS, VERSION, wgpu};

/// wgpu 29 supports arrays of descriptors without this directive, and rejects the directive.
const ENABLE_ARRAYS: &str = "enable wgpu_binding_array;\n";

/// The WGSL of all the stages, for a framework that makes the module itself. In a build for the web, it is
/// [`browser_source`](Program::browser_source).
///
/// # Panics
///
/// If `program` has no WGSL: it is for another target, or was read from its reflection alone. Also if it
/// needs a feature that this version of wgpu lacks, as 29 lacks 16-bit integers.
#[track_caller]
pub fn wgsl(program: &Program) -> Cow<'_, str> {
    let name = program.name();
    let source = match cfg!(all(target_family = "wasm", target_os = "unknown")) {
        true => program.browser_source(),
        false => program.stages().iter().find_map(|stage| program.source(stage)).map(Into::into),
    };
    let Some(source) = source.filter(|_| program.target() == Target::WebGpu) else {
        panic!("this `{name}` has no WGSL: use `#![target(webgpu)]` and its `webgpu::PROGRAM`")
    };
    if let Some(feature) = program.features().iter().find(|one| LACKS.contains(one)) {
        panic!(
            "`{name}` needs the feature {feature}, which the WGSL of wgpu {VERSION} lacks: use a later wgpu"
        )
    }
    match VERSION < 30 && source.contains(ENABLE_ARRAYS) {
        true => source.replace(ENABLE_ARRAYS, "").into(),
        false => source,
    }
}

/// The argument of `create_shader_module`, whose text is [`wgsl`]. The module has all the stages, each at its
/// [`entry_point`](Program::entry_point).
///
/// # Panics
///
/// As [`wgsl`] does.
#[track_caller]
pub fn shader_module(program: &Program) -> wgpu::ShaderModuleDescriptor<'_> {
    wgpu::ShaderModuleDescriptor {
        label: Some(program.name()),
        source: wgpu::ShaderSource::Wgsl(wgsl(program)),
    }
}
