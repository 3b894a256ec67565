// What SPIR-V cannot hold.
clsl::clsl! {
    (define-macro wide-function (name size)
      ~(define-function ,name ,(loop repeat size collect (list (gensym) :float)) 1.0))
    (define-macro wide-call (name size) ~(,name ,@(loop repeat size collect 0)))
    (wide-function wide 256)
    (define-shader caller :fragment () (vec4 (wide-call wide 256)))
}

// What OpenGL cannot do.
clsl::clsl! {
    #![target(vulkan, opengl)]
    (define-shader first (:compute :workgroup-size (32) :subgroup-size 32) ())
}

fn main() {}
