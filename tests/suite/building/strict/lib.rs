//! A crate with every lint and attribute that generated code must live under.
#![no_std]
#![no_implicit_prelude]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, clippy::pedantic, rustdoc::broken_intra_doc_links)]
#![deny(missing_debug_implementations, rust_2018_idioms, trivial_casts, unreachable_pub)]
#![deny(unused_qualifications, unused_results)]

/// All of it is public.
pub mod public {
    ::shading::include_clsl!(#![crate = ::shading] "all.clsl");
}

/// None of it is used.
mod private {
    ::shading::include_clsl!(#![crate = ::shading] "all.clsl");
}

::shading::export_clsl!(#![crate = ::shading] lamps);

/// The items of an imported package.
pub mod importing {
    ::shading::clsl! {
        #![crate = ::shading]
        #![programs = PROGRAMS]
        (import "shaders/lamps.clsl")
        (defconstant +sizes+ (vector (vec2 1) (vec2 123456.5)))
        (define-program unlit :vertex lamps:cover)
    }
}

macro_rules! flat {
    ($name:ident $($color:tt)*) => {
        ::shading::clsl! {
            #![crate = ::shading]
            (define-shader $name :fragment (&uniform (base-color :vec4)) $($color)*)
        }
    };
}

flat! { plain base-color }
flat! { doubled (* 2 base-color) }

/// An invocation in a function, beside types that have the names of Rust's own.
#[must_use]
pub fn in_a_function() -> usize {
    ::shading::clsl! {
        #![crate = ::shading]
        #![derive(::core::cmp::Eq, ::core::hash::Hash)]
        (define-struct default (count :uint) (sizes :uvec3) (list (:array :int 3)))
        (define-shader counted :fragment (&uniform (counts default)) (uvec4 (default-count counts)))
    }
    counted::FRAGMENT.len() + ::core::mem::size_of::<Default>()
}
