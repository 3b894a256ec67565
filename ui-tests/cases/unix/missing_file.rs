// Nothing that a missing file might define is missed, and other invocations are still checked.
mod shaders {
    clsl::include_clsl!("/no/such/sky.clsl");
}

use shaders::sky::*;

fn main() {
    clsl::clsl! { (define-function level () nothing) }
    let _ = (PROGRAM, shaders::Light { reach: 1.0 });
}
