clsl::clsl! {
    (define-group :frame (view :mat4) (time :float))
    (define-group :shadows (map :sampler2d-shadow))
    (define-specialization +tint+ :vec3 0)
    (define-shader place :vertex ((at :vec4 :format :uint8x4) &uniform (eye :vec3 :group :frame))
      (* view at))
}

clsl::clsl! {
    (define-shader heavy :fragment (&uniform (bones (:array :mat4 3) :group :push)) (vec4 1))
}

mod common {
    clsl::clsl! {
        #![shared("shaders/sky.clsl" = crate::sky)]
        (defconstant +tile+ 8)
    }
}

fn main() {
    let _ = (Frame::default(), place::Frame::GROUP, place::Specialization::default());
}
