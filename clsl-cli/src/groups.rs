//! How many workgroups `run` dispatches.

use clap::Args;
use clsl_runtime::Resources;
use clsl_types::{BindingKind, Program, Resource, TypeKind};

use crate::inputs;
use crate::messages::{Failure, Messages};

#[derive(Args)]
pub struct Groups {
    /// How many workgroups to dispatch; a count that is left out is 1
    #[arg(long, value_name = "X,Y,Z", value_parser = counts)]
    groups: Option<[u32; 3]>,
    /// Dispatch the fewest workgroups that have so many invocations along each axis
    #[arg(long, value_name = "X,Y,Z", value_parser = counts, conflicts_with = "groups")]
    threads: Option<[u32; 3]>,
}

fn counts(text: &str) -> Result<[u32; 3], &'static str> {
    let counts: Result<Vec<u32>, _> = text.split(',').map(|count| count.trim().parse()).collect();
    let counts = counts.ok().filter(|counts| counts.len() <= 3);
    let counts = counts.ok_or("write up to three counts, as in 8,8,1")?;
    if counts.contains(&0) {
        return Err(
            "a count of 0 runs nothing; write 1 for a direction that the shader does not use",
        );
    }
    Ok([0, 1, 2].map(|axis| counts.get(axis).copied().unwrap_or(1)))
}

impl Groups {
    /// The requested workgroup counts. If none were requested, it returns one workgroup, and warns about any resource
    /// that is larger than that.
    pub fn count(
        &self,
        program: &Program,
        resources: &Resources,
        messages: Messages,
    ) -> Result<[u32; 3], Failure> {
        let size = resources.workgroup_size(program)?;
        let covering = |threads: [u32; 3]| [0, 1, 2].map(|axis| threads[axis].div_ceil(size[axis]));
        if let Some(groups) = self.groups.or(self.threads.map(covering)) {
            return Ok(groups);
        }
        for resource in program.resources() {
            if let Some(excess) = excess(resource, resources, size) {
                messages.warning(&format!("`{}` has {excess}", resource.name()));
            }
        }
        Ok([1; 3])
    }
}

/// Describes a buffer or an image that has more elements than one workgroup of `size` has invocations, and gives the
/// number of workgroups that would cover it.
fn excess(resource: Resource<'_>, resources: &Resources, size: [u32; 3]) -> Option<String> {
    let (has, runs, groups) = if resource.kind().is_image() {
        let [width, height, _] = resources.image(resource.name())?.size();
        let groups = [width.div_ceil(size[0]), height.div_ceil(size[1])];
        let [across, down] = Some(groups).filter(|groups| *groups != [1, 1])?;
        let runs = format!("{}x{}", size[0], size[1]);
        (format!("{width}x{height} texels"), runs, format!("{across},{down}"))
    } else {
        let invocations = size.iter().fold(1usize, |all, one| all.saturating_mul(*one as usize));
        let length = length(resource, resources).filter(|length| *length > invocations)?;
        let groups = length.div_ceil(invocations);
        (format!("{length} elements"), invocations.to_string(), groups.to_string())
    };
    Some(format!(
        "{has}, and one workgroup of {runs} runs: write `--groups {groups}` for an invocation \
         for each, or `--groups 1` if this is meant"
    ))
}

/// How many elements a buffer has, if it is an array or ends in one.
fn length(resource: Resource<'_>, resources: &Resources) -> Option<usize> {
    let ty =
        Some(resource.ty()).filter(|_| matches!(resource.kind(), BindingKind::StorageBuffer(_)))?;
    if let TypeKind::Array(_, length) = ty.kind() {
        return Some(length as usize);
    }
    let (offset, _, stride) = inputs::open_end(ty, resource.layout())?;
    resources.read::<u8>(resource.name()).ok()?.len().checked_sub(offset)?.checked_div(stride)
}
