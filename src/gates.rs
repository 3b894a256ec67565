//! Keeps the generated items that are for the graphics crates whose features are on.
//!
//! A procedural macro cannot tell which features are on, because cargo resolves the macro crate's features separately
//! from this crate's.

#[doc(hidden)]
#[macro_export]
macro_rules! __keep {
    ($($items:tt)*) => { $($items)* };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __discard {
    ($($items:tt)*) => {};
}

/// Declares macros that keep their items if any of their features is on.
macro_rules! gates {
    ($($name:ident: $($feature:literal)*;)*) => {$(
        #[cfg(any($(feature = $feature),*))]
        pub use crate::__keep as $name;
        #[cfg(not(any($(feature = $feature),*)))]
        pub use crate::__discard as $name;
    )*};
}

gates! {
    if_ash_0_38: "ash-0_38";
    if_vulkano_0_35: "vulkano-0_35";
    if_wgpu: "wgpu-29" "wgpu-30" "wgpu-31";
    if_wgpu_29: "wgpu-29";
    if_wgpu_30: "wgpu-30";
    if_wgpu_31: "wgpu-31";
}

/// Puts the items in a module for each version of wgpu that is on. In each, `__clsl_wgpu` names the
/// helpers for that version.
#[doc(hidden)]
#[macro_export]
macro_rules! __for_each_wgpu {
    ($docs:literal $items:tt) => {
        $crate::__for_each_wgpu!(if_wgpu_29 wgpu_29 $docs $items);
        $crate::__for_each_wgpu!(if_wgpu_30 wgpu_30 $docs $items);
        $crate::__for_each_wgpu!(if_wgpu_31 wgpu_31 $docs $items);
    };
    ($gate:ident $version:ident $docs:literal { $($items:tt)* }) => {
        $crate::__private::$gate! {
            #[doc = $docs]
            pub mod $version {
                use $crate::$version as __clsl_wgpu;
                $($items)*
            }
        }
    };
}

pub use crate::__for_each_wgpu as for_each_wgpu;
