//! Fuzzes the reader of SPIR-V, the disassembler and the builder.

#![cfg_attr(fuzzing, no_main)]

clsl_fuzz::program!(spirv, mutate_instructions, cross_instructions);
