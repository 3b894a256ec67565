//! A program for WebGPU is replaced only by one that fits its layouts and its device.

use clsl::{Feature, ImageFormat, Stage, Target};
use clsl_runtime::{DiagnosticKind, Registry, Resources, Texture};
use clsl_tests::Api;

use super::{compile, library};

fn counter(shared: u32, form: &str) -> String {
    format!(
        "(define-shader main (:compute :workgroup-size (1))
             (&uniform (first :sampler2d) (second :sampler2d) (counts :uimage2d :format :r32-uint)
              &shared (room (:array :uint {shared})))
           (let ((texel (uint (round (* 255 (x (sample second (vec2 0.5) :level 0)))))))
             (setf (aref room texel) 1)
             {form}))"
    )
}

const ADDS: &str =
    "(atomic-incf (image-texel counts (ivec2 0)) (uint (round (x (fetch first (ivec2 0))))))";
const STORES: &str = "(image-store counts (ivec2 0) (uvec4 (+ texel (aref room texel))))";

#[test]
fn samplers_and_atomic_images_stay_as_they_were_bound() {
    let old = compile(&counter(64, ADDS)).unwrap();
    let edited = counter(64, STORES).replace("(first :sampler2d)", "");
    let new = library(&edited).compile_like(&old, Target::WebGpu, &[]).unwrap();
    assert!(new.features().contains(&Feature::TextureAtomics));
    let texel = |value: u8| Texture::new(ImageFormat::R8Unorm, [1; 3]).with_texels(&[value]);
    let given = Resources::new().texture("first", texel(9)).texture("second", texel(255));
    let given = given.texture("counts", Texture::new(ImageFormat::R32Uint, [1; 3]));
    // The index is past the end of `room`, so it reads as 0.
    assert_eq!(Api::WebGpu.dispatch(&new, given, [1; 3]).read::<u32>("counts").unwrap(), [255]);
}

#[test]
fn an_edit_may_not_outgrow_the_layouts_or_the_limits() {
    let old = compile(&counter(64, STORES)).unwrap();
    let refit = |source: String| {
        library(&source).compile_like(&old, Target::WebGpu, &[Feature::TextureAtomics])
    };
    assert_eq!(refit(counter(4096, STORES)).unwrap().shared_size(), old.shared_size());
    for (source, words) in
        [(counter(4097, STORES), "16400 bytes"), (counter(64, ADDS), "`texture-atomics`")]
    {
        let error = refit(source).unwrap_err();
        assert_eq!(error.diagnostics()[0].kind(), DiagnosticKind::LayoutChanged);
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_registry_compiles_a_stale_program_for_its_target_again() {
    let registry = Registry::new();
    registry
        .define("a", "(defconstant +level+ 0.25) (define-shader main :fragment () (vec4 +level+))")
        .unwrap();
    let mut program = registry.compile("main", Target::WebGpu).unwrap();
    registry.define("b", "(defconstant +level+ 0.75)").unwrap();
    assert!(registry.is_stale(&program));
    program = registry.recompile(&program).unwrap();
    assert!(program.source(Stage::Fragment).unwrap().contains("0.75"));
}
