//! Random texels of any format, as bytes and as the numbers that a shader sees.

use clsl::{ImageFormat, SampleKind};
use clsl_tests::Random;

/// One sample of one texel.
#[derive(Clone)]
pub struct Texel {
    pub bytes: Vec<u8>,
    pub value: [f64; 4],
}

impl Texel {
    /// Floats lie between -1 and 1, and are positive unless `signed`.
    pub fn random(format: ImageFormat, signed: bool, random: &mut Random) -> Self {
        let widths = match format {
            ImageFormat::Rgb10a2Unorm | ImageFormat::Rgb10a2Uint => [10, 10, 10, 2],
            ImageFormat::Rg11b10Ufloat => [11, 11, 10, 0],
            _ => [format.texel_size() * 8 / format.channels(); 4],
        };
        let (mut value, mut packed, mut shift) = ([0.0, 0.0, 0.0, 1.0], 0u128, 0u32);
        for (number, width) in value.iter_mut().zip(widths).take(format.channels() as usize) {
            let (bits, meaning) = channel(format, width, signed, random);
            *number = meaning;
            packed |= u128::from(bits & (u32::MAX >> (32 - width))) << shift;
            shift += width;
        }
        Self { bytes: packed.to_le_bytes()[..format.texel_size() as usize].to_vec(), value }
    }
}

/// Whether its channels are integers that stand for fractions.
pub fn is_normalized(format: ImageFormat) -> bool {
    format.name().ends_with("norm")
}

/// The bits of a channel, and what they mean.
fn channel(format: ImageFormat, width: u32, signed: bool, random: &mut Random) -> (u32, f64) {
    // Results come back as floats, which hold 24 bits.
    let bits = random.uint(0..1 << width.min(24)) << width.saturating_sub(24);
    let integer = ((bits << (32 - width)) as i32) >> (32 - width);
    let most = u32::MAX >> (32 - width);
    match format.kind() {
        SampleKind::Uint => (bits, f64::from(bits)),
        SampleKind::Int => (bits, f64::from(integer)),
        SampleKind::Float if format.name().ends_with("snorm") => {
            // The least integer is a second -1, which no store writes.
            let integer = integer.max(-((most / 2) as i32));
            (integer as u32, f64::from(integer) / f64::from(most / 2))
        }
        SampleKind::Float if is_normalized(format) => (bits, f64::from(bits) / f64::from(most)),
        SampleKind::Float => float(width, signed, random),
    }
}

fn float(width: u32, signed: bool, random: &mut Random) -> (u32, f64) {
    let (places, bias): (u32, u32) = match width {
        32 => (23, 127),
        16 => (10, 15),
        _ => (width - 5, 15),
    };
    let (fraction, halvings) = (random.uint(0..1 << places), random.uint(1..4));
    let bits = ((bias - halvings) << places) | fraction;
    let significand = 1.0 + f64::from(fraction) / f64::from(1u32 << places);
    let magnitude = significand / f64::from(1u32 << halvings);
    if signed && width >= 16 && random.uint(0..2) == 1 {
        (bits | (1 << (width - 1)), -magnitude)
    } else {
        (bits, magnitude)
    }
}
