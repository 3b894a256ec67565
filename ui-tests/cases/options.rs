clsl::clsl! {
    #![fast]
    #![safety(high)]
    #![target(metal)]
    #![allow(everything)]
    (define-shader grey :fragment () (vec4 0.5))
}

clsl::include_clsl!(shaders.clsl);

fn main() {}
