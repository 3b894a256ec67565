//! Texels by their integer coordinates, and the sizes of textures, in and out of range.

use clsl::ImageFormat;
use clsl_tests::Random;

use super::picture::{Family, KINDS, Picture, Role, SHAPES};
use super::probes::{Arguments, OFFSET, Probes, first, offset_option};

/// Every level or sample of a picture, then some that it lacks.
fn indices(picture: &Picture) -> Vec<i32> {
    let count = picture.indices() as i32;
    (0..count).chain([count, -1, 32, i32::MIN, i32::MAX]).collect()
}

/// Texels with their levels or samples: some inside, and some past each bound in turn.
pub fn places(picture: &Picture, has_index: bool) -> Vec<([i32; 4], i32)> {
    let (mut places, mut random) = (Vec::new(), Random::new(2));
    for index in if has_index { indices(picture) } else { vec![0] } {
        places.push(([0; 4], index));
        if picture.locate([0; 4], index).is_none() {
            continue;
        }
        let extent = picture.extent(if picture.levels > 1 { index as u32 } else { 0 });
        let mut last = [0i32; 4];
        for (axis, length) in extent.iter().copied().enumerate() {
            last[axis] = length - 1;
            for at in [-1, length, i32::MIN, i32::MAX, 1 << 16] {
                let mut texel = [0i32; 4];
                texel[axis] = at;
                places.push((texel, index));
            }
        }
        places.push((last, index));
        for _ in 0..6 {
            places.push((last.map(|most| random.uint(0..most as u32 + 1) as i32), index));
        }
    }
    places
}

/// Adds every question about the picture's counts that it answers.
pub fn add_sizes(probes: &mut Probes, picture: &Picture) {
    let size = |level: u32| {
        let mut size = picture.level_size(level)[..picture.shape.axes].to_vec();
        if picture.shape.is_array {
            size.push(picture.layers / picture.shape.faces());
        }
        size.into_iter().map(f64::from).collect::<Vec<f64>>()
    };
    let none = Arguments::default();
    probes.add("(texture-size it)", none, &size(0), 0.0);
    if picture.samples > 1 {
        probes.add("(texture-samples it)", none, &[f64::from(picture.samples)], 0.0);
    }
    if picture.levels > 1 {
        probes.add("(texture-levels it)", none, &[f64::from(picture.levels)], 0.0);
        let zero = vec![0.0; size(0).len()];
        probes.add("(texture-size it 1)", none, &size(1), 0.0);
        probes.add(&format!("(texture-size it {})", picture.levels), none, &zero, 0.0);
        for index in indices(picture) {
            let exists = (index as u32) < picture.levels;
            let expected = if exists { size(index as u32) } else { zero.clone() };
            probes.add("(texture-size it index)", Arguments { index, ..none }, &expected, 0.0);
        }
    }
}

fn add_fetches(probes: &mut Probes, picture: &Picture) {
    let (shape, texel) = (picture.shape, first(picture.extent(0).len(), "texel"));
    let option = match shape.family {
        Family::Plain => ":level index",
        Family::Multisampled => ":sample index",
        Family::Buffer => "",
        Family::Cube => return,
    };
    let form = format!("(fetch it {texel} {option})");
    let bare = format!("(fetch it {texel})");
    let shifted = format!("(fetch it {texel} {option} {})", offset_option(shape.axes));
    for (texel, index) in places(picture, !option.is_empty()) {
        let mut arguments = Arguments { texel, index, ..Arguments::default() };
        probes.add(&form, arguments, &picture.value(texel, index), 0.0);
        if shape.has_levels() {
            probes.add(&bare, arguments, &picture.value(texel, 0), 0.0);
            // What counts is whether the texel is in range once the offset is added.
            for (at, offset) in arguments.texel.iter_mut().zip(OFFSET).take(shape.axes) {
                *at = at.wrapping_sub(offset);
            }
            probes.add(&shifted, arguments, &picture.value(texel, index), 0.0);
        }
    }
}

#[test]
fn every_texture_gives_its_texels_and_sizes_and_zero_outside() {
    for shape in SHAPES {
        for format in KINDS {
            let (picture, mut probes) =
                (Picture::new(shape, Role::Texture, format), Probes::default());
            add_sizes(&mut probes, &picture);
            add_fetches(&mut probes, &picture);
            probes.compute(&picture);
        }
    }
}

#[test]
fn every_shadow_texture_gives_its_sizes() {
    for shape in SHAPES.into_iter().filter(|shape| shape.has_shadows()) {
        let picture = Picture::new(shape, Role::Shadow, ImageFormat::R32Float);
        let mut probes = Probes::default();
        add_sizes(&mut probes, &picture);
        probes.compute(&picture);
    }
}
