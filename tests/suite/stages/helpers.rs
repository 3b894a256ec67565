//! An atomic in a helper invocation gives what its place holds, and writes nothing.

use clsl::ImageFormat;
use clsl_runtime::vulkan::Draw;
use clsl_runtime::{Resources, Texture};
use clsl_tests::Api;

/// Adds one to `place` for each fragment, by a loop that ends only when the atomic gives what was read.
fn counting(place: &str, read: &str, first: &str) -> String {
    format!(
        "(define-shader place :vertex ()
           (let ((uv (vec2 (if (= (vertex-index) 2) 0.97 0) (if (= (vertex-index) 1) 1.0 0))))
             (values (vec4 (- (* 2 uv) 1) 0 1) uv)))
         (define-shader paint :fragment
             ((uv :vec2) &uniform (total :uint :storage :read-write) (canvas :uimage2d :format :r32-uint))
           {first}
           (let ((rounds 0.0))
             (loop (let ((old {read}))
                     (when (= old (compare-and-swap {place} old (+ old 1))) (return)))
                   (incf rounds))
             (vec4 1 (fwidth-fine rounds) 0 1)))
         (define-program main :vertex place :fragment paint)"
    )
}

/// The fragments that are drawn, and what the buffer and the image have counted from 100.
fn draw(api: Api, source: &str) -> Option<[u32; 3]> {
    let canvas = Texture::new(ImageFormat::R32Uint, [1; 3]).with_texels(&[100u32]);
    let mut resources = Resources::new().buffer("total", &[100u32]).texture("canvas", canvas);
    let draw = Draw::new(8, 8).targets(&[ImageFormat::Rgba32Float]).clear([0.0; 4]);
    let picture = api.draw_into(&api.compile_source(source, "main")?, &mut resources, &draw);
    let pixels = picture[0].texels::<[f32; 4]>();
    // Software drivers end any loop at last. A helper's count of rounds shows in its quad's derivative.
    assert!(pixels.iter().all(|[_, rounds, ..]| *rounds < 1000.0), "{api:?}: {pixels:?}");
    let drawn = pixels.iter().filter(|[red, ..]| *red == 1.0).count() as u32;
    let [total, texel] =
        ["total", "canvas"].map(|name| resources.read::<u32>(name).unwrap()[0] - 100);
    Some([drawn, total, texel])
}

/// The triangle covers the 28 pixels above the diagonal, so the quads on that have helpers.
#[test]
fn a_compare_and_swap_loop_ends_with_the_right_total() {
    let odd_columns = "(when (oddp (truncate (x (fragment-coord)))) (discard))";
    let left_half = "(when (< (x uv) 0.5) (discard))";
    for (first, count) in [("", 28), (odd_columns, 16), (left_half, 6)] {
        for api in Api::ALL {
            let found = draw(api, &counting("total", "total", first));
            assert_eq!(found, Some([count, count, 0]), "{api:?}, {first}");
        }
        // WGSL has no exchange of texels.
        let texel = "(image-texel canvas (ivec2 0))";
        for api in [Api::Vulkan, Api::OpenGl, Api::Vulkan11] {
            let found = draw(api, &counting(texel, &format!("(atomic-logior {texel} 0)"), first));
            assert_eq!(found, Some([count, 0, count]), "{api:?}, {first}");
        }
    }
}
