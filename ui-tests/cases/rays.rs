clsl::clsl! {
    (define-shader sky :miss (&payload (color :vec3))
      (setf color (vec3 0.4 0.6 1)))
    (define-shader camera :ray-generation (&uniform (scene :acceleration-structure))
      (let ((depth 0.0))
        (trace-ray scene (vec3 0) (vec3 0 0 1) depth :miss sky)))
    (define-ray-program tracer :generate camera :miss (sky))
}

fn main() {}
