//! Runs forms and programs on the CPU.

mod forms;
mod programs;
