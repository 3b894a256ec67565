//! Times a running sum by subgroup scans beside its GLSL twin, with and without each thing that clsl adds.

use clsl_core::{Library, Safety, Target};
use clsl_types::{Feature, Program, Stage};

use super::device::{Gpu, Layout};
use super::jobs::{Job, Resource};
use super::{bind, is_software, subgroups, time_each, without_zeroing, words};
use crate::Result;
use crate::shaderc::Shaderc;

const CLSL: &str = include_str!("../../workloads/running-sum.clsl");
const GLSL: &str = include_str!("../../workloads/running-sum.comp");

pub fn report() -> Result<()> {
    let (shaderc, gpu) = (Shaderc::load()?, Gpu::new(&[Feature::SubgroupArithmetic])?);
    let size = subgroups(&gpu).usual_size;
    let compile = |source: &str, safety| compile(source, safety, size);
    let program = compile(CLSL, Safety::default())?;
    let (width, groups) = (8192, if is_software(&gpu) { 32 } else { 4096 });
    let resources = vec![Resource::Buffer(width * groups); 2];
    let job =
        Job { workload: "running-sum", block: vec![width], resources, workgroups: [groups, 1] };
    let layout = Layout::new(&gpu, &program)?;
    bind::resources(
        &gpu,
        &job,
        *layout.sets.last().ok_or("the workload has no resources")?,
        bind::noise,
    )?;
    let glsl = |size: u32| {
        let text = GLSL.replacen('\n', &format!("\n#define SUBGROUP_SIZE {size}u\n"), 1);
        shaderc.compile(Stage::Compute, &text, false)
    };
    let unzeroed = without_zeroing(CLSL);
    let builds = [
        ("glslang", glsl(size)?),
        // If subgroups have fewer than 32 invocations, this build skips work and gives wrong sums.
        ("told 32", glsl(32)?),
        ("clsl", words(&program)),
        ("safety 0", words(&compile(CLSL, Safety::Unguarded)?)),
        (":zeroed nil", words(&compile(&unzeroed, Safety::default())?)),
        ("both", words(&compile(&unzeroed, Safety::Unguarded)?)),
    ];
    let modules = builds.each_ref().map(|(_, words)| words.as_slice());
    let times = time_each(&gpu, &layout, &program, modules, job.workgroups)?;
    println!("{}: µs, and time over glslang's\n", gpu.name);
    for ((name, _), time) in builds.iter().zip(times) {
        println!("{name:12} {time:9.1} {:9.3}", time / times[0]);
    }
    gpu.close()
}

fn compile(source: &str, safety: Safety, subgroup_size: u32) -> Result<Program> {
    let mut library = Library::new();
    library.set_safety(safety);
    library.load("running-sum.clsl", source)?;
    library.set_option("+subgroup-size+", subgroup_size)?;
    Ok(library.compile("running-sum", Target::Vulkan)?)
}
