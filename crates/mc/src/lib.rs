//! Machine code, ELF objects and assembly text.
