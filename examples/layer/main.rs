//! Runs the steps of a language model's layer on the GPU, and checks each against plain Rust.

use clsl::F16;
use clsl_runtime::vulkan::{Device, DeviceOptions, Resources};

clsl::include_clsl!("examples/layer/layer.clsl");

/// The length of the vector, and the number of the matrix's rows.
const WIDTH: usize = 2048;
const ROWS: usize = 500;
const BLOCK_SIZE: usize = BLOCK as usize;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A number between -1 and 1 that looks random.
fn noise(index: usize) -> f32 {
    let mixed = (index as u32).wrapping_mul(0x9e37_79b9);
    ((mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b) >> 8) as f32 / 8_388_608.0 - 1.0
}

/// Rounds a block of weights to four bits each.
fn quantise(block: &[f32]) -> Weights {
    let scale = block.iter().fold(0.0, |most: f32, weight| most.max(weight.abs())) / 7.0;
    let bits = |index: usize| (block[index] / scale + 8.0).round() as u8;
    Weights {
        scale: F16::from_f32(scale),
        bytes: std::array::from_fn(|at| bits(at) | (bits(at + 16) << 4)),
    }
}

fn dequantise(block: &Weights) -> impl Iterator<Item = f32> {
    let halves = [block.bytes.map(|byte| byte & 15), block.bytes.map(|byte| byte >> 4)];
    halves.into_iter().flatten().map(|bits| block.scale.to_f32() * (f32::from(bits) - 8.0))
}

/// Fails unless the buffer `name` is close to `expected`.
fn check(resources: &Resources, name: &str, expected: &[f32]) -> Result<()> {
    let actual = resources.read::<f32>(name)?;
    let largest = expected.iter().fold(0.0, |most: f32, value| most.max(value.abs()));
    let errors = actual.iter().zip(expected).map(|(a, b)| (a - b).abs() / largest);
    match errors.max_by(f32::total_cmp) {
        Some(error) if error < 1e-4 => {
            println!("{name}: {} values, within {error:.0e} of the CPU's", actual.len());
            Ok(())
        }
        error => Err(format!("`{name}` differs from the CPU's by {error:?}").into()),
    }
}

fn main() -> Result<()> {
    let input: Vec<f32> = (0..WIDTH).map(|at| 3.0 * noise(at)).collect();
    let gains: Vec<F16> =
        (0..WIDTH).map(|at| F16::from_f32(1.0 + noise(WIDTH + at) / 4.0)).collect();
    let weights: Vec<f32> = (0..ROWS * WIDTH).map(|at| noise(2 * WIDTH + at) / 10.0).collect();
    let matrix: Vec<Weights> = weights.chunks(BLOCK_SIZE).map(quantise).collect();

    let steps = [(&rms_norm::PROGRAM, 1), (&project::PROGRAM, ROWS as u32), (&softmax::PROGRAM, 1)];
    let features: Vec<_> =
        steps.iter().flat_map(|(program, _)| program.features()).copied().collect();
    let device = Device::new(&DeviceOptions::new().features(&features))?;
    let mut resources = Resources::new()
        .buffer("input", &input)
        .buffer("gains", &gains)
        .buffer("matrix", &matrix)
        .buffer("normalised", &[0f32; WIDTH])
        .buffer("logits", &[0f32; ROWS])
        .buffer("chances", &[0f32; ROWS]);
    for (program, workgroups) in steps {
        device.dispatch(program, &mut resources, [workgroups, 1, 1])?;
    }

    let scale = (input.iter().map(|x| x * x).sum::<f32>() / WIDTH as f32 + 1e-5).sqrt().recip();
    let normalised: Vec<f32> =
        input.iter().zip(&gains).map(|(x, gain)| scale * x * gain.to_f32()).collect();
    let row = |blocks: &[Weights]| {
        blocks.iter().flat_map(dequantise).zip(&normalised).map(|(w, x)| w * x).sum()
    };
    let logits: Vec<f32> = matrix.chunks(WIDTH / BLOCK_SIZE).map(row).collect();
    let total: f32 = logits.iter().map(|logit| logit.exp()).sum();
    let chances: Vec<f32> = logits.iter().map(|logit| logit.exp() / total).collect();

    println!("on {}:", device.name());
    check(&resources, "normalised", &normalised)?;
    check(&resources, "logits", &logits)?;
    check(&resources, "chances", &chances)
}
