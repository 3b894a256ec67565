clsl::clsl! {r#"
    ; The error is two lines down.
    (define-function half ((n :int))
      (/ n 2))
"#}

fn main() {}
