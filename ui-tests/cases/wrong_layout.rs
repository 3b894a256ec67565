clsl::clsl! {
    (define-struct ramp (stops (:array :float 3)))
    (define-shader middle :fragment (&uniform (source ramp))
      (vec4 (aref (ramp-stops source) 1)))
}

fn main() {
    let source = Ramp { stops: [0.0, 0.5, 1.0] };
    let _ = middle::Material { source };
}
