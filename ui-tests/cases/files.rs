// No such file is there to import.
clsl::clsl! {
    (import "shaders/clouds.clsl")
}

// A mistake in a file has its own snippet, and what the file defines can still be named.
fn main() {
    {
        clsl::include_clsl!("shaders/sky.clsl");
        let _ = sky::Material { zenith: [0.0; 3] };
    }
    {
        clsl::include_clsl!("shaders/latin.clsl");
        let _ = grass::FRAGMENT;
    }
    {
        clsl::include_clsl!("shaders/sky.clsl" "shaders/latin.clsl");
        let _ = (sky::FRAGMENT, grass::FRAGMENT);
    }
    {
        clsl::include_clsl!(shaders / sky.clsl);
        let _ = sky::FRAGMENT;
    }
}
