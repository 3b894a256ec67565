//! Lights for shaders.
#![deny(warnings, missing_docs)]

clsl::export_clsl!(brdf = "pbr/brdf.clsl");
