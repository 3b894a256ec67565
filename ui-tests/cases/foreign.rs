// What other languages have, and shader code spells otherwise.
clsl::clsl! {
    (define-function square ((gain :float)) (pow gain 2))
    (define-function same ((count :int)) (== count 0))
    (define-function spin ((count :int)) (while (> count 0) (decf count)))
    (define-function shout ((count :int)) (print count))
}

fn main() {}
