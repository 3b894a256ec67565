//! What each compute workload is given to do.

/// What is bound after the uniform block.
#[derive(Clone, Copy)]
pub enum Resource {
    /// A buffer of this many words.
    Buffer(u32),
    /// A square image of four halves a texel, with this side.
    Image(u32),
}

pub struct Job {
    pub workload: &'static str,
    /// The words of the uniform block.
    pub block: Vec<u32>,
    pub resources: Vec<Resource>,
    pub workgroups: [u32; 2],
}

/// The five jobs. At a `scale` of 16, each fills a large GPU.
pub fn all(scale: u32) -> [Job; 5] {
    use Resource::{Buffer, Image};
    let float = f32::to_bits;
    let (side, order, bodies, blocks) =
        (512 * scale, 128 * scale, 512 * scale * scale, 248 * scale * scale);
    let (width, height) = (240 * scale, 136 * scale);
    let camera = [3.5, 2.5, 5.0, 0.7, 0.5, 0.6, 0.0, 1.8].map(float);
    [
        Job {
            workload: "blur",
            block: vec![side, side, 1, 0, 16, float(6.0)],
            resources: vec![Image(side); 2],
            workgroups: [side / 128, side],
        },
        Job {
            workload: "matmul",
            block: vec![order; 3],
            resources: vec![Buffer(order * order); 3],
            workgroups: [order / 16; 2],
        },
        Job {
            workload: "nbody",
            block: vec![bodies, float(0.01), float(0.1), float(0.99)],
            resources: vec![Buffer(4 * bodies); 3],
            workgroups: [bodies / 256, 1],
        },
        Job {
            workload: "scan",
            block: vec![512 * blocks],
            resources: vec![Buffer(512 * blocks), Buffer(512 * blocks), Buffer(blocks)],
            workgroups: [blocks, 1],
        },
        Job {
            workload: "sdf",
            block: [&camera[..], &[width, height]].concat(),
            resources: vec![Buffer(width * height)],
            workgroups: [width / 8, height / 8],
        },
    ]
}
