// A warning is rustc's, so that `deny` makes it an error. Only its switch silences it.
#![deny(warnings)]

clsl::clsl! {
    (define-shader warned :fragment ((height :float))
      (declare (derivative-uniformity :warning))
      (vec4 (if (plusp height) (dfdx height) 0)))
}

clsl::clsl! {
    #![allow(uniformity)]
    (define-shader allowed :fragment ((height :float))
      (declare (derivative-uniformity :warning))
      (vec4 (if (plusp height) (dfdy height) 0)))
}

clsl::include_clsl!("shaders/warned.clsl");

fn main() {}
