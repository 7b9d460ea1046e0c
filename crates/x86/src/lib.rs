//! Code generation for x86-64 and i686.
