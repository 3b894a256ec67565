clsl::clsl! {
    (define-option +fog+ nil)
    (define-option +dim+ nil)
    (define-shader paint :fragment (&uniform (density :float :when +dim+))
      (vec4 (if +fog+ density 1.0)))
    (define-program fogged :fragment paint :variants (+fog+ +dim+))
}

mod defined {
    clsl::clsl! {
        #![define(+quality+ :ultra, +ligths+ 32)]
        (define-option +quality+ :low (:low :high))
        (define-option +lights+ 16)
    }
}

fn main() {
    let _ = fogged::program(fogged::Variant { fog: true, dim: true });
}
