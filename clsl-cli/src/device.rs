//! Picks the device and the program of `run` and `render`.

use std::path::Path;
use std::time::Duration;

use clap::{Args, ValueEnum};
use clsl_runtime::vulkan::{self, DeviceOptions};
use clsl_runtime::{Library, Options, RunError, Target, cpu};
use clsl_types::{Program, Stage, VulkanVersion};

use crate::defines::Defines;
use crate::messages::{Failure, Messages};
use crate::settings::one_of;
use crate::sources::Sources;

#[derive(Args)]
pub struct Choice {
    /// The program or the shader to run, where the file has several
    #[arg(long, value_name = "NAME")]
    program: Option<String>,
    #[command(flatten)]
    defines: Defines,
    /// Where to run it [default: vulkan where there is a driver, else cpu]
    #[arg(long)]
    device: Option<Device>,
    /// On the CPU, the steps that a workgroup or a square of four pixels may take
    #[arg(long, value_name = "STEPS", default_value_t = clsl_runtime::__private::eval::FUEL)]
    fuel: u64,
    /// On Vulkan, how long to wait for the device [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Compile for this version of Vulkan, and open a device made for it
    #[arg(long, value_name = "VERSION", default_value_t)]
    #[arg(value_parser = one_of(VulkanVersion::ALL, VulkanVersion::name))]
    vulkan: VulkanVersion,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("write a number of seconds above 0")
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Device {
    Cpu,
    Vulkan,
}

impl Choice {
    /// `file`, with the options that were defined.
    pub fn sources(&self, file: &Path) -> Sources {
        Sources { files: vec![file.into()], defines: self.defines.clone() }
    }

    /// Opens the Vulkan device, or returns `None` for the CPU. It prints a note that says which is used.
    pub fn open(&self, messages: Messages) -> Result<Option<vulkan::Device>, Failure> {
        if self.device == Some(Device::Cpu) {
            messages.note("running on the CPU");
            return Ok(None);
        }
        let timeout = self.timeout.unwrap_or(DeviceOptions::DEFAULT_TIMEOUT);
        let options = DeviceOptions::new().vulkan(self.vulkan).every_feature().timeout(timeout);
        match vulkan::Device::new(&options) {
            Ok(device) => {
                messages.note(&format!("running on Vulkan: {}", device.name()));
                Ok(Some(device))
            }
            Err(error @ RunError::NoDriver(_)) if self.device.is_none() => {
                messages.note(&format!("running on the CPU, as there is {error}"));
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Compiles the requested program, or else the only one that has `stage`. It also sets the library's options to
    /// those of the program's variant.
    pub fn program(&self, library: &mut Library, stage: Stage) -> Result<Program, Failure> {
        let names = self.program.clone().map_or_else(|| library.programs(), |name| vec![name]);
        let options = Options::new(Target::Vulkan).vulkan(self.vulkan);
        let compiled = names.iter().map(|name| library.compile(name, options));
        let mut programs = compiled.collect::<Result<Vec<_>, _>>()?;
        programs.retain(|program| program.stages().contains(stage));
        Err(Failure::Other(match (programs.len(), &self.program) {
            (1, _) => {
                let (program, options) = (programs.remove(0), library.options());
                for (name, value) in program.variant() {
                    if options.iter().any(|option| option.name() == name && option.value() != value)
                    {
                        library.set_option(name, value)?;
                    }
                }
                return Ok(program);
            }
            (0, Some(name)) => format!("`{name}` has no {stage} shader"),
            (0, None) => format!("there is no {stage} shader to run"),
            _ => {
                let names: Vec<_> = programs.iter().map(Program::name).collect();
                format!("choose one of `{}` with `--program`", names.join("`, `"))
            }
        }))
    }

    /// Makes a program ready for the CPU, whose limits a Vulkan device does not share.
    pub fn for_cpu(&self, library: &Library, program: &Program) -> Result<cpu::Program, Failure> {
        Ok(cpu::Program::new(library, program.name())?.fuel(self.fuel))
    }
}
