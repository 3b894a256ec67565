// Forms that Lisp would run, to no effect that anyone meant.
clsl::clsl! {
    (define-function raise ((c :float)) (when (> c 0.5) (= c 1.0)) c)
    (define-function march ((d :float)) (dotimes (i 64 d) (when (< d 0.001 (return d)))))
    (define-shader targets :fragment ((c :vec4)) (if (> (x c) 0) (values c (* 2 c)) c))
    (define-function put ((a (:array :float 32)) (i :uint)) (setf (aref a i) 1.0))
    (define-shader place :vertex ((at :vec3) (normal :vec3)) (values (vec4 at 1) at normal))
    (define-shader paint :fragment ((normal :vec3) (at :vec3)) (vec4 (+ normal at) 1))
    (define-program crossed :vertex place :fragment paint)
}

fn main() {}
