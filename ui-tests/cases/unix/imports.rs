clsl::clsl! {
    (import "shaders/common.clsl")
    (define-shader grey :fragment () (vec4 0.5))
}

// A mistake in an imported file has its own snippet.
mod importing {
    clsl::clsl! {
        (import "shaders/sky.clsl")
    }
}

fn main() {
    let _ = (grey::FRAGMENT, importing::sky::FRAGMENT);
}
