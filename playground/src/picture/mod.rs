//! Draws a fragment shader on its own over a whole picture, as `clsl render` does.

mod control;
mod inputs;
mod turns;
mod webgpu;

use std::collections::HashMap;

use clsl_runtime::{
    DefinitionKind, Filter, Library, Resources, Sampler, Target, Texture, Wrap, cpu,
};
use clsl_types::{ImageFormat, Program, Stage};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Result;
use control::Control;
use inputs::{Inputs, Owner, Supplied};

const FORMAT: ImageFormat = ImageFormat::Rgba8Unorm;

/// The maximum number of steps that the evaluator may take for a square of four pixels.
const FUEL: u64 = 10_000_000;

/// The maximum number of controls that are shown. Any further uniforms keep their initial values.
const MOST_CONTROLS: usize = 256;

/// What the uniforms hold for one picture.
#[derive(Deserialize)]
pub struct Frame {
    size: [u32; 2],
    time: f64,
    mouse: [f64; 2],
    /// The numbers of each control that has been set, by its name.
    values: HashMap<String, Vec<f64>>,
    /// The name and the size of each texture. Their texels are attached to the request, in this order.
    textures: Vec<(String, [u32; 2])>,
}

/// The names of the shaders that can be drawn, in the order of their definitions.
pub fn drawable(library: &Library) -> Vec<String> {
    let fits = |(kind, name): &(_, &str)| {
        *kind == DefinitionKind::Shader && library.picture_channels(name, FORMAT).is_ok()
    };
    library.definitions().filter(fits).map(|(_, name)| name.to_owned()).collect()
}

fn alone(library: &Library, shader: &str, target: Target) -> Result<Program> {
    Ok(library.compile_stages(&[(Stage::Fragment, shader)], target)?)
}

/// The controls of a shader's uniforms.
pub fn controls(library: &Library, shader: &str) -> Result<Vec<Control>> {
    Ok(Inputs::of(&alone(library, shader, Target::Vulkan)?)?.controls().collect())
}

/// Describes what the page shows around the picture of the shader `wanted`. The default is the last shader that can be
/// drawn.
pub fn describe(library: &Library, wanted: Option<&str>) -> Value {
    let shaders = drawable(library);
    let chosen = shaders.iter().find(|name| Some(&***name) == wanted).or(shaders.last());
    let scene = chosen.ok_or_else(|| why_none(library).into()).and_then(|one| scene(library, one));
    match scene {
        Ok(scene) => json!({ "shaders": shaders, "shader": chosen, "scene": scene }),
        Err(why) => json!({ "shaders": shaders, "shader": chosen, "obstacle": why.to_string() }),
    }
}

fn scene(library: &Library, shader: &str) -> Result<Value> {
    let program = alone(library, shader, Target::Vulkan)?;
    let inputs = Inputs::of(&program)?;
    Ok(json!({
        "controls": inputs.controls().take(MOST_CONTROLS).collect::<Vec<_>>(),
        "textures": inputs.textures.iter().map(|one| one.name()).collect::<Vec<_>>(),
        "usesTime": inputs.uses(Supplied::Time),
        "usesMouse": inputs.uses(Supplied::Mouse),
        "usesShape": inputs.uses(Supplied::Size) || inputs.uses(Supplied::Aspect),
    }))
}

/// Says why no shader can be drawn.
fn why_none(library: &Library) -> String {
    let refusal = |name: &String| match library.compile(name, Target::Vulkan) {
        Ok(program) => {
            library.picture_channels(program.shader_name(Stage::Fragment)?, FORMAT).err()
        }
        Err(error) => Some(error),
    };
    match library.programs().iter().find_map(refusal) {
        Some(error) => error.to_string(),
        None => "There is no fragment shader to draw.".to_owned(),
    }
}

/// A shader that is being drawn. It is compiled for each device when that device first draws it.
pub struct Scene {
    shader: String,
    for_webgpu: Option<Program>,
    /// The program for the CPU, and the number of channels that it outputs.
    for_cpu: Option<(cpu::Program, usize)>,
}

impl Scene {
    pub fn new(shader: &str) -> Self {
        Self { shader: shader.to_owned(), for_webgpu: None, for_cpu: None }
    }

    fn for_webgpu(&mut self, library: &Library) -> Result<&Program> {
        let program = match self.for_webgpu.take() {
            Some(program) => program,
            None => alone(library, &self.shader, Target::WebGpu)?,
        };
        Ok(self.for_webgpu.insert(program))
    }

    /// The code and the bindings of a WebGPU pipeline.
    pub fn pipeline(&mut self, library: &Library) -> Result<Value> {
        if library.picture_channels(&self.shader, FORMAT)? < 4 {
            return Err("WebGPU needs four channels for this picture: give a `:vec4`.".into());
        }
        webgpu::pipeline(self.for_webgpu(library)?)
    }

    /// The contents of that pipeline's buffers, one after another.
    pub fn buffers(&mut self, library: &Library, frame: &Frame) -> Result<Vec<u8>> {
        let inputs = Inputs::of(self.for_webgpu(library)?)?;
        Ok(inputs.buffers.iter().flat_map(|buffer| buffer.bytes(frame)).collect())
    }

    /// Shades a picture on the CPU, and returns its pixels with opaque alpha. `texels` holds the frame's textures.
    pub fn shade(&mut self, library: &Library, frame: &Frame, texels: &[u8]) -> Result<Vec<u8>> {
        let ready = match self.for_cpu.take() {
            Some(ready) => ready,
            None => (
                cpu::Program::new(library, &self.shader)?.fuel(FUEL),
                library.picture_channels(&self.shader, FORMAT)?,
            ),
        };
        let (program, channels) = self.for_cpu.insert(ready);
        let mut resources = resources(&Inputs::of(program.compiled())?, frame, texels)?;
        let [width, height] = frame.size;
        let picture = program.shade(&mut resources, &cpu::Picture::new(width, height))?;
        let (mut pixels, kept) = (picture.texels::<[u8; 4]>(), (*channels).min(3));
        pixels.iter_mut().for_each(|pixel| pixel[kept..].copy_from_slice(&[0, 0, 0, 255][kept..]));
        Ok(pixels.into_flattened())
    }
}

fn resources(inputs: &Inputs<'_>, frame: &Frame, mut texels: &[u8]) -> Result<Resources> {
    let sampler = Sampler::new().filter(Filter::Linear).wrap(Wrap::Repeat);
    let mut resources = Resources::new();
    for buffer in &inputs.buffers {
        resources = match buffer.owner {
            Owner::Block(block) => {
                resources.block_bytes(block.group().name(), &buffer.bytes(frame))
            }
            Owner::Resource(resource) => resources.buffer(resource.name(), &buffer.bytes(frame)),
        };
    }
    for (name, [width, height]) in &frame.textures {
        let texture = Texture::new(FORMAT, [*width, *height, 1]).with_sampler(sampler);
        let own = texels.split_off(..4 * texture.texel_count()).ok_or("texels are missing")?;
        resources = resources.texture(name, texture.with_texels(own));
    }
    Ok(inputs.samplers.iter().fold(resources, |all, one| all.sampler(one.name(), sampler)))
}
