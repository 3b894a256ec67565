//! Tessellates a landscape more finely near the eye, and draws `out/terrain.png`. A geometry
//! shader lets the right half show the triangles.

mod picture;

use clsl_runtime::vulkan::{Compare, Device, DeviceOptions, Draw, Resources};

clsl::clsl! {
    (defconstant +patches+ 24 "How many patches lie along each side of the land.")
    (defconstant +haze+ (vec3 0.72 0.81 0.92))
    (define-uniform *eye* :vec3 :group :frame :value (vector 12.6 3.1 -0.5))
    (define-uniform *picture* :vec2 :group :frame)

    (define-function hash ((cell :ivec2))
      (let ((bits (* (logxor (* (uint (x cell)) 374761393) (* (uint (y cell)) 668265263)) 2246822519)))
        (/ (float (ldb (byte 16 12) (* (logxor bits (ash bits -15)) 3266489917))) 65535)))

    (define-function noise ((p :vec2))
      (multiple-value-bind (cell inside) (floor p)
        (let ((blend (smoothstep 0 1 inside)))
          (flet ((row ((dy :int))
                   (mix (hash (+ cell (ivec2 0 dy))) (hash (+ cell (ivec2 1 dy))) (x blend))))
            (mix (row 0) (row 1) (y blend))))))

    (define-function ground ((p :vec2))
      "The point of the land, or of the lake, above P."
      (let ((height 0.0) (weight 1.0) (at (* p 0.27)))
        (dotimes (octave 7)
          (incf height (* weight (noise at)))
          (setf weight (* weight 0.47)
                at (* (mat2 1.6 1.2 -1.2 1.6) at)))
        (vec3 (x p) (max (- (* 1.7 height height) 0.9) 0) (y p))))

    (define-shader corners :vertex ()
      (multiple-value-bind (row column) (floor (instance-index) +patches+)
        (multiple-value-bind (far right) (floor (vertex-index) 2)
          (vec4 (float (uvec2 (+ column right) (+ row far))) 0 1))))

    (define-shader divide (:tessellation-control :patch-size 4 :vertices 4) ()
      // Two patches work out the same level for the edge between them, so no crack opens.
      (flet ((level ((a :int) (b :int))
               (let ((middle (* 0.5 (+ (input-position a) (input-position b)))))
                 (clamp (/ 70 (distance *eye* (vec3 (x middle) 0 (y middle)))) 2 32))))
        (set-tessellation-levels (vec4 (level 0 2) (level 0 1) (level 1 3) (level 2 3))
                                 (vec2 (level 0 3))))
      (input-position (invocation-id)))

    (define-shader raise (:tessellation-evaluation :patch-size 4 :domain :quads) ()
      (let* ((corner (swizzle (input-position 0) :xy))
             (point (ground (+ corner (swizzle (tessellation-coord) :xy))))
             // The eye looks along z, and a little down.
             (seen (* (mat3 1 0 0  0 0.97 -0.24  0 0.24 0.97) (- point *eye*)))
             (lens (* 2.1 (vec2 (/ (y *picture*) (x *picture*)) -1))))
        (values (vec4 (* lens (swizzle seen :xy)) (- (z seen) 0.1) (z seen)) point)))

    (define-shader outline (:geometry :input :triangles :output :triangle-strip :max-vertices 3)
        ((point (:array :vec3 3)))
      (dotimes (i 3)
        (emit-vertex (input-position i) (aref point i) (aref (mat3 1) i))))

    (define-shader shade :fragment ((point :vec3) (corner :vec3))
      (let* ((p (swizzle point :xz))
             (here (ground p))
             (normal (normalize (cross (- (ground (+ p (vec2 0 0.01))) here)
                                       (- (ground (+ p (vec2 0.01 0))) here))))
             (soil (mix (vec3 0.42 0.36 0.31) (vec3 0.22 0.38 0.13) (smoothstep 0.7 0.85 (y normal))))
             (land (mix soil (vec3 0.95) (smoothstep 1.9 2.3 (* (y here) (+ 0.4 (y normal))))))
             (lit (* (if (plusp (y here)) land (vec3 0.16 0.36 0.55))
                     (+ (vec3 0.32 0.36 0.45) (max (dot normal (vec3 0.72 0.62 -0.3)) 0))))
             (edges (/ corner (fwidth corner))))
        (when (> (x (fragment-coord)) (/ (x *picture*) 2))
          (setf lit (* lit (mix 0.45 1 (smoothstep 0 0.9 (min (x edges) (y edges) (z edges)))))))
        (vec4 (mix lit +haze+ (smoothstep 4 27 (distance point *eye*))) 1)))

    (define-program terrain
      :vertex corners :tessellation-control divide :tessellation-evaluation raise
      :geometry outline :fragment shade)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::new(&DeviceOptions::new().features(terrain::PROGRAM.features()))?;
    let frame = terrain::Frame { picture: [960.0, 540.0], ..Default::default() };
    let draw = Draw::new(960, 540)
        .clear([0.72, 0.81, 0.92, 1.0])
        .depth_test(Compare::Less)
        .vertices(0..4)
        .instances(0..(PATCHES * PATCHES) as u32);
    let drawn =
        device.draw(&terrain::PROGRAM, &mut Resources::new().block("frame", &frame), &draw)?;
    picture::save("terrain", &drawn, &device)
}
