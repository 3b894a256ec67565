// Names that a package lacks, or keeps to itself.
clsl::clsl! {
    (defpackage :noise (:export #:fbm))
    (define-function unexported () (noise:hash 1))
    (define-function unknown () (niose:fbm 1))
}

clsl::clsl! {
    (define-function helper () 1)
    (defpackage :sky (:use :clsl))
    (in-package :sky)
    (define-function unpackaged () (helper))
}

fn main() {}
