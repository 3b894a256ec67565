//! Describes the pipeline that `web/picture/webgpu.js` makes for a shader.

use clsl_types::{Access, Binding, BindingKind, Program, Stage};
use serde::Serialize;
use serde_json::{Value, json};

use super::inputs::Inputs;
use super::turns;
use crate::Result;

/// A bound resource. Each variant is named after the member of `GPUBindGroupLayoutEntry` that describes it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Bound<'a> {
    Buffer {
        #[serde(rename = "type")]
        kind: BufferKind,
        size: usize,
    },
    Texture {
        name: &'a str,
    },
    Sampler {},
}

/// WebGPU's `GPUBufferBindingType`.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
enum BufferKind {
    Uniform,
    Storage,
    ReadOnlyStorage,
}

/// Describes the pipeline for `program`. The entries list the buffers in the order of [`Inputs::buffers`].
pub fn pipeline(program: &Program) -> Result<Value> {
    let (inputs, mut entries) = (Inputs::of(program)?, Vec::new());
    let mut bind =
        |binding: Binding, number: u32, bound| entries.push((binding.group(), number, bound));
    for buffer in &inputs.buffers {
        let binding = buffer.binding().ok_or("A browser has no push constants.")?;
        let kind = match binding.kind() {
            BindingKind::StorageBuffer(Access::Read) => BufferKind::ReadOnlyStorage,
            BindingKind::StorageBuffer(_) => BufferKind::Storage,
            _ => BufferKind::Uniform,
        };
        bind(binding, binding.number(), Bound::Buffer { kind, size: buffer.size });
    }
    for texture in &inputs.textures {
        let binding = texture.binding();
        bind(binding, binding.number(), Bound::Texture { name: texture.name() });
    }
    let separate = inputs.samplers.iter().map(|one| (one.binding(), one.binding().number()));
    for (binding, number) in program.sampler_bindings().chain(separate) {
        bind(binding, number, Bound::Sampler {});
    }
    let in_first_group = entries.iter().filter(|(group, ..)| *group == 0);
    let alarm = in_first_group.map(|(_, number, _)| number.saturating_add(1)).max().unwrap_or(0);
    Ok(json!({
        "code": turns::limit(program.source(Stage::Fragment).unwrap_or_default(), alarm),
        "entryPoint": program.entry_point(Stage::Fragment),
        "entries": entries,
        "alarm": alarm,
    }))
}
