//! Code generation for MIPS32.
