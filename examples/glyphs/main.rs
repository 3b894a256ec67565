//! Fills outlines of quadratic Bézier curves in a fragment shader, at any size and with no texture,
//! and draws `out/glyphs.png`. The method is Eric Lengyel's Slug: each pixel casts a ray along each
//! axis, and adds up the curves that cross it, of those in its band of the glyph.

mod outlines;
#[path = "../picture/mod.rs"]
mod picture;

use clsl_runtime::vulkan::{Device, DeviceOptions, Draw, Resources, Topology};

clsl::clsl! {
    (defconstant +bands+ 8 "How many bands cut a glyph's square along each axis.")
    (define-struct curve (from :vec2) (control :vec2) (to :vec2))
    (define-uniform *curves* (:array curve) :storage :read)
    (define-uniform *spans* (:array :uvec2) :storage :read
      :documentation "For each glyph, axis and band, where its curves start and how many they are.")

    (define-shader place :vertex
        ((origin :vec2) (size :float) (advance :float) (glyph :uint) &uniform (picture :vec2))
      (multiple-value-bind (top right) (floor (vertex-index) 2)
        (let* ((em (* (float (uvec2 right top)) (vec2 advance 1)))
               (pixel (+ origin (* em (vec2 size (- size))))))
          (values (vec4 (- (* 2 (/ pixel picture)) 1) 0 1) em glyph))))

    (define-function crossings ((a :vec2) (b :vec2) (c :vec2) (scale :float))
      "What the curve A B C adds to the coverage of a ray from the origin along x, and how near
       the pixel it crosses. Which roots count follows from the signs of y alone, so two curves
       never disagree about the point that they share."
      (let* ((bend (+ a (* -2 b) c))
             (lean (- a b))
             (spread (sqrt (max (- (* (y lean) (y lean)) (* (y bend) (y a))) 0)))
             (coverage 0.0)
             (nearness 0.0))
        (flet ((cross-at ((side :float))
                 (let* ((at (if (< (abs (y bend)) 1e-4)
                                (/ (y a) (* 2 (y lean)))
                                (/ (- (y lean) (* side spread)) (y bend))))
                        (pixels (* scale (+ (* (- (* (x bend) at) (* 2 (x lean))) at) (x a)))))
                   (incf coverage (* side (clamp (+ pixels 0.5) 0 1)))
                   (setf nearness (max nearness (- 1 (* 2 (abs pixels))))))))
          (let ((first (plusp (y a))) (second (plusp (y b))) (third (plusp (y c))))
            (when (or (and first (not second)) (and second (not third)))
              (cross-at 1))
            (when (or (and (not first) second) (and (not second) third))
              (cross-at -1))))
        (values coverage nearness)))

    (define-shader fill :fragment ((em :vec2) (glyph :uint))
      (let ((scale (/ (fwidth em)))
            (coverage (vec2 0))
            (weight (vec2 1e-3)))
        (dotimes (axis (uint 2))
          (flet ((turned ((v :vec2)) (if (zerop axis) v (swizzle v :yx))))
            (let* ((band (uint (clamp (floor (* (y (turned em)) +bands+)) 0 (- +bands+ 1))))
                   (span (aref *spans* (+ (* (+ (* 2 glyph) axis) +bands+) band))))
              (dotimes (i (y span))
                (with-slots (from control to) (aref *curves* (+ (x span) i))
                  (multiple-value-bind (more nearness)
                      (crossings (turned (- from em)) (turned (- control em)) (turned (- to em))
                                 (aref scale axis))
                    (incf (aref coverage axis) more)
                    (setf (aref weight axis) (max (aref weight axis) nearness))))))))
        // The ray that meets an edge inside the pixel knows best how much of it is covered.
        (let ((ink (/ (dot (min (abs coverage) 1) weight) (+ (x weight) (y weight)))))
          (vec4 (mix (vec3 0.98 0.96 0.91) (vec3 0.1 0.12 0.25) ink) 1))))

    (define-program glyphs :vertex place :fragment fill)
}

/// The curves of each band, one band after another, and each band's span of them.
fn bands(glyphs: &[outlines::Glyph]) -> (Vec<Curve>, Vec<[u32; 2]>) {
    let (mut curves, mut spans) = (Vec::new(), Vec::new());
    for (glyph, across) in glyphs.iter().flat_map(|glyph| [(glyph, 1), (glyph, 0)]) {
        for band in 0..BANDS {
            let [low, high] = [band, band + 1].map(|edge| edge as f32 / BANDS as f32);
            let start = curves.len();
            let inside = glyph.curves.iter().filter(|points| {
                points.iter().any(|point| point[across] >= low)
                    && points.iter().any(|point| point[across] <= high)
            });
            curves.extend(inside.map(|&[from, control, to]| Curve { from, control, to }));
            spans.push([start as u32, (curves.len() - start) as u32]);
        }
    }
    (curves, spans)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let font = outlines::font();
    let mut letters = Vec::new();
    for (size, mut pen, baseline) in [
        (380.0, 20.0, 385.0),
        (130.0, 40.0, 525.0),
        (64.0, 400.0, 505.0),
        (32.0, 600.0, 495.0),
        (16.0, 720.0, 490.0),
    ] {
        for glyph in [3, 0, 1, 2, 1, 4] {
            let advance = font[glyph].advance;
            letters.push(glyphs::Vertex {
                origin: [pen, baseline],
                size,
                advance,
                glyph: glyph as u32,
            });
            pen += advance * size;
        }
    }

    let (curves, spans) = bands(&font);
    let mut resources = Resources::new()
        .uniform("picture", &[960.0f32, 540.0])
        .buffer("*curves*", &curves)
        .buffer("*spans*", &spans);
    let draw = Draw::new(960, 540)
        .clear([0.98, 0.96, 0.91, 1.0])
        .topology(Topology::TriangleStrip)
        .buffer(glyphs::Vertex::LAYOUT.with_step(clsl::Step::Instance), &letters)
        .vertices(0..4)
        .instances(0..letters.len() as u32);
    let device = Device::new(&DeviceOptions::new().features(glyphs::PROGRAM.features()))?;
    let frame = device.draw(&glyphs::PROGRAM, &mut resources, &draw)?;
    picture::save("glyphs", &frame, &device)
}
