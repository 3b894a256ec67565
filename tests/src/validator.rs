//! Checks SPIR-V with Khronos's validator.
//!
//! The suite validates each module for several versions of Vulkan. To save time, the validator's library is used
//! instead of its command when the library is available, and no module is checked twice.
#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ptr;
use std::sync::{LazyLock, Mutex, PoisonError};

use clsl::bytemuck::cast_slice;
use clsl::{Feature, VulkanVersion};
use libloading::{Library, library_filename};

use crate::tools;

/// `spv_const_binary_t`.
#[repr(C)]
struct Binary {
    words: *const u32,
    count: usize,
}

/// `spv_diagnostic_t`.
#[repr(C)]
struct Diagnostic {
    position: [usize; 3],
    message: *const c_char,
}

// SAFETY: the library's initialisers require nothing of the program that loads it.
static LIBRARY: LazyLock<Option<Library>> =
    LazyLock::new(|| unsafe { Library::new(library_filename("SPIRV-Tools-shared")) }.ok());

/// A module, with what the validator needs to know about the device that will run it.
pub(crate) struct Spirv {
    pub words: Vec<u32>,
    has_scalar_layout: bool,
    /// Whether a device for Vulkan 1.1 would have `VK_KHR_spirv_1_4`.
    pub has_spirv_1_4: bool,
}

impl Spirv {
    /// `features` are those that the module's program reports.
    pub fn new(words: &[u32], features: &[Feature]) -> Self {
        Self {
            words: words.into(),
            has_scalar_layout: features.contains(&Feature::ScalarBlockLayout),
            has_spirv_1_4: VulkanVersion::V1_1.extensions(features).contains(&c"VK_KHR_spirv_1_4"),
        }
    }
}

/// What is wrong with a module in `environment`, such as `vulkan1.1`, if anything.
pub(crate) fn validate(module: &Spirv, environment: &str) -> Result<(), String> {
    let Spirv { words, has_scalar_layout, .. } = module;
    static PASSED: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());
    let passed = || PASSED.lock().unwrap_or_else(PoisonError::into_inner);
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((
        words,
        has_scalar_layout,
        environment,
    ));
    if passed().contains(&hash) {
        return Ok(());
    }
    match &*LIBRARY {
        Some(library) => {
            call(library, module, environment).expect("SPIRV-Tools should have its C interface")?
        }
        None => {
            let mut arguments = vec!["--target-env", environment];
            arguments.extend(has_scalar_layout.then_some("--scalar-block-layout"));
            tools::pipe("spirv-val", &arguments, cast_slice(words))?;
        }
    }
    passed().insert(hash);
    Ok(())
}

fn call(
    library: &Library,
    Spirv { words, has_scalar_layout, .. }: &Spirv,
    environment: &str,
) -> Result<Result<(), String>, libloading::Error> {
    type Context = *mut c_void;
    type Options = *mut c_void;
    type Validate = extern "C" fn(Context, Options, &Binary, &mut *mut Diagnostic) -> c_int;
    let name = CString::new(environment).expect("a name should hold no NUL");
    // SAFETY: each type is that of the function's declaration in libspirv.h, and the context and the
    // diagnostic are used only until they are destroyed.
    unsafe {
        let mut number = 0;
        let parse = library
            .get::<extern "C" fn(*const c_char, &mut c_int) -> bool>(b"spvParseTargetEnv")?;
        assert!(parse(name.as_ptr(), &mut number), "SPIRV-Tools should know {environment}");
        let context = library.get::<extern "C" fn(c_int) -> Context>(b"spvContextCreate")?(number);
        let mut diagnostic = ptr::null_mut();
        let options = library.get::<extern "C" fn() -> Options>(b"spvValidatorOptionsCreate")?();
        let set_scalar_layout = library
            .get::<extern "C" fn(Options, bool)>(b"spvValidatorOptionsSetScalarBlockLayout")?;
        set_scalar_layout(options, *has_scalar_layout);
        let binary = Binary { words: words.as_ptr(), count: words.len() };
        let validate = library.get::<Validate>(b"spvValidateWithOptions")?;
        let status = validate(context, options, &binary, &mut diagnostic);
        library.get::<extern "C" fn(Options)>(b"spvValidatorOptionsDestroy")?(options);
        let message = diagnostic
            .as_ref()
            .map(|one| CStr::from_ptr(one.message).to_string_lossy().into_owned());
        library.get::<extern "C" fn(*mut Diagnostic)>(b"spvDiagnosticDestroy")?(diagnostic);
        library.get::<extern "C" fn(Context)>(b"spvContextDestroy")?(context);
        Ok(match status {
            0 => Ok(()),
            _ => Err(format!("spirv-val, for {environment}: {}", message.unwrap_or_default())),
        })
    }
}
