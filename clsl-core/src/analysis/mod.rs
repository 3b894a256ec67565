//! Questions about the IR. Nothing here changes it.

pub(crate) mod liveness;
pub(crate) mod ranges;
pub(crate) mod reach;
pub(crate) mod uniformity;
