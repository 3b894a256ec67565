//! glslang, through shaderc's C interface. It is loaded at run time so that no build needs it.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};

use clsl_types::Stage;
use libloading::Library;

use crate::Result;

type Handle = *mut c_void;
type Text = *const c_char;

/// Declares the functions as shaderc.h does, without the `shaderc_` that starts each name.
macro_rules! functions {
    ($(fn $name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        struct Functions {
            $($name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Functions {
            fn find(library: &Library) -> Result<Self> {
                // SAFETY: each type is that of the function's declaration in shaderc.h.
                Ok(Self { $($name: *unsafe { library.get(concat!("shaderc_", stringify!($name)).as_bytes()) }?,)* })
            }
        }
    };
}

functions! {
    fn compiler_initialize() -> Handle;
    fn compiler_release(Handle);
    fn compile_options_initialize() -> Handle;
    fn compile_options_set_target_env(Handle, c_int, u32);
    fn compile_options_set_optimization_level(Handle, c_int);
    fn compile_options_release(Handle);
    fn compile_into_spv(Handle, Text, usize, c_int, Text, Text, Handle) -> Handle;
    fn result_get_compilation_status(Handle) -> c_int;
    fn result_get_error_message(Handle) -> Text;
    fn result_get_length(Handle) -> usize;
    fn result_get_bytes(Handle) -> *const u32;
    fn result_release(Handle);
}

const VULKAN: c_int = 0;
const VULKAN_1_4: u32 = 1 << 22 | 4 << 12;
const FOR_PERFORMANCE: c_int = 2;
const SUCCESS: c_int = 0;

pub struct Shaderc {
    functions: Functions,
    compiler: Handle,
    /// Keeps `functions` in memory.
    _library: Library,
}

impl Shaderc {
    pub fn load() -> Result<Self> {
        // SAFETY: shaderc's initialisers ask nothing of the program that loads it.
        let open = |name| unsafe { Library::new(libloading::library_filename(name)) };
        let library = open("shaderc").or_else(|_| open("shaderc_shared")).map_err(|error| {
            format!("cannot load shaderc, which `cargo xtask bench` installs: {error}")
        })?;
        let functions = Functions::find(&library)?;
        // SAFETY: it takes nothing, and the library is loaded.
        let compiler = unsafe { (functions.compiler_initialize)() };
        if compiler.is_null() {
            return Err("shaderc could not make a compiler".into());
        }
        Ok(Self { functions, compiler, _library: library })
    }

    pub fn compile(&self, stage: Stage, source: &str, optimize: bool) -> Result<Vec<u32>> {
        let kind = match stage {
            Stage::Vertex => 0,
            Stage::Fragment => 1,
            Stage::Compute => 2,
            Stage::Geometry => 3,
            Stage::TessellationControl => 4,
            Stage::TessellationEvaluation => 5,
            _ => return Err(format!("shaderc has no {stage} stage").into()),
        };
        let shaderc = &self.functions;
        // SAFETY: every handle is used between its making and its release, the source goes with
        // its length, and shaderc promises that a module's bytes are aligned as words.
        unsafe {
            let options = (shaderc.compile_options_initialize)();
            (shaderc.compile_options_set_target_env)(options, VULKAN, VULKAN_1_4);
            if optimize {
                (shaderc.compile_options_set_optimization_level)(options, FOR_PERFORMANCE);
            }
            let result = (shaderc.compile_into_spv)(
                self.compiler,
                source.as_ptr().cast(),
                source.len(),
                kind,
                c"shader".as_ptr(),
                c"main".as_ptr(),
                options,
            );
            (shaderc.compile_options_release)(options);
            if result.is_null() {
                return Err("shaderc ran out of memory".into());
            }
            let outcome = if (shaderc.result_get_compilation_status)(result) == SUCCESS {
                let length = (shaderc.result_get_length)(result) / size_of::<u32>();
                Ok(std::slice::from_raw_parts((shaderc.result_get_bytes)(result), length).to_vec())
            } else {
                Err(CStr::from_ptr((shaderc.result_get_error_message)(result))
                    .to_string_lossy()
                    .into())
            };
            (shaderc.result_release)(result);
            outcome
        }
    }
}

impl Drop for Shaderc {
    fn drop(&mut self) {
        // SAFETY: the compiler is ours, and the library is unloaded only after this.
        unsafe { (self.functions.compiler_release)(self.compiler) }
    }
}
