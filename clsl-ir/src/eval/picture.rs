//! Runs a fragment shader over a whole picture.

use clsl_base::Id;

use super::invocation::Invocation;
use super::stages::mistake;
use super::subgroups::SUBGROUP_SIZE;
use super::texels::write_texel;
use super::{Evaluated, Executable, Resources};
use crate::ir::{BuiltIn, Execution, Global, Interface, Module, Role, Slot};
use crate::types::{ImageFormat, SampleKind, Scalar, Type};

/// The first output of the fragment shader `name`, if the shader can be drawn on its own into a picture of `format`.
pub fn picture_output(module: &Module, name: &str, format: ImageFormat) -> Evaluated<Id<Global>> {
    let is_unfed = |(_, global): (_, &Global)| match global.role {
        Role::Input(Interface { slot: Slot::Location(location), .. }) => {
            (location, global.ty) != (0, Type::VEC2)
        }
        Role::Input(_)
        | Role::Output(_)
        | Role::Uniform(_)
        | Role::Storage(..)
        | Role::Handle(..)
        | Role::Push
        | Role::Specialization { .. }
        | Role::Workgroup { .. }
        | Role::Private(_) => false,
    };
    if module.globals.iter().any(is_unfed) {
        return Err(mistake(format!("`{name}` has inputs that only a vertex shader can give"))
            .help("to be drawn over a picture, it may have one input: a `:vec2`, from 0 to 1"));
    }
    let is_first = |(_, global): &(_, &Global)| {
        matches!(global.role, Role::Output(Interface { slot: Slot::Location(0), .. }))
            && global.ty.scalar() == Some(scalar_of(format))
    };
    module.globals.iter().find(is_first).map(|(id, _)| id).ok_or_else(|| {
        mistake(format!("`{name}` gives no value for a picture of :{format}"))
            .help(format!("make its first value a `:{}` or a vector of them", format.kind()))
    })
}

fn scalar_of(format: ImageFormat) -> Scalar {
    match format.kind() {
        SampleKind::Float => Scalar::Float,
        SampleKind::Int => Scalar::Int,
        SampleKind::Uint => Scalar::Uint,
    }
}

impl Executable {
    /// Shades the one or two rows from `top` that `band` has room for.
    pub(super) fn paint(
        &self,
        [width, height]: [u32; 2],
        top: u32,
        format: ImageFormat,
        band: &mut [u8],
        resources: &mut Resources,
    ) -> Evaluated<()> {
        let (function, ()) =
            self.entry("fragment", |stage| (stage == Execution::FRAGMENT).then_some(()))?;
        let name = self.root.as_ref().and_then(|(_, name)| name.as_deref()).unwrap_or_default();
        let value = self.globals[picture_output(&self.module, name, format)?.index()];
        let (scalar, fuel) = (scalar_of(format), resources.fuel);
        let mask =
            self.interface(false).find(|(slot, ..)| *slot == Slot::BuiltIn(BuiltIn::SampleMask));
        // A pixel has one sample, which is drawn if the lowest bit of the mask is set.
        let is_drawn = |lane: &Invocation| {
            !lane.is_helper && mask.is_none_or(|(_, place, _)| lane.cells[place.at] & 1 == 1)
        };
        let (inputs, size) =
            (self.interface(true).collect::<Vec<_>>(), format.texel_size() as usize);
        let (mut world, mut lanes) =
            (self.world(resources)?, [(); 4].map(|()| Invocation::new(self)));
        for left in (0..width).step_by(2) {
            let pixels = [[left, top], [left + 1, top], [left, top + 1], [left + 1, top + 1]];
            for ((lane, [x, y]), index) in lanes.iter_mut().zip(pixels).zip(0u32..) {
                lane.start(self, function);
                (lane.is_helper, lane.pixel) = (x >= width || y >= height, [x, y]);
                let (x, y) = (f64::from(x) + 0.5, f64::from(y) + 0.5);
                for &(slot, place, scalar) in &inputs {
                    let numbers = match slot {
                        Slot::Location(_) => {
                            [x / f64::from(width), y / f64::from(height), 0.0, 0.0]
                        }
                        Slot::BuiltIn(BuiltIn::FragmentCoord) => [x, y, 0.0, 1.0],
                        Slot::BuiltIn(BuiltIn::FrontFacing) => [1.0; 4],
                        Slot::BuiltIn(BuiltIn::HelperInvocation) => [lane.is_helper.into(); 4],
                        Slot::BuiltIn(BuiltIn::SamplePosition) => [0.5; 4],
                        Slot::BuiltIn(BuiltIn::SubgroupSize) => [SUBGROUP_SIZE as f64; 4],
                        Slot::BuiltIn(BuiltIn::SubgroupInvocationId) => [index.into(); 4],
                        Slot::BuiltIn(_) => [0.0; 4],
                    };
                    lane.fill(place, numbers.iter().map(|number| scalar.round(*number)));
                }
            }
            world.fuel = fuel;
            self.run_quad(&mut lanes, &mut world)?;
            for (lane, [x, y]) in lanes.iter().zip(pixels).filter(|(lane, _)| is_drawn(lane)) {
                let mut texel = [0.0, 0.0, 0.0, 1.0];
                for (channel, cell) in texel.iter_mut().zip(&lane.cells[value.range()]) {
                    *channel = scalar.float(*cell);
                }
                let index = (y - top) as usize * width as usize + x as usize;
                write_texel(format, texel, &mut band[index * size..][..size]);
            }
        }
        Ok(())
    }
}
