//! A program's reflection as JSON.

use clsl_types::{
    Binding, BindingKind, Block, Layout, Program, Resource, Stage, Stages, Struct, TextureShape,
    VertexInput, VertexLayout,
};
use serde_json::{Value, json};

/// It rises when a key goes or changes its meaning. New keys may come without that.
const FORMAT_VERSION: u32 = 1;

/// `code_file` names the file that holds a stage's code.
pub fn describe(program: &Program, code_file: impl Fn(Stage) -> String) -> Value {
    let shader = |stage: Stage| {
        json!({
            "stage": stage.name(),
            "name": program.shader_name(stage),
            "file": code_file(stage),
            "entry_point": "main",
        })
    };
    json!({
        "format_version": FORMAT_VERSION,
        "name": program.name(),
        "documentation": program.documentation(),
        "target": program.target().name(),
        "shaders": list(program.stages().iter(), shader),
        "workgroup_size": program.workgroup_size(),
        "patch_size": program.patch_size(),
        "features": list(program.features(), |feature| feature.name().into()),
        "vertex_inputs": list(program.vertex_inputs(), vertex_input),
        "vertex_buffers": list(program.vertex_layouts(), vertex_buffer),
        "blocks": list(program.blocks(), block),
        "resources": list(program.resources(), resource),
        "layouts": list(program.layout_entries(), |entries| list(entries, binding)),
        "structs": list(program.structs(), structure),
    })
}

fn list<T>(items: impl IntoIterator<Item = T>, describe: impl Fn(T) -> Value) -> Value {
    items.into_iter().map(describe).collect()
}

fn stages(stages: Stages) -> Value {
    list(stages.iter(), |stage| stage.name().into())
}

fn vertex_input(input: VertexInput<'_>) -> Value {
    json!({
        "name": input.name(),
        "type": input.ty().to_string(),
        "location": input.location(),
        "step": input.step().name(),
        "formats": list(input.formats(), |format| format.name().into()),
    })
}

fn vertex_buffer(layout: VertexLayout) -> Value {
    let attributes = list(layout.attributes(), |attribute| {
        json!({
            "location": attribute.location,
            "format": attribute.format.name(),
            "offset": attribute.offset,
        })
    });
    json!({ "stride": layout.stride(), "step": layout.step().name(), "attributes": attributes })
}

fn block(block: Block<'_>) -> Value {
    let layout = block.layout();
    let uniforms = list(block.uniforms(), |uniform| {
        json!({
            "name": uniform.name(),
            "type": uniform.ty().to_string(),
            "offset": uniform.offset(),
            "size": uniform.ty().size(layout),
            "stride": uniform.ty().stride(layout),
            "stages": stages(uniform.stages()),
            "default": uniform.default_value(),
            "documentation": uniform.documentation(),
            "metadata": uniform.metadata(),
        })
    });
    json!({
        "group": block.group().name(),
        "set": block.group().set(),
        "binding": block.binding().map(Binding::number),
        "size": block.size(),
        "uniforms": uniforms,
    })
}

fn resource(resource: Resource<'_>) -> Value {
    let mut value = binding(resource.binding());
    value["name"] = resource.name().into();
    value["type"] = resource.ty().to_string().into();
    value["group"] = resource.group().name().into();
    value["documentation"] = resource.documentation().into();
    if let BindingKind::StorageBuffer(_) = resource.kind() {
        value["size"] = resource.ty().size(Layout::Std430).into();
        value["stride"] = resource.ty().stride(Layout::Std430).into();
    }
    value
}

fn binding(binding: Binding) -> Value {
    let mut value = match binding.kind() {
        BindingKind::StorageBuffer(access) => {
            json!({ "kind": "storage-buffer", "access": access.name() })
        }
        BindingKind::Texture(of) => json!({ "kind": "texture", "shape": shape(of) }),
        BindingKind::Image(of, format, access) => json!({
            "kind": "image",
            "shape": shape(of),
            "format": format.name(),
            "access": access.name(),
        }),
        _ => json!({ "kind": "uniform-block" }),
    };
    value["set"] = binding.group().into();
    value["binding"] = binding.number().into();
    value["stages"] = stages(binding.stages());
    value
}

fn shape(shape: TextureShape) -> Value {
    json!({
        "dimension": shape.dimension.name(),
        "kind": shape.kind.name(),
        "arrayed": shape.arrayed,
        "multisampled": shape.multisampled,
        "shadow": shape.shadow,
    })
}

fn structure(definition: Struct<'_>) -> Value {
    fn by_layout(measure: impl Fn(Layout) -> Value) -> Value {
        json!({ "std140": measure(Layout::Std140), "std430": measure(Layout::Std430) })
    }
    let slots = list(definition.slots(), |slot| {
        json!({
            "name": slot.name(),
            "type": slot.ty().to_string(),
            "offset": by_layout(|layout| slot.offset(layout).into()),
            "stride": by_layout(|layout| slot.ty().stride(layout).into()),
        })
    });
    json!({
        "name": definition.name(),
        "documentation": definition.documentation(),
        "size": by_layout(|layout| definition.size(layout).into()),
        "slots": slots,
    })
}
