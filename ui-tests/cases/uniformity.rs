// A barrier that some invocations miss.
clsl::clsl! {
    (define-shader reduce-sum (:compute :workgroup-size (64)) ()
      (when (zerop (local-invocation-index))
        (barrier)))
}

fn main() {}
