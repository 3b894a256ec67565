//! Runs a program in OpenGL 4.5, with the state that the manual asks for.
// Every call is made with a current context, and each pointer is valid for the size that the call gives.
#![allow(unsafe_code)]

mod bind;
mod context;
mod formats;

use std::ptr::{null, null_mut};

use clsl::{Program, SampleKind, Stage, Step, VertexLayout};
use clsl_runtime::__private::host::{self, DrawParts};
use clsl_runtime::vulkan::{Cull, Draw, Topology};
use clsl_runtime::{Compare, Resources, Texture};
use context::{Context, call, string};

/// The vertex shader for a program that has none. It covers the whole picture, like the Vulkan runner's.
const WHOLE_PICTURE: &str = "#version 450
layout(location = 0) out vec2 corner;
void main() {
    corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}";

fn start(program: &Program, resources: &Resources) -> Context {
    const SEAMLESS_CUBES: u32 = 0x884F;
    const ALIGNMENTS: [u32; 2] = [0x0CF5, 0x0D05];
    let context = Context::new();
    call!(glEnable(SEAMLESS_CUBES));
    ALIGNMENTS.into_iter().for_each(|key| call!(glPixelStorei(key, 1)));
    let (name, values) =
        (call!(glCreateProgram() -> u32), host::specialized(resources, program).unwrap());
    let own = |stage| (stage, program.specialized_glsl(stage, &values).expect("it is for OpenGL"));
    let mut sources: Vec<_> = program.stages().iter().map(own).collect();
    if sources[0].0 == Stage::Fragment {
        sources.push((Stage::Vertex, WHOLE_PICTURE.into()));
    }
    let (mut log, mut logs, mut is_linked) = ([0u8; 4096], String::new(), 0);
    for (stage, source) in &sources {
        let kind: u32 = match stage {
            Stage::Vertex => 0x8B31,
            Stage::TessellationControl => 0x8E88,
            Stage::TessellationEvaluation => 0x8E87,
            Stage::Geometry => 0x8DD9,
            Stage::Fragment => 0x8B30,
            Stage::Compute => 0x91B9,
            _ => panic!("OpenGL has no {stage} stage"),
        };
        let (shader, text, length) =
            (call!(glCreateShader(kind) -> u32), source.as_ptr(), source.len() as i32);
        call!(glShaderSource(shader, 1, &raw const text, &raw const length));
        call!(glCompileShader(shader));
        call!(glGetShaderInfoLog(shader, log.len() as i32, null_mut::<i32>(), log.as_mut_ptr()));
        call!(glAttachShader(name, shader));
        logs += &format!("{source}\n{}\n", string(&log));
    }
    const LINK_STATUS: u32 = 0x8B82;
    call!(glLinkProgram(name));
    call!(glGetProgramiv(name, LINK_STATUS, &raw mut is_linked));
    call!(glGetProgramInfoLog(name, log.len() as i32, null_mut::<i32>(), log.as_mut_ptr()));
    assert!(is_linked != 0, "{logs}{}", string(&log));
    call!(glUseProgram(name));
    context
}

#[track_caller]
pub(crate) fn dispatch(program: &Program, resources: &mut Resources, [x, y, z]: [u32; 3]) {
    let context = start(program, resources);
    bind::around(program, resources, || call!(glDispatchCompute(x, y, z)));
    context.check();
}

#[track_caller]
pub(crate) fn draw(program: &Program, resources: &mut Resources, draw: &Draw) -> Vec<Texture> {
    let (context, draw) = (start(program, resources), host::draw_parts(draw, program).unwrap());
    assert_eq!(draw.samples, 1, "this runner draws one sample for each pixel");
    follow_conventions(program);
    let (targets, [width, height]) = (attach(&draw), draw.size);
    feed(&draw.buffers, draw.indices);
    let column = width as f32 / draw.viewports as f32;
    for index in 0..draw.viewports {
        call!(glViewportIndexedf(index, index as f32 * column, 0f32, column, height as f32));
    }
    // Blend as the Vulkan runner does: the source factor is one, and the destination factor is the second source.
    if program.source(Stage::Fragment).is_some_and(|text| text.contains("index = 1) out")) {
        call!(glEnable(0x0BE2));
        call!(glBlendFunc(1, 0x88F9));
    }
    if draw.cull != Cull::Nothing {
        call!(glEnable(0x0B44));
        call!(glCullFace(0x0404 + u32::from(draw.cull == Cull::Back)));
    }
    let mode: u32 = match (program.patch_size(), draw.topology) {
        (Some(size), _) => {
            call!(glPatchParameteri(0x8E72, size));
            14
        }
        (_, Topology::Points) => 0,
        (_, Topology::Lines) => 1,
        (_, Topology::LineStrip) => 3,
        (_, Topology::TriangleStrip) => 5,
        (_, Topology::LinesAdjacency) => 10,
        (_, Topology::TrianglesAdjacency) => 12,
        _ => 4,
    };
    let (first, instances) = (draw.instances.start, draw.instances.len() as u32);
    let (start, count) = (draw.vertices.start, draw.vertices.len() as u32);
    bind::around(program, resources, || match draw.indices.map(|all| all.len() as u32) {
        Some(count) => call!(glDrawElementsInstancedBaseInstance(
            mode,
            count,
            0x1405,
            null::<u8>(),
            instances,
            first
        )),
        None => call!(glDrawArraysInstancedBaseInstance(mode, start, count, instances, first)),
    });
    let read = |(name, format): (u32, &_)| {
        let picture = Texture::new(*format, [width, height, 1]);
        let bytes = bind::read_texture(name, &picture);
        picture.with_texels(&bytes)
    };
    let pictures = targets.into_iter().zip(draw.targets).map(read).collect();
    context.check();
    pictures
}

fn follow_conventions(program: &Program) {
    const LOWER_LEFT: u32 = 0x8CA1;
    const ZERO_TO_ONE: u32 = 0x935F;
    const CW: u32 = 0x0900;
    const FIRST_VERTEX_CONVENTION: u32 = 0x8E4D;
    const POINT_SPRITE_COORD_ORIGIN: u32 = 0x8CA0;
    const PROGRAM_POINT_SIZE: u32 = 0x8642;
    const CLIP_DISTANCE0: u32 = 0x3000;
    call!(glClipControl(LOWER_LEFT, ZERO_TO_ONE));
    call!(glFrontFace(CW));
    call!(glProvokingVertex(FIRST_VERTEX_CONVENTION));
    call!(glPointParameteri(POINT_SPRITE_COORD_ORIGIN, LOWER_LEFT));
    call!(glEnable(PROGRAM_POINT_SIZE));
    for distance in 0..clip_distances(program).unwrap_or(0) {
        call!(glEnable(CLIP_DISTANCE0 + distance));
    }
}

/// The number of clip distances that the last stage before the fragment shader declares.
fn clip_distances(program: &Program) -> Option<u32> {
    let stage = program.stages().iter().filter(|stage| *stage != Stage::Fragment).last()?;
    let (_, after) = program.source(stage)?.split_once("out float gl_ClipDistance[")?;
    after.split_once(']')?.0.parse().ok()
}

/// Binds a cleared framebuffer, and returns the OpenGL names of its color textures.
fn attach(draw: &DrawParts<'_>) -> Vec<u32> {
    const COLOR: u32 = 0x1800;
    let (mut frame, [width, height]) = (0u32, draw.size);
    call!(glCreateFramebuffers(1, &raw mut frame));
    call!(glBindFramebuffer(0x8D40, frame));
    let picture = |attachment: u32, sized: u32| {
        let mut name = 0u32;
        call!(glCreateTextures(formats::TEXTURE_2D, 1, &raw mut name));
        call!(glTextureStorage2D(name, 1, sized, width, height));
        call!(glNamedFramebufferTexture(frame, attachment, name, 0));
        name
    };
    let attachments: Vec<u32> = (0x8CE0..).take(draw.targets.len()).collect();
    let names = attachments
        .iter()
        .zip(draw.targets)
        .map(|(at, format)| picture(*at, formats::image(*format)[0]))
        .collect();
    call!(glDrawBuffers(attachments.len() as i32, attachments.as_ptr()));
    let whole = draw.clear.map(|channel| channel as i32);
    for (index, format) in (0..).zip(draw.targets) {
        match format.kind() {
            SampleKind::Float => call!(glClearBufferfv(COLOR, index, draw.clear.as_ptr())),
            SampleKind::Int => call!(glClearBufferiv(COLOR, index, whole.as_ptr())),
            SampleKind::Uint => call!(glClearBufferuiv(COLOR, index, whole.as_ptr())),
        }
    }
    if let Some(compare) = draw.depth_test {
        let far = f32::from(!matches!(compare, Compare::Greater | Compare::GreaterOrEqual));
        picture(0x8D00, formats::DEPTHS[0]);
        call!(glClearBufferfv(COLOR + 1, 0, &raw const far));
        call!(glEnable(0x0B71));
        call!(glDepthFunc(formats::comparison(compare)));
    }
    names
}

fn feed(buffers: &[(VertexLayout, &[u8])], indices: Option<&[u32]>) {
    let mut array = 0u32;
    call!(glCreateVertexArrays(1, &raw mut array));
    call!(glBindVertexArray(array));
    for (slot, (layout, bytes)) in (0..).zip(buffers) {
        call!(glBindVertexBuffer(slot, bind::buffer(bytes), 0usize, layout.stride()));
        call!(glVertexBindingDivisor(slot, u32::from(layout.step() == Step::Instance)));
        for one in layout.attributes() {
            let (at, channels, ty) =
                (one.location, one.format.channels(), formats::attribute(one.format));
            match one.format.kind() {
                SampleKind::Float => call!(glVertexAttribFormat(at, channels, ty, 1u8, one.offset)),
                _ => call!(glVertexAttribIFormat(at, channels, ty, one.offset)),
            }
            call!(glVertexAttribBinding(at, slot));
            call!(glEnableVertexAttribArray(at));
        }
    }
    if let Some(indices) = indices {
        call!(glVertexArrayElementBuffer(array, bind::buffer(clsl::bytemuck::cast_slice(indices))));
    }
}

/// The driver reports this single extension for all the GLSL extensions whose names start with it.
const SUBGROUPS: &str = "GL_KHR_shader_subgroup";

/// Whether the driver has an extension.
pub fn opengl_has(extension: &str) -> bool {
    static ALL: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
        const EXTENSIONS: u32 = 0x1F03;
        const EXTENSION_COUNT: u32 = 0x821D;
        let (_context, mut count) = (Context::new(), 0i32);
        call!(glGetIntegerv(EXTENSION_COUNT, &raw mut count));
        let name = |index: i32| {
            let name = call!(glGetStringi(EXTENSIONS, index) -> *const std::ffi::c_char);
            // SAFETY: the driver gives a string for each index below the count.
            unsafe { std::ffi::CStr::from_ptr(name) }.to_string_lossy().into_owned()
        };
        (0..count).map(name).collect()
    });
    ALL.iter().any(|name| name == extension)
}

/// Whether the driver has every extension that the program's GLSL requires, and at least one of any that it only
/// enables.
pub fn has_extensions_of(program: &Program) -> bool {
    let lines =
        program.stages().iter().flat_map(|stage| program.source(stage)).flat_map(str::lines);
    let named = lines.filter_map(|line| line.strip_prefix("#extension ")?.split_once(" : "));
    // If the GLSL only enables this extension, it also works on a driver that lacks the extension.
    let named = named.filter(|one| *one != ("GL_NV_gpu_shader5", "enable"));
    let (required, enabled): (Vec<_>, Vec<_>) =
        named.partition(|(_, behaviour)| *behaviour == "require");
    let is_offered = |(name, _): &(&str, &str)| {
        opengl_has(if name.starts_with(SUBGROUPS) { SUBGROUPS } else { name })
    };
    required.iter().all(is_offered) && (enabled.is_empty() || enabled.iter().any(is_offered))
}
