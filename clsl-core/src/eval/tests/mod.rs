//! Tests of the evaluator. Each expected value is worked out from a specification.

mod forms;
mod programs;
mod sampling;
mod sketched;
