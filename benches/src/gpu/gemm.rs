//! Times a product of matrices on tensor cores, beside its GLSL twin, and checks both against the CPU.

#[path = "../../workloads/gemm.rs"]
mod source;

use ash::vk;
use clsl_core::{Library, Safety, Target};
use clsl_types::{CooperativeProduct, F16, Program, Scalar, Stage};

use self::source::Shape;
use super::device::{Gpu, Layout};
use super::jobs::{Job, Resource};
use super::{bind, is_software, pipeline, subgroups, time_each, words};
use crate::Result;
use crate::shaderc::Shaderc;

/// How many entries of each product are computed on the CPU too.
const CHECKED: usize = 4096;

/// Times the products. Any `shapes` that are given replace the plain and the tuned shape.
pub fn report(shapes: &[String]) -> Result<()> {
    let mut shapes = shapes.iter().map(|text| parse(text)).collect::<Result<Vec<_>>>()?;
    if shapes.is_empty() {
        shapes = vec![Shape::PLAIN, Shape::TUNED];
    }
    let (shaderc, first) = (Shaderc::load()?, compile(Shape::PLAIN, Safety::default())?);
    let gpu = Gpu::new(first.features())?;
    let support = subgroups(&gpu);
    let is_square = |one: &&CooperativeProduct| {
        (one.m, one.n, one.a, one.accumulator) == (one.k, one.k, Scalar::Half, Scalar::Float)
    };
    let side = support.products.iter().find(is_square).ok_or("the device multiplies no halves")?.m;
    let order = if is_software(&gpu) { 512 } else { 8192 };

    let layout = Layout::new(&gpu, &first)?;
    let (factor, product) = (Resource::Buffer(order * order / 2), Resource::Buffer(order * order));
    let job = Job {
        workload: "gemm",
        block: vec![order; 3],
        resources: vec![factor, factor, product],
        workgroups: [0; 2],
    };
    let set = *layout.sets.last().ok_or("the workload has no resources")?;
    let result = bind::resources(&gpu, &job, set, halves)?[2];
    let expected = entries(order as usize);

    println!(
        "{}: TFLOP/s at {order}³, and clsl's time over that of the faster of glslang's two builds\n",
        gpu.name
    );
    println!(
        "{:18} {:>9} {:>9} {:>9} {:>9} {:>9}",
        "shape", "glslang", "glslc -O", "clsl", "safety 0", "ratio"
    );
    for shape in shapes {
        let (name, shape) = (spell(shape), shape.scaled(side, support.usual_size));
        let guarded = compile(shape, Safety::default())?;
        let modules = [
            shaderc.compile(Stage::Compute, &shape.glsl(), false)?,
            shaderc.compile(Stage::Compute, &shape.glsl(), true)?,
            words(&guarded),
            words(&compile(shape, Safety::Unguarded)?),
        ];
        let workgroups = [order / shape.block()[1], order / shape.block()[0]];
        for module in &modules {
            run(&gpu, &layout, pipeline(&gpu, &layout, &guarded, module)?, workgroups)?;
            check(&gpu, result, order, &expected)?;
        }
        let times =
            time_each(&gpu, &layout, &guarded, modules.each_ref().map(Vec::as_slice), workgroups)?;
        let rates =
            times.map(|time| format!("{:9.4}", 2.0 * f64::from(order).powi(3) / time / 1e6));
        println!("{name:18} {} {:9.3}", rates.join(" "), times[2] / times[0].min(times[1]));
    }
    gpu.close()
}

/// Reads what [`spell`] writes.
fn parse(text: &str) -> Result<Shape> {
    let numbers = text.split(',').map(str::parse).collect::<std::result::Result<Vec<u32>, _>>();
    let Ok(&[down, across, high, wide, depth, copies, band]) = numbers.as_deref() else {
        let parts = "subgroups down and across, matrices down and across, depth, copies and band";
        return Err(
            format!("a shape is seven numbers, as in `{}`: {parts}", spell(Shape::PLAIN)).into()
        );
    };
    Ok(Shape {
        subgroups: [down, across],
        matrices: [high, wide],
        depth,
        copies,
        band,
        ..Shape::PLAIN
    })
}

fn spell(shape: Shape) -> String {
    let numbers: Vec<_> = shape.options()[2..].iter().map(|(_, value)| value.to_string()).collect();
    numbers.join(",")
}

fn compile(shape: Shape, safety: Safety) -> Result<Program> {
    let mut library = Library::new();
    library.set_safety(safety);
    library.load("gemm.clsl", source::CLSL)?;
    for (name, value) in shape.options() {
        library.set_option(name, value)?;
    }
    Ok(library.compile("gemm", Target::Vulkan)?)
}

/// The element at `index` of both factors, which lies between -1 and 1.
fn element(index: usize) -> F16 {
    let mixed = (index as u32).wrapping_mul(0x9e37_79b9);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b);
    F16::from_f32((mixed >> 16) as f32 / 32768.0 - 1.0)
}

fn halves(count: u32) -> Vec<u32> {
    let bits = |index: usize| u32::from(element(index).to_bits());
    (0..count as usize).map(|word| bits(2 * word) | (bits(2 * word + 1) << 16)).collect()
}

/// Positions that are scattered over the product, each with its value.
fn entries(order: usize) -> Vec<(usize, f64)> {
    let value = |index| f64::from(element(index).to_f32());
    let entry = |at: usize| {
        (0..order).map(|k| value(at / order * order + k) * value(k * order + at % order)).sum()
    };
    (0..CHECKED)
        .map(|step| step.wrapping_mul(2_654_435_761) % (order * order))
        .map(|at| (at, entry(at)))
        .collect()
}

fn run(gpu: &Gpu, layout: &Layout, pipeline: vk::Pipeline, [x, y]: [u32; 2]) -> Result<()> {
    let point = vk::PipelineBindPoint::COMPUTE;
    gpu.run(|commands| unsafe {
        gpu.device.cmd_bind_pipeline(commands, point, pipeline);
        gpu.device.cmd_bind_descriptor_sets(commands, point, layout.handle, 0, &layout.sets, &[]);
        gpu.device.cmd_dispatch(commands, x, y, 1);
    })
}

fn check(gpu: &Gpu, result: vk::Buffer, order: u32, expected: &[(usize, f64)]) -> Result<()> {
    let positions: Vec<_> = expected.iter().map(|(at, _)| *at).collect();
    for (bits, (at, wanted)) in bind::take(gpu, result, &positions)?.into_iter().zip(expected) {
        // Tensor cores may truncate at each step of the sum, whose typical size is a third of the
        // square root of `order`.
        let (actual, tolerance) = (f64::from(f32::from_bits(bits)), 1e-4 * f64::from(order).sqrt());
        if actual.is_nan() || (actual - wanted).abs() > tolerance {
            return Err(format!("entry {at} is {actual}, and on the CPU {wanted}").into());
        }
    }
    Ok(())
}
