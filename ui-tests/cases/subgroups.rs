clsl::clsl! {
    (define-shader clear (:compute :workgroup-size (64))
        (&uniform (data (:array :float) :storage :read-write))
      (cooperative-store (zero (:cooperative :float 16 16 :accumulator))
                         data (* 256 (local-invocation-index)) 16))
}

fn main() {}
