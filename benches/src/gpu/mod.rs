//! Times the five compute workloads on a device, as each compiler builds them.
//!
//! The builds take turns on the same resources, and the device's own clock times each dispatch.

#![allow(unsafe_code)]

mod bind;
#[allow(dead_code, unused_imports)]
#[path = "../../../examples/gpu/mod.rs"]
mod device;
pub mod gemm;
mod jobs;
pub mod running_sum;

use ash::vk;
use clsl::ash_0_38::{SubgroupSupport, shader_stages};
use clsl_core::{Library, Safety, Target};
use clsl_types::{Program, Stage, VulkanVersion};

use self::device::{Gpu, Layout};
use self::jobs::Job;
use crate::shaderc::Shaderc;
use crate::workloads::{self, Workload};
use crate::{Result, compilers, geometric_mean};

const BUILDS: [&str; 5] = ["glslang", "glslc -O", "naga", "clsl", "safety 0"];
const ROUNDS: usize = 101;
/// The untimed rounds that run first, while the device's clock settles.
const WARMING: usize = 20;

pub fn report() -> Result<()> {
    let shaderc = Shaderc::load()?;
    let gpu = Gpu::new(&[])?;
    let scale = if is_software(&gpu) { 1 } else { 16 };
    let row = |cells: [f64; 5]| cells.map(|ratio| format!("{ratio:9.3}")).join(" ");
    println!("{}: time over that of the faster of glslang's two builds\n", gpu.name);
    println!("{:8} {:>9} {}", "workload", "µs", BUILDS.map(|name| format!("{name:>9}")).join(" "));
    let mut ratios = Vec::new();
    for job in jobs::all(scale) {
        let times = medians(&gpu, &shaderc, &job)?;
        let best = times[0].min(times[1]);
        let ratio = times.map(|time| time / best);
        println!("{:8} {best:9.1} {}", job.workload, row(ratio));
        ratios.push(ratio);
    }
    println!("{:18} {}", "geometric mean", row(geometric_mean(&ratios)));
    gpu.close()
}

/// The median time of each of [`BUILDS`], in microseconds.
fn medians(gpu: &Gpu, shaderc: &Shaderc, job: &Job) -> Result<[f64; 5]> {
    let workload = workloads::named(job.workload)?;
    let (guarded, unguarded) = (compilers::clsl(workload)?, unguarded(workload)?);
    let layout = Layout::new(gpu, &guarded)?;
    let set = *layout.sets.last().ok_or("the workload has no resources")?;
    bind::resources(gpu, job, set, bind::noise)?;
    let modules = [
        compilers::glslang(shaderc, workload, false)?.concat(),
        compilers::glslang(shaderc, workload, true)?.concat(),
        compilers::naga(workload)?,
        words(&guarded),
        words(&unguarded),
    ];
    time_each(gpu, &layout, &guarded, modules.each_ref().map(Vec::as_slice), job.workgroups)
}

/// The median time of each module, in microseconds. Each takes the place of the code of `program`.
fn time_each<const N: usize>(
    gpu: &Gpu,
    layout: &Layout,
    program: &Program,
    modules: [&[u32]; N],
    [x, y]: [u32; 2],
) -> Result<[f64; N]> {
    let pipelines = modules.iter().map(|words| pipeline(gpu, layout, program, words));
    let pipelines = pipelines.collect::<Result<Vec<_>>>()?;
    let device = &gpu.device;
    let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
    let made = unsafe { device.create_query_pool(&info.query_count(2), None) };
    let clock = gpu.own(made, ash::Device::destroy_query_pool)?;
    let time = |pipeline| -> Result<u64> {
        let (point, stage) =
            (vk::PipelineBindPoint::COMPUTE, vk::PipelineStageFlags2::ALL_COMMANDS);
        gpu.run(|commands| unsafe {
            device.cmd_reset_query_pool(commands, clock, 0, 2);
            device.cmd_bind_pipeline(commands, point, pipeline);
            device.cmd_bind_descriptor_sets(commands, point, layout.handle, 0, &layout.sets, &[]);
            device.cmd_write_timestamp2(commands, stage, clock, 0);
            device.cmd_dispatch(commands, x, y, 1);
            device.cmd_write_timestamp2(commands, stage, clock, 1);
        })?;
        let mut stamps = [0u64; 2];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        unsafe { device.get_query_pool_results(clock, 0, &mut stamps, flags) }?;
        Ok(stamps[1].wrapping_sub(stamps[0]))
    };
    let mut samples = [const { Vec::new() }; N];
    for round in 0..WARMING + ROUNDS {
        // Each round starts with a different build, so that no build always follows the same one.
        for build in (round..round + N).map(|turn| turn % N) {
            samples[build].push(time(pipelines[build])?);
        }
    }
    let tick = f64::from(properties(gpu).limits.timestamp_period) / 1e3;
    Ok(samples
        .map(|mut samples| *samples[WARMING..].select_nth_unstable(ROUNDS / 2).1 as f64 * tick))
}

fn properties(gpu: &Gpu) -> vk::PhysicalDeviceProperties {
    unsafe { gpu.instance().1.get_physical_device_properties(gpu.physical) }
}

fn subgroups(gpu: &Gpu) -> SubgroupSupport {
    let (entry, instance) = gpu.instance();
    unsafe { SubgroupSupport::of(entry, instance, gpu.physical, VulkanVersion::V1_3) }
}

/// Whether the device is a software driver, which gets smaller jobs.
fn is_software(gpu: &Gpu) -> bool {
    properties(gpu).device_type == vk::PhysicalDeviceType::CPU
}

fn words(program: &Program) -> Vec<u32> {
    program.spirv(Stage::Compute).unwrap_or_default().to_vec()
}

fn pipeline(gpu: &Gpu, layout: &Layout, program: &Program, words: &[u32]) -> Result<vk::Pipeline> {
    let info = vk::ShaderModuleCreateInfo::default().code(words);
    let module = unsafe { gpu.device.create_shader_module(&info, None) };
    let module = gpu.own(module, ash::Device::destroy_shader_module)?;
    let stage = shader_stages(program).next().ok_or("the program has no code")?;
    layout.compute_pipeline_of(gpu, stage.create_info(module))
}

/// The workload as GLSL means it: with no guards, and its shared variables not zeroed.
fn unguarded(workload: &Workload) -> Result<Program> {
    let mut library = Library::new();
    library.set_safety(Safety::Unguarded);
    library.load(workload.name, &without_zeroing(workload.clsl))?;
    Ok(library.compile(workload.name, Target::Vulkan)?)
}

/// Adds `:zeroed nil` to each entry from `&shared` to the end of its list.
fn without_zeroing(source: &str) -> String {
    let start = source.find("&shared").unwrap_or(source.len());
    let (mut text, mut depth) = (source[..start].to_owned(), 0);
    for (offset, letter) in source[start..].char_indices() {
        match (letter, depth) {
            (')', 0) => return text + &source[start + offset..],
            (')', 1) => text += " :zeroed nil",
            _ => {}
        }
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        text.push(letter);
    }
    text
}
