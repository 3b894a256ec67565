//! The items of an imported package stand in its module.
#![deny(warnings, clippy::pedantic)]

mod own {
    clsl::clsl! {
        #![target(vulkan, webgpu)]
        #![programs = PROGRAMS]
        (import "suite/packages/lamps.clsl")
        (defconstant +count+ 3)
        (define-struct light (inner (:array lamps:light lamps:+count+)))
        (define-uniform gain :float)
        (define-shader paint :fragment (&uniform (all light))
          (vec4 (* gain lamps:gain (lamps:light-color (aref (light-inner all) 0))) 1))
        (define-program painted :vertex lamps:cover :fragment paint)
    }
}

mod common {
    clsl::include_clsl!("suite/packages/lamps.clsl");
}

mod sharing {
    clsl::clsl! {
        #![shared("suite/packages/lamps.clsl" = super::common)]
        (import "suite/packages/lamps.clsl")
        // This program pushes the package's module aside.
        (define-shader lamps :fragment (&uniform (one lamps:light)) (vec4 (lamps:light-color one) 1))
    }
}

#[test]
fn an_imported_package_has_a_module() {
    assert_eq!((own::COUNT, own::lamps::COUNT, common::COUNT), (3, 2, 2));
    let all = own::Light { inner: [own::lamps::Light::default(); 2] };
    let block = own::painted::MaterialFields { all, gain: 1.0, lamps_gain: 2.0 }.padded();
    assert_eq!(
        clsl::bytemuck::cast_slice::<_, u32>(&[block])[8..10],
        [2f32.to_bits(), 1f32.to_bits()]
    );
    let _: own::lamps::lamps::Frame = own::lamps::Frame { ambient: all.inner[0] };
    let _: own::lamps::lamps::Vertex = own::painted::Vertex::default();
    let listed: Vec<_> =
        own::PROGRAMS.iter().map(|one| format!("{} {}", one.name(), one.target())).collect();
    assert_eq!(listed, ["lamps vulkan", "lamps webgpu", "painted vulkan", "painted webgpu"]);
}

#[test]
fn a_shared_package_keeps_its_types() {
    let one: sharing::lamps_::Light = common::Light::default();
    assert_eq!(sharing::lamps::Material { one }.one, one);
    assert_eq!(sharing::lamps_::lamps::FRAGMENT, common::lamps::FRAGMENT);
}

/// Each invocation gives the items of the shared file, which must then be the same items.
mod twice {
    clsl::include_clsl!(#![shared("suite/packages/lamps.clsl" = super::common)] "suite/packages/lamps.clsl");
    clsl::include_clsl!(#![shared("suite/packages/lamps.clsl" = super::common)] "suite/packages/lamps.clsl");
}

#[test]
fn two_invocations_in_a_module_share_the_items_of_a_file() {
    let light: common::Light = twice::LightFields { color: twice::WHITE, reach: 2.0 }.padded();
    assert_eq!(clsl::bytemuck::cast::<_, [u32; 4]>(light), [1f32, 1.0, 1.0, 2.0].map(f32::to_bits));
}

mod namesakes {
    clsl::clsl! {
        (defpackage :haze (:export #:+quality+))
        (defpackage :tone (:export #:+quality+))
        (in-package :haze)
        (define-option +quality+ :low (:low :high))
        (in-package :tone)
        (define-option +quality+ :flat (:flat :filmic))
        (in-package :clsl-user)
        (define-shader fill (:compute :workgroup-size (1)) (&uniform (out :int :storage :read-write))
          (setf out (+ (if (eql haze:+quality+ :low) 1 2) (if (eql tone:+quality+ :flat) 10 20))))
        (define-program film :compute fill :variants (haze:+quality+ tone:+quality+))
    }
}

#[test]
fn two_options_of_one_name_have_their_packages_in_a_variant() {
    use namesakes::film::{HazeQuality, ToneQuality, Variant, program};
    let variant = Variant { haze_quality: HazeQuality::High, tone_quality: ToneQuality::Flat };
    let values: Vec<_> = program(variant).variant().map(|(_, value)| value).collect();
    assert_eq!(values, [":high", ":flat"]);
}
