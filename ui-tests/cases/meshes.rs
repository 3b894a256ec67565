clsl::clsl! {
    (define-shader pick (:task :workgroup-size (32)) (&payload (count :uint))
      (atomic-incf count)
      (launch-meshes count))
}

fn main() {}
