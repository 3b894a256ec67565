// Each wrong option is reported, and so is a mistake in the code after them.
clsl::clsl! {
    #![fast]
    #![stirp]
    #![safety = 0]
    #![safety(high)]
    #![target(metal)]
    #![allow(everything)]
    #![derive("Eq")]
    (define-shader grey :fragment () (vec4 half))
}

clsl::clsl! {
    #![vulkan = "1.0"]
    #![vulkan = 1.1]
    #![clip_space(up)]
}

fn main() {}
