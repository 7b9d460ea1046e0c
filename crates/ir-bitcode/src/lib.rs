//! Reads LLVM bitcode.
