clsl::clsl! {
    (define-function level () 0.25)
    (define-function level () 0.75)
}

fn main() {}
