//! How the shaders of a ray program are grouped.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;

use crate::parts::List;
use crate::{Program, Stage};

/// The WGSL entry point that does nothing, for a hit group with no closest-hit shader.
pub const NO_CLOSEST_HIT: &str = "clsl_no_closest_hit";

/// The WGSL entry point of a ray program's shader. `earlier` is the number of shaders of the same stage before it.
pub fn ray_entry_point(stage: Stage, earlier: usize) -> String {
    let first = stage.facts().wgsl_entry.unwrap_or_default();
    if earlier == 0 { first.into() } else { format!("clsl_{first}_{earlier}") }
}

/// The shaders that run when a ray hits some geometry. Each field is an index into [`Program::shaders`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HitGroup {
    /// The closest-hit shader.
    pub closest: Option<u32>,
    /// The any-hit shader.
    pub any: Option<u32>,
    /// The intersection shader. A group that has one is for bounding boxes, and a group without one is for triangles.
    pub intersection: Option<u32>,
}

#[allow(missing_docs)]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RayParts {
    pub hit_groups: List<HitGroup>,
    pub depth: Option<u32>,
    /// The largest `:hit-offset` among the program's traces.
    pub hit_offset: u32,
    /// The largest `:hit-stride` among the program's traces.
    pub hit_stride: u32,
}

impl RayParts {
    /// The value for a program that traces no rays.
    pub const NONE: Self =
        Self { hit_groups: Cow::Borrowed(&[]), depth: Some(0), hit_offset: 0, hit_stride: 0 };
}

impl Program {
    /// A ray program's hit groups, in the order of its `:hit` option. A program that traces rays has at least one.
    pub fn hit_groups(&self) -> &[HitGroup] {
        &self.parts.rays.hit_groups
    }

    /// The maximum nesting depth of calls of `trace-ray`. It is `None` if the calls can recurse, that is, if a shader's
    /// trace can invoke the same shader again.
    pub fn ray_depth(&self) -> Option<u32> {
        self.parts.rays.depth
    }

    /// How many hit groups the program's traces can select for an instance with `geometries` geometries, counting from
    /// the instance's own group. The host must keep all of these groups inside the shader binding table.
    pub fn hit_groups_reached(&self, geometries: u32) -> u32 {
        let RayParts { hit_offset, hit_stride, .. } = self.parts.rays;
        let last = geometries.saturating_sub(1).saturating_mul(hit_stride);
        last.saturating_add(hit_offset).saturating_add(1)
    }
}
