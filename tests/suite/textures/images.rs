//! Storage images of every shape and format are read, written and read back.

use std::collections::BTreeSet;

use clsl::{ImageFormat, SampleKind};
use clsl_tests::Random;

use super::channels::{Texel, is_normalized};
use super::fetching::{add_sizes, places};
use super::picture::{KINDS, Picture, Role, SHAPES, SQUARE, Shape};
use super::probes::{Arguments, Probes, first};

fn bits(kind: SampleKind, number: f64) -> u32 {
    match kind {
        SampleKind::Float => (number as f32).to_bits(),
        SampleKind::Int => number as i32 as u32,
        SampleKind::Uint => number as u32,
    }
}

fn check(shape: Shape, format: ImageFormat) {
    let before = Picture::new(shape, Role::Image, format);
    let mut after = Picture::new(shape, Role::Image, format);
    let place = first(before.extent(0).len(), "texel");
    let sample = if before.samples > 1 { ":sample index" } else { "" };
    let load = format!("(image-load it {place} {sample})");
    let exchange = format!("(let ((old {load})) (image-store it {place} value {sample}) old)");
    let read_back = format!("(progn (image-store it {place} value {sample}) {load})");
    // Less than a step of 16 bits.
    let tolerance = if is_normalized(format) { 1e-5 } else { 0.0 };

    let (mut probes, mut random, mut taken) = (Probes::default(), Random::new(3), BTreeSet::new());
    add_sizes(&mut probes, &before);
    for (texel, index) in places(&before, before.samples > 1) {
        let new = Texel::random(format, true, &mut random);
        let value = new.value.map(|number| bits(format.kind(), number));
        let arguments = Arguments { texel, index, value, ..Arguments::default() };
        match before.locate(texel, index) {
            None => probes.add(&read_back, arguments, &[0.0; 4], 0.0),
            // Two invocations at one texel would race.
            Some(at) if taken.contains(&at) => {}
            Some(at) => {
                if taken.len().is_multiple_of(2) {
                    probes.add(&exchange, arguments, &before.texels[at].value, tolerance);
                } else {
                    probes.add(&read_back, arguments, &new.value, tolerance);
                }
                taken.insert(at);
                after.texels[at] = new;
            }
        }
    }
    let (device, evaluator) = probes.compute(&before);
    let name = before.declaration();
    assert_eq!(evaluator, after.for_evaluator(), "{name} on the evaluator");
    assert_eq!(device, after.for_device().texels::<u8>(), "{name} on the device");
}

#[test]
fn every_shape_is_read_and_written_and_nothing_outside_it() {
    for shape in SHAPES {
        for format in KINDS {
            check(shape, format);
        }
    }
}

#[test]
fn every_format_is_read_and_written() {
    // `numbers` has those of 64 bits.
    for format in ImageFormat::ALL.iter().filter(|format| !format.is_64_bit()) {
        check(SQUARE, *format);
    }
}
