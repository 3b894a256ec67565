//! Formats, filters, levels and cubes.

use crate::eval::sampler::Lookup;
use crate::eval::texels::Position;
use crate::eval::{Address, Filter, Sampler, Texels};
use crate::types::{ImageFormat, Shape};

fn floats(size: [u32; 3], layers: u32, levels: &[&[f32]]) -> Texels {
    let bytes = |level: &&[f32]| level.iter().flat_map(|float| float.to_le_bytes()).collect();
    let levels = levels.iter().map(bytes).collect();
    Texels { format: ImageFormat::R32Float, size, layers, samples: 1, levels }
}

fn linear() -> Sampler {
    let filter = Filter::Linear;
    Sampler { magnify: filter, minify: filter, levels: filter, ..Sampler::default() }
}

fn at<'a>(texels: &'a Texels, sampler: Sampler, shape: Shape, given: &[f64]) -> Lookup<'a> {
    texels.check(shape).unwrap();
    let coordinates = std::array::from_fn(|index| given.get(index).copied().unwrap_or(0.0));
    Lookup { texels, sampler, shape, coordinates, depth: None, offset: [0.0; 3] }
}

fn red(lookup: Lookup, detail: f64) -> f64 {
    lookup.sample(detail).unwrap()[0]
}

#[test]
fn every_format_holds_its_channels() {
    let origin = Position { texel: [0; 3], layer: 0, level: 0, sample: 0 };
    for format in ImageFormat::ALL {
        let mut texels = Texels::new(*format, [1; 3]);
        texels.write(origin, [1.0, 0.0, 1.0, 0.0]).unwrap();
        let (blue, alpha) = (format.channels() > 2, format.channels() < 4);
        assert_eq!(texels.read(origin).unwrap(), [1.0, 0.0, blue.into(), alpha.into()], "{format}");
    }
    for (format, texel, word) in [
        (ImageFormat::Rgba8Unorm, [1.0, 0.2, -1.0, 2.0], 0xFF00_33FF_u32),
        (ImageFormat::Rgba8Snorm, [1.0, -1.0, 0.0, -2.0], 0x8100_817F),
        (ImageFormat::Rg16Sint, [-2.0, 3.0, 0.0, 0.0], 0x0003_FFFE),
        (ImageFormat::Rg16Float, [1.0, -2.0, 0.0, 0.0], 0xC000_3C00),
        (ImageFormat::Rgb10a2Uint, [1.0, 2.0, 3.0, 2.0], 0x8030_0801),
        (ImageFormat::Rg11b10Ufloat, [1.0, 1.0, 1.0, 0.0], 0x781E_03C0),
    ] {
        let mut texels = Texels::new(format, [1; 3]);
        texels.write(origin, texel).unwrap();
        assert_eq!(texels.levels[0], word.to_le_bytes(), "{format}");
    }
}

#[test]
fn what_lies_outside_follows_the_address_mode() {
    let row = floats([4, 1, 1], 1, &[&[1.0, 2.0, 3.0, 4.0]]);
    for (address, expected) in [
        (Address::Repeat, [3.0, 2.0]),
        (Address::MirroredRepeat, [2.0, 3.0]),
        (Address::ClampToEdge, [1.0, 4.0]),
        (Address::ClampToBorder, [9.0, 9.0]),
    ] {
        let sampler = Sampler { address: [address; 3], border: [9.0; 4], ..Sampler::default() };
        assert_eq!([-0.3, 1.3].map(|s| red(at(&row, sampler, Shape::One, &[s]), 0.0)), expected);
    }
}

#[test]
fn filters_blend_texels_and_levels() {
    let square = floats([2, 2, 1], 1, &[&[0.0, 4.0, 8.0, 12.0], &[100.0]]);
    let lookup = |sampler| at(&square, sampler, Shape::Two, &[0.375, 0.5]);
    assert_eq!([-1.0, 0.25, 9.0].map(|level| red(lookup(linear()), level)), [5.0, 28.75, 100.0]);
    assert_eq!([0.5, 0.51].map(|level| red(lookup(Sampler::default()), level)), [8.0, 100.0]);
    assert_eq!(lookup(linear()).gather(0).unwrap(), [8.0, 12.0, 4.0, 0.0]);
    assert_eq!(red(Lookup { depth: Some(6.0), ..lookup(linear()) }, 0.0), 0.5);
    assert_eq!(lookup(linear()).detail([[0.5, 0.0, 0.0, 0.0], [0.0, 4.0, 0.0, 0.0]]), 3.0);

    let volume = floats([1, 1, 2], 1, &[&[0.0, 8.0]]);
    assert_eq!(red(at(&volume, linear(), Shape::Three, &[0.5, 0.5, 0.375]), 0.0), 2.0);
    let layers = floats([1, 1, 1], 3, &[&[1.0, 2.0, 3.0]]);
    let layer = |layer| red(at(&layers, linear(), Shape::OneArray, &[0.5, layer]), 0.0);
    assert_eq!([-1.0, 0.5, 0.6, 1.5, 7.0].map(layer), [1.0, 1.0, 2.0, 3.0, 3.0]);
}

#[test]
fn cubes_have_no_seams() {
    let cube = floats([2, 2, 1], 6, &[&std::array::from_fn::<_, 24, _>(|index| index as f32)]);
    let read = |sampler, direction: [f64; 3]| red(at(&cube, sampler, Shape::Cube, &direction), 0.0);
    // The texel of each face that touches the corner where x, y and z all have the face's sign.
    let (near, far) = (0.5, 1.0);
    let directions = [[far, near, near], [near, far, near], [near, near, far]];
    assert_eq!(directions.map(|to| read(Sampler::default(), to)), [0.0, 11.0, 17.0]);
    assert_eq!(directions.map(|to| read(Sampler::default(), to.map(|x| -x))), [6.0, 14.0, 23.0]);
    assert_eq!(read(linear(), [far, near, far]), 8.5);
    assert!((read(linear(), [far; 3]) - 28.0 / 3.0).abs() < 1e-12);
    let slopes = [[4.0, 0.0, 0.0, 0.0], [0.0; 4]];
    assert_eq!(at(&cube, linear(), Shape::Cube, &[0.0, 0.0, 2.0]).detail(slopes), 1.0);
}
