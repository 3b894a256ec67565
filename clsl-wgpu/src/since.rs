//! Chooses between the code for newer and for older versions of wgpu.
//!
//! The helpers write `since_30! { { NEW } else { OLD } }`, where the `else` is optional. Each version's
//! module imports `newer` or `older` under that name.
#![allow(unused_imports, unused_macros, reason = "the features decide which macro is needed")]

macro_rules! newer {
    ({ $($new:tt)* } $(else { $($old:tt)* })?) => { $($new)* };
}

macro_rules! older {
    ({ $($new:tt)* } $(else { $($old:tt)* })?) => { $($($old)*)? };
}

pub(crate) use {newer, older};
