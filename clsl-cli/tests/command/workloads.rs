//! The compute workloads give the same results on the CPU and on Vulkan, from seeded data.

use std::path::Path;

use super::Folder;

/// A folder with a workload, `floats` and `integers` of 320 numbers each, and `noise.png`.
fn folder(workload: &str) -> Folder {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../benches/workloads/{workload}.clsl"));
    let mut random = fastrand::Rng::with_seed(6);
    let floats: Vec<_> = (0..320).flat_map(|_| (0.1 + random.f32()).to_le_bytes()).collect();
    let integers: Vec<_> = (0..320).flat_map(|_| random.u32(1..1000).to_le_bytes()).collect();
    let (mut picture, texels) = (Vec::new(), [(); 20 * 2 * 3].map(|()| random.u8(1..)));
    let mut encoder = png::Encoder::new(&mut picture, 20, 2);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&texels).unwrap();
    let source = std::fs::read(path).unwrap();
    Folder::with(&[
        ("a.clsl", &source),
        ("floats", &floats),
        ("integers", &integers),
        ("noise.png", &picture),
    ])
}

/// Checks that the CPU and Vulkan agree. `numbers` reads a run's results from its folder and its output.
fn agree(workload: &str, arguments: &str, tolerance: f64, numbers: fn(&Folder, &str) -> Vec<f64>) {
    let [ours, theirs] = ["cpu", "vulkan"].map(|device| {
        let folder = folder(workload);
        let (code, printed, messages) =
            folder.feed(&format!("run a.clsl --device {device} {arguments}"), "");
        assert_eq!(code, 0, "{messages}");
        numbers(&folder, &printed)
    });
    assert_eq!(ours.len(), theirs.len());
    let mut distinct = ours.clone();
    distinct.sort_by(f64::total_cmp);
    distinct.dedup();
    assert!(distinct.len() > 16, "{ours:?}");
    for (index, (a, b)) in ours.iter().zip(&theirs).enumerate() {
        assert!((a - b).abs() <= tolerance, "{workload}, at {index}: {a} and {b}");
    }
}

fn printed(_: &Folder, text: &str) -> Vec<f64> {
    text.split_whitespace()
        .map(|word| word.trim_matches(['#', '(', ')']).parse().unwrap())
        .collect()
}

#[test]
fn matmul() {
    let arguments = "--set m=5 --set n=18 --set k=17 --buffer a=floats --buffer b=floats --zero c=90 --groups 2 --print c";
    agree("matmul", arguments, 1e-5, printed);
}

#[test]
fn nbody() {
    let arguments = "--set body-count=80 --set dt=0.01 --set softening=0.1 --set damping=0.99 \
        --buffer bodies=floats --buffer velocities=floats --zero moved=80 --print moved --print velocities";
    agree("nbody", arguments, 1e-4, printed);
}

#[test]
fn scan() {
    let arguments = "--set number-count=320 --buffer numbers=integers --zero sums=320 --zero totals=1 --print sums --print totals";
    agree("scan", arguments, 0.0, printed);
}

#[test]
fn blur() {
    let arguments = "--set size=#(20|2) --set axis=#(1|0) --set radius=3 --set sigma=1.5 \
        --image source=noise.png --image blurred=20x2 --groups 1,2 --save blurred=out.png";
    agree("blur", arguments, 1.0, |folder, _| {
        folder.pixels("out.png").into_iter().map(f64::from).collect()
    });
}

#[test]
fn sdf() {
    let arguments = "--set eye=#(3|2|4) --set seconds=1.5 --set focus=#(0|0.5|0) --set focal-length=2 \
        --set resolution=#(12|8) --zero pixels=96 --groups 2 --save pixels=out";
    agree("sdf", arguments, 1.0, |folder, _| {
        folder.read("out").into_iter().map(f64::from).collect()
    });
}
