//! Random numbers for shaders.
#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs)]

clsl::export_clsl!(random);
