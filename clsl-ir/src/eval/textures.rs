//! The operations of textures and storage images: which operand is which.

use super::invocation::{Running, Slopes};
use super::memory::split;
use super::sampler::Lookup;
use super::texels::Position;
use super::{Defined, Sampler, Texels};
use crate::types::{Shape, TypeKind};

/// Where a read's level of detail comes from.
pub(super) enum Detail {
    /// The derivatives across the quad.
    Implicit(Slopes),
    /// The derivatives across the quad, plus a bias operand.
    Biased(Slopes),
    /// An explicit level operand.
    Level,
    /// Two gradient operands.
    Gradients,
}

/// A handle holds its array element's index in this many low bits. The bits above hold its sampler's number plus one,
/// if it has a sampler.
const ELEMENT_BITS: u32 = 20;

const UNBOUND: &str = "this has no texels bound";

impl Running<'_, '_, '_> {
    /// The shape of the first operand, and whether the operation compares its depths.
    fn shape(&self) -> (Shape, bool) {
        match self.operand(0).ty.pointee().kind() {
            TypeKind::Texture(texture) => (texture.shape, self.step.op.compares() == Some(true)),
            TypeKind::Image(image) => (image.shape, false),
            TypeKind::Void
            | TypeKind::Address
            | TypeKind::Scalar(_)
            | TypeKind::Vector(..)
            | TypeKind::Matrix { .. }
            | TypeKind::Cooperative(_)
            | TypeKind::Sampler { .. }
            | TypeKind::Scene
            | TypeKind::Array(_)
            | TypeKind::Struct(_)
            | TypeKind::Pointer(..) => (Shape::Two, false),
        }
    }

    fn texels(&self) -> Defined<(&Texels, Sampler)> {
        let (resources, (global, rest)) = (&self.world.resources, split(self.cell(0, 0)));
        let (texels, own) =
            resources.texels((global, rest % (1 << ELEMENT_BITS))).ok_or(UNBOUND)?;
        let given = (rest >> ELEMENT_BITS).checked_sub(1).and_then(|at| resources.sampler(at));
        Ok((texels, given.unwrap_or(own)))
    }

    pub fn combine(&mut self) {
        let (resources, (global, element)) = (&self.world.resources, split(self.cell(1, 0)));
        let sampler =
            resources.count(global).map_or(global, |_| resources.element(global, element));
        self.put(0, self.cell(0, 0) | (sampler as u64 + 1) << ELEMENT_BITS);
    }

    /// The lookup at the coordinate operand. `offset` is the index of the offset operand, which may be absent.
    fn lookup(&self, offset: usize) -> Defined<Lookup<'_>> {
        let ((texels, sampler), (shape, shadow)) = (self.texels()?, self.shape());
        let (coordinates, depth) = (self.numbers(1), shadow.then(|| self.numbers::<1>(2)[0]));
        Ok(Lookup { texels, sampler, shape, coordinates, depth, offset: self.numbers(offset) })
    }

    pub fn size(&mut self) -> Defined<()> {
        let ((texels, _), (shape, _), [level]) = (self.texels()?, self.shape(), self.numbers(1));
        let mut size = texels.level_size(texels.level(level as i64)?);
        if shape.is_array() {
            size[shape.size_components() as usize - 1] =
                texels.layers / if shape.is_cube() { 6 } else { 1 };
        }
        self.give(&size.map(f64::from));
        Ok(())
    }

    pub fn count(&mut self, count: fn(&Texels) -> u32) -> Defined<()> {
        self.put(0, count(self.texels()?.0).into());
        Ok(())
    }

    pub fn sample(&mut self, detail: Detail) -> Defined<()> {
        let next = 2 + usize::from(self.shape().1);
        let lookup = self.lookup(match detail {
            Detail::Implicit(_) => next,
            Detail::Biased(_) | Detail::Level => next + 1,
            Detail::Gradients => next + 2,
        })?;
        let texel = lookup.sample(match detail {
            Detail::Implicit(slopes) => lookup.detail(slopes),
            Detail::Biased(slopes) => lookup.detail(slopes) + self.number(next, 0),
            Detail::Level => self.number(next, 0),
            Detail::Gradients => lookup.detail([self.numbers(next), self.numbers(next + 1)]),
        })?;
        self.give(&texel);
        Ok(())
    }

    pub fn query_level(&mut self, slopes: Slopes) -> Defined<()> {
        let lookup = self.lookup(2)?;
        let detail = lookup.detail(slopes);
        self.give(&[lookup.level(detail).0, detail + f64::from(lookup.sampler.bias)]);
        Ok(())
    }

    pub fn gather(&mut self) -> Defined<()> {
        let component = if self.shape().1 { 0 } else { self.cell(2, 0) as usize };
        self.give(&self.lookup(3)?.gather(component)?);
        Ok(())
    }

    /// The texel that the second operand names, with the sample in the operand `sample`.
    fn position(&self, sample: usize) -> Position {
        let (shape, mut texel) = (self.shape().0, self.numbers::<3>(1).map(|at| at as i64));
        let last = shape.texel_coordinates() as usize - 1;
        let has_layer = shape.is_array() || shape.is_cube();
        let layer = if has_layer { std::mem::take(&mut texel[last]) } else { 0 };
        let sample = if shape.is_multisampled() { self.number(sample, 0) as i64 } else { 0 };
        Position { texel, layer, level: 0, sample }
    }

    pub fn fetch(&mut self) -> Defined<()> {
        let mut position = self.position(2);
        if self.shape().0.has_levels() {
            let ([level], offset) = (self.numbers(2), self.numbers::<3>(3));
            position.level = level as i64;
            position.texel = [0, 1, 2].map(|axis| position.texel[axis] + offset[axis] as i64);
        }
        self.give(&self.texels()?.0.read(position)?);
        // A double cannot hold every 64-bit integer, so copy the bits.
        if self.texels()?.0.format.is_64_bit() {
            self.put(0, self.texels()?.0.read_bits(position)?);
        }
        Ok(())
    }

    pub fn subpass_load(&mut self) -> Defined<()> {
        let (texels, [sample]) = (self.texels()?.0, self.numbers(1));
        // A helper invocation may be outside the picture, so clamp its position.
        let [x, y] = [0, 1].map(|axis| i64::from(self.lane.pixel[axis].min(texels.size[axis] - 1)));
        self.give(&texels.read(Position {
            texel: [x, y, 0],
            layer: 0,
            level: 0,
            sample: sample as i64,
        })?);
        Ok(())
    }

    /// As [`Self::atomic`], on a texel.
    pub fn update_texel(&mut self) -> Defined<()> {
        let position = self.position(2);
        let held = self.texels()?.0.read_bits(position)?;
        self.put(0, held);
        if self.lane.is_helper {
            return Ok(());
        }
        let (bits, handle) = (self.updated(held)?, split(self.cell(0, 0)));
        self.world.resources.texels_mut(handle).ok_or(UNBOUND)?.write_bits(position, bits)
    }

    pub fn store_texel(&mut self) -> Defined<()> {
        if self.lane.is_helper {
            return Ok(());
        }
        let (position, texel, handle) = (self.position(3), self.numbers(2), split(self.cell(0, 0)));
        let bits = self.cell(2, 0);
        let texels = self.world.resources.texels_mut(handle).ok_or(UNBOUND)?;
        if texels.format.is_64_bit() {
            texels.write_bits(position, bits)
        } else {
            texels.write(position, texel)
        }
    }
}
