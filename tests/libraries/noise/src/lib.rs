//! Noise for shaders.
#![deny(warnings, missing_docs)]

clsl::export_clsl!(#![define(+reach+ 2)] domain_warp, noise);
