//! The two tessellation stages, and programs of all five graphics stages.

use clsl_runtime::vulkan::{Cull, Draw, Resources};
use clsl_tests::assert_close;

use super::{COVER, covered, pixels, render};

const PAINT: &str = "(define-shader paint :fragment ((uv :vec2)) (vec4 uv 0 1))";

/// [`COVER`]'s triangle through all five stages, with `levels` as the control shader's statement.
fn five_stages(levels: &str) -> String {
    format!(
        "{COVER}{PAINT}
        (define-shader divide (:tessellation-control :patch-size 3 :vertices 3) ((uv (:array :vec2 3)))
          {levels}
          (values (input-position (invocation-id)) (aref uv (invocation-id))))
        (define-shader blend (:tessellation-evaluation :patch-size 3) ((uv (:array :vec2 3)))
          (let ((at (tessellation-coord)))
            (values (* (mat3x4 (input-position 0) (input-position 1) (input-position 2)) at)
                    (* (mat3x2 (aref uv 0) (aref uv 1) (aref uv 2)) at))))
        (define-shader pass (:geometry :input :triangles :output :triangle-strip :max-vertices 3) ((uv (:array :vec2 3)))
          (dotimes (i 3) (emit-vertex (input-position i) (aref uv i))))
        (define-program main :vertex cover :tessellation-control divide
          :tessellation-evaluation blend :geometry pass :fragment paint)"
    )
}

#[test]
fn five_stages_draw_what_two_do() {
    let plain = pixels(&covered(PAINT), Draw::new(8, 8));
    for levels in [
        "(set-tessellation-levels (vec3 1) 1)",
        "(set-tessellation-levels (vec4 3 5 7 0) (vec2 6 0))",
    ] {
        assert_close(
            pixels(&five_stages(levels), Draw::new(8, 8)).as_flattened(),
            plain.as_flattened(),
            2e-3,
        );
    }
}

#[test]
fn levels_left_unset_discard_the_patch() {
    let source = five_stages("(when (plusp (primitive-id)) (set-tessellation-levels (vec3 1) 1))");
    assert_eq!(pixels(&source, Draw::new(2, 2)), [[0.0; 4]; 4]);
}

#[test]
fn the_winding_decides_what_culling_drops() {
    for (winding, cull, drawn) in [
        ("counter-clockwise", Cull::Back, 1.0),
        ("counter-clockwise", Cull::Front, 0.0),
        ("clockwise", Cull::Back, 0.0),
        ("clockwise", Cull::Front, 1.0),
    ] {
        // The domain lies on the picture the same way up.
        let source = format!(
            "(define-shader place :vertex () (vec4 0))
             (define-shader divide (:tessellation-control :patch-size 1 :vertices 1) ()
               (set-tessellation-levels (vec4 2) (vec2 2))
               (vec4 0))
             (define-shader spread (:tessellation-evaluation :patch-size 1 :domain :quads :winding :{winding}) ()
               (vec4 (- (* 2 (swizzle (tessellation-coord) :xy)) 1) 0 1))
             (define-shader paint :fragment () (vec4 1))
             (define-program main :vertex place :tessellation-control divide :tessellation-evaluation spread :fragment paint)"
        );
        assert_eq!(
            pixels(&source, Draw::new(3, 3).vertices(0..1).cull(cull)),
            [[drawn; 4]; 9],
            "{winding} {cull:?}"
        );
    }
}

/// The counts follow from the section on tessellation of Vulkan's specification.
#[test]
fn domains_and_spacings_make_their_primitives() {
    for (options, levels, primitive, count) in [
        (":domain :quads", "(vec4 2) (vec2 2)", "triangles", 8),
        (":domain :triangles", "(vec3 2) 2", "triangles", 6),
        (":domain :triangles :point-mode t", "(vec3 2) 2", "points", 7),
        (":domain :isolines", "(vec2 2 2.5)", "lines", 6),
        (":domain :isolines :spacing :fractional-even", "(vec2 1 2.5)", "lines", 4),
        (":domain :isolines :spacing :fractional-odd", "(vec2 1 3.5)", "lines", 5),
    ] {
        let source = format!(
            "(define-shader place :vertex () (vec4 0))
             (define-shader divide (:tessellation-control :patch-size 2 :vertices 1) ()
               (set-tessellation-levels {levels})
               (vec4 0))
             (define-shader spread (:tessellation-evaluation :patch-size 1 {options}) () (vec4 (tessellation-coord) 1))
             (define-shader tally (:geometry :input :{primitive} :output :line-strip :max-vertices 2)
                 (&uniform (count :uint :storage :read-write))
               (atomic-incf count)
               (emit-vertex (input-position 0)))
             (define-program main :vertex place :tessellation-control divide :tessellation-evaluation spread :geometry tally)"
        );
        let mut resources = Resources::new().buffer("count", &[0u32]);
        render(&source, &mut resources, &Draw::new(1, 1).targets(&[]).vertices(0..2));
        assert_eq!(resources.read::<u32>("count").unwrap(), [count], "{options}");
    }
}

#[test]
fn a_struct_a_matrix_doubles_and_pairs_pass_through_every_stage() {
    let source = "
        (define-struct inner (tag :int) (weights (:array :float 2)))
        (define-struct cargo (exact :dvec3) (inner inner) (far :dfvec2))
        (define-shader place :vertex ()
          (let ((n (int (vertex-index))))
            (values (vec4 (if (= n 2) 3.0 -1) (if (= n 1) 3.0 -1) 0 1)
                    (make-cargo :exact (dvec3 0.1d0 1d300 (float n 1d0))
                                :inner (make-inner :tag (- n) :weights (vector 0.5 (float n)))
                                :far (dfvec2 1 6371000.125d0))
                    (mat2 1 2 3 (float n)))))
        (define-shader divide (:tessellation-control :patch-size 3 :vertices 4)
            ((cargo (:array cargo 3)) (turn (:array :mat2 3)))
          (set-tessellation-levels (vec3 1) 1)
          ;; The fourth vertex reads past the patch, which gives zeros.
          (let ((i (invocation-id)))
            (values (input-position i) (aref cargo i) (aref turn i))))
        (define-shader blend (:tessellation-evaluation :patch-size 4) ((cargo (:array cargo 4)) (turn (:array :mat2 4)))
          (values (* (mat3x4 (input-position 0) (input-position 1) (input-position 2)) (tessellation-coord))
                  (aref cargo 2)
                  (+ (aref turn 1) (aref turn 3) (mat2 (input-position 3)))))
        (define-shader pass (:geometry :input :triangles :output :triangle-strip :max-vertices 3)
            ((cargo (:array cargo 3)) (turn (:array :mat2 3)))
          (dotimes (i 3) (emit-vertex (input-position i) (aref cargo i) (transpose (aref turn i)))))
        (define-shader paint :fragment ((cargo cargo) (turn :mat2 :interpolation :flat))
          (with-slots (exact inner far) cargo
            (if (and (every #'= exact (dvec3 0.1d0 1d300 2)) (every #'= far (dfvec2 1 6371000.125d0)))
                (vec4 (float (inner-tag inner)) (aref (inner-weights inner) 1) (aref turn 1))
                (vec4 -1))))
        (define-program main :vertex place :tessellation-control divide
          :tessellation-evaluation blend :geometry pass :fragment paint)";
    assert_close(&pixels(source, Draw::new(1, 1))[0], &[-2.0, 2.0, 2.0, 1.0], 1e-5);
}
