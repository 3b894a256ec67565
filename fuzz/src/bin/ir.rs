//! Fuzzes the reader of the IR's text, the verifier and the back ends.

#![cfg_attr(fuzzing, no_main)]

clsl_fuzz::program!(ir, mutate_forms, cross_forms);
