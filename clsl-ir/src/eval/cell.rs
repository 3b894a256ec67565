//! The narrow numbers that texels and packed words hold.

/// How a channel of a texel, or a part of a packed word, encodes a number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Unorm,
    Snorm,
    Uint,
    Sint,
    /// A float of 32 or 16 bits, or an unsigned float of 11 or 10 bits.
    Float,
}

/// The number of fraction bits in a float of `width` bits that has a 5-bit exponent.
fn fraction_bits(width: u32) -> i32 {
    width.min(15) as i32 - 5
}

impl Encoding {
    /// Decodes the low `width` bits of `bits`, and ignores the rest.
    pub fn unpack(self, width: u32, bits: u32) -> f64 {
        let most = u32::MAX >> (32 - width);
        let (bits, signed) = (bits & most, (bits << (32 - width)) as i32 >> (32 - width));
        match self {
            Self::Unorm => (bits as f32 / most as f32).into(),
            Self::Snorm => (signed as f32 / (most / 2) as f32).max(-1.0).into(),
            Self::Uint => bits.into(),
            Self::Sint => signed.into(),
            Self::Float if width == 32 => f32::from_bits(bits).into(),
            Self::Float => {
                let places = fraction_bits(width);
                let (exponent, fraction) = (bits as i32 >> places & 31, bits & ((1 << places) - 1));
                let magnitude = match exponent {
                    0 => libm::scalbn(fraction.into(), -14 - places),
                    31 if fraction == 0 => f64::INFINITY,
                    31 => f64::NAN,
                    _ => libm::scalbn((fraction | 1 << places).into(), exponent - 15 - places),
                };
                if bits >> 15 == 1 { -magnitude } else { magnitude }
            }
        }
    }

    /// Encodes `number` as the nearest value that fits in `width` bits.
    pub fn pack(self, width: u32, number: f64) -> u32 {
        let most = u32::MAX >> (32 - width);
        let half = f64::from(most / 2);
        let scaled =
            |low: f32, by: u32| libm::roundevenf((number as f32).clamp(low, 1.0) * by as f32);
        most & match self {
            Self::Unorm => scaled(0.0, most) as u32,
            Self::Snorm => scaled(-1.0, most / 2) as i32 as u32,
            Self::Uint => (number as u32).min(most),
            Self::Sint => number.clamp(-half - 1.0, half) as i32 as u32,
            Self::Float if width == 32 => (number as f32).to_bits(),
            Self::Float => {
                let places = fraction_bits(width);
                if number.is_nan() {
                    return 63 << (places - 1);
                } else if width < 16 && number < 0.0 {
                    return 0;
                }
                let exponent = libm::ilogb(number).clamp(-14, 16);
                let digits = libm::roundeven(libm::scalbn(number.abs(), places - exponent));
                // The leading digit, and a carry out of the fraction, add to the exponent.
                let magnitude = (((exponent + 14) as u32) << places).saturating_add(digits as u32);
                magnitude.min(31 << places) | u32::from(number.is_sign_negative()) << 15
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Encoding;

    #[test]
    fn every_narrow_number_packs_back_to_its_bits() {
        let widths = [(Encoding::Float, [10, 11, 16]), (Encoding::Unorm, [2, 8, 16])];
        for (encoding, width) in widths.iter().flat_map(|(e, widths)| widths.map(|w| (*e, w))) {
            for bits in 0..1 << width {
                let number = encoding.unpack(width, bits);
                assert!(number.is_nan() || encoding.pack(width, number) == bits, "{bits:x}");
            }
        }
    }

    /// The values are those of IEEE 754's binary16.
    #[test]
    fn halves_round_to_even() {
        for (number, bits) in [
            (1.0, 0x3C00),
            (-2.0, 0xC000),
            (65519.0, 0x7BFF),
            (65520.0, 0x7C00),
            (2049.0, 0x6800),
            (2051.0, 0x6802),
            (5.960464477539063e-8, 1),
            (2.9802322387695312e-8, 0),
            (f64::NEG_INFINITY, 0xFC00),
        ] {
            assert_eq!(Encoding::Float.pack(16, number), bits, "{number}");
        }
    }
}
