//! SPIR-V's grammar tables and a module builder.
