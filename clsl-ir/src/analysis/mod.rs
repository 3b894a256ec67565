//! Analyses of the IR. None of them changes it.

pub mod liveness;
pub mod mesh_order;
pub mod numbers;
pub mod pairings;
pub mod ranges;
pub mod reach;
pub mod uniformity;
