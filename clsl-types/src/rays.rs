//! How the shaders of a ray program are grouped.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;

use crate::parts::List;
use crate::{Program, Stage};

/// The WGSL entry point that does nothing, for a hit group with no closest-hit shader.
pub const NO_CLOSEST_HIT: &str = "clsl_no_closest_hit";

/// The WGSL entry point of a ray program's shader, when `earlier` shaders of its stage come before it.
pub fn ray_entry_point(stage: Stage, earlier: usize) -> String {
    let first = stage.facts().wgsl_entry.unwrap_or_default();
    if earlier == 0 { first.into() } else { format!("clsl_{first}_{earlier}") }
}

/// The shaders that run for a ray's hits on some geometry. Each is a position among [`Program::shaders`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HitGroup {
    /// The closest-hit shader.
    pub closest: Option<u32>,
    /// The any-hit shader.
    pub any: Option<u32>,
    /// The intersection shader. A group that has one is for boxes, and any other for triangles.
    pub intersection: Option<u32>,
}

#[allow(missing_docs)]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RayParts {
    pub hit_groups: List<HitGroup>,
    pub depth: Option<u32>,
    /// The greatest `:hit-offset` of its traces.
    pub hit_offset: u32,
    /// The greatest `:hit-stride` of its traces.
    pub hit_stride: u32,
}

impl RayParts {
    /// Those of a program that traces no ray.
    pub const NONE: Self =
        Self { hit_groups: Cow::Borrowed(&[]), depth: Some(0), hit_offset: 0, hit_stride: 0 };
}

impl Program {
    /// A ray program's hit groups, in the order of its `:hit`. One that traces rays has at least one.
    pub fn hit_groups(&self) -> &[HitGroup] {
        &self.parts.rays.hit_groups
    }

    /// The most calls of `trace-ray` that can be under way at once, one inside another. It is `None` if a
    /// shader's trace can lead to that shader again.
    pub fn ray_depth(&self) -> Option<u32> {
        self.parts.rays.depth
    }

    /// How many hit groups its traces may reach for an instance that has so many geometries, counted from the
    /// instance's own group. The host must keep all of those inside the table.
    pub fn hit_groups_reached(&self, geometries: u32) -> u32 {
        let RayParts { hit_offset, hit_stride, .. } = self.parts.rays;
        let last = geometries.saturating_sub(1).saturating_mul(hit_stride);
        last.saturating_add(hit_offset).saturating_add(1)
    }
}
