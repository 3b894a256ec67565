// Another macro has given every token one span.
clsl_ui_tests::without_positions! {
    clsl::clsl! { (define-shader flat-grey :fragment () (vec4 0.5)) }
}

fn main() {
    let _ = flat_grey::FRAGMENT;
}
