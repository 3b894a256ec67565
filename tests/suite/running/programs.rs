//! Programs on the CPU, held to Vulkan over the same resources.

use std::sync::Mutex;

use clsl::ImageFormat;
use clsl_runtime::cpu::{Picture, Program};
use clsl_runtime::vulkan::Draw;
use clsl_runtime::{Filter, Library, Resources, Sampler, Texture, Wrap};
use clsl_tests::{dispatch, draw};

use super::library;

clsl::clsl! {
    (define-struct spark (at :vec3) (age :uint))
    (define-uniform *step* :uint :value 2)
    (define-shader drift (:compute :workgroup-size (2))
        (&uniform (wind :vec3) (sparks (:array spark) :storage :read-write))
      (let ((i (x (global-invocation-id))))
        (incf (spark-at (aref sparks i)) wind)
        (incf (spark-age (aref sparks i)) *step*)))
}

#[test]
fn a_dispatch_takes_generated_structs_and_defaults() {
    let program = Program::new(&Library::from_source(drift::SOURCE).unwrap(), "drift").unwrap();
    let sparks = [0, 1, 2, 3].map(|age| Spark { at: [age as f32; 3], age });
    let expected = sparks
        .map(|Spark { at: [x, y, z], age }| Spark { at: [x + 1.0, y, z - 0.5], age: age + 2 });
    let bare = Resources::new().buffer("sparks", &sparks);
    let block = drift::Material { wind: [1.0, 0.0, -0.5], ..Default::default() };
    for mut resources in
        [bare.clone().block("material", &block), bare.clone().uniform("wind", &block.wind)]
    {
        let on_vulkan = dispatch(&drift::PROGRAM, resources.clone(), [2, 1, 1]);
        program.dispatch(&mut resources, [2, 1, 1]).unwrap();
        assert_eq!(resources.read::<Spark>("sparks").unwrap(), expected);
        assert_eq!(on_vulkan.read::<Spark>("sparks").unwrap(), expected);
    }
    assert!(
        program.dispatch(&mut bare.clone(), [1; 3]).unwrap_err().to_string().contains("`wind`")
    );
}

#[test]
fn a_picture_of_an_odd_size_is_vulkans() {
    let source = "
      (define-shader paint :fragment ((uv :vec2) &uniform (map :sampler2d))
        (let ((texel (sample map (* 2 uv))) (slope (dfdy (y uv))))
          (when (= (x (fragment-coord)) 2.5) (discard))
          (vec4 (x texel) (y uv) slope (if (front-facing-p) 1.0 0.5))))";
    let program = Program::new(&library(source), "paint").unwrap();
    let map = Texture::new(ImageFormat::R8Unorm, [2, 2, 1]).with_texels(&[0u8, 90, 200, 255]);
    let map = map.with_sampler(Sampler::new().filter(Filter::Linear).wrap(Wrap::Mirror));
    let (mut resources, seen) = (Resources::new().texture("map", map), Mutex::new(Vec::new()));
    let report = |rows| seen.lock().unwrap().push(rows);
    let picture = Picture::new(7, 5).format(ImageFormat::Rgba32Float).progress(&report);
    let ours: Vec<f32> = program.shade(&mut resources, &picture).unwrap().texels();
    let frame =
        draw(program.compiled(), resources, &Draw::new(7, 5).targets(&[ImageFormat::Rgba32Float]));
    let theirs: Vec<f32> = frame.targets[0].texels();
    assert_eq!(ours.len(), theirs.len());
    assert!(ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < 0.01), "{ours:?}\n{theirs:?}");
    let seen = seen.into_inner().unwrap();
    assert!(seen.is_sorted() && seen.len() == 3 && seen[2] == 5, "{seen:?}");
}

#[test]
fn a_fragment_shader_may_write_and_a_failure_changes_nothing() {
    let source = "
      (define-shader tally :fragment (&uniform (total :uint :storage :read-write))
        (when (= (atomic-incf total) 20) (loop (when (zerop total) (return))))
        (vec4 1))
      (define-shader fed :fragment ((color :vec3)) (vec4 color 1))";
    let program = Program::new(&library(source), "tally").unwrap().fuel(1000);
    let mut resources = Resources::new().buffer("total", &[0u32]);
    drop(program.shade(&mut resources, &Picture::new(5, 3)).unwrap());
    let error = program.shade(&mut resources, &Picture::new(5, 3)).unwrap_err().to_string();
    assert!(error.contains("in `tally`") && error.contains("test.clsl:3:"), "{error}");
    assert_eq!(resources.read::<u32>("total").unwrap(), [15]);

    let fed = Program::new(&library(source), "fed").unwrap();
    let error = fed.shade(&mut resources, &Picture::new(1, 1)).unwrap_err().to_string();
    assert!(error.contains("only a vertex shader"), "{error}");
}
