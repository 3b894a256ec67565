//! An OpenGL 4.5 context with no window, through EGL.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use libloading::Library;

type Handle = *mut c_void;

/// Calls an OpenGL or EGL function by name. The signature is inferred from the arguments, so each must be a 32-bit
/// integer, a pointer, or exactly the type that the specification gives.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => { call!($name($($argument),*) -> ()) };
    ($name:ident($($argument:expr),*) -> $result:ty) => {{
        let address = $crate::opengl::context::address(concat!(stringify!($name), "\0"));
        #[allow(clippy::missing_transmute_annotations)]
        let function: unsafe extern "system" fn($(call!(@any $argument)),*) -> $result =
            unsafe { std::mem::transmute(address) };
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        unsafe { function($($argument),*) }
    }};
    (@any $argument:expr) => { _ };
}
pub(super) use call;

pub(super) fn address(name: &str) -> Handle {
    static EGL: LazyLock<Library> = LazyLock::new(|| {
        let file = if cfg!(target_os = "linux") {
            "libEGL.so.1".into()
        } else {
            libloading::library_filename("libEGL")
        };
        unsafe { Library::new(file) }.expect("EGL should be installed: use `cargo xtask test`")
    });
    let find = unsafe {
        EGL.get::<unsafe extern "system" fn(*const u8) -> Handle>(b"eglGetProcAddress\0")
    };
    let address = unsafe { find.expect("every EGL has it")(name.as_ptr()) };
    assert!(!address.is_null(), "the driver lacks {name}");
    address
}

/// The first device's display.
fn display() -> Handle {
    static DISPLAY: LazyLock<usize> = LazyLock::new(|| {
        const PLATFORM_DEVICE: u32 = 0x313F;
        let (mut device, mut count): (Handle, _) = (null_mut(), 0i32);
        call!(eglQueryDevicesEXT(1, &raw mut device, &raw mut count) -> u32);
        let display =
            call!(eglGetPlatformDisplayEXT(PLATFORM_DEVICE, device, null::<i32>()) -> Handle);
        let started = call!(eglInitialize(display, null_mut::<i32>(), null_mut::<i32>()) -> u32);
        assert!(started != 0, "EGL has no driver: use `cargo xtask test`");
        display as usize
    });
    *DISPLAY as Handle
}

/// An OpenGL context, which is current on its thread until it is dropped. It owns every object that is created in that
/// time.
pub(super) struct Context(Handle);

impl Context {
    pub fn new() -> Self {
        const OPENGL: u32 = 0x30A2;
        // Version 4.5, the core profile, and debugging.
        const ATTRIBUTES: [i32; 9] = [0x3098, 4, 0x30FB, 5, 0x30FD, 1, 0x31B0, 1, 0x3038];
        let (display, none) = (display(), null_mut::<c_void>());
        call!(eglBindAPI(OPENGL) -> u32);
        let context = call!(eglCreateContext(display, none, none, ATTRIBUTES.as_ptr()) -> Handle);
        let is_current = call!(eglMakeCurrent(display, none, none, context) -> u32);
        assert!(!context.is_null() && is_current != 0, "the driver has no OpenGL 4.5");
        Self(context)
    }

    /// Panics if any OpenGL call has failed.
    #[track_caller]
    pub fn check(&self) {
        let (code, mut text) = (call!(glGetError() -> u32), [0u8; 4096]);
        let (none, size) = (null_mut::<u32>(), text.len() as i32 - 1);
        call!(glGetDebugMessageLog(1, size, none, none, none, none, none, text.as_mut_ptr()) -> u32);
        assert!(code == 0, "OpenGL's error {code:#x}: {}", string(&text));
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let none = null_mut::<c_char>();
        call!(eglMakeCurrent(display(), none, none, none) -> u32);
        call!(eglDestroyContext(display(), self.0) -> u32);
    }
}

pub(super) fn string(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned()
}
