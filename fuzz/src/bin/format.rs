//! Fuzzes the formatter.

#![cfg_attr(fuzzing, no_main)]

clsl_fuzz::program!(format, mutate_forms, cross_forms);
