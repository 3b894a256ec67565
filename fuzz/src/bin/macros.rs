//! Fuzzes the interpreter of macro code.

#![cfg_attr(fuzzing, no_main)]

clsl_fuzz::program!(macros, mutate_forms, cross_forms);
