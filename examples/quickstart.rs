//! Compiles a shader while Rust compiles, and draws it to `out/quickstart.png`: on the GPU, or with
//! no driver on the CPU.

#[path = "picture/png.rs"]
mod png;

use std::error::Error;

use clsl_runtime::vulkan::{Device, DeviceOptions, Draw};
use clsl_runtime::{Library, Resources, RunError, cpu};

clsl::clsl! {
    (defconstant +radius+ 0.56 "The planet's, where the picture is 2 high.")

    (define-function noise ((p :vec2))
      "A number from 0 to 1 that looks random."
      (mod (* (sin (dot p (vec2 41.7 289.3))) 9713.5) 1.0))

    (define-function sky ((p :vec2))
      "A faint nebula, and a star in some of the cells of a grid."
      (let* ((inside (mod (* p 24) 1.0))
             (cell (- (* p 24) inside))
             (star (+ 0.2 (* 0.6 (vec2 (noise cell) (noise (+ cell 7))))))
             (sparkle (* (expt (noise (+ cell 3)) 14.0) (exp (* -22 (distance inside star)))))
             (haze (+ (y p) (* 0.45 (x p)) (* 0.15 (sin (* 3 (x p)))))))
        (+ (vec3 0.002 0.003 0.009)
           (* (vec3 0.018 0.010 0.040) (exp (* -2.5 haze haze)))
           (* (vec3 4 4.4 5.5) sparkle))))

    (define-function clouds ((normal :vec3) (axis :vec3))
      "Bands of colour, by latitude."
      (let* ((latitude (+ (dot normal axis) (* 0.008 (sin (+ (* 14 (x normal)) (* 31 (y normal)))))))
             (band (+ (* 0.28 (sin (* 13 latitude))) (* 0.14 (sin (* 34 latitude)))
                      (* 0.06 (sin (* 87 latitude))))))
        (mix (mix (vec3 0.55 0.22 0.08) (vec3 0.95 0.72 0.42) (+ 0.55 band))
             (vec3 0.16 0.28 0.38)
             (smoothstep 0.6 1.0 (abs latitude)))))

    (define-function rings ((point :vec3))
      "How much light the rings stop at POINT, which is in their plane."
      (let ((r (/ (norm point) +radius+)))
        (* (smoothstep 1.25 1.45 r)
           (- 1 (smoothstep 2.3 2.33 r))
           (smoothstep 0.025 0.045 (abs (- r 1.96)))
           (+ 0.68 (* 0.14 (sin (* 17 r))) (* 0.09 (sin (* 59 r))) (* 0.06 (sin (* 151 r)))))))

    (define-function reach-rings ((from :vec3) (direction :vec3) (axis :vec3))
      "Where a ray meets the plane of the rings, and how far it goes to get there."
      (let ((travel (- (/ (dot from axis) (dot direction axis)))))
        (values (+ from (* travel direction)) travel)))

    (define-shader planet :fragment ((uv :vec2) &uniform (aspect :float) (sun :vec3) (axis :vec3))
      "A ringed planet."
      (let* ((p (* (- (* 2 uv) 1) (vec2 aspect -1)))
             (sun (normalize sun))
             (axis (normalize axis))
             (past-edge (- (norm p) +radius+))
             (covered (- 1 (smoothstep -0.003 0.003 past-edge)))
             (surface (vec3 p (sqrt (max (- (* +radius+ +radius+) (dot p p)) 0))))
             (normal (normalize surface))
             (daylight (smoothstep -0.1 1.0 (dot normal sun)))
             (air (* (vec3 0.25 0.45 0.9) daylight (exp (* -45 (abs past-edge))))))
        // The rings' shadow falls on the planet.
        (multiple-value-bind (point travel) (reach-rings surface sun axis)
          (when (> travel 0)
            (setf daylight (* daylight (- 1 (rings point))))))
        (let ((color (+ (mix (sky p) (* (clouds normal axis) (+ 0.006 daylight)) covered) (* 0.5 air))))
          // The planet's shadow falls on the rings.
          (multiple-value-bind (point height) (reach-rings (vec3 p 0) (vec3 0 0 1) axis)
            (let* ((clearance (norm (- point (* sun (min (dot point sun) 0)))))
                   (lit (+ 0.01 (smoothstep -0.015 0.015 (- clearance +radius+))))
                   (seen (if (> height 0) 1.0 (- 1 covered))))
              (setf color (mix color (* (vec3 0.74 0.6 0.44) lit) (* seen (rings point))))))
          (vec4 (expt color (vec3 0.4545)) 1))))
}

fn main() -> Result<(), Box<dyn Error>> {
    // The macro made this struct, whose bytes are those that the shader reads.
    let material = planet::Material {
        aspect: 16.0 / 9.0,
        sun: [-0.8, 0.3, 0.45],
        axis: [-0.3, 0.9, 0.33],
        ..Default::default()
    };
    let mut resources = Resources::new().block("material", &material);

    let (picture, device) =
        match Device::new(&DeviceOptions::new().features(planet::PROGRAM.features())) {
            Ok(device) => {
                let mut frame =
                    device.draw(&planet::PROGRAM, &mut resources, &Draw::new(960, 540))?;
                (frame.targets.remove(0), device.name().to_owned())
            }
            Err(error @ RunError::NoDriver(_)) => {
                println!("{error}");
                let program = cpu::Program::new(&Library::from_source(planet::SOURCE)?, "planet")?;
                (program.shade(&mut resources, &cpu::Picture::new(640, 360))?, "the CPU".to_owned())
            }
            Err(error) => return Err(error.into()),
        };

    let [width, height, _] = picture.size();
    png::save("quickstart", [width, height], &picture.texels(), &device)
}
