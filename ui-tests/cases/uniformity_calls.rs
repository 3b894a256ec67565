// The same, through a call.
clsl::clsl! {
    (define-function wait-if ((wanted :bool)) (when wanted (barrier)))
    (define-shader reduce-sum (:compute :workgroup-size (64)) ()
      (wait-if (zerop (local-invocation-index))))
}

fn main() {}
