//! The programs that every version of wgpu is given.

clsl::clsl! {
    #![target(webgpu)]
    (define-group :frame (time :float))
    (define-specialization +scale+ :float 1)
    (define-shader every (:compute :workgroup-size (1))
        (&uniform (face :sampler2d) (pair (:array :texture2d 2)) (extra :float :group :push)
                  (sum :float :storage :read-write :group :draw))
      (setf sum (* +scale+ (+ time extra (x (sample face (vec2 0) :level 0))
                              (x (fetch (aref pair 1) (ivec2 0)))))))

    (define-shader place :vertex ((corner :vec2) (shade :vec4 :format :unorm8x4 :step :instance))
      (values (vec4 corner 0 1) shade))
    (define-shader paint :fragment ((shade :vec4) &uniform (tint :vec4))
      (if (< (y (fragment-coord)) 1) (* shade tint) shade))
    (define-program card :vertex place :fragment paint)

    (define-shader gapped :vertex ((corner :vec4) (shift :vec4 :buffer 2))
      (+ corner shift))

    (define-shader short (:compute :workgroup-size (1)) (&uniform (n :int16 :storage :read-write))
      (setf n (* n n)))
}

/// A program for each extension of WGSL that clsl prints and every version of wgpu has.
pub mod extensions {
    clsl::include_clsl!(#![target(webgpu)] #![programs = ALL] "extensions.clsl");
}
