//! Code generation for AArch64.
