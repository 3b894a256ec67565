//! Noise for shaders.
#![deny(warnings, missing_docs)]

clsl::export_clsl!(domain_warp, noise);
