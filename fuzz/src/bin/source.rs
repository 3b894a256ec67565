//! Fuzzes the reader and the checker, and all that follows them.

#![cfg_attr(fuzzing, no_main)]

clsl_fuzz::program!(source, mutate_forms, cross_forms);
