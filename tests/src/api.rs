//! Compiles and runs a program on each of the APIs.

use clsl::{Program, Target, VulkanVersion};
use clsl_runtime::vulkan::Draw;
use clsl_runtime::{Library, Options, Resources, Texture};

use crate::{gpu, opengl, targets, wgpu};

/// A graphics API, with its target and its driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// Vulkan, under the validation layer.
    Vulkan,
    /// OpenGL, with a core context of version 4.5.
    OpenGl,
    /// wgpu, over Vulkan.
    WebGpu,
    /// Vulkan under the validation layer, on an instance and a device that are created for Vulkan 1.1.
    Vulkan11,
}

impl Api {
    /// Every API, with Vulkan first.
    pub const ALL: [Self; 4] = [Self::Vulkan, Self::OpenGl, Self::WebGpu, Self::Vulkan11];

    /// The target whose code this API runs.
    pub fn target(self) -> Target {
        match self {
            Self::Vulkan | Self::Vulkan11 => Target::Vulkan,
            Self::OpenGl => Target::OpenGl,
            Self::WebGpu => Target::WebGpu,
        }
    }

    /// The options for compiling a program for this API.
    pub fn options(self) -> Options {
        let version =
            if self == Self::Vulkan11 { VulkanVersion::V1_1 } else { VulkanVersion::default() };
        Options::new(self.target()).vulkan(version)
    }

    /// Compiles and validates a program. Returns `None` if the program uses something that the manual says this target
    /// refuses.
    #[track_caller]
    pub fn compile(self, library: &Library, name: &str) -> Option<Program> {
        self.compile_with(library, name, self.options())
    }

    /// Like [`Self::compile`], with options that should be based on [`Self::options`].
    #[track_caller]
    pub fn compile_with(self, library: &Library, name: &str, options: Options) -> Option<Program> {
        targets::compile(library, name, options, self.target())
    }

    /// Like [`Self::compile`], but loads `source` first.
    #[track_caller]
    pub fn compile_source(self, source: &str, name: &str) -> Option<Program> {
        self.compile(&crate::compile::load(source), name)
    }

    /// Whether the driver can run `program`. This is false for GLSL that needs an extension which the driver lacks,
    /// though glslang has still checked that GLSL. llvmpipe lacks subgroups, so `stages::subgroups` runs again on Zink,
    /// Mesa's OpenGL driver on top of Vulkan.
    pub fn can_run(self, program: &Program) -> bool {
        self != Self::OpenGl || opengl::has_extensions_of(program)
    }

    /// Dispatches a compute program, and returns the resources as the program left them.
    #[track_caller]
    pub fn dispatch(
        self,
        program: &Program,
        mut resources: Resources,
        workgroups: [u32; 3],
    ) -> Resources {
        match self {
            Self::Vulkan | Self::Vulkan11 => return gpu::dispatch(program, resources, workgroups),
            Self::OpenGl => opengl::dispatch(program, &mut resources, workgroups),
            Self::WebGpu => wgpu::dispatch(program, &mut resources, workgroups),
        }
        resources
    }

    /// Draws with a program, and returns a picture for each render target, with the top row first.
    #[track_caller]
    pub fn draw(self, program: &Program, mut resources: Resources, draw: &Draw) -> Vec<Texture> {
        self.draw_into(program, &mut resources, draw)
    }

    /// Like [`Self::draw`], but also stores the program's writes in `resources`.
    #[track_caller]
    pub fn draw_into(
        self,
        program: &Program,
        resources: &mut Resources,
        draw: &Draw,
    ) -> Vec<Texture> {
        match self {
            Self::Vulkan | Self::Vulkan11 => {
                gpu::succeed(gpu::shared_device(program).draw(program, resources, draw)).targets
            }
            Self::OpenGl => opengl::draw(program, resources, draw),
            Self::WebGpu => wgpu::draw_in_wgpu(program, resources, draw).0,
        }
    }
}

/// Dispatches the program `main` on every API except the newest Vulkan, and returns the resulting resources. An API
/// that refuses the program, or cannot run it, is left out.
#[track_caller]
pub fn dispatch_elsewhere(
    source: &str,
    given: &Resources,
    workgroups: [u32; 3],
) -> Vec<(Api, Resources)> {
    let library = crate::compile::load(source);
    let run = |api: Api| {
        let program = api.compile(&library, "main").filter(|program| api.can_run(program))?;
        Some((api, api.dispatch(&program, given.clone(), workgroups)))
    };
    [Api::OpenGl, Api::WebGpu, Api::Vulkan11].into_iter().filter_map(run).collect()
}

/// Writes a picture as a PPM file, for a person to look at, if `CLSL_PICTURES` names a folder.
pub fn keep_picture(name: &str, width: usize, pixels: &[[u8; 4]]) {
    if let Some(folder) = std::env::var_os("CLSL_PICTURES") {
        let mut file = format!("P6 {width} {} 255\n", pixels.len() / width).into_bytes();
        file.extend(pixels.iter().flat_map(|pixel| &pixel[..3]));
        let path = std::path::Path::new(&folder).join(format!("{name}.ppm"));
        std::fs::write(path, file).expect("the folder should exist");
    }
}
