// Special forms that are written wrongly.
clsl::clsl! {
    (define-function three-ways ((lit :bool)) (if lit 1 2 3))
    (define-function flat-let () (let (size 1) size))
    (define-function flat-cond ((lit :bool)) (cond lit 1))
    (define-function late ((count :int)) (incf count) (declare (ignorable count)))
    (define-function text () "Gives text." "red")
}

fn main() {}
