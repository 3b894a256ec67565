//! The options that `build` and `check` share, and the compilation that they ask for.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clsl_runtime::{Files, Options, Safety};
use clsl_types::{ClipSpace, Program, Target, VulkanVersion};

use crate::browsers;
use crate::messages::{Failure, Messages};
use crate::sources::{Sources, compile};

#[derive(Args)]
pub struct Settings {
    #[command(flatten)]
    sources: Sources,
    /// Compile only this program
    #[arg(long, value_name = "NAME")]
    program: Option<String>,
    /// The API to compile for
    #[arg(long, default_value_t = Target::Vulkan, value_parser = one_of(Target::ALL, Target::name))]
    target: Target,
    /// The oldest Vulkan to run on
    #[arg(long, value_name = "VERSION", default_value_t)]
    #[arg(value_parser = one_of(VulkanVersion::ALL, VulkanVersion::name))]
    vulkan: VulkanVersion,
    /// Which way y points in the positions that shaders give
    #[arg(long, value_name = "SPACE", default_value_t)]
    #[arg(value_parser = one_of(ClipSpace::ALL, ClipSpace::name))]
    clip_space: ClipSpace,
    /// With `--target webgpu`, write WGSL as browsers take it, and refuse what only wgpu has
    #[arg(long)]
    pub browser: bool,
    /// 0 leaves out the guards that give every operation a defined result
    #[arg(long, value_name = "LEVEL", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=3))]
    safety: u8,
    /// Leave names out of the code
    #[arg(long)]
    strip: bool,
    /// Keep `debug-format`, and mark the code with the lines of its source
    #[arg(long)]
    debug: bool,
}

/// A compiled program, in each variant that `--define` has not ruled out.
pub struct Built {
    pub variants: Vec<Program>,
    /// The index of the default variant. It is `None` if the program has no option left to vary.
    pub default: Option<usize>,
}

/// Parses the `name` of one of `all`.
pub fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|value| name(*value))).try_map(move |given| {
        all.iter().copied().find(|value| name(*value) == given).ok_or("there is no such value")
    })
}

impl Settings {
    /// Compiles the programs, and prints the warnings. `files` then knows every path that was read.
    pub fn compile(&self, files: &Files, messages: Messages) -> Result<Vec<Built>, Failure> {
        if self.browser && self.target != Target::WebGpu {
            let message = "`--browser` is for WGSL: add `--target webgpu`\n";
            clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).exit();
        }
        let safety = if self.safety == 0 { Safety::Unguarded } else { Safety::Guarded };
        let mut library = self.sources.load_from(files, safety)?;
        let names = self.program.clone().map_or_else(|| library.programs(), |name| vec![name]);
        let options = Options::new(self.target)
            .vulkan(self.vulkan)
            .clip_space(self.clip_space)
            .safety(safety)
            .strip(self.strip)
            .debug(self.debug);
        let programs = compile(&mut library, &names, options, messages)?;
        if self.browser {
            browsers::check(&programs.concat())?;
        }
        let free: Vec<_> =
            library.options().into_iter().filter(|option| !option.is_set()).collect();
        let built = |(variants, name): (Vec<Program>, &String)| {
            let varies = variants[0]
                .variant()
                .any(|(name, _)| free.iter().any(|option| option.name() == name));
            let default = varies.then(|| library.compile(name, options)).transpose()?;
            let is_default = |default: Program| {
                variants.iter().position(|one| one.variant().eq(default.variant()))
            };
            Ok(Built { default: default.and_then(is_default), variants })
        };
        programs.into_iter().zip(&names).map(built).collect()
    }
}
