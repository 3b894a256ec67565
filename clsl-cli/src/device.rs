//! Picks the device and the program of `run` and `render`.

use clap::{Args, ValueEnum};
use clsl_runtime::vulkan::{self, DeviceOptions};
use clsl_runtime::{Library, RunError, Target, cpu};
use clsl_types::Stage;

use crate::messages::{Failure, Messages};

#[derive(Args)]
pub struct Choice {
    /// The program or the shader to run, where the file has several
    #[arg(long, value_name = "NAME")]
    program: Option<String>,
    /// Where to run it [default: vulkan where there is a driver, else cpu]
    #[arg(long)]
    device: Option<Device>,
    /// On the CPU, the steps that a workgroup or a square of four pixels may take
    #[arg(long, value_name = "STEPS", default_value_t = clsl_runtime::__private::eval::FUEL)]
    fuel: u64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Device {
    Cpu,
    Vulkan,
}

impl Choice {
    /// The Vulkan device, or none for the CPU. It says which.
    pub fn open(&self, messages: Messages) -> Result<Option<vulkan::Device>, Failure> {
        if self.device == Some(Device::Cpu) {
            messages.note("running on the CPU");
            return Ok(None);
        }
        match vulkan::Device::new(&DeviceOptions::new().every_feature()) {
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

    /// The program that was asked for, or else the only one that has `stage`.
    pub fn program(&self, library: &Library, stage: Stage) -> Result<cpu::Program, Failure> {
        let mut names = self.program.clone().map_or_else(|| library.programs(), |name| vec![name]);
        let mut compiled = Vec::new();
        for name in &names {
            compiled.push(library.compile(name, Target::Vulkan)?.stages().contains(stage));
        }
        let mut has_stage = compiled.into_iter();
        names.retain(|_| has_stage.next() == Some(true));
        Err(Failure::Other(match (&names[..], &self.program) {
            ([name], _) => return Ok(cpu::Program::new(library, name)?.fuel(self.fuel)),
            ([], Some(name)) => format!("`{name}` has no {stage} shader"),
            ([], None) => format!("there is no {stage} shader to run"),
            _ => format!("choose one of `{}` with `--program`", names.join("`, `")),
        }))
    }
}
