//! Checks GLSL for OpenGL with glslang.
//!
//! glslang's command spends a seventh of a second on its own built-ins each time it starts, so its library is used
//! instead when that is available.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::sync::LazyLock;

use clsl::Stage;
use libloading::{Library, library_filename};

use crate::tools;

type Handle = *mut c_void;

/// `glslang_input_t`.
#[repr(C)]
struct Input {
    language: c_int,
    stage: c_int,
    client_and_target: [c_int; 4],
    code: *const c_char,
    default_version: c_int,
    default_profile: c_int,
    flags: [c_int; 3],
    resource: Handle,
    callbacks: [usize; 4],
}

const GLSL: c_int = 1;
const NO_PROFILE: c_int = 1;

/// glslang, and the library that has its default limits.
static LIBRARIES: LazyLock<Option<[Library; 2]>> = LazyLock::new(|| {
    // SAFETY: the libraries' initialisers require nothing of the program that loads them.
    let open = |name| unsafe { Library::new(library_filename(name)) }.ok();
    let both = [open("glslang")?, open("glslang-default-resource-limits")?];
    // SAFETY: this type matches the function's declaration in glslang_c_interface.h.
    let start = unsafe { both[0].get::<extern "C" fn() -> c_int>(b"glslang_initialize_process") };
    (start.ok()?() != 0).then_some(both)
});

/// What is wrong with a stage's text, if anything.
pub(crate) fn check(stage: Stage, source: &str) -> Result<(), String> {
    let (number, extension) = match stage {
        Stage::Vertex => (0, "vert"),
        Stage::TessellationControl => (1, "tesc"),
        Stage::TessellationEvaluation => (2, "tese"),
        Stage::Geometry => (3, "geom"),
        Stage::Fragment => (4, "frag"),
        Stage::Compute => (5, "comp"),
        _ => panic!("GLSL has no {stage} stage"),
    };
    let Some(libraries) = &*LIBRARIES else {
        return tools::run("glslang", &["--stdin", "-S", extension], source.as_bytes()).map(drop);
    };
    let code = CString::new(source).expect("a source should hold no NUL");
    parse(libraries, number, &code).expect("glslang should have its C interface")
}

fn parse(
    [glslang, limits]: &[Library; 2],
    stage: c_int,
    code: &CStr,
) -> Result<Result<(), String>, libloading::Error> {
    type Step = extern "C" fn(Handle, &Input) -> c_int;
    // SAFETY: each type matches the function's declaration, and the shader is used only while it and its input are
    // alive.
    unsafe {
        let input = Input {
            language: GLSL,
            stage,
            client_and_target: [0; 4],
            code: code.as_ptr(),
            default_version: 100,
            default_profile: NO_PROFILE,
            flags: [0; 3],
            resource: limits.get::<extern "C" fn() -> Handle>(b"glslang_default_resource")?(),
            callbacks: [0; 4],
        };
        let shader =
            glslang.get::<extern "C" fn(&Input) -> Handle>(b"glslang_shader_create")?(&input);
        let is_valid = glslang.get::<Step>(b"glslang_shader_preprocess")?(shader, &input) != 0
            && glslang.get::<Step>(b"glslang_shader_parse")?(shader, &input) != 0;
        let log = glslang
            .get::<extern "C" fn(Handle) -> *const c_char>(b"glslang_shader_get_info_log")?;
        let log = CStr::from_ptr(log(shader)).to_string_lossy().into_owned();
        glslang.get::<extern "C" fn(Handle)>(b"glslang_shader_delete")?(shader);
        Ok(if is_valid { Ok(()) } else { Err(log) })
    }
}
