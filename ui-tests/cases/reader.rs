// Text that cannot be read as forms.
clsl::clsl! {
    (define-function dotted () (. 1))
    (define-function radix () #b102)
    (define-function vast () 1e99)
}

clsl::clsl! {"
    (define-function open () (+ 1 2)
"}

clsl::clsl! {"
    (define-function closed () 1))
"}

fn main() {}
