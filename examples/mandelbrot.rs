//! Zooms into the Mandelbrot set past what floats can tell apart, and draws `out/mandelbrot.png`:
//! in floats on the left, and in float pairs on the right.

mod picture;

use clsl_runtime::vulkan::{Device, DeviceOptions, Draw, Resources};

clsl::clsl! {
    (defconstant +iterations+ 1500)

    // One macro writes the iteration for both kinds of number.
    (define-macro define-escape (name vector)
      ~(define-function ,name ((c ,vector))
         "After how many steps the point C escapes, smoothed, or 0 if it stays."
         (let ((re (x c))
               (im (y c)))
           (dotimes (i +iterations+ 0)
             (let* ((re2 (* re re))
                    (im2 (* im im))
                    (size (+ (float re2) (float im2))))
               (when (> size 256)
                 (return (- (float i) (log (log size 2) 2))))
               (setf im (+ (* (+ re re) im) (y c))
                     re (+ (- re2 im2) (x c))))))))

    (define-escape escape-in-floats :vec2)
    (define-escape escape-in-pairs :dfvec2)

    (define-shader zoom :fragment ((uv :vec2) &uniform (center :dfvec2) (width :float))
      (multiple-value-bind (side across) (floor (* 2 (x uv)))
        (let* ((c (+ center (dfloat (* width (vec2 (- across 0.5) (- 0.5 (y uv)))))))
               (steps (if (zerop side) (escape-in-floats (float c)) (escape-in-pairs c))))
          (if (or (zerop steps) (< (abs (- (x uv) 0.5)) 0.002))
              (vec4 0 0 0 1)
              (vec4 (+ 0.5 (* 0.5 (cos (+ (* 6 (log steps)) (vec3 0 0.7 1.4))))) 1)))))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::new(&DeviceOptions::new().features(zoom::PROGRAM.features()))?;
    let material = zoom::Material {
        center: [-0.743_643_887_037_151, 0.131_825_904_205_330].into(),
        width: 3e-6,
        ..Default::default()
    };
    let mut resources = Resources::new().block("material", &material);
    let frame = device.draw(&zoom::PROGRAM, &mut resources, &Draw::new(960, 480))?;
    picture::save("mandelbrot", &frame, &device)
}
