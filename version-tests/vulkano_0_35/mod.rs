//! vulkano and the validation layer take what the helpers make, and the driver runs it.
#![allow(unsafe_code, reason = "vulkano's dispatches and draws are unsafe")]

mod computing;
mod drawing;
mod gpu;
mod loading;
