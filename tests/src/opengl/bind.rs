//! Uploads a program's resources to the binding points that its reflection gives, and reads them back.

use clsl::{BindingKind, Dimension, Program, TextureShape};
use clsl_runtime::__private::host;
use clsl_runtime::{Filter, Resources, Sampler, Texture, Wrap};

use super::context::call;
use super::formats;

const UNIFORM_BUFFER: u32 = 0x8A11;
const STORAGE_BUFFER: u32 = 0x90D2;
const READ_WRITE: u32 = 0x88BA;

pub fn buffer(bytes: &[u8]) -> u32 {
    let mut name = 0u32;
    call!(glCreateBuffers(1, &raw mut name));
    call!(glNamedBufferStorage(name, bytes.len(), bytes.as_ptr(), 0));
    name
}

fn read_buffer(name: u32, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    call!(glGetNamedBufferSubData(name, 0usize, size, bytes.as_mut_ptr()));
    bytes
}

pub fn read_texture(name: u32, texture: &Texture) -> Vec<u8> {
    let (mut bytes, [_, channels, ty]) = (texture.texels::<u8>(), formats::image(texture.format()));
    call!(glGetTextureImage(name, 0, channels, ty, bytes.len() as i32, bytes.as_mut_ptr()));
    bytes
}

/// Creates a texture. Returns its OpenGL name and, for a buffer texture, the name of its buffer.
fn texture(shape: TextureShape, texture: &Texture) -> (u32, Option<u32>) {
    assert!(!shape.multisampled, "only a draw can fill a multisampled texture");
    let [sized, channels, ty] =
        if shape.shadow { formats::DEPTHS } else { formats::image(texture.format()) };
    let (texels, mut name) = (host::texels(texture), 0u32);
    call!(glCreateTextures(formats::target(shape), 1, &raw mut name));
    let (levels, layers, [width, height, depth]) =
        (texels.levels.len() as u32, texels.layers, texture.size());
    match (shape.dimension, shape.arrayed) {
        (Dimension::Buffer, _) => {
            let buffer = buffer(&texels.bytes);
            call!(glTextureBuffer(name, sized, buffer));
            return (name, Some(buffer));
        }
        (Dimension::One, false) => call!(glTextureStorage1D(name, levels, sized, width)),
        (Dimension::One, true) => call!(glTextureStorage2D(name, levels, sized, width, layers)),
        (Dimension::Two | Dimension::Cube, false) => {
            call!(glTextureStorage2D(name, levels, sized, width, height))
        }
        _ => call!(glTextureStorage3D(name, levels, sized, width, height, depth * layers)),
    }
    let mut rest = &texels.bytes[..];
    for (level, &([width, height, depth], size)) in (0..).zip(&texels.levels) {
        let bytes = rest.split_off(..size).expect("each level has its bytes").as_ptr();
        match (shape.dimension, shape.arrayed) {
            (Dimension::One, false) => {
                call!(glTextureSubImage1D(name, level, 0, width, channels, ty, bytes))
            }
            (Dimension::One, true) | (Dimension::Two, false) => {
                call!(glTextureSubImage2D(
                    name,
                    level,
                    0,
                    0,
                    width,
                    height * layers,
                    channels,
                    ty,
                    bytes
                ))
            }
            _ => call!(glTextureSubImage3D(
                name,
                level,
                0,
                0,
                0,
                width,
                height,
                depth * layers,
                channels,
                ty,
                bytes
            )),
        }
    }
    (name, None)
}

fn sampler(sampler: Sampler, compares: bool) -> u32 {
    let ((filter, level_filter, wrap, compare), mut name) = (host::settings(sampler), 0u32);
    let [within, between] = [filter, level_filter].map(|one| u32::from(one == Filter::Linear));
    let wrap = match wrap {
        Wrap::Repeat => 0x2901,
        Wrap::Mirror => 0x8370,
        _ => 0x812F,
    };
    call!(glCreateSamplers(1, &raw mut name));
    let filters = [(0x2800, 0x2600 + within), (0x2801, 0x2700 + within + 2 * between)];
    let comparing =
        [(0x884C, if compares { 0x884E } else { 0 }), (0x884D, formats::comparison(compare))];
    for (key, value) in [0x2802u32, 0x2803, 0x8072]
        .map(|axis| (axis, wrap))
        .into_iter()
        .chain(filters)
        .chain(comparing)
    {
        call!(glSamplerParameteri(name, key, value));
    }
    name
}

/// Binds everything, calls `run`, and then stores the program's writes in `resources`.
pub fn around<T>(program: &Program, resources: &mut Resources, run: impl FnOnce() -> T) -> T {
    for block in program.blocks() {
        let name = buffer(&host::block(resources, program, block).unwrap());
        let (kind, point) = match block.binding() {
            Some(binding) => (UNIFORM_BUFFER, program.binding_point(binding)),
            None => (STORAGE_BUFFER, program.push_binding_point()),
        };
        call!(glBindBufferBase(kind, point.expect("a block has a point"), name));
    }
    type Reader = Box<dyn Fn() -> Vec<u8>>;
    let mut readers: Vec<(_, Reader)> = Vec::new();
    for resource in program.resources() {
        let Some(point) = program.binding_point(resource.binding()) else { continue };
        match resource.kind() {
            BindingKind::Texture(shape) | BindingKind::SeparateTexture(shape) => {
                let given = host::textures(resources, program, resource, shape).unwrap()[0];
                let apart = resource
                    .sampler()
                    .map(|one| host::samplers(resources, program, one).unwrap()[0]);
                call!(glBindTextureUnit(point, texture(shape, given).0));
                call!(glBindSampler(
                    point,
                    sampler(apart.unwrap_or(host::texels(given).sampler), shape.shadow)
                ));
            }
            BindingKind::Image(shape, ..) | BindingKind::UnformattedImage(shape, _) => {
                let given = host::textures(resources, program, resource, shape).unwrap()[0].clone();
                let (name, buffer) = texture(shape, &given);
                call!(glBindImageTexture(
                    point,
                    name,
                    0,
                    1u8,
                    0,
                    READ_WRITE,
                    formats::image(given.format())[0]
                ));
                let read = move || match buffer {
                    Some(buffer) => read_buffer(buffer, given.texels::<u8>().len()),
                    None => read_texture(name, &given),
                };
                readers.push((resource, Box::new(read)));
            }
            _ => {
                let bytes = host::buffers(resources, program, resource).unwrap()[0];
                let (name, size) = (buffer(bytes), bytes.len());
                let is_uniform = resource.kind() == BindingKind::UniformBlock;
                call!(glBindBufferBase(
                    if is_uniform { UNIFORM_BUFFER } else { STORAGE_BUFFER },
                    point,
                    name
                ));
                readers.push((resource, Box::new(move || read_buffer(name, size))));
            }
        }
    }
    let result = run();
    call!(glMemoryBarrier(u32::MAX));
    readers.into_iter().for_each(|(resource, read)| host::store(resources, resource, 0, read()));
    result
}
