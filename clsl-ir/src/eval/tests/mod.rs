//! Tests of the evaluator. Each expected value is worked out from a specification.

mod sampling;
mod sketched;
