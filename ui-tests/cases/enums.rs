clsl::clsl! {
    (define-enum tonemap :none :reinhard :aces)
    (define-flags traits :lit :skinned)
    (define-function gain ((mode tonemap)) (ecase mode (:none 1.0) (:aces 0.6)))
    (define-function lit-p ((all traits)) (flag-p all :light))
}

fn main() {
    let _ = (Tonemap::ACES, Traits::LIT | Traits::SKINNED);
}
